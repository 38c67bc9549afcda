"""Jobs and pods become the workloads that Kueue would make of them."""

import itertools
import json

import pytest
import yaml
from job_objects import KUEUE, QUEUES, job, make, owned_by, plain, pod, template
from kueue_objects import flavor, manifest, pending, queue, running

UNLABELLED = {"queue-name": None}
DEFAULT_QUEUE = manifest("LocalQueue", "default", {"clusterQueue": "q"}, namespace="ns")
RAY = {
    "headGroupSpec": {"template": template()},
    "workerGroupSpecs": [
        {"groupName": "TPU", "replicas": 2, "numOfHosts": 4, "template": template()},
        {"groupName": "one", "numOfHosts": 0, "template": template()},
    ],
}
RAY_SETS = [("head", 1), ("tpu", 8), ("one", 1)]


def replicas(count):
    return {"replicas": count, "template": template()}


def kubeflow(kind, key, version="v1", **roles):
    specs = {role: replicas(count) for role, count in roles.items()}
    return make(f"kubeflow.org/{version}", kind, {f"{key}ReplicaSpecs": specs})


def wrapper(*components):
    return make("workload.codeflare.dev/v1beta2", "AppWrapper", {"components": components})


def cron_job(**spec):
    return make("batch/v1", "CronJob", {"jobTemplate": job(), **spec}, labels=UNLABELLED)


def job_set():
    workers = {"name": "w", "replicas": 3, "template": job(spec={"parallelism": 2})}
    driver = {"name": "d", "template": job(spec={"parallelism": 4, "completions": 1})}
    return make("jobset.x-k8s.io/v1alpha2", "JobSet", {"replicatedJobs": [workers, driver]})


def member(name, cpu=1, total=3, notes=None, **fields):
    notes = {"pod-group-total-count": str(total), **(notes or {})}
    return pod(name, template(cpu), labels={"pod-group-name": "g"}, notes=notes, **fields)


def workload_of(kind, name, uid=""):
    workload = pending("w", "q", cpu=1)
    workload["metadata"] |= owned_by(kind, name, uid)
    return workload


def limit_range(name="l", kind="Container", **fields):
    return plain("v1", "LimitRange", name, spec={"limits": [{"type": kind, **fields}]})


def priority_class(name, value, **fields):
    return plain("scheduling.k8s.io/v1", "PriorityClass", name, value=value, **fields)


def only(berth, objects):
    (decision,) = berth.decide(QUEUES + objects).values()
    return decision


def millicores(decision):
    return next(int(usage["amount"]) for usage in decision["usage"] if usage["resource"] == "cpu")


POD_SETS = {
    "pod": (pod(), [("main", 1)]),
    "fewer completions": (job(spec={"parallelism": 5, "completions": 3}), [("main", 3)]),
    "more completions": (job(spec={"parallelism": 2, "completions": 9}), [("main", 2)]),
    "nearly done": (
        job(spec={"parallelism": 5, "completions": 9}, status={"succeeded": 7}),
        [("main", 2)],
    ),
    "partial": (
        job(spec={"parallelism": 300}, notes={"job-min-parallelism": "5"}),
        [("main", 100)],
    ),
    "cron job": (cron_job(), [("main", 1)]),
    "stateful set": (make("apps/v1", "StatefulSet", replicas(3)), [("main", 3)]),
    "job set": (job_set(), [("w", 6), ("d", 1)]),
    "mpi": (
        kubeflow("MPIJob", "mpi", "v2beta1", Worker=4, Launcher=1),
        [("launcher", 1), ("worker", 4)],
    ),
    "pytorch": (
        kubeflow("PyTorchJob", "pytorch", Worker=2, Master=1),
        [("master", 1), ("worker", 2)],
    ),
    "tensorflow": (
        kubeflow("TFJob", "tf", Evaluator=1, Worker=2, PS=3, Chief=1),
        [("chief", 1), ("ps", 3), ("worker", 2), ("evaluator", 1)],
    ),
    "xgboost": (kubeflow("XGBoostJob", "xgb", Master=1), [("master", 1)]),
    "paddle": (kubeflow("PaddleJob", "paddle", Worker=2), [("worker", 2)]),
    "jax": (kubeflow("JAXJob", "jax", Worker=2), [("worker", 2)]),
    "ray cluster": (make("ray.io/v1", "RayCluster", RAY), RAY_SETS),
    "ray service": (make("ray.io/v1", "RayService", {"rayClusterConfig": RAY}), RAY_SETS),
    "ray job": (
        make("ray.io/v1", "RayJob", {"rayClusterSpec": RAY}),
        [*RAY_SETS, ("submitter", 1)],
    ),
    "wrapper": (
        wrapper(
            {"template": job_set()},
            {"template": plain("v1", "Service", "s")},
            {
                "template": {"a": [template()]},
                "podSets": [{"path": "template.a[0]", "replicas": 2}],
            },
        ),
        [("x-0", 6), ("x-1", 1), ("x-2", 2)],
    ),
}


