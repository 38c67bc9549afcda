"""Holds under the berth profile, where one decision grants both quota and nodes."""

from dataclasses import replace

import pytest
from clusters import GPU, report, verdicts
from contract import now_ms, pb
from node_clusters import Group, Team, places, pods, with_nodes
from pod_clusters import Pod, bound, evicted
from processes import until
from shared_clusters import LOWER_PRIORITY, Node, declaration

QUEUES = declaration(Node("q", 100, settings={"preempt_within_queue": LOWER_PRIORITY}))


@pytest.fixture
def profile():
    return "berth"


@pytest.fixture
def decide(shared_site, client, pool):
    def decide(*teams, queues=QUEUES, nodes=("n1", "n2"), node_gpus=4, **fields):
        state = with_nodes(queues, *teams, nodes=nodes, node_gpus=node_gpus)
        return client.decide(state, pool, **fields)

    yield decide
    shared_site.berth("replay", "--verify", "--pool", pool)


@pytest.fixture
def charge(shared_site, pool):
    """(used, planned)"""
    return lambda: shared_site.local_charges(pool).get(("q", "a100", GPU), (0, 0))


def admitted(team, *nodes, **fields):
    return replace(team, running=True, pods=pods(team.name, *nodes, **fields))


def test_nodes_are_held_for_pods_that_do_not_exist_yet(decide, charge):
    a, b = Team("a", "q", 4, count=2), Team("b", "q", 4, priority=5)
    (decision,) = decide(a).decisions.decisions
    assert [(each.count, list(each.pods)) for each in decision.pod_sets[0].placements] == [
        (1, [])
    ] * 2

    for seen in [a, admitted(a), admitted(a, ""), admitted(a, "", ""), admitted(a, "", "n1")]:
        assert set(verdicts(decide(seen, b)).values()) <= {"Held", "WAIT"}
        assert charge() == (8, 8)
    assert verdicts(decide(admitted(a, "n2", "n1"), b)) == {"b": "PREEMPT"}


def test_a_read_from_before_the_pods_were_bound_does_not_free_their_nodes(decide):
    a = Team("a", "q", 4, count=2)
    decide(a)
    for _ in range(17):
        slow_read_began = decide(admitted(a)).taken_at_ms
    decide(admitted(a, "n1", "n2"))

    late = decide(admitted(a), Team("b", "q", 4), taken_at_ms=slow_read_began)
    assert verdicts(late) == {"b": "WAIT"}


def test_a_run_that_ends_before_its_pods_are_seen_frees_its_room(decide):
    a = Team("a", "q", 4, count=2)
    decide(a)
    decide(admitted(a))

    assert verdicts(decide(Team("b", "q", 4, count=2))) == {"b": "ADMIT"}


@pytest.mark.parametrize("kind", [pb.OUTCOME_KIND_DECLINED, pb.OUTCOME_KIND_FAILED])
def test_pods_that_were_not_bound_are_placed_again_with_no_more_quota(client, decide, charge, kind):
    a = Team("a", "q", 4)
    first = decide(a)
    decide(admitted(a, ""))
    before_report = now_ms()
    report(client, first, "a", kind)
    assert bound(decide(admitted(a, ""), taken_at_ms=before_report)) == {}

    second = decide(admitted(a, ""))
    assert (list(bound(second)), list(second.decisions.decisions[0].usage)) == (["a-0"], [])
    assert (places(second, "a") == places(first, "a")) == (kind == pb.OUTCOME_KIND_DECLINED)
    assert (verdicts(decide(admitted(a, ""))), charge()) == ({"a": "Held"}, (4, 4))


def test_a_workload_that_failed_to_start_gets_other_nodes_in_the_same_flavor(client, decide):
    a = Team("a", "q", 4)
    first = decide(a)
    report(client, first, "a", pb.OUTCOME_KIND_FAILED)

    assert sorted(places(first, "a") + places(decide(a), "a")) == ["n1", "n2"]


def test_a_counted_pod_is_held_on_its_own_gpu_when_its_sibling_is_seen(decide):
    a = Team("a", "q", 0.75, count=2)
    decide(a, nodes=["n"], node_gpus=2)
    seen = replace(a, running=True, pods=[Pod("a-0", "n", gpu_ids=("1",)), Pod("a-1")])

    entry = decide(seen, Team("b", "q", 0.5), nodes=["n"], node_gpus=2)
    assert verdicts(entry) == {"a": "Held", "b": "WAIT"}


def test_quota_stays_held_when_the_pods_show_before_the_admission(decide, charge):
    node = bound(decide(Team("a", "q", 2, pods=pods("a", ""))))["a-0"]

    entry = decide(Team("a", "q", 2, pods=pods("a", node)))
    assert (verdicts(entry), charge()) == ({"a": "Held"}, (2, 2))


