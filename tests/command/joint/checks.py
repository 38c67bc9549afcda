"""The guarantees, as checks on answers."""

from collections import Counter

from joint.manifests import decide
from joint.rules import Contest, State, least_toll, option_of, options_of, toll
from joint.world import START, random_world


def check_grant(world, decision):
    for pods, nodes, flavors in zip(
        decision.job.sets, decision.seats, decision.flavors, strict=True
    ):
        assert (pods.min_count or pods.count) <= len(nodes) <= pods.count
        assert {world.nodes[node].flavor for node in nodes} == flavors


def check_victims(planned, decision, is_fair):
    """Under fair sharing other rules say who may go, and so only room is looked at."""
    job, victims = decision.job, decision.victims
    contest = Contest(planned, job, option_of(planned.world, decision.seats))

    assert all(victim.name in planned.seats and victim.seats for victim in victims)
    assert all(map(contest.may_touch, victims))
    assert is_fair or contest.works(victims)
    for spared in victims:
        rest = [victim for victim in victims if victim is not spared]
        if is_fair:
            assert not planned.without(rest).fits(job, contest.option), spared.name
        else:
            assert not contest.works(rest), spared.name


def check_wait(present, planned, decision):
    job = decision.job
    if decision.reason in ("BehindHead", "RoomReserved"):
        return
    for option in options_of(planned.world, job, smallest=True):
        assert not (planned.fits(job, option) and present.fits(job, option)), decision.reason


def check_answer(world, decisions, is_fair=False, may_reserve=False):
    """Each plan is judged on the state that those before it leave."""
    present, planned = State.present(world), State.planned(world)

    assert sorted(d.job.name for d in decisions) == sorted(job.name for job in world.pending())
    for decision in decisions:
        if decision.verdict == "WAIT":
            continue
        check_grant(world, decision)
        if not may_reserve:
            check_victims(planned, decision, is_fair)
        planned = planned.without(decision.victims)
        assert planned.takes(decision.job, decision.seats), decision.job.name
        planned = planned.plus(decision.job, decision.seats)
        if decision.verdict == "ADMIT":
            assert decision.victims == []
            assert present.takes(decision.job, decision.seats), decision.job.name
            present = present.plus(decision.job, decision.seats)
    for decision in decisions:
        if decision.verdict == "WAIT":
            check_wait(present, planned, decision)


def apply(world, decisions):
    """Those who were told to stop a cycle ago come back as pending."""
    for job in world.jobs.values():
        if job.leaving:
            job.seats, job.leaving = None, False
    for decision in decisions:
        if decision.verdict == "ADMIT":
            decision.job.seats, decision.job.started = decision.seats, world.now
        for victim in decision.victims:
            victim.leaving = True


def settle(berth, world, profile, step, cycles=40):
    """Decides until nothing changes. Returns the number of evictions; None if they do not stop."""
    evictions = 0
    for _ in range(cycles):
        decisions = decide(berth, world, "--profile", profile)
        check_answer(world, decisions, profile == "berth-fair", world.now >= START + 600)
        is_still = not any(job.leaving for job in world.jobs.values())
        if is_still and all(decision.verdict == "WAIT" for decision in decisions):
            return evictions
        evictions += sum(len(decision.victims) for decision in decisions)
        apply(world, decisions)
        world.now += step
    return None


def grade(berth, world):
    """How the answer for the one pending job compares with an exhaustive search."""
    (job,) = world.pending()
    job.sets[0].min_count = None
    (decision,) = decide(berth, world)
    check_answer(world, [decision])
    if decision.verdict == "ADMIT":
        return "needs no victim"

    ours = toll(world, decision.victims) if decision.victims else None
    contests = [Contest(State.planned(world), job, option) for option in options_of(world, job)]
    if any(least_toll(contest, below=ours) for contest in contests):
        return "dearer" if ours else "missed"
    return "best" if ours else "no set works"


def grades(berth, seeds, **size):
    return Counter(grade(berth, random_world(seed, pending=1, leavers=0, **size)) for seed in seeds)
