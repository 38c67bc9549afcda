"""The guarantees of the profile `berth`, on seeded random clusters."""

import json
import random
from collections import Counter
from dataclasses import replace

import pytest
from joint.checks import apply, check_answer, grades, settle
from joint.manifests import decide, manifests_of, timestamp
from joint.rules import State, options_of
from joint.world import Job, PodSet, empty_world, random_world

PROFILES = ["berth", "berth-fair"]
NO_RESERVING = json.dumps({"apiVersion": "berth/v1", "kind": "Policy", "actions": ["start"]})


@pytest.mark.parametrize("profile", PROFILES)
def test_every_plan_fits_quota_and_nodes_and_needs_each_of_its_victims(berth, profile):
    seen = Counter()
    for seed in range(50):
        world = random_world(seed)
        decisions = decide(berth, world, "--profile", profile)

        check_answer(world, decisions, is_fair=profile == "berth-fair")
        seen.update(decision.reason for decision in decisions)

    for reason in ["WithinQuota", "NeedsVictims", "AwaitsRoom", "InsufficientQuota", "NoNodeFits"]:
        assert seen[reason] > 5, reason


def one_victim_more(world, decision):
    spare = [job for job in world.jobs.values() if job.seats and not job.leaving]
    others = [job for job in spare if job not in decision.victims]
    return replace(decision, victims=decision.victims + others[:1])


def one_victim_fewer(_, decision):
    return replace(decision, victims=decision.victims[1:])


def starting_at_once(_, decision):
    return replace(decision, verdict="ADMIT", victims=[])


@pytest.mark.parametrize("spoil", [one_victim_more, one_victim_fewer, starting_at_once])
def test_the_checker_finds_a_spoilt_plan(berth, spoil):
    caught = 0
    for seed in range(8):
        world = random_world(seed, pending=1, leavers=0)
        (decision,) = decide(berth, world)
        if decision.victims:
            with pytest.raises(AssertionError):
                check_answer(world, [spoil(world, decision)])
            caught += 1

    assert caught >= 2


def test_the_victims_are_those_of_an_exhaustive_search(berth):
    seen = grades(berth, range(60), nodes=(2, 3), running=10)

    assert seen["best"] >= 15
    assert seen["best"] >= 0.95 * (seen["best"] + seen["dearer"] + seen["missed"])


@pytest.mark.parametrize("step", [5, 120], ids=["young", "starving"])
@pytest.mark.parametrize("profile", PROFILES)
def test_with_no_arrivals_evictions_stop(berth, profile, step):
    evictions = [settle(berth, random_world(seed), profile, step) for seed in range(10)]

    assert None not in evictions
    assert sum(evictions) > 10


def crowded_world(dice):
    """Nobody may evict, and the quota is all that the nodes have. The gang needs most of them."""
    world = empty_world(dice, dice.randint(2, 4))
    for queue in world.queues.values():
        queue.within, queue.reclaim, queue.preempts_to_borrow = "Never", "Never", False
        queue.strict = False
        for quota in queue.quotas.values():
            quota.nominal, quota.borrowing, quota.lending = 64, None, None

    count = sum(node.size["gpu"] // 4 for node in world.nodes.values() if node.flavor == "a100")
    sets = [PodSet(2 * count, {"cpu": 1, "gpu": 2})]
    return world, Job("gang", dice.choice(world.leaves()), 0, world.now + 1, sets)


def cycle_of_the_gangs_start(berth, seed, *flags):
    """Small jobs of a higher priority run for one to three cycles, and some always wait."""
    dice = random.Random(seed)
    world, gang = crowded_world(dice)
    ends = {}

    assert any(State(world).fits(gang, option) for option in options_of(world, gang))
    for cycle in range(10):
        for i in range(sum(n.size["gpu"] for n in world.nodes.values()) - len(world.pending())):
            sets = [PodSet(1, {"cpu": 1, "gpu": 1})]
            job = Job(f"small-{cycle}-{i}", dice.choice(world.leaves()), 1, world.now, sets)
            world.jobs[job.name] = job
        decisions = decide(berth, world, *flags)
        check_answer(world, decisions, may_reserve=True)
        apply(world, decisions)
        if gang.seats:
            return cycle

        ends |= {d.job.name: cycle + dice.randint(1, 3) for d in decisions if d.seats}
        world.jobs = {k: v for k, v in world.jobs.items() if ends.get(k) != cycle + 1}
        world.jobs[gang.name] = gang
        world.now += 300
    return None


@pytest.mark.parametrize("seed", range(4))
def test_a_gang_starts_despite_an_endless_stream_of_small_jobs(berth, seed):
    """It has waited ten minutes by cycle 3, and what runs then has ended by cycle 5."""
    assert cycle_of_the_gangs_start(berth, seed) in range(1, 6)


def test_without_reservations_it_starves(berth):
    flags = ["--config", berth.write("policy.json", NO_RESERVING)]

    assert cycle_of_the_gangs_start(berth, 0, *flags) is None


@pytest.mark.parametrize("profile", PROFILES)
def test_the_order_of_objects_never_changes_the_output(berth, profile):
    for seed in range(12):
        world = random_world(seed)
        objects = manifests_of(world)
        flags = ["--profile", profile, "--now", timestamp(world.now + seed % 2 * 600), "-o", "json"]

        answers = {
            berth.run("schedule", *flags, berth.write("in.json", order)).stdout
            for order in [objects, random.Random(seed).sample(objects, len(objects))]
        }

        assert len(answers) == 1, seed
