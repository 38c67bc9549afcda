"""Each decision says why, with a stable code and the numbers behind it."""

import re

import pytest
from kueue_objects import flavor, manifest, pending, pod_set, queue, running
from program import ROOT

RECLAIM = {"reclaimWithinCohort": "Any"}
EVICT_LOWER = {"withinClusterQueue": "LowerPriority"}
TAINTED = flavor("spot", nodeTaints=[{"key": "spot", "effect": "NoSchedule"}])
OVER_ITS_LIMIT = pod_set({"cpu": 2})
OVER_ITS_LIMIT["template"]["spec"]["containers"][0]["resources"]["limits"] = {"cpu": 1}

# The reason that ns/w gets, a part of its message, and the cluster.
CASES = [
    (
        "WithinQuota",
        "1 pod in default, within the quota of a",
        [*queue("a", 4), pending("w", "a", 4)],
    ),
    (
        "WithinQuota",
        "4 of 9 pods",
        [*queue("a", 4), pending("w", "a", pod_sets=[pod_set({"cpu": 1}, 9, minCount=2)])],
    ),
    (
        "Borrowing",
        "borrowing from cohort org",
        [*queue("a", 1, cohortName="org"), *queue("b", 4, cohortName="org"), pending("w", "a", 3)],
    ),
    (
        "NeedsVictims",
        "once 1 workload has gone",
        [
            *queue("a", 4, preemption=EVICT_LOWER),
            running("r", "a", 4),
            pending("w", "a", 1, priority=1),
        ],
    ),
    ("Inactive", "not active", [*queue("a", 4), pending("w", "a", 1, active=False)]),
    ("NoQueue", "names no queue", [pending("w", "", 1)]),
    ("LocalQueueMissing", "ns has no local queue a", [pending("w", "a", 1)]),
    (
        "LocalQueueStopped",
        "local queue b is stopped",
        [
            *queue("a", 4),
            manifest(
                "LocalQueue", "b", {"clusterQueue": "a", "stopPolicy": "Hold"}, namespace="ns"
            ),
            pending("w", "b", 1),
        ],
    ),
    ("QueueMissing", "no queue a", [queue("a", 4)[1], pending("w", "a", 1)]),
    (
        "QueueStopped",
        "queue a is stopped",
        [*queue("a", 4, stopPolicy="Hold"), pending("w", "a", 1)],
    ),
    (
        "FlavorMissing",
        "the flavor gone",
        [*queue("a", quotas={"gone": {"cpu": 4}}), pending("w", "a", 1)],
    ),
    (
        "NamespaceNotSelected",
        "has no namespaceSelector",
        [*queue("a", 4, namespaceSelector=None), pending("w", "a", 1)],
    ),
    ("Invalid", "limit", [*queue("a", 4), pending("w", "a", pod_sets=[OVER_ITS_LIMIT])]),
    (
        "ResourceNotCovered",
        "needs memory",
        [*queue("a", 4), pending("w", "a", pod_sets=[pod_set({"memory": "1Gi"})])],
    ),
    (
        "NoFlavorSuits",
        "in spot, the taint spot is not tolerated",
        [TAINTED, *queue("a", quotas={"spot": {"cpu": 4}}), pending("w", "a", 1)],
    ),
    ("ExceedsCapacity", "never more than 4 (quota of a)", [*queue("a", 4), pending("w", "a", 5)]),
    (
        "ExceedsCapacity",
        "needs more cpu than any quota can hold",
        [
            *queue("a", "8Ei"),
            pending("w", "a", pod_sets=[pod_set({"cpu": "8Ei"}, count=2_000_000_000)]),
        ],
    ),
    (
        "InsufficientQuota",
        "needs 2 cpu in default, 1.5 free (quota of a)",
        [*queue("a", 4), running("r", "a", "2500m"), pending("w", "a", 2)],
    ),
    (
        "BehindHead",
        "is behind ns/big, which waits: needs 4 cpu",
        [
            *queue("a", 4, queueingStrategy="StrictFIFO"),
            running("r", "a", 1),
            pending("big", "a", 4),
            pending("w", "a", 1, second=1),
        ],
    ),
    (
        "VictimsClaimed",
        "would evict ns/r, which already makes room for ns/first",
        [
            *queue("a", 2, cohortName="org", preemption=RECLAIM),
            *queue("b", 2, cohortName="org", preemption=RECLAIM),
            *queue("c", 0, cohortName="org"),
            running("r", "c", 4),
            pending("first", "a", 2),
            pending("w", "b", 2, second=1),
        ],
    ),
    (
        "QuotaReserved",
        "0 free (quota of cohort org) once room is kept for ns/owner",
        [
            *queue("a", 4, cohortName="org", queueingStrategy="StrictFIFO"),
            *queue("b", 0, cohortName="org"),
            running("r", "b", 2),
            pending("owner", "a", 4),
            pending("w", "b", 1),
        ],
    ),
    (
        "Displaced",
        "would be evicted at once for ns/owner",
        [
            *queue("a", 4, cohortName="org", preemption=RECLAIM),
            *queue("b", 0, cohortName="org"),
            pending("small", "a", 1),
            pending("owner", "a", 3, second=1),
            pending("w", "b", 3),
        ],
    ),
]


