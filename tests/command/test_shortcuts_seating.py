"""The fast paths by which the profile `berth` orders turns and seats gangs."""

import random

from joint.manifests import manifests_of
from joint.rules import State
from joint.sketches import runs, waits, world_of
from joint.world import empty_world, random_job, random_queue, random_world, start_somewhere


def deep_world(seed):
    """Many queues in several cohorts, whose heads borrow until evictions free their own quota."""
    dice = random.Random(seed)
    world = empty_world(dice, 12)
    small = dict.fromkeys(world.queues["root"].quotas, 16)
    for i in range(3):
        world.queues[f"c{i}"] = random_queue(dice, f"c{i}", "root", small, True)
    for i in range(10):
        world.queues[f"q{i}"] = random_queue(dice, f"q{i}", f"c{i % 3}", small, False)

    state = State(world)
    for i in range(150):
        start_somewhere(dice, state, random_job(dice, world, f"run-{i}", 3, range(4)))
    for i in range(25):
        job = world.jobs[f"new-{i}"] = random_job(dice, world, f"new-{i}", 4, range(1, 7))
        del job.sets[1 if seed % 4 else 2 :]
    return world


def test_turns_and_seats_are_the_same_both_ways(berth):
    berth.assert_same_both_ways(
        "berth", {seed: manifests_of(deep_world(seed)) for seed in range(12)}
    )


def test_nodes_that_allow_few_pods_are_the_same_both_ways(berth):
    """Pods that are leaving then stand in the way by their number."""
    clusters = {seed: manifests_of(random_world(seed, leavers=0.3)) for seed in range(12)}
    for seed, objects in clusters.items():
        for node in (each for each in objects if each["kind"] == "Node"):
            node["status"]["allocatable"]["pods"] = 3 + seed % 4

    berth.assert_same_both_ways("berth", clusters)


def tight_world(seed):
    """Quota is plenty, nobody may evict, and gangs of few shapes wait for nodes in two queues."""
    dice = random.Random(seed)
    jobs = [
        runs(f"r{i}", dice.randint(2, 7), f"n{i}", 9, queue=dice.choice("ab")) for i in range(6)
    ]
    for i in range(16):
        gpus, count = dice.randint(2, 4), dice.choice([2, 5, 13])
        jobs.append(waits(f"w{i}", gpus, count, dice.randrange(3), dice.choice("ab"), age=9999))
    return world_of([8] * 6, *jobs, quotas={"a": 999, "b": 999})


def test_reservations_and_waits_for_nodes_are_the_same_both_ways(berth):
    berth.assert_same_both_ways(
        "berth", {seed: manifests_of(tight_world(seed)) for seed in range(8)}
    )
