"""The plugins that order jobs, let them into their queues, and keep or undo their trials."""

from random_nodes import manifest
from volcano_cases import (
    STEADY,
    amounts,
    case,
    contest,
    eviction,
    job,
    node,
    plugin,
    pods,
    policy,
    queue,
    running,
    stranger,
    table,
)

BY_RANK = policy("allocate", ["priority"])
GANGS = policy("allocate", ["gang"])
DEFAULT_CLASS = manifest(
    "scheduling.k8s.io/v1", "PriorityClass", "usual", {"value": 2, "globalDefault": True}
)

test_priority = table(
    contest(
        "the higher job goes first",
        BY_RANK,
        job("w", rank="low"),
        job("x", rank="mid"),
        winner="x-0",
    ),
    contest("a job with no class has 0", BY_RANK, job("w"), job("x", rank="low"), winner="x-0"),
    contest(
        "or that of the default class",
        BY_RANK,
        DEFAULT_CLASS,
        job("w", rank="low"),
        job("x"),
        winner="x-0",
    ),
    contest(
        "the higher pod goes first",
        BY_RANK,
        job("w", pods(), pods(priorityClassName="mid")),
        winner="w-1",
    ),
    contest(
        "a pod with no priority has 1", BY_RANK, job("w", pods(priority=0), pods()), winner="w-1"
    ),
    contest(
        "its annotation comes first",
        BY_RANK,
        job("w", pods(priority=5), pods(priority=0, marks={"volcano.sh/task-priority": "6"})),
        winner="w-1",
    ),
)


def ended(phase):
    return pods(on="a", status={"phase": phase})


test_gang = table(
    case("too few pods are not tried", GANGS, node("a", 9), job("w", pods(2), minimum=3)),
    case(
        "no switch covers that",
        policy("allocate", [plugin("gang", enableJobReady=False, enableJobPipelined=False)]),
        [node("a", 9), job("w", pods(2), minimum=3), job("x", pods(2), minimum=2)],
        bound={"a": "x-0 x-1"},
    ),
    case(
        "succeeded pods count, and failed and leaving ones do not",
        GANGS,
        node("a", 9),
        job("w", pods(), ended("Succeeded"), minimum=2),
        job("x", pods(), ended("Failed"), minimum=2),
        job("y", pods(), pods(on="a", leaving=True), minimum=2),
        bound={"a": "w-0"},
    ),
    case(
        "role minima apply only if they add up to no more than the job's",
        GANGS,
        node("a", 9),
        job("w", pods(2, role="r"), minimum=2, minTaskMember={"r": 1, "ps": 1}),
        job("x", pods(2, role="r"), minimum=2, minTaskMember={"r": 2, "ps": 1}),
        bound={"a": "x-0 x-1"},
    ),
    case(
        "a job is not ready until each role is",
        GANGS,
        node("a", 2),
        job("w", pods(2, role="r"), pods(role="ps"), minimum=2, minTaskMember={"ps": 1}),
        job("x", pods(2), minimum=2),
        bound={"a": "x-0 x-1"},
    ),
    case(
        "a gated pod makes a job valid, and not ready",
        GANGS,
        [node("a", 9), job("w", pods(), pods(schedulingGates=[{"name": "g"}]), minimum=2)],
    ),
    contest(
        "a job below its minimum goes first",
        GANGS,
        job("w", pods(), ended("Succeeded")),
        job("x"),
        winner="x-0",
    ),
    contest(
        "a pod that requests nothing counts as placed",
        GANGS,
        job("w", pods(), pods(cpu=0)),
        job("x"),
        winner="x-0",
    ),
)

FAIRLY = policy("allocate", ["drf"])

test_drf = table(
    case(
        "dominant shares are evened out",
        FAIRLY,
        [node("a", 9, memory=18), job("x", pods(9, 1, 4)), job("y", pods(9, 3, 1))],
        bound={"a": "x-0 x-1 x-2 y-0 y-1"},
    ),
    case(
        "running pods count",
        FAIRLY,
        [node("a", 4), job("x", pods(2), pods(2, on="a")), job("y", pods(3))],
        bound={"a": "y-0 y-1"},
    ),
    case(
        "so does the number of pods",
        FAIRLY,
        node("a", 8, slots=4),
        [job("x", pods(), pods(2, cpu=0, on="a")), job("y", pods(), pods(cpu=3, on="a"))],
        bound={"a": "y-0"},
    ),
)


