"""Decisions on pods say why, and `explain` and `queues` name the plugin behind it."""

import re

import pytest
from program import ROOT
from random_nodes import manifest

VOLCANO = "scheduling.volcano.sh/v1beta1"
EXAMPLE = ROOT / "examples" / "volcano"


def node(name, cpu, memory="64Gi", **spec):
    status = {"allocatable": {"cpu": cpu, "memory": memory, "pods": 9}}
    return manifest("v1", "Node", name, {"spec": spec, "status": status})


def queue(name, state="Open", **spec):
    return manifest(VOLCANO, "Queue", name, {"spec": spec, "status": {"state": state}})


def pod(name, group, requests, on=None, leaving=False, **spec):
    containers = [{"name": "c", "resources": {"requests": requests}}]
    fields = {
        "spec": {"schedulerName": "volcano", "containers": containers, "nodeName": on, **spec},
        "status": {"phase": "Running" if on else "Pending"},
    }
    metadata = {"namespace": "ns", "annotations": {"scheduling.k8s.io/group-name": group}}
    metadata |= {"deletionTimestamp": "2026-01-01T00:00:00Z"} if leaving else {}
    return manifest("v1", "Pod", name, fields, **metadata)


def job(name, cpus, minimum=1, on=None, group=None, **pod_fields):
    """A PodGroup, with a pod for each of cpus."""
    spec = {"minMember": minimum, **(group or {})}
    status = {"phase": "Running" if on else "Pending"}
    return [
        manifest(VOLCANO, "PodGroup", name, {"spec": spec, "status": status}, namespace="ns"),
        *(
            pod(f"{name}-pod-{i}", name, {"cpu": cpu} if cpu else {}, on, **pod_fields)
            for i, cpu in enumerate(cpus)
        ),
    ]


def config(actions, *plugins):
    return f"actions: {actions}\ntiers: [{{plugins: [{', '.join(plugins)}]}}]"


HIGH = manifest("scheduling.k8s.io/v1", "PriorityClass", "high", {"value": 9})
URGENT = {"priorityClassName": "high"}
PLAIN = config("allocate", "{name: gang}", "{name: predicates}")
PREEMPTING = config("allocate, preempt", "{name: priority}", "{name: conformance}")

# The reason that ns/w gets, the plugin behind it, a part of its message, the policy, the cluster.
CASES = [
    ("Placed", "", "2 of 3 pods on a", PLAIN, [node("a", 2), *job("w", [1, 1, 1])]),
    (
        "NeedsVictims",
        "",
        "1 pod on a, once 1 pod has gone",
        PREEMPTING,
        [node("a", 2), HIGH, *job("r", [2], on="a"), *job("w", [2], group=URGENT)],
    ),
    (
        "AwaitsRoom",
        "",
        "once room is free",
        PLAIN,
        [node("a", 2), *job("r", [2], on="a", leaving=True), *job("w", [2])],
    ),
    (
        "NotEnqueued",
        "overcommit",
        "needs 3 cpu, 2.4 free",
        None,
        [node("a", 2), *job("w", [1], group={"minResources": {"cpu": 3}})],
    ),
    ("TooFewPods", "gang", "has 1 of the 2 pods", None, [node("a", 2), *job("w", [1], minimum=2)]),
    (
        "Gated",
        "",
        "1 of its pods has scheduling gates",
        PLAIN,
        [node("a", 2), *job("w", [1], schedulingGates=[{"name": "hold"}])],
    ),
    ("QueueOverused", "proportion", "there is no node", None, job("w", [1])),
    (
        "InsufficientQuota",
        "proportion",
        "needs 2 cpu, 1 free (deserved part of queue q)",
        None,
        [node("a", 8), queue("q", capability={"cpu": 1}), *job("w", [2], group={"queue": "q"})],
    ),
    (
        "QueueStopped",
        "proportion",
        "not open",
        None,
        [node("a", 8), queue("q", "Closed"), *job("w", [2], group={"queue": "q"})],
    ),
    ("QueueMissing", "", "no queue q", None, [node("a", 8), *job("w", [2], group={"queue": "q"})]),
    (
        "QueueTreeBroken",
        "capacity",
        "ns/w is in the queue top, which has children",
        config("allocate", "{name: capacity, enableHierarchy: true}"),
        [
            node("a", 8),
            queue("top"),
            queue("q", parent="top"),
            *job("w", [2], group={"queue": "top"}),
        ],
    ),
    (
        "NoNodeFits",
        "predicates",
        "(of 1: 1 cordoned)",
        PLAIN,
        [node("a", 2, unschedulable=True), *job("w", [1])],
    ),
    ("NotTried", "", "only the action backfill", PLAIN, [node("a", 2), *job("w", [0])]),
]


