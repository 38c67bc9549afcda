"""Small clusters in which one rule of KAI decides. Most rows have a twin that it turns round."""

from dataclasses import replace

import pytest
from kai_objects import Pod, answer_of, fates_in, job, node, queue, terms, together
from plain_kai import DEFAULT_PLUGINS, Settings

DEFAULTS = Settings()
ALLOCATE = Settings(actions=["allocate"])
NO_SHARE = terms(quota=0, weight=0)


def without(plugin):
    return Settings(plugins=[name for name in DEFAULT_PLUGINS if name != plugin])


def case(name, parts, fates, settings=DEFAULTS):
    return pytest.param(together(*parts), settings, fates, id=name)


def running(prefix, in_queue, count, **fields):
    """That many jobs of one GPU on the node n. The last is the youngest."""
    return together(
        *(job(f"{prefix}{i}", in_queue, Pod(on="n"), age=99 - i, **fields) for i in range(count))
    )


def race(name, winner, gpus, *parts, a=1, b=1):
    """A job in each of the queues a and b, with those requests, on a node with room for one."""
    jobs = [job("a", "a", Pod(a)), job("b", "b", Pod(b))]
    return case(name, [node("n", gpus), *parts, *jobs], {f"{winner}-0": "bound to n"}, ALLOCATE)


QUEUE_ORDER = [
    race(
        "a queue that is over its share in all resources goes last",
        "b",
        2,
        queue("a", priority=200, cpu=NO_SHARE, memory=NO_SHARE),
        queue("b"),
        running("r", "a", 1),
    ),
    race(
        "one that is over in two resources does not",
        "a",
        2,
        queue("a", priority=200, cpu=NO_SHARE),
        queue("b"),
        running("r", "a", 1),
    ),
    race("staying within quota beats priority", "b", 1, queue("a", priority=200), queue("b", 1)),
    race("priority beats a smaller share", "b", 1, queue("a", 9), queue("b", 1, priority=101)),
    race(
        "asking for a resource with no entitlement loses, even with the smaller share",
        "b",
        2,
        queue("a", 0),
        queue("b", 0.1),
        a=0.01,
        b=2,
    ),
    race("the smaller share with the step goes first", "b", 1, queue("a", 2), queue("b", 4)),
    race(
        "then the smaller share without it",
        "b",
        3,
        queue("a", 4),
        queue("b", 4),
        running("r", "a", 1),
        b=2,
    ),
    race("then the smaller entitlement", "b", 2, queue("a", 4), queue("b", 2), a=2),
    race("then the older queue", "b", 1, queue("a", 1), queue("b", 1, age=1)),
    race("then the name", "a", 1, queue("a", 1), queue("b", 1)),
]


def with_and_without(plugin, parts, fates, fates_without):
    return [
        case(f"with {plugin}", parts, fates),
        case(f"without {plugin}", parts, fates_without, without(plugin)),
    ]


def score(plugin, pod, parts, fate, fate_without):
    parts = [queue("q", 9), job("w", "q", pod), *parts]
    return with_and_without(plugin, parts, {"w-0": fate}, {"w-0": fate_without})


def pod_order(plugin, first_labels, second_labels):
    """An elastic job of two pods, and room for one."""
    pods = [Pod(labels=first_labels), Pod(labels=second_labels)]
    parts = [node("n", 1), queue("q", 9), job("w", "q", *pods, minimum=1)]
    return with_and_without(plugin, parts, {"w-1": "bound to n"}, {"w-0": "bound to n"})


HALF_USED = [
    node("one", 1, cpu=2),
    node("shared", 4),
    job("r", "q", Pod(0.5, "shared", gpu_ids="0")),
]
TASK_PRIORITY = "kai.scheduler/task-priority"

