"""What fits, and who may evict whom, from the manual and by brute force."""

import itertools
import math
from collections import Counter


class State:
    """Who holds which nodes. A pod set holds quota in the flavor of its nodes."""

    def __init__(self, world):
        self.world = world
        self.seats = {}
        self.held = Counter()
        self.taken = Counter()

    def copy(self):
        other = State(self.world)
        other.seats, other.held, other.taken = (
            self.seats.copy(),
            self.held.copy(),
            self.taken.copy(),
        )
        return other

    def count(self, job, seats, sign):
        for pods, nodes in zip(job.sets, seats, strict=True):
            for node, (resource, amount) in itertools.product(nodes, pods.requests.items()):
                self.taken[node, resource] += sign * amount
                self.held[job.queue, (self.world.nodes[node].flavor, resource)] += sign * amount

    def add(self, job, seats):
        self.seats[job.name] = seats
        self.count(job, seats, 1)

    @classmethod
    def present(cls, world):
        state = cls(world)
        for job in world.jobs.values():
            if job.seats:
                state.add(job, job.seats)
        return state

    @classmethod
    def planned(cls, world):
        return cls.present(world).without([job for job in world.jobs.values() if job.leaving])

    def without(self, jobs):
        state = self.copy()
        for job in jobs:
            state.count(job, state.seats.pop(job.name), -1)
        return state

    def plus(self, job, seats):
        state = self.copy()
        state.add(job, seats)
        return state

    def juniors_of(self, job):
        policy = self.world.queues[job.queue].within
        tenants = (self.world.jobs[name] for name in self.seats)
        return [one for one in tenants if one.queue == job.queue and outranks(policy, job, one)]

    def path(self, name):
        parent = self.world.queues[name].parent
        return [name, *(self.path(parent) if parent else [])]

    def children(self, name):
        return [child for child, queue in self.world.queues.items() if queue.parent == name]

    def total(self, name, cell):
        lent = sum(self.total(c, cell) - self.kept(c, cell) for c in self.children(name))
        return self.world.queues[name].quotas[cell].nominal + lent

    def kept(self, name, cell):
        lending = self.world.queues[name].quotas[cell].lending
        return 0 if lending is None else max(0, self.total(name, cell) - lending)

    def used(self, name, cell):
        below = sum(max(0, self.used(c, cell) - self.kept(c, cell)) for c in self.children(name))
        return self.held[name, cell] + below

    def available(self, name, cell):
        queue = self.world.queues[name]
        total, kept, used = self.total(name, cell), self.kept(name, cell), self.used(name, cell)
        if queue.parent is None:
            return total - used

        borrowing = queue.quotas[cell].borrowing
        within_limit = math.inf if borrowing is None else total + borrowing - used
        return min(within_limit, max(0, kept - used) + self.available(queue.parent, cell))

    def has_quota(self, queue, usage):
        return all(amount <= self.available(queue, cell) for cell, amount in usage.items())

    def has_room(self, room):
        return all(
            self.taken[node, resource] + amount <= self.world.nodes[node].size[resource]
            for (node, resource), amount in room.items()
        )

    def seats_hold(self, job, seats):
        crowds = any(
            pods.apart and len(set(on)) < len(on) for pods, on in zip(job.sets, seats, strict=True)
        )
        return not crowds and self.has_room(room_of(job, seats))

    def takes(self, job, seats):
        usage = usage_of(self.world, job, seats)
        return self.seats_hold(job, seats) and self.has_quota(job.queue, usage)

    def nodes_for(self, pods, flavor):
        return [
            name
            for name, node in self.world.nodes.items()
            if node.flavor == flavor
            and self.has_room({(name, resource): n for resource, n in pods.requests.items()})
        ]

    def seatings(self, job, option):
        """All ways to put its pods on nodes. An option has a flavor and a count for each set."""
        ways = [
            itertools.combinations_with_replacement(self.nodes_for(pods, flavor), count)
            for pods, (flavor, count) in zip(job.sets, option, strict=True)
        ]
        return (seats for seats in itertools.product(*ways) if self.seats_hold(job, seats))

    def has_nodes(self, job, option):
        return next(self.seatings(job, option), None) is not None

    def fits(self, job, option):
        return self.has_quota(job.queue, need_of(job, option)) and self.has_nodes(job, option)


def room_of(job, seats):
    room = Counter()
    for pods, nodes in zip(job.sets, seats, strict=True):
        for node, (resource, amount) in itertools.product(nodes, pods.requests.items()):
            room[node, resource] += amount
    return room


def option_of(world, seats):
    return [(world.nodes[nodes[0]].flavor, len(nodes)) for nodes in seats]


def need_of(job, option):
    need = Counter()
    for pods, (flavor, count) in zip(job.sets, option, strict=True):
        need.update({(flavor, name): amount * count for name, amount in pods.requests.items()})
    return +need


