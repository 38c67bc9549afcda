"""Gödel's two orders, and how the godel profile places units."""

import random

import kueue_objects
import pytest
from random_nodes import SYSTEMS, manifest
from volcano_cases import CLASSES, ago, amounts, case, flags_for, flatten, job, node, policy, table

VERSION, SCHEDULER, GROUP_NAME = SYSTEMS["godel"]
DEFAULT = "DefaultUnitQueueSort"
QOS = "katalyst.kubewharf.io/qos_level"
BEST_EFFORT = {"godel.bytedance.com/pod-resource-type": "best-effort"}


def debug(text):
    return {"godel.bytedance.com/customized-priority-for-debug": text}


def container(cpu, memory=0, gpu=0):
    return {"name": "c", "resources": {"requests": amounts(cpu, memory, gpu)}}


def pod(name, cpu=1, memory=0, gpu=0, age=1, marks=None, labels=None, **spec):
    spec = {"schedulerName": SCHEDULER, "containers": [container(cpu, memory, gpu)], **spec}
    metadata = {"creationTimestamp": ago(age), "annotations": marks, "labels": labels}
    return manifest("v1", "Pod", name, {"spec": spec}, namespace="ns", **metadata)


def group(name, *members, age=1, minimum=1, rank=None, marks=None):
    """Each member is the arguments of a pod(); by default there is one."""
    spec = {"minMember": minimum, "priorityClassName": rank}
    metadata = {"namespace": "ns", "creationTimestamp": ago(age), "annotations": marks}
    return [
        manifest(VERSION, "PodGroup", name, {"spec": spec}, **metadata),
        *(
            pod(f"{name}-{i}", **member | {"marks": {GROUP_NAME: name, **member.get("marks", {})}})
            for i, member in enumerate(members or [{}])
        ),
    ]


def sorting_by(name):
    return {
        "apiVersion": "godelscheduler.config.kubewharf.io/v1beta1",
        "kind": "GodelSchedulerConfiguration",
        "defaultProfile": {"unitQueueSortPlugin": {"name": name}},
    }


def order_of(berth, name, units):
    objects = [node("a", 999), *CLASSES, *flatten(units)]
    decisions = berth.decide(objects, *flags_for(berth, sorting_by(name)))
    return "".join(key.removeprefix("ns/") for key in decisions)


NO_NUMBERS = ["", " 5", "5 ", "1.5", "1e3", "0x10", "1_000", "-0", "9223372036854775808"]

# The units, their order by default, and their order under FCFS if that differs.
ORDERS = {
    "debug priority beats priority": ([pod("x", priority=999), pod("y", marks=debug("1"))], "yx"),
    "it is a signed decimal": (
        [pod(n, marks=debug(d)) for n, d in [("w", "-1"), ("x", "+9"), ("y", "010")]] + [pod("z")],
        "yxzw",
    ),
    "of 64 bits": (
        [pod("x", marks=debug(str(2**63 - 2))), pod("y", marks=debug(str(2**63 - 1)))],
        "yx",
    ),
    **{
        f"{text!r} is 0": (
            [pod("x", age=1), pod("y", age=2, marks=debug(text)), pod("z", age=3)],
            "zyx",
        )
        for text in NO_NUMBERS
    },
    "a label does not give it": ([pod("x", labels=debug("5")), pod("y", age=2)], "yx"),
    "a group has its own, not its pods'": (
        [group("x", {"marks": debug("9")}), group("y", marks=debug("1"))],
        "yx",
    ),
    "priority beats age and size": ([pod("x", 9, age=9, priority=1), pod("y", priority=2)], "yx"),
    "a pod has 100, whatever its class": (
        [pod("x", priority=99), pod("y", priorityClassName="low"), pod("z", priority=101)],
        "zyx",
    ),
    "a group has that of its class": (
        [group("x", {"priority": 99}, rank="low"), pod("y", priority=2), group("z", rank="mid")],
        "zyx",
    ),
    "or of its first pod": (
        [group("x", {"priority": 9}, {"priority": 1, "age": 5}), pod("y", priority=2)],
        "yx",
    ),
    **{
        f"or {priority} for {marks}": (
            [
                pod("x", priority=priority - 1),
                group("y", {"marks": marks}),
                pod("z", priority=priority + 1),
            ],
            "zyx",
        )
        for marks, priority in [
            ({}, 100),
            (BEST_EFFORT, 40),
            ({QOS: "reclaimed_cores"}, 40),
            (BEST_EFFORT | {QOS: "shared_cores"}, 100),
            (BEST_EFFORT | {QOS: "dedicated_cores"}, 100),
        ]
    },
    "size and age": ([pod("x", 1, age=2), pod("y", 2)], "yx", "xy"),
    "cpu and then memory": ([pod("x", 1, 1), pod("y", 1, 9), pod("z", 2)], "zyx"),
    "containers add up": ([pod("x", 3), pod("y", containers=[container(2), container(2)])], "yx"),
    "the largest init container counts alone": (
        [pod("x", 2), pod("y", initContainers=[container(3), container(3)]), pod("z", 4)],
        "zyx",
    ),
    "overhead and GPUs do not count": (
        [pod("x", gpu=8, overhead={"cpu": 9}), pod("y", age=2)],
        "yx",
    ),
    "a group has no size": ([group("x", {"cpu": 9}), group("y", age=2), pod("z", age=3)], "zyx"),
    "nor its pods' age": ([group("x", {"age": 9}), group("y", age=2)], "yx"),
    "in a circle, the pods change places": (
        [pod("x", 1, age=3), group("y", age=2), pod("z", 2, age=1)],
        "zyx",
        "xyz",
    ),
    "in a full tie groups go first, and then names": (
        [pod("x"), pod("w"), group("z"), group("y")],
        "yzwx",
    ),
}


