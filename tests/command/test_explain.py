"""`berth explain` and `berth queues`."""

import re

import pytest
from job_objects import job, make, owned_by, pod, template
from kueue_objects import flavor, manifest, pending, queue, running
from program import ROOT, STORY
from random_clusters import manifests_of, random_cluster

RECLAIM = {"reclaimWithinCohort": "Any"}
EVICT_LOWER = {"withinClusterQueue": "LowerPriority"}
STORY_FILES = [STORY / "queues.yaml", STORY / "3-reclaim.yaml"]


def explain(berth, objects, name="ns/w", *flags):
    return berth.json("explain", name, berth.write("in.json", [flavor(), *objects]), *flags)


def fates_in(explanation):
    return {
        candidate["workload"].removeprefix("ns/"): fate["reason"]
        for fate in explanation["fates"]
        for candidate in fate["candidates"]
    }


def in_org(name, cpu, **spec):
    return queue(name, cpu, cohortName="org", **spec)


@pytest.mark.parametrize(
    ("profile", "objects", "fates"),
    [
        (
            "kueue",
            [
                *queue("a", 8, preemption=EVICT_LOWER),
                running("small", "a", 1, priority=0),
                running("large", "a", 4, priority=1),
                running("later", "a", 2, priority=2),
                running("peer", "a", 1, priority=5),
                pending("w", "a", 4, priority=5),
            ],
            {
                "small": "NotNeeded",
                "large": "Chosen",
                "later": "NotReached",
                "peer": "PriorityTooHigh",
            },
        ),
        (
            "kueue",
            [
                *in_org("a", 4, preemption=RECLAIM),
                *in_org("b", 1),
                *in_org("c", 1),
                *in_org("d", 0, stopPolicy="Hold"),
                running("own", "a", 1),
                running("first", "b", 1, second=9),
                running("second", "b", 1),
                running("within", "c", 1),
                running("frozen", "d", 2),
                pending("w", "a", 3),
            ],
            {
                "own": "PolicyNever",
                "first": "NotEnough",
                "second": "NoLongerBorrowing",
                "within": "NotBorrowing",
                "frozen": "QueueInactive",
            },
        ),
        (
            "kueue",
            [
                *in_org("a", 2, preemption=RECLAIM | EVICT_LOWER),
                *in_org("b", 0),
                *in_org("idle", 2),
                running("own", "a", 2),
                running("borrower", "b", 2),
                pending("w", "a", 2, priority=1),
            ],
            {"own": "Chosen", "borrower": "PreemptorBorrows"},
        ),
        (
            "kueue-fair",
            [
                *in_org("a", 0, preemption=RECLAIM),
                *in_org("b", 0),
                *in_org("idle", 4),
                running("own", "a", 2),
                running("modest", "b", 2),
                pending("w", "a", 1),
            ],
            {"own": "PolicyNever", "modest": "ShareTooLow"},
        ),
    ],
)
def test_each_possible_victim_has_its_fate(berth, profile, objects, fates):
    assert fates_in(explain(berth, objects, "ns/w", "--profile", profile)) == fates


def test_each_flavor_has_its_numbers_and_its_holders(berth):
    quotas = {"default": {"cpu": 4}, "small": {"cpu": 1}, "tainted": {"cpu": 9}}
    objects = [
        flavor("small"),
        flavor("tainted", nodeTaints=[{"key": "k", "effect": "NoSchedule"}]),
        *queue("a", quotas=quotas),
        running("r", "a", 1),
        running("s", "a", 2),
        pending("ahead", "a", 3, priority=1),
        pending("w", "a", 2),
    ]

    story = explain(berth, objects)

    default, small, tainted = story["flavors"]
    (cpu,) = default["resources"]
    assert (cpu["prospect"], cpu["quota"]["need"], cpu["quota"]["free"]) == (
        "PROSPECT_NO_VICTIMS",
        "2000",
        "1000",
    )
    assert small["resources"][0]["prospect"] == "PROSPECT_EXCEEDS_CAPACITY"
    assert "taint k" in tainted["unsuitable"]
    assert [(h["workload"], h["amount"]) for h in story["holders"][0]["largest"]] == [
        ("ns/s", "2000"),
        ("ns/r", "1000"),
    ]
    assert (story["place"]["position"], story["place"]["ahead"]) == (2, ["ns/ahead"])


def test_an_admission_is_told_as_it_was_at_its_turn(berth):
    objects = [*queue("a", 4), pending("first", "a", 1), pending("w", "a", 3, second=1)]

    story = explain(berth, objects)

    assert story["hadTurn"]
    assert story["flavors"][0]["resources"][0]["quota"]["free"] == "3000"


def test_a_workload_behind_a_head_is_told_what_a_turn_would_find(berth):
    objects = [*queue("a", 4, queueingStrategy="StrictFIFO"), pending("big", "a", 5)]

    story = explain(berth, [*objects, pending("w", "a", 1, second=1)])

    assert "hadTurn" not in story
    assert story["decision"]["blockedBy"] == "ns/big"
    assert story["flavors"][0]["resources"][0]["prospect"] == "PROSPECT_FITS"


def test_a_victim_is_told_by_whom_and_under_which_rule(berth):
    story = berth.json("explain", "research/sweep", *STORY_FILES)
    bystander = berth.json("explain", "train", *STORY_FILES)

    assert story["preemptor"] == "serving/launch"
    assert story["eviction"]["reason"] == "InCohortReclamation"
    assert bystander["running"]
    assert "preemptor" not in bystander


