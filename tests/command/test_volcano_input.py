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
