"""The profile `berth` on small clusters, one rule at a time."""

import json

import kai_objects as kai
import kueue_objects as kueue
import pytest
import volcano_cases as cases
from joint.checks import apply
from joint.manifests import decide, manifests_of, timestamp
from joint.sketches import NOW, answer_for, outcome, runs, tuned, waits, world_of
from random_nodes import GPU


def test_nobody_is_evicted_for_a_pod_that_fits_on_no_node(berth):
    world = world_of([4, 4], runs("a", 4, "n0"), runs("b", 4, "n1"), waits("big", 8))

    decision = answer_for(berth, world, "big")

    assert (decision["verdict"], decision["reason"]) == ("VERDICT_WAIT", "NoNodeFits")


def test_a_head_that_can_never_fit_holds_up_nobody(berth):
    jobs = waits("never", 8, 2, 9, age=900), waits("possible", 4, 2, 8), waits("small", 1)
    world = world_of([4, 4], runs("a", 1, "n0", 9), *jobs, strict=True)

    assert outcome(berth, world) == {
        "never": "NoNodeFits",
        "possible": "NoNodeFits",
        "small": "BehindHead",
    }
    assert "even if all other work ended" in answer_for(berth, world, "never")["message"]


@pytest.mark.parametrize(
    ("first", "second", "budget", "victim"),
    [
        ({"priority": 1}, {"priority": 2, "age": 1}, 9, "first"),
        ({"age": 200}, {"age": 100}, 9, "second"),
        ({"guarded": True}, {"priority": 4}, 0, "second"),
        ({"guarded": True}, {"priority": 4}, 1, "first"),
        ({"guarded": True}, {"priority": 9}, 0, "first"),
    ],
    ids=["priority", "work", "budget", "within-budget", "budget-as-last-resort"],
)
@pytest.mark.parametrize("flavors", [["a100"], ["a100", "t4"]], ids=["one-flavor", "two"])
def test_the_cheapest_victim_is_taken(berth, flavors, first, second, budget, victim):
    jobs = runs("first", 4, "n0", **first), runs("second", 4, "n1", **second), waits("new", 4)
    world = world_of([4, 4], *jobs, flavors=flavors)
    world.budget = budget

    assert outcome(berth, world) == {"new": victim}


def test_a_flavor_confines_pods_to_its_nodes(berth):
    world = world_of([4, 8], runs("a", 2, "n0", 9), waits("new", 4), flavors=["a100", "t4"])

    (decision,) = decide(berth, world)

    assert (decision.flavors, decision.seats) == ([{"t4"}], [["n1"]])


def test_partial_admission_takes_what_the_nodes_have(berth):
    (decision,) = decide(berth, world_of([4, 2], waits("new", 2, 8, min_count=2)))

    assert (decision.verdict, sorted(decision.seats[0])) == ("ADMIT", ["n0", "n0", "n1"])


def test_one_victims_room_serves_two_and_nobody_starts_in_it(berth):
    jobs = runs("old", 8, "n0"), waits("a", 4, priority=6), waits("b", 4), waits("c", 1, priority=1)

    assert outcome(berth, world_of([8], *jobs)) == {
        "a": "old",
        "b": "AwaitsRoom",
        "c": "NoNodeFits",
    }


def test_two_gangs_do_not_each_get_half(berth):
    world = world_of([4, 4, 4], waits("a", 4, 2, age=2), waits("b", 4, 2, age=1))

    assert outcome(berth, world) == {"a": "WithinQuota", "b": "NoNodeFits"}


def test_a_borrower_does_not_take_what_would_come_back_as_an_owner(berth):
    """`owned` could evict `junior`, and would then be within its quota and reclaim."""
    jobs = runs("owned", 4, "n0", 2, queue="a"), runs("junior", 1, "n1", queue="a")
    world = world_of([4, 1], *jobs, waits("new", 4, queue="b"), quotas={"a": 4, "b": 1})
    world.queues["b"].preempts_to_borrow = True

    assert outcome(berth, world) == {"new": "InsufficientQuota"}
    world.queues["a"].within = "Never"
    assert outcome(berth, world) == {"new": "owned"}


def test_fair_sharing_evens_out_borrowers_and_then_rests(berth):
    running = [runs(f"a{i}", 1, "n0", queue="a", age=60 + i) for i in range(8)]
    pending = [waits(f"b{i}", 1, priority=0, queue="b") for i in range(8)]
    world = world_of([8], *running, *pending, quotas={"a": 0, "b": 0, "lender": 8})

    assert set(outcome(berth, world).values()) == {"InsufficientQuota"}
    for _ in range(4):
        apply(world, decide(berth, world, "--profile", "berth-fair"))

    assert sum(job.queue == "b" for job in world.jobs.values() if job.seats) == 4
    assert set(outcome(berth, world, "--profile", "berth-fair").values()) == {"InsufficientQuota"}


