"""Builders for tables of small clusters, with what Volcano's rules make of each."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import pytest
from program import NOW
from random_nodes import GPU, HOST, manifest

VOLCANO = "scheduling.volcano.sh/v1beta1"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
SSD = {"disk": "ssd"}
PORT = {"ports": [{"containerPort": 80, "hostPort": 80}]}
STEADY = {"volcano.sh/preemptable": "false"}
WEB = {"app": "web"}
DAY = 24 * 60
CLASSES = [
    manifest("scheduling.k8s.io/v1", "PriorityClass", name, {"value": value})
    for name, value in [("low", 1), ("mid", 5), ("high", 9)]
]


def ago(minutes):
    return f"{datetime.fromisoformat(NOW) - timedelta(minutes=minutes):%Y-%m-%dT%H:%M:%SZ}"


def amounts(cpu=0, memory=0, gpu=0):
    """Memory is in GiB. What is 0 is left out."""
    given = {"cpu": cpu, "memory": memory and f"{memory}Gi", GPU: gpu}
    return {resource: amount for resource, amount in given.items() if amount}


def node(name, cpu, memory=64, gpu=0, slots=1000, labels=None, images=(), **spec):
    status = {"allocatable": amounts(cpu, memory, gpu) | {"pods": slots}, "images": images}
    labels = {HOST: name, **(labels or {})}
    return manifest("v1", "Node", name, {"spec": spec, "status": status}, labels=labels)


def queue(name, state="Open", age=DAY, marks=None, **spec):
    fields = {"spec": spec, "status": {"state": state}}
    return manifest(VOLCANO, "Queue", name, fields, creationTimestamp=ago(age), annotations=marks)


def pods(
    count=1,
    cpu=1,
    memory=0,
    gpu=0,
    *,
    on=None,
    leaving=False,
    role="",
    labels=None,
    marks=None,
    metadata=None,
    container=None,
    status=None,
    **spec,
):
    """Pods for job() to name. `marks` are annotations; those on a node are running."""
    requests = {"requests": amounts(cpu, memory, gpu)}
    containers = [{"name": "c", "resources": requests, **(container or {})}]
    pod = {
        "metadata": {
            "labels": labels,
            "annotations": {"volcano.sh/task-spec": role, **(marks or {})},
            "deletionTimestamp": ago(0) if leaving else None,
            **(metadata or {}),
        },
        "spec": {"schedulerName": "volcano", "containers": containers, "nodeName": on, **spec},
        "status": {"phase": "Running" if on else "Pending", **(status or {})},
    }
    return [pod] * count


def job(name, *parts, minimum=1, rank=None, age=DAY, phase=None, marks=None, ns="ns", **spec):
    """A PodGroup and its pods NAME-0, NAME-1 and so on; by default one, of 1 cpu.

    `rank` is one of CLASSES, and `age` is in minutes. A pod's UID is its name.
    """
    members = flatten(parts or pods())
    has_started = any(pod["spec"]["nodeName"] for pod in members)
    fields = {
        "spec": {"minMember": minimum, "priorityClassName": rank, **spec},
        "status": {"phase": phase or ("Running" if has_started else "Pending")},
    }
    common = {"namespace": ns, "creationTimestamp": ago(age)}
    objects = [manifest(VOLCANO, "PodGroup", name, fields, annotations=marks, **common)]
    for i, pod in enumerate(members):
        metadata = {"name": f"{name}-{i}", "uid": f"{name}-{i}", **common, **pod["metadata"]}
        metadata["annotations"] = {"scheduling.k8s.io/group-name": name, **metadata["annotations"]}
        objects.append({"apiVersion": "v1", "kind": "Pod", **pod, "metadata": metadata})
    return objects


def stranger(name, on, *requests, **fields):
    """A running pod of another scheduler, in no group."""
    (pod,) = pods(1, *requests, on=on, schedulerName="default-scheduler", **fields)
    metadata = {"name": name, "namespace": "ns", **pod["metadata"]}
    return {"apiVersion": "v1", "kind": "Pod", **pod, "metadata": metadata}


def running(name, count=1, cpu=1, rank=None, minimum=1, queue=None, **pod_fields):
    """A job whose pods all run on the node a."""
    members = pods(count, cpu, on="a", **pod_fields)
    return job(name, members, rank=rank, minimum=minimum, queue=queue)


def budget(allowed, selector, ns="ns", **status):
    fields = {"spec": {"selector": selector}, "status": {"disruptionsAllowed": allowed, **status}}
    return manifest("policy/v1", "PodDisruptionBudget", f"allows-{allowed}", fields, namespace=ns)


def pod_term(app, key=HOST):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}


def near(app, key=HOST):
    return {"podAffinity": {REQUIRED: [pod_term(app, key)]}}


def apart_from(app, key=HOST):
    return {"podAntiAffinity": {REQUIRED: [pod_term(app, key)]}}


def plugin(name, arguments=None, **switches):
    return {"name": name, "arguments": arguments or {}, **switches}


def policy(actions, *tiers, **arguments_by_action):
    """A volcano-scheduler.conf. A tier is a list of names and plugin()s."""
    return {
        "actions": actions,
        "tiers": [
            {"plugins": [plugin(entry) if isinstance(entry, str) else entry for entry in tier]}
            for tier in tiers
        ],
        "configurations": [{"name": a, "arguments": b} for a, b in arguments_by_action.items()],
    }


def flatten(objects):
    if isinstance(objects, dict):
        return [objects]
    return [item for part in objects for item in flatten(part)]


@dataclass
class Outcome:
    """All that an answer does to pods. Their names are sorted, between blanks."""

    bound: dict = field(default_factory=dict)  # by node
    reserved: dict = field(default_factory=dict)  # likewise
    evicted: str = ""


def names_in(records):
    return " ".join(sorted(key.split("/")[1] for record in records for key in record["pods"]))


def by_node(placements):
    nodes = {placement["node"] for placement in placements}
    return {name: names_in(p for p in placements if p["node"] == name) for name in nodes}


def flags_for(berth, configuration):
    if configuration is None:
        return []
    return ["--config", berth.write("scheduler.conf", json.dumps(configuration))]


def play(berth, configuration, objects, now=NOW):
    """The Outcome of one cycle. A warning fails the test: some object is not what it seems."""
    cluster = berth.write("cluster.json", CLASSES + flatten(objects))
    answer = berth.json("schedule", cluster, *flags_for(berth, configuration), now=now)
    bound, reserved, targets = [], [], answer.get("evictions", [])

    assert answer.get("warnings", []) == []
    for decision in answer.get("decisions", []):
        targets += decision.get("targets", [])
        for pod_set in decision.get("podSets", []):
            planned = bound if decision["verdict"] == "VERDICT_ADMIT" else reserved
            planned += pod_set.get("placements", [])
            reserved += pod_set.get("reservations", [])
    return Outcome(by_node(bound), by_node(reserved), names_in(targets))


def case(title, configuration, *objects, now=NOW, **outcome):
    """A row for table(). With no outcome, nothing is to happen."""
    return pytest.param((configuration, objects, now), Outcome(**outcome), id=title)


def contest(title, configuration, *objects, winner):
    """A case in which pods compete for the one cpu of the node a."""
    return case(title, configuration, node("a", 1), *objects, bound={"a": winner})


def eviction(title, configuration, cpu, *objects, victims, **options):
    """A case in which w-0 gets room on the node a by these victims; with none, it gets nothing."""
    outcome = {"reserved": {"a": "w-0"}, "evicted": victims} if victims else {}
    return case(title, configuration, node("a", cpu), *objects, **outcome, **options)


def table(*cases):
    """A test that plays each of the cases."""

    @pytest.mark.parametrize(("scene", "expected"), cases)
    def test(berth, scene, expected):
        assert play(berth, *scene) == expected

    return test
