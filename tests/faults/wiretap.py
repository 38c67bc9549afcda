"""Between the workers and Redis: records each commit, and can hold it back or cut its reply."""

import hashlib
import re
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

from contract import now_ms
from history import Commit
from processes import PATIENCE_S, key
from relay import COMMIT, Proxy
from replicated_redis import PRIMARY_NAME

POOL = re.compile(re.escape(key("pool:")).encode() + rb"(\w+)")
RUN_ID = re.compile(rb"run_id:(\w+)")
LEASE = re.compile(rb"\n(\d+) (\d+) ")


def read_value(stream):
    """The bytes of one command or reply."""
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise ConnectionError
    if line.startswith(b"*"):
        return line + b"".join(read_value(stream) for _ in range(int(line[1:])))
    if line.startswith(b"$") and (size := int(line[1:])) >= 0:
        return line + stream.read(size + 2)
    return line


def bulk(word):
    return f"${len(word)}\r\n{word}\r\n".encode()


def command(*words):
    return f"*{len(words)}\r\n".encode() + b"".join(map(bulk, words))


class Tap(Proxy):
    """Passes one command at a time to `answer(request, ask)`, where `ask` calls the server."""

    def __init__(self, site, server, answer):
        self.answer = answer
        super().__init__(site, server.port)

    def serve(self, worker, server):
        worker.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with worker.makefile("rb") as commands, server.makefile("rb") as replies:

            def ask(request):
                server.sendall(request)
                return read_value(replies)

            while True:  # until either end has gone
                worker.sendall(self.answer(read_value(commands), ask))


def tapped_url(site, servers, answer):
    """Its sentinel names a tap of the primary, in place of the primary."""
    taps = [Tap(site, each, answer) for each in servers.servers]

    def answer_as_sentinel(request, ask):
        reply = ask(request)
        [tap] = [each for each in taps if reply.endswith(bulk(str(each.server_port)))]
        return command("127.0.0.1", str(tap.port))

    sentinel = Tap(site, servers.sentinels[0], answer_as_sentinel)
    return f"redis+sentinel://127.0.0.1:{sentinel.port}/{PRIMARY_NAME}"


@dataclass(eq=False)
class HeldCommit:
    pool: str
    may_pass: threading.Event = field(default_factory=threading.Event)
    is_over: threading.Event = field(default_factory=threading.Event)

    def let_through(self):
        self.may_pass.set()
        assert self.is_over.wait(PATIENCE_S)


class Wiretap:
    """Workers use `url`."""

    def __init__(self, site, servers, history):
        self.history = history
        self.lock = threading.Lock()
        self.held = None  # a list, while commits are held back
        self.replies_to_cut = 0
        self.last_cut = None
        self.pieces_read = 0
        self.url = tapped_url(site, servers, self.answer_as_redis)

    @contextmanager
    def holding_commits(self):
        """Gives the list to which they are added. They go on even if their worker has given up."""
        self.held = []
        try:
            yield self.held
        finally:
            with self.lock:
                held, self.held = self.held, None
            for commit in held:
                commit.may_pass.set()

    def answer_as_redis(self, request, ask):
        self.pieces_read += key("piece:").encode() in request
        if COMMIT not in request:
            return ask(request)

        commit = HeldCommit(POOL.search(request)[1].decode())
        with self.lock:
            if self.held is None:
                commit.may_pass.set()
            else:
                self.held.append(commit)
        try:
            commit.may_pass.wait()
            return self.commit(commit.pool, request, ask)
        finally:
            commit.is_over.set()

    def commit(self, pool, request, ask):
        run_id = RUN_ID.search(ask(command("INFO", "server")))[1].decode()
        sent_ms = now_ms()
        lease = LEASE.search(ask(command("HGET", key("leases"), pool)))
        epoch, until_ms = map(int, lease.groups()) if lease else (0, 0)
        digest = hashlib.sha256(request).hexdigest()[:16]
        event = Commit(digest, pool, run_id, epoch, until_ms, sent_ms, answered_ms=sent_ms)
        self.history.add(event)

        reply = ask(request)
        event.answered_ms = now_ms()
        if reply.startswith(b"-"):
            event.refusal = reply[1:].decode().strip()
        else:
            event.sequence = int(reply.split()[-1])
            self.maybe_cut(event)
        return reply

    def maybe_cut(self, event):
        """A worker repeats a commit once, so the repeat is spared."""
        with self.lock:
            if self.replies_to_cut > 0 and event.request != self.last_cut:
                self.replies_to_cut -= 1
                self.last_cut = event.request
                event.reply_was_cut = True
                raise ConnectionError