@pytest.mark.parametrize("case", POD_SETS)
def test_pod_sets(berth, case):
    given, expected = POD_SETS[case]
    decision = only(berth, [given])
    assert decision["workload"] == f"ns/{given['kind'].lower()}-x"
    assert [(pods["name"], pods["count"]) for pods in decision["podSets"]] == expected


DONE = {"conditions": [{"type": "Complete", "status": "True"}]}
DEPLOYMENT = make("apps/v1", "Deployment", replicas(2), "web")
WHO_COUNTS = {
    "no label": ([job(labels=UNLABELLED, spec={"parallelism": "broken"})], []),
    "default queue": ([job(labels=UNLABELLED), DEFAULT_QUEUE], ["job-x"]),
    "older than the default queue": (
        [job(labels=UNLABELLED, resourceVersion="7"), DEFAULT_QUEUE],
        [],
    ),
    "finished": ([job(status=DONE), pod(status={"phase": "Succeeded"})], []),
    "invalid ray job": (
        [
            make(
                "ray.io/v1",
                "RayJob",
                {"rayClusterSpec": RAY},
                status={"jobDeploymentStatus": "ValidationFailed"},
            )
        ],
        [],
    ),
    "suspended cron job": ([cron_job(suspend=True)], []),
    "cron job with a run": ([cron_job(), job("r", **owned_by("CronJob", "x"))], ["job-r"]),
    "cron job with a run's workload": ([cron_job(), workload_of("Job", "x-29000000")], ["w"]),
    "its workload by name": ([job(), workload_of("Job", "x")], ["w"]),
    "its workload by uid": ([job(uid="u"), workload_of("Job", "x", "u")], ["w"]),
    "a namesake's workload": ([job(uid="u"), workload_of("Job", "x", "old")], ["job-x", "w"]),
    "prebuilt": ([job(labels={"prebuilt-workload-name": "w"}), pending("w", "q", cpu=1)], ["w"]),
    "grandchild": (
        [
            job_set(),
            job("child", labels=UNLABELLED, resourceVersion="1", **owned_by("JobSet", "x")),
            pod(**owned_by("Job", "child")),
        ],
        ["jobset-x"],
    ),
    "deployment": ([DEPLOYMENT], ["deployment-web-1", "deployment-web-2"]),
    "deployment with a pod": ([DEPLOYMENT, pod(**owned_by("ReplicaSet", "web-5d8f7c"))], ["pod-x"]),
    "deployment with a workload": ([DEPLOYMENT, workload_of("Pod", "web-5d8f7c-x2k4z")], ["w"]),
    "group with a workload": ([member("a"), pending("g", "q", cpu=1)], ["g"]),
    "one name": ([job(), pod(), pending("job-x", "q", cpu=1)], ["job-x", "job-x-2", "pod-x"]),
}


@pytest.mark.parametrize("case", WHO_COUNTS)
def test_who_counts(berth, case):
    objects, expected = WHO_COUNTS[case]
    decisions = berth.decide(QUEUES + objects)
    assert sorted(decisions) == [f"ns/{name}" for name in expected]
    assert berth.decide(objects[::-1] + QUEUES) == decisions


@pytest.mark.parametrize(
    ("api_version", "kind", "codes"),
    [
        ("trainer.kubeflow.org/v1alpha1", "TrainJob", ["JobsIgnored"]),
        ("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", ["JobsIgnored"]),
        ("sparkoperator.k8s.io/v1beta2", "SparkApplication", ["JobsIgnored"]),
        ("networking.k8s.io/v1", "Ingress", []),
    ],
)
def test_a_queued_job_that_is_not_read_needs_its_workload(berth, api_version, kind, codes):
    def warnings(*objects):
        answer = berth.json("schedule", berth.write("in.json", [*QUEUES, *objects]))
        return [warning["code"] for warning in answer.get("warnings", [])]

    given = make(api_version, kind, {"replicas": 1})

    assert warnings(given) == codes
    assert warnings(given, workload_of(kind, "x")) == []