def usage_of(world, job, seats):
    return need_of(job, option_of(world, seats))


def options_of(world, job, smallest=False):
    counts = [(pods.min_count if smallest else None) or pods.count for pods in job.sets]
    choices = itertools.product(world.flavors, repeat=len(job.sets))
    return [list(zip(flavors, counts, strict=True)) for flavors in choices]


def outranks(policy, job, other):
    is_newer_equal = other.priority == job.priority and other.created > job.created
    return {
        "Never": False,
        "LowerPriority": other.priority < job.priority,
        "LowerOrNewerEqualPriority": other.priority < job.priority or is_newer_equal,
        "Any": True,
    }[policy]


class Contest:
    """One pending job's rights to evict, in one option, without fair sharing."""

    def __init__(self, state, job, option):
        self.state, self.job, self.option = state, job, option
        self.queue = state.world.queues[job.queue]
        self.need = need_of(job, option)
        self.short = [
            c for c, amount in self.need.items() if amount > state.available(job.queue, c)
        ]
        self.contested = self.short if state.has_nodes(job, option) else list(self.need)

    def owners(self, cells):
        """The queue and cohorts whose own quota has room for its need in those cells."""
        more = {cell: self.need[cell] for cell in cells}
        for name in self.state.path(self.job.queue):
            used = {cell: self.state.used(name, cell) for cell in cells}
            if all(used[cell] + more[cell] <= self.state.total(name, cell) for cell in cells):
                yield name
            for cell in cells:
                more[cell] = max(0, more[cell] - max(0, self.state.kept(name, cell) - used[cell]))

    def is_entitled(self):
        return self.queue.preempts_to_borrow or all(
            self.need[cell] <= self.queue.quotas[cell].nominal
            or any(self.state.world.queues[name].parent for name in self.owners([cell]))
            for cell in self.short
        )

    def may_touch(self, other):
        policy = self.queue.within if other.queue == self.job.queue else self.queue.reclaim
        return outranks(policy, self.job, other)

    def borrows(self, state, other):
        """Whether its side of the tree is over its quota, in something contested that it holds."""
        side = set(state.path(other.queue)) - set(state.path(self.job.queue))
        usage = usage_of(state.world, other, other.seats)
        return any(
            usage[cell] and all(state.used(name, cell) > state.total(name, cell) for name in side)
            for cell in self.contested
        )

    def can_take_in_some_order(self, state, others):
        return not others or any(
            self.borrows(state, first)
            and self.can_take_in_some_order(
                state.without([first]), [other for other in others if other is not first]
            )
            for first in others
        )

    def has_terms_for(self, after, other):
        if not set(self.owners(self.need)) <= set(after.path(other.queue)):
            return True
        if not self.borrows(after.without(after.juniors_of(other)).plus(other, other.seats), other):
            return False
        return (self.queue.preempts_to_borrow and other.priority < self.job.priority) or all(
            after.used(self.job.queue, cell) + amount <= after.total(self.job.queue, cell)
            for cell, amount in self.need.items()
        )

    def works(self, victims):
        after = self.state.without(victims)
        others = [victim for victim in victims if victim.queue != self.job.queue]
        return (
            after.fits(self.job, self.option)
            and (not victims or self.is_entitled())
            and all(map(self.may_touch, victims))
            and all(self.has_terms_for(after, other) for other in others)
            and self.can_take_in_some_order(self.state, others)
        )

    def candidates(self):
        running = (self.state.world.jobs[name] for name in self.state.seats)
        return [other for other in running if other.seats and self.may_touch(other)]


def toll(world, victims):
    def work(resource):
        return sum(
            max(1, world.now - job.started) * len(nodes) * pods.requests[resource]
            for job in victims
            for pods, nodes in zip(job.sets, job.seats, strict=True)
        )

    guarded_pods = sum(len(nodes) for job in victims if job.guarded for nodes in job.seats)
    top_priority = max((job.priority for job in victims), default=-math.inf)
    return max(0, guarded_pods - world.budget), top_priority, work("gpu"), work("cpu"), len(victims)


def least_toll(contest, below=None):
    """Of all sets that work; None if there is none, or none that costs less than `below`."""
    world, candidates = contest.state.world, contest.candidates()
    best = None

    def extend(victims, first):
        nonlocal best
        cost, bound = toll(world, victims), best or below
        is_hopeless = not contest.state.without(victims + candidates[first:]).fits(
            contest.job, contest.option
        )
        if is_hopeless or (bound and cost >= bound):
            return
        if contest.works(victims):
            best = cost
            return
        for at in range(first, len(candidates)):
            extend([*victims, candidates[at]], at + 1)

    extend([], 0)
    return best
