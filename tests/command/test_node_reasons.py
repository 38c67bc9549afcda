"""Decisions on pods say why, and `explain` and `queues` name the plugin behind it."""

import re

import pytest
from program import ROOT
from volcano_cases import CLASSES, flags_for, job, node, plugin, pods, policy, queue, running

EXAMPLE = ROOT / "examples" / "volcano"
PLAIN = policy("allocate", ["gang", "predicates"])
PREEMPTING = policy("allocate, preempt", ["priority", "conformance"])

# The reason that ns/w gets, the plugin behind it, a part of its message, the policy, the cluster.
CASES = [
    ("Placed", "", "2 of 3 pods on a", PLAIN, [node("a", 2), *job("w", pods(3))]),
    (
        "NeedsVictims",
        "",
        "1 pod on a, once 1 pod has gone",
        PREEMPTING,
        [node("a", 2), *CLASSES, *running("r", cpu=2), *job("w", pods(cpu=2), rank="high")],
    ),
    (
        "AwaitsRoom",
        "",
        "once room is free",
        PLAIN,
        [node("a", 2), *running("r", cpu=2, leaving=True), *job("w", pods(cpu=2))],
    ),
    (
        "NotEnqueued",
        "overcommit",
        "needs 3 cpu, 2.4 free",
        None,
        [node("a", 2), *job("w", minResources={"cpu": 3})],
    ),
    ("TooFewPods", "gang", "has 1 of the 2 pods", None, [node("a", 2), *job("w", minimum=2)]),
    (
        "Gated",
        "",
        "1 of its pods has scheduling gates",
        PLAIN,
        [node("a", 2), *job("w", pods(schedulingGates=[{"name": "hold"}]))],
    ),
    ("QueueOverused", "proportion", "there is no node", None, job("w")),
    (
        "InsufficientQuota",
        "proportion",
        "needs 2 cpu, 1 free (deserved part of queue q)",
        None,
        [node("a", 8), queue("q", capability={"cpu": 1}), *job("w", pods(cpu=2), queue="q")],
    ),
    (
        "QueueStopped",
        "proportion",
        "not open",
        None,
        [node("a", 8), queue("q", "Closed"), *job("w", pods(cpu=2), queue="q")],
    ),
    ("QueueMissing", "", "no queue q", None, [node("a", 8), *job("w", pods(cpu=2), queue="q")]),
    (
        "QueueTreeBroken",
        "capacity",
        "ns/w is in the queue top, which has children",
        policy("allocate", [plugin("capacity", enableHierarchy=True)]),
        [
            node("a", 8),
            queue("top"),
            queue("q", parent="top"),
            *job("w", pods(cpu=2), queue="top"),
        ],
    ),
    (
        "NoNodeFits",
        "predicates",
        "(of 1: 1 cordoned)",
        PLAIN,
        [node("a", 2, unschedulable=True), *job("w")],
    ),
    ("NotTried", "", "only the action backfill", PLAIN, [node("a", 2), *job("w", pods(cpu=0))]),
]


@pytest.mark.parametrize(
    ("reason", "culprit", "words", "configuration", "objects"),
    CASES,
    ids=[case[0] for case in CASES],
)
def test_reason_plugin_and_message(berth, reason, culprit, words, configuration, objects):
    flags = flags_for(berth, configuration)

    decision = berth.decide(objects, *flags)["ns/w"]
    story = berth.json("explain", "ns/w", "cluster.json", *flags)

    assert (decision["reason"], decision.get("plugin", "")) == (reason, culprit)
    assert words in decision["message"]
    assert story["decision"] == decision


def test_a_misfit_counts_nodes_by_cause_and_finds_the_closest(berth):
    objects = [
        node("cordoned", 64, unschedulable=True),
        node("far", 1),
        node("near", "3500m"),
        node("no-memory", 64, memory=1),
        *job("w", pods(cpu=4, memory=8)),
    ]

    misfit = berth.decide(objects, *flags_for(berth, PLAIN))["ns/w"]["misfit"]

    assert [(c["nodeCount"], c["cause"], c.get("resource")) for c in misfit["causes"]] == [
        (2, "InsufficientResource", "cpu"),
        (1, "Cordoned", None),
        (1, "InsufficientResource", "memory"),
    ]
    (lack,) = misfit["closestShortfalls"]
    assert (misfit["closestNode"], lack["need"], lack["free"]) == ("near", "4000", "3500")


