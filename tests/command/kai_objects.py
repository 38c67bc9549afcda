"""Builders of KAI's manifests and configuration. An age is seconds before NOW."""

import json
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from program import NOW
from random_nodes import GPU, gpu_labels, manifest

UNBOUNDED = {"quota": -1, "limit": -1, "overQuotaWeight": 1}


def ago(seconds):
    return (datetime.fromisoformat(NOW) - timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def given(fields):
    return {key: value for key, value in fields.items() if value is not None}


def node(name, gpus, cpu=64, slots=110, gpu_mib=100, labels=None, **spec):
    allocatable = {"cpu": cpu, "memory": "256G", "pods": slots, GPU: gpus}
    labels = given({"nvidia.com/gpu.memory": gpu_mib and str(gpu_mib)}) | (labels or {})
    fields = {"spec": spec, "status": {"allocatable": allocatable}}
    return [manifest("v1", "Node", name, fields, labels=labels)]


def terms(quota=0, limit=-1, weight=0):
    return given({"quota": quota, "limit": limit, "overQuotaWeight": weight})


def queue(name, quota=0, limit=-1, weight=0, parent=None, age=0, usage=None, **spec):
    """The numbers are GPUs. `cpu` and `memory` are unbounded, unless they are given `terms`."""
    resources = {resource: spec.pop(resource, UNBOUNDED) for resource in ["cpu", "memory"]}
    spec |= {"parentQueue": parent, "resources": resources | {"gpu": terms(quota, limit, weight)}}
    metadata = {
        "creationTimestamp": ago(age),
        "annotations": given({"berth/past-usage-gpu": usage and str(usage)}),
    }
    return [manifest("scheduling.run.ai/v2", "Queue", name, {"spec": given(spec)}, **metadata)]


@dataclass
class Pod:
    """`gpus` below 1 is a fraction. `gpu_ids` name the shared GPUs that it is on."""

    gpus: float = 1
    on: str | None = None
    cpu: int = 1
    gpu_mib: int | None = None
    devices: int = 1
    gpu_ids: tuple = ()
    leaving: bool = False
    phase: str | None = None
    nominated: str | None = None
    labels: dict = field(default_factory=dict)
    spec: dict = field(default_factory=dict)

    @property
    def shares(self):
        return bool(self.gpu_mib) or 0 < self.gpus < 1


def pod_manifest(name, group, pod):
    annotations = {"pod-group-name": group}
    requests = {"cpu": pod.cpu, "memory": "1G"}
    if pod.shares:
        annotations["gpu-memory" if pod.gpu_mib else "gpu-fraction"] = str(pod.gpu_mib or pod.gpus)
        annotations["gpu-fraction-num-devices"] = str(pod.devices)
    elif pod.gpus:
        requests[GPU] = pod.gpus
    containers = [{"name": "c", "resources": {"requests": requests}}]
    spec = {"schedulerName": "kai-scheduler", "containers": containers, "nodeName": pod.on}
    phase = pod.phase or ("Running" if pod.on else "Pending")
    fields = {
        "spec": given(spec) | pod.spec,
        "status": given({"phase": phase, "nominatedNodeName": pod.nominated}),
    }
    metadata = {
        "namespace": "ns",
        "uid": name,
        "annotations": annotations,
        "labels": pod.labels | gpu_labels(pod.gpu_ids),
        "deletionTimestamp": NOW if pod.leaving else None,
    }
    return manifest("v1", "Pod", name, fields, **given(metadata))


def job(name, in_queue, *pods, minimum=None, priority=50, age=0, started=None, stale=None, **spec):
    """A PodGroup, with a class of its own, and its pods NAME-0, NAME-1 and so on."""
    spec |= {"queue": in_queue, "minMember": minimum or len(pods), "priorityClassName": name}
    clocks = {"last-start": started, "stale-podgroup": stale}
    metadata = {
        "namespace": "ns",
        "creationTimestamp": ago(age),
        "annotations": {f"kai.scheduler/{k}-timestamp": ago(s) for k, s in given(clocks).items()},
    }
    return [
        manifest("scheduling.k8s.io/v1", "PriorityClass", name, {"value": priority}),
        manifest("scheduling.run.ai/v2alpha2", "PodGroup", name, {"spec": spec}, **metadata),
        *(pod_manifest(f"{name}-{i}", name, pod) for i, pod in enumerate(pods)),
    ]


def together(*parts):
    return [item for part in parts for item in part]


def configuration(settings):
    """The text of KAI's own file, for the Settings of plain_kai."""
    arguments = {
        "proportion": {
            "kValue": str(settings.k_value),
            "relcaimerSaturationMultiplier": str(settings.saturation_multiplier),
        },
        "nodeplacement": {"cpu": settings.cpu_placement, "gpu": settings.gpu_placement},
        "minruntime": {
            "defaultPreemptMinRuntime": f"{settings.preempt_min_runtime}s",
            "defaultReclaimMinRuntime": f"{settings.reclaim_min_runtime}s",
            "reclaimResolveMethod": settings.reclaim_resolve_method,
        },
    }
    plugins = [given({"name": name, "arguments": arguments.get(name)}) for name in settings.plugins]
    fields = {
        "actions": ", ".join(settings.actions),
        "tiers": [{"plugins": plugins}],
        "queueDepthPerAction": settings.depths or None,
    }
    return json.dumps(given(fields))


def answer_of(berth, objects, settings):
    flags = ["--profile", "kai", "--config", berth.write("kai.yaml", configuration(settings))]
    return berth.json("schedule", berth.write("cluster.json", objects), *flags)


def placements_in(decision):
    """Each Placement of a decision, and whether its pods start now."""
    for pod_set in decision.get("podSets", []):
        for placement in pod_set.get("placements", []):
            yield placement, decision["verdict"] == "VERDICT_ADMIT"
        for placement in pod_set.get("reservations", []):
            yield placement, False


def targets_in(answer):
    """Each Target, and the workload for which it is evicted, if there is one."""
    for decision in answer.get("decisions", []):
        for target in decision.get("targets", []):
            yield target, decision["workload"]
    for target in answer.get("evictions", []):
        yield target, None


def fates_in(answer):
    """What an answer does to each pod, in words, and by names without their namespace."""
    fates = {}
    for decision in answer.get("decisions", []):
        for placement, starts in placements_in(decision):
            for pod in placement["pods"]:
                fates[pod] = f"{'bound to' if starts else 'promised'} {placement['node']}"
    for target, claimant in targets_in(answer):
        (pod,) = target["pods"]
        assert pod not in fates
        fate = f"moved to {target['movedTo']['node']}" if "movedTo" in target else "evicted"
        fates[pod] = f"{fate} for {claimant.removeprefix('ns/')}" if claimant else fate
    return {pod.removeprefix("ns/"): fate for pod, fate in fates.items()}
