"""Manifests to a Cluster. Every pod has a PodGroup, and every PodGroup a leaf queue and a class."""

import math
import re
from collections import defaultdict
from datetime import datetime

from .model import (
    WHOLE_GPU,
    Amounts,
    Cluster,
    Job,
    Node,
    Pod,
    Queue,
    Seat,
    SharedGpu,
    State,
    Status,
    set_status,
)

SUFFIXES = {"": 1, "G": 10**9, "Gi": 2**30}
SECONDS = {"h": 3600, "m": 60, "s": 1}
GPU_GROUP = "runai-gpu-group"
TASK_PRIORITY = "kai.scheduler/task-priority"

# Smaller goes first.
POD_ORDERS = {
    "kubeflow": lambda labels: (
        labels.get("training.kubeflow.org/job-role") not in ("master", "launcher")
    ),
    "ray": lambda labels: labels.get("ray.io/node-type") != "head",
    "taskorder": lambda labels: -float(labels.get(TASK_PRIORITY, "-inf")),
}


def instant(text):
    return text and datetime.fromisoformat(text).timestamp()


def duration(text):
    return text and sum(int(n) * SECONDS[unit] for n, unit in re.findall(r"(\d+)([hms])", text))


def amounts(resources):
    def quantity(name):
        digits, suffix = re.fullmatch(r"(\d+)(\w*)", str(resources.get(name, 0))).groups()
        return int(digits) * SUFFIXES[suffix]

    gpus = quantity("nvidia.com/gpu")
    return Amounts(1000 * quantity("cpu"), quantity("memory"), WHOLE_GPU * gpus)


def read_node(metadata, spec, status):
    labels = metadata.get("labels", {})
    return Node(
        name=metadata["name"],
        capacity=amounts(status["allocatable"]),
        slots=int(status["allocatable"]["pods"]),
        gpu_mib=int(labels.get("nvidia.com/gpu.memory", 0)) // 100 * 100 or None,
        labels=labels,
        taints={taint["key"] for taint in spec.get("taints", [])},
        ready=not spec.get("unschedulable"),
    )


def read_queue(metadata, spec):
    def terms(key):
        return [spec["resources"].get(name, {}).get(key, 0) for name in Amounts._fields]

    def bounds(key):
        scaled = zip(terms(key), [1, 10**6, WHOLE_GPU], strict=True)
        return Amounts(*(math.inf if n < 0 else round(n * scale) for n, scale in scaled))

    def past_usage(resource):
        return float(metadata.get("annotations", {}).get(f"berth/past-usage-{resource}", 0))

    return Queue(
        name=metadata["name"],
        created=instant(metadata["creationTimestamp"]),
        priority=spec.get("priority", 100),
        deserved=bounds("quota"),
        limit=bounds("limit"),
        weight=Amounts(*terms("overQuotaWeight")),
        past_usage=Amounts(*map(past_usage, Amounts._fields)),
        preempt_min_runtime=duration(spec.get("preemptMinRuntime")),
        reclaim_min_runtime=duration(spec.get("reclaimMinRuntime")),
    )


def read_job(metadata, spec, queues, classes):
    annotations = metadata.get("annotations", {})
    priority = classes[spec["priorityClassName"]]
    stated = spec.get("preemptibility")
    return Job(
        name=f"{metadata['namespace']}/{metadata['name']}",
        queue=queues[spec["queue"]],
        minimum=spec["minMember"],
        priority=priority,
        preemptible=stated == "preemptible" if stated else priority < 100,
        created=instant(metadata["creationTimestamp"]),
        last_start=instant(annotations.get("kai.scheduler/last-start-timestamp")),
        stale_since=instant(annotations.get("kai.scheduler/stale-podgroup-timestamp")),
    )


def read_selector(spec):
    selector = {key: (value,) for key, value in spec.get("nodeSelector", {}).items()}
    if "affinity" in spec:
        required = spec["affinity"]["nodeAffinity"][
            "requiredDuringSchedulingIgnoredDuringExecution"
        ]
        (term,) = required["nodeSelectorTerms"]
        selector |= {test["key"]: tuple(test["values"]) for test in term["matchExpressions"]}
    return selector


