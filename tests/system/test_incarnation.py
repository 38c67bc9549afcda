"""What happens when Redis loses writes."""

import shutil

import contract
import pytest
from clusters import Job, snapshot, verdicts
from contract import Refused, now_ms, pb
from processes import until
from shared_clusters import Node, Work, await_admission, declare, state

SHORT = ["--validity=1500ms"]


def back_up(site):
    shutil.copytree(site.folder / "appendonlydir", site.folder / "backup")


def restart_redis(site, client, from_backup=False):
    site.redis_server.kill()
    if from_backup:
        shutil.rmtree(site.folder / "appendonlydir")
        (site.folder / "backup").rename(site.folder / "appendonlydir")
    site.start_redis()
    until(lambda: client.status().ready, "the broker is ready")


def test_a_consumer_is_told_what_was_lost_and_misses_nothing_new(site, service):
    kept = service.decide(snapshot())
    back_up(site)
    lost = service.decide(snapshot(Job("a", 1)))
    cursor = service.call("ReadDecisions").cursor
    watch = site.start_berth("watch", "--server", site.url, "--after=0")
    until(lambda: "entry 2" in watch.output(), "it has printed both")

    restart_redis(site, service, from_backup=True)
    successors = [service.decide(snapshot(Job("a", 1))) for _ in range(2)]
    page = service.call("ReadDecisions", cursor=cursor, include_views=True)
    assert page.incarnation_change.kept_through == kept.sequence
    assert list(page.entries) == successors
    assert successors[0].sequence == lost.sequence
    assert kept.incarnation == lost.incarnation != successors[0].incarnation
    assert successors[0].lease_epoch > kept.lease_epoch
    assert not service.call("ReadDecisions", cursor=page.cursor).HasField("incarnation_change")
    watch.await_log("Redis has lost entries 2 to 2")
    watch.kill()

    outcome = pb.Outcome(workload="ml/a", uid="uid-a", kind=pb.OUTCOME_KIND_FAILED)
    with pytest.raises(Refused, match="lost entry 2"):
        service.call("ReportOutcome", sequence=2, incarnation=lost.incarnation, outcomes=[outcome])
    site.berth("replay", "--verify")


def test_a_cursor_of_another_ledger_is_refused(site, service):
    service.decide(snapshot())
    cursor = service.call("ReadDecisions").cursor
    site.redis.flushall()
    service.decide(snapshot())
    with pytest.raises(Refused, match="incarnation") as caught:
        service.call("ReadDecisions", cursor=cursor)
    assert caught.value.code == contract.OUT_OF_RANGE


def test_a_lost_grant_keeps_shared_quota_closed_until_it_shows(site):
    site.start_redis()
    client = site.start_broker("--skew=100ms")
    site.start_worker(*SHORT)
    queues = declare(client, Node("q", 10))
    for pool in ("east", "gone", "west"):
        client.decide(state(queues), pool)
    back_up(site)
    assert verdicts(client.decide(state(queues, Work("a", "q", 8)), "east")) == {"a": "ADMIT"}

    restart_redis(site, client, from_backup=True)
    assert list(client.status().awaited_pools) == ["east", "gone", "west"]
    assert "east, gone, west" in site.berth("status").stdout
    wanted = state(queues, Work("big", "q", 8), Work("small", "q", 2))
    entry = client.decide(wanted, "west")
    assert {each.reason for each in entry.decisions.decisions} == {"SharedQuotaClosed"}
    assert verdicts(client.decide(snapshot(Job("b", 1)), "local")) == {"b": "ADMIT"}

    opening_ms = client.status().awaited_after_ms
    client.decide(state(queues, Work("a", "q", 8)), "east", taken_at_ms=opening_ms - 1600)
    assert "east" in client.status().awaited_pools
    until(lambda: now_ms() > opening_ms, "all lost grants have expired")
    client.decide(state(queues, Work("a", "q", 8, running=True)), "east")
    assert set(verdicts(client.decide(wanted, "west")).values()) == {"WAIT"}
    assert list(client.status().awaited_pools) == ["gone"]

    client.call("ForgetPool", pool="gone")
    await_admission(client, "west", "small")
    assert verdicts(client.decide(wanted, "west")).get("big", "WAIT") == "WAIT"
    site.berth("replay", "--verify")


def test_a_restart_before_any_declaration_closes_nothing(site, service):
    service.decide(snapshot())
    restart_redis(site, service)
    queues = declare(service, Node("q", 1))
    assert verdicts(service.decide(state(queues, Work("a", "q", 1)), "east")) == {"a": "ADMIT"}