def flags_for(berth, policy):
    return ["--config", berth.write("c.conf", policy)] if policy else []


@pytest.mark.parametrize(
    ("reason", "plugin", "words", "policy", "objects"), CASES, ids=[case[0] for case in CASES]
)
def test_reason_plugin_and_message(berth, reason, plugin, words, policy, objects):
    flags = flags_for(berth, policy)

    decision = berth.decide(objects, *flags)["ns/w"]
    story = berth.json("explain", "ns/w", "cluster.json", *flags)

    assert (decision["reason"], decision.get("plugin", "")) == (reason, plugin)
    assert words in decision["message"]
    assert story["decision"] == decision


def test_a_misfit_counts_nodes_by_cause_and_finds_the_closest(berth):
    objects = [
        node("cordoned", 64, unschedulable=True),
        node("far", 1),
        node("near", "3500m"),
        node("no-memory", 64, "1Gi"),
        manifest(VOLCANO, "PodGroup", "w", {"spec": {"minMember": 1}}, namespace="ns"),
        pod("only", "w", {"cpu": 4, "memory": "8Gi"}),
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
    objects = [node("a", 3), HIGH, *job("r", [2], on="a"), *job("w", [1, 2], group=URGENT)]

    decision = berth.decide(objects, *flags_for(berth, PREEMPTING))["ns/w"]

    (pod_set,) = decision["podSets"]
    assert decision["verdict"] == "VERDICT_ADMIT"
    assert [p["pods"] for p in pod_set["placements"]] == [["ns/w-pod-0"]]
    assert [p["pods"] for p in pod_set["reservations"]] == [["ns/w-pod-1"]]
    assert [(t["reason"], t["pods"]) for t in decision["targets"]] == [("InQueue", ["ns/r-pod-0"])]


def test_a_missing_queue_or_node_is_reported_and_stops_nothing_else(berth):
    objects = [
        node("a", 2),
        *job("lost", [1], group={"queue": "nowhere"}),
        *job("adrift", [1], on="gone"),
        *job("w", [1]),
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
        HIGH,
        *job("peer", [1], on="a", group=URGENT),
        *job("system", [1], on="a", priorityClassName="system-node-critical"),
        *job("victim", [1], on="a"),
        *job("w", [1], group=URGENT),
    ]
    arguments = [berth.write("in.json", objects), *flags_for(berth, PREEMPTING)]

    story = berth.json("explain", "ns/w", *arguments)
    victim = berth.json("explain", "ns/victim", *arguments)

    assert {f["candidates"][0]["pod"]: (f["reason"], f.get("plugin")) for f in story["fates"]} == {
        "ns/peer-pod-0": ("Spared", "priority"),
        "ns/system-pod-0": ("Spared", "conformance"),
        "ns/victim-pod-0": ("Chosen", None),
    }
    assert (victim["preemptor"], victim["eviction"]["pods"]) == ("ns/w", ["ns/victim-pod-0"])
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
        *job("r", [6], on="a"),
        *job("w", [20], group={"queue": "heavy"}),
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