def test_an_elastic_job_is_bound_and_evicts_in_one_answer(berth):
    objects = [
        node("a", 3),
        *CLASSES,
        *running("r", cpu=2),
        *job("w", pods(), pods(cpu=2), rank="high"),
    ]

    decision = berth.decide(objects, *flags_for(berth, PREEMPTING))["ns/w"]

    (pod_set,) = decision["podSets"]
    assert decision["verdict"] == "VERDICT_ADMIT"
    assert [p["pods"] for p in pod_set["placements"]] == [["ns/w-0"]]
    assert [p["pods"] for p in pod_set["reservations"]] == [["ns/w-1"]]
    assert [(t["reason"], t["pods"]) for t in decision["targets"]] == [("InQueue", ["ns/r-0"])]


def test_a_missing_queue_or_node_is_reported_and_stops_nothing_else(berth):
    objects = [
        node("a", 2),
        *job("lost", queue="nowhere"),
        *job("adrift", pods(on="gone")),
        *job("w"),
    ]

    answer = berth.json("schedule", berth.write("in.json", objects), *flags_for(berth, PLAIN))

    assert {d["workload"]: d["reason"] for d in answer["decisions"]} == {
        "ns/w": "Placed",
        "ns/lost": "QueueMissing",
    }
    warnings = " ".join(warning["message"] for warning in answer["warnings"])
    assert "nowhere" in warnings
    assert "gone" in warnings


def test_explain_names_the_plugin_that_spared_each_pod(berth):
    objects = [
        node("a", 3),
        *CLASSES,
        *running("peer", rank="high"),
        *running("system", priorityClassName="system-node-critical"),
        *running("victim"),
        *job("w", rank="high"),
    ]
    arguments = [berth.write("in.json", objects), *flags_for(berth, PREEMPTING)]

    story = berth.json("explain", "ns/w", *arguments)
    victim = berth.json("explain", "ns/victim", *arguments)

    assert {f["candidates"][0]["pod"]: (f["reason"], f.get("plugin")) for f in story["fates"]} == {
        "ns/peer-0": ("Spared", "priority"),
        "ns/system-0": ("Spared", "conformance"),
        "ns/victim-0": ("Chosen", None),
    }
    assert (victim["preemptor"], victim["eviction"]["pods"]) == ("ns/w", ["ns/victim-0"])
    assert "spared by the plugin conformance" in berth.run("explain", "w", *arguments).stdout
    assert "loses 1 pod to ns/w" in berth.run("explain", "victim", *arguments).stdout


def test_explain_tells_what_each_action_did(berth):
    story = berth.json("explain", "ml/prepare", EXAMPLE)

    assert [(step["action"], step.get("plugin")) for step in story["steps"]] == [
        ("enqueue", None),
        ("allocate", None),
        ("allocate", None),
        ("allocate", "gang"),
    ]
    assert re.search(
        r"2 +UntoleratedTaint +predicates", berth.run("explain", "prepare", EXAMPLE).stdout
    )


def test_queues_shows_what_each_has_deserves_and_may_have(berth):
    objects = [
        node("a", 12),
        queue("heavy", weight=2, capability={"cpu": 10}),
        *running("r", cpu=6),
        *job("w", pods(cpu=20), queue="heavy"),
    ]

    nodes = {n["name"]: n for n in berth.json("queues", berth.write("in.json", objects))["nodes"]}

    fields = ["used", "nominal", "borrowed", "ceiling"]
    figures = {
        name: [nodes[name]["quotas"][0].get(f, "0") for f in fields]
        for name in ["default", "heavy"]
    }
    assert figures == {
        "default": ["6000", "4000", "2000", "12000"],
        "heavy": ["0", "8000", "0", "10000"],
    }
    assert (nodes["default"]["share"], nodes["root"]["pending"]) == (1500, 1)
    assert "DESERVED" in berth.run("queues", "in.json").stdout


def test_a_profile_says_what_it_leaves_alone(berth):
    answer = berth.json("schedule", "--profile", "kueue", EXAMPLE)

    assert "decisions" not in answer
    assert [w["code"] for w in answer["warnings"]] == ["NodesIgnored", "OtherSchedulersWork"]


def test_the_manual_lists_every_cause_and_rule():
    source = (ROOT / "worker/engine/reasons.c").read_text()

    for prefix, page, least in [("CAUSE", "nodes.md", 16), ("EVICT", "decisions.md", 4)]:
        codes = re.findall(rf'\[{prefix}_\w+\] = \{{"(\w+)"', source)
        manual = (ROOT / "docs" / page).read_text()
        assert len(codes) >= least
        assert [code for code in codes if f"`{code}`" not in manual] == []