def asking(name, cpu, **fields):
    """A job whose one small pod is bound if the job is let in."""
    return job(name, pods(cpu="1m"), minResources=amounts(cpu), **fields)


def gate(*tiers):
    return policy("enqueue, allocate", *tiers)


def room_to_enqueue(title, configuration, *objects, cpu):
    """After the objects, a job may ask for just that much, on a node of 10 cpu."""
    return case(
        title,
        configuration,
        [node("a", 10), objects, asking("w", f"{cpu * 1000 + 1}m"), asking("x", cpu)],
        bound={"a": "x-0"},
    )


def absent(name, cpu, *parts, phase="Inqueue", **fields):
    """A job that is past the gate and has no pod to place."""
    return job(name, list(parts), phase=phase, minResources=amounts(cpu), **fields)


OVERCOMMIT = gate(["overcommit"])
GATED = pods(cpu=2, schedulingGates=[{"name": "g"}])

test_overcommit = table(
    room_to_enqueue("the factor is 1.2", OVERCOMMIT, cpu=12),
    *(
        room_to_enqueue(
            f"a factor of {factor!r}",
            gate([plugin("overcommit", {"overcommit-factor": factor})]),
            cpu=cpu,
        )
        for factor, cpu in [(1, 10), (1.5, 15), (0.9, 12), ("2", 12)]
    ),
    room_to_enqueue("a cordoned node counts", OVERCOMMIT, node("b", 5, unschedulable=True), cpu=18),
    room_to_enqueue(
        "all pods on nodes count, leaving ones too",
        OVERCOMMIT,
        stranger("s", "a", 2),
        running("r", cpu=3, leaving=True),
        cpu=7,
    ),
    room_to_enqueue(
        "an Inqueue job counts in full", OVERCOMMIT, absent("r", 5, pods(on="a")), cpu=6
    ),
    room_to_enqueue("less its gated pods", OVERCOMMIT, absent("r", 5, GATED), cpu=9),
    room_to_enqueue(
        "a Running one counts what it lacks",
        OVERCOMMIT,
        absent("r", 5, pods(on="a"), phase="Running"),
        cpu=7,
    ),
    room_to_enqueue(
        "if it has its minimum of pods",
        OVERCOMMIT,
        absent("r", 5, pods(on="a"), phase="Running", minimum=2),
        cpu=11,
    ),
    room_to_enqueue(
        "a job that is let in counts", OVERCOMMIT, absent("r", 5, phase="Pending"), cpu=7
    ),
    room_to_enqueue(
        "and one that another plugin keeps out does not",
        gate(["overcommit", "capacity"]),
        [node("b", 10, unschedulable=True), stranger("s", "b", 10), queue("q", "Closed")],
        absent("r", 5, phase="Pending", queue="q"),
        cpu=14,
    ),
    room_to_enqueue(
        "only the resources that the job names are tested",
        OVERCOMMIT,
        job("r", [], phase="Inqueue", minResources=amounts(memory=999)),
        cpu=12,
    ),
)

# proportion and capacity vote alike.
test_votes_of_queues = table(
    *(
        room_to_enqueue(
            f"{name}: {title}",
            gate([plugin(name, enabledAllocatable=False, enabledOverused=False)]),
            objects,
            cpu=cpu,
        )
        for name in ["proportion", "capacity"]
        for title, objects, cpu in [
            ("the ceiling is the cluster", stranger("s", "a", 5), 10),
            ("or the capability", queue("default", capability=amounts(4)), 4),
            ("in which 0 cpu is no limit", queue("default", capability={"cpu": 0}), 10),
            (
                "less the guarantees of others",
                [queue(q, guarantee={"resource": amounts(3)}) for q in ["default", "q"]],
                7,
            ),
            ("what is promised or placed counts once", absent("r", 5, pods(on="a")), 5),
            (
                "what is beyond a minimum does not",
                absent("r", 2, pods(6, on="a"), phase="Running"),
                8,
            ),
            ("nor do other queues", [queue("q"), absent("r", 5, queue="q")], 10),
            ("its own permit counts", absent("r", 4, phase="Pending"), 6),
        ]
    ),
    room_to_enqueue(
        "even if a later plugin rejects",
        gate(["capacity", "overcommit"]),
        [stranger("s", "a", 6), absent("r", 7, phase="Pending")],
        cpu=3,
    ),
    room_to_enqueue(
        "a permit hides later tiers", gate(["overcommit"], [plugin("capacity")]), cpu=12
    ),
    room_to_enqueue("an abstention does not", gate(["sla"], ["capacity"]), cpu=10),
)


