"""What the `kai` profile's answers say beyond who goes where: devices, messages and their facts."""

import json

import pytest
from kai_objects import (
    Pod,
    answer_of,
    fates_in,
    job,
    node,
    placements_in,
    queue,
    targets_in,
    terms,
    together,
)
from plain_kai import DEFAULT_PLUGINS, Settings

GPU_SPREAD = Settings(plugins=[name.replace("gpupack", "gpuspread") for name in DEFAULT_PLUGINS])


def answer_to(berth, *parts, settings=None):
    return answer_of(berth, together(*parts), settings or Settings())


def decision_of(answer):
    (decision,) = [d for d in answer["decisions"] if d["workload"] == "ns/w"]
    return decision


def only_target(answer):
    ((target, _),) = targets_in(answer)
    return target


def assert_says(message, *facts):
    assert [fact for fact in facts if fact not in message] == [], message


PARTLY_USED = [
    node("n", 4),
    queue("q", 9),
    job("light", "q", Pod(0.2, "n", gpu_ids=["a-uuid"])),
    job("heavy", "q", Pod(0.5, "n", devices=2, gpu_ids=["0", "3"])),
]


@pytest.mark.parametrize(
    ("pod", "settings", "gpus"),
    [
        (Pod(0.5, devices=2), None, {0: "0", 3: "3"}),
        (Pod(0.5, devices=3), None, {0: "0", 1: "a-uuid", 3: "3"}),
        (Pod(0.6, devices=2), None, {1: "a-uuid", 2: "2"}),
        (Pod(gpu_mib=60, devices=2), None, {1: "a-uuid", 2: "2"}),
        (Pod(0.5, devices=2), GPU_SPREAD, {1: "a-uuid", 2: "2"}),
    ],
)
def test_a_pod_on_several_shared_gpus_gets_the_best_that_have_room(berth, pod, settings, gpus):
    answer = answer_to(berth, *PARTLY_USED, job("w", "q", pod), settings=settings)

    ((placement, starts),) = placements_in(decision_of(answer))
    assert starts
    assert (placement["gpus"], placement["gpuIds"]) == ([*gpus], [*gpus.values()])


def test_two_parts_of_one_pod_never_share_a_gpu(berth):
    answer = answer_to(berth, node("n", 1), queue("q", 9), job("w", "q", Pod(0.2, devices=2)))

    assert decision_of(answer)["reason"] == "NoNodeFits"


@pytest.mark.parametrize(("limit", "fates"), [(1.2, {"w-0": "bound to n"}), (1.19, {})])
def test_a_queue_is_charged_for_each_of_a_pods_gpus(berth, limit, fates):
    parts = [node("n", 4), queue("q", limit=limit), job("w", "q", Pod(0.4, devices=3))]

    assert fates_in(answer_to(berth, *parts)) == fates


def test_an_elastic_job_is_admitted_with_a_reservation_for_the_pod_that_must_wait(berth):
    answer = answer_to(
        berth,
        node("n", 2),
        queue("q", 9),
        job("r", "q", Pod(on="n")),
        job("w", "q", Pod(), Pod(), minimum=1, priority=75),
    )

    assert decision_of(answer)["verdict"] == "VERDICT_ADMIT"
    assert fates_in(answer) == {"w-0": "bound to n", "w-1": "promised n", "r-0": "evicted for w"}


def test_preempt_names_the_pod_and_the_workload_of_higher_priority(berth):
    parts = [
        node("n", 1),
        queue("q"),
        job("r", "q", Pod(on="n")),
        job("w", "q", Pod(), priority=75),
    ]

    target = only_target(answer_to(berth, *parts))

    assert (target["workload"], target["queue"], target["pods"]) == ("ns/r", "q", ["ns/r-0"])
    assert_says(target["message"], "ns/r-0", "ns/w", "higher priority")


def test_consolidation_names_the_pod_and_its_new_node_and_no_workload(berth):
    parts = [node("n", 2), node("other", 1), queue("q"), job("r", "q", Pod(on="n"))]

    target = only_target(answer_to(berth, *parts, job("w", "q", Pod(2))))

    assert (target["movedTo"]["node"], target["movedTo"]["pods"]) == ("other", ["ns/r-0"])
    assert_says(target["message"], "ns/r-0", "moved", "pack")
    assert "ns/w" not in target["message"]


def test_a_stale_gang_is_told_its_minimum(berth):
    gang = job("r", "q", Pod(on="n"), minimum=17, stale=600)

    (target,) = answer_to(berth, node("n", 1), queue("q"), gang)["evictions"]

    assert target["minPods"] == 17
    assert_says(target["message"], "ns/r-0", "17")


def reclaim_between(berth, *queues):
    """From the leaf b, which has all 7 GPUs, for the leaf a."""
    jobs = [job("r", "b", Pod(on="n")), job("big", "b", Pod(6, "n"), age=9), job("w", "a", Pod())]
    return only_target(answer_to(berth, node("n", 7), *queues, *jobs))


