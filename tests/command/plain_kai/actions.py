"""One cycle: the fair shares, and then each action in turn."""

from .fair_share import set_fair_shares
from .model import State, Status, total
from .order import JobsOrder
from .placing import place_step, within_own_quota
from .reader import read_cluster
from .room import Room
from .search import Search, chunks_in_order
from .signatures import Failures
from .validity import FairReclaim, is_out_of_reach, leaves_protected_gangs


def waiting_jobs(cluster, action):
    jobs = [job for job in cluster.jobs if job.pending and job.is_ready]
    if action == "consolidation":
        # The others do not even head their queue, or count towards its depth.
        jobs = [job for job in jobs if job.preemptible]
    return JobsOrder(cluster, jobs, cluster.settings.depths.get(action))


def allocate(cluster):
    order = waiting_jobs(cluster, "allocate")
    for entry in order:
        job, step = entry.job, entry.job.step
        if not place_step(cluster, job, cluster.nodes, may_bind=True):
            continue
        if job.pods_in(State.PROMISED) and len(job.pods_in(State.BOUND)) < job.minimum:
            for pod in step:
                seat = pod.status.seat or pod.status.promise
                cluster.change(pod, Status(State.PROMISED, promise=seat))
        if job.pending:
            order.push(entry)


def possible_victims(cluster, claimant):
    jobs = [job for job in cluster.jobs if job.preemptible and job.active and job is not claimant]
    return [job for job in jobs if not any(pod.is_newly_placed for pod in job.pods)]


def has_enough_gpus(cluster, step):
    spare = [Room(node).spare() for node in cluster.nodes if node.ready]
    has_gpus = sum(gpus for gpus, _ in spare) >= sum(pod.stated.gpu for pod in step)
    return has_gpus and sum(mib for _, mib in spare) >= sum(pod.gpu_mib for pod in step)


def consolidate_for(cluster, job):
    if not has_enough_gpus(cluster, job.step):
        return None
    in_order = chunks_in_order(cluster, possible_victims(cluster, job))
    candidates = [*dict.fromkeys(chunk[0].job for chunk in in_order)]

    def all_are_placed(_, taken):
        return all(pod.is_active for pod in taken)

    most = cluster.settings.consolidation_candidates + 1
    return Search(cluster, job, candidates[:most], all_are_placed).run()


def may_reclaim(cluster, job):
    need, leaf = total(pod.estimate for pod in job.step), job.queue
    return (
        cluster.uses("proportion")
        and (leaf.allocated + need).within(leaf.fair_share)
        and (job.preemptible or (leaf.non_preemptible + need).within(leaf.deserved))
    )


def reclaim_for(cluster, job):
    fairness = FairReclaim(cluster, job)

    def is_valid(need, taken):
        return fairness.allows(need, taken) and leaves_protected_gangs(cluster, job, taken)

    candidates = [
        victim
        for victim in possible_victims(cluster, job)
        if victim.queue is not job.queue and not is_out_of_reach(cluster, job, victim)
    ]
    return Search(cluster, job, candidates, is_valid).run()


def preempt_for(cluster, job):
    request = total(pod.stated for pod in job.step)
    if cluster.uses("proportion") and not within_own_quota(job, request):
        return None

    def is_valid(_, taken):
        return leaves_protected_gangs(cluster, job, taken)

    candidates = [
        victim
        for victim in possible_victims(cluster, job)
        if victim.queue is job.queue and victim.priority < job.priority
        if not is_out_of_reach(cluster, job, victim)
    ]
    return Search(cluster, job, candidates, is_valid).run()


def try_each_job(cluster, action, search_for, may_try=lambda _: True):
    failures = Failures(by_leaf=action != "consolidation")
    for entry in waiting_jobs(cluster, action):
        job = entry.job
        if not job.pending or not may_try(job):
            continue
        if failures.rules_out(job):
            cluster.events["skipped by signature"] += 1
        elif (victims := search_for(cluster, job)) is None:
            failures.add(job)
        else:
            cluster.evictions |= {pod: (action, job) for pod in victims}


def consolidation(cluster):
    try_each_job(cluster, "consolidation", consolidate_for)


def reclaim(cluster):
    try_each_job(cluster, "reclaim", reclaim_for, lambda job: may_reclaim(cluster, job))


def preempt(cluster):
    try_each_job(cluster, "preempt", preempt_for)


def stalegangeviction(cluster):
    for job in cluster.jobs:
        present = len(job.active) + len(job.pods_in(State.LEAVING))
        is_stale = 0 < present < job.minimum and not job.pods_in(State.SUCCEEDED)
        waited = cluster.now - (job.stale_since or cluster.now)
        if is_stale and waited >= cluster.settings.staleness_grace:
            for pod in job.pods_in(State.BOUND):
                cluster.change(pod, Status(State.LEAVING, pod.status.seat))
                cluster.evictions[pod] = ("stalegangeviction", None)


ACTIONS = {a.__name__: a for a in [allocate, consolidation, reclaim, preempt, stalegangeviction]}


def decide(objects, settings, now):
    """The cluster as one cycle leaves it."""
    cluster = read_cluster(objects, settings, now)
    set_fair_shares(cluster)
    for action in settings.actions:
        ACTIONS[action](cluster)
    return cluster
