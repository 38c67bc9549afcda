"""From a publish to its decision, beside the bare round trips that it cannot do without.

It exits with 1 if the target is missed.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["BERTH"] = sys.argv[1]
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from clusters import Job, snapshot, verdicts
from contract import Subscriber, now_ms, pb
from processes import Site, cpu_seconds, free_port, until

BUILD = Path(sys.argv[1]).resolve().parent
WORKLOADS = 100
ROUNDS = 5
CYCLES = 600  # in a round
MOST_OF_BARE = 3

# The call and its reply; and the two notices, which are half a round trip each.
NNG_ROUND_TRIPS = 2
# The broker reads the pool, stores a piece and publishes. The worker reads it and commits. The
# broker is woken, surveys the ledger and reads the entry.
REDIS_ROUND_TRIPS = 8


class Pool:
    """Half of its jobs run. With each snapshot one ends and one arrives, so one is admitted."""

    def __init__(self, site, client):
        self.client = client
        self.notices = Subscriber(client.status().brokers[0].decisions_url)
        site.callback(self.notices.close)
        self.first = 0

    def next_call(self):
        names = [f"job-{self.first + i}" for i in range(WORKLOADS)]
        jobs = [Job(name, 1, running=i < WORKLOADS // 2 - 1) for i, name in enumerate(names)]
        state = snapshot(*jobs, quota=WORKLOADS // 2)
        request = pb.PublishSnapshotRequest(pool="lab", snapshot=state, taken_at_ms=now_ms())
        call = pb.Call(method="PublishSnapshot", request=request.SerializeToString())
        self.first += 1
        return call.SerializeToString(), names[WORKLOADS // 2 - 1]

    def time_cycle(self):
        call, next_in_line = self.next_call()
        start = time.perf_counter()
        self.client.send_bytes(call)
        message = self.notices.receive_message()
        seconds = time.perf_counter() - start

        entry = pb.DecisionNotice.FromString(message.partition(b"\0")[2]).entry
        assert entry.generation == self.client.receive("PublishSnapshot").generation
        assert [name for name, verdict in verdicts(entry).items() if verdict == "ADMIT"] == [
            next_in_line
        ]
        self.call_bytes = len(call)
        return seconds


def bare_nng_seconds(size):
    url = f"tcp://127.0.0.1:{free_port()}"
    command = [BUILD / "tests/bench/bare/bare-echo", url, str(size), str(CYCLES)]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def bare_redis_seconds(site):
    command = ["redis-benchmark", "-p", str(site.redis_port), "-c", "1", "-n", str(10 * CYCLES)]
    printed = subprocess.run(
        [*command, "--csv", "GET", "nothing"], capture_output=True, text=True, check=True
    ).stdout
    heading, row = (line.strip('"').split('","') for line in printed.splitlines())
    return float(row[heading.index("p50_latency_ms")]) / 1000


def measure_round(site, pool, parts):
    before = [cpu_seconds(part.pid) for part in parts]
    seconds = [pool.time_cycle() for _ in range(CYCLES)]
    cpu = [(cpu_seconds(part.pid) - was) / CYCLES for part, was in zip(parts, before, strict=True)]
    return seconds, cpu, bare_nng_seconds(pool.call_bytes), bare_redis_seconds(site)


def microseconds(samples):
    low, middle, high = (1e6 * s for s in (min(samples), statistics.median(samples), max(samples)))
    return f"{middle:,.0f} µs ({low:,.0f} to {high:,.0f})"


def main():
    subprocess.run(
        ["ninja", "-C", BUILD, "tests/bench/bare/bare-echo"], stdout=sys.stderr, check=True
    )
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.start_redis("--appendonly", "no")
        client = site.start_broker()
        until(lambda: client.status().brokers, "the broker is known")
        pool = Pool(site, client)
        parts = [site.redis_server, site.broker, site.start_worker()]
        for _ in range(WORKLOADS):
            pool.time_cycle()
        rounds, cpu, nng, redis = zip(
            *(measure_round(site, pool, parts) for _ in range(ROUNDS)), strict=True
        )

    medians = [statistics.median(each) for each in rounds]
    bare = [NNG_ROUND_TRIPS * n + REDIS_ROUND_TRIPS * r for n, r in zip(nng, redis, strict=True)]
    ratio = statistics.median(medians) / statistics.median(bare)
    rows = {
        "Publish to decision: median": medians,
        "99th percentile": [statistics.quantiles(each, n=100)[-1] for each in rounds],
        "A bare NNG round trip": nng,
        "A bare Redis round trip": redis,
        f"{NNG_ROUND_TRIPS} of the one and {REDIS_ROUND_TRIPS} of the other": bare,
    }
    for name, seconds in zip(
        ["Redis", "the broker", "the worker"], zip(*cpu, strict=True), strict=True
    ):
        rows[f"CPU for a cycle, in {name}"] = seconds
    print("| | Time |\n| --- | --- |")
    for name, samples in rows.items():
        print(f"| {name} | {microseconds(samples)} |")
    print(f"\nThe median is {ratio:.1f} times the bare round trips.")

    if ratio > MOST_OF_BARE:
        print(f"MISSED: over {MOST_OF_BARE} times the bare round trips", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