LIMITED = template(resources={"limits": {"cpu": 3}})
DEFAULT_REQUEST = limit_range(defaultRequest={"cpu": "200m"})
KATA = plain("node.k8s.io/v1", "RuntimeClass", "kata", overhead={"podFixed": {"cpu": "250m"}})
HEAD = {"headGroupSpec": RAY["headGroupSpec"]}
REQUESTS = {
    "default request": ([job(pods=LIMITED), DEFAULT_REQUEST], 200),
    "a pod's limit goes first": ([pod(pods=LIMITED), DEFAULT_REQUEST], 3000),
    "maximum as default": ([job(pods=template(resources={})), limit_range(max={"cpu": 2})], 2000),
    "first range by name": (
        [job(pods=LIMITED), limit_range("z", default={"cpu": 1}), DEFAULT_REQUEST],
        200,
    ),
    "runtime class": ([job(pods=template(runtimeClassName="kata")), KATA], 1250),
    "own overhead": (
        [job(pods=template(runtimeClassName="kata", overhead={"cpu": 1})), KATA],
        2000,
    ),
    "pod level": (
        [job(pods={"spec": template()["spec"] | {"resources": {"limits": {"cpu": 5}}}})],
        5000,
    ),
    "ray submitter": ([make("ray.io/v1", "RayJob", {"rayClusterSpec": HEAD})], 1500),
    "ray sidecar": (
        [make("ray.io/v1", "RayJob", {"rayClusterSpec": HEAD, "submissionMode": "SidecarMode"})],
        1500,
    ),
    "ray over http": (
        [make("ray.io/v1", "RayJob", {"rayClusterSpec": HEAD, "submissionMode": "HTTPMode"})],
        1000,
    ),
    "ray autoscaler": (
        [make("ray.io/v1", "RayCluster", HEAD | {"enableInTreeAutoscaling": True})],
        1500,
    ),
    "group": ([member("a"), member("b", cpu=4), member("c")], 6000),
    "group with one done": (
        [member("a", total=2), member("b", 4, 2, status={"phase": "Succeeded"})],
        1000,
    ),
    "fast group": ([member("a", notes={"pod-group-fast-admission": "true"})], 3000),
}


@pytest.mark.parametrize("case", REQUESTS)
def test_requests(berth, case):
    objects, expected = REQUESTS[case]
    assert millicores(only(berth, objects)) == expected


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        ([job(), limit_range(min={"cpu": 2})], "below the LimitRange's minimum of 2"),
        ([job(), limit_range(kind="Pod", max={"cpu": "0.5"})], "above the LimitRange's maximum"),
        ([member("a"), member("b")], "only 2 of its 3 pods are there"),
        ([member("a"), member("b", total=2)], "different total counts"),
        ([job(labels={"priority-class": "gone"})], 'there is no WorkloadPriorityClass "gone"'),
    ],
)
def test_what_cannot_start(berth, objects, message):
    decision = only(berth, objects)
    assert decision["reason"] == "Invalid"
    assert message in decision["message"]


def test_a_job_without_a_workload_holds_up_nobody(berth):
    strict = [flavor(), *queue("q", cpu=9, queueingStrategy="StrictFIFO")]
    decisions = berth.decide([*strict, job("a", labels={"priority-class": "gone"}), job("b")])
    assert decisions["ns/job-b"]["verdict"] == "VERDICT_ADMIT"


def test_priorities(berth):
    by_reference = pending(
        "w", "q", cpu=1, priorityClassRef={"kind": "PriorityClass", "name": "high"}
    )
    objects = [
        job("a", template(priorityClassName="high"), labels={"priority-class": "low"}),
        job("b"),
        job("c", template(priorityClassName="system-node-critical")),
        job("d", template(priorityClassName="other")),
        by_reference,
        priority_class("high", 100),
        priority_class("usual", 10, globalDefault=True),
        priority_class("other", 20, globalDefault=True),
        plain(KUEUE + "v1beta1", "WorkloadPriorityClass", "low", value=5),
    ]
    assert list(berth.decide(QUEUES + objects)) == [
        "ns/job-c",
        "ns/w",
        "ns/job-d",
        "ns/job-b",
        "ns/job-a",
    ]