@pytest.mark.parametrize(("reason", "words", "objects"), CASES, ids=[case[0] for case in CASES])
def test_reason_and_message(berth, reason, words, objects):
    decision = berth.decide([flavor(), *objects])["ns/w"]

    assert decision["reason"] == reason
    assert words in decision["message"]


@pytest.mark.parametrize(
    ("key", "reason"), [("matchFields", "WithinQuota"), ("matchExpressions", "NoFlavorSuits")]
)
def test_a_flavor_is_judged_by_labels_and_never_by_fields(berth, key, reason):
    term = {key: [{"key": "metadata.name", "operator": "In", "values": ["node-1"]}]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    pods = pod_set({"cpu": 1}, pod={"affinity": {"nodeAffinity": required}})
    labelled = flavor(nodeLabels={"metadata.name": "other"})

    decisions = berth.decide([labelled, *queue("a", 1), pending("w", "a", pod_sets=[pods])])

    assert decisions["ns/w"]["reason"] == reason


def test_a_queue_that_is_being_deleted_admits_nothing(berth):
    cluster_queue, local_queue = queue("a", 4)
    cluster_queue["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"

    decisions = berth.decide([flavor(), cluster_queue, local_queue, pending("w", "a", 1)])

    assert decisions["ns/w"]["reason"] == "QueueStopped"


def test_a_displaced_admission_makes_room_without_an_eviction(berth):
    objects = next(objects for reason, _, objects in CASES if reason == "Displaced")

    decisions = berth.decide([flavor(), *objects])

    assert {name: d["verdict"] for name, d in decisions.items()} == {
        "ns/small": "VERDICT_ADMIT",
        "ns/owner": "VERDICT_ADMIT",
        "ns/w": "VERDICT_WAIT",
    }


def test_shortfalls_name_the_limit_the_need_and_what_is_free_in_each_flavor(berth):
    capped = {"default": {"cpu": {"nominalQuota": 2, "borrowingLimit": 3}}, "spot": {"cpu": 1}}
    objects = [
        flavor(),
        flavor("spot"),
        *queue("a", quotas=capped, cohortName="org"),
        *queue("b", quotas={"default": {"cpu": 20}, "spot": {"cpu": 5}}, cohortName="org"),
        running("mine", "a", 2),
        running("theirs", "b", 4, on="spot"),
        pending("w", "a", 4),
    ]

    shortfalls = berth.decide(objects)["ns/w"]["shortfalls"]

    fields = ["flavor", "limit", "limitAt", "need", "free", "capacity"]
    assert [[shortfall[field] for field in fields] for shortfall in shortfalls] == [
        ["default", "LIMIT_BORROWING_LIMIT", "a", "4000", "3000", "5000"],
        ["spot", "LIMIT_COHORT_QUOTA", "org", "4000", "2000", "6000"],
    ]


def test_the_eviction_message_is_kueues(berth):
    preemptor = pending("w", "a", 2)
    preemptor["metadata"]["labels"] = {"kueue.x-k8s.io/job-uid": "job-7"}
    objects = [
        flavor(),
        manifest("Cohort", "team", {"parentName": "org"}),
        *queue("a", 2, cohortName="team", preemption=RECLAIM),
        *queue("b", 0, cohortName="org"),
        running("r", "b", 2, evicted=True),
        preemptor,
    ]

    (target,) = berth.decide(objects)["ns/w"]["targets"]

    assert target["alreadyEvicted"]
    assert target["message"] == (
        "Preempted to accommodate a workload (UID: uid-w, JobUID: job-7) due to reclamation within "
        "the cohort; preemptor path: /org/team/a; preemptee path: /org/b"
    )


def test_the_manual_lists_every_code():
    sources = ["worker/engine/reasons.c", "include/berth/preemption.h"]
    text = "".join((ROOT / source).read_text() for source in sources)
    codes = re.findall(r'REASON_\w+(?:\] =|\s*\\?\s) *"([A-Z]\w+)"', text)
    manual = (ROOT / "docs/decisions.md").read_text()

    assert len(codes) >= 25
    assert [code for code in codes if f"`{code}`" not in manual] == []