PLUGINS = [
    *score(
        "nodeavailability",
        Pod(),
        [node("busy", 1), node("idle", 4), job("r", "q", Pod(on="busy", leaving=True))],
        "bound to idle",
        "promised busy",
    ),
    *score("gpusharingorder", Pod(0.5), HALF_USED, "bound to shared", "bound to one"),
    *score("gpusharingorder", Pod(0), HALF_USED, "bound to shared", "bound to one"),
    *score("gpusharingorder", Pod(1), HALF_USED, "bound to one", "bound to one"),
    *score("resourcetype", Pod(0), [node("a", 1, cpu=4), node("b", 0)], "bound to b", "bound to a"),
    *score(
        "nominatednode",
        Pod(nominated="b"),
        [node("a", 1), node("b", 4)],
        "bound to b",
        "bound to a",
    ),
    *pod_order("kubeflow", {}, {"training.kubeflow.org/job-role": "master"}),
    *pod_order("kubeflow", {}, {"training.kubeflow.org/job-role": "launcher"}),
    *pod_order("ray", {"ray.io/node-type": "worker"}, {"ray.io/node-type": "head"}),
    *pod_order("taskorder", {}, {TASK_PRIORITY: "-5"}),
    *pod_order("taskorder", {TASK_PRIORITY: "9"}, {TASK_PRIORITY: "10"}),
]


def two_halves(first_mib, second_mib):
    return [
        node("a", 1, gpu_mib=1000),
        node("b", 1, gpu_mib=1000),
        queue("q", 9),
        job("old", "q", Pod(on="a", gpu_mib=first_mib, gpu_ids="0"), age=9),
        job("young", "q", Pod(on="b", gpu_mib=second_mib, gpu_ids="0")),
        job("w", "q", Pod()),
    ]


def cpu_hog(gpus_elsewhere):
    """The claimant fits only on the victim's node, and the victim would fit on the other."""
    return [
        node("n", 1, cpu=4),
        node("other", gpus_elsewhere, cpu=2),
        queue("q", 9),
        job("r", "q", Pod(0, "n", cpu=2), priority=10),
        job("w", "q", Pod(cpu=4), priority=100),
    ]


# The victim's queue has the smaller share, so in a trial the victim takes its own place back.
VICTIM_GOES_FIRST = [
    node("n", 2, labels={"disk": "ssd"}),
    node("other", 3),
    queue("a", 4),
    queue("b", 4),
    job("r", "b", Pod(on="n")),
    job("w", "a", Pod(2, spec={"nodeSelector": {"disk": "ssd"}})),
]

TRIALS = [
    case(
        "consolidation joins two halves",
        two_halves(500, 500),
        {"young-0": "moved to a for w", "w-0": "promised b"},
    ),
    case("but not if the GPU pre-check, which rounds up, finds 0.99", two_halves(501, 499), {}),
    case(
        "a trial for GPUs leaves out nodes with none to spare",
        cpu_hog(gpus_elsewhere=0),
        {"r-0": "evicted for w", "w-0": "promised n"},
    ),
    case(
        "and uses those that have some",
        cpu_hog(gpus_elsewhere=1),
        {"r-0": "moved to other for w", "w-0": "promised n"},
    ),
    case("a victim that goes first defeats a trial", VICTIM_GOES_FIRST, {}),
    case(
        "unless another pending job holds its queue back",
        [*VICTIM_GOES_FIRST, job("huge", "b", Pod(9), priority=60)],
        {"r-0": "moved to other for w", "w-0": "promised n"},
    ),
]


def wants_both_gpus(*queues):
    return [node("n", 2), *queues, running("r", "b", 2), job("w", "a", Pod(2))]


def departments(their_gpus):
    """The claimant is within its leaf's share, and takes its department to 1.5 times its own."""
    return [
        node("n", 2 + their_gpus),
        queue("ours", 2),
        queue("a", 1, parent="ours"),
        queue("sibling", 2, parent="ours"),
        queue("theirs", 2),
        queue("b", 2, parent="theirs"),
        running("fixed", "sibling", 2, priority=100),
        running("r", "b", their_gpus),
        job("w", "a", Pod()),
    ]