def test_a_group_is_charged_once_however_many_of_its_pods_show(decide, charge):
    def group(*nodes):
        return Group("g", "q", 1, count=3, pods=pods("g", *nodes))

    decide(group("", "", ""), nodes=["n"])
    for seen in [group("", "", ""), group(""), group("n", "", ""), group("n", "")]:
        assert bound(decide(seen, nodes=["n"])) == {}
        assert charge() == (3, 3)
    decide(nodes=["n"])
    assert charge() == (2, 2), "the pod that had started has ended"
    decide(group("n", "n", "n"), nodes=["n"])
    assert charge() == (3, 3)


@pytest.mark.parametrize("kind", ["volcano", "kai", "godel", "standalone"])
def test_pods_of_every_system_are_held(shared_site, client, pool, kind):
    state = with_nodes(QUEUES, *(Group(name, "q", 4, pods=pods(name, "")) for name in "abc"))
    for workload, pod in zip(state.workloads, state.pods, strict=True):
        workload.group.MergeFrom(pb.Group(dialect=kind, preemptable=True))
        if kind == "godel":
            workload.ClearField("queue")
        if kind == "standalone":
            pod.ClearField("workload")
            pod.standalone = True
    if kind == "kai":
        state.queues[1].CopyFrom(pb.Queue(name="q", terms={}))
    if kind == "standalone":
        state.ClearField("workloads")

    assert sorted(bound(client.decide(state, pool)).values()) == ["n1", "n2"]
    assert list(verdicts(client.decide(state, pool)).values()) == ["Held"] * 2
    shared_site.berth("replay", "--verify", "--pool", pool)


def test_a_whole_victims_room_is_kept_until_its_pods_have_gone(decide, charge):
    low = Team("low", "q", 4, count=2)
    urgent, rival = (Team(name, "q", 3, count=2, priority=5) for name in ("urgent", "rival"))

    first = decide(admitted(low, "n1", "n2"), urgent)
    assert first.decisions.decisions[0].targets[0].whole
    assert (evicted(first), charge()) == (["low-0", "low-1"], (8, 6))
    leaving = admitted(low, "n1", "n2", terminating=True)
    for seen in [
        admitted(low, "n1", "n2"),
        replace(leaving, evicted=True),
        replace(leaving, running=False),
        replace(low, pods=leaving.pods[:1]),
    ]:
        assert set(verdicts(decide(rival, seen, urgent)).values()) <= {"Held", "WAIT"}
        assert charge()[1] == 6
    assert places(decide(rival, low, urgent), "urgent") == ["n1", "n2"]


def test_a_victims_last_pod_does_not_mark_its_next_run(decide, charge):
    low, urgent = Team("low", "q", 4), Team("urgent", "q", 4, priority=5)
    decide(admitted(low, "n1"), urgent, nodes=["n1"])
    old = pods("low", "n1", terminating=True)
    assert places(decide(replace(low, pods=old), urgent), "low") == ["n2"]

    decide(replace(low, running=True, pods=[*old, Pod("low-new", "n2")]), urgent)
    assert charge() == (4, 8)


@pytest.mark.parametrize("nodes", [["n1"], []], ids=["nodes", "quota alone"])
def test_room_that_is_being_left_anyway_is_promised_once(decide, charge, nodes):
    options = {"nodes": nodes, "queues": declaration(Node("q", 4))}
    leaving = replace(admitted(Team("x", "q", 4), *nodes, terminating=True), evicted=True)
    patient, older = Team("patient", "q", 4), Team("older", "q", 4)

    assert decide(leaving, patient, **options).decisions.decisions[0].reason == "AwaitsRoom"
    assert verdicts(decide(leaving, patient, **options)) == {"patient": "Held"}
    assert charge() == (4, 4)
    assert verdicts(decide(older, patient, **options)) == {"patient": "ADMIT", "older": "WAIT"}


def test_lost_decisions_are_made_again_once_they_have_expired(site):
    site.start_redis()
    client = site.start_broker("--skew=50ms")
    client.profile = "berth"
    site.start_worker("--validity=200ms")
    a, urgent = Team("a", "q", 4), Team("urgent", "q", 4, priority=5)
    low = admitted(Team("low", "q", 4, priority=-1), "n1")
    a.priority = 9

    first = client.decide(with_nodes(QUEUES, a, low, urgent))
    assert verdicts(first) == {"a": "ADMIT", "urgent": "PREEMPT"}
    expiry = first.valid_until_ms + 50
    until(lambda: now_ms() > expiry + 1, "the decisions have expired")

    state = with_nodes(QUEUES, admitted(a, ""), low, urgent)
    assert verdicts(client.decide(state, taken_at_ms=expiry)) == {"a": "Held", "urgent": "Held"}
    later = [verdicts(client.decide(state, taken_at_ms=at)) for at in (expiry + 1, now_ms() + 1)]
    assert (later[0]["a"], "PREEMPT" in [each.get("urgent") for each in later]) == ("ADMIT", True)
    site.berth("replay", "--verify")
