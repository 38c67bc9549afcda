"""Small clusters of GPU nodes with gangs, as snapshots."""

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
    gpu_ids: tuple = ()


@dataclass
class Gang:
    name: str
    gpus: float  # of each pod; below 1, a part of each of its devices
    min_pods: int
    priority: int = 0
    pods: list = field(default_factory=list)
    devices: int = 1


def gang(name, gpus, *nodes, min_pods=None, priority=0, terminating=False):
    """A pod for each of the nodes; it is pending if that is ""."""
    pods = [Pod(f"{name}-{i}", node, terminating, f"u{i}") for i, node in enumerate(nodes)]
    return Gang(name, gpus, min_pods or len(pods), priority, pods)


def volcano(config=PREEMPTING):
    return pb.Policy(profile="volcano", config=config)


def shape_of(each):
    if 0 < each.gpus < 1:
        return pb.PodShape(gpu_share=pb.GpuShare(fraction=each.gpus, gpu_count=each.devices))
    return pb.PodShape(resources=[0], amounts=[each.gpus])


def snapshot(*gangs, nodes=("n1", "n2"), node_gpus=NODE_GPUS, dialect="volcano"):
    """Earlier gangs are older."""
    room = pb.Amounts(resources=[0, 1], amounts=[node_gpus, 110])
    result = pb.Snapshot(
        dialect=dialect,
        resources=[GPU, "pods"],
        queues=[pb.Queue(name="default", allotment=pb.Allotment())],
        namespaces=[pb.Namespace(name="ml")],
        shapes=[shape_of(each) for each in gangs],
        nodes=[pb.Node(name=name, allocatable=room) for name in nodes],
    )
    for index, each in enumerate(gangs):
        group = pb.Group(dialect=dialect, min_pods=each.min_pods)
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
                shape=index,
                node=nodes.index(pod.node) if pod.node else None,
                phase=pb.POD_PHASE_RUNNING if pod.node else pb.POD_PHASE_UNSPECIFIED,
                terminating=pod.terminating,
                gpu_ids=pod.gpu_ids,
            )
    return result


def kai_snapshot(*gangs, **cluster):
    """The same for KAI: the queue has no bounds, and any gang may be evicted."""
    result = snapshot(*gangs, dialect="kai", **cluster)
    unbounded = pb.ResourceTerms(quota=-1, limit=-1)
    terms = pb.Terms(cpu=unbounded, memory=unbounded, gpu=unbounded)
    result.queues[0].CopyFrom(pb.Queue(name="default", terms=terms))
    for workload in result.workloads:
        workload.group.preemptable = True
    return result


def nodes_of(decision, part="placements"):
    """{"job-0": "n1"}"""
    return {
        pod.removeprefix("ml/"): placement.node
        for pod_set in decision.pod_sets
        for placement in getattr(pod_set, part)
        for pod in placement.pods
    }


def gpu_ids_of(decision):
    """{"job-0": ("0", "1")}"""
    return {
        pod.removeprefix("ml/"): tuple(placement.gpu_ids)
        for pod_set in decision.pod_sets
        for placement in pod_set.placements
        for pod in placement.pods
    }


def bound(entry, places_of=nodes_of):
    """Either, for every pod that the entry starts."""
    admissions = [each for each in entry.decisions.decisions if each.verdict == pb.VERDICT_ADMIT]
    return {pod: place for each in admissions for pod, place in places_of(each).items()}


def evicted(entry):
    targets = [target for each in entry.decisions.decisions for target in each.targets]
    targets += entry.decisions.evictions
    return sorted(pod.removeprefix("ml/") for target in targets for pod in target.pods)
