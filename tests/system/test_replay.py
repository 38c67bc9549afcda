"""`berth replay --verify` on journals that have been altered in Redis."""

import json

import pytest
from clusters import Job, snapshot
from contract import pb
from processes import Site, berth, key
from records import JOURNAL, alter, compress, findings, rewrite_record


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Four entries: 1 admits a and has b wait, 2 holds a, 3 is another pool's, 4 admits c."""
    with Site(tmp_path_factory.mktemp("recorded")) as site:
        site.start_redis()
        client = site.start_broker()
        worker = site.start_worker()
        jobs = [Job("a", 6), Job("b", 6)]
        client.decide(snapshot(*jobs))
        client.decide(snapshot(*jobs))
        client.decide(snapshot(Job("x", 1)), "other")
        client.decide(snapshot(*jobs, Job("c", 1)))
        worker.stop()
        site.entries = client.journal()
        yield site


@pytest.fixture
def history(recorded):
    """The same, put back as it was after the test."""
    redis = recorded.redis
    saved = {name: redis.dump(name) for name in redis.scan_iter()}
    yield recorded
    for name, value in saved.items():
        redis.restore(name, 0, value, replace=True)


def assert_only_damage(site, sequence, cause):
    [finding] = findings(site)
    assert finding[:2] == (sequence, "DAMAGED")
    assert cause in finding[2]


def test_an_intact_journal_verifies(history):
    alter(history, 2, lambda entry: None)

    assert "4 entries verified" in history.berth("replay", "--verify").stdout
    assert "3 entries verified" in history.berth("replay", "--verify", "--pool=lab").stdout


def test_a_pool_with_no_entry_does_not_pass_for_verified(history):
    result = history.berth("replay", "--verify", "--pool=lba", expect=1)
    assert 'no entry of the pool "lba"' in result.stderr


def test_a_flag_wins_over_the_variable_for_the_other_source(history):
    empty_ledger = {"BERTH_REDIS": history.redis_url + "/1"}
    assert "4 entries" in history.berth("replay", "--verify", env=empty_ledger).stdout

    server = {"BERTH_SERVER": history.url}
    direct = berth("replay", "--verify", "--redis", empty_ledger["BERTH_REDIS"], env=server)
    assert "0 entries" in direct.stdout


def test_replay_prints_history(history):
    assert history.berth("replay").stdout.count("ADMIT") == 3
    lines = history.berth("replay", "--pool=other", "-o", "json").stdout.splitlines()
    assert [json.loads(line)["sequence"] for line in lines] == ["3"]


def admit_the_waiting(entry):
    entry.decisions.decisions[1].verdict = pb.VERDICT_ADMIT


def reword_the_wait(entry):
    entry.decisions.decisions[1].message = "no reason"


def drop_the_wait(entry):
    del entry.decisions.decisions[1]


def shrink_the_grant(entry):
    entry.decisions.decisions[0].usage[0].amount -= 1


def add_a_warning(entry):
    entry.decisions.warnings.add(code="Invented")


def forget_the_holds(entry):
    entry.view.Clear()


def change_the_digest(entry):
    entry.answer_digest = "0" * 64


def unlink(entry):
    entry.previous_sequence = 1


@pytest.mark.parametrize(
    ("sequence", "change", "cause"),
    [
        (1, admit_the_waiting, "it has ADMIT ml/b"),
        (1, reword_the_wait, "no reason"),
        (1, drop_the_wait, "replay gives WAIT ml/b"),
        (1, shrink_the_grant, "details of ADMIT ml/a"),
        (3, add_a_warning, "warnings"),
        (2, forget_the_holds, "replay gives ADMIT ml/a"),
        (2, change_the_digest, "digest"),
        (4, unlink, "follow"),
    ],
)
def test_an_altered_entry_is_found(history, sequence, change, cause):
    alter(history, sequence, change)
    assert_only_damage(history, sequence, cause)


def test_a_flipped_bit_is_found(history):
    rewrite_record(history, 2, lambda record: record[:-1] + bytes([record[-1] ^ 1]))
    assert_only_damage(history, 2, "checksum")


@pytest.mark.parametrize("sequence", [1, 2, 3, 4])
def test_a_missing_entry_is_found(history, sequence):
    history.redis.xdel(JOURNAL, f"{sequence}-0")

    assert_only_damage(history, sequence, "missing")
    told = [bool(entry.damage) for entry in history.connect().journal()]
    assert told == [each == sequence for each in (1, 2, 3, 4)], "consumers are told, and go on"


def test_a_missing_journal_is_found(history):
    history.redis.delete(JOURNAL)
    assert_only_damage(history, 4, "entries 1 to 4 are missing")


@pytest.mark.parametrize(
    ("kind", "content", "cause"),
    [
        ("input", None, "not stored"),
        ("piece", None, "missing"),
        ("piece", compress(snapshot(Job("x", 2)).SerializeToString()), "another digest"),
    ],
    ids=["missing", "piece missing", "altered"],
)
def test_a_missing_or_altered_input_is_found(history, kind, content, cause):
    name = key(f"input:{history.entries[2].snapshot_digest}")
    if kind == "piece":
        [piece] = history.redis.hget(name, "layout").decode().split()[1:]
        name = key(f"piece:{piece}")
    assert history.redis.delete(name) == 1
    if content:
        history.redis.set(name, content)
    assert_only_damage(history, 3, cause)


def test_another_engine_version_is_told_from_damage(history):
    alter(history, 1, lambda entry: setattr(entry, "engine_version", 999))
    history.berth("replay", "--verify")

    alter(history, 1, reword_the_wait)
    [(sequence, kind, detail)] = findings(history)
    assert (sequence, kind) == (1, "OTHER_ENGINE")
    assert "engine 999" in detail
    assert "0 damaged" in history.berth("replay", "--verify", expect=1).stderr
