"""Snapshots lag decisions, and still nothing is granted twice."""

import contract
import pytest
from clusters import GPU, Job, report, snapshot, under_berth_too, verdicts
from contract import Refused, now_ms, pb
from processes import until


@under_berth_too
def test_the_same_state_again_grants_nothing_twice(client, pool):
    state = snapshot(Job("a", 6), Job("b", 6))

    assert verdicts(client.decide(state, pool)) == {"a": "ADMIT", "b": "WAIT"}
    second = client.decide(state, pool)
    assert verdicts(second) == {"a": "Held"}, "b's WAIT has not changed, so it is no news"
    assert [hold.workload for hold in second.view.holds] == ["ml/a"]
    assert verdicts(client.decide(state, pool)) == {}

    latest = client.call("ReadDecisions", pool=pool, include_latest=True).latest
    assert verdicts(latest) == {"a": "Held", "b": "WAIT"}


@under_berth_too
def test_quota_is_free_again_once_the_job_has_run(client, pool):
    client.decide(snapshot(Job("a", 6)), pool)

    assert verdicts(client.decide(snapshot(Job("b", 6)), pool)) == {"b": "WAIT"}
    client.decide(snapshot(Job("a", 6, running=True), Job("b", 6)), pool)
    assert verdicts(client.decide(snapshot(Job("b", 6)), pool)) == {"b": "ADMIT"}


@under_berth_too
def test_an_overtaken_read_grants_nothing_twice(client, pool):
    pending = snapshot(Job("a", 6))
    client.decide(pending, pool)
    slow_read_began = now_ms()
    client.decide(snapshot(Job("a", 6, running=True)), pool)
    client.decide(snapshot(Job("a", 6, running=True)), pool)

    assert verdicts(client.decide(pending, pool, taken_at_ms=slow_read_began)) == {"a": "Held"}


@under_berth_too
def test_an_overtaken_read_of_an_earlier_run_does_not_hide_the_new_grant(client, pool):
    def decide(*jobs, **fields):
        return client.decide(snapshot(*jobs, flavors=("a100", "h100")), pool, **fields)

    slow_read_began = now_ms()
    moved = decide(Job("a", 8), Job("usurper", 8, running=True))
    assert moved.decisions.decisions[0].pod_sets[0].flavors[GPU] == "h100"

    late = decide(Job("a", 8, running=True), Job("b", 8), taken_at_ms=slow_read_began)
    assert verdicts(late) == {"b": "WAIT"}


@under_berth_too
def test_an_earlier_run_is_no_victim_while_the_new_grant_is_live(client, pool):
    slow_read_began = now_ms()
    client.decide(snapshot(Job("a", 8)), pool)
    state = snapshot(Job("a", 8, running=True), Job("urgent", 8, priority=5))

    assert verdicts(client.decide(state, pool, taken_at_ms=slow_read_began)) == {"urgent": "WAIT"}
    assert verdicts(client.decide(state, pool)) == {"urgent": "PREEMPT"}


@under_berth_too
def test_a_grant_that_an_early_read_already_shows_counts_once(client, pool):
    slow_read_began = now_ms()
    client.decide(snapshot(Job("a", 4)), pool)

    state = snapshot(Job("a", 4, running=True), Job("b", 4))
    assert verdicts(client.decide(state, pool, taken_at_ms=slow_read_began)) == {"b": "ADMIT"}


@under_berth_too
def test_a_victim_is_evicted_once_and_its_room_is_kept(client, pool):
    low, urgent = Job("low", 8, running=True), Job("urgent", 8, priority=5)
    leaving = Job("low", 8, running=True, evicted=True)

    first = client.decide(snapshot(low, urgent), pool)
    assert [target.workload for target in first.decisions.decisions[0].targets] == ["ml/low"]
    assert verdicts(client.decide(snapshot(low, urgent), pool)) == {"urgent": "Held"}
    assert "PREEMPT" not in verdicts(client.decide(snapshot(leaving, urgent), pool)).values()

    last = client.decide(snapshot(Job("older", 8, priority=5), urgent), pool)
    assert verdicts(last) == {"urgent": "ADMIT", "older": "WAIT"}


@under_berth_too
def test_declining_a_second_plan_leaves_the_first_ones_victim_marked(client, pool):
    urgent = Job("urgent", 8, priority=5)
    state = snapshot(Job("low", 8, running=True), urgent)
    slow_read_began = now_ms()
    client.decide(state, pool)
    earlier = snapshot(Job("long-gone", 8, running=True), urgent)
    second = client.decide(earlier, pool, taken_at_ms=slow_read_began)
    report(client, second, "urgent", pb.OUTCOME_KIND_DECLINED)

    assert verdicts(client.decide(state, pool)) == {"urgent": "Held"}


