"""The plugins that filter and score nodes."""

from random_nodes import GPU, HOST, manifest
from volcano_cases import (
    PORT,
    PREFERRED,
    REQUIRED,
    SSD,
    WEB,
    ago,
    apart_from,
    case,
    job,
    near,
    node,
    plugin,
    pod_term,
    pods,
    policy,
    queue,
    running,
    stranger,
    table,
)

FILTERED = policy("allocate", ["predicates"])


def choice(title, configuration, *objects, of, **fields):
    """One pod with these fields goes to that node, or to none. Ties go to the first by name."""
    return case(
        title, configuration, *objects, job("w", pods(**fields)), bound={of: "w-0"} if of else {}
    )


def pair(**first):
    return [node("a", 8, **first), node("b", 8, labels=SSD)]


def taint(effect, key="special"):
    return {"key": key, "value": "yes", "effect": effect}


def term(key, operator, *values):
    return {"matchExpressions": [{"key": key, "operator": operator, "values": values}]}


def requiring(*terms):
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}


def spread(key=HOST, when="DoNotSchedule", **fields):
    constraint = pod_term("web", key) | {"maxSkew": 1, "whenUnsatisfiable": when, **fields}
    return {"topologySpreadConstraints": [constraint], "labels": WEB}


def webs(on, count=1, **fields):
    return [stranger(f"{on}-{i}", on, 0, labels=WEB, **fields) for i in range(count)]


def port(**fields):
    return {"ports": [PORT["ports"][0] | fields]}


# The argument that switches a test off, a cluster in which only b passes it, and the pod.
TESTS = [
    ("NodeAffinity", pair(), {"nodeSelector": SSD}),
    ("NodeAffinity", pair(), {"affinity": requiring(term("disk", "Exists"))}),
    ("TaintToleration", pair(taints=[taint("NoSchedule")]), {}),
    ("TaintToleration", pair(taints=[taint("NoExecute")]), {}),
    ("NodePorts", [pair(), webs("a", container=PORT)], {"container": PORT}),
    ("PodAffinity", [pair(), webs("b")], {"affinity": near("web")}),
    ("PodAffinity", [pair(), webs("a")], {"affinity": apart_from("web")}),
    ("PodAffinity", [pair(), webs("a", affinity=apart_from("db"))], {"labels": {"app": "db"}}),
    ("PodTopologySpread", [pair(), webs("a")], spread()),
    ("PodTopologySpread", pair(), spread("disk")),
]
ALL_OFF = plugin("predicates", {f"predicate.{name}Enable": False for name, _, _ in TESTS})
ZONES = [node(name, 8, labels={"zone": zone}) for name, zone in zip("abc", "112", strict=True)]
SIZES = [
    node(name, 8, labels={"size": size}) for name, size in zip("abc", ["x", "9", "10"], strict=True)
]

