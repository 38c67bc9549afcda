"""Asking the journal: replay's filters from each source, and explain as of any entry."""

import csv
import io
import json
import os
import pty
import re
import select
import subprocess
import time
from datetime import UTC, datetime
from functools import partial

import contract
import pytest
from clusters import Job, snapshot
from contract import Refused
from histories import HOSTILE, record_every_kind, replayed
from processes import BERTH, ENVIRONMENT, PATIENCE_S, Site, berth, key
from relay import Relay


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("history")) as site:
        site.start_redis()
        client = site.start_broker()
        site.start_worker()
        site.entries = record_every_kind(site, client)
        site.export = site.folder / "all.berth"
        site.berth("journal export", site.export)
        yield site


@pytest.fixture(params=["server", "redis", "file"])
def run(history, request):
    def with_source(*source):
        return lambda command, *flags, **options: berth(command, *source, *flags, **options)

    return {
        "server": history.berth,
        "redis": with_source("--redis", history.redis_url),
        "file": with_source(history.export),
    }[request.param]


def time_of(history, sequence, later_ms=0):
    committed_ms = history.entries[sequence - 1].committed_ms + later_ms
    return datetime.fromtimestamp(committed_ms / 1000, UTC).isoformat(timespec="milliseconds")


def sequences(run, *flags):
    return [int(entry["sequence"]) for entry in replayed(run, *flags)]


def rows(run, *flags):
    return list(csv.DictReader(io.StringIO(run("replay", "-o", "csv", *flags).stdout)))


def events(run, *flags):
    return [(int(row["sequence"]), row["verdict"], row["workload"]) for row in rows(run, *flags)]


def test_every_source_gives_the_same_and_verifies(history, run):
    assert replayed(run) == replayed(history.berth)
    assert sequences(run) == list(range(1, 12))
    assert "11 entries verified" in run("replay", "--verify").stdout


def test_entries_are_selected(history, run):
    assert sequences(run, "--pool=other") == [4, 6]
    assert sequences(run, "--from=3", "--to=5") == [3, 4, 5]
    assert sequences(run, "--from=5", "--pool=lab") == [5, 7, 11]
    assert sequences(run, "--since", time_of(history, 3), "--until", time_of(history, 4)) == [3, 4]
    assert sequences(run, "--since", time_of(history, 3, 1), "--to=5") == [4, 5]
    assert len(sequences(run, "--since=1d")) == 11
    for nothing in ["--until=1d", "--from=12", "--until=1970-01-01T00:00:00Z"]:
        assert sequences(run, nothing) == []
    assert "no entry is selected" in run("replay", "--from=12").stderr


def test_decisions_are_selected(run):
    eviction = [(5, "PREEMPT", "ml/urgent"), (5, "EVICT", "ml/low")]
    assert events(run, "--workload=low") == [(2, "ADMIT", "ml/low"), *eviction]
    assert events(run, "--workload=ml/low", "--verdict=evict") == eviction
    assert events(run, "--verdict=Admit,PREEMPT", "--workload=urgent") == [
        *eviction,
        (7, "ADMIT", "ml/urgent"),
    ]
    assert {verdict for _, verdict, _ in events(run, "--verdict=wait")} == {"WAIT"}
    assert [*events(run, "--queue=research"), (9, "ADMIT", "first")] == events(run)
    assert events(run, "--queue=another") == events(run, "--workload=ow") == []


def test_a_part_is_verified_alone(run):
    assert "3 entries verified" in run("replay", "--verify", "--from=9").stdout
    assert "2 entries verified" in run("replay", "--verify", "--workload=low").stdout
    assert "no entry" in run("replay", "--verify", "--workload=none", expect=1).stderr


@pytest.fixture
def terminal():
    """(the end that a program writes to, the end that has what it wrote)"""
    ours, theirs = pty.openpty()
    with open(theirs, "wb") as screen, open(ours, "rb", buffering=0) as shown:
        yield screen, shown


def read_through(shown, ending):
    text = b""
    while not text.endswith(ending):
        assert select.select([shown], [], [], PATIENCE_S)[0], text
        text += shown.read(4096)
    return text


def test_csv_sends_no_control_characters_to_a_terminal(history, terminal):
    screen, shown = terminal
    argv = [BERTH, "replay", "--pool=other", "-o", "csv", history.export]
    subprocess.run(argv, stdout=screen, env=ENVIRONMENT, check=True)
    os.write(screen.fileno(), b"the end")

    text = read_through(shown, b"the end")
    assert b"\\x1b" in text
    assert b"\x1b" not in text


def test_a_message_takes_the_place_of_the_progress_line(site, service, terminal):
    screen, shown = terminal
    service.decide(snapshot())
    relay = Relay(site, b"XRANGE")
    relay.await_passage = lambda command: time.sleep(0.6)  # progress shows after a second
    argv = [BERTH, "replay", "--queue=none", "--redis", relay.url]
    subprocess.run(argv, stdout=subprocess.DEVNULL, stderr=screen, env=ENVIRONMENT, check=True)

    assert read_through(shown, b"\n").endswith(b"(100%)\r\x1b[Kberth: no entry is selected\r\n")


