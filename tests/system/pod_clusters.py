"""Small clusters of GPU nodes with Volcano's gangs, as snapshots."""

from dataclasses import dataclass, field

from clusters import GPU
from contract import pb

NODE_GPUS = 4

PREEMPTING = """
actions: enqueue, allocate, preempt, backfill
tiers:
- plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
- plugins: [{name: predicates}, {name: nodeorder}]
"""


@dataclass
class Pod:
    name: str
    node: str = ""
    terminating: bool = False
    uid: str = ""


@dataclass
class Gang:
    name: str
    gpus: int  # of each pod
    min_pods: int
    priority: int = 0
    pods: list = field(default_factory=list)


def gang(name, gpus, *nodes, min_pods=None, priority=0, terminating=False):
    """A pod for each of the nodes; it is pending if that is ""."""
    pods = [Pod(f"{name}-{i}", node, terminating, f"u{i}") for i, node in enumerate(nodes)]
    return Gang(name, gpus, min_pods or len(pods), priority, pods)


def volcano(config=PREEMPTING):
    return pb.Policy(profile="volcano", config=config)


def snapshot(*gangs, nodes=("n1", "n2")):
    """Earlier gangs are older."""
    room = pb.Amounts(resources=[0, 1], amounts=[NODE_GPUS, 110])
    result = pb.Snapshot(
        dialect="volcano",
        resources=[GPU, "pods"],
        queues=[pb.Queue(name="default", allotment=pb.Allotment())],
        namespaces=[pb.Namespace(name="ml")],
        shapes=[pb.PodShape(resources=[0], amounts=[gpus]) for gpus in range(NODE_GPUS + 1)],
        nodes=[pb.Node(name=name, allocatable=room) for name in nodes],
    )
    for index, each in enumerate(gangs):
        group = pb.Group(dialect="volcano", min_pods=each.min_pods)
        if any(pod.node for pod in each.pods):
            group.phase = pb.GROUP_PHASE_RUNNING
        result.workloads.add(
            name=each.name,
            uid=f"uid-{each.name}",
            queue=0,
            priority=each.priority,
            created_ms=index + 1,
            group=group,
        )
        for pod in each.pods:
            result.pods.add(
                name=pod.name,
                uid=pod.uid,
                workload=index,
                shape=each.gpus,
                node=nodes.index(pod.node) if pod.node else None,
                phase=pb.POD_PHASE_RUNNING if pod.node else pb.POD_PHASE_UNSPECIFIED,
                terminating=pod.terminating,
            )
    return result


def nodes_of(decision, part="placements"):
    """{"job-0": "n1"}"""
    return {
        pod.removeprefix("ml/"): placement.node
        for pod_set in decision.pod_sets
        for placement in getattr(pod_set, part)
        for pod in placement.pods
    }


def bound(entry):
    """The same, for every pod that the entry starts."""
    admissions = [each for each in entry.decisions.decisions if each.verdict == pb.VERDICT_ADMIT]
    return {pod: node for each in admissions for pod, node in nodes_of(each).items()}


def evicted(entry):
    targets = [target for each in entry.decisions.decisions for target in each.targets]
    targets += entry.decisions.evictions
    return sorted(pod.removeprefix("ml/") for target in targets for pod in target.pods)