test_predicates = table(
    *(
        choice(f"{name} {i}, {state}", policy("allocate", tier), objects, of=place, **fields)
        for i, (name, objects, fields) in enumerate(TESTS)
        for state, tier, place in [
            ("by default", ["predicates"], "b"),
            ("off", [plugin("predicates", {f"predicate.{name}Enable": False})], "a"),
        ]
    ),
    choice(
        "without it only room is tested",
        policy("allocate", []),
        pair(unschedulable=True),
        of="a",
        nodeSelector=SSD,
    ),
    choice(
        "a cordon is always tested", policy("allocate", [ALL_OFF]), pair(unschedulable=True), of="b"
    ),
    choice(
        "so is the pod count",
        policy("enqueue, backfill", [ALL_OFF]),
        pair(slots=1),
        webs("a"),
        of="b",
        cpu=0,
    ),
    choice(
        "a cordon can be tolerated",
        FILTERED,
        pair(unschedulable=True),
        of="a",
        tolerations=[{"operator": "Exists"}],
    ),
    choice(
        "PreferNoSchedule does not filter",
        FILTERED,
        pair(taints=[taint("PreferNoSchedule")]),
        of="a",
    ),
    *(
        choice(
            f"the toleration {given}",
            FILTERED,
            pair(taints=[taint("NoSchedule")]),
            of=place,
            tolerations=[given],
        )
        for given, place in [
            ({"key": "special", "value": "yes"}, "a"),
            ({"key": "special", "value": "no"}, "b"),
            ({"key": "special", "operator": "Exists"}, "a"),
            ({"operator": "Exists", "effect": "NoExecute"}, "b"),
        ]
    ),
    *(
        choice(f"node affinity by {title}", FILTERED, SIZES, of=place, affinity=requiring(*terms))
        for title, terms, place in [
            ("NotIn", [term("size", "NotIn", "x", "9")], "c"),
            ("NotIn of a missing label", [term("disk", "NotIn", "ssd")], "a"),
            ("DoesNotExist", [term("size", "DoesNotExist")], None),
            ("Gt", [term("size", "Gt", "9")], "c"),
            ("Lt", [term("size", "Lt", "10")], "b"),
            ("any of its terms", [term("disk", "Exists"), term("size", "In", "10")], "c"),
        ]
    ),
    *(
        choice(
            f"the port {mine} beside {theirs}",
            FILTERED,
            pair(),
            webs("a", container=port(**theirs)),
            of=place,
            container=port(**mine),
        )
        for mine, theirs, place in [
            ({"protocol": "UDP"}, {}, "a"),
            ({"hostIP": "10.0.0.1"}, {"hostIP": "10.0.0.2"}, "a"),
            ({"hostIP": "10.0.0.1"}, {"hostIP": "0.0.0.0"}, "b"),
        ]
    ),
    choice(
        "affinity is to a domain", FILTERED, ZONES, webs("b"), of="a", affinity=near("web", "zone")
    ),
    choice(
        "so is anti-affinity",
        FILTERED,
        ZONES,
        webs("b"),
        of="c",
        affinity=apart_from("web", "zone"),
    ),
    choice(
        "both stay in the namespace",
        FILTERED,
        pair(),
        webs("b", metadata={"namespace": "other"}),
        of=None,
        affinity=near("web"),
    ),
    choice(
        "the first of its kind needs only the key",
        FILTERED,
        pair(),
        of="b",
        affinity=near("web", "disk"),
        labels=WEB,
    ),
    choice(
        "skew does not count leaving pods",
        FILTERED,
        pair(),
        webs("a", leaving=True),
        of="a",
        **spread(),
    ),
    choice(
        "nor domains that the pod may not select",
        FILTERED,
        pair(),
        webs("b"),
        of="b",
        nodeSelector=SSD,
        **spread(),
    ),
    choice(
        "too few domains count as an empty one",
        FILTERED,
        pair(),
        webs("a"),
        webs("b"),
        of=None,
        **spread(minDomains=3),
    ),
    case(
        "pods of this cycle count",
        FILTERED,
        ZONES,
        job("w", pods(4, **spread("zone"))),
        bound={"a": "w-0 w-2", "c": "w-1 w-3"},
    ),
    case(
        "and those of an undone trial do not",
        policy("allocate", ["gang", "predicates"]),
        [
            node("a", 8),
            job("w", pods(2, container=PORT), minimum=2),
            job("x", pods(container=PORT)),
        ],
        bound={"a": "x-0"},
    ),
)


def load(on, cpu=0, memory=0, age=0):
    """In percent of a node's allocatable, which is in cores and GiB."""
    allocatable = on["status"]["allocatable"]
    usage = {
        "cpu": f"{round(allocatable['cpu'] * 10 * cpu)}m",
        "memory": round(int(allocatable["memory"].removesuffix("Gi")) * 2**30 * memory / 100),
    }
    fields = {"timestamp": ago(age), "window": "30s", "usage": usage}
    return manifest("metrics.k8s.io/v1beta1", "NodeMetrics", on["metadata"]["name"], fields)


YARDSTICK = plugin("usage", {"usage.weight": 10, "cpu.weight": 0}, enablePredicate=False)


def lead(title, scorer, a, b, *objects, by, **fields):
    """The scorer gives a that much more than b. To show it, usage gives b a bit less or more."""
    return [
        choice(
            f"{title}, against {offer}",
            policy("allocate", [scorer], [YARDSTICK]),
            [a, b, objects, load(b, memory=100 - offer / 10)],
            of=place,
            **fields,
        )
        for offer, place in [(by - 0.25, "a"), (by + 0.25, "b")]
    ]


SCORES = [
    "leastrequested",
    "balancedresource",
    "nodeaffinity",
    "tainttoleration",
    "podaffinity",
    "podtopologyspread",
    "imagelocality",
]