def read_pod(metadata, spec, status, jobs):
    annotations = metadata["annotations"]
    (container,) = spec["containers"]
    requests = amounts(container["resources"].get("requests", {}))
    fraction = float(annotations.get("gpu-fraction", 0))
    gpu_mib = 0 if fraction else int(annotations.get("gpu-memory", 0))
    devices = int(annotations.get("gpu-fraction-num-devices", 1)) if fraction or gpu_mib else 0
    return Pod(
        name=f"{metadata['namespace']}/{metadata['name']}",
        job=jobs[f"{metadata['namespace']}/{annotations['pod-group-name']}"],
        uid=metadata["uid"],
        created=instant(metadata["creationTimestamp"]),
        labels=metadata.get("labels", {}),
        requests=requests._replace(gpu=0) if devices else requests,
        fraction=fraction,
        gpu_mib=gpu_mib,
        devices=devices,
        selector=read_selector(spec),
        tolerations={toleration["key"] for toleration in spec.get("tolerations", [])},
        nominated=status.get("nominatedNodeName"),
        had_node=bool(spec.get("nodeName")),
    )


def gpu_ids(labels):
    return [value for key, value in labels.items() if key.partition("/")[0] == GPU_GROUP]


def number_gpus(node, ids):
    """An id that is an index keeps it, and the others take the lowest that are left."""
    indexes = {str(i): i for i in range(node.capacity.gpu // WHOLE_GPU)}
    unused = (index for text, index in indexes.items() if text not in ids)
    return {
        text: SharedGpu(False, indexes[text] if text in indexes else next(unused), text.isdigit())
        for text in sorted(ids)
    }


def first_status(metadata, spec, status, seat):
    if status["phase"] == "Succeeded":
        return Status(State.SUCCEEDED)
    if seat:
        return Status(State.LEAVING if metadata.get("deletionTimestamp") else State.BOUND, seat)
    return Status(State.GATED if spec.get("schedulingGates") else State.PENDING)


def add_pods(objects, jobs, nodes):
    ids = defaultdict(set)
    for item in objects:
        ids[item["spec"].get("nodeName")].update(gpu_ids(item["metadata"].get("labels", {})))
    gpus = {name: number_gpus(node, ids[name]) for name, node in nodes.items()}
    for item in objects:
        parts = item["metadata"], item["spec"], item["status"]
        pod = read_pod(*parts, jobs)
        pod.job.pods.append(pod)
        name = item["spec"].get("nodeName")
        seat = name and Seat(nodes[name], frozenset(gpus[name][i] for i in gpu_ids(pod.labels)))
        set_status(pod, first_status(*parts, seat))


def read_cluster(objects, settings, now):
    kinds = defaultdict(list)
    for item in sorted(objects, key=lambda item: item["metadata"]["name"]):
        kinds[item["kind"]].append(item)

    def by_name(things):
        return {thing.name: thing for thing in things}

    classes = {item["metadata"]["name"]: item["value"] for item in kinds["PriorityClass"]}
    nodes = by_name(read_node(i["metadata"], i["spec"], i["status"]) for i in kinds["Node"])
    queues = by_name(read_queue(i["metadata"], i["spec"]) for i in kinds["Queue"])
    for item, queue in zip(kinds["Queue"], queues.values(), strict=True):
        if parent := item["spec"].get("parentQueue"):
            queue.parent = queues[parent]
            queue.parent.children.append(queue)
    jobs = by_name(read_job(i["metadata"], i["spec"], queues, classes) for i in kinds["PodGroup"])
    add_pods(kinds["Pod"], jobs, nodes)

    orders = [POD_ORDERS[plugin] for plugin in settings.plugins if plugin in POD_ORDERS]
    for job in jobs.values():
        job.pods.sort(key=lambda pod: ([rank(pod.labels) for rank in orders], pod.created, pod.uid))
    return Cluster(settings, instant(now), *([*d.values()] for d in (nodes, queues, jobs)))