def figures(side, resource):
    (standing,) = [each for each in side["resources"] if each["resource"] == resource]
    return [int(standing.get(key, 0)) for key in ["allocated", "deserved", "fairShare"]]


def test_reclaim_states_where_both_queues_stood(berth):
    target = reclaim_between(
        berth,
        queue("a", 3, priority=321, displayName="Owners"),
        queue("b", 2.25, limit=4.75, weight=1, priority=123, cpu=terms(1500)),
    )

    victim, claimant = target["victimSide"], target["claimantSide"]
    assert (victim["priority"], claimant["priority"]) == (123, 321)
    assert figures(victim, "GPUs") == [7000, 2250, 4750]
    assert figures(victim, "cpu") == [2000, 1500, 1500]
    assert figures(victim, "memory") == [2 * 10**9, -1, 2 * 10**9]
    assert figures(claimant, "GPUs") == [0, 3000, 1000]
    assert_says(target["message"], "ns/r-0", "ns/w", "Owners", "123", "321")
    assert_says(target["message"], "7", "2.25", "4.75", "1.5", "unlimited")


@pytest.mark.parametrize(
    ("our_parent", "their_parent", "sides"),
    [
        ("ours", "ours", ["b", "a"]),
        ("ours", "theirs", ["theirs", "ours"]),
        (None, "theirs", ["theirs", "a"]),
    ],
)
def test_reclaim_speaks_of_the_parents_of_cousins(berth, our_parent, their_parent, sides):
    leaves = [queue("a", 1, parent=our_parent), queue("b", parent=their_parent)]

    target = reclaim_between(berth, queue("ours", 7), queue("theirs"), *leaves)

    assert [target["victimSide"]["queue"], target["claimantSide"]["queue"]] == sides
    assert_says(target["message"], *(f"queue {side}" for side in sides))


@pytest.mark.parametrize(
    ("queues", "priority", "reason", "limit", "limit_at"),
    [
        ([queue("q", 9, limit=1)], 50, "OverLimit", "LIMIT_QUEUE_LIMIT", "q"),
        (
            [queue("top", 1), queue("q", 9, parent="top")],
            100,
            "NonPreemptibleOverQuota",
            "LIMIT_NON_PREEMPTIBLE_QUOTA",
            "top",
        ),
    ],
)
def test_a_gate_that_refuses_is_named(berth, queues, priority, reason, limit, limit_at):
    answer = answer_to(berth, node("n", 4), *queues, job("w", "q", Pod(2), priority=priority))

    decision = decision_of(answer)
    (lack,) = decision["shortfalls"]
    assert (decision["reason"], lack["limit"], lack["limitAt"]) == (reason, limit, limit_at)
    assert (lack["resource"], lack["need"], lack["free"]) == ("GPUs", "2000", "1000")


def test_a_wait_says_that_an_absent_limit_forbids_the_resource(berth):
    answer = answer_to(berth, node("n", 4), queue("q", 9, limit=None), job("w", "q", Pod()))

    decision = decision_of(answer)
    assert (decision["verdict"], decision["reason"]) == ("VERDICT_WAIT", "OverLimit")
    assert_says(decision["message"], "queue q", "GPU", "limit", "forbids")


def test_a_job_in_an_inner_queue_is_never_tried_and_stops_nothing_else(berth):
    queues = [queue("inner", 9), queue("leaf", 9, parent="inner")]

    answer = answer_to(
        berth, node("n", 4), *queues, job("w", "inner", Pod()), job("x", "leaf", Pod())
    )

    assert fates_in(answer) == {"x-0": "bound to n"}
    assert_says(decision_of(answer)["message"], "inner", "leaf")


# For each action, the victims' queue and priority, and the GPUs of a second node.
SEARCHES = {"consolidation": ("a", 75, 7), "reclaim": ("b", 75, 0), "preempt": ("a", 50, 0)}


@pytest.mark.parametrize("action", SEARCHES)
def test_a_search_that_runs_out_of_budget_changes_nothing_and_says_so(berth, action):
    victims_queue, priority, spare_gpus = SEARCHES[action]
    objects = together(
        node("n", 8),
        node("other", spare_gpus),
        node("third", min(spare_gpus, 1)),
        queue("a", 99),
        queue("b"),
        *(job(f"r{i}", victims_queue, Pod(on="n"), priority=priority) for i in range(8)),
        job("w", "a", Pod(8), priority=75),
    )

    def decide(**arguments):
        actions = [{"name": action, "arguments": arguments}]
        policy = {"apiVersion": "berth/v1", "kind": "Policy", "dialect": "kai", "actions": actions}
        config = berth.write("policy.yaml", json.dumps(policy))
        return berth.decide(objects, "--config", config)["ns/w"]

    whole, cut_short = decide(), decide(searchBudget=2)

    assert (len(whole["targets"]), whole.get("searchCutShort")) == (8, None)
    assert (cut_short["verdict"], cut_short["searchCutShort"]) == ("VERDICT_WAIT", True)
    assert "targets" not in cut_short
