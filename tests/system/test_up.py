"""`berth up`, and the commands that a newcomer runs against it."""

import json
import os
import signal
import socket
from pathlib import Path

import pytest
from clusters import Job, manifests, snapshot, verdicts
from processes import berth, free_port, until

NOW = "--now=2026-01-02T00:00:00Z"
BACKLOG = manifests(*(Job(f"job-{i}", 1 + i % 5, priority=i % 3) for i in range(60)), quota=50)


def children_of(process):
    path = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return [int(pid) for pid in path.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_publish_prints_what_schedule_does_and_replays(site):
    site.start_up("--workers=2", "--data=data")
    flags = ["--profile=kueue", NOW, "-"]

    for form in ("json", "table"):
        expected = berth("schedule", "-o", form, *flags, stdin=BACKLOG).stdout
        result = site.berth("publish", "--pool", form, "--wait", "-o", form, *flags, stdin=BACKLOG)
        assert result.stdout == expected
        assert "ADMIT" in expected and "WAIT" in expected

    for _ in range(2):  # the second time the entry has no news at all
        again = site.berth("publish", "--pool=json", "--wait", "-o", "json", *flags, stdin=BACKLOG)
        decisions = json.loads(again.stdout)["decisions"]
        assert [each["verdict"] for each in decisions] == ["VERDICT_WAIT"] * 60
        assert sum(each["reason"] == "Held" for each in decisions) == expected.count("ADMIT")
    assert "4 entries verified" in site.berth("replay", "--verify").stdout

    status = json.loads(site.berth("status", "-o", "json").stdout)
    assert len(status["workers"]) == 2
    assert {pool["ownerPid"] for pool in status["pools"]} <= {w["pid"] for w in status["workers"]}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda each: each.name)
def test_no_process_is_left_and_history_is_kept(site, ending):
    data = "--data=" + "/".join(["a folder with a long name"] * 8)
    up = site.start_up(data)
    entry = site.connect().decide(snapshot(Job("a", 4)))
    children = children_of(up)
    assert len(children) == 4

    os.kill(children[-1], signal.SIGSTOP)
    up.signal(ending)
    assert up.wait() == (0 if ending == signal.SIGINT else -ending)
    until(lambda: not any(map(is_running, children)), "the children have gone")

    site.start_up(data)
    client = site.connect()
    assert client.journal() == [entry]
    assert verdicts(client.decide(snapshot(Job("a", 4)))) == {"a": "Held"}
    site.berth("replay", "--verify")


def test_children_that_die_are_restarted(site):
    up = site.start_up("--workers=1", "--lease=1s", "--data=data")
    site.berth("publish", "--wait", "-", stdin=manifests(Job("a", 4)))
    for pid in children_of(up):
        os.kill(pid, signal.SIGKILL)
    up.await_log("starting it again", times=3)

    assert "Held" in site.berth("publish", "--wait", "-", stdin=manifests(Job("a", 4))).stdout


def test_a_data_folder_has_one_user(site):
    site.start_up("--data=data")
    result = berth("up", "--listen=tcp://127.0.0.1:0", "--data", site.folder / "data", expect=1)

    assert "another `berth up`" in result.stderr
    site.berth("status")


def test_without_data_nothing_is_left_on_disk(site):
    temporary = site.folder / "tmp"
    up = site.start_up(env={"TMPDIR": str(temporary)})
    assert list(temporary.iterdir())
    up.stop()
    assert not list(temporary.iterdir())


def test_a_port_in_use_is_reported(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        url = f"tcp://127.0.0.1:{taken.getsockname()[1]}"
        result = berth("up", "--listen", url, "--data", site.folder / "data", expect=1)
    assert f"cannot listen on {url}" in result.stderr


def test_a_missing_redis_server_is_reported(site):
    result = berth("up", "--data", site.folder / "data", env={"PATH": str(site.folder)}, expect=1)
    assert "redis-server" in result.stderr


def test_publish_waits_for_a_server_only_if_asked(site):
    url = f"tcp://127.0.0.1:{free_port()}"
    state = site.folder / "state.json"
    state.write_text(manifests(Job("a", 4)))
    assert "no broker at" in berth("publish", "--server", url, state, expect=1).stderr

    pipe = site.folder / "pipe"
    os.mkfifo(pipe)
    publish = site.start_berth("publish", "--server", url, "--wait", pipe)
    pipe.write_text(state.read_text())  # which returns once the command is reading
    site.start_up("--listen", url, "--data=data")
    assert publish.wait() == 0
    assert "1 admitted" in publish.output()


def test_publish_says_which_policy_will_decide(site, broker):
    def remark(*flags):
        return site.berth("publish", *flags, "-", stdin=manifests()).stderr

    for _ in range(2):
        assert remark() == "berth: using the profile kueue, picked by the kind of queue objects\n"
    assert remark("--profile=kueue-fair") == ""
    assert remark() == "berth: the pool keeps its last policy\n"


def test_publish_says_why_no_answer_came(site, broker):
    result = site.berth("publish", "--wait", "--timeout=300ms", "-", stdin=manifests(), expect=1)
    assert "no worker is running" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["up", "--listen=tcp://0.0.0.0:0"], "--insecure"),
        (["broker", "--listen=tcp://0.0.0.0:0"], "--insecure"),
        (["broker", "--listen-decisions=tcp://[::]:0"], "--insecure"),
        (["up", "--listen=7400"], "--listen"),
        (["up", "--workers=0"], "--workers"),
        (["up", "--threads=0"], "--threads"),
        (["up", "--lease=1ms"], "--lease"),
        (["up", "--data=/dev/null/data"], "cannot keep data"),
        (["worker", "--redis=127.0.0.1"], "redis://"),
        (["status", "--server=http://127.0.0.1:1"], "--server"),
    ],
)
def test_bad_usage_exits_with_2(site, arguments, cause):
    nowhere = {"BERTH_REDIS": site.redis_url}
    assert cause in berth(*arguments, env=nowhere, expect=2).stderr


@pytest.mark.parametrize(
    "command", ["up", "broker", "worker", "publish", "watch", "status", "replay"]
)
def test_help_has_an_example(command):
    assert f"berth {command}" in berth(command, "--help").stdout.partition("Example")[2]
