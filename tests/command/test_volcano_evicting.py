"""Volcano's actions preempt, reclaim and shuffle."""

from volcano_cases import (
    PORT,
    SSD,
    STEADY,
    WEB,
    ago,
    amounts,
    apart_from,
    budget,
    case,
    eviction,
    job,
    near,
    node,
    plugin,
    pods,
    policy,
    queue,
    running,
    stranger,
    table,
)

BY_RANK = policy("allocate, preempt", ["priority", "predicates"])
IN_GANGS = policy("allocate, preempt", ["priority", plugin("gang", enablePreemptable=False)])
URGENT = job("w", rank="high")
NEVER = {"preemptionPolicy": "Never"}
PREEMPTED = {
    "conditions": [
        {"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}
    ]
}


def urgent(*requests, **fields):
    return job("w", pods(1, *requests, **fields), rank="high")


def nominated(name, **fields):
    return urgent(status={"nominatedNodeName": name}, priority=5, **fields)


test_preempt = table(
    eviction(
        "it stops once the pod fits", BY_RANK, 3, running("r", 3), urgent(2), victims="r-1 r-2"
    ),
    eviction(
        "nobody goes unless all victims would do",
        BY_RANK,
        3,
        stranger("s", "a"),
        running("r", 2),
        urgent(3),
        victims="",
    ),
    eviction(
        "pods of other queues are no candidates",
        BY_RANK,
        1,
        queue("q"),
        running("r", queue="q"),
        URGENT,
        victims="",
    ),
    *(
        eviction(
            f"a pod marked {marks}", BY_RANK, 1, running("r", **marks), URGENT, victims=victims
        )
        for marks, victims in [
            ({"marks": STEADY}, ""),
            ({"labels": STEADY}, ""),
            ({"marks": {"volcano.sh/preemptable": "maybe"}}, ""),
            ({"marks": {"volcano.sh/preemptable": "T"}, "labels": STEADY}, "r-0"),
        ]
    ),
    eviction(
        "a pod that is bound and not yet running is a candidate",
        BY_RANK,
        1,
        running("r", status={"phase": "Pending"}),
        URGENT,
        victims="r-0",
    ),
    case(
        "one that is bound in this cycle is not",
        policy("allocate, preempt", [plugin("priority", enableJobOrder=False)]),
        node("a", 1),
        [job("first"), URGENT],
        bound={"a": "first-0"},
    ),
    eviction(
        "a pod whose policy is Never makes no attempt",
        BY_RANK,
        1,
        running("r"),
        urgent(**NEVER),
        victims="",
    ),
    eviction(
        "with no answer to Starving nobody evicts",
        policy("allocate, preempt", ["conformance"]),
        1,
        running("r"),
        URGENT,
        victims="",
    ),
    eviction(
        "a job that is not let in evicts nobody",
        policy("preempt, allocate", ["priority"]),
        1,
        running("r"),
        URGENT,
        victims="",
    ),
    case(
        "it may take no victim at all",
        policy("enqueue, preempt", ["priority"]),
        [node("a", 2), running("r"), URGENT],
        reserved={"a": "w-0"},
    ),
    eviction(
        "leaving pods count as room",
        BY_RANK,
        3,
        stranger("s", "a", leaving=True),
        running("r", 2),
        urgent(2),
        victims="r-1",
    ),
    case(
        "a pod that requests nothing evicts only its like",
        policy("allocate, backfill, preempt", ["priority", "predicates"]),
        [node("a", 4, slots=2), running("idle", cpu=0, rank="mid"), running("r"), urgent(0)],
        reserved={"a": "w-0"},
        evicted="idle-0",
    ),
    eviction(
        "it evicts until the pod is allowed",
        policy("allocate, preempt", ["priority", "capacity"]),
        8,
        [queue("default", capability=amounts(3)), running("r", 3), urgent(2)],
        victims="r-1 r-2",
    ),
    case(
        "a node's evictions are undone if the pod is still not allowed",
        policy("allocate, preempt", ["priority", "capacity"]),
        [node("a", 8), node("b", 8), queue("default", capability=amounts(3))],
        [running("r"), job("s", pods(2, on="b")), urgent(2)],
        reserved={"b": "w-0"},
        evicted="s-0 s-1",
    ),
    case(
        "the best score is visited first",
        policy("allocate, preempt", ["priority", "nodeorder"]),
        node("a", 1, taints=[{"key": "slow", "effect": "PreferNoSchedule"}]),
        [node("b", 1), running("r"), job("s", pods(on="b")), URGENT],
        reserved={"b": "w-0"},
        evicted="s-0",
    ),
    case(
        "a node with an incurable failure is not visited",
        BY_RANK,
        [node("a", 1), node("b", 1, labels=SSD), running("r"), job("s", pods(on="b"))],
        urgent(nodeSelector=SSD),
        reserved={"b": "w-0"},
        evicted="s-0",
    ),
    eviction(
        "required affinity is incurable",
        BY_RANK,
        1,
        running("r"),
        urgent(affinity=near("web")),
        victims="",
    ),
    *(
        eviction(
            f"a curable failure of {what} is not tested again",
            BY_RANK,
            2,
            [stranger("s", "a", labels=WEB, container=PORT), running("r"), urgent(**fields)],
            victims="r-0",
        )
        for what, fields in [
            ("ports", {"container": PORT}),
            ("anti-affinity", {"affinity": apart_from("web")}),
        ]
    ),
    eviction(
        "a gang that does not become viable evicts nobody",
        IN_GANGS,
        2,
        [stranger("s", "a"), running("r"), job("w", pods(2), minimum=2, rank="high")],
        victims="",
    ),
    case(
        "a pod that fails does not end the trial",
        IN_GANGS,
        [node("a", 2), running("r", 2), job("w", pods(cpu=9), pods(2), minimum=2, rank="high")],
        reserved={"a": "w-1 w-2"},
        evicted="r-0 r-1",
    ),
    eviction(
        "a job evicts only while it starves",
        IN_GANGS,
        3,
        running("r", 3),
        job("w", pods(3), rank="high"),
        victims="r-2",
    ),
    case(
        "a second job takes other victims",
        BY_RANK,
        [node("a", 2), running("r", 2), URGENT, job("x", rank="mid"), job("y", rank="low")],
        reserved={"a": "w-0 x-0"},
        evicted="r-0 r-1",
    ),
    eviction(
        "a job evicts its own lesser pods",
        BY_RANK,
        2,
        job("w", pods(priority=5), pods(on="a", priority=5), pods(on="a", priority=4)),
        victims="w-2",
    ),
    eviction(
        "within a job the first failure is the end",
        BY_RANK,
        2,
        job("w", pods(priority=9), pods(cpu=9, priority=8), pods(priority=7), pods(2, on="a")),
        victims="w-4",
    ),
    case(
        "and each success is kept, even if the gang is not viable",
        IN_GANGS,
        [node("a", 1), job("w", pods(2), minimum=2)],
        reserved={"a": "w-0"},
    ),
    eviction(
        "a pod waits for a nominated node that passes the predicates",
        BY_RANK,
        1,
        running("r"),
        nominated("a"),
        victims="",
    ),
    eviction(
        "but not for one that fails them incurably",
        BY_RANK,
        1,
        node("b", 1, unschedulable=True),
        running("r"),
        nominated("b"),
        victims="r-0",
    ),
    *(
        eviction(
            f"one that fails them curably, with {what} leaving",
            BY_RANK,
            1,
            running("r"),
            stranger("s", "a", 0, leaving=True, container=PORT, priority=priority, status=status),
            nominated("a", container=PORT),
            victims=victims,
        )
        for what, priority, status, victims in [
            ("a lesser victim", 4, PREEMPTED, ""),
            ("an equal victim", 5, PREEMPTED, "r-0"),
            ("a pod that is no victim", 4, {}, "r-0"),
        ]
    ),
)

# The node a fails the first pod of the role, and would take the second.
test_error_cache = table(
    *(
        case(
            f"{action}, {cached}",
            policy(
                f"enqueue, {action}",
                ["priority", "conformance", "predicates"],
                **{action: {"predicateErrorCacheEnable": cached}},
            ),
            [node("a", 1), node("b", 2, labels=SSD), queue("q")],
            job("r", pods(on="a"), pods(2, on="b"), queue=theirs),
            job("w", pods(role="r", nodeSelector=SSD), pods(role="r"), rank="high"),
            reserved=reserved,
            evicted=evicted,
        )
        for action, theirs in [("preempt", "default"), ("reclaim", "q")]
        for cached, reserved, evicted in [
            (True, {"b": "w-0 w-1"}, "r-1 r-2"),
            (False, {"a": "w-1", "b": "w-0"}, "r-0 r-2"),
        ]
    )
)

test_victim_order = table(
    eviction(
        "within a job it is the reverse of pod order",
        BY_RANK,
        2,
        job("r", pods(on="a", priority=1), pods(on="a", priority=2)),
        URGENT,
        victims="r-0",
    ),
    eviction(
        "within a queue the reverse of the plugins' job order",
        BY_RANK,
        2,
        running("r", rank="low", priority=9),
        running("s", rank="mid"),
        URGENT,
        victims="r-0",
    ),
    eviction(
        "and then of pod order, with no part for a job's age or name",
        BY_RANK,
        2,
        [job("r", pods(on="a", priority=1), age=9), job("s", pods(on="a", priority=2), age=1)],
        URGENT,
        victims="r-0",
    ),
    eviction(
        "between queues the reverse of queue order",
        policy("allocate, reclaim", ["priority", "conformance"]),
        2,
        [queue("p", age=1), queue("q", age=9), running("r", queue="p", rank="high")],
        [running("s", queue="q"), job("w")],
        victims="r-0",
    ),
)


def trying(*tier, **arguments):
    arguments = {"enableTopologyAwarePreemption": True, "minCandidateNodesAbsolute": 9} | arguments
    return policy("allocate, preempt", ["priority", *(tier or ["predicates"])], preempt=arguments)


def choice(title, on_a, on_b, winner, configuration=None):
    """Between two full nodes. Each victim is (priority, minutes since its start)."""

    def victims(name, specs):
        cpu = 6 // len(specs)
        return job(
            name,
            *(pods(1, cpu, on=name, priority=p, status={"startTime": ago(m)}) for p, m in specs),
        )

    count = len({"a": on_a, "b": on_b}[winner])
    return case(
        title,
        configuration or trying(),
        [node("a", 6), node("b", 6), victims("a", on_a), victims("b", on_b), urgent(6)],
        reserved={winner: "w-0"},
        evicted=" ".join(f"{winner}-{i}" for i in range(count)),
    )


LOWEST = -(2**31)
SMALL_THEN_LARGE = [running("large", cpu=3, rank="mid"), running("small", rank="low"), urgent(3)]
SHUNNED = [running("r"), running("web", rank="mid", labels=WEB), urgent(affinity=apart_from("web"))]

test_preempt_with_trials = table(
    eviction(
        "without them a needless victim goes too",
        BY_RANK,
        4,
        SMALL_THEN_LARGE,
        victims="large-0 small-0",
    ),
    eviction("with them it is offered back", trying(), 4, SMALL_THEN_LARGE, victims="large-0"),
    eviction("without them a shunned pod stays", BY_RANK, 2, SHUNNED, victims="r-0"),
    eviction("with them it goes", trying(), 2, SHUNNED, victims="web-0"),
    eviction(
        "a node is dropped if affinity still fails",
        trying(),
        2,
        stranger("s", "a", labels=WEB),
        running("r"),
        urgent(affinity=apart_from("web")),
        victims="",
    ),
    eviction(
        "or if it evicts the pod that the claimant must be near",
        trying(),
        2,
        running("r", labels=WEB),
        running("s", rank="mid"),
        urgent(affinity=near("web")),
        victims="",
    ),
    eviction(
        "a node left with no victim is dropped",
        trying(),
        3,
        stranger("s", "a", container=PORT),
        running("r"),
        urgent(container=PORT),
        victims="",
    ),
    *(
        eviction(
            f"predicates with {switches}",
            trying(plugin("predicates", **switches)),
            2,
            SHUNNED,
            victims=victims,
        )
        for switches, victims in [
            ({"enablePreemptable": False}, "web-0"),
            ({"enabledAllocatable": False}, "web-0"),
            ({"enablePreemptable": False, "enabledAllocatable": False}, ""),
        ]
    ),
    *(
        eviction(
            f"{name} with {switches}",
            trying(plugin(name, **switches)),
            1,
            running("r"),
            URGENT,
            victims=victims,
        )
        for name in ["proportion", "capacity"]
        for switches, victims in [
            ({}, "r-0"),
            ({"enablePredicate": False}, ""),
            (
                {"enablePredicate": False, "enablePreemptable": False, "enabledAllocatable": False},
                "r-0",
            ),
        ]
    ),
    choice("the lowest top priority wins", [(3, 1)], [(2, 1), (2, 1)], "b"),
    choice("then the lowest sum", [(3, 1), (2, 1)], [(3, 1), (1, 1)], "b"),
    choice("in which each victim counts 2^31 more", [(3, 1), (-9, 1)], [(3, 1)], "b"),
    choice("then the fewest victims", [(3, 1), (LOWEST, 1)], [(3, 9)], "b"),
    choice("then the latest start among the top priority", [(3, 5), (1, 1)], [(3, 4), (1, 9)], "b"),
    choice("of which the earliest counts", [(3, 1), (3, 9)], [(3, 5), (3, 6)], "b"),
    *(
        choice(f"nodes are collected by {limits}", [(3, 1)], [(2, 1)], winner, trying(**limits))
        for limits, winner in [
            ({"minCandidateNodesAbsolute": 1}, "a"),
            ({"minCandidateNodesAbsolute": 1, "minCandidateNodesPercentage": 100}, "b"),
            ({"maxCandidateNodesAbsolute": 1}, "a"),
        ]
    ),
)

FREELY = policy("allocate, reclaim", ["priority", "conformance", "predicates"])
OTHER = queue("q")

test_reclaim = table(
    eviction(
        "priority protects nobody, and only orders",
        FREELY,
        2,
        OTHER,
        running("r", queue="q", rank="mid"),
        running("s", queue="q", rank="high"),
        job("w"),
        victims="r-0",
    ),
    eviction(
        "pods of the same queue are no candidates", FREELY, 1, running("r"), URGENT, victims=""
    ),
    eviction(
        "nor those of a queue that is not reclaimable",
        FREELY,
        1,
        queue("q", reclaimable=False),
        running("r", queue="q"),
        URGENT,
        victims="",
    ),
    *(
        eviction(
            f"nor a pod with {fields}",
            FREELY,
            1,
            OTHER,
            running("r", queue="q", **fields),
            URGENT,
            victims="",
        )
        for fields in [{"marks": STEADY}, {"status": {"phase": "Pending"}}]
    ),
    case(
        "a pod whose policy is Never is skipped",
        FREELY,
        [node("a", 2), OTHER, running("r", 2, queue="q"), job("w", pods(**NEVER), pods())],
        reserved={"a": "w-1"},
        evicted="r-1",
    ),
    case(
        "a node with no candidate is skipped even if it has room",
        policy("enqueue, reclaim", ["priority", "conformance"]),
        [node("a", 8), node("b", 1), OTHER, job("r", pods(on="b"), queue="q"), job("w")],
        reserved={"b": "w-0"},
        evicted="r-0",
    ),
    case(
        "one with a candidate and room is taken with no victim",
        policy("enqueue, reclaim", ["priority"]),
        [node("a", 8), OTHER, running("r", queue="q"), job("w")],
        reserved={"a": "w-0"},
    ),
    case(
        "a node with an incurable failure, or too few victims, is passed",
        FREELY,
        [node("a", 2), node("b", 1, labels=SSD), node("c", 2, labels=SSD), OTHER],
        job("r", pods(2, on="a"), pods(on="b"), pods(2, on="c"), queue="q"),
        urgent(2, nodeSelector=SSD),
        reserved={"c": "w-0"},
        evicted="r-3 r-4",
    ),
    case(
        "all starving jobs of a queue get a trial, which must end viable",
        policy("allocate, reclaim", ["gang"]),
        [node("a", 3), OTHER, running("r", 3, queue="q")],
        [job("big", pods(3), minimum=3), job("w"), job("x")],
        reserved={"a": "w-0 x-0"},
        evicted="r-1 r-2",
    ),
    eviction(
        "Allowed is not asked",
        policy("enqueue, reclaim", ["priority", plugin("capacity", enablePreemptive=False)]),
        2,
        [queue("default", capability=amounts(1)), OTHER, running("r", 2, queue="q"), urgent(2)],
        victims="r-0 r-1",
    ),
    eviction(
        "an overused queue is passed over",
        policy(
            "enqueue, reclaim",
            [
                "priority",
                "conformance",
                plugin("proportion", enablePreemptive=False, enableReclaimable=False),
            ],
        ),
        2,
        queue("default", capability={"cpu": 1, "pods": 1}),
        [OTHER, running("r", queue="q"), running("s"), URGENT],
        victims="",
    ),
)

SHUFFLING = policy("shuffle", ["pdb"])
AFTER_HOURS = plugin("tdm", {"tdm.revocable-zone.z": "10:00-11:00"})
LENT = node("lent", 8, labels={"volcano.sh/revocable-zone": "z"})
TWO_WAYS = [node("a", 8), LENT, running("r", labels=WEB), job("s", pods(on="lent"))]

test_shuffle = table(
    case(
        "it shows only running pods of jobs, evictable or not",
        SHUFFLING,
        [node("a", 8), stranger("s", "a", labels=WEB), running("r", labels=WEB, marks=STEADY)],
        running("starting", labels=WEB, status={"phase": "Pending"}),
        running("going", labels=WEB, leaving=True),
        evicted="r-0",
    ),
    case(
        "pdb names every pod within its budget",
        SHUFFLING,
        [node("a", 8), running("r", 3, labels=WEB), budget(2, {"matchLabels": WEB})],
        evicted="r-1 r-2",
    ),
    case(
        "a tier names the union",
        policy("shuffle", ["pdb", AFTER_HOURS]),
        TWO_WAYS,
        evicted="r-0 s-0",
    ),
    case(
        "and hides later tiers", policy("shuffle", [AFTER_HOURS], ["pdb"]), TWO_WAYS, evicted="s-0"
    ),
    case("unless it names nobody", policy("shuffle", ["tdm"], ["pdb"]), TWO_WAYS, evicted="r-0"),
    case(
        "later actions may reserve the room",
        policy("shuffle, allocate", ["pdb"]),
        [node("a", 1), running("r", labels=WEB), job("w")],
        reserved={"a": "w-0"},
        evicted="r-0",
    ),
)
