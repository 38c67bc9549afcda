"""Whether a trial that fits may stand: by fair shares, and by minimum runtime."""

import math
from collections import defaultdict

from .model import NOTHING, State, forks, total


def by_job(pods):
    grouped = defaultdict(list)
    for pod in pods:
        grouped[pod.job].append(pod)
    return grouped


def pieces_of(taken):
    """The leaf and the amounts of each piece that has a pod that ends evicted."""
    for job, pods in by_job(taken).items():
        for piece in [*([pod] for pod in pods[job.minimum :]), pods[: job.minimum]]:
            if evicted := [pod for pod in piece if pod.state is State.OUSTED]:
                yield job.queue, total(pod.charge for pod in evicted)


def saturation(amount, fair_share):
    if fair_share == 0:
        return math.inf if amount > 0 else 0
    return amount / fair_share


class FairReclaim:
    """Made before the search, whose trials are judged on the accounts of that moment."""

    def __init__(self, cluster, job):
        self.job = job
        self.multiplier = cluster.settings.saturation_multiplier
        self.allocated = {queue: queue.allocated for queue in cluster.queues}
        self.non_preemptible = {queue: queue.non_preemptible for queue in cluster.queues}

    def may_take(self, need, leaf, lost):
        ours, theirs = forks(self.job.queue, leaf)
        has = self.allocated[theirs] - lost.get(theirs, NOTHING)
        is_owed = (self.allocated[ours] + need).within(ours.deserved)
        return not has.within(theirs.entitlement) or (is_owed and not has.within(theirs.deserved))

    def overtakes(self, need, ours, theirs, lost):
        we_have = self.allocated[ours] - lost.get(ours, NOTHING) + need
        they_have = self.allocated[theirs] - lost[theirs]
        for resource, involved in enumerate(need + lost[theirs]):
            x = saturation(we_have[resource], ours.fair_share[resource])
            y = saturation(they_have[resource], theirs.fair_share[resource])
            if involved and x > 1 and theirs.fair_share[resource] > 0 and self.multiplier * x >= y:
                return True
        return False

    def allows(self, need, taken):
        lost = {}
        for leaf, amounts in pieces_of(taken):
            if not self.may_take(need, leaf, lost):
                return False
            for queue in leaf.lineage:
                lost[queue] = lost.get(queue, NOTHING) + amounts
        for ours in self.job.queue.lineage:
            siblings = [q for q in lost if q.parent is ours.parent and q is not ours]
            if any(self.overtakes(need, ours, theirs, lost) for theirs in siblings):
                return False
        return self.job.preemptible or all(
            (self.non_preemptible[q] + need).within(q.deserved) for q in self.job.queue.lineage
        )


def min_runtime(settings, claimant, victim):
    if claimant.queue is victim.queue:
        times = [queue.preempt_min_runtime for queue in victim.queue.lineage]
        default = settings.preempt_min_runtime
    else:
        is_lca = settings.reclaim_resolve_method == "lca"
        start = forks(claimant.queue, victim.queue)[1] if is_lca else victim.queue
        times = [queue.reclaim_min_runtime for queue in start.lineage]
        default = settings.reclaim_min_runtime
    return next((time for time in times if time is not None), default)


def is_protected(cluster, claimant, victim):
    return (
        cluster.uses("minruntime")
        and victim.last_start is not None
        and cluster.now < victim.last_start + min_runtime(cluster.settings, claimant, victim)
    )


def is_out_of_reach(cluster, claimant, victim):
    return is_protected(cluster, claimant, victim) and len(victim.pods) <= victim.minimum


def leaves_protected_gangs(cluster, claimant, taken):
    for job, pods in by_job(taken).items():
        present = job.pods_in(State.BOUND, State.PROMISED, State.LEAVING, State.OUSTED)
        present = [pod for pod in present if pod.had_node]
        if is_protected(cluster, claimant, job) and len(present) - len(pods) < job.minimum:
            return False
    return True
