"""A client of berth that is written from the .proto files alone, and shares no code with it."""

import importlib
import socket
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

PROTO_ROOT = Path(__file__).resolve().parents[2] / "proto"

INVALID_ARGUMENT = 3
DEADLINE_EXCEEDED = 4
NOT_FOUND = 5
ALREADY_EXISTS = 6
PERMISSION_DENIED = 7
RESOURCE_EXHAUSTED = 8
FAILED_PRECONDITION = 9
OUT_OF_RANGE = 11
UNIMPLEMENTED = 12
UNAVAILABLE = 14
DATA_LOSS = 15
UNAUTHENTICATED = 16

# The numbers by which the ends of a connection name their protocols.
PUB, SUB, REQ, REP = 0x20, 0x21, 0x30, 0x31


def compile_protos():
    """Returns every message type and enum value of the package, by name."""
    files = sorted(PROTO_ROOT.glob("berth/v1/*.proto"))
    names = {}
    with tempfile.TemporaryDirectory() as out:
        subprocess.run(["protoc", f"-I{PROTO_ROOT}", f"--python_out={out}", *files], check=True)
        sys.path.insert(0, out)
        for file in files:
            names |= vars(importlib.import_module(f"berth.v1.{file.stem}_pb2"))
        sys.path.remove(out)
    return SimpleNamespace(**names)


pb = compile_protos()
SERVICE = pb.Call.DESCRIPTOR.file.services_by_name["Scheduler"]


def now_ms():
    return time.time_ns() // 1_000_000


class Refused(Exception):
    def __init__(self, reply):
        super().__init__(f"{reply.code}: {reply.message}")
        self.code = reply.code
        self.message = reply.message


class Connection:
    """NNG's framing on TCP: a greeting, then messages that each follow their length."""

    def __init__(self, url, ours, theirs, timeout_s=40, tls=None):
        address = urlsplit(url)
        self.socket = socket.create_connection((address.hostname, address.port), timeout_s)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname=address.hostname)
        self.stream = self.socket.makefile("rb")
        self.socket.sendall(b"\0SP\0" + struct.pack(">HH", ours, 0))
        assert self.read(8) == b"\0SP\0" + struct.pack(">HH", theirs, 0)

    def read(self, size):
        data = self.stream.read(size)
        if len(data) < size:
            raise ConnectionError("the broker hung up")
        return data

    def send_message(self, body):
        self.socket.sendall(struct.pack(">Q", len(body)) + body)

    def receive_message(self):
        return self.read(struct.unpack(">Q", self.read(8))[0])

    def close(self):
        self.stream.close()
        self.socket.close()


class Subscriber(Connection):
    def __init__(self, url, **options):
        super().__init__(url, SUB, PUB, **options)

    def receive(self, notice_type):
        pool, _, notice = self.receive_message().partition(b"\0")
        return pool.decode(), notice_type.FromString(notice)


class Client(Connection):
    def __init__(self, url, token="", **options):
        super().__init__(url, REQ, REP, **options)
        self.token = token
        self.request_id = 0x8000_0000
        self.profile = ""  # for the snapshots that are published with no policy

    def send_bytes(self, envelope):
        self.request_id += 1
        self.send_message(struct.pack(">I", self.request_id) + envelope)

    def receive_reply(self):
        message = self.receive_message()
        assert message[:4] == struct.pack(">I", self.request_id)
        return pb.Reply.FromString(message[4:])

    def send(self, method, idempotency_key="", timeout_ms=0, **fields):
        request = getattr(pb, f"{method}Request")(**fields)
        call = pb.Call(
            method=method,
            request=request.SerializeToString(),
            idempotency_key=idempotency_key,
            timeout_ms=timeout_ms,
            token=self.token,
        )
        self.send_bytes(call.SerializeToString())

    def receive(self, method):
        reply = self.receive_reply()
        if reply.code != 0:
            raise Refused(reply)
        return getattr(pb, f"{method}Response").FromString(reply.response)

    def call(self, method, **fields):
        self.send(method, **fields)
        return self.receive(method)

    def status(self):
        return self.call("GetStatus")

    def publish(self, snapshot, pool="lab", **fields):
        """Unless told otherwise, the snapshot is taken after all that has happened so far."""
        time.sleep(0.002)  # times are in whole milliseconds
        fields.setdefault("taken_at_ms", now_ms())
        if self.profile:
            fields.setdefault("policy", pb.Policy(profile=self.profile))
        return self.call("PublishSnapshot", pool=pool, snapshot=snapshot, **fields)

    def await_entry(self, receipt, pool="lab"):
        cursor = receipt.cursor
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            page = self.call(
                "ReadDecisions", cursor=cursor, pool=pool, wait_ms=5000, include_views=True
            )
            for entry in page.entries:
                if entry.generation >= receipt.generation:
                    return entry
            cursor = page.cursor
        raise TimeoutError(f"generation {receipt.generation} of {pool} was not decided")

    def decide(self, snapshot, pool="lab", **fields):
        return self.await_entry(self.publish(snapshot, pool, **fields), pool)

    def journal(self):
        return list(self.call("ReadDecisions", limit=1000, include_views=True).entries)
