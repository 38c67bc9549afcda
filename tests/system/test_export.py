"""A history as one file, and back."""

import random
import re
import struct
import subprocess

import pytest
from accounts import check_accounts, named
from clusters import Job, snapshot, verdicts
from contract import Refused, pb
from histories import BusyCluster, record_every_kind, replayed, trim_through
from processes import BERTH, ENVIRONMENT, Site, berth, key, until
from records import JOURNAL, findings, through_zstd, zstd
from test_forest import TREE, allocate, apply


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """With a checkpoint, and snapshots that are stored as changes."""
    with Site(tmp_path_factory.mktemp("origin")) as site:
        site.start_redis()
        client = site.start_broker()
        site.start_worker()
        record_every_kind(site, client)
        cluster = BusyCluster(pods=400)
        for _ in range(20):
            cluster.step(replaced_pods=8)
            client.decide(cluster.snapshot(), "busy")
        trim_through(site, 4)
        site.export = site.folder / "history.berth"
        assert "exported 27 entries" in site.berth("journal export", site.export).stderr
        yield site


def frames_of(data):
    """(offset, end) of each record, as docs/export.md describes them."""
    offset = data.index(b"\n") + 1
    while offset < len(data):
        end = offset + 4 + struct.unpack_from("<I", data, offset)[0] + 8
        yield offset, end
        offset = end


def records_of(path):
    data = path.read_bytes()
    blobs = [data[offset + 4 : end - 8] for offset, end in frames_of(data)]
    return [pb.ExportRecord.FromString(through_zstd(zstd.ZSTD_decompress, each)) for each in blobs]


def history_keys(site):
    kinds = ["input", "entries", "import"]
    whole = [name for name in ["journal", "checkpoint", "import"] if site.redis.exists(key(name))]
    return whole + [name for kind in kinds for name in named(site.redis, kind)]


def test_an_export_replays_with_no_server(origin):
    assert replayed(berth, origin.export) == replayed(origin.berth)
    assert "27 entries verified" in berth("replay", "--verify", origin.export).stdout
    assert [path.name for path in origin.folder.glob("history.*")] == ["history.berth"]


@pytest.mark.parametrize("words", [("explain", "low"), ("simulate",), ("schedule",)])
def test_an_export_is_not_taken_for_manifests(origin, words):
    assert "history.berth: it is an export" in berth(*words, origin.export, expect=2).stderr


def test_it_goes_through_a_pipe(origin):
    options = {"env": ENVIRONMENT, "capture_output": True, "check": True}
    written = subprocess.run([BERTH, "journal", "export", "--redis", origin.redis_url], **options)
    assert written.stdout == origin.export.read_bytes()

    read = subprocess.run([BERTH, "replay", "--verify", "-"], input=written.stdout, **options)
    assert b"27 entries verified" in read.stdout


def test_a_failed_export_leaves_the_last_one(site, origin):
    path = site.folder / "nightly.berth"
    path.write_text("last night's")
    berth("journal", "export", "--redis", site.redis_url, path, expect=1)
    assert [each.read_text() for each in site.folder.glob("nightly*")] == ["last night's"]


def test_a_link_is_written_through_and_a_missing_folder_is_named(site, origin):
    link, target = site.folder / "latest.berth", site.folder / "target.berth"
    link.symlink_to(target)
    origin.berth("journal export", link)
    assert link.is_symlink()
    assert target.read_bytes() == origin.export.read_bytes()

    result = origin.berth("journal export", site.folder / "nowhere" / "x.berth", expect=1)
    assert "nowhere/x.berth: No such file" in result.stderr
    assert "No space left" in origin.berth("journal export", "/dev/full", expect=1).stderr


@pytest.mark.parametrize("through", ["--server", "--redis"])
def test_an_import_brings_all_back_and_the_service_goes_on(site, service, origin, through):
    target = site.url if through == "--server" else site.redis_url
    assert "imported 27" in berth("journal", "import", through, target, origin.export).stderr

    assert replayed(site.berth) == replayed(origin.berth)
    assert "27 entries verified" in site.berth("replay", "--verify").stdout
    assert "entry 5" in site.berth("explain", "low", "--pool=lab").stderr
    check_accounts(site.redis)

    entry = service.decide(snapshot(Job("new", 1)))
    assert (entry.sequence, verdicts(entry)) == (32, {"new": "ADMIT"})
    apply(site, TREE)
    allocate(service, "new", 1)
    assert "30 entries verified" in site.berth("replay", "--verify").stdout

    trim_through(site, 33)
    assert "1 entry verified" in site.berth("replay", "--verify").stdout
    assert set(named(site.redis, "entries")) == {"lab"}, "the pools that have not come back go"
    check_accounts(site.redis)


def test_export_wipe_import_and_verify(site, service):
    record_every_kind(site, service)
    cursor = service.call("ReadDecisions", limit=3).cursor
    path = site.folder / "all.berth"
    site.berth("journal export", path)
    site.redis.flushall()
    site.berth("journal import", path)

    assert "11 entries verified" in site.berth("replay", "--verify").stdout
    page = service.call("ReadDecisions", cursor=cursor)
    assert (page.entries[0].sequence, page.incarnation_change.kept_through) == (4, 11)


