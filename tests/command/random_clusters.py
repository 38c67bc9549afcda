"""Seeded random clusters, in a plain form from which tests make manifests or protobuf."""

import random
from dataclasses import dataclass, field

import kueue_objects as kueue

FLAVORS = ["on-demand", "spot"]
RESOURCES = ["gpu", "nic"]
CELLS = [(flavor, resource) for flavor in FLAVORS for resource in RESOURCES]


@dataclass
class Quota:
    nominal: int
    borrowing: int | None
    lending: int | None


@dataclass
class Node:
    name: str
    parent: str | None
    is_cohort: bool
    quotas: dict
    weight: int
    strict: bool = False
    evicts_lower: bool = False
    reclaims: bool = False
    preempts_to_borrow: bool = False


@dataclass
class Job:
    name: str
    queue: str
    priority: int
    second: int
    count: int
    min_count: int | None
    requests: dict
    runs_on: str | None


@dataclass
class Cluster:
    nodes: dict = field(default_factory=dict)
    jobs: list = field(default_factory=list)


def random_node(dice, name, parent, is_cohort, preempts):
    def limit(most):
        return dice.randint(0, most) if parent and dice.random() < 0.3 else None

    def quota():
        nominal = dice.randint(0, 4 if is_cohort else 14)
        return Quota(nominal, limit(8), limit(nominal))

    node = Node(name, parent, is_cohort, {cell: quota() for cell in CELLS}, dice.randint(1, 3))
    if not is_cohort:
        node.strict = dice.random() < 0.2
        node.evicts_lower = preempts and dice.random() < 0.6
        node.reclaims = preempts and dice.random() < 0.6
        node.preempts_to_borrow = node.reclaims and dice.random() < 0.4
    return node


def random_cluster(seed, preempts=True):
    """Priorities and times are few, so that many ties have to be settled."""
    dice = random.Random(seed)
    cluster = Cluster()
    cohorts = [f"cohort-{i}" for i in range(dice.randint(1, 3))]
    queues = [f"queue-{i}" for i in range(dice.randint(2, 5))]
    for i, name in enumerate(cohorts):
        parent = dice.choice(cohorts[:i]) if i > 0 else None
        cluster.nodes[name] = random_node(dice, name, parent, True, preempts)
    for name in queues:
        parent = dice.choice(cohorts) if dice.random() < 0.9 else None
        cluster.nodes[name] = random_node(dice, name, parent, False, preempts)

    for i in range(dice.randint(10, 40)):
        is_running = dice.random() < 0.45
        count = dice.randint(1, 3)
        job = Job(
            name=f"job-{i}",
            queue=dice.choice(queues),
            priority=dice.randint(0, 2),
            second=dice.randint(0, 5),
            count=count,
            min_count=1 if count > 1 and not is_running and dice.random() < 0.3 else None,
            requests={r: dice.randint(1, 2) for r in RESOURCES[: dice.randint(1, 2)]},
            runs_on=dice.choice(FLAVORS) if is_running else None,
        )
        cluster.jobs.append(job)
    return cluster


def node_manifests(node):
    quotas = {flavor: {} for flavor in FLAVORS}
    for (flavor, resource), quota in node.quotas.items():
        limits = {"borrowingLimit": quota.borrowing, "lendingLimit": quota.lending}
        given = {key: limit for key, limit in limits.items() if limit is not None}
        quotas[flavor][resource] = {"nominalQuota": quota.nominal, **given}
    spec = {"fairSharing": {"weight": node.weight}}
    if node.parent:
        spec["parentName" if node.is_cohort else "cohortName"] = node.parent
    if node.is_cohort:
        return [
            kueue.manifest("Cohort", node.name, spec | {"resourceGroups": kueue.groups(quotas)})
        ]

    spec["queueingStrategy"] = "StrictFIFO" if node.strict else "BestEffortFIFO"
    spec["preemption"] = {
        "withinClusterQueue": "LowerPriority" if node.evicts_lower else "Never",
        "reclaimWithinCohort": "Any" if node.reclaims else "Never",
        "borrowWithinCohort": {"policy": "LowerPriority" if node.preempts_to_borrow else "Never"},
    }
    return kueue.queue(node.name, quotas=quotas, **spec)


def usage_of(job):
    return {resource: amount * job.count for resource, amount in job.requests.items()}


def job_manifest(job):
    common = {"second": job.second, "priority": job.priority}
    if job.runs_on:
        return kueue.running(job.name, job.queue, usage=usage_of(job), on=job.runs_on, **common)
    shrinks = {"minCount": job.min_count} if job.min_count else {}
    pod_set = kueue.pod_set(job.requests, job.count, **shrinks)
    return kueue.pending(job.name, job.queue, pod_sets=[pod_set], **common)


def manifests_of(cluster):
    return [
        *map(kueue.flavor, FLAVORS),
        *(manifest for node in cluster.nodes.values() for manifest in node_manifests(node)),
        *map(job_manifest, cluster.jobs),
    ]