def only(name, weight=None):
    """nodeorder with one score, by default at its usual weight."""
    weights = {f"{other}.weight": 0 for other in SCORES if other != name}
    return plugin("nodeorder", weights | ({} if weight is None else {f"{name}.weight": weight}))


def liking(kind, app):
    return {kind: {PREFERRED: [{"weight": 7, "podAffinityTerm": pod_term(app)}]}}


def soft_taints(name, count):
    return node(name, 4, taints=[taint("PreferNoSchedule", f"key{i}") for i in range(count)])


A, B = node("a", 4), node("b", 4)
PREFERENCES = [
    {"weight": 30, "preference": term(HOST, "In", "a")},
    {"weight": 10, "preference": term(HOST, "Exists")},
]
IMAGE = {"names": ["model:1"], "sizeBytes": 1046 * 2**20}

test_nodeorder = table(
    *lead(
        "leastrequested rounds down at each step",
        only("leastrequested"),
        A,
        node("b", 3),
        by=75 - 70,
        memory=16,
    ),
    *lead(
        "no cpu counts as 100m",
        only("leastrequested"),
        node("a", 1),
        node("b", 0.2),
        by=82 - 62,
        cpu=0,
        memory=16,
    ),
    *lead("no memory counts as 200Mi", only("leastrequested"), A, node("b", 4, 1), by=87 - 77),
    *lead(
        "also in other pods",
        only("leastrequested"),
        node("a", 2),
        node("b", 2),
        webs("b", 4),
        by=74 - 64,
    ),
    *lead("mostrequested is off", only("mostrequested"), node("a", 2), B, by=0, memory=16),
    *lead(
        "unless it has a weight",
        only("mostrequested", 2),
        node("a", 2),
        B,
        by=2 * (37 - 25),
        memory=16,
    ),
    *lead("which must be an integer", only("mostrequested", "2"), node("a", 2), B, by=0, memory=16),
    *lead("balancedresource", only("balancedresource"), A, node("b", 1), by=100 - 62, memory=16),
    *(
        row
        for gpu, by in [(1, 100 - 64), (0, 0)]
        for row in lead(
            f"with {gpu} GPUs asked for",
            only("balancedresource"),
            node("a", 4, gpu=4),
            node("b", 4, gpu=1),
            by=by,
            memory=16,
            gpu=gpu,
        )
    ),
    *lead(
        "nodeaffinity",
        only("nodeaffinity"),
        A,
        B,
        by=2 * (100 - 25),
        affinity={"nodeAffinity": {PREFERRED: PREFERENCES}},
    ),
    *lead(
        "tainttoleration",
        only("tainttoleration"),
        soft_taints("a", 1),
        soft_taints("b", 3),
        by=3 * 67,
    ),
    *lead(
        "which leaves out nodes without room",
        only("tainttoleration"),
        A,
        soft_taints("b", 1),
        soft_taints("c", 4),
        stranger("s", "c", 4),
        by=300,
    ),
    *lead(
        "podaffinity",
        only("podaffinity"),
        A,
        B,
        node("c", 4),
        webs("a", 3),
        webs("b"),
        by=2 * (100 - 33),
        affinity=liking("podAffinity", "web"),
    ),
    *lead(
        "anti-affinity",
        only("podaffinity"),
        A,
        B,
        webs("b"),
        by=200,
        affinity=liking("podAntiAffinity", "web"),
    ),
    *lead(
        "that of other pods",
        only("podaffinity"),
        A,
        B,
        webs("a", affinity=liking("podAffinity", "web")),
        by=200,
        labels=WEB,
    ),
    *lead(
        "podtopologyspread",
        only("podtopologyspread"),
        A,
        B,
        webs("b", 2),
        by=200,
        **spread(when="ScheduleAnyway"),
    ),
    *lead(
        "imagelocality",
        only("imagelocality"),
        node("a", 4, images=[IMAGE]),
        B,
        by=51,
        container={"image": "model:1"},
    ),
)


def binpack(**weights):
    return plugin("binpack", {f"binpack.{name}": weight for name, weight in weights.items()})


HALF_FULL = [node("a", 2, 4), node("b", 2, 4), stranger("s", "a", 1, 1)]
FEW_GPUS = [node("a", 4, gpu=2), node("b", 4, gpu=4)]

