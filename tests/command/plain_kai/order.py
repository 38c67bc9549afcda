"""The order of jobs across the queue tree, worked out afresh at each pop."""

import math
from collections import defaultdict
from dataclasses import dataclass

from .model import NOTHING, UNITS, Job, total


@dataclass(eq=False)
class Entry:
    """A job as it stands, or, with `pods`, what a victim has left."""

    job: Job
    pods: list | None = None

    @property
    def active(self):
        return self.job.active if self.pods is None else self.pods

    @property
    def chunk(self):
        return self.active[-1:] if len(self.active) > self.job.minimum else self.active


def dominant_share(amounts, queue, capacity):
    def share(amount, entitled, whole, unit):
        entitled = whole if entitled == math.inf else entitled
        return amount / entitled if entitled else 1000 * amount / unit

    return max(0, *map(share, amounts, queue.entitlement, capacity, UNITS))


class JobsOrder:
    def __init__(self, cluster, jobs, depth=None, of_victims=False):
        self.cluster = cluster
        self.depth = depth
        self.of_victims = of_victims
        self.entries = defaultdict(list)
        self.popped = defaultdict(lambda: NOTHING)
        for job in jobs:
            self.push(Entry(job))

    def job_rank(self, entry):
        job = entry.job
        surplus = len(entry.active) - job.minimum
        ranks = {"priority": -job.priority, "elastic": (surplus > 0) - (surplus < 0)}
        by_plugins = [ranks[name] for name in self.cluster.settings.plugins if name in ranks]
        return by_plugins, job.created, job.name

    def push(self, entry):
        entries = self.entries[entry.job.queue]
        entries.append(entry)
        if self.depth is not None and len(entries) > self.depth:
            entries.remove(max(entries, key=self.job_rank))

    def queue_rank(self, queue, head):
        """The first six tests between siblings; smaller goes first."""
        need = given_up = NOTHING
        if self.of_victims:
            given_up = self.popped[head.job.queue] + total(pod.stated for pod in head.active)
        else:
            need = total(pod.estimate for pod in head.job.step)
        after = queue.allocated + need
        return (
            all(has > fair for has, fair in zip(queue.allocated, queue.fair_share, strict=True)),
            not after.within(queue.deserved),
            -queue.priority,
            any(may == 0 < has for may, has in zip(queue.entitlement, after, strict=True)),
            dominant_share(after - given_up, queue, self.cluster.capacity),
            dominant_share(queue.allocated, queue, self.cluster.capacity),
        )

    def goes_before(self, one, one_head, other, other_head):
        if self.cluster.uses("proportion"):
            ranks = self.queue_rank(one, one_head), self.queue_rank(other, other_head)
            if ranks[0] != ranks[1]:
                return ranks[0] < ranks[1]
            is_smaller = one.entitlement.within(other.entitlement)
            if is_smaller != other.entitlement.within(one.entitlement):
                return is_smaller
        return (one.created, one.name) < (other.created, other.name)

    def head_of(self, queue):
        if queue.children:
            return self.first_among(queue.children)
        pick = max if self.of_victims else min
        return pick(self.entries[queue], key=self.job_rank, default=None)

    def first_among(self, siblings):
        best = best_head = None
        for queue in siblings:
            head = self.head_of(queue)
            if head and (
                not best or self.goes_before(queue, head, best, best_head) != self.of_victims
            ):
                best, best_head = queue, head
        return best_head

    def __iter__(self):
        """Pops until it is empty. The caller may push in between."""
        top = [queue for queue in self.cluster.queues if not queue.parent]
        while entry := self.first_among(top):
            self.entries[entry.job.queue].remove(entry)
            self.popped[entry.job.queue] += total(pod.stated for pod in entry.active)
            yield entry
