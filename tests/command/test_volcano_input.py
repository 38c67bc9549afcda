"""Manifests as Volcano's users write them, from the file to the verdict."""

import pytest

GPU = "nvidia.com/gpu"
GPU_PODS = {
    "schedulerName": "volcano",
    "containers": [{"name": "main", "resources": {"limits": {GPU: 1}}}],
}


def make(api_version, kind, name, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def node(gpus):
    return make("v1", "Node", "n", status={"allocatable": {"cpu": 8, "pods": 10, GPU: gpus}})


def only_decision(berth, *objects):
    answer = berth.json("schedule", berth.write("in.json", list(objects)))
    assert "warnings" not in answer
    [decision] = answer["decisions"]
    return decision


@pytest.mark.parametrize(("gpus", "reason"), [(2, "Placed"), (1, "NotEnqueued")])
def test_a_job_with_gpu_limits_needs_only_the_gpus(berth, gpus, reason):
    tasks = [{"replicas": 2, "template": {"spec": GPU_PODS}}]
    job = make("batch.volcano.sh/v1alpha1", "Job", "train", spec={"tasks": tasks})

    decision = only_decision(berth, node(gpus), job)

    assert decision["reason"] == reason
    assert "limits." not in decision["message"]


@pytest.mark.parametrize(("gpus", "verdict"), [(3, "VERDICT_ADMIT"), (2, "VERDICT_WAIT")])
def test_a_deployment_starts_with_its_pod_group_or_not_at_all(berth, gpus, verdict):
    template = {
        "metadata": {"annotations": {"scheduling.k8s.io/group-name": "g"}},
        "spec": GPU_PODS,
    }
    deployment = make("apps/v1", "Deployment", "web", spec={"replicas": 3, "template": template})
    group = make("scheduling.volcano.sh/v1beta1", "PodGroup", "g", spec={"minMember": 3})

    decision = only_decision(berth, node(gpus), deployment, group)

    assert (decision["workload"], decision["verdict"]) == ("default/g", verdict)
