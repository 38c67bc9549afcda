"""A relay between a worker and the test's Redis that can hold a commit back, or lose its reply."""

import socket
import threading
from contextlib import suppress

from processes import PATIENCE_S, key

# No other command of a worker names these two keys in this order.
COMMIT = f"{key('pools')}\r\n${len(key('leases'))}\r\n{key('leases')}".encode()


class Relay:
    def __init__(self, site, marker=COMMIT):
        """With another marker, it takes the commands that have that for the commits."""
        self.marker = marker
        self.redis_port = site.redis_port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self.listener.getsockname()[1]}"
        self.connections = set()
        self.commits = 0
        self.commit_arrived = threading.Event()
        self.commits_may_pass = threading.Event()
        self.commits_may_pass.set()
        self.commit_answered = threading.Event()
        self.replies_to_lose = 0
        self.alter_reply = lambda data: data
        threading.Thread(target=self.accept, daemon=True).start()
        site.callback(self.close)

    def close(self):
        self.commits_may_pass.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with suppress(OSError):
            while True:
                worker, _ = self.listener.accept()
                redis = socket.create_connection(("127.0.0.1", self.redis_port))
                self.connections.add(worker)
                committing = threading.Event()
                for pump in (self.pump_commands, self.pump_replies):
                    arguments = (worker, redis, committing)
                    threading.Thread(target=pump, args=arguments, daemon=True).start()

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
        with suppress(OSError), worker, redis:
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
