"""Measures the service on real processes, and prints Markdown tables.

It exits with 1 if a target is missed.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

os.environ["BERTH"] = sys.argv[1]
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from contract import now_ms, pb
from processes import Site, key, resident_mib, until
from shared_clusters import Node, Work, declaration, declare, state

POOLS = 64
QUEUES = 8
JOBS_IN_A_POOL = 4
# Of the 4 jobs of 1 to 3 GPUs in each pool, about 1 in 20 then finds the tree full.
GPUS_IN_A_QUEUE = 61
RUNS = 3
COMMITS_IN_A_RUN = 6400
LEAST_PART_OF_BARE = 0.1
LEASE_S = 2.5
SNAPSHOTS = 100_000
MOST_GROWTH = 1.1

BARE_SCRIPT = """#!lua
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return redis.error_reply('no lease') end
for i = 1, 3 do redis.call('HINCRBY', KEYS[2], i, 1) end
return redis.call('XADD', KEYS[3], '*', 'record', ARGV[2])
"""


class Pool:
    """With each snapshot what was admitted runs, the oldest job is gone, and a new one waits."""

    def __init__(self, name, queue, dice):
        self.name = name
        self.dice = dice
        self.generation = 0
        works = [Work(f"job-{i}", queue.name, 1) for i in range(JOBS_IN_A_POOL)]
        self.snapshot = state(declaration(queue), *works)

    def start(self, decisions):
        admitted = {each.uid for each in decisions if each.verdict == pb.VERDICT_ADMIT}
        for job in self.snapshot.workloads:
            if job.uid in admitted:
                gpus = self.snapshot.shapes[job.pod_sets[0].shape].amounts
                job.admission.MergeFrom(
                    pb.Admission(queue=job.queue, flavors=[0], resources=[0], amounts=gpus)
                )

    def next_snapshot(self):
        self.generation += 1
        slot = self.generation % JOBS_IN_A_POOL
        job = self.snapshot.workloads[slot]
        job.ClearField("admission")
        job.name = job.uid = f"job-{JOBS_IN_A_POOL + self.generation}"
        self.snapshot.shapes[slot].amounts[0] = self.dice.randint(1, 3)
        return self.snapshot


class Load:
    """Each pool sends its next snapshot as soon as the last has been answered."""

    def __init__(self, site):
        self.client = site.connect()
        teams = [Node(f"team-{i}", 0, "all", cohort=True) for i in range(2)]
        leaves = [Node(f"queue-{i}", GPUS_IN_A_QUEUE, f"team-{i % 2}") for i in range(QUEUES)]
        declare(self.client, *leaves, *teams)
        dice = random.Random(1)
        pools = [Pool(f"pool-{i}", leaves[i % QUEUES], dice) for i in range(POOLS)]
        self.pools = {pool.name: pool for pool in pools}
        self.answered = list(self.pools.values())
        self.cursor = self.client.status().end

    def publish(self):
        for pool in self.answered:
            snapshot = pool.next_snapshot()
            self.client.send(
                "PublishSnapshot", pool=pool.name, snapshot=snapshot, taken_at_ms=now_ms()
            )
        for _ in self.answered:
            assert pb.Reply.FromString(self.client.receive_message()[4:]).code == 0
        self.answered = []

    def read(self):
        page = self.client.call("ReadDecisions", cursor=self.cursor, wait_ms=5000)
        self.cursor = page.cursor
        for entry in page.entries:
            pool = self.pools[entry.pool]
            pool.start(entry.decisions.decisions)
            if entry.generation == pool.generation and pool not in self.answered:
                self.answered.append(pool)

    def run(self, snapshots):
        """Returns how many entries were committed meanwhile."""
        first = self.cursor.sequence
        while snapshots > 0:
            snapshots -= len(self.answered)
            self.publish()
            self.read()
        return self.cursor.sequence - first


@contextmanager
def service(worker_count):
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.start_redis("--appendonly", "no")
        client = site.start_broker()
        site.workers = [site.start_worker() for _ in range(worker_count)]
        until(lambda: len(client.status().workers) == worker_count, "all workers are there")
        load = Load(site)
        load.run(4 * POOLS)
        yield site, load


def bare_rate(site):
    site.redis.set("lease", "token")
    script = site.redis.script_load(BARE_SCRIPT)
    call = ["EVALSHA", script, "3", "lease", "counters", "stream", "token", "x" * 256]
    command = ["redis-benchmark", "-p", str(site.redis_port), "-c", "1", "-n", "20000", "--csv"]
    printed = subprocess.run([*command, *call], capture_output=True, text=True, check=True).stdout
    assert site.redis.xlen("stream") == 20000
    return float(printed.splitlines()[-1].split('","')[1])


def conflicts(site):
    return int(site.redis.hget(key("quota"), "conflicts") or 0)


def measure_run(worker_count):
    with service(worker_count) as (site, load):
        bare = bare_rate(site)
        before, start = conflicts(site), time.perf_counter()
        commits = load.run(COMMITS_IN_A_RUN)
        rate = commits / (time.perf_counter() - start)
        refused = conflicts(site) - before
    return rate / bare, rate, bare, refused / (refused + commits)


def measure_commits(misses):
    print("| Workers | Commits a second | Conflicts | Bare script | Ratio |")
    print("| --- | --- | --- | --- | --- |")
    for count in (1, 2, 4):
        part, rate, bare, refused = statistics.median_low(measure_run(count) for _ in range(RUNS))
        print(f"| {count} | {rate:,.0f} | {refused:.1%} | {bare:,.0f} | {part:.2f} |", flush=True)
        if part < LEAST_PART_OF_BARE:
            misses.append(f"{count} workers: under a tenth of the bare script's rate")


def takeover_seconds():
    with service(2) as (site, load):
        site.workers[0].kill()
        start = time.perf_counter()
        awaited = {name: pool.generation + 1 for name, pool in load.pools.items()}
        while any(load.pools[name].generation <= next_ for name, next_ in awaited.items()):
            load.run(1)
        return time.perf_counter() - start


def measure_takeover(misses):
    slowest = max(takeover_seconds() for _ in range(RUNS))
    print(f"All pools of a killed worker are decided again after {slowest:.1f} s.")
    if slowest > 2 * LEASE_S:
        misses.append("a takeover took over two leases")


def measure_memory(misses):
    print("| Snapshots | Broker | Largest of 2 workers |")
    print("| --- | --- | --- |")
    rows = []
    with service(2) as (site, load):
        for quarter in range(1, 5):
            load.run(SNAPSHOTS // 4)
            largest = max(resident_mib(worker.pid) for worker in site.workers)
            rows.append((resident_mib(site.broker.pid), largest))
            print(f"| {quarter * SNAPSHOTS // 4:,} | {rows[-1][0]:.1f} MiB | {largest:.1f} MiB |")
    for part, first, last in zip(("broker", "worker"), rows[0], rows[-1], strict=True):
        if last > MOST_GROWTH * first:
            misses.append(f"a {part}'s memory grows")


def main():
    misses = []
    for measure in (measure_commits, measure_takeover, measure_memory):
        measure(misses)
        print(flush=True)
    for miss in misses:
        print(f"MISSED: {miss}", file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