def three_levels(gpus, top_limit=-1, their_quota=0):
    return [
        node("n", gpus),
        queue("top", -1, limit=top_limit),
        queue("ours", 2, parent="top"),
        queue("a", 2, parent="ours"),
        queue("theirs", their_quota, parent="top"),
        queue("b", 0, parent="theirs"),
        running("r", "b", 2),
        job("w", "a", Pod()),
    ]


TAKES_BOTH = {"r0-0": "evicted for w", "r1-0": "evicted for w", "w-0": "promised n"}
TAKES_ONE = {"r1-0": "evicted for w", "w-0": "promised n"}
HEAVY_USER = wants_both_gpus(queue("a", weight=1), queue("b", weight=1, usage=1))

FAIR_SHARES = [
    case(
        "a job within its fair share reclaims",
        wants_both_gpus(queue("a", 2), queue("b")),
        TAKES_BOTH,
    ),
    case("one beyond it does not", wants_both_gpus(queue("a", 1), queue("b")), {}),
    case(
        "equal weights share what no quota claims",
        wants_both_gpus(queue("a", weight=1), queue("b", weight=1)),
        {},
    ),
    case(
        "a queue of higher priority gets all of it",
        wants_both_gpus(queue("a", weight=1, priority=101), queue("b", weight=1)),
        TAKES_BOTH,
    ),
    case("past usage costs a queue its part", HEAVY_USER, TAKES_BOTH),
    case("unless kValue is 0", HEAVY_USER, {}, Settings(k_value=0)),
    case("a department may not end further over its share than its victim", departments(3), {}),
    case("nor as far", departments(4), {}),
    case("but less far", departments(5), {"r4-0": "evicted for w", "w-0": "promised n"}),
    case("by the saturation multiplier", departments(5), {}, Settings(saturation_multiplier=1.5)),
    case("a limit two levels up admits", three_levels(4, top_limit=3), {"w-0": "bound to n"}),
    case("or refuses", three_levels(4, top_limit=2), {}, ALLOCATE),
    case("reclaim gets under it by evicting", three_levels(4, top_limit=2), TAKES_ONE),
    case("reclaim judges the queues where the branches part", three_levels(2), TAKES_ONE),
    case("so a parent's quota shields a leaf that has none", three_levels(2, their_quota=2), {}),
]

THREE_WAITING = [
    node("n", 8),
    queue("a", 4),
    queue("b", 4),
    job("best", "a", Pod(), priority=70),
    job("second", "a", Pod(), priority=60),
    job("alone", "b", Pod()),
]
TWO_PREEMPTORS = [
    node("n", 2),
    queue("q", 2),
    running("r", "q", 2),
    job("w", "q", Pod(), priority=70),
    job("second", "q", Pod(), priority=60),
]

DEPTHS = [
    case(
        "a depth counts jobs in each leaf, and keeps the best",
        THREE_WAITING,
        {"best-0": "bound to n", "alone-0": "bound to n"},
        replace(ALLOCATE, depths={"allocate": 1}),
    ),
    case("a depth of 0 tries none", THREE_WAITING, {}, replace(ALLOCATE, depths={"allocate": 0})),
    case("a depth limits preempt", TWO_PREEMPTORS, TAKES_ONE, Settings(depths={"preempt": 1})),
    case(
        "and no action but its own",
        TWO_PREEMPTORS,
        TAKES_ONE | {"r0-0": "evicted for second", "second-0": "promised n"},
        Settings(depths={"allocate": 1, "reclaim": 1}),
    ),
    case(
        "a job that may not consolidate takes no place in that order",
        [*two_halves(500, 500), job("firm", "q", Pod(2), priority=100)],
        {"young-0": "moved to a for w", "w-0": "promised b"},
        Settings(actions=["consolidation"], depths={"consolidation": 1}),
    ),
]


