"""The search for victims: prefix by prefix, with one whole trial for each guess."""

from dataclasses import replace
from enum import Enum, auto

from .model import State, Status, total
from .order import Entry, JobsOrder
from .placing import place_step
from .room import Room


class Result(Enum):
    NO_FIT = auto()
    INVALID = auto()
    SOLVED = auto()


def pods_of(chunks):
    return [pod for chunk in chunks for pod in chunk]


def chunks_in_order(cluster, candidates, kept=()):
    """Each chunk that the candidates give up, apart from the pods that are kept already."""
    order = JobsOrder(cluster, candidates, of_victims=True)
    for entry in order:
        chunk = entry.chunk
        overlaps = any(pod in kept for pod in chunk)
        if rest := [pod for pod in entry.active if pod not in (kept if overlaps else chunk)]:
            order.push(Entry(entry.job, rest))
        if not overlaps:
            yield chunk


class Search:
    """`is_valid` is given the prefix's need, and all kept and pooled pods in the order taken."""

    def __init__(self, cluster, job, candidates, is_valid):
        self.cluster = cluster
        self.job = job
        self.candidates = candidates
        self.is_valid = is_valid
        self.kept = []
        wants_gpu = all(pod.wants_gpu for pod in job.pods)
        self.open_nodes = [n for n in cluster.nodes if not wants_gpu or Room(n).spare()[0] > 0]

    def replace_victims(self, prefix, victims):
        """Gives each victim job and the prefix one step. Returns whether the prefix fits."""
        cluster = self.cluster
        vacated = {pod.status.seat.node for pod in victims}
        nodes = [node for node in cluster.nodes if node in vacated or node in self.open_nodes]
        losers = {pod.job for pod in victims}
        others = [j for j in cluster.jobs if j in losers or (j.pending and j is not self.job)]
        for entry in JobsOrder(cluster, [prefix, *others]):
            if entry.job in losers:
                place_step(cluster, entry.job, nodes, may_bind=False)
            elif entry.job is prefix and not place_step(cluster, prefix, nodes, may_bind=False):
                return False
        return True

    def run_trial(self, prefix, chunks, pool):
        """A trial that solves the prefix is left standing, and any other is undone."""
        cluster, mark = self.cluster, len(self.cluster.history)
        for pod in pods_of(chunks):
            cluster.change(pod, Status(State.OUSTED, pod.status.seat))
        need = total(pod.estimate for pod in prefix.pods)
        if not self.replace_victims(prefix, pods_of(chunks)):
            result = Result.NO_FIT
        elif not self.is_valid(need, pods_of(self.kept + pool)):
            result = Result.INVALID
            cluster.events["invalid trial"] += 1
        else:
            self.kept = [c for c in chunks if any(pod.state is not State.BOUND for pod in c)]
            return Result.SOLVED
        cluster.undo_to(mark)
        return result

    def solve(self, prefix):
        if self.kept and self.run_trial(prefix, self.kept, []) is Result.SOLVED:
            return True
        pool = []
        for chunk in chunks_in_order(self.cluster, self.candidates, pods_of(self.kept)):
            pool.append(chunk)
            seats = [pod.status.seat for pod in chunk[0].job.pods if pod.status.seat]
            for node in sorted({seat.node for seat in seats}, key=lambda node: node.name):
                jobs = {pod.job for pod in pods_of(pool) if pod.status.seat.node is node}
                chunks = self.kept + [pooled for pooled in pool if pooled[0].job in jobs]
                result = self.run_trial(prefix, chunks, pool)
                if result is Result.SOLVED:
                    return True
                if result is Result.INVALID:
                    break
        return False

    def run(self):
        """Commits, and returns the pods that are evicted or moved. None if it finds no way."""
        step, mark = self.job.step, len(self.cluster.history)
        for size in range(1, len(step) + 1):
            self.cluster.undo_to(mark)
            if not self.solve(replace(self.job, minimum=size, pods=step[:size])):
                return None
        victims = [pod for pod in pods_of(self.kept) if pod.state is not State.BOUND]
        for pod in victims:
            if pod.state is State.OUSTED:
                self.cluster.change(pod, Status(State.LEAVING, pod.status.seat))
        return victims
