"""Seeded clusters with quota, nodes and workloads. Times are seconds since the epoch."""

import random
from dataclasses import dataclass, field

from joint.rules import State

RESOURCES = ["cpu", "gpu"]
START = 1_767_225_600


@dataclass
class Quota:
    nominal: int
    borrowing: int | None = None
    lending: int | None = None


@dataclass
class Queue:
    name: str
    parent: str | None
    quotas: dict
    is_cohort: bool = False
    weight: int = 1
    strict: bool = False
    within: str = "Never"
    reclaim: str = "Never"
    preempts_to_borrow: bool = False


@dataclass
class Node:
    name: str
    flavor: str
    size: dict


@dataclass
class PodSet:
    count: int
    requests: dict
    min_count: int | None = None
    apart: bool = False  # its pods may not share a node


@dataclass
class Job:
    name: str
    queue: str
    priority: int
    created: int
    sets: list
    guarded: bool = False  # by the disruption budget
    max_run: int | None = None
    seats: list | None = None  # while it runs: for each pod set, the node of each pod
    started: int = 0
    leaving: bool = False


@dataclass
class World:
    flavors: list
    nodes: dict
    queues: dict
    jobs: dict = field(default_factory=dict)
    budget: int = 0
    now: int = START + 300

    def leaves(self):
        return [name for name, queue in self.queues.items() if not queue.is_cohort]

    def pending(self):
        return [job for job in self.jobs.values() if job.seats is None]


def random_queue(dice, name, parent, totals, is_cohort):
    def quota(total):
        nominal = dice.randint(0, total // 4 if is_cohort else total * 2 // 3 + 1)
        limited = parent and dice.random() < 0.2
        lends_less = parent and dice.random() < 0.15
        return Quota(
            nominal,
            dice.randint(0, total // 2) if limited else None,
            dice.randint(0, nominal) if lends_less else None,
        )

    quotas = {cell: quota(total) for cell, total in totals.items()}
    queue = Queue(name, parent, quotas, is_cohort, dice.randint(1, 3))
    if not is_cohort:
        queue.strict = dice.random() < 0.1
        queue.within = dice.choice(["Never", "LowerOrNewerEqualPriority", *["LowerPriority"] * 4])
        queue.reclaim = dice.choice(["Never", "LowerPriority", "Any", "Any", "Any"])
        queue.preempts_to_borrow = queue.reclaim != "Never" and dice.random() < 0.3
    return queue


def empty_world(dice, node_count):
    flavors = ["a100", "t4"][: dice.choice([1, 1, 2])]
    nodes = {}
    for i in range(node_count):
        size = {"cpu": dice.choice([8, 12, 16]), "gpu": dice.choice([4, 4, 8])}
        nodes[f"n{i}"] = Node(f"n{i}", flavors[i % len(flavors)], size)

    totals = {
        (flavor, resource): sum(n.size[resource] for n in nodes.values() if n.flavor == flavor)
        for flavor in flavors
        for resource in RESOURCES
    }
    cohorts = ["root", "branch"][: dice.choice([1, 1, 2])]
    queues = {}
    for i, name in enumerate(cohorts):
        queues[name] = random_queue(dice, name, "root" if i else None, totals, True)
    for i in range(dice.randint(1, 4)):
        queues[f"q{i}"] = random_queue(dice, f"q{i}", dice.choice(cohorts), totals, False)
    return World(flavors, nodes, queues, budget=dice.randint(0, 2))


def random_job(dice, world, name, largest, priorities):
    def pod_set():
        requests = {"cpu": dice.randint(1, largest), "gpu": dice.randint(0, largest)}
        count = dice.choice([1, 1, 1, 2, 2, 3])
        return PodSet(count, requests, apart=count > 1 and dice.random() < 0.15)

    return Job(
        name,
        dice.choice(world.leaves()),
        dice.choice(priorities),
        START + dice.randint(0, 200),
        [pod_set() for _ in range(dice.choice([1, 1, 1, 2]))],
        guarded=dice.random() < 0.2,
    )


def start_somewhere(dice, state, job):
    """Starts it on nodes chosen by chance, if it fits there."""
    world = state.world
    flavor = dice.choice(world.flavors)
    names = [node.name for node in world.nodes.values() if node.flavor == flavor]
    seats = [[dice.choice(names) for _ in range(pods.count)] for pods in job.sets]

    if state.takes(job, seats):
        job.seats, job.started = seats, job.created + dice.randint(0, 90)
        world.jobs[job.name] = job
        state.add(job, seats)


def random_world(seed, nodes=(2, 6), running=30, pending=8, leavers=0.08):
    """Full enough that most pending workloads need victims."""
    dice = random.Random(seed)
    world = empty_world(dice, dice.randint(*nodes))
    state = State(world)

    for i in range(dice.choice([1, 2, 8, 8]) * running):
        if len(world.jobs) < running:
            start_somewhere(dice, state, random_job(dice, world, f"run-{i}", 3, range(4)))
    for job in world.jobs.values():
        job.leaving = dice.random() < leavers
    for i in range(pending):
        job = random_job(dice, world, f"new-{i}", 4, range(1, 7))
        if job.sets[0].count > 1 and dice.random() < 0.15:
            job.sets[0].min_count = 1
        world.jobs[job.name] = job
    return world
