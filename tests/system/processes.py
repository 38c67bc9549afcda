"""Real processes for one test, on loopback and in its own folder."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import redis
from contract import Client

BERTH = str(Path(os.environ["BERTH"]).resolve())
PATIENCE_S = 30

# A sanitizer's finding must not pass for berth's own exit status 1.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("BERTH_")}
ENVIRONMENT["ASAN_OPTIONS"] = "abort_on_error=1"
SUPPRESSIONS = Path(__file__).resolve().with_name("leaks.supp")
ENVIRONMENT["LSAN_OPTIONS"] = f'suppressions="{SUPPRESSIONS}":print_suppressions=0'
ENVIRONMENT["UBSAN_OPTIONS"] = "halt_on_error=1:abort_on_error=1:print_stacktrace=1"


def key(name):
    return "{berth}:" + name


def until(condition, what):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting until {what}"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def resident_mib(pid):
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def cpu_seconds(pid):
    """Of all its threads."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def berth(*arguments, stdin="", expect=0, env=None):
    """With expect=None, it may end with 0 or 1."""
    result = subprocess.run(
        [BERTH, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE_S,
        env=ENVIRONMENT | (env or {}),
    )
    assert result.returncode in ((0, 1) if expect is None else (expect,)), (
        result.stdout + result.stderr
    )
    return result


class Process:
    def __init__(self, argv, stem, env=None):
        self.stdout_path = stem.with_suffix(".out")
        self.stderr_path = stem.with_suffix(".err")
        with self.stdout_path.open("w") as stdout, self.stderr_path.open("w") as stderr:
            self.popen = subprocess.Popen(
                list(map(str, argv)),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=stem.parent,
                env=ENVIRONMENT | (env or {}),
            )
        self.pid = self.popen.pid

    def output(self):
        return self.stdout_path.read_text()

    def log(self):
        return self.stderr_path.read_text()

    def await_log(self, text, times=1):
        until(lambda: self.log().count(text) >= times, f"{self.stderr_path} has {text!r}")

    def await_url(self):
        until(lambda: self.output().endswith("\n") or self.popen.poll() is not None, "it listens")
        assert "tcp://" in self.output(), self.log()
        return self.output().splitlines()[0].split()[-1]

    def signal(self, number):
        self.popen.send_signal(number)

    def kill(self):
        self.popen.kill()
        self.popen.wait()

    def wait(self):
        try:
            return self.popen.wait(PATIENCE_S)
        finally:
            self.kill()

    def stop(self):
        """Unless the test has already seen it end, it must still be well and stop cleanly."""
        if self.popen.returncode is None:
            self.signal(signal.SIGCONT)
            self.signal(signal.SIGTERM)
            status = self.wait()
            had_not_begun = status == -signal.SIGTERM and self.log() == self.output() == ""
            assert status == 0 or had_not_begun, self.log()
        assert "Sanitizer" not in self.log(), self.log()


class Site(ExitStack):
    """Starts the parts of a deployment, and stops them when it is closed."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.redis_port = free_port()
        self.redis_url = f"redis://127.0.0.1:{self.redis_port}"
        self.redis = redis.Redis(host="127.0.0.1", port=self.redis_port)
        self.started = 0
        self.callback(self.redis.close)

    def start(self, name, argv, env=None):
        self.started += 1
        process = Process(argv, self.folder / f"{name}-{self.started}", env)
        self.callback(process.stop)
        return process

    def start_berth(self, command, *flags, env=None):
        return self.start(command, [BERTH, command, *flags], env)

    def start_redis(self, *flags):
        address = ["--bind", "127.0.0.1", "--port", self.redis_port]
        persistence = ["--appendonly", "yes", "--appendfsync", "no", "--save", ""]
        self.redis_server = self.start("redis", ["redis-server", *address, *persistence, *flags])
        until(lambda: "Ready to accept" in self.redis_server.output(), "Redis is up")

    def start_broker(self, *flags, redis_url=None):
        self.broker = self.start_berth(
            "broker", "--redis", redis_url or self.redis_url, "--listen=tcp://127.0.0.1:0", *flags
        )
        self.url = self.broker.await_url()
        return self.connect()

    def start_worker(self, *flags, redis_url=None):
        return self.start_berth("worker", "--redis", redis_url or self.redis_url, *flags)

    def start_up(self, *flags, env=None):
        up = self.start_berth("up", "--listen=tcp://127.0.0.1:0", *flags, env=env)
        self.url = up.await_url()
        return up

    def connect(self, **options):
        client = Client(self.url, **options)
        self.callback(client.close)
        return client

    def local_charges(self, pool):
        """{(queue, flavor, resource): (used, planned)}, as Redis has them."""
        words = (self.redis.hget(key(f"pool:{pool}"), "local_charges") or b"").decode().split("\0")
        charges = [words[at : at + 5] for at in range(0, len(words) - 1, 5)]
        return {tuple(each[:3]): (int(each[3]), int(each[4])) for each in charges}

    def berth(self, command, *arguments, **options):
        return berth(*command.split(), "--server", self.url, *arguments, **options)
