"""Times the profile `volcano` on gangs of many shapes, which all fit. The cluster never varies."""

import random

from fleet_check import Cluster
from measuring import (
    MEMORY_LIMIT_MB,
    deciding,
    milliseconds,
    peak_mb,
    print_head,
    print_row,
    run_part,
)

NODES, PODS = 1000, 10_000
LEAST_PODS_PER_SECOND = 50_000
SHAPE_COUNT = 50
ZONES = ["a", "b", "c", "d"]
GPU = "nvidia.com/gpu"
CREATED = "2026-01-01T00:00:00Z"


def node(index):
    """One in four has GPUs, and a taint that keeps other pods off."""
    has_gpus = index % 4 == 0
    allocatable = {"cpu": 64, "memory": "512Gi", "pods": 110} | ({GPU: 8} if has_gpus else {})
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": f"node-{index}", "labels": {"zone": ZONES[index // 4 % len(ZONES)]}},
        "spec": {"taints": [{"key": GPU, "effect": "NoSchedule"}] if has_gpus else []},
        "status": {"allocatable": allocatable},
    }


def pod_spec(shape):
    """One shape in ten asks for a GPU, and one in five for a zone."""
    requests = {"cpu": f"{500 + 100 * shape}m", "memory": f"{1 + shape % 16}Gi"}
    spec = {
        "schedulerName": "volcano",
        "containers": [{"name": "main", "image": "train:1", "resources": {"requests": requests}}],
    }
    if shape % 10 == 0:
        requests[GPU] = 1
        spec["tolerations"] = [{"key": GPU, "operator": "Exists"}]
    if shape % 5 == 1:
        spec["nodeSelector"] = {"zone": ZONES[shape % len(ZONES)]}
    return spec


def gang(index, size, shape, queue):
    metadata = {"namespace": "bench", "creationTimestamp": CREATED}
    yield {
        "apiVersion": "scheduling.volcano.sh/v1beta1",
        "kind": "PodGroup",
        "metadata": {"name": f"gang-{index}", **metadata},
        "spec": {"minMember": size, "queue": queue},
    }
    annotations = {
        "scheduling.k8s.io/group-name": f"gang-{index}",
        "volcano.sh/task-spec": "worker",
    }
    for member in range(size):
        yield {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": f"gang-{index}-{member}", "annotations": annotations, **metadata},
            "spec": pod_spec(shape),
        }


def cluster(node_count, pod_count, queue_count=10):
    dice = random.Random(1)
    yield from map(node, range(node_count))
    for index in range(queue_count):
        yield {
            "apiVersion": "scheduling.volcano.sh/v1beta1",
            "kind": "Queue",
            "metadata": {"name": f"queue-{index}"},
            "spec": {"weight": 1 + index % 3},
        }
    index = 0
    while pod_count > 0:
        size = min(pod_count, dice.choice([2, 4, 8, 16]))
        yield from gang(index, size, index % SHAPE_COUNT, f"queue-{dice.randrange(queue_count)}")
        pod_count -= size
        index += 1


def main(bench):
    check = Cluster()
    measured = bench.measure(
        bench.save_list("gangs", check.noting(cluster(NODES, PODS))), "volcano"
    )
    rate = PODS / deciding(measured)
    print_head("Nodes", "Pods placed", "Deciding", "Pods a second", "Peak memory")
    print_row(
        f"{NODES:,}",
        f"{PODS:,}",
        milliseconds(measured["decideSeconds"]),
        f"{round(rate, -3):,.0f}",
        f"{peak_mb(measured):.0f} MB",
    )
    bench.expect_no_fault(check.faults(bench.last_decisions()), "gangs")
    bench.expect(rate >= LEAST_PODS_PER_SECOND, f"gangs: only {rate:.0f} pods a second")
    bench.expect(peak_mb(measured) <= MEMORY_LIMIT_MB, f"gangs: over {MEMORY_LIMIT_MB} MB")


if __name__ == "__main__":
    run_part(main)
