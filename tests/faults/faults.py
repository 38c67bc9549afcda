"""The faults. Each mends what it has broken before it returns.

Sleeps here are how long a fault lasts. Whatever a fault needs in order to bite, it waits for.
"""

import os
import random
import signal
import time
from contextlib import contextmanager, nullcontext

from contract import now_ms
from deployment import LEASE_MS
from history import Fault, RedisReplaced
from processes import Process, key, until

# Faults are dealt from this deck, which is shuffled whenever it has run out.
DECK = {
    "kill_worker": 2,
    "stop_worker": 1,
    "pause_worker": 3,
    "kill_broker": 2,
    "pause_broker": 2,
    "cut_replies": 2,
    "hold_commit_past_lease": 2,
    "race_for_quota": 2,
    "restart_redis": 1,
    "restart_redis_without_its_tail": 1,
    "fail_over_from_dead_primary": 1,
    "fail_over_from_live_primary": 1,
}


class Faults:
    def __init__(self, deployment, clusters, history, seed):
        self.deployment = deployment
        self.redis = deployment.redis
        self.wiretap = deployment.wiretap
        self.clusters = clusters
        self.history = history
        self.dice = random.Random(seed)
        self.deck = []
        self.left = 0
        self.is_lingering = False

    def strike(self, count):
        self.left = count
        while self.left > 0:
            self.strike_next()

    def strike_next(self):
        if not self.deck:
            self.deck = [name for name, count in DECK.items() for _ in range(count)]
            self.dice.shuffle(self.deck)
        name, began_ms = self.deck.pop(), now_ms()
        self.left -= 1
        getattr(self, name)()
        self.history.add(Fault(name, began_ms, now_ms()))

    def linger(self):
        """Leaves a process as it is for a while, or for all of the next fault."""
        overlaps = self.dice.random() < 0.5
        duration_s = self.dice.uniform(0.1, 2 * LEASE_MS / 1000)
        if overlaps and self.left > 0 and not self.is_lingering:
            self.is_lingering = True
            self.strike_next()
            self.is_lingering = False
        else:
            time.sleep(duration_s)

    def await_fresh(self, mark, of=any):
        since_ms = now_ms()
        until(
            lambda: of(getattr(cluster, mark) > since_ms for cluster in self.clusters),
            f"{mark} has moved on in {of.__name__} of the clusters",
        )

    # Processes

    def replace(self, processes, end, start):
        place = self.dice.randrange(len(processes))
        victim = processes[place]
        if victim.popen.returncode is None:  # or else the fault that lingers has ended it
            assert victim.popen.poll() is None, victim.log()
            end(victim)
        self.linger()
        if processes[place] is victim:
            processes[place] = start()

    @contextmanager
    def pausing(self, process):
        process.signal(signal.SIGSTOP)
        try:
            yield
        finally:
            process.signal(signal.SIGCONT)

    def kill_worker(self):
        self.replace(self.deployment.workers, Process.kill, self.deployment.start_worker)

    def stop_worker(self):
        self.replace(self.deployment.workers, Process.stop, self.deployment.start_worker)

    def kill_broker(self):
        self.replace(self.deployment.brokers, Process.kill, self.deployment.start_broker)

    def pause_worker(self):
        with self.pausing(self.dice.choice(self.deployment.workers)):
            self.linger()

    def pause_broker(self):
        with self.pausing(self.dice.choice(self.deployment.brokers)):
            self.linger()

    # Commits

    def cut_replies(self):
        self.wiretap.replies_to_cut = 3
        until(lambda: self.wiretap.replies_to_cut == 0, "the replies are cut")

    def lease_of(self, pool):
        epoch, until_ms, _, worker = self.redis.primary.client.hget(key("leases"), pool).split()
        return int(epoch), int(until_ms), worker.decode()

    def hold_commit_past_lease(self):
        """The successor's commit is held too, so that only the lease is against the late one."""
        awaits_successor = self.dice.random() < 0.5
        self.await_fresh("entry_ms", of=all)
        with self.wiretap.holding_commits() as held:
            late = until(lambda: held, "a commit is on its way")[0]
            epoch, _, name = self.lease_of(late.pool)

            def is_over():
                current, until_ms, _ = self.lease_of(late.pool)
                return current > epoch or (until_ms < now_ms() and not awaits_successor)

            owner = next((each for each in self.deployment.workers if name in each.log()), None)
            with self.pausing(owner) if owner else nullcontext():
                until(is_over, "the lease has ended")
                late.let_through()

    def race_for_quota(self):
        """Empties the tree, and has several pools decide to fill it before any of them commits."""
        self.await_fresh("grant_ms")
        for cluster in self.clusters:
            cluster.jobs_arrive = cluster.is_careless = False
            cluster.delete_all_jobs()
        self.await_fresh("published_ms", of=all)
        self.await_fresh("entry_ms", of=all)

        with self.wiretap.holding_commits() as held:
            until(lambda: len(held) >= 3, "pools are held at the start")
            before_the_jobs = list(held)
            for cluster in self.clusters:
                cluster.submit_to_each_queue(count=2, gpus=3)
            self.await_fresh("published_ms", of=all)
            for commit in before_the_jobs:
                commit.let_through()
            racers = {commit.pool for commit in before_the_jobs}
            until(
                lambda: racers <= {commit.pool for commit in held if not commit.is_over.is_set()},
                "they have decided on the jobs",
            )
        for cluster in self.clusters:
            cluster.jobs_arrive = cluster.is_careless = True

    # Redis

    @contextmanager
    def replacing_redis(self, how):
        """Before and after, the replica is in step with the primary."""
        self.redis.replicas[0].await_whole_log()
        event = RedisReplaced(how, now_ms(), 0)
        yield event
        event.ended_ms = now_ms()
        self.history.add(event)
        self.redis.primary.await_replicas(1)

    def await_writes_to_lose(self):
        """Mostly a grant; for that, shared quota must have opened again."""
        self.await_fresh("grant_ms" if self.dice.random() < 0.8 else "entry_ms")

    def restart_redis(self):
        """Commits are on their way, and their workers repeat them to the new server."""
        primary = self.redis.primary
        with self.replacing_redis("restart"), self.wiretap.holding_commits() as held:
            until(lambda: len(held) >= 2, "commits are on their way")
            primary.process.kill()
            primary.start()

    def restart_redis_without_its_tail(self):
        primary = self.redis.primary
        log = primary.log_file()
        with self.replacing_redis("restart") as event:
            event.lossy_from_ms = self.settled_ms()
            size = log.stat().st_size
            self.await_writes_to_lose()
            primary.process.kill()
            os.truncate(log, size)
            primary.start()

    def settled_ms(self):
        """A time before which all that was committed is in the log and on the replica."""
        at_ms = now_ms()
        self.redis.primary.await_replicas(1)
        return at_ms

    def fail_over(self, primary_lives):
        former = self.redis.primary
        with self.replacing_redis("failover") as event:
            event.lossy_from_ms = self.settled_ms()
            self.redis.replicas[0].cut_off()
            self.await_writes_to_lose()
            if not primary_lives:
                former.process.kill()
            self.redis.fail_over()
            if primary_lives:
                self.await_fresh("entry_ms")
                time.sleep(self.dice.uniform(0.3, 1))
                former.process.kill()
            former.start(self.redis.primary)

    def fail_over_from_dead_primary(self):
        self.fail_over(primary_lives=False)

    def fail_over_from_live_primary(self):
        """It takes commits, and serves them, until each connection has asked the sentinel."""
        self.fail_over(primary_lives=True)