@under_berth_too
def test_a_declined_decision_is_made_again(client, pool):
    state = snapshot(Job("a", 6))
    entry = client.decide(state, pool)
    before_report = now_ms()
    for _ in range(2):
        report(client, entry, "a", pb.OUTCOME_KIND_DECLINED)

    assert verdicts(client.decide(state, pool, taken_at_ms=before_report)) == {"a": "Held"}
    assert verdicts(client.decide(state, pool)) == {"a": "ADMIT"}
    report(client, entry, "a", pb.OUTCOME_KIND_DECLINED)
    assert verdicts(client.decide(state, pool)) == {"a": "Held"}, "the report is of an old grant"


@under_berth_too
def test_a_failed_placement_is_not_repeated(client, pool):
    state = snapshot(Job("a", 6), flavors=("a100", "h100"))
    first = client.decide(state, pool)
    report(client, first, "a", pb.OUTCOME_KIND_FAILED)
    second = client.decide(state, pool)

    flavors = [entry.decisions.decisions[0].pod_sets[0].flavors[GPU] for entry in (first, second)]
    assert flavors == ["a100", "h100"]


def test_only_a_grant_can_be_reported(client, pool):
    entry = client.decide(snapshot(Job("too-big", 9)), pool)

    with pytest.raises(Refused) as caught:
        report(client, entry, "too-big", pb.OUTCOME_KIND_FAILED)
    assert caught.value.code == contract.NOT_FOUND


@under_berth_too
def test_a_shadow_pool_holds_nothing(shared_site, client, pool):
    state = snapshot(Job("a", 6))
    for _ in range(2):
        entry = client.decide(state, pool, shadow=True)
        assert (verdicts(entry), entry.shadow, entry.valid_until_ms) == ({"a": "ADMIT"}, True, 0)
    assert not shared_site.local_charges(pool)

    assert verdicts(client.decide(state, pool)) == {"a": "ADMIT"}
    with pytest.raises(Refused, match="live"):
        client.publish(state, pool, shadow=True)


@under_berth_too
def test_each_commit_replaces_the_charges(shared_site, client, pool):
    client.decide(snapshot(Job("a", 2, running=True), Job("b", 3)), pool)
    assert shared_site.local_charges(pool) == {("research", "a100", GPU): (5, 5)}

    client.decide(snapshot(Job("b", 3, running=True)), pool)
    client.decide(snapshot(), pool)
    assert shared_site.local_charges(pool) == {}


def test_thousands_of_holds_and_charges_commit_at_once(shared_site, client, pool):
    count = 5072  # as fields and values, more than Lua can unpack at once
    state = snapshot(*(Job(f"job-{i}", 1) for i in range(count)))
    for i, workload in enumerate(state.workloads):
        state.queues.append(state.queues[0])
        state.queues[-1].name = f"queue-{i}"
        workload.queue = i + 1

    assert list(verdicts(client.decide(state, pool)).values()) == ["ADMIT"] * count
    assert len(shared_site.local_charges(pool)) == count
    assert list(verdicts(client.decide(state, pool)).values()) == ["Held"] * count


def test_a_hold_expires_by_when_the_snapshot_was_taken(site):
    site.start_redis()
    client = site.start_broker("--skew=100ms")
    site.start_worker("--validity=200ms")
    state = snapshot(Job("a", 6))

    expiry = client.decide(state).valid_until_ms + 100
    until(lambda: now_ms() > expiry + 1, "the decision has expired")
    assert verdicts(client.decide(state, taken_at_ms=expiry)) == {"a": "Held"}
    assert verdicts(client.decide(state, taken_at_ms=expiry + 1)) == {"a": "ADMIT"}


def test_a_read_may_be_overtaken_by_fifteen_snapshots(shared_site, client, pool):
    pending, running = snapshot(Job("a", 6)), snapshot(Job("a", 6, running=True))
    read_ms = client.decide(pending, pool).taken_at_ms
    for _ in range(15):
        client.decide(running, pool)
    assert verdicts(client.decide(pending, pool, taken_at_ms=read_ms)) == {"a": "Held"}

    for _ in range(16):
        client.decide(running, pool)
    client.publish(pending, pool, taken_at_ms=read_ms)
    until(lambda: "too old" in shared_site.berth("status").stdout, "the snapshot is refused")
