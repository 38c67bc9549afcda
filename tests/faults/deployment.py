"""The system under test: two brokers, three workers, and Redis with a replica and a sentinel."""

from contextlib import suppress

from contract import UNAVAILABLE, Client, Refused
from processes import key, until
from replicated_redis import ReplicatedRedis
from wiretap import Wiretap

LEASE_MS = 400
VALIDITY_MS = 600
SKEW_MS = 50
CALL_TIMEOUT_S = 0.7
# By size, so that the time that Redis is away does not count against a consumer that keeps up.
KEEP_SIZE = "384Ki"

WORKER_FLAGS = (
    f"--lease={LEASE_MS}ms",
    f"--validity={VALIDITY_MS}ms",
    "--termination-limit=300ms",
    "--stale-after=3s",
)


class Deployment:
    def __init__(self, site, history):
        self.site = site
        self.redis = ReplicatedRedis(site, sentinels=1)
        # On a busy machine it would take a stall for a jump of its clock, and rest for 30 s.
        self.redis.sentinels[0].client.execute_command("SENTINEL DEBUG tilt-trigger 60000")
        self.wiretap = Wiretap(site, self.redis, history)
        self.brokers = [self.start_broker() for _ in range(2)]
        self.workers = [self.start_worker() for _ in range(3)]

    def start_broker(self):
        flags = ("--listen=tcp://127.0.0.1:0", f"--skew={SKEW_MS}ms", f"--keep-size={KEEP_SIZE}")
        broker = self.site.start_berth("broker", "--redis", self.site.redis_url, *flags)
        broker.url = broker.await_url()
        return broker

    def start_worker(self):
        worker = self.site.start_worker(*WORKER_FLAGS, redis_url=self.wiretap.url)
        worker.await_log("ready")
        return worker

    def trimmed_through(self):
        return int(self.redis.primary.client.hget(key("history"), "trimmed_through") or 0)


class Caller:
    """One thread's client. It stays with a broker until a call fails, and then takes the next."""

    def __init__(self, deployment, turn=0):
        self.brokers = deployment.brokers
        self.turn = turn
        self.client = None

    def move_on(self):
        if self.client:
            self.client.close()
        self.client = None
        self.turn += 1

    def attempt(self, method, **fields):
        """Returns None if there is no answer, or Redis is away."""
        with suppress(OSError):
            url = self.brokers[self.turn % len(self.brokers)].url
            self.client = self.client or Client(url, timeout_s=CALL_TIMEOUT_S)
            try:
                return self.client.call(method, **fields)
            except Refused as refusal:
                if refusal.code != UNAVAILABLE:
                    raise
        self.move_on()
        return None

    def call(self, method, **fields):
        return until(lambda: self.attempt(method, **fields), f"{method} is answered")