@pytest.mark.parametrize("title", ORDERS)
def test_order(berth, title):
    units, *orders = ORDERS[title]

    assert order_of(berth, DEFAULT, units) == orders[0]
    assert order_of(berth, "FCFS", units) == orders[-1]


@pytest.mark.parametrize("seed", range(8))
def test_the_order_is_godels_wherever_that_has_no_circle(berth, seed):
    """A unit is (priority, age, cpu), and a group has no cpu."""
    dice = random.Random(seed)

    def precedes(a, b):
        both_have_a_size = a[2] and b[2]
        first, second = ((u[0], u[2] if both_have_a_size else 0, u[1]) for u in (a, b))
        return first > second

    def draw():
        ages = dice.sample(range(1, 99), 9)
        units = {
            n: (dice.randint(1, 2), age, dice.randint(0, 3))
            for n, age in zip("rstuvwxyz", ages, strict=True)
        }
        wins = {n: sum(precedes(u, other) for other in units.values()) for n, u in units.items()}
        return units, wins

    # There is no circle just if no two units precede equally many.
    units, wins = next(
        (u, w) for u, w in (draw() for _ in range(999)) if len(set(w.values())) == len(u)
    )
    objects = [
        pod(name, cpu, age=age, priority=priority)
        if cpu
        else group(name, {"priority": priority}, age=age)
        for name, (priority, age, cpu) in units.items()
    ]

    assert order_of(berth, DEFAULT, objects) == "".join(sorted(wins, key=wins.get, reverse=True))


def test_a_policy_for_kueue_can_list_the_orders(berth):
    configuration = {
        "apiVersion": "berth/v1",
        "kind": "Policy",
        "dialect": "kueue",
        "tiers": [{"plugins": ["FCFS"]}],
    }
    old, young = (kueue_objects.pending(name, "q", 1, second=i) for i, name in enumerate("xy"))
    young["metadata"]["annotations"] = debug("1")
    objects = [kueue_objects.flavor(), *kueue_objects.queue("q", 1), old, young]

    decisions = berth.decide(objects, *flags_for(berth, configuration))

    assert [key for key, d in decisions.items() if d["verdict"] == "VERDICT_ADMIT"] == ["ns/y"]


GODEL = sorting_by(DEFAULT)

test_placing = table(
    case(
        "a unit that fails holds up no other",
        GODEL,
        node("a", 2),
        group("big", {}, {}, {}, minimum=3, age=9),
        pod("x", 2),
        bound={"a": "x"},
    ),
    case(
        "a group takes what fits beyond its minimum",
        GODEL,
        node("a", 2),
        group("w", {}, {"cpu": 9}, {}, {}, age=9),
        pod("x"),
        bound={"a": "w-0 w-2"},
    ),
    case(
        "a group with too few pods is not in line",
        GODEL,
        node("a", 2),
        group("w", minimum=2, age=9),
        pod("x", 2),
        bound={"a": "x"},
    ),
    case(
        "pods that have a node count towards it",
        GODEL,
        node("a", 2),
        group("w", {}, {"nodeName": "a"}, minimum=2),
        bound={"a": "w-0"},
    ),
    case(
        "nobody is evicted",
        GODEL,
        node("a", 1),
        pod("r", nodeName="a", priority=1),
        pod("x", priority=999),
    ),
    case(
        "Volcano's policies can list the orders",
        policy("allocate", ["FCFS"]),
        node("a", 1),
        job("w"),
        job("x", age=1, marks=debug("1")),
        bound={"a": "x-0"},
    ),
)
