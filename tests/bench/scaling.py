"""How much faster two workers are than one, on pools that are heavy to decide.

It exits with 1 if the target is missed.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

os.environ["BERTH"] = sys.argv[1]
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

import fleets
from contract import pb
from processes import PATIENCE_S, Site, cpu_seconds, key

POOLS = 200
SCALE = 0.1  # of fleets.mixed
PODS = int(fleets.MIXED_PODS * SCALE)
RUNS = 3
LEAST_SPEEDUP = 1.7
PAUSE_S = 0.1  # between looks at the journal, which take from the workers' cores


def store_snapshots(client):
    text = json.dumps({"apiVersion": "v1", "kind": "List", "items": list(fleets.mixed(SCALE))})
    digest = client.publish(None, "pool-0", manifests=text).snapshot_digest
    state = pb.Snapshot.FromString(client.call("GetInput", digest=digest).content)
    for number in range(1, POOLS):
        client.publish(state, f"pool-{number}")


def await_entries(site):
    deadline = time.monotonic() + 10 * PATIENCE_S
    while site.redis.xlen(key("journal")) < POOLS:
        assert time.monotonic() < deadline, "the pools are not decided"
        time.sleep(PAUSE_S)


def check_answers(client):
    digests, cursor = set(), pb.Cursor()
    while cursor.sequence < POOLS:
        page = client.call("ReadDecisions", cursor=cursor)
        digests.update(entry.answer_digest for entry in page.entries)
        cursor = page.cursor
    verdicts = [decision.verdict for decision in page.entries[-1].decisions.decisions]
    assert (len(digests), verdicts) == (1, [pb.VERDICT_ADMIT] * PODS)


def measure(worker_count):
    """Pools a second, from the first commit to the last; and Redis's CPU for each."""
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.start_redis("--appendonly", "no")
        store_snapshots(site.start_broker())
        site.broker.stop()

        before = cpu_seconds(site.redis_server.pid)
        for _ in range(worker_count):
            site.start_worker("--threads=1")
        await_entries(site)
        redis_seconds = cpu_seconds(site.redis_server.pid) - before

        check_answers(site.start_broker())
        times_ms = [int(fields[b"committed_ms"]) for _, fields in site.redis.xrange(key("journal"))]
        return 1000 * (POOLS - 1) / (times_ms[-1] - times_ms[0]), redis_seconds / POOLS


def main():
    runs = {1: [], 2: []}
    for _ in range(RUNS):
        for worker_count, results in runs.items():
            results.append(measure(worker_count))

    print("| Workers | Pools a second | Redis's CPU for each |\n| --- | --- | --- |")
    medians = []
    for worker_count, results in runs.items():
        rates, redis_seconds = zip(*results, strict=True)
        medians.append(statistics.median(rates))
        print(
            f"| {worker_count} | {medians[-1]:.1f} ({min(rates):.1f} to {max(rates):.1f}) "
            f"| {1000 * statistics.median(redis_seconds):.2f} ms |"
        )
    speedup = medians[1] / medians[0]
    print(f"\nTwo workers have {speedup:.2f} times the rate of one.")

    if speedup < LEAST_SPEEDUP:
        print(f"MISSED: under {LEAST_SPEEDUP} times", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
