"""The plugins that divide the cluster among queues: proportion, capacity and hierarchical drf."""

from random_nodes import GPU
from volcano_cases import (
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


def eager(name, count=9, **requests):
    """A job in the queue of its name, with more pods than it gets."""
    return job(name, pods(count, **requests), queue=name)


def division(title, configuration, *objects, **counts):
    """How many pods of each job are bound, all on the node a."""
    names = sorted(f"{name}-{i}" for name, count in counts.items() for i in range(count))
    return case(title, configuration, *objects, bound={"a": " ".join(names)} if names else {})


def guarantee(cpu):
    return {"resource": amounts(cpu)}


BY_WEIGHT = policy("allocate", ["proportion"])
BACK_BY_WEIGHT = policy("allocate, reclaim", ["priority", "proportion"])
BOTH_EAGER = [eager("x"), eager("y")]

test_proportion = table(
    division(
        "what one leaves goes to the others by weight, and none exceeds its part",
        BY_WEIGHT,
        [node("a", 12), queue("w"), queue("x", weight=2), queue("y"), eager("w", 1), BOTH_EAGER],
        w=1,
        x=7,
        y=3,
    ),
    division(
        "a queue with no job takes no part",
        BY_WEIGHT,
        node("a", 6),
        queue("x"),
        queue("y", weight=9),
        eager("x"),
        x=6,
    ),
    division(
        "but its guarantee is kept",
        BY_WEIGHT,
        node("a", 6),
        queue("x"),
        queue("y", guarantee=guarantee(2)),
        eager("x"),
        x=4,
    ),
    division(
        "a guarantee beats a weight",
        BY_WEIGHT,
        node("a", 8),
        queue("x", weight=7),
        queue("y", guarantee=guarantee(3)),
        BOTH_EAGER,
        x=5,
        y=3,
    ),
    division(
        "so does a capability",
        BY_WEIGHT,
        node("a", 8),
        queue("x", weight=7, capability=amounts(2)),
        queue("y"),
        BOTH_EAGER,
        x=2,
        y=6,
    ),
    division(
        "a weight of 0 is 1, and deserved is not read",
        BY_WEIGHT,
        node("a", 8),
        queue("x", weight=0),
        queue("y", deserved=amounts(7)),
        BOTH_EAGER,
        x=4,
        y=4,
    ),
    division(
        "the pods of a job that is not let in count",
        policy("enqueue, allocate", ["proportion"]),
        [node("a", 8), queue("x"), queue("y"), eager("x")],
        job("y", pods(9), queue="y", minResources=amounts(9)),
        x=4,
    ),
    division(
        "leaving pods do not",
        BY_WEIGHT,
        [node("a", 8), node("b", 0), queue("x"), queue("y"), eager("x")],
        job("y", pods(9, on="b", leaving=True), queue="y"),
        x=8,
    ),
    division(
        "an active queue dilutes every resource, so another only nears all the GPUs",
        BY_WEIGHT,
        [node("a", 8, gpu=2), queue("x"), queue("y"), eager("x"), eager("y", 2, cpu=0, gpu=1)],
        x=8,
        y=1,
    ),
    division(
        "only the resources that a pod requests are tested, and never pods",
        BY_WEIGHT,
        [node("a", 8, gpu=4), queue("x", capability={"cpu": 3, GPU: 0, "pods": 1})],
        job("x", pods(4), pods(cpu=0, gpu=1, on="a"), queue="x"),
        x=3,
    ),
    contest(
        "the higher priority goes first",
        BY_WEIGHT,
        stranger("s", "b", 9),
        node("b", 9),
        queue("x"),
        queue("y", priority=1),
        eager("x", 1),
        eager("y", 1),
        winner="y-0",
    ),
    division(
        "then the lower share of what it deserves",
        BY_WEIGHT,
        [node("a", 12), stranger("s", "a", 8), queue("x"), queue("y", weight=3), BOTH_EAGER],
        x=1,
        y=3,
    ),
    eviction(
        "a queue gives back what it has beyond its part",
        BACK_BY_WEIGHT,
        4,
        queue("q"),
        running("r", 4, queue="q"),
        job("w", pods(cpu=2)),
        victims="r-2 r-3",
    ),
    eviction(
        "the last victim may take it below that",
        BACK_BY_WEIGHT,
        4,
        queue("q"),
        running("r", cpu=4, queue="q"),
        job("w"),
        victims="r-0",
    ),
    eviction(
        "one within its part gives nothing",
        BACK_BY_WEIGHT,
        4,
        queue("q"),
        running("r", 2, queue="q"),
        stranger("s", "a", 2),
        job("w"),
        victims="",
    ),
    eviction(
        "nobody reclaims beyond its part",
        BACK_BY_WEIGHT,
        4,
        queue("q"),
        running("r", cpu=4, queue="q"),
        job("w", pods(cpu=3)),
        victims="",
    ),
    eviction(
        "nor for a queue that is not open",
        BACK_BY_WEIGHT,
        4,
        queue("q"),
        queue("default", "Closing"),
        running("r", cpu=4, queue="q"),
        job("w"),
        victims="",
    ),
    eviction(
        "gang and conformance in an earlier tier hide its test",
        policy("allocate, reclaim", ["gang", "conformance"], ["proportion"]),
        4,
        [queue("q"), running("r", 2, queue="q"), stranger("s", "a", 2), job("w")],
        victims="r-1",
    ),
)

FLAT = policy("allocate", ["capacity"])
BACK = policy("allocate, reclaim", ["priority", "capacity"])


def claim(title, mine, theirs, *objects, victims, cpu=4, gpu=0):
    """The default queue, which is `mine`, reclaims from the queue q on a full node."""
    outcome = {"reserved": {"a": "w-0"}, "evicted": victims} if victims else {}
    queues = [queue("default", **mine), queue("q", **theirs)]
    return case(title, BACK, node("a", cpu, gpu=gpu), queues, *objects, **outcome)


def owed(*requests, **spec):
    return {"deserved": amounts(*requests), **spec}


FOUR = running("r", 4, queue="q")
TWO_CPUS = job("w", pods(cpu=2))

test_capacity = table(
    division(
        "a queue borrows up to its ceiling",
        FLAT,
        node("a", 8),
        queue("x", **owed(1), capability=amounts(5)),
        eager("x"),
        x=5,
    ),
    division(
        "which others' guarantees lower",
        FLAT,
        node("a", 8),
        queue("x"),
        queue("y", guarantee=guarantee(2)),
        eager("x"),
        x=6,
    ),
    division(
        "0 GPUs is a limit",
        FLAT,
        node("a", 8, gpu=4),
        queue("x", capability={GPU: 0}),
        queue("y"),
        eager("x", gpu=1),
        eager("y", gpu=1),
        y=4,
    ),
    division(
        "a queue that is not open takes nothing",
        FLAT,
        node("a", 2),
        queue("x", "Closed"),
        queue("y"),
        BOTH_EAGER,
        y=2,
    ),
    division(
        "shares of what is deserved are evened out, whatever the weights",
        FLAT,
        node("a", 4),
        queue("x", **owed(1), weight=9),
        queue("y", **owed(3)),
        BOTH_EAGER,
        x=1,
        y=3,
    ),
    division(
        "a guarantee is deserved",
        FLAT,
        node("a", 6),
        queue("x"),
        queue("y", guarantee=guarantee(1), **owed(0)),
        stranger("s", "a", 3),
        BOTH_EAGER,
        x=1,
        y=2,
    ),
    division(
        "no more than the ceiling is deserved",
        FLAT,
        node("a", 4),
        queue("x", **owed(4)),
        queue("y", **owed(99)),
        BOTH_EAGER,
        x=2,
        y=2,
    ),
    division(
        "one that deserves nothing has the share 1, and loses a tie",
        FLAT,
        node("a", 5),
        queue("x"),
        queue("y", **owed(2)),
        BOTH_EAGER,
        x=2,
        y=3,
    ),
    division(
        "priority comes first",
        FLAT,
        node("a", 3),
        queue("x", **owed(3)),
        queue("y", priority=1),
        BOTH_EAGER,
        y=3,
    ),
    claim("what is borrowed goes back", owed(2), owed(2), FOUR, TWO_CPUS, victims="r-2 r-3"),
    claim("and no more", owed(2), owed(3), FOUR, TWO_CPUS, victims=""),
    claim(
        "a queue reclaims only within what it deserves",
        owed(1),
        owed(1),
        FOUR,
        TWO_CPUS,
        victims="",
    ),
    claim(
        "in at least one resource",
        owed(1, 1),
        owed(1),
        FOUR,
        job("w", pods(1, 2, 1)),
        victims="r-2 r-3",
    ),
    claim(
        "and within its ceiling in all",
        owed(1, 1, capability=amounts(1)),
        owed(1),
        FOUR,
        job("w", pods(1, 2, 1)),
        victims="",
    ),
    claim(
        "a victim may take its queue below what that deserves",
        owed(2),
        owed(3),
        running("r", cpu=4, queue="q"),
        TWO_CPUS,
        victims="r-0",
    ),
    claim(
        "but not below its guarantee",
        owed(2),
        {"guarantee": guarantee(1)},
        running("r", cpu=4, queue="q"),
        TWO_CPUS,
        victims="",
    ),
    claim(
        "a pod of which its queue deserves nothing goes",
        owed(2),
        owed(0, 0, 1),
        FOUR,
        TWO_CPUS,
        victims="r-2 r-3",
        gpu=1,
    ),
    claim(
        "a victim has a resource in common with the claimant",
        owed(2),
        {},
        [running("r", cpu=4, queue="q", rank="mid"), running("s", cpu=0, gpu=1, queue="q")],
        TWO_CPUS,
        victims="r-0",
        gpu=1,
    ),
    *(
        claim(
            f"a queue that deserves {deserved}, with more memory and GPUs",
            owed(4),
            {"deserved": deserved},
            [running("r", cpu=4, memory=2, gpu=1, queue="q"), job("w")],
            victims=victims,
            gpu=1,
        )
        for deserved, victims in [
            ({"cpu": 4}, ""),
            ({"cpu": 4, "memory": 0}, ""),
            ({"cpu": 4, "memory": "1Gi"}, "r-0"),
            ({"cpu": 4, GPU: 0}, "r-0"),
        ]
    ),
)


def nested(actions="allocate", level=0):
    capacity = plugin("capacity", {"ancestorReclaimLevel": level}, enableHierarchy=True)
    return policy(actions, ["priority", capacity])


def tree(**specs):
    """eng has the children x and y, and sci has z."""
    parents = {"eng": "root", "sci": "root", "x": "eng", "y": "eng", "z": "sci"}
    return [queue(name, parent=parent, **specs.get(name, {})) for name, parent in parents.items()]


def limit(cpu):
    return {"capability": amounts(cpu)}


def kin(title, level, specs, *objects, victims):
    """A job of the queue x reclaims 1 cpu, on a full node of 4."""
    reclaiming = nested("allocate, reclaim", level)
    return eviction(
        title, reclaiming, 4, tree(**specs), *objects, job("w", queue="x"), victims=victims
    )


IN_Y = running("r", 4, queue="y")
IN_Z = running("r", 4, queue="z")

test_capacity_with_hierarchy = table(
    division(
        "every ancestor's ceiling holds",
        nested(),
        node("a", 9),
        tree(eng=limit(4), x=owed(1), y=owed(1)),
        BOTH_EAGER,
        x=2,
        y=2,
    ),
    division(
        "without hierarchy it does not",
        FLAT,
        node("a", 6),
        tree(eng=limit(4), x=owed(1), y=owed(1)),
        BOTH_EAGER,
        x=3,
        y=3,
    ),
    division(
        "a child's ceiling leaves its siblings' guarantees",
        nested(),
        node("a", 9),
        tree(eng=limit(5), y={"guarantee": guarantee(2)}),
        eager("x"),
        x=3,
    ),
    division(
        "the nodes play no part in a ceiling",
        nested(),
        node("a", 4),
        tree(sci={"guarantee": guarantee(3)}),
        eager("x"),
        x=4,
    ),
    division(
        "the root has none of what its capability omits",
        nested(),
        [node("a", 9), tree(), queue("root", **limit(3)), eager("x", memory=1), eager("y")],
        y=3,
    ),
    division(
        "the enqueue vote holds for every ancestor",
        nested("enqueue, allocate"),
        [node("a", 9), tree(eng=limit(5))],
        [job(name, queue=name, minResources=amounts(3)) for name in "xyz"],
        x=1,
        z=1,
    ),
    division(
        "a job in an inner queue stops everybody",
        nested(),
        node("a", 9),
        tree(),
        job("r", [], queue="eng"),
        eager("z"),
    ),
    division(
        "the leaves' priority comes first",
        nested(),
        node("a", 2),
        tree(eng={"priority": 9}, z={"priority": 1}),
        eager("x"),
        eager("z"),
        z=2,
    ),
    division(
        "then the shares below the common ancestor, as they were at the start",
        nested(),
        [node("a", 6), tree(eng=owed(4), sci=owed(1), x=owed(4)), running("r", queue="y")],
        [eager("x"), eager("z")],
        z=5,
    ),
    kin(
        "the nearest kin gives back first",
        0,
        {"x": owed(1), "y": {"priority": 9}},
        [running("r", 2, queue="y"), running("s", 2, queue="z")],
        victims="r-1",
    ),
    kin(
        "only the leaf's ceiling limits reclaiming",
        0,
        {"eng": limit(4), "x": owed(1)},
        IN_Y,
        victims="r-3",
    ),
    *(
        kin(
            f"at level {level}, a parent's claim",
            level,
            {"eng": owed(2), "z": owed(1)},
            IN_Z,
            victims=victims,
        )
        for level, victims in [(0, ""), (-1, ""), (1, "r-3")]
    ),
    *(
        kin(
            f"at level {level}, a parent within what it deserves",
            level,
            {"x": owed(1), "sci": owed(4), "z": owed(1)},
            IN_Z,
            victims=victims,
        )
        for level, victims in [(0, "r-3"), (1, "")]
    ),
    kin(
        "a common parent is not tested",
        1,
        {"eng": owed(4), "x": owed(1), "y": owed(1)},
        IN_Y,
        victims="r-3",
    ),
    kin("the root is never near", 9, {"z": owed(1)}, queue("root", **owed(9)), IN_Z, victims=""),
    kin(
        "siblings that both deserve nothing leave each other alone",
        1,
        {"eng": owed(9)},
        IN_Y,
        victims="",
    ),
    kin("cousins do not", 1, {"eng": owed(9)}, IN_Z, victims="r-3"),
)

DRF = plugin("drf", enableHierarchy=True)
BY_PATH = policy("allocate", [DRF])
BACK_BY_PATH = policy("allocate, reclaim", ["priority", DRF])


def leaf(path, weights=None):
    weights = weights or "/".join("1" for _ in path.split("/"))
    marks = {"volcano.sh/hierarchy": path, "volcano.sh/hierarchy-weights": weights}
    return queue(path.split("/")[-1], marks=marks)


def gpu_holder(pending):
    """eng has most GPUs in x and a little cpu in y; w has more cpu. One cpu is idle."""
    return [
        [node("a", 5, gpu=10), leaf("root/w"), leaf("root/eng/x"), leaf("root/eng/y")],
        job("w", pods(), pods(3, on="a"), queue="w"),
        job("x", pods(cpu=0, gpu=8, on="a"), pods(pending, cpu=0, gpu=99), queue="x"),
        job("y", pods(), pods(on="a"), queue="y"),
    ]


test_drf_with_hierarchy = table(
    division(
        "each level is shared by itself",
        BY_PATH,
        node("a", 8),
        leaf("root/w"),
        leaf("root/eng/x"),
        leaf("root/eng/y"),
        eager("w"),
        BOTH_EAGER,
        w=4,
        x=2,
        y=2,
    ),
    division(
        "by weight, and the root may be left out",
        BY_PATH,
        node("a", 8),
        leaf("root/x", "9/1"),
        leaf("y", "3"),
        BOTH_EAGER,
        x=2,
        y=6,
    ),
    division(
        "a weight below 1 is 1",
        BY_PATH,
        node("a", 8),
        leaf("x", "0"),
        leaf("y", "1"),
        BOTH_EAGER,
        x=4,
        y=4,
    ),
    division("a greedy child is scaled down to its sibling", BY_PATH, gpu_holder(pending=1), y=1),
    division("a saturated one counts as it is", BY_PATH, gpu_holder(pending=0), w=1),
    division(
        "a job with all that it asks of one resource goes last",
        BY_PATH,
        [node("a", 4, gpu=99), leaf("x"), leaf("y")],
        job("x", pods(), pods(cpu=0, gpu=1, on="a"), queue="x"),
        job("y", pods(), pods(3, on="a"), queue="y"),
        y=1,
    ),
    division(
        "so does one that holds a resource of which none is left",
        BY_PATH,
        [node("a", 4, gpu=9), leaf("x"), leaf("y"), running("r", cpu=0, gpu=8)],
        job("x", pods(), pods(cpu=0, gpu=1), pods(cpu=0, gpu=1, on="a"), queue="x"),
        job("y", pods(), pods(3, on="a"), queue="y"),
        leaf("default"),
        y=1,
    ),
    *(
        eviction(
            title,
            BACK_BY_PATH,
            count,
            leaf("default", weight),
            leaf("q"),
            running("r", count, queue="q"),
            job("w"),
            victims=victims,
        )
        for title, count, weight, victims in [
            ("a queue reclaims if it is still first afterwards", 3, "1", "r-2"),
            ("strictly first", 2, "1", ""),
            ("by weight", 2, "2", "r-1"),
        ]
    ),
    eviction(
        "each candidate is judged alone",
        BACK_BY_PATH,
        5,
        leaf("default"),
        leaf("q"),
        running("r", 5, queue="q"),
        job("w", pods(cpu=3)),
        victims="r-2 r-3 r-4",
    ),
)
