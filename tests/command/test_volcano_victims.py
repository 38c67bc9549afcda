"""The plugins that spare pods from eviction, and how tiers combine their answers."""

from volcano_cases import (
    DAY,
    WEB,
    ago,
    budget,
    eviction,
    job,
    plugin,
    pods,
    policy,
    queue,
    running,
    table,
)

URGENT = job("w", rank="high")
SYSTEM = {"priorityClassName": "system-node-critical"}
# These two only make the claimant starve.
HUNGER = plugin("priority", enablePreemptable=False)
GANG_HUNGER = plugin("gang", enablePreemptable=False, enableReclaimable=False)


def preempting(*tiers):
    return policy("allocate, preempt", *tiers)


def both_ways(title, name, cpu, objects, victims):
    """The plugin answers alike for preempt and, between queues, for reclaim."""
    return [
        eviction(
            f"{title}, in {action}",
            policy(f"allocate, {action}", [HUNGER, name]),
            cpu,
            [queue("q"), objects, job("w", pods(cpu=max(1, len(victims.split()))), queue=own)],
            victims=victims,
        )
        for action, own in [("preempt", "default"), ("reclaim", "q")]
    ]


test_priority = table(
    *(
        eviction(
            f"a {rank} job against a mid one",
            preempting(["priority"]),
            1,
            running("r", rank="mid", priority=99),
            job("w", rank=rank),
            victims=victims,
        )
        for rank, victims in [("high", "r-0"), ("mid", "")]
    ),
    eviction(
        "a pod of its own job must be strictly lower",
        preempting(["priority"]),
        1,
        job("w", pods(), pods(on="a")),
        victims="",
    ),
    eviction(
        "a job starves beyond its minimum",
        preempting(["priority"]),
        2,
        running("r"),
        job("w", pods(), pods(on="a"), rank="high"),
        victims="r-0",
    ),
)

test_gang = table(
    *both_ways(
        "a job at its minimum is never broken up", "gang", 2, running("r", 2, minimum=2), ""
    ),
    *both_ways("the first P - m candidates go", "gang", 3, running("r", 3), "r-1 r-2"),
    eviction(
        "and no more",
        preempting(["gang"]),
        3,
        running("r", 3, minimum=2),
        job("w", pods(cpu=2)),
        victims="",
    ),
    *both_ways(
        "pods that succeeded count",
        "gang",
        1,
        job("r", pods(on="a"), pods(on="a", status={"phase": "Succeeded"})),
        "r-0",
    ),
    eviction(
        "without it the rest of the victim's gang stays",
        preempting(["priority", GANG_HUNGER]),
        2,
        running("r", 2, minimum=2),
        URGENT,
        victims="r-1",
    ),
    eviction(
        "a job with its minimum does not starve",
        preempting(["gang"]),
        3,
        running("r", 2),
        job("w", pods(), pods(on="a")),
        victims="",
    ),
)

test_conformance = table(
    *both_ways(
        "the system's pods stay",
        "conformance",
        4,
        [
            running("r"),
            job("s", pods(on="a"), ns="kube-system"),
            running("t", **SYSTEM, priority=0),
            running("u", priorityClassName="system-cluster-critical", priority=0),
        ],
        "r-0",
    )
)

BY_SHARE = preempting([HUNGER, "drf"])

test_drf = table(
    eviction(
        "a victim's job may be left with the claimant's share",
        BY_SHARE,
        4,
        running("r", 2, cpu=2),
        job("w", pods(cpu=2)),
        victims="r-1",
    ),
    eviction("but not with less", BY_SHARE, 4, running("r", 4), job("w", pods(cpu=3)), victims=""),
    eviction(
        "a candidate that is spared is taken off too",
        BY_SHARE,
        8,
        job("r", pods(cpu=2, on="a"), pods(cpu=5, on="a")),
        job("w", pods(cpu=3)),
        victims="",
    ),
    eviction(
        "the claimant's share includes what it has",
        BY_SHARE,
        5,
        [running("r", 3), job("w", pods(), pods(2, on="a"))],
        victims="",
    ),
    eviction(
        "the dominant resource counts",
        BY_SHARE,
        2,
        running("r", 2),
        job("w", pods(memory=33)),
        victims="",
    ),
    eviction(
        "without hierarchy it has no say in reclaim",
        policy("allocate, reclaim", [HUNGER, "drf"]),
        4,
        queue("q"),
        running("r", 4, queue="q"),
        job("w"),
        victims="",
    ),
)

COOLDOWN = "volcano.sh/cooldown-time"


def cooling(minutes, phase="Running", **fields):
    condition = {"type": "PodScheduled", "status": "True", "lastTransitionTime": ago(minutes)}
    return running("r", status={"phase": phase, "conditions": [condition]}, **fields)


