"""What a long history takes in Redis, and how long it takes to verify.

It exits with 1 if a target is missed.
"""

import os
import re
import sys
import tempfile
import time
from pathlib import Path

os.environ["BERTH"] = sys.argv[1]
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "command"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from histories import BusyCluster
from processes import Site, berth
from rest import Rest

SNAPSHOTS = int(os.environ.get("SNAPSHOTS", "1000"))
PODS = 10_000
REPLACED_PODS = PODS // 100
MOST_OF_SIZE = 0.1
MOST_OF_DECIDING = 3


def record(client):
    """Returns the size of all the snapshots."""
    cluster = BusyCluster(PODS)
    total = 0
    for _ in range(SNAPSHOTS):
        cluster.step(REPLACED_PODS)
        state = cluster.snapshot()
        total += state.ByteSize()
        client.decide(state)
    return total


def deciding_seconds(site, worker):
    metrics = Rest(site, worker).call("GET", "/metrics")[1].decode()
    figures = dict(re.findall(r"^berth_worker_decide_duration_seconds_(\w+) (.*)", metrics, re.M))
    assert int(figures["count"]) == SNAPSHOTS
    return float(figures["sum"])


def verifying_seconds(*source):
    start = time.monotonic()
    assert f"{SNAPSHOTS} entries verified" in berth("replay", "--verify", *source).stdout
    return time.monotonic() - start


def main():
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.start_redis("--appendonly", "no")
        client = site.start_broker()
        worker = site.start_worker("--http=127.0.0.1:0")
        empty = site.redis.info()["used_memory"]
        published = record(client)
        deciding = deciding_seconds(site, worker)
        sizes = {
            "Redis's `used_memory` grows by": site.redis.info()["used_memory"] - empty,
            "`berth status` counts": client.status().history.bytes,
        }

        export = site.folder / "history.berth"
        site.berth("journal export", export)
        sizes["The export has"] = export.stat().st_size
        times = {
            "a broker": verifying_seconds("--server", site.url),
            "Redis": verifying_seconds("--redis", site.redis_url),
            "the export": verifying_seconds(export),
        }

    print(f"| | Size | Of the snapshots' {published / 1e6:,.0f} MB |\n| --- | --- | --- |")
    for name, size in sizes.items():
        print(f"| {name} | {size / 1e6:.1f} MB | {size / published:.1%} |")
    print(f"\n| Verifying from | Time | Over deciding's {deciding:.1f} s |\n| --- | --- | --- |")
    for name, seconds in times.items():
        print(f"| {name} | {seconds:.1f} s | {seconds / deciding:.1f} |")

    misses = []
    if max(sizes.values()) > MOST_OF_SIZE * published:
        misses.append(f"history takes more than {MOST_OF_SIZE:.0%} of the snapshots' size")
    if max(times.values()) > MOST_OF_DECIDING * deciding:
        misses.append(f"verifying takes more than {MOST_OF_DECIDING} times as long as deciding")
    for miss in misses:
        print(f"MISSED: {miss}", file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