def quota(hard, used=None, ns="ns"):
    status = {"hard": hard, "used": used or {}}
    return manifest("v1", "ResourceQuota", f"q{len(hard)}", {"status": status}, namespace=ns)


QUOTAS = gate(["resourcequota"])

test_resourcequota = table(
    room_to_enqueue("what is used counts", QUOTAS, quota({"cpu": 5}, {"cpu": 2}), cpu=3),
    room_to_enqueue(
        "and what it has permitted",
        QUOTAS,
        quota({"cpu": 5}),
        absent("r", 1, phase="Pending"),
        cpu=4,
    ),
    room_to_enqueue(
        "but not what was let in before", QUOTAS, quota({"cpu": 5}), absent("r", 1), cpu=5
    ),
    room_to_enqueue(
        "every quota of the namespace holds",
        QUOTAS,
        quota({"cpu": 5}),
        quota({"cpu": 4, "pods": 9}),
        quota({"cpu": 1}, ns="other"),
        cpu=4,
    ),
    room_to_enqueue(
        "only names that both have are tested",
        QUOTAS,
        quota({"cpu": 5, "requests.cpu": 1, "pods": 1}, {"pods": 2}),
        cpu=5,
    ),
    case(
        "even names that are otherwise dropped",
        QUOTAS,
        [node("a", 9), quota({"count/pods": 1})],
        [job(name, minResources={"count/pods": 1}) for name in ["w", "x"]],
        bound={"a": "w-0"},
    ),
    case(
        "with no quota it permits, and so hides later tiers",
        gate(["resourcequota"], ["overcommit"]),
        [node("a", 1), asking("w", 9)],
        bound={"a": "w-0"},
    ),
)


def waits(duration, key="volcano.sh/sla-waiting-time"):
    return {key: duration}


SLA = policy("allocate", ["sla"])
HOUR = plugin("sla", {"sla-waiting-time": "1h"})
PARTIAL = [node("a", 1), job("w", pods(2), minimum=2, age=60), job("x", age=1)]

test_sla = table(
    contest(
        "a job with a wait goes first",
        SLA,
        job("w"),
        job("x", age=1, marks=waits("99h")),
        winner="x-0",
    ),
    contest(
        "then the earlier deadline",
        SLA,
        job("w", age=30, marks=waits("1h")),
        job("x", age=1, marks=waits("30m")),
        winner="x-0",
    ),
    contest(
        "which counts from creation",
        SLA,
        job("w", age=1, marks=waits("30m")),
        job("x", age=32, marks=waits("1h")),
        winner="x-0",
    ),
    *(
        contest(
            f"{wait!r} is no wait", SLA, job("w", age=1, marks=waits(wait)), job("x"), winner="x-0"
        )
        for wait in ["0s", "-1h", "60"]
    ),
    contest(
        "the annotation with the prefix comes first",
        SLA,
        job("w", marks=waits("3h") | waits("1h", "sla-waiting-time")),
        job("x", marks=waits("2h", "sla-waiting-time")),
        winner="x-0",
    ),
    contest(
        "and the argument last",
        policy("allocate", [HOUR]),
        job("w", marks=waits("2h")),
        job("x"),
        winner="x-0",
    ),
    case(
        "an overdue job is let in",
        gate([HOUR], ["overcommit"]),
        [node("a", 1), asking("w", 9, age=59), asking("x", 9, age=60)],
        bound={"a": "x-0"},
    ),
    case(
        "but not over a plugin of the same tier",
        gate([HOUR, "overcommit"]),
        node("a", 1),
        asking("w", 9),
    ),
    case("it keeps a partial trial", policy("allocate", [HOUR], ["gang"]), PARTIAL),
    case(
        "but not before its time",
        policy("allocate", [plugin("sla", {"sla-waiting-time": "61m"})], ["gang"]),
        PARTIAL,
        bound={"a": "x-0"},
    ),
    case("nor in gang's tier", policy("allocate", [HOUR, "gang"]), PARTIAL, bound={"a": "x-0"}),
    eviction(
        "its partial trial keeps its victims",
        policy("allocate, preempt", [HOUR], ["priority", plugin("gang", enablePreemptable=False)]),
        1,
        [running("r"), job("w", pods(2), minimum=2, rank="high")],
        victims="r-0",
    ),
)