test_cdp = table(
    *both_ways("a pod in its cooldown stays", "cdp", 1, cooling(9, labels={COOLDOWN: "10m"}), ""),
    *both_ways("at its end it goes", "cdp", 1, cooling(10, labels={COOLDOWN: "10m"}), "r-0"),
    *(
        eviction(title, preempting([HUNGER, "cdp"]), 1, victim, URGENT, victims=victims)
        for title, victim, victims in [
            ("an annotation serves too", cooling(DAY, marks={COOLDOWN: "24h0m0.5s"}), ""),
            (
                "the label comes first",
                cooling(9, labels={COOLDOWN: "1m"}, marks={COOLDOWN: "1h"}),
                "r-0",
            ),
            ("a time with no unit is none", cooling(0, labels={COOLDOWN: "600"}), "r-0"),
            ("only running pods cool down", cooling(0, "Pending", labels={COOLDOWN: "1h"}), "r-0"),
            ("and only with the condition", running("r", labels={COOLDOWN: "999h"}), "r-0"),
        ]
    ),
)

ALL_WEB = {"matchLabels": WEB}
ONE_WEB = running("r", labels=WEB)

test_pdb = table(
    *both_ways("a budget of 0 spares", "pdb", 1, [ONE_WEB, budget(0, ALL_WEB)], ""),
    *both_ways(
        "a budget is counted down",
        "pdb",
        3,
        [running("r", 3, labels=WEB), budget(2, ALL_WEB)],
        "r-1 r-2",
    ),
    *(
        eviction(title, preempting([HUNGER, "pdb"]), 1, objects, URGENT, victims=victims)
        for title, objects, victims in [
            ("every matching budget counts", [ONE_WEB, budget(0, ALL_WEB), budget(5, ALL_WEB)], ""),
            ("an empty selector matches nothing", [ONE_WEB, budget(0, {})], "r-0"),
            (
                "nor does one for other pods",
                [ONE_WEB, budget(0, {"matchLabels": {"app": "db"}})],
                "r-0",
            ),
            ("nor one of another namespace", [ONE_WEB, budget(0, ALL_WEB, ns="other")], "r-0"),
            (
                "disrupted pods are free",
                [ONE_WEB, budget(0, ALL_WEB, disruptedPods={"r-0": ago(1)})],
                "r-0",
            ),
            ("a pod with no labels is never a victim", running("r"), ""),
        ]
    ),
    eviction(
        "pods beyond the budget stay",
        preempting([HUNGER, "pdb"]),
        2,
        running("r", 2, labels=WEB),
        budget(1, ALL_WEB),
        job("w", pods(cpu=2)),
        victims="",
    ),
)

# priority yields only the first, conformance only the second, and cdp both.
DISJOINT = [running("lesser", **SYSTEM), running("peer", rank="high"), URGENT]

test_tiers = table(
    eviction(
        "a tier yields what its plugins have in common",
        preempting(["priority", "conformance"]),
        3,
        DISJOINT,
        running("r", rank="mid"),
        victims="r-0",
    ),
    eviction(
        "which may be nothing", preempting(["priority", "conformance"]), 2, DISJOINT, victims=""
    ),
    eviction(
        "the next subset then replaces the empty intersection",
        preempting(["priority", "conformance", "cdp"]),
        2,
        DISJOINT,
        victims="lesser-0",
    ),
    eviction(
        "but an empty subset ends the tier",
        preempting(["priority", "cdp"]),
        1,
        running("r", rank="high"),
        URGENT,
        victims="",
    ),
    eviction(
        "a tier that ends empty is no veto",
        preempting(["priority"], ["cdp"]),
        1,
        running("r", rank="high"),
        URGENT,
        victims="r-0",
    ),
    eviction(
        "one that yields any hides the later ones",
        preempting(["priority"], ["conformance"]),
        2,
        DISJOINT,
        victims="lesser-0",
    ),
    eviction(
        "even if that is not enough",
        preempting(["priority"], ["cdp"]),
        2,
        DISJOINT[:2],
        job("w", pods(cpu=2), rank="high"),
        victims="",
    ),
    *(
        eviction(
            f"a job at its minimum starves by {title}",
            preempting(*tiers),
            2,
            running("r"),
            job("w", pods(), pods(on="a"), rank="high"),
            victims=victims,
        )
        for title, tiers, victims in [
            ("the first tier that answers", [["cdp"], ["priority"], [GANG_HUNGER]], "r-0"),
            ("all of that tier", [["priority", GANG_HUNGER]], ""),
        ]
    ),
)
