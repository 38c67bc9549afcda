"""Volcano's actions that evict nobody, and the orders in which they work."""

from volcano_cases import (
    SSD,
    ago,
    amounts,
    case,
    contest,
    job,
    node,
    plugin,
    pods,
    policy,
    queue,
    stranger,
    table,
)

BARE = policy("allocate", [])
GANGS = policy("allocate", ["gang"])
# Every job is overdue, so a gang that is not ready keeps the room that its turn has taken.
KEEPING = policy("allocate", [plugin("sla", {"sla-waiting-time": "1m"})], ["gang"])
GATED = policy("enqueue, allocate", ["overcommit"])
FILLING = policy("allocate, backfill", ["gang", "predicates"])
GATES = [{"name": "hold"}]

test_enqueue = table(
    case(
        "a job with no minResources passes unasked",
        policy("enqueue, allocate", [plugin("proportion", enabledAllocatable=False)]),
        node("a", 4),
        queue("shut", "Closed"),
        job("asked", queue="shut", minResources=amounts(1)),
        job("empty", queue="shut", minResources={}),
        job("unasked", queue="shut"),
        bound={"a": "unasked-0"},
    ),
    case(
        "a refusal blocks no other job",
        GATED,
        node("a", 4),
        job("big", minResources=amounts(9)),
        job("small", minResources=amounts(1)),
        bound={"a": "small-0"},
    ),
    *(
        case(
            f"a job that is {phase} is past the gate",
            GATED,
            node("a", 4),
            job("w", phase=phase, minResources=amounts(9)),
            bound={"a": "w-0"},
        )
        for phase in ["Inqueue", "Running", "Unknown", "Completed"]
    ),
    case(
        "jobs are asked in their order",
        policy("enqueue, allocate", ["priority", "overcommit"]),
        node("a", 4),
        job("early", minResources=amounts(3)),
        job("urgent", rank="high", minResources=amounts(3)),
        bound={"a": "urgent-0"},
    ),
    case(
        "the first queue is emptied before the next is asked",
        GATED,
        node("a", 4),
        [queue("first"), queue("second")],
        job("old", queue="second", age=9, minResources=amounts(2)),
        [job(name, queue="first", age=1, minResources=amounts(2)) for name in ["x", "y"]],
        bound={"a": "x-0 y-0"},
    ),
    case(
        "without it allocate passes every job",
        policy("allocate", ["overcommit"]),
        node("a", 4),
        job("w", minResources=amounts(9)),
        bound={"a": "w-0"},
    ),
    case(
        "actions before that allocate still see them as Pending",
        policy("backfill, allocate", []),
        node("a", 4),
        job("inside", pods(cpu=0), phase="Inqueue"),
        job("outside", pods(cpu=0)),
        bound={"a": "inside-0"},
    ),
    case(
        "listed after allocate it is too late for this cycle",
        policy("allocate, enqueue", []),
        node("a", 4),
        job("inside", phase="Inqueue"),
        job("outside"),
        bound={"a": "inside-0"},
    ),
)

