"""Holds on shared GPUs, with the profiles kai and berth, on one node."""

from dataclasses import replace

import pytest
from clusters import report, verdicts
from contract import now_ms, pb
from pod_clusters import bound, evicted, gang, gpu_ids_of, kai_snapshot

PACKING = pb.Policy(profile="kai")
SPREADING = pb.Policy(
    profile="kai",
    config="tiers: [{plugins: [{name: predicates}, {name: priority}, {name: gpuspread}]}]",
)


@pytest.fixture(params=["kai", "berth"])
def decide(request, shared_site, client, pool):
    def decide(*gangs, gpus=2, policy=PACKING, **fields):
        policy = policy if request.param == "kai" else pb.Policy(profile="berth")
        state = kai_snapshot(*gangs, nodes=["n"], node_gpus=gpus)
        return client.decide(state, pool, policy=policy, **fields)

    yield decide
    shared_site.berth("replay", "--verify", "--pool", pool)


def running(name, part, *gpu_ids, **fields):
    result = gang(name, part, "n", **fields)
    result.devices = max(len(gpu_ids), 1)
    result.pods[0].gpu_ids = gpu_ids
    return result


def started(entry):
    """{"job-0": "0 1"}"""
    return {pod: " ".join(ids) for pod, ids in bound(entry, gpu_ids_of).items()}


def promised(entry):
    plans = [each for each in entry.decisions.decisions if each.verdict == pb.VERDICT_PREEMPT]
    return {pod: " ".join(ids) for plan in plans for pod, ids in gpu_ids_of(plan).items()}


@pytest.mark.parametrize("is_in_the_read", [True, False])
def test_a_held_part_is_taken_of_its_gpu_and_the_rest_is_not(decide, is_in_the_read):
    a = gang("a", 0.75, "")
    assert started(decide(a)) == {"a-0": "0"}

    others = gang("b", 0.75, ""), gang("c", 0.5, ""), gang("d", 0.25, "")
    assert started(decide(*[a] * is_in_the_read, *others)) == {"b-0": "1", "d-0": "0"}


def test_a_gpu_with_a_held_part_is_not_whole(decide):
    a = gang("a", 0.25, "")
    decide(a)

    entry = decide(a, gang("b", 1, ""), gang("c", 1, ""))
    assert verdicts(entry) == {"a": "Held", "b": "ADMIT", "c": "WAIT"}


def test_a_held_whole_gpu_is_not_shared(decide):
    a = gang("a", 2, "")
    decide(a)

    assert verdicts(decide(a, gang("b", 0.25, ""))) == {"a": "Held", "b": "WAIT"}


@pytest.mark.parametrize("is_in_the_read", [True, False])
def test_a_pod_is_held_on_each_of_its_gpus(decide, is_in_the_read):
    wide = replace(gang("wide", 0.75, ""), devices=2)
    assert started(decide(wide)) == {"wide-0": "0 1"}

    assert started(decide(*[wide] * is_in_the_read, gang("b", 0.5, ""))) == {}


def test_a_hold_keeps_the_id_of_its_gpu_when_the_other_pods_have_gone(decide):
    a = gang("a", 0.5, "")
    assert started(decide(running("r", 0.5, "opaque"), a, gpus=1)) == {"a-0": "opaque"}

    assert started(decide(a, gang("b", 0.5, ""), gang("c", 0.5, ""), gpus=1)) == {"b-0": "opaque"}


def test_a_pod_that_is_seen_counts_once_and_its_sibling_stays_held_on_its_own_gpu(decide):
    a = gang("a", 0.75, "", "")
    assert started(decide(a)) == {"a-0": "0", "a-1": "1"}
    a.pods[0].node, a.pods[0].gpu_ids = "n", ("0",)

    entry = decide(a, gang("b", 0.25, "", "", "", min_pods=1))
    assert started(entry) == {"b-0": "0", "b-1": "1"}
    assert [gpu_ids_of(hold) for hold in entry.view.holds] == [{"a-1": ("1",)}]


def test_a_declined_part_is_free_again(client, decide):
    report(client, decide(gang("a", 0.75, ""), gpus=1), "a", pb.OUTCOME_KIND_DECLINED)

    assert started(decide(gang("b", 0.75, ""), gpus=1)) == {"b-0": "0"}


def test_an_earlier_run_on_the_same_node_does_not_hide_the_new_gpu(decide):
    slow_read_began = now_ms()
    assert started(decide(running("usurper", 0.75, "0"), gang("a", 0.75, ""))) == {"a-0": "1"}

    late = decide(running("a", 0.75, "0"), gang("b", 0.75, ""), taken_at_ms=slow_read_began)
    assert verdicts(late) == {"b": "WAIT"}


def test_a_gpu_that_has_no_id_is_not_joined(decide):
    """No hold could name it to the next snapshot."""
    assert started(decide(running("r", 0.5), gang("a", 0.5, ""))) == {"a-0": "1"}


def test_a_freed_part_is_kept_for_the_preemptor(decide):
    firm, urgent = running("firm", 0.5, "0", priority=9), gang("urgent", 0.5, "", priority=5)
    rival = gang("rival", 0.5, "", priority=5)

    first = decide(firm, running("x", 0.5, "0"), urgent, gpus=1)
    assert (promised(first), evicted(first)) == ({"urgent-0": "0"}, ["x-0"])
    for terminating in (False, True):
        entry = decide(firm, running("x", 0.5, "0", terminating=terminating), rival, urgent, gpus=1)
        assert set(verdicts(entry).values()) <= {"Held", "WAIT"}

    assert started(decide(firm, rival, urgent, gpus=1)) == {"urgent-0": "0"}


def test_each_promise_keeps_its_own_gpu(decide):
    """Left to choose again, `small` would go first and take the GPU that `large` needs."""
    firm = running("f", 0.25, "0", priority=9), running("g", 0.75, "1", priority=9)
    leaving = [running("x", 0.75, "0", terminating=True), running("y", 0.25, "1", terminating=True)]
    large, small = gang("large", 0.75, ""), gang("small", 0.25, "", priority=5)

    assert promised(decide(*firm, *leaving, large, policy=SPREADING)) == {"large-0": "0"}
    assert promised(decide(*firm, *leaving, large, small, policy=SPREADING)) == {"small-0": "1"}
    assert started(decide(*firm, leaving[1], large, small, policy=SPREADING)) == {"large-0": "0"}


def test_promises_of_one_gpu_stay_together_when_it_has_been_vacated(decide):
    leaving = running("x", 0.75, "0", terminating=True)
    a, b, whole = gang("a", 0.5, ""), gang("b", 0.5, ""), gang("whole", 1, "")
    other = running("y", 1, terminating=True)

    plan = promised(decide(leaving, other, whole, a, b, policy=SPREADING))
    assert (len(plan), plan["a-0"]) == (3, plan["b-0"])
    assert started(decide(a, b, whole, policy=SPREADING)) == plan


def test_a_pod_starts_on_the_gpu_that_it_was_promised_though_a_lower_one_is_free(decide):
    firm, leaving = running("f", 0.75, "0"), running("x", 0.75, "1", terminating=True)
    a = gang("a", 0.5, "")

    assert promised(decide(firm, leaving, a)) == {"a-0": "1"}
    assert started(decide(a)) == {"a-0": "1"}