def test_generated_names_do_not_depend_on_the_order(berth):
    jobs = [job(None, template(cpu), generateName="t-") for cpu in (1, 1, 2)]
    workloads = [pending(None, "q", cpu=cpu) for cpu in (3, 4)]
    for workload in workloads:
        workload["metadata"] = {"generateName": "w-", "namespace": "ns"}
    first = berth.decide(QUEUES + jobs + workloads)
    assert sorted(first) == ["ns/job-t-1", "ns/job-t-2", "ns/job-t-3", "ns/w-1", "ns/w-2"]
    for order in itertools.permutations(jobs):
        assert berth.decide([*workloads[::-1], *order, *QUEUES]) == first


def test_v1beta1_mixes_with_v1beta2(berth):
    def older(given, version, **renamed):
        spec = {renamed.get(key, key): value for key, value in given["spec"].items()}
        return given | {"apiVersion": KUEUE + version, "spec": spec}

    def cluster(search):
        fields = {
            "cohortName": "team",
            "flavorFungibility": search,
            "preemption": {"withinClusterQueue": "LowerPriority"},
        }
        return queue("q", quotas={"default": {"cpu": 1}, "spot": {"cpu": 2}}, **fields)

    team = manifest("Cohort", "team", {"parentName": "org"})
    rest = [
        flavor(),
        flavor("spot"),
        *queue("lender", cpu=2, cohortName="org"),
        running("low", "q", cpu=1),
        pending("high", "q", cpu=2, priority=9),
        pending("next", "q", cpu=1, priority=5),
    ]
    new = cluster({"whenCanBorrow": "MayStopSearch", "whenCanPreempt": "MayStopSearch"})
    old = cluster({"whenCanBorrow": "Borrow", "whenCanPreempt": "Preempt"})
    old = [older(given, "v1beta1", cohortName="cohort") for given in old]
    expected = berth.decide([*new, team, *rest])
    assert berth.decide([*old, older(team, "v1alpha1", parentName="parent"), *rest]) == expected
    assert berth.decide([*old, older(team, "v1beta1"), *rest]) == expected
    assert berth.decide([*old, *rest]) != expected


CLEAN = [*QUEUES, job(None, generateName="t-", creationTimestamp="2026-01-01T00:00:00Z")]
TEXT = yaml.safe_dump_all(CLEAN)
UNRELATED = [
    plain("v1", "ConfigMap", "c", data={"kind": "Job"}),
    plain("apps/v1", "Deployment", "patch", spec={"replicas": 3}),
    plain("batch/v1beta1", "CronJob", "old", spec={}),
]
JOB_LIST = {"items": [{key: CLEAN[-1][key] for key in ("metadata", "spec")}]}
SAVED = {
    "helm": "---\n# Source: a\n---\n\n" + TEXT.replace("---\n", "---\n# Source: b\n") + "---\n",
    "crlf and mark": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "powershell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "quoted": TEXT.replace("cpu: 1", "cpu: '1'").replace("Quota: 100\n", 'Quota: "1e2"\n'),
    "offset": TEXT.replace("2026-01-01T00:00:00Z", "2026-01-01t05:30:00.000+05:30"),
    "merge key": TEXT.replace("generateName: t-", "<<: {generateName: t-}"),
    "managed fields": TEXT.replace(
        "  generateName", "  managedFields: [{fieldsV1: {'f:spec': {}}}]\n  generateName"
    ),
    "unrelated": yaml.safe_dump_all(UNRELATED + CLEAN),
    "typed list": json.dumps(QUEUES)
    + json.dumps(JOB_LIST | {"apiVersion": "batch/v1", "kind": "JobList"}),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_it_is_saved_gives_the_clean_answer(berth, form):
    assert SAVED[form] != TEXT
    clean = berth.json("schedule", berth.write("clean.yaml", TEXT))
    assert clean["decisions"][0]["verdict"] == "VERDICT_ADMIT"
    assert berth.json("schedule", berth.write("saved.yaml", SAVED[form])) == clean