def test_damage_in_the_ledger_is_exported_as_such(site, service):
    entries = [service.decide(snapshot(Job("a", gpus))) for gpus in range(1, 5)]
    site.redis.delete(key(f"input:{entries[1].snapshot_digest}"))
    site.redis.xdel(JOURNAL, "3-0")
    before = [finding[:2] for finding in findings(site)]
    path = site.folder / "damaged.berth"

    assert "has lost 2" in site.berth("journal export", path).stderr
    assert "2 damaged, 0 decided" in berth("replay", "--verify", path, expect=1).stderr
    site.redis.flushall()
    assert "lacks 2" in site.berth("journal import", path).stderr
    assert [finding[:2] for finding in findings(site)] == before == [(2, "DAMAGED"), (3, "DAMAGED")]


def refused_at(site, data):
    path = site.folder / "bad.berth"
    path.write_bytes(data)
    result = berth("replay", path, expect=2)
    assert result.stdout == ""
    return int(re.search(r"bad\.berth: byte (\d+)", result.stderr)[1]), result.stderr


def test_a_file_that_is_cut_or_altered_is_refused_with_the_place(site, origin):
    data = origin.export.read_bytes()
    frames = list(frames_of(data))
    rng = random.Random(1)

    for start, end in [frames[0], *rng.sample(frames, 4), frames[-1]]:
        at = rng.randrange(start, end)
        flipped = data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
        for bad in (data[:start], data[:at], flipped, data[:start] + data[end:]):
            assert refused_at(site, bad)[0] == start

    assert "after entry 7: the file is cut short" in refused_at(site, data[: frames[6][0]])[1]
    assert refused_at(site, data + data)[0] == len(data)
    assert "does not begin" in refused_at(site, b"")[1]
    assert "copied as text" in refused_at(site, data.replace(b"\n", b"\r\n"))[1]
    assert "is of format 2" in refused_at(site, data.replace(b"format 1", b"format 2"))[1]


def test_a_bad_file_imports_nothing(site, broker, origin):
    path = site.folder / "short.berth"
    path.write_bytes(origin.export.read_bytes()[:-1])
    assert "cut short" in site.berth("journal import", path, expect=2).stderr
    assert history_keys(site) == []


def test_a_ledger_in_use_is_left_alone(site, service, origin):
    service.decide(snapshot(Job("a", 1)))
    assert "needs an empty one" in site.berth("journal import", origin.export, expect=1).stderr
    assert len(service.journal()) == 1


def test_a_redis_that_fills_up_is_left_empty(site, origin):
    site.start_redis()
    berth("journal", "import", "--redis", f"{site.redis_url}/1", origin.export)
    full = site.redis.info()["used_memory"]
    site.redis.flushall()
    site.redis.config_set("maxmemory", (site.redis.info()["used_memory"] + full) // 2)

    result = berth("journal", "import", "--redis", site.redis_url, origin.export, expect=1)
    assert "maxmemory" in result.stderr
    assert history_keys(site) == []
    assert check_accounts(site.redis) == 0


def test_an_import_shows_nothing_until_it_ends_and_is_discarded_if_it_lapses(site, broker, origin):
    broker.call("ImportJournal", id="dying", records=records_of(origin.export)[:-1])
    assert (broker.status().end.sequence, broker.journal()) == (0, [])
    assert check_accounts(site.redis) > 0

    site.redis.hset(key("import"), "until_ms", 1)
    until(lambda: history_keys(site) == [], "it is discarded")
    assert check_accounts(site.redis) == 0


def test_a_new_import_takes_over(site, broker, origin):
    *most, tail = records_of(origin.export)
    broker.call("ImportJournal", id="slow", records=most[:10])
    site.berth("journal import", origin.export)

    with pytest.raises(Refused, match="taken over"):
        broker.call("ImportJournal", id="slow", records=[tail])
    assert "27 entries verified" in site.berth("replay", "--verify").stdout
    check_accounts(site.redis)


def test_an_import_that_lacks_an_entry_or_meets_a_producer_does_not_end(site, broker, origin):
    *most, tail = records_of(origin.export)
    with pytest.raises(Refused, match="28 entries have arrived, of 29"):
        broker.call("ImportJournal", id="short", records=[*most[:-1], tail])

    broker.call("ImportJournal", id="late", records=most)
    broker.publish(snapshot())
    with pytest.raises(Refused, match="in use"):
        broker.call("ImportJournal", id="late", records=[tail])
    assert broker.journal() == []


def test_records_that_no_export_has_are_refused(site, broker, origin):
    head, first, *_ = records_of(origin.export)

    def refusal(change):
        record = pb.ExportRecord()
        record.CopyFrom(first)
        change(record)
        with pytest.raises(Refused) as refused:
            broker.call("ImportJournal", id="forged", records=[head, record])
        return refused.value.message

    assert "of format 2" in refusal(lambda record: setattr(record.entry, "format_version", 2))
    assert "impossible" in refusal(lambda record: setattr(record.entry, "sequence", 2**60))
    assert "out of order" in refusal(lambda record: setattr(record.entry, "sequence", 99))
    assert "another digest" in refusal(lambda record: setattr(record.inputs[0], "digest", "0" * 64))
    assert "a record is empty" in refusal(lambda record: record.Clear())
    broker.call("ImportJournal", id="forged", abandon=True)
    assert history_keys(site) == []
