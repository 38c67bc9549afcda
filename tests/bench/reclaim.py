"""Times the profile `kai` on nodes full of one-GPU jobs, half of which one gang reclaims."""

import random
from datetime import UTC, datetime, timedelta

from measuring import (
    MEMORY_LIMIT_MB,
    deciding,
    milliseconds,
    peak_mb,
    print_head,
    print_row,
    run_part,
)

NODES = 500
MOST_SECONDS = 0.1
GPU = "nvidia.com/gpu"
GPUS_PER_NODE = 8
START = datetime(2026, 1, 1, tzinfo=UTC)
UNBOUNDED = {"quota": -1, "limit": -1, "overQuotaWeight": 1}


def node(index):
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": f"node-{index}"},
        "status": {"allocatable": {"cpu": 64, "memory": "512Gi", "pods": 110, GPU: GPUS_PER_NODE}},
    }


def queue(name, gpus, parent=None):
    resources = {"cpu": UNBOUNDED, "memory": UNBOUNDED, "gpu": UNBOUNDED | {"quota": gpus}}
    return {
        "apiVersion": "scheduling.run.ai/v2",
        "kind": "Queue",
        "metadata": {"name": name},
        "spec": {"resources": resources} | ({"parentQueue": parent} if parent else {}),
    }


def job(name, queue_name, second, gpus, nodes):
    """A pod for each of nodes, which is pending where that is None."""
    created = (START + timedelta(seconds=second)).isoformat()
    metadata = {"namespace": "bench", "creationTimestamp": created}
    requests = {"cpu": gpus, "memory": f"{gpus}Gi", GPU: gpus}
    spec = {
        "schedulerName": "kai-scheduler",
        "containers": [{"name": "main", "image": "train:1", "resources": {"requests": requests}}],
    }
    yield {
        "apiVersion": "scheduling.run.ai/v2alpha2",
        "kind": "PodGroup",
        "metadata": {"name": name, **metadata},
        "spec": {"minMember": len(nodes), "queue": queue_name, "priorityClassName": "train"},
    }
    annotations = {"pod-group-name": name}
    for index, where in enumerate(nodes):
        yield {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": f"{name}-{index}", "annotations": annotations, **metadata},
            "spec": spec | ({"nodeName": where} if where else {}),
            "status": {"phase": "Running" if where else "Pending"},
        }


def cluster(node_count, gpus_per_pod, scattered):
    """Jobs have filled the nodes one after another, or, if scattered, at random."""
    gpu_count = node_count * GPUS_PER_NODE
    places = [f"node-{gpu // GPUS_PER_NODE}" for gpu in range(gpu_count)]
    if scattered:
        random.Random(1).shuffle(places)

    yield from map(node, range(node_count))
    yield queue("all", -1)
    yield queue("borrower", 0, "all")
    yield queue("owner", gpu_count // 2, "all")
    for index, place in enumerate(places):
        yield from job(f"small-{index}", "borrower", index, 1, [place])
    yield from job(
        "gang", "owner", gpu_count, gpus_per_pod, [None] * (gpu_count // 2 // gpus_per_pod)
    )


def main(bench):
    half = NODES * GPUS_PER_NODE // 2
    print_head("Gang", "Small jobs were placed", "Victims", "Deciding", "Peak memory")
    for gpus_per_pod, scattered in [(8, False), (8, True), (1, True)]:
        path = bench.save_list("reclaim", cluster(NODES, gpus_per_pod, scattered))
        measured = bench.measure(path, "kai")
        answer = bench.last_answer()
        print_row(
            f"{half // gpus_per_pod:,} pods of {gpus_per_pod} GPU",
            "at random" if scattered else "node by node",
            f"{answer[2]:,}",
            milliseconds(measured["decideSeconds"]),
            f"{peak_mb(measured):.0f} MB",
        )
        bench.expect(answer == (0, 1, half), f"reclaim: expected {half} victims")
        bench.expect(deciding(measured) <= MOST_SECONDS, f"reclaim: over {MOST_SECONDS} s")
        bench.expect(peak_mb(measured) <= MEMORY_LIMIT_MB, f"reclaim: over {MEMORY_LIMIT_MB} MB")


if __name__ == "__main__":
    run_part(main)
