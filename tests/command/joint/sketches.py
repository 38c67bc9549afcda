"""Worlds that a test spells out, and what becomes of them."""

import json

import yaml

from joint.manifests import decide, manifests_of, timestamp
from joint.world import Job, Node, PodSet, Queue, Quota, World

NOW = World([], {}, {}).now


def world_of(gpus_by_node, *jobs, quotas=None, flavors=("a100",), **policies):
    """The nodes take the flavors in turn. A queue has so many GPUs in each, and cpu to spare."""

    def queue(name, parent, gpus, **fields):
        cells = {(f, "gpu"): Quota(gpus) for f in flavors} | {
            (f, "cpu"): Quota(99) for f in flavors
        }
        return Queue(name, parent, cells, **fields)

    policies = {"within": "LowerPriority", "reclaim": "Any"} | policies
    nodes = [
        Node(f"n{i}", flavors[i % len(flavors)], {"cpu": 64, "gpu": gpus})
        for i, gpus in enumerate(gpus_by_node)
    ]
    queues = [queue(name, "root", n, **policies) for name, n in (quotas or {"q": 99}).items()]
    queues.append(queue("root", None, 0, is_cohort=True))
    return World(list(flavors), *({x.name: x for x in xs} for xs in (nodes, queues, jobs)))


def waits(name, gpus, count=1, priority=5, queue="q", age=0, **fields):
    sets = [PodSet(count, {"cpu": 1, "gpu": gpus}, fields.pop("min_count", None))]
    return Job(name, queue, priority, NOW - age, sets, **fields)


def runs(name, gpus, on, priority=0, age=60, **fields):
    job = waits(name, gpus, len(on.split()), priority, age=age, **fields)
    job.seats, job.started = [on.split()], NOW - age
    return job


def tuned(berth, name, **arguments):
    """Flags for the profile as it is shown, with other arguments for one action or plugin."""
    policy = yaml.safe_load(berth.run("policy", "show", "berth").stdout)
    plugins = [plugin for tier in policy["tiers"] for plugin in tier["plugins"]]
    (entry,) = [entry for entry in policy["actions"] + plugins if entry["name"] == name]
    entry["arguments"] |= arguments
    return "--config", berth.write("policy.json", json.dumps(policy))


def outcome(berth, world, *flags):
    """By job: its victims if it has any, and else its reason."""
    return {
        decision.job.name: " ".join(job.name for job in decision.victims) or decision.reason
        for decision in decide(berth, world, *flags)
    }


def answer_for(berth, world, name, *flags):
    flags = flags or ["--profile", "berth"]
    return berth.decide(manifests_of(world), *flags, now=timestamp(world.now))[f"ns/{name}"]