def recent_start(claimant_queue, started=600, wants=1, pods=1, leaf=None, parent=None):
    """The victim runs in the leaf b of the queue `theirs`, which have those further fields."""
    return [
        node("n", pods),
        queue("a", 2),
        queue("theirs", **parent or {}),
        queue("b", parent="theirs", **leaf or {}),
        job("r", "b", *[Pod(on="n")] * pods, minimum=1, started=started),
        job("w", claimant_queue, Pod(wants), priority=75),
    ]


EVICTS = {"r-0": "evicted for w", "w-0": "promised n"}
NO_PREEMPT = {"preemptMinRuntime": "1h"}
NO_RECLAIM = {"reclaimMinRuntime": "1h"}
BY_QUEUE = Settings(reclaim_resolve_method="queue")

MIN_RUNTIME = [
    *with_and_without("minruntime", recent_start("b", leaf=NO_PREEMPT), {}, EVICTS),
    case("protection lasts to its last second", recent_start("b", 3599, leaf=NO_PREEMPT), {}),
    case("and no longer", recent_start("b", 3600, leaf=NO_PREEMPT), EVICTS),
    case("a job with no last start has none", recent_start("b", None, leaf=NO_PREEMPT), EVICTS),
    case("a leaf inherits its parent's", recent_start("b", parent=NO_PREEMPT), {}),
    case(
        "and overrides it, even with 0",
        recent_start("b", leaf={"preemptMinRuntime": "0s"}, parent=NO_PREEMPT),
        EVICTS,
    ),
    case("the default for preempt", recent_start("b"), {}, Settings(preempt_min_runtime=3600)),
    case("the default for reclaim", recent_start("a"), {}, Settings(reclaim_min_runtime=3600)),
    case("preempt ignores the time for reclaim", recent_start("b", leaf=NO_RECLAIM), EVICTS),
    case("reclaim ignores the time for preempt", recent_start("a", parent=NO_PREEMPT), EVICTS),
    case("lca reads the queue where the branches part", recent_start("a", parent=NO_RECLAIM), {}),
    case("and not the leaf", recent_start("a", leaf=NO_RECLAIM), EVICTS),
    case("which the method queue reads", recent_start("a", leaf=NO_RECLAIM), {}, BY_QUEUE),
    case(
        "a protected elastic job gives up its surplus",
        recent_start("b", pods=2, leaf=NO_PREEMPT),
        {"r-1": "evicted for w", "w-0": "promised n"},
    ),
    case("and not its gang", recent_start("b", pods=2, wants=2, leaf=NO_PREEMPT), {}),
    case("to reclaim neither", recent_start("a", pods=2, wants=2, parent=NO_RECLAIM), {}),
    case(
        "an unprotected one gives up both",
        recent_start("b", pods=2, wants=2),
        EVICTS | {"r-1": "evicted for w"},
    ),
    case(
        "consolidation moves a protected job",
        [
            node("n", 2),
            node("other", 1),
            queue("q", 9, **NO_PREEMPT, **NO_RECLAIM),
            job("r", "q", Pod(on="n"), started=1),
            job("w", "q", Pod(2), priority=60),
        ],
        {"r-0": "moved to other for w", "w-0": "promised n"},
    ),
]


def short_gang(stale, *more_pods, **fields):
    gang = job("r", "q", Pod(on="n"), *more_pods, minimum=2, stale=stale, **fields)
    return [node("n", 2), queue("q", 9), gang]


STALE_GANGS = [
    case("a gang that is short for a minute is evicted", short_gang(60), {"r-0": "evicted"}),
    case("preemptible or not", short_gang(60, priority=125), {"r-0": "evicted"}),
    case("not a second sooner", short_gang(59), {}),
    case("its clock starts now if it has none", short_gang(None), {}),
    case("a pod that has succeeded excuses it", short_gang(60, Pod(phase="Succeeded")), {}),
    case("a leaving pod still counts", short_gang(60, Pod(on="n", leaving=True)), {}),
    case("so does one that allocate has just bound", short_gang(60, Pod()), {"r-1": "bound to n"}),
    case("but not one that found no room", short_gang(60, Pod(2)), {"r-0": "evicted"}),
]


