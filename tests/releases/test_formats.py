"""What each format stored opens whole. The folders beside this file never change."""

import json
import shutil
from pathlib import Path

import pytest
import shared_clusters
from accounts import check_accounts
from clusters import Job, snapshot, verdicts
from histories import replayed
from processes import Site, berth, until

FORMATS = sorted(Path(__file__).parent.glob("format-*"))

every_format = pytest.mark.parametrize("stored", FORMATS, ids=[each.name for each in FORMATS])


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def has_all_of(found, recorded):
    """A later version may have more fields."""
    if isinstance(recorded, dict):
        return all(name in found and has_all_of(found[name], recorded[name]) for name in recorded)
    if isinstance(recorded, list):
        return len(found) == len(recorded) and all(map(has_all_of, found, recorded))
    return found == recorded


def assert_whole(stored, run, *source):
    recorded = [json.loads(line) for line in (stored / "entries.jsonl").read_text().splitlines()]
    assert has_all_of(replayed(run, *source, "--to", recorded[-1]["sequence"]), recorded)

    # A later engine may decide otherwise. It must not find damage.
    is_same_engine = f"engine {recorded[-1]['engineVersion']})" in berth("--version").stdout
    result = run("replay", "--verify", *source, expect=0 if is_same_engine else None)
    assert "is damaged" not in result.stdout
    assert "verified" in result.stdout or " 0 damaged" in result.stderr


def test_there_is_a_folder_for_the_format_that_is_written(site):
    site.start_redis()
    site.start_broker().publish(snapshot())
    written = until(lambda: site.redis.get("{berth}:format"), "the format is noted").decode()
    assert f"format-{written}" == FORMATS[-1].name


@every_format
def test_an_export_replays_and_imports(site, stored):
    assert_whole(stored, berth, stored / "history.berth")

    site.start_redis()
    site.start_broker("--keep-for=0")
    site.berth("journal import", stored / "history.berth")
    assert_whole(stored, site.berth)


@every_format
def test_the_service_goes_on_from_a_dump_of_redis(site, stored):
    shutil.copy(stored / "redis.rdb", site.folder / "dump.rdb")
    site.start_redis("--appendonly", "no")
    client = site.start_broker("--keep-for=0")

    pools = {pool.name: pool for pool in client.status().pools}
    assert list(pools) == ["busy", "lab", "sharing", "undecided"]
    assert pools["sharing"].holds == 1
    assert shared_clusters.usage(client)["shared"] == 3
    assert client.call("Release", id="seated").released
    assert client.call("Explain", sequence=5, workload="low").explanation.preemptor == "ml/urgent"

    worker = site.start_worker()
    until(lambda: client.status().pools[3].decided_generation == 1, "the last snapshot is decided")
    assert verdicts(client.decide(snapshot(Job("new", 1)))) == {"new": "ADMIT"}
    worker.stop()
    assert_whole(stored, site.berth)
    check_accounts(site.redis)