def test_work_is_safe_for_its_minimum_runtime(berth):
    jobs = runs("young", 4, "n0", age=59), runs("old", 4, "n1", 1, age=60)
    world = world_of([4, 4], *jobs, waits("a", 4, age=1), waits("b", 4))

    assert outcome(berth, world) == {"a": "young", "b": "old"}
    assert outcome(berth, world, *tuned(berth, "preemption", minRuntime="1m")) == {
        "a": "old",
        "b": "NoNodeFits",
    }


def test_the_cap_on_evictions_leaves_whole_plans_for_later(berth):
    running = [runs(f"r{i}", 2, f"n{i // 2}") for i in range(4)]
    world = world_of([4, 4], *running, waits("a", 4, age=1), waits("b", 4))
    flags = tuned(berth, "preemption", maxEvictions=3)

    assert outcome(berth, world, *flags) == {"a": "r0 r1", "b": "NoNodeFits"}
    assert "more evictions than" in answer_for(berth, world, "b", *flags)["message"]


def test_a_search_that_is_cut_short_says_so(berth):
    world = world_of([4], runs("a", 4, "n0"), waits("new", 4))

    decision = answer_for(berth, world, "new", *tuned(berth, "preemption", searchSteps=1))

    assert (decision["reason"], decision["searchCutShort"]) == ("NoNodeFits", True)


@pytest.mark.parametrize(
    ("gang", "small", "reason"),
    [
        ({"age": 599}, {}, "WithinQuota"),
        ({}, {}, "RoomReserved"),
        ({}, {"priority": 9}, "WithinQuota"),
        ({}, {"priority": 4}, "WithinQuota"),
        ({}, {"max_run": 240}, "WithinQuota"),
        ({}, {"max_run": 241}, "RoomReserved"),
        ({"gpus": 8, "count": 1}, {}, "WithinQuota"),
    ],
    ids=["not-yet", "bound", "its-evictor", "evictable", "in-time", "too-long", "single-pod"],
)
def test_who_may_use_room_that_is_reserved(berth, gang, small, reason):
    gang = waits("gang", **{"gpus": 4, "count": 2, "age": 600} | gang)
    world = world_of([8], runs("a", 4, "n0", 9, max_run=300), gang, waits("small", 1, **small))

    assert outcome(berth, world) == {"gang": "NoNodeFits", "small": reason}


def test_the_threshold_and_single_pods_are_options(berth):
    world = world_of([8], runs("a", 4, "n0", 9), waits("big", 8, age=30), waits("small", 1))
    flags = tuned(berth, "reserve", after="30s", singlePods=True)

    decision = answer_for(berth, world, "small", *flags)

    assert (decision["reason"], decision["blockedBy"]) == ("RoomReserved", "ns/big")


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("preemption", {"maxEvictions": -1}, "negative"),
        ("preemption", {"minRuntime": "soon"}, "minRuntime"),
        ("reserve", {"before": "1m"}, "no argument before"),
        ("reserve", {"after": "-1m"}, "negative"),
    ],
)
def test_a_bad_argument_is_refused(berth, name, arguments, words):
    cluster = berth.write("cluster.json", manifests_of(world_of([4])))

    assert (
        words in berth.run("schedule", cluster, *tuned(berth, name, **arguments), status=2).stderr
    )


def test_without_nodes_it_decides_on_quota_alone(berth):
    objects = [
        kueue.flavor(),
        *kueue.queue("q", 4, preemption={"withinClusterQueue": "LowerPriority"}),
        *(kueue.running(f"r{cpu}", "q", cpu) for cpu in (1, 3)),
        kueue.pending("new", "q", 3, priority=1),
    ]

    decision = berth.decide(objects, "--profile", "berth")["ns/new"]

    assert [target["workload"] for target in decision["targets"]] == ["ns/r3"]
    assert "placements" not in decision["podSets"][0]


def play(berth, *objects):
    cluster = berth.write("cluster.json", cases.CLASSES + cases.flatten(objects))
    decisions = berth.json("schedule", cluster, "--profile", "berth")["decisions"]
    targets = [target for decision in decisions for target in decision.get("targets", [])]
    return {d["workload"].removeprefix("ns/"): d for d in decisions}, cases.names_in(targets)


@pytest.mark.parametrize(("cpu", "victims"), [(1, "old-3"), (2, "old-2 old-3"), (3, "all")])
def test_an_elastic_group_loses_its_surplus_first_and_else_all(berth, cpu, victims):
    old = cases.running("old", 4, minimum=2, rank="low")
    new = cases.job("new", cases.pods(cpu=cpu), rank="high")

    _, evicted = play(berth, cases.node("a", 4), old, new)

    assert evicted == victims.replace("all", "old-0 old-1 old-2 old-3")


def test_an_elastic_group_gets_what_fits_and_evicts_for_its_minimum_alone(berth):
    new = cases.job("new", cases.pods(4), minimum=2, rank="high")

    decisions, evicted = play(berth, cases.node("a", 4), cases.running("old", rank="low"), new)

    assert (decisions["new"]["podSets"][0]["count"], evicted) == (3, "")


