"""berth's calls on an NNG REQ socket. Copy this file into your own program."""

import os
import time
import uuid
from pathlib import Path
from typing import Self, TypeVar

import pynng
from berth.v1 import service_pb2 as pb
from berth.v1.journal_pb2 import Cursor
from google.protobuf.message import Message

Response = TypeVar("Response", bound=Message)

# Some of gRPC's status codes; docs/protocol.md has all.
DEADLINE_EXCEEDED = 4
OUT_OF_RANGE = 11
UNAVAILABLE = 14

ATTEMPTS = 3
TIMEOUT_MS = 5000


def now_ms() -> int:
    return time.time_ns() // 1_000_000


class BerthError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(f"{message} (code {code})")
        self.code = code

    @property
    def transient(self) -> bool:
        return self.code in (DEADLINE_EXCEEDED, UNAVAILABLE)


class Client:
    """For one thread at a time. It sends the token in BERTH_TOKEN, if there is one."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._token = os.environ.get("BERTH_TOKEN", "")
        # NNG would send a slow call again by itself, unless told not to.
        self._socket = pynng.Req0(resend_time=-1, send_timeout=TIMEOUT_MS)
        self._socket.dial(url, block=False)  # it dials again whenever the connection is lost

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def publish(self, request: pb.PublishSnapshotRequest) -> pb.PublishSnapshotResponse:
        return self.call("PublishSnapshot", request, pb.PublishSnapshotResponse)

    def report(self, request: pb.ReportOutcomeRequest) -> None:
        self.call("ReportOutcome", request, pb.ReportOutcomeResponse)

    def read(self, pool: str, cursor: Cursor, wait_ms: int) -> pb.ReadDecisionsResponse:
        request = pb.ReadDecisionsRequest(pool=pool, cursor=cursor, wait_ms=wait_ms)
        return self.call("ReadDecisions", request, pb.ReadDecisionsResponse, wait_ms + TIMEOUT_MS)

    def call(
        self, method: str, request: Message, response: type[Response], timeout_ms: int = TIMEOUT_MS
    ) -> Response:
        """A call that fails may have taken effect, so all attempts at it have the same key."""
        call = pb.Call(
            method=method,
            request=request.SerializeToString(),
            timeout_ms=timeout_ms,
            idempotency_key=str(uuid.uuid4()),
            token=self._token,
        )
        attempt = 1
        while True:
            reply = self._exchange(call)
            if reply.code == 0:
                return response.FromString(reply.response)
            error = BerthError(reply.code, reply.message)
            if not error.transient or attempt == ATTEMPTS:
                raise error
            time.sleep(0.25 * attempt)
            attempt += 1

    def _exchange(self, call: pb.Call) -> pb.Reply:
        self._socket.recv_timeout = call.timeout_ms
        try:
            self._socket.send(call.SerializeToString())
            return pb.Reply.FromString(self._socket.recv())
        except pynng.NNGException as error:
            return pb.Reply(code=UNAVAILABLE, message=f"no answer from {self._url}: {error}")


def load_cursor(path: Path) -> Cursor:
    """Without the file, the start of the journal."""
    return Cursor.FromString(path.read_bytes()) if path.exists() else Cursor()


def store_cursor(path: Path, cursor: Cursor) -> None:
    """A crash leaves the old cursor or the new one, never half of one."""
    draft = path.with_name(path.name + ".new")
    with draft.open("wb") as file:
        file.write(cursor.SerializeToString())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
