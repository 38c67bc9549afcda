"""A relay between a worker and the test's Redis that can hold a commit back, or lose its reply."""

import socket
import threading
from contextlib import suppress

from processes import PATIENCE_S, key

# No other command of a worker names these two keys in this order.
COMMIT = f"{key('pools')}\r\n${len(key('leases'))}\r\n{key('leases')}".encode()


class Proxy:
    """Listens in place of a server. `serve(worker, server)` has a thread for each connection."""

    def __init__(self, site, server_port):
        self.server_port = server_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()
        site.callback(self.close)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with suppress(OSError):
            while True:
                worker, _ = self.listener.accept()
                threading.Thread(target=self.connect, args=(worker,), daemon=True).start()

    def connect(self, worker):
        address = ("127.0.0.1", self.server_port)
        with suppress(OSError), worker, socket.create_connection(address) as server:
            self.serve(worker, server)


class Relay(Proxy):
    def __init__(self, site, marker=COMMIT):
        """With another marker, it takes the commands that have that for the commits."""
        self.marker = marker
        self.connections = set()
        self.commits = 0
        self.commit_arrived = threading.Event()
        self.commits_may_pass = threading.Event()
        self.commits_may_pass.set()
        self.commit_answered = threading.Event()
        self.replies_to_lose = 0
        self.alter_reply = lambda data: data
        super().__init__(site, site.redis_port)
        self.url = f"redis://127.0.0.1:{self.port}"
        site.callback(self.commits_may_pass.set)

    def serve(self, worker, redis):
        self.connections.add(worker)
        arguments = (worker, redis, threading.Event())
        threading.Thread(target=self.pump_commands, args=arguments, daemon=True).start()
        self.pump_replies(*arguments)

    def await_passage(self, commit):
        self.commits_may_pass.wait(PATIENCE_S)

    def pump_commands(self, worker, redis, committing):
        with suppress(OSError):
            while data := worker.recv(1 << 20):
                if self.marker in data:
                    self.commits += 1
                    self.commit_arrived.set()
                    self.await_passage(data)
                    committing.set()
                redis.sendall(data)
            redis.shutdown(socket.SHUT_WR)

    def pump_replies(self, worker, redis, committing):
        with suppress(OSError):
            while data := redis.recv(1 << 20):
                if committing.is_set():
                    committing.clear()
                    self.commit_answered.set()
                    if self.replies_to_lose > 0:
                        self.replies_to_lose -= 1
                        break
                worker.sendall(self.alter_reply(data))
            worker.shutdown(socket.SHUT_RDWR)
        self.connections.remove(worker)
