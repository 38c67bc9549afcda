"""The pools of shared_clusters.py with nodes, and with each kind of work that `berth` decides."""

from dataclasses import dataclass, field

from contract import pb
from pod_clusters import NODE_GPUS, Gang, Pod, shape_of
from shared_clusters import Work, state


@dataclass
class Team(Work):
    """A Workload of `count` pods, each of `gpus`. `pods` are those that exist."""

    count: int = 1
    pods: list = field(default_factory=list)


@dataclass
class Group(Team):
    """Volcano's, of which `count` pods must run."""


def pods(name, *nodes, **fields):
    """One for each of the nodes; it is pending if that is ""."""
    return [Pod(f"{name}-{i}", node, **fields) for i, node in enumerate(nodes)]


def with_nodes(queues, *teams, nodes=("n1", "n2"), node_gpus=NODE_GPUS):
    """Quota is in whole GPUs, so a Workload whose pods share them has none to pay."""
    whole = [
        Work(t.name, t.queue, int(t.gpus * t.count), t.priority, t.running, t.evicted)
        for t in teams
    ]
    result = state(queues, *whole)
    result.resources.append("pods")
    room = pb.Amounts(resources=[0, 1], amounts=[node_gpus, 110])
    result.nodes.extend(pb.Node(name=name, allocatable=room) for name in nodes)
    result.queues.extend(pb.Queue(name=each.name, allotment={}) for each in queues.queues)

    for index, (team, workload) in enumerate(zip(teams, result.workloads, strict=True)):
        result.shapes[index].CopyFrom(shape_of(Gang(team.name, team.gpus, team.count)))
        workload.pod_sets[0].count = team.count
        if isinstance(team, Group):
            workload.ClearField("pod_sets")
            workload.queue += len(queues.queues)
            workload.group.CopyFrom(pb.Group(dialect="volcano", min_pods=team.count))
        for pod in team.pods:
            result.pods.add(
                name=pod.name,
                uid=pod.uid,
                workload=index,
                role="main",
                shape=index,
                node=nodes.index(pod.node) if pod.node else None,
                terminating=pod.terminating,
                gpu_ids=pod.gpu_ids,
            )
    return result


def places(entry, name):
    """The node of each pod that the entry has a plan for, sorted."""
    return sorted(
        placement.node
        for decision in entry.decisions.decisions
        if decision.workload == f"ml/{name}"
        for pod_set in decision.pod_sets
        for placement in pod_set.placements
        for _ in range(placement.count)
    )