def only_in(zone):
    return {"nodeSelector": {"zone": zone}}


EITHER_ACTION = [
    node("n", 2),
    queue("a", 2),
    queue("b"),
    job("ours", "a", Pod(on="n")),
    job("theirs", "b", Pod(on="n")),
    job("w", "a", Pod(), priority=75),
]


def behind_a_refused_job(priority):
    """The queue has no quota, so preempt refuses the job that goes first without a search."""
    return [
        node("n", 1),
        queue("q"),
        job("r", "q", Pod(on="n")),
        job("firm", "q", Pod(), priority=priority, age=1, preemptibility="non-preemptible"),
        job("w", "q", Pod(), priority=75),
    ]


CYCLES = [
    case("a job like one that was refused is passed over", behind_a_refused_job(75), {}),
    case("one of another priority is not", behind_a_refused_job(76), EVICTS),
    case(
        "a job keeps its turn though an eviction has left it too few pods",
        [
            *(node(name, 1, labels={"zone": name}) for name in ["x", "y"]),
            queue("q", 9),
            job("w", "q", Pod(spec=only_in("x")), priority=75),
            job("short", "q", Pod(on="x"), Pod()),
            job("low", "q", Pod(on="y"), priority=10),
        ],
        {
            "w-0": "promised x",
            "short-0": "evicted for w",
            "short-1": "promised y",
            "low-0": "evicted for short",
        },
    ),
    case(
        "all five actions act in one cycle",
        [
            *(node(name, 1, labels={"zone": name}) for name in ["free", "lent", "low", "stale"]),
            node("split", 2, labels={"zone": "split"}),
            node("spare", 1, labels={"zone": "split"}),
            queue("a", 9),
            queue("b"),
            job("in-the-way", "a", Pod(on="split", spec=only_in("split")), priority=55),
            job("borrower", "b", Pod(on="lent", spec=only_in("lent"))),
            job("humble", "a", Pod(on="low", spec=only_in("low")), priority=10),
            job("short", "a", Pod(on="stale"), minimum=2, priority=100, stale=600),
            job("fits", "a", Pod(spec=only_in("free")), priority=60),
            job("wide", "a", Pod(2, spec=only_in("split")), priority=60),
            job("owner", "a", Pod(spec=only_in("lent")), priority=60),
            job("urgent", "a", Pod(spec=only_in("low")), priority=60),
        ],
        {
            "fits-0": "bound to free",
            "wide-0": "promised split",
            "in-the-way-0": "moved to spare for wide",
            "owner-0": "promised lent",
            "borrower-0": "evicted for owner",
            "urgent-0": "promised low",
            "humble-0": "evicted for urgent",
            "short-0": "evicted",
        },
    ),
    case("reclaim comes first", EITHER_ACTION, {"theirs-0": "evicted for w", "w-0": "promised n"}),
    case(
        "unless preempt is listed before it",
        EITHER_ACTION,
        {"ours-0": "evicted for w", "w-0": "promised n"},
        Settings(actions=["preempt", "reclaim"]),
    ),
    case(
        "a job that has just been given a pod is no victim",
        [
            node("n", 2),
            queue("q", 9),
            job("r", "q", Pod(on="n"), Pod(), minimum=1),
            job("w", "q", Pod(2), priority=75),
        ],
        {"r-1": "bound to n"},
    ),
]


@pytest.mark.parametrize(
    ("objects", "settings", "fates"),
    [*QUEUE_ORDER, *PLUGINS, *TRIALS, *FAIR_SHARES, *DEPTHS, *MIN_RUNTIME, *STALE_GANGS, *CYCLES],
)
def test_what_becomes_of_each_pod(berth, objects, settings, fates):
    assert fates_in(answer_of(berth, objects, settings)) == fates
