"""`berth check` finds every problem in one run, and nothing else."""

import json

import pytest
from job_objects import KUEUE, QUEUES, job, make, owned_by, pod, template
from kueue_objects import flavor, manifest, pending, queue
from program import STORY

FAULTY = """\
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: lost}
spec:
  preemtion: {withinClusterQueue: LowerPriority}
  queueingStrategy: Strict
  resourceGroups:
  - coveredResources: [cpu]
    flavors:
    - name: defualt
      resources: [{name: cpu, nominalQuota: lots}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQeueu
---
apiVersion: batch/v1
kind: Job
metadata:
  name: huge
  namespace: ns
  labels: {kueue.x-k8s.io/queue-name: q}
spec:
  parallelism: 101
  template: {spec: {containers: [{resources: {requests: {cpu: 1}}}]}}
---
apiVersion: v1
kind: Pod
metadata:
  name: astray
  labels: {kueue.x-k8s.io/queue-name: nowhere}
spec: {containers: [{name: c}]}
"""


def findings(berth, *arguments, status=2):
    report = json.loads(berth.run("check", "-o", "json", *arguments, status=status).stdout)
    return report.get("findings", [])


def test_one_run_finds_them_all(berth):
    files = [berth.write("a.yaml", "a: [\n"), berth.write("b.yaml", FAULTY), "c.yaml"]
    found = findings(berth, *files, berth.write("queues.json", QUEUES))
    assert [(each["file"], each.get("line"), each["code"]) for each in found] == [
        ("a.yaml", 2, "BadInput"),
        ("b.yaml", 4, "NoNamespaceSelector"),
        ("b.yaml", 5, "MisspeltField"),
        ("b.yaml", 6, "BadInput"),
        ("b.yaml", 10, "MissingFlavor"),
        ("b.yaml", 11, "BadInput"),
        ("b.yaml", 14, "MisspeltKind"),
        ("b.yaml", 19, "ExceedsCapacity"),
        ("b.yaml", 30, "MissingQueue"),
        ("c.yaml", None, "BadInput"),
    ]
    text = berth.run("check", "b.yaml", "queues.json", status=2).stdout
    assert "b.yaml:5: error: ClusterQueue lost: spec.preemtion: " in text
    for meant in ("preemption", "default", "LocalQueue"):
        assert f"did you mean {meant}?" in text


ASTRAY = """\
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: research}
spec: {parent: research}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: train}
spec:
  queue: reserach
  priorityClassName: urgent
  tasks: [{replica: 2}]
---
apiVersion: v1
kind: Pod
metadata:
  name: lost
  annotations: {scheduling.k8s.io/group-name: gone}
spec: {nodeName: n1}
"""


def test_what_volcanos_objects_name_must_be_there(berth):
    found = findings(berth, berth.write("in.yaml", ASTRAY))
    assert [(each["line"], each["code"]) for each in found] == [
        (4, "QueueCycle"),
        (8, "MissingPriorityClass"),
        (10, "MissingQueue"),
        (12, "MisspeltField"),
        (17, "MissingPodGroup"),
        (19, "MissingNode"),
    ]
    assert "did you mean research?" in found[2]["message"]


MISTAKES = {
    "count": (job(spec={"paralelism": 2}), "MisspeltField"),
    "requests": (job(pods=template(resources={"request": {}})), "MisspeltField"),
    "label": (job(labels={"queue-name": None, "queuename": "q"}), "MisspeltField"),
    "job kind": (job() | {"kind": "Jbo"}, "MisspeltKind"),
    "group": (flavor("f") | {"apiVersion": "kueue.k8s.io/v1beta2"}, "MisspeltKind"),
    "cluster queue": (manifest("LocalQueue", "l", {"clusterQueue": "gone"}), "MissingQueue"),
    "local queue": (pending("w", "gone", cpu=1), "MissingQueue"),
    "resource": (job(pods=template(resources={"limits": {"gpu": 1}})), "ResourceNotCovered"),
    "class": (job(pods=template(priorityClassName="gone")), "Invalid"),
    "minimum": (job(notes={"job-min-parallelism": "1"}), "BadInput"),
    "cycle": (manifest("Cohort", "c", {"parentName": "c"}), "BadInput"),
}


@pytest.mark.parametrize("case", MISTAKES)
def test_one_mistake_is_one_error(berth, case):
    given, code = MISTAKES[case]
    (found,) = findings(berth, berth.write("in.json", [*QUEUES, given]))
    assert (found["severity"], found["code"]) == ("SEVERITY_ERROR", code)


def test_a_refused_quota_makes_no_workload_too_large(berth):
    objects = [flavor(), *queue("q", cpu="many"), job()]
    assert [each["code"] for each in findings(berth, berth.write("in.json", objects))] == [
        "BadInput"
    ]


def test_warnings_alone_pass(berth):
    stray = job(labels={"queue-name": None}, notes={"queue-name": "q"})
    objects = [*QUEUES, flavor("racks", topologyName="t"), stray, job("y", status={"active": 1})]
    config = {
        "apiVersion": f"config.{KUEUE}v1beta2",
        "kind": "Configuration",
        "waitForPodsReady": {},
    }
    files = [
        "--config",
        berth.write("config.json", json.dumps(config)),
        berth.write("in.json", objects),
    ]
    assert [each["code"] for each in findings(berth, *files, status=0)] == [
        "WaitForPodsReadyIgnored",
        "TopologyIgnored",
        "MisplacedLabel",
        "StartedJobWithoutWorkload",
    ]


def test_a_clusters_own_objects_raise_no_alarm(berth):
    live = {"resourceVersion": "9", "generation": 1, "finalizers": ["f"], "managedFields": [{}]}
    defaulted = template(dnsPolicy="ClusterFirst", schedulerName="s", securityContext={})
    workload = pending("w", "q", cpu=1)
    workload["metadata"] |= owned_by("Job", "x", "u") | live
    objects = [
        job(pods=defaulted, spec={"backoffLimit": 6}, status={"active": 1}, uid="u", **live),
        pod(pods=defaulted, status={"phase": "Running"}, **owned_by("Job", "x", "u"), **live),
        make("apps/v1", "ReplicaSet", {"template": defaulted}, **owned_by("Deployment", "d")),
        make("v1", "Service", {}),
        make("policy/v1", "PodDisruptionBudget", {}),
        workload,
    ]
    assert (
        berth.run("check", berth.write("in.json", QUEUES + objects)).stdout
        == "No problems found.\n"
    )
    assert not findings(berth, STORY / "queues.yaml", STORY / "3-reclaim.yaml", status=0)


def test_schedule_warns_of_a_misspelt_field(berth):
    answer = berth.json("schedule", berth.write("in.json", [*QUEUES, MISTAKES["count"][0]]))
    (warning,) = answer["warnings"]
    assert warning["code"] == "MisspeltField"
    assert "spec.paralelism: is unknown; did you mean parallelism?" in warning["message"]


def test_names_cannot_disturb_a_terminal(berth):
    file = berth.write("in.json", [pending("\x1b[2J\n", "gone", cpu=1)])
    output = berth.run("check", file, status=2).stdout
    assert "\x1b" not in output
    assert output.count("\n") == 1