test_allocate = table(
    case(
        "a job that does not fit holds nobody back",
        GANGS,
        node("a", 2),
        job("big", pods(3), minimum=3),
        job("small", pods(2), minimum=2),
        bound={"a": "small-0 small-1"},
    ),
    case(
        "a gang takes its minimum in a turn and then one pod a turn",
        policy("allocate", ["drf", "gang"]),
        node("a", 7),
        job("x", pods(6), minimum=3),
        job("y", pods(6)),
        bound={"a": "x-0 x-1 x-2 x-3 y-0 y-1 y-2"},
    ),
    case(
        "a pod that is not allowed is skipped",
        policy("allocate", ["gang", "capacity"]),
        node("a", 8),
        queue("q", capability=amounts(2)),
        job("w", pods(cpu=3, role="r"), pods(role="r"), queue="q"),
        bound={"a": "w-1"},
    ),
    case(
        "a role that found no node is not tried again",
        policy("allocate", ["gang"], allocate={"predicateErrorCacheEnable": False}),
        node("a", 2),
        job("w", pods(cpu=3, role="r"), pods(role="r"), pods(role="other")),
        bound={"a": "w-2"},
    ),
    case(
        "the empty role is tried again",
        GANGS,
        node("a", 2),
        job("w", pods(cpu=3), pods()),
        bound={"a": "w-1"},
    ),
    case(
        "a failure ends the turn if all pods are needed",
        KEEPING,
        node("a", 3),
        job("w", pods(), pods(cpu=9), pods(), minimum=3),
        job("x", pods(3)),
        bound={"a": "x-0 x-1"},
    ),
    case(
        "or if the failed role is below its minimum",
        KEEPING,
        node("a", 4),
        job("w", pods(), pods(cpu=9, role="ps"), pods(2), minimum=3, minTaskMember={"ps": 1}),
        job("x", pods(4)),
        bound={"a": "x-0 x-1 x-2"},
    ),
    case(
        "but not if that role has its minimum",
        GANGS,
        node("a", 4),
        job(
            "w",
            [pods(role="ps"), pods(cpu=9, role="ps"), pods(role="r")],
            minimum=2,
            minTaskMember={"ps": 1},
        ),
        bound={"a": "w-0 w-2"},
    ),
    case(
        "other roles stand in where the role minima exceed the job's",
        GANGS,
        node("a", 4),
        job(
            "w",
            [pods(cpu=9, role="ps"), pods(2, role="r")],
            minimum=2,
            minTaskMember={"ps": 1, "r": 2},
        ),
        bound={"a": "w-1 w-2"},
    ),
    case(
        "but then a failure in the empty role writes all of it off",
        GANGS,
        node("a", 4),
        job("w", pods(cpu=9), pods(2), minimum=2, minTaskMember={"": 3}),
    ),
    case(
        "a feasible nominated node is the only choice",
        policy("allocate", ["nodeorder"]),
        [node("a", 64), node("b", 1), stranger("s", "b", 1, leaving=True)],
        job("w", pods(status={"nominatedNodeName": "b"})),
        reserved={"b": "w-0"},
    ),
    case(
        "one that is not feasible is ignored",
        BARE,
        [node("a", 1), node("b", 2)],
        job("w", pods(cpu=2, status={"nominatedNodeName": "a"})),
        bound={"b": "w-0"},
    ),
    case(
        "idle room beats a better score",
        policy("allocate", ["binpack"]),
        [node("a", 2), node("b", 64), stranger("s", "a", 2, leaving=True)],
        job("w"),
        bound={"b": "w-0"},
    ),
    case(
        "a gang that is only viable binds nothing and keeps its room",
        GANGS,
        [node("a", 1), node("b", 1), stranger("s", "b", 1, leaving=True)],
        job("w", pods(2), minimum=2),
        job("x"),
        reserved={"a": "w-0", "b": "w-1"},
    ),
    case(
        "room that is reserved is not promised twice",
        GANGS,
        [node("a", 3), stranger("s", "a", 3, leaving=True)],
        [job("w", pods(cpu=2)), job("x", pods(cpu=2)), job("y")],
        reserved={"a": "w-0 y-0"},
    ),
    case(
        "a gated pod is never placed",
        GANGS,
        node("a", 4),
        job("w", pods(schedulingGates=GATES), pods()),
        bound={"a": "w-1"},
    ),
    case(
        "a pod takes one of the node's pods",
        BARE,
        [node("a", 8, slots=0), node("b", 8, slots=2), stranger("s", "b", 0)],
        job("w", pods(2)),
        bound={"b": "w-0"},
    ),
    case(
        "pods that have ended take no room, and those not yet running do",
        BARE,
        node("a", 2),
        [stranger(p.lower(), "a", status={"phase": p}) for p in ["Succeeded", "Failed", "Pending"]],
        job("w", pods(2)),
        bound={"a": "w-0"},
    ),
    case(
        "a resource without a slash in its name is dropped",
        BARE,
        node("a", 2),
        job("w", pods(container={"resources": {"requests": {"cpu": 1, "widgets": 1}}})),
        job("x", pods(container={"resources": {"requests": {"cpu": 1, "a.io/widgets": 1}}})),
        bound={"a": "w-0"},
    ),
    *(
        case(
            f"with the error cache {cached}, a node that failed a pod of the role {role!r}",
            policy(
                "allocate", ["gang", "predicates"], allocate={"predicateErrorCacheEnable": cached}
            ),
            [node("a", 4), node("b", 4, labels=SSD)],
            job("w", pods(role=role, nodeSelector=SSD), pods(role=role), minimum=2),
            bound=bound,
        )
        for cached, role, bound in [
            (True, "r", {"b": "w-0 w-1"}),
            (True, "", {"a": "w-1", "b": "w-0"}),
            (False, "r", {"a": "w-1", "b": "w-0"}),
        ]
    ),
)

