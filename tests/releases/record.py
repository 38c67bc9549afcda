"""Records a small history of every kind, as this version stores it. Run it for each new format.

Usage: record.py BERTH FOLDER
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

os.environ["BERTH"] = sys.argv[1]
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "command"))
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

import shared_clusters
from histories import BusyCluster, record_every_kind, trim_through
from processes import Site
from test_forest import allocate


def record(site, out):
    site.start_redis()
    client = site.start_broker()
    worker = site.start_worker()
    record_every_kind(site, client)
    allocate(client, "seated", 3)

    queue = shared_clusters.Node("shared", 4)
    work = shared_clusters.Work("held", "shared", 3)
    client.decide(shared_clusters.state(shared_clusters.declaration(queue), work), "sharing")
    cluster = BusyCluster(pods=280)
    for _ in range(3):
        cluster.step(replaced_pods=4)
        client.decide(cluster.snapshot(), "busy")
    trim_through(site, 3)

    site.berth("journal export", out / "history.berth")
    (out / "entries.jsonl").write_text(site.berth("replay", "-o", "json").stdout)
    worker.stop()
    client.publish(cluster.snapshot(), "undecided")
    site.broker.stop()
    site.redis.save()
    shutil.copy(site.folder / "dump.rdb", out / "redis.rdb")


if __name__ == "__main__":
    out = Path(sys.argv[2]).resolve()
    out.mkdir()
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        record(site, out)