def test_volcanos_queue_reclaims_what_it_deserves(berth):
    queues = [cases.queue(name, deserved={"cpu": 2}) for name in "ab"]
    borrower = cases.running("borrower", 4, queue="a")
    owner = cases.job("owner", cases.pods(2), minimum=2, queue="b")

    decisions, evicted = play(berth, cases.node("a", 4), queues, borrower, owner)

    assert evicted == "borrower-2 borrower-3"
    assert decisions["owner"]["targets"][0]["reason"] == "InCohortReclamation"


def test_fractions_are_exact_thousandths(berth):
    shares = [0.333, 0.333, 0.334, 0.001]
    jobs = [kai.job(f"j{i}", "q", kai.Pod(share), age=9 - i) for i, share in enumerate(shares)]

    decisions, _ = play(berth, kai.node("a", 1), kai.queue("q", 1), jobs)

    assert [d["verdict"].removeprefix("VERDICT_") for d in decisions.values()] == [
        *["ADMIT"] * 3,
        "WAIT",
    ]
    assert decisions["j2"]["usage"] == [{"flavor": "any-node", "resource": "GPUs", "amount": "334"}]


def test_what_kai_may_not_evict_does_not_borrow(berth):
    queues = kai.queue("q", 1), kai.queue("other", 3)

    decisions, _ = play(
        berth, kai.node("a", 4), queues, kai.job("j", "q", kai.Pod(2), priority=100)
    )

    assert decisions["j"]["reason"] == "NonPreemptibleOverQuota"


def test_plain_pods_and_nodes_need_no_profile(berth):
    objects = [cases.node("a", 4, gpu=1), cases.stranger("p", None, 1, 0, 1)]

    result = berth.run("schedule", berth.write("cluster.json", objects), "-o", "json")

    (decision,) = json.loads(result.stdout)["decisions"]
    (placement,) = decision["podSets"][0]["placements"]
    assert "berth" in result.stderr
    assert (placement["node"], placement["pods"]) == ("a", ["ns/p"])
    assert {"resource": GPU, "amount": "1"} in placement["requests"]


def test_an_explanation_says_why_each_other_was_spared(berth):
    jobs = runs("cheap", 4, "n0"), runs("dear", 4, "n1", 1), runs("high", 4, "n2", 9)
    world = world_of([4, 4, 4], *jobs, waits("new", 4))
    cluster = berth.write("cluster.json", manifests_of(world))

    def explain(name):
        return berth.json("explain", name, cluster, "--profile", "berth", now=timestamp(NOW))

    fates = {fate["reason"]: fate["candidates"][0]["workload"] for fate in explain("new")["fates"]}
    assert fates == {"Chosen": "ns/cheap", "Dearer": "ns/dear", "PriorityTooHigh": "ns/high"}
    assert explain("cheap")["summary"] == "is evicted for ns/new"


def test_a_group_is_given_no_flavor_in_which_it_would_not_be_counted(berth):
    quotas = {"first": {"cpu": 1}, "second": {"cpu": 9}}
    queue = kueue.flavor("first"), kueue.flavor("second"), kueue.queue("q", quotas=quotas)
    groups = cases.running("old", queue="q"), cases.job("new", queue="q")

    decisions, _ = play(berth, cases.node("a", 4), queue, groups)

    assert decisions["new"]["verdict"] == "VERDICT_WAIT"


def test_kueues_configuration_changes_quota_and_not_what_pods_take_of_nodes(berth):
    configuration = {
        "apiVersion": "config.kueue.x-k8s.io/v1beta2",
        "kind": "Configuration",
        "resources": {"excludeResourcePrefixes": ["nvidia.com"]},
        "fairSharing": {},
    }
    flags = ["--profile", "berth", "--config", berth.write("c.json", json.dumps(configuration))]
    world = world_of([4], waits("a", 4, age=1), waits("b", 4), quotas={"q": 0})

    reasons = [answer_for(berth, world, name, *flags)["reason"] for name in "ab"]

    assert reasons == ["WithinQuota", "NoNodeFits"]
    assert "fair-share" in berth.run("policy", "show", *flags[1:]).stdout


def test_minima_of_roles_are_void_if_they_exceed_the_groups(berth):
    group = cases.job("new", cases.pods(5, role="worker"), minTaskMember={"worker": 5})

    decisions, _ = play(berth, cases.node("a", 4), group)

    assert decisions["new"]["podSets"][0]["count"] == 4


def test_the_tree_is_drawn_beside_a_group_that_has_ended(berth):
    ended = cases.job("old", cases.pods(on="a", status={"phase": "Succeeded"}))
    cluster = berth.write("cluster.json", cases.flatten([cases.node("a", 4), ended]))

    assert "default" in berth.run("queues", cluster, "--profile", "berth").stdout


def test_admitted_workloads_without_their_pods_bring_a_warning(berth):
    objects = manifests_of(world_of([4], runs("old", 4, "n0")))
    cluster = berth.write("cluster.json", [each for each in objects if each["kind"] != "Pod"])

    (warning,) = berth.json("schedule", cluster, "--profile", "berth")["warnings"]

    assert warning["code"] == "PodsMissing"
