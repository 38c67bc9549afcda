"""The search for victims of the profile `berth`: its fast paths, and its shortlists."""

import random

import pytest
import random_nodes
from joint.checks import check_answer
from joint.manifests import decide, manifests_of
from joint.sketches import answer_for, outcome, runs, tuned, waits, world_of
from joint.world import random_world


def with_steps(berth, steps):
    """The text of a policy. With few steps, a path that miscounts them decides otherwise."""
    _, name = tuned(berth, "preemption", searchSteps=steps)
    return (berth.folder / name).read_text()


def packed_world(seed):
    """Gangs lie across full nodes, and more important ones wait."""
    dice = random.Random(seed)
    seats = [f"n{i}" for i in range(12)] * 4
    dice.shuffle(seats)
    jobs = []
    while seats:
        size = dice.randint(1, 4)
        fields = {"queue": dice.choice("ab"), "age": dice.randint(1, 99)}
        fields["guarded"] = seed % 2 == 0 or dice.random() < 0.3
        jobs.append(runs(f"r{len(jobs)}", 2, " ".join(seats[:size]), dice.randrange(2), **fields))
        del seats[:size]
    for i in range(8):
        jobs.append(waits(f"w{i}", dice.randint(1, 3), dice.randint(1, 3), queue=dice.choice("ab")))
    world = world_of([8] * 12, *jobs, quotas={"a": 30, "b": 70})
    world.budget = 6
    return world


@pytest.mark.parametrize("steps", [300, 1000, 20_000_000])
def test_workloads_lose_the_same_victims_both_ways(berth, steps):
    worlds = [*map(random_world, range(8)), *map(packed_world, range(8))]

    berth.assert_same_both_ways(
        "berth", dict(enumerate(map(manifests_of, worlds))), with_steps(berth, steps)
    )


@pytest.mark.parametrize("system", ["volcano", "kai"])
def test_groups_lose_the_same_victims_both_ways(berth, system):
    clusters = {
        seed: random_nodes.manifests_of(random_nodes.random_cluster(seed, system), system)
        for seed in range(25)
    }

    berth.assert_same_both_ways("berth-fair", clusters)


def test_a_shared_gpu_is_freed_both_ways(berth):
    """The pods that share it request none, so their requests do not tell what they free."""
    size = {"cpu": 8, "memory": 8, "pods": 9, random_nodes.GPU: 1}
    halves = random_nodes.Gang("halves", "one", "low", 2, {"cpu": 1}, share=50, devices=1)
    whole = random_nodes.Gang("whole", "one", "high", 1, {"cpu": 1, random_nodes.GPU: 1})
    pods = [random_nodes.Pod(f"half-{i}", halves, "n", gpus=(0,)) for i in range(2)]
    pods.append(random_nodes.Pod("whole-0", whole, None))
    nodes = {"n": random_nodes.Node("n", size, {}, tainted=False, cordoned=False)}
    cluster = random_nodes.Cluster(nodes, [halves, whole], {pod.name: pod for pod in pods})
    objects = random_nodes.manifests_of(cluster, "kai")
    queue = next(each for each in objects if each["kind"] == "Queue")
    queue["spec"]["resources"] = {
        key: {"quota": 9000, "limit": -1} for key in ["cpu", "memory", "gpu"]
    }

    assert berth.decide(objects, "--profile", "berth")["ns/whole"]["reason"] == "NeedsVictims"
    berth.assert_same_both_ways("berth", {0: objects})


def crowd(*pending):
    """A hundred nodes with two workloads each. r0 has run for the shortest time."""
    running = [runs(f"r{i}", 1, f"n{i % 100}", age=1 + i) for i in range(200)]
    world = world_of([2] * 100, *running, *pending, quotas={"q": 999})
    world.queues["q"].quotas["a100", "cpu"].nominal = 999
    return world


def test_once_the_steps_are_spent_shortlists_serve_all_other_preemptors(berth):
    world = crowd(*(waits(f"w{i:02}", 1) for i in range(40)))

    # Looking at all that run takes more than 200 steps each time.
    decisions = decide(berth, world, *tuned(berth, "preemption", searchSteps=1000))

    check_answer(world, decisions)
    assert [[job.name for job in d.victims] for d in decisions] == [[f"r{i}"] for i in range(40)]


def test_a_shortlist_that_does_not_do_is_made_longer(berth):
    """Only a whole node will do for the last, and the cheapest are all on different ones."""
    world = crowd(*(waits(f"w{i}", 1, priority=6) for i in range(4)), waits("whole", 2))

    found = outcome(berth, world, *tuned(berth, "preemption", searchSteps=3000))

    assert sorted(found["whole"].split()) == ["r104", "r4"]


def test_no_budget_is_broken_because_a_shortlist_has_nothing_else(berth):
    """The budget allows any one of the cheapest to go, and the gang needs two victims."""
    first = [waits(f"w{i}", 1, priority=6) for i in range(4)]
    world = crowd(*first, waits("gang", 1, count=2))
    world.budget = 1
    for i in range(4, 60):
        world.jobs[f"r{i}"].guarded = True

    found = outcome(berth, world, *tuned(berth, "preemption", searchSteps=3000))

    assert sorted(found["gang"].split()) == ["r4", "r60"]


def test_searches_that_find_nothing_use_up_the_reserve(berth):
    world = crowd(*(waits(f"w{i}", 3 + i) for i in range(9)))

    decision = answer_for(berth, world, "w8", *tuned(berth, "preemption", searchSteps=1000))

    assert decision["searchCutShort"]
