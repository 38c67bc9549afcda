"""Quota trees over one resource, and pools that draw on them."""

from dataclasses import dataclass, field

from clusters import GPU
from contract import pb
from processes import until

ANY = pb.PREEMPTION_ANY
LOWER_PRIORITY = pb.PREEMPTION_LOWER_PRIORITY


@dataclass
class Node:
    name: str
    nominal: int = 0
    parent: str = ""
    cohort: bool = False
    borrowing_limit: int | None = None
    lending_limit: int | None = None
    settings: dict = field(default_factory=dict)  # further fields of the Queue


@dataclass
class Work:
    name: str
    queue: str
    gpus: int
    priority: int = 0
    running: bool = False
    evicted: bool = False


def declaration(*nodes, flavors=("a100",)):
    """A parent that is not among the nodes is a cohort with no quota. Each flavor has the quota."""
    named = {node.name for node in nodes}
    parents = dict.fromkeys(node.parent for node in nodes if node.parent not in named | {""})
    nodes = [*nodes, *(Node(name, cohort=True) for name in parents)]
    names = [node.name for node in nodes]

    result = pb.Snapshot(
        dialect="kueue", resources=[GPU], flavors=[pb.Flavor(name=name) for name in flavors]
    )
    for node in nodes:
        group = pb.ResourceGroup(resources=[0], flavors=range(len(flavors)))
        for flavor in group.flavors:
            group.quotas.add(
                flavor=flavor,
                nominal=node.nominal,
                borrowing_limit=node.borrowing_limit,
                lending_limit=node.lending_limit,
            )
        result.queues.add(
            name=node.name,
            cohort=node.cohort,
            parent=names.index(node.parent) if node.parent else None,
            resource_groups=[group],
            namespace_selector=pb.Selector(),
            **node.settings,
        )
    return result


def state(queues, *works):
    """A pool's snapshot: its own definitions of the queues, and its work, the oldest first."""
    result = pb.Snapshot(namespaces=[pb.Namespace(name="ml")])
    result.MergeFrom(queues)
    names = [queue.name for queue in result.queues]
    for position, work in enumerate(works):
        result.shapes.add(resources=[0], amounts=[work.gpus])
        workload = result.workloads.add(
            name=work.name,
            uid=f"uid-{work.name}",
            queue=names.index(work.queue),
            priority=work.priority,
            created_ms=position + 1,
            pod_sets=[pb.PodSet(name="main", count=1, shape=position)],
        )
        if work.running:
            workload.admission.CopyFrom(
                pb.Admission(
                    queue=workload.queue,
                    started_ms=position + 1,
                    evicted=work.evicted,
                    flavors=[0],
                    resources=[0],
                    amounts=[work.gpus],
                )
            )
    return result


def declare(client, *nodes, **options):
    queues = declaration(*nodes, **options)
    client.call("ApplyQuota", declaration=queues)
    return queues


def usage(client):
    """{node: what all pools use of it}"""
    return {
        node.name: sum(cell.used for cell in node.cells) for node in client.call("GetQuota").queues
    }


def claims(client):
    """{workload: the pools that it asks}"""
    return {
        claim.workload.removeprefix("ml/"): list(claim.pools)
        for pool in client.call("GetQuota").pools
        for claim in pool.claims
    }


def admissions(client):
    """[(pool, workload)], in the journal's order."""
    return [
        (entry.pool, decision.workload.removeprefix("ml/"))
        for entry in client.journal()
        for decision in entry.decisions.decisions
        if decision.verdict == pb.VERDICT_ADMIT
    ]


def evictions(client):
    """[(pool, victim, claimant)], in the journal's order."""
    return [
        (entry.pool, target.workload.removeprefix("ml/"), target.claimant.removeprefix("ml/"))
        for entry in client.journal()
        for target in entry.decisions.evictions
    ]


def await_admission(client, pool, name):
    until(lambda: (pool, name) in admissions(client), f"{name} is admitted in {pool}")


def await_eviction(client, name):
    until(lambda: name in [victim for _, victim, _ in evictions(client)], f"{name} is evicted")


def current(client, pool, name):
    """The workload's decision in the pool's latest answer."""
    return client.call("Explain", pool=pool, workload=f"ml/{name}").explanation.decision
