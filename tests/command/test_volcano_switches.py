"""Each of Volcano's switches changes a decision, and has the default that Volcano gives it."""

import pytest
import yaml
from volcano_cases import (
    SSD,
    WEB,
    Outcome,
    amounts,
    flags_for,
    job,
    node,
    play,
    plugin,
    pods,
    policy,
    queue,
    running,
    stranger,
)

NOTHING = Outcome()
EVICTS = Outcome(reserved={"a": "w-0"}, evicted="r-0")
ONE_CPU = node("a", 1)
SHORT_GANG = [ONE_CPU, job("w", pods(2), minimum=2)]
OUTRANKED = [ONE_CPU, running("r"), job("w", rank="high")]


def binds(names, on="a"):
    return Outcome(bound={on: names})


def row(switch, owner, actions, objects, *, on, off, beside=(), fixed=None):
    """The switch is the owner's, which has the `fixed` ones too, and the others `beside` it."""

    def configuration(switches):
        return policy(actions, [plugin(owner, **(fixed or {}), **switches), *beside])

    return pytest.param(switch, configuration, objects, on, off, id=switch)


SWITCHES = [
    row(
        "enableQueueOrder",
        "capacity",
        "allocate",
        [ONE_CPU, queue("q", priority=1), job("w"), job("x", queue="q")],
        on=binds("x-0"),
        off=binds("w-0"),
    ),
    row(
        "enableJobOrder",
        "priority",
        "allocate",
        [ONE_CPU, job("w"), job("x", rank="high")],
        on=binds("x-0"),
        off=binds("w-0"),
    ),
    row(
        "enableTaskOrder",
        "priority",
        "allocate",
        [ONE_CPU, job("w", pods(), pods(priority=2))],
        on=binds("w-1"),
        off=binds("w-0"),
    ),
    row(
        "enableJobEnqueued",
        "overcommit",
        "enqueue, allocate",
        [ONE_CPU, job("w", minResources=amounts(2))],
        on=NOTHING,
        off=binds("w-0"),
    ),
    row("enableJobReady", "gang", "allocate", SHORT_GANG, on=NOTHING, off=binds("w-0")),
    row(
        "enableJobPipelined",
        "gang",
        "allocate",
        [SHORT_GANG, job("x")],
        on=binds("x-0"),
        off=NOTHING,
    ),
    row("enableJobStarving", "priority", "allocate, preempt", OUTRANKED, on=EVICTS, off=NOTHING),
    row(
        "enabledOverused",
        "proportion",
        "allocate",
        [node("a", 2), queue("default", capability={"cpu": 1, "pods": 1}), running("r"), job("w")],
        fixed={"enabledAllocatable": False},
        on=NOTHING,
        off=binds("w-0"),
    ),
    row(
        "enabledAllocatable",
        "capacity",
        "allocate",
        [node("a", 2), queue("default", capability=amounts(1)), job("w", pods(2))],
        on=binds("w-0"),
        off=binds("w-0 w-1"),
    ),
    row(
        "enablePreemptive",
        "capacity",
        "allocate, reclaim",
        [ONE_CPU, queue("q"), running("r", queue="q"), job("w")],
        beside=["priority"],
        on=NOTHING,
        off=EVICTS,
    ),
    row(
        "enablePreemptable",
        "gang",
        "allocate, preempt",
        OUTRANKED,
        beside=["priority"],
        on=NOTHING,
        off=EVICTS,
    ),
    row(
        "enableReclaimable",
        "gang",
        "allocate, reclaim",
        [ONE_CPU, queue("q"), running("r", queue="q"), job("w")],
        beside=["conformance"],
        on=NOTHING,
        off=EVICTS,
    ),
    row(
        "enabledVictim",
        "pdb",
        "shuffle",
        [ONE_CPU, running("r", labels=WEB)],
        on=Outcome(evicted="r-0"),
        off=NOTHING,
    ),
    row(
        "enablePredicate",
        "predicates",
        "allocate",
        [ONE_CPU, job("w", pods(nodeSelector=SSD))],
        on=NOTHING,
        off=binds("w-0"),
    ),
    row(
        "enableNodeOrder",
        "binpack",
        "allocate",
        [node("a", 2), node("b", 2), stranger("s", "b"), job("w")],
        on=binds("w-0", on="b"),
        off=binds("w-0"),
    ),
    row(
        "enableHierarchy",
        "capacity",
        "allocate",
        [
            node("a", 2),
            queue("top", capability=amounts(1)),
            queue("default", parent="top"),
            job("w", pods(2)),
        ],
        on=binds("w-0"),
        off=binds("w-0 w-1"),
    ),
]
UNANSWERED = {
    "enableBestNode",
    "enableTargetJob",
    "enableReservedNodes",
    "EnabledClusterOrder",
    "enabledSubJobReady",
    "enabledSubJobPipelined",
    "enabledSubJobOrder",
    "enabledHyperNodeOrder",
    "enabledHyperNodeGradient",
}


@pytest.mark.parametrize(("switch", "configuration", "objects", "on", "off"), SWITCHES)
def test_flipping_a_switch_changes_a_decision(berth, switch, configuration, objects, on, off):
    default = off if switch == "enableHierarchy" else on

    assert on != off
    assert play(berth, configuration({switch: True}), objects) == on
    assert play(berth, configuration({switch: False}), objects) == off
    assert play(berth, configuration({}), objects) == default
    assert play(berth, configuration(dict.fromkeys(UNANSWERED, False)), objects) == default


def test_the_table_has_every_switch_that_a_plugin_answers(berth):
    flags = flags_for(berth, policy("allocate", ["gang"]))

    shown = yaml.safe_load(berth.run("policy", "show", *flags).stdout)

    switches = shown["tiers"][0]["plugins"][0].keys() - {"name", "arguments"}
    assert switches == {entry.id for entry in SWITCHES} | UNANSWERED
