"""Small clusters with one queue of GPUs, as snapshots and as Kueue's manifests."""

import json
from dataclasses import dataclass

import pytest
from contract import pb

GPU = "nvidia.com/gpu"

under_berth_too = pytest.mark.parametrize("profile", ["kueue", "berth"])


@dataclass
class Job:
    name: str
    gpus: int
    priority: int = 0
    running: bool = False
    evicted: bool = False
    flavor: int = 0  # while it runs


def snapshot(*jobs, quota=8, flavors=("a100",)):
    """Each flavor has the quota. Earlier jobs are older."""
    indexes = range(len(flavors))
    group = pb.ResourceGroup(
        resources=[0], flavors=indexes, quotas=[pb.Quota(flavor=i, nominal=quota) for i in indexes]
    )
    queue = pb.Queue(
        name="research",
        resource_groups=[group],
        namespace_selector=pb.Selector(),
        preempt_within_queue=pb.PREEMPTION_LOWER_PRIORITY,
    )
    result = pb.Snapshot(
        dialect="kueue",
        resources=[GPU],
        flavors=[pb.Flavor(name=name) for name in flavors],
        queues=[queue],
        namespaces=[pb.Namespace(name="ml")],
        shapes=[pb.PodShape(resources=[0], amounts=[1])],
    )
    for position, job in enumerate(jobs, 1):
        workload = result.workloads.add(
            name=job.name,
            uid=f"uid-{job.name}",
            queue=0,
            priority=job.priority,
            created_ms=position,
            pod_sets=[pb.PodSet(name="main", count=job.gpus)],
        )
        if job.running:
            workload.admission.CopyFrom(
                pb.Admission(
                    started_ms=1,
                    evicted=job.evicted,
                    flavors=[job.flavor],
                    resources=[0],
                    amounts=[job.gpus],
                )
            )
    return result


def kueue_object(kind, name, spec, **metadata):
    return {
        "apiVersion": "kueue.x-k8s.io/v1beta2",
        "kind": kind,
        "metadata": {"name": name, **metadata},
        "spec": spec,
    }


def manifests(*jobs, quota=8):
    """The text of a List. The jobs are pending."""
    flavor = {"name": "a100", "resources": [{"name": GPU, "nominalQuota": quota}]}
    groups = [{"coveredResources": [GPU], "flavors": [flavor]}]
    pod = {"spec": {"containers": [{"name": "main", "resources": {"requests": {GPU: 1}}}]}}
    items = [
        kueue_object("ResourceFlavor", "a100", {}),
        kueue_object(
            "ClusterQueue", "research", {"namespaceSelector": {}, "resourceGroups": groups}
        ),
        kueue_object("LocalQueue", "main", {"clusterQueue": "research"}, namespace="ml"),
    ]
    for job in jobs:
        pod_set = {"name": "main", "count": job.gpus, "template": pod}
        spec = {"queueName": "main", "priority": job.priority, "podSets": [pod_set]}
        created = "2026-01-01T00:00:00Z"
        items.append(
            kueue_object("Workload", job.name, spec, namespace="ml", creationTimestamp=created)
        )
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


def verdicts(entry):
    """{"job": "ADMIT"}, with "Held" in place of a WAIT for that reason."""
    return {
        decision.workload.removeprefix("ml/"): "Held"
        if decision.reason == "Held"
        else pb.Verdict.Name(decision.verdict).removeprefix("VERDICT_")
        for decision in entry.decisions.decisions
    }


def report(client, entry, name, kind):
    outcome = pb.Outcome(workload=f"ml/{name}", uid=f"uid-{name}", kind=kind)
    client.call("ReportOutcome", sequence=entry.sequence, outcomes=[outcome])