def test_a_name_stays_text(history):
    [row] = rows(history.berth, "--pool=other")
    assert row["workload"] == f"ml/{HOSTILE}"
    assert "\x1b" not in history.berth("replay").stdout
    assert "\x1b" not in history.berth("explain", HOSTILE, "--pool=other").stdout


def test_a_pool_that_looks_like_a_formula_stays_text(service, site):
    service.decide(snapshot(Job("a", 1)), "=SUM(A1)")
    assert [row["pool"] for row in rows(site.berth)] == ["'=SUM(A1)"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--since=yesterday"], "neither a time"),
        (["--from=5", "--to=4"], "--to is before --from"),
        (["--since=1h", "--until=2h"], "--until is before --since"),
        (["--verdict=admitted"], '"admitted" is not admit'),
        (["--verify", "-o", "csv"], "no output as csv"),
        (["missing.berth"], "missing.berth: No such file"),
        (["."], "Is a directory"),
    ],
)
def test_bad_flags_are_named(history, flags, words):
    assert words in history.berth("replay", *flags, expect=2).stderr


def timeline_in(output):
    lines = output.partition("Timeline\n")[2].splitlines()[1:]
    return [(line[:2].strip() + line[2:].split()[0], line[2:].split()[2]) for line in lines]


def test_a_workload_that_has_gone_is_explained_as_of_its_last_event(history):
    result = history.berth("explain", "low", "--pool=lab")

    assert "as decided in entry 5" in result.stderr
    assert timeline_in(result.stdout) == [("2", "ADMIT"), (">5", "EVICT")]
    assert "to make room for ml/urgent" in result.stdout


def test_a_forgotten_pool_flag_is_pointed_out(history):
    assert "with no --pool" in history.berth("explain", "low", expect=2).stderr
    assert "--pool" not in history.berth("explain", "none", "--pool=lab", expect=2).stderr


def test_a_workload_is_explained_as_of_an_entry_or_a_time(history):
    explain = partial(history.berth, "explain", "ml/urgent")

    def as_of(*flags):
        return json.loads(explain("-o", "json", *flags).stdout)

    assert as_of("--entry=5")["decision"]["verdict"] == "VERDICT_PREEMPT"
    assert as_of("--pool=lab", "--at", time_of(history, 7, -1)) == as_of("--entry=5")
    assert (
        as_of("--pool=lab", "--at", time_of(history, 7))["decision"]["verdict"] == "VERDICT_ADMIT"
    )
    assert as_of("--pool=lab")["running"]
    assert timeline_in(explain("--entry=5").stdout) == [(">5", "PREEMPT"), ("7", "ADMIT")]


def test_a_workload_that_had_gone_by_a_time_is_explained_as_of_its_last_event(history):
    result = history.berth("explain", "low", "--pool=lab", "--at", time_of(history, 7))
    assert "as decided in entry 5" in result.stderr

    too_early = history.berth(
        "explain", "urgent", "--pool=lab", "--at", time_of(history, 2), expect=2
    )
    assert "no pending or running workload" in too_early.stderr


def test_a_long_timeline_has_the_events_around_the_one_that_is_explained(site, service):
    service.decide(snapshot(Job("a", 1)))
    ((_, fields),) = site.redis.xrange(key("journal"))
    with site.redis.pipeline() as copies:
        for sequence in range(2, 2501):
            copies.xadd(key("journal"), fields, id=f"{sequence}-0")
        copies.set(key("sequence"), 2500).execute()

    for entry, first in [(3, 1), (1050, 951), (2499, 2301)]:
        output = site.berth("explain", "a", f"--entry={entry}").stdout
        shown = re.findall(r"^([> ]) (\d+) .* ADMIT ", output, re.MULTILINE)
        assert shown == [(">" if n == entry else " ", str(n)) for n in range(first, first + 200)]
        assert (f"{first - 1} earlier events are left out" in output) == (first > 1)
        assert ("Later events are left out" in output) == (first < 2301)


def test_a_timeline_has_a_wait_once_while_its_reason_stays(site, service):
    for quota in (1, 2, 3, 8):
        service.decide(snapshot(Job("a", 4), quota=quota))

    assert len(rows(site.berth, "--verdict=wait")) == 3
    output = site.berth("explain", "a", "--pool=lab").stdout
    assert timeline_in(output) == [("1", "WAIT"), (">4", "ADMIT")]


@pytest.mark.parametrize(
    ("question", "code", "words"),
    [
        ({"sequence": 99}, contract.NOT_FOUND, "the journal ends at 11"),
        ({"sequence": 1}, contract.NOT_FOUND, "has no decisions"),
        ({"sequence": 4, "pool": "lab"}, contract.NOT_FOUND, 'is of the pool "other"'),
        ({"at_ms": 5, "pool": "lab"}, contract.OUT_OF_RANGE, "begins at"),
        ({"at_ms": 5, "sequence": 2}, contract.INVALID_ARGUMENT, "not both"),
    ],
)
def test_an_entry_that_cannot_be_explained(history, question, code, words):
    with pytest.raises(Refused, match=words) as refusal:
        history.connect().call("Explain", workload="low", **question)
    assert refusal.value.code == code