test_binpack = table(
    *lead("all weights are 1", "binpack", *HALF_FULL, by=75 - 37.5, memory=1),
    *lead("with weights", binpack(weight=10, cpu=2, memory=3), *HALF_FULL, by=700 - 350, memory=1),
    *lead("a negative weight is 1", binpack(cpu=-5), *HALF_FULL, by=37.5, memory=1),
    *lead("only what the pod asks for counts", "binpack", *HALF_FULL, by=100 - 50),
    *lead("leaving pods count", "binpack", A, B, stranger("s", "a", leaving=True), by=25),
    *lead("GPUs do not count", binpack(**{f"resources.{GPU}": 3}), *FEW_GPUS, by=0, gpu=1),
    *lead("unless they are listed", binpack(resources=f"a.io/b, {GPU}"), *FEW_GPUS, by=12.5, gpu=1),
    *lead(
        "and weighted",
        binpack(resources=GPU, **{f"resources.{GPU}": 3}),
        *FEW_GPUS,
        by=18.75,
        gpu=1,
    ),
    case(
        "a node that would overflow scores 0",
        policy("enqueue, preempt", ["priority", "binpack"]),
        [A, B, running("r", 4), job("w", rank="high")],
        reserved={"b": "w-0"},
    ),
)


def usage(**arguments):
    return policy("allocate", [plugin("usage", arguments)])


test_usage = table(
    choice("a node at the threshold passes", usage(), A, load(A, 80, 75), of="a"),
    choice("one above it in cpu fails", usage(), A, load(A, cpu=81), of=None),
    choice("or in memory", usage(), A, load(A, memory=81), of=None),
    choice(
        "thresholds can be set",
        usage(thresholds={"cpu": 90, "mem": 50}),
        A,
        B,
        load(A, 0, 51),
        load(B, 90, 50),
        of="b",
    ),
    choice("a load of 4 minutes ago counts", usage(), A, load(A, 99, age=4), of=None),
    choice("one of 5 minutes ago does not", usage(), A, load(A, 99, age=5), of="a"),
    choice("the least mean load wins", usage(), A, B, load(A, 10, 50), load(B, 30, 20), of="b"),
    choice(
        "by weights", usage(**{"cpu.weight": 2}), A, B, load(A, 30, 20), load(B, 10, 50), of="b"
    ),
    *(
        choice(
            f"its weight is 5, against 50 from binpack, at a load of {percent}",
            policy("allocate", ["usage", "binpack"]),
            node("a", 1),
            node("b", 2),
            load(node("a", 1), 20, 20),
            load(node("b", 2), percent, percent),
            of=place,
        )
        for percent, place in [(10.1, "a"), (9.9, "b")]
    ),
    case(
        "no eviction cures it",
        policy("allocate, preempt", ["priority", "usage"]),
        [
            A,
            B,
            load(A, 99),
            running("r", cpu=4),
            job("s", pods(cpu=4, on="b")),
            job("w", rank="high"),
        ],
        reserved={"b": "w-0"},
        evicted="s-0",
    ),
)

GROUPS = [node("0", 1), *(node(n, 1, labels={"volcano.sh/nodegroup-name": n}) for n in "abcd")]


def groups(required="", preferred="", forbidden="", avoided=""):
    """Each letter is a group."""
    return {
        "nodeGroupAffinity": {REQUIRED: list(required), PREFERRED: list(preferred)},
        "nodeGroupAntiAffinity": {REQUIRED: list(forbidden), PREFERRED: list(avoided)},
    }


def filling(title, nodegroup, *queues, order):
    """Five pods of the default queue take these nodes, one after the other."""
    bound = {name: f"w-{i}" for i, name in enumerate(order)}
    return case(
        title, policy("allocate", [nodegroup]), GROUPS, queues, job("w", pods(5)), bound=bound
    )


def own(**stances):
    return queue("default", affinity=groups(**stances))


INHERITING = plugin("nodegroup", enableHierarchy=True)
LAX = plugin("nodegroup", {"strict": False})
ANCESTORS = [
    queue("root", affinity=groups("a")),
    queue("top", affinity=groups("b")),
    queue("mid", parent="top"),
]

