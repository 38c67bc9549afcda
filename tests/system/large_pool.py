"""A snapshot at the size for which the web page is made."""

from clusters import GPU
from contract import pb

NODES = 1000
QUEUES = 100
WORKLOADS = 10_000


def large_snapshot():
    """Half the workloads run, with one GPU each. The others ask for more than any node has."""
    room = pb.Amounts(resources=[0, 1], amounts=[8, 110])
    result = pb.Snapshot(
        dialect="volcano",
        resources=[GPU, "pods"],
        queues=[pb.Queue(name=f"team-{i:03}", allotment=pb.Allotment()) for i in range(QUEUES)],
        namespaces=[pb.Namespace(name="ml")],
        shapes=[pb.PodShape(resources=[0], amounts=[gpus]) for gpus in (1, 9)],
        nodes=[pb.Node(name=f"node-{i:04}", allocatable=room) for i in range(NODES)],
    )
    seats = [node for node in range(NODES) for _ in range(min(8, 2 + node * node % 7 + node % 4))]
    for index in range(WORKLOADS):
        runs = index < WORKLOADS // 2
        name = f"job-{index:05}"
        phase = pb.GROUP_PHASE_RUNNING if runs else pb.GROUP_PHASE_UNSPECIFIED
        group = pb.Group(dialect="volcano", min_pods=1, phase=phase)
        result.workloads.add(name=name, queue=index % QUEUES, created_ms=index + 1, group=group)
        result.pods.add(
            name=f"{name}-0",
            workload=index,
            shape=0 if runs else 1,
            node=seats[index] if runs else None,
            phase=pb.POD_PHASE_RUNNING if runs else pb.POD_PHASE_UNSPECIFIED,
        )
    return result
