"""A real nats-server with JetStream on disk, and as much of a client as the tests need."""

import json
import shutil
import socket
import threading
from base64 import b64decode
from collections import namedtuple
from contextlib import closing, suppress

from processes import PATIENCE_S, free_port, until

NATS_SERVER = shutil.which("nats-server") or "/usr/sbin/nats-server"

Message = namedtuple("Message", "topic headers body")


class NatsServer:
    """The lines of `configuration` may ask for credentials and TLS."""

    def __init__(self, site, *configuration):
        self.site = site
        self.port = free_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        self.path = site.folder / f"nats-{self.port}.conf"
        lines = [
            f"listen: 127.0.0.1:{self.port}",
            f'jetstream {{store_dir: "{self.path.with_suffix("")}"}}',
            *configuration,
        ]
        self.path.write_text("\n".join(lines) + "\n")
        self.start()

    def start(self):
        process = self.process = self.site.start("nats", [NATS_SERVER, "-c", self.path])
        self.site.callback(process.kill)
        until(lambda: "Server is ready" in process.log() or process.popen.poll(), "NATS is up")
        assert process.popen.poll() is None, process.log()

    def stop(self):
        self.process.popen.terminate()
        self.process.wait()


class Connection:
    """Makes one request at a time. `login` has fields of the protocol's CONNECT."""

    def __init__(self, port, tls=None, **login):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE_S)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with self.socket.makefile("rb") as greeting:
            greeting.readline()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost")
        self.stream = self.socket.makefile("rb")
        self.inbox = f"_INBOX.{self.socket.getsockname()[1]}"
        options = {"verbose": False, "headers": True, "no_responders": True} | login
        self.socket.sendall(f"CONNECT {json.dumps(options)}\r\nSUB {self.inbox} 1\r\n".encode())

    def close(self):
        self.stream.close()
        self.socket.close()

    def receive(self):
        """The next message's body."""
        while words := self.stream.readline().decode().split():
            if words[0] == "PING":
                self.socket.sendall(b"PONG\r\n")
            if words[0] in ["MSG", "HMSG"]:
                head_size = int(words[-2]) if words[0] == "HMSG" else 0
                return self.stream.read(int(words[-1]) + 2)[head_size:-2]
        raise ConnectionError("NATS has closed the connection")

    def request(self, subject, body=b"", headers=None):
        """JetStream's answer; None if it has none, or refuses."""
        lines = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
        head = f"NATS/1.0\r\n{lines}\r\n".encode()
        command = f"HPUB {subject} {self.inbox} {len(head)} {len(head) + len(body)}\r\n"
        self.socket.sendall(command.encode() + head + body + b"\r\n")
        answer = json.loads(self.receive() or "{}")
        return answer if answer and "error" not in answer else None

    def api(self, path, **fields):
        return self.request(f"$JS.API.{path}", json.dumps(fields).encode() if fields else b"")


class NatsPeer:
    """Sends to the bridge called `name`, and keeps what that sends, across restarts."""

    def __init__(self, site, server, name, **login):
        self.name = name
        self.decisions = []
        self.dead_letters = []
        self.connect = lambda: Connection(server.port, **login)
        self.closing = threading.Event()
        self.reader = threading.Thread(target=self.read)
        self.reader.start()
        site.callback(self.close)

    def close(self):
        self.closing.set()
        self.reader.join()

    def read(self):
        while not self.closing.wait(0.02):
            with suppress(OSError, ValueError), closing(self.connect()) as connection:
                while not self.closing.wait(0.01):
                    self.catch_up(connection, f"{self.name}-decisions", self.decisions)
                    self.catch_up(connection, f"{self.name}-dead-letters", self.dead_letters)

    @staticmethod
    def catch_up(connection, stream, kept):
        """By their places in the stream, so it sees each once, as it was stored."""
        # nats-server 2.9 can crash if it is asked for a message of a stream that is being made.
        info = connection.api(f"STREAM.INFO.{stream}")
        if not info or info["state"]["last_seq"] <= len(kept):
            return
        while found := connection.api(f"STREAM.MSG.GET.{stream}", seq=len(kept) + 1):
            stored = found["message"]
            lines = b64decode(stored["hdrs"]).decode().strip().split("\r\n")[1:]
            pairs = (line.split(": ", 1) for line in lines)
            headers = {name.lower(): value for name, value in pairs}
            kept.append(Message(stored["subject"], headers, b64decode(stored.get("data", ""))))

    def send(self, topic, body, headers=None):
        subject = f"{self.name}.{topic}"
        with closing(self.connect()) as connection:
            until(lambda: connection.request(subject, body, headers), f"a stream takes {subject}")