test_nodegroup = table(
    filling(
        "only the groups that a queue names, the preferred first",
        "nodegroup",
        own(required="bc", preferred="c"),
        order="cb",
    ),
    filling(
        "an avoided group is a last resort, even if forbidden",
        "nodegroup",
        own(required="c", forbidden="ab", avoided="a"),
        order="ca",
    ),
    filling(
        "a required group beats one that is only preferred",
        "nodegroup",
        own(required="b", preferred="a"),
        order="ba",
    ),
    filling(
        "anti-affinity wins a conflict",
        "nodegroup",
        own(required="ab", preferred="a", forbidden="a", avoided="b"),
        order="b",
    ),
    filling("a queue that names none gets no node", "nodegroup", order=""),
    filling("unless strict is off: then those in no group", LAX, order="0"),
    filling("which stay closed to other queues", LAX, own(required="d"), order="d"),
    filling(
        "the nearest ancestor's groups are inherited",
        INHERITING,
        ANCESTORS,
        queue("default", parent="mid"),
        order="b",
    ),
    filling("the root's too", INHERITING, ANCESTORS, order="a"),
    filling("a queue's own replace them", INHERITING, ANCESTORS, own(required="c"), order="c"),
    filling("without hierarchy nothing is inherited", "nodegroup", ANCESTORS, order=""),
)


def fit(**arguments):
    return plugin("resource-strategy-fit", arguments)


def strategy(kind, weight=1):
    return {"type": f"{kind}Allocated", "weight": weight}


def keeping(enable=True):
    proportions = {f"{GPU}.cpu": 2, f"{GPU}.memory": 8}
    section = {"enable": enable, "resources": GPU, "resourceProportion": proportions}
    return policy("allocate", [fit(proportional=section)])


OWN_TYPE = {"volcano.sh/resource-strategy-scoring-type": "MostAllocated"}
OWN_WEIGHTS = {"volcano.sh/resource-strategy-weight": f'{{"{GPU}": 3, "cpu": 1}}'}
SCARCE = {"resources": f"{GPU}, a.io/fpga", "weight": 2, "resourceWeight": {GPU: 3}}
GPU_NODE = node("a", 6, 20, gpu=2)

test_resource_strategy_fit = table(
    *lead(
        "it spreads cpu and memory, at a weight of 10",
        fit(),
        A,
        node("b", 2),
        by=750 - 625,
        memory=16,
    ),
    *(
        row
        for weight, by in [(2, 25), (0, 0), (-1, 125)]
        for row in lead(
            f"a weight of {weight}",
            fit(resourceStrategyFitWeight=weight),
            A,
            node("b", 2),
            by=by,
            memory=16,
        )
    ),
    *lead(
        "each resource has its strategy and weight",
        fit(resources={GPU: strategy("Most", 3), "cpu": strategy("Least")}),
        *FEW_GPUS,
        by=187.5,
        gpu=1,
    ),
    *lead(
        "the longest prefix matches",
        fit(resources={"nvidia*": strategy("Least"), "nvidia.com/*": strategy("Most")}),
        *FEW_GPUS,
        by=250,
        gpu=1,
    ),
    *lead(
        "a whole name comes first",
        fit(resources={"nvidia.com/*": strategy("Least"), GPU: strategy("Most")}),
        *FEW_GPUS,
        by=250,
        gpu=1,
    ),
    *lead("a pod may have its own strategy", fit(), node("a", 2), B, by=250, marks=OWN_TYPE),
    *lead("and weights", fit(), *FEW_GPUS, by=187.5, gpu=1, marks=OWN_TYPE | OWN_WEIGHTS),
    *lead(
        "sra rewards the lack of scarce resources",
        fit(sra=SCARCE | {"enable": True}),
        A,
        node("b", 4, gpu=1),
        by=200 - 50,
    ),
    *lead("if it is enabled", fit(sra=SCARCE), A, node("b", 4, gpu=1), by=0),
    choice(
        "proportional leaves idle GPUs their cpu and memory",
        keeping(),
        GPU_NODE,
        of="a",
        cpu=2,
        memory=4,
    ),
    choice("a pod that takes more cpu fails", keeping(), GPU_NODE, of=None, cpu=3),
    choice("or more memory", keeping(), GPU_NODE, of=None, memory=6),
    choice("unless it asks for a GPU", keeping(), GPU_NODE, of="a", cpu=6, gpu=1),
    choice("or a GPU is in use", keeping(), GPU_NODE, stranger("s", "a", 0, 0, 1), of="a", cpu=4),
    choice("or it is not enabled", keeping(enable=False), GPU_NODE, of="a", cpu=3),
)