ZONE = "volcano.sh/revocable-zone"
PREEMPTABLE = {"volcano.sh/preemptable": "true"}
LENT = node("lent", 9, labels={ZONE: "z"})


def lending(actions, window="10:00-11:00"):
    return policy(actions, [plugin("tdm", {"tdm.revocable-zone.z": window})])


def at(time):
    return f"2026-01-02T{time}Z"


def losing(title, *parts, evicted, **budget):
    marks = {f"volcano.sh/jdb-{key.replace('_', '-')}": value for key, value in budget.items()}
    return case(title, lending("shuffle"), LENT, job("r", *parts, marks=marks), evicted=evicted)


test_tdm = table(
    *(
        case(
            f"{window} at {time}",
            lending("allocate", window),
            [node("a", 9), LENT, job("w", pods(marks={ZONE: "*"}))],
            now=at(time),
            bound={place: "w-0"},
        )
        for window, time, place in [
            ("10:00-11:00", "09:59:59", "a"),
            ("10:00-11:00", "10:00:00", "lent"),
            ("10:00-11:00", "11:00:00", "lent"),
            ("10:00-11:00", "11:00:01", "a"),
            ("22:00-06:00", "23:00:00", "lent"),
            ("22:00-06:00", "05:00:00", "a"),  # Today's window has not begun.
            ("00:00-00:00", "13:00:00", "lent"),
            ("all day", "13:00:00", "a"),
        ]
    ),
    case(
        "only pods with one of two annotations may use the zone",
        lending("allocate"),
        LENT,
        job("w", pods(), pods(marks={ZONE: "z"}), pods(marks={ZONE: "*"}), pods(marks=PREEMPTABLE)),
        now=at("10:30:00"),
        bound={"lent": "w-2 w-3"},
    ),
    case(
        "a zone with no hours takes nobody",
        policy("allocate", ["tdm"]),
        LENT,
        job("w", pods(marks=PREEMPTABLE)),
    ),
    contest(
        "jobs marked preemptable go last",
        lending("allocate"),
        job("w", marks=PREEMPTABLE),
        job("x"),
        winner="x-0",
    ),
    *(
        eviction(title, lending("allocate, preempt"), 2, running("r", 2), claimant, victims=victims)
        for title, claimant, victims in [
            ("a steady pod preempts", job("w", pods(marks=STEADY)), "r-1"),
            ("one pod of a job at a time", job("w", pods(cpu=2, marks=STEADY)), ""),
            ("an evictable one does not", job("w"), ""),
            ("nor a revocable one", job("w", pods(marks=STEADY | {ZONE: "*"})), ""),
            ("nor that of a preemptable job", job("w", pods(marks=STEADY), marks=PREEMPTABLE), ""),
            (
                "nor a gang that stays short",
                job("w", pods(marks=STEADY), pods(cpu=9), minimum=2),
                "",
            ),
        ]
    ),
    case(
        "nobody preempts on a lent node",
        policy(
            "allocate, preempt",
            [plugin("tdm", {"tdm.revocable-zone.z": "0:00-0:00"}, enablePredicate=False)],
        ),
        [LENT, job("r", pods(cpu=9, on="lent")), job("w", pods(marks=STEADY))],
    ),
    case(
        "after hours each job loses one evictable pod of the zone",
        lending("shuffle"),
        [node("a", 9), LENT, running("r"), job("s", pods(2, on="lent"))],
        job("t", pods(on="lent"), pods(on="lent", marks=STEADY)),
        evicted="s-1 t-0",
    ),
    case(
        "within hours none", lending("shuffle"), LENT, job("r", pods(on="lent")), now=at("10:30:00")
    ),
    losing(
        "or as many as may be unavailable",
        pods(4, on="lent"),
        max_unavailable="2",
        evicted="r-2 r-3",
    ),
    losing("less those that are", pods(3, on="lent"), pods(), max_unavailable="2", evicted="r-2"),
    losing(
        "a percentage is rounded up", pods(4, on="lent"), max_unavailable="30%", evicted="r-2 r-3"
    ),
    losing(
        "or all above the least available",
        pods(4, on="lent"),
        min_available="1",
        evicted="r-1 r-2 r-3",
    ),
)