test_backfill = table(
    case(
        "allocate leaves pods that request nothing",
        GANGS,
        node("a", 4),
        job("w", pods(cpu=0), pods()),
        bound={"a": "w-1"},
    ),
    case(
        "it takes only those",
        policy("enqueue, backfill", []),
        node("a", 4),
        job("w", pods(cpu=0), pods()),
        bound={"a": "w-0"},
    ),
    case(
        "it tests neither queue nor room",
        policy("enqueue, backfill", ["proportion"]),
        node("a", 4, slots=0),
        queue("shut", "Closed"),
        job("w", pods(cpu=0), queue="shut"),
        bound={"a": "w-0"},
    ),
    case(
        "it takes the best score that passes the predicates",
        policy("enqueue, backfill", ["predicates", "nodeorder"]),
        [node("a", 1, labels=SSD), node("b", 8, labels=SSD), node("c", 64)],
        job("w", pods(cpu=0, nodeSelector=SSD)),
        bound={"b": "w-0"},
    ),
    case(
        "it goes by queue, job and pod order",
        policy("enqueue, backfill", ["priority", "predicates", "capacity"]),
        node("a", 4, slots=1),
        queue("vip", priority=1),
        job("w", pods(cpu=0), rank="high"),
        job("x", pods(cpu=0), queue="vip"),
        job("y", pods(cpu=0), pods(cpu=0, priority=2), queue="vip", rank="low"),
        bound={"a": "y-1"},
    ),
    case(
        "it binds nothing of a job that is not ready",
        FILLING,
        node("a", 4),
        job("w", pods(cpu=9), pods(cpu=0), minimum=2),
        job("x", pods(cpu=1), pods(cpu=0), minimum=2),
        bound={"a": "x-0 x-1"},
    ),
    case(
        "a gang is bound in part if its pod that requests nothing finds no node",
        FILLING,
        node("a", 4),
        job("w", pods(), pods(cpu=0, nodeSelector=SSD), minimum=2),
        bound={"a": "w-0"},
    ),
    case(
        "it places a pod that preempt has reserved",
        policy("enqueue, preempt, backfill", ["priority"]),
        node("a", 4),
        job("w", pods(cpu=0)),
        bound={"a": "w-0"},
    ),
    *(
        case(
            f"with the error cache {cached}",
            policy(
                "enqueue, backfill", ["predicates"], backfill={"predicateErrorCacheEnable": cached}
            ),
            [node("a", 4), node("b", 4, labels=SSD)],
            job("w", pods(cpu=0, role="r", nodeSelector=SSD), pods(cpu=0, role="r")),
            bound=bound,
        )
        for cached, bound in [(True, {"b": "w-0 w-1"}), (False, {"a": "w-1", "b": "w-0"})]
    ),
)


def named(name, uid, age=60):
    return pods(metadata={"name": name, "uid": uid, "creationTimestamp": ago(age)})


test_orders = table(
    contest(
        "the older queue goes first",
        BARE,
        [queue("p", age=1), queue("q", age=2), job("w", queue="p"), job("x", queue="q")],
        winner="x-0",
    ),
    contest(
        "then the first by name",
        BARE,
        [queue("q"), queue("p"), job("w", queue="q"), job("x", queue="p")],
        winner="x-0",
    ),
    contest("the older job goes first", BARE, job("w", age=1), job("x", age=2), winner="x-0"),
    contest(
        "then the bytes of namespace/name",
        BARE,
        [job("w", ns="team"), job("x", ns="team-b")],
        winner="x-0",
    ),
    contest(
        "the first plugin that tells two apart decides",
        policy("allocate", ["gang"], ["sla"], ["priority"]),
        [job("w", rank="high"), job("x", marks={"sla-waiting-time": "99h"})],
        winner="x-0",
    ),
    contest(
        "the pod with the lower index goes first",
        BARE,
        job("w", named("w-r-10", "1", age=99), named("w-r-9", "2")),
        winner="w-r-9",
    ),
    contest(
        "a name with one hyphen has no index, and the older pod goes first",
        BARE,
        job("w", named("w-1", "1"), named("w-2", "2", age=99)),
        winner="w-2",
    ),
    contest(
        "an index counts only if both have one, and at last the UID decides",
        BARE,
        job("w", named("w-r-1", "2"), named("w-r-2x", "1")),
        winner="w-r-2x",
    ),
)