@pytest.mark.parametrize("profile", ["kueue", "kueue-fair"])
def test_an_explanation_agrees_with_the_decision(berth, profile):
    preemptors = 0
    for seed in range(8):
        decisions = berth.decide(manifests_of(random_cluster(seed)), "--profile", profile)
        for name, decision in {d["reason"]: (n, d) for n, d in decisions.items()}.values():
            story = berth.json("explain", name, "cluster.json", "--profile", profile)

            assert story["decision"] == decision
            if "targets" in decision:
                chosen = {w for w, fate in fates_in(story).items() if fate == "Chosen"}
                assert chosen == {t["workload"].removeprefix("ns/") for t in decision["targets"]}
                preemptors += 1
    assert preemptors > 0


def test_the_story_for_people_has_every_part(berth):
    text = berth.run("explain", "serving/launch", *STORY_FILES).stdout

    for pattern in [
        r"at place 1 of 1",
        r"nvidia.com/gpu +4 +2 +16 +quota of cohort lab +fits by reclaiming",
        r"research +12 +8 +research/sweep \(6\), research/train \(6\)",
        r"research/train +research +0 +NotReached",
    ]:
        assert re.search(pattern, text)


def test_an_unknown_workload_is_bad_input_and_gets_suggestions(berth):
    assert "research/sweep" in berth.run("explain", "x/swee", *STORY_FILES, status=2).stderr


def workload_of_job(name, job_name):
    workload = running(name, "q", 1)
    workload["metadata"] |= owned_by("Job", job_name)
    return workload


@pytest.mark.parametrize(
    ("name", "objects", "found"),
    [
        ("ns/train", [job("train"), job("train-2")], "ns/job-train"),
        ("train", [job("train")], "ns/job-train"),
        (
            "ns/train",
            [job("train"), workload_of_job("job-train-5f3a1", "train")],
            "ns/job-train-5f3a1",
        ),
        ("ns/train", [job("train"), pending("train", "q", 1)], "ns/train"),
        ("train", [job("train"), pending("train", "q", 1)], "ns/train"),
    ],
)
def test_a_workload_is_found_by_the_name_of_its_job(berth, name, objects, found):
    assert explain(berth, [*queue("q", 9), *objects], name)["workload"] == found


@pytest.mark.parametrize(
    ("name", "objects", "listed"),
    [
        ("ns/x", [job(), pod()], "there are ns/job-x, ns/pod-x"),
        ("n/x", [job()], "there is ns/job-x"),
        ("ns/x", [job("x-2")], "there is ns/job-x-2"),
        ("ns/", [pending("w", "q", 1)], "there is ns/w"),
        (
            "ns/x",
            [make("apps/v1", "Deployment", {"replicas": 2, "template": template()})],
            "there are ns/deployment-x-1, ns/deployment-x-2",
        ),
    ],
)
def test_a_name_that_is_not_one_jobs_is_not_guessed_at(berth, name, objects, listed):
    given = berth.write("in.json", [flavor(), *queue("q", 9), *objects])

    assert listed in berth.run("explain", name, given, status=2).stderr


SPREAD = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "ScheduleAnyway"}
PREFERENCE = {"weight": 1, "preference": {"matchExpressions": [{"key": "a", "operator": "Exists"}]}}
PREFERS = {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [PREFERENCE]}}


@pytest.mark.parametrize("kind", [job, pod])
@pytest.mark.parametrize(
    ("in_pod", "in_container", "is_twin"),
    [
        ({}, {}, True),
        ({"schedulerName": "volcano"}, {"name": "other", "image": "other"}, True),
        ({}, {"ports": [{"containerPort": 80}]}, False),
        ({"topologySpreadConstraints": [SPREAD]}, {}, False),
        ({"affinity": PREFERS}, {}, False),
    ],
)
def test_a_twin_is_parked_without_a_turn(berth, kind, in_pod, in_container, is_twin):
    pods = template(2, **in_pod)
    pods["spec"]["containers"][0] |= in_container
    objects = [*queue("q", 1), kind("a", template(2)), kind("b", pods)]

    assert explain(berth, objects, "ns/b").get("hadTurn", False) != is_twin


def test_the_manual_lists_every_fate():
    codes = re.findall(r'\] = \{"(\w+)"', (ROOT / "worker/engine/explain/fates.c").read_text())
    manual = (ROOT / "docs/explain.md").read_text()

    assert len(codes) > 10
    assert [code for code in codes if f"`{code}`" not in manual] == []


def test_queues_draws_the_tree(berth):
    lines = berth.run("queues", *STORY_FILES).stdout.splitlines()

    assert [" ".join(line.split()) for line in lines[2:4]] == [
        "├─ research 2 0 250 a100 nvidia.com/gpu █████████████+++++++ 12 8 4 0 2",
        "└─ serving 1 1 0 a100 nvidia.com/gpu █████▒▒▒▒▒▒▒▒▒▒····· 2 8 0 4 2",
    ]


def test_loans_are_spread_over_what_is_idle_and_may_be_lent(berth):
    objects = [
        flavor(),
        manifest("Cohort", "team", {"parentName": "org"}),
        *queue("a", 6, cohortName="team"),
        *in_org("b", {"nominalQuota": 10, "lendingLimit": 2}),
        *in_org("c", 0, fairSharing={"weight": 0}, stopPolicy="Hold"),
        running("r", "c", 4),
        pending("w", "a", 1),
    ]

    nodes = {n["name"]: n for n in berth.json("queues", berth.write("in.json", objects))["nodes"]}

    lent = {name: node["quotas"][0].get("lent", "0") for name, node in nodes.items()}
    assert lent == {"org": "0", "team": "3000", "a": "3000", "b": "1000", "c": "0"}
    assert (nodes["c"]["share"], nodes["c"]["inactive"]) == ("Infinity", "QueueStopped")
    assert (nodes["org"]["running"], nodes["org"]["pending"]) == (1, 1)
