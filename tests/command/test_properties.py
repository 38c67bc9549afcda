"""What holds for every cluster, on seeded random ones."""

import random
from collections import Counter
from dataclasses import replace

import pytest
import yaml
from program import NOW
from random_clusters import manifests_of, random_cluster, usage_of

PROFILES = ["kueue", "kueue-fair", "berth"]


class Books:
    """Keeps the accounts of a cluster, and shares no formula with the engine: a queue may use what
    it does if, level by level, no node takes more from its parent than it is allowed to."""

    def __init__(self, cluster):
        self.nodes = cluster.nodes
        self.jobs = {f"ns/{job.name}": job for job in cluster.jobs}
        self.used = Counter()
        for job in cluster.jobs:
            if job.runs_on:
                self.enter(job, job.runs_on, usage_of(job))

    def enter(self, job, flavor, usage, sign=1):
        for resource, amount in usage.items():
            self.used[job.queue, (flavor, resource)] += sign * amount

    def evict(self, target):
        job = self.jobs[target["workload"]]
        self.enter(job, job.runs_on, usage_of(job), sign=-1)

    def admit(self, decision):
        """Returns the cells that it takes, by the pods and flavors that the decision names."""
        job = self.jobs[decision["workload"]]
        (grant,) = decision["podSets"]
        (flavor,) = set(grant["flavors"].values())
        assert (job.min_count or job.count) <= grant["count"] <= job.count
        self.enter(job, flavor, {r: n * grant["count"] for r, n in job.requests.items()})
        return [(flavor, resource) for resource in job.requests]

    def balance(self, node, cell):
        """What the node has to spare, or if negative, takes from above."""
        own = node.quotas[cell].nominal - self.used[node.name, cell]
        children = [child for child in self.nodes.values() if child.parent == node.name]
        return own + sum(self.offer(child, cell) for child in children)

    def offer(self, node, cell):
        lending = node.quotas[cell].lending
        balance = self.balance(node, cell)
        return balance if lending is None else min(balance, lending)

    def is_overdrawn(self, queue_name, cell):
        node = self.nodes[queue_name]
        while True:
            quota = node.quotas[cell]
            balance = self.balance(node, cell)
            if not node.parent:
                return balance < 0
            if quota.borrowing is not None and -balance > quota.borrowing:
                return True
            if quota.lending is not None and balance >= quota.lending:
                return False  # it has touched only what it keeps back
            node = self.nodes[node.parent]


def with_verdict(decisions, verdict):
    return [d for d in decisions.values() if d["verdict"] == f"VERDICT_{verdict}"]


@pytest.mark.parametrize("preempts", [False, True])
@pytest.mark.parametrize("profile", PROFILES)
def test_no_admission_exceeds_what_is_available(berth, profile, preempts):
    """As in Kueue, the room that this answer's victims leave counts as available."""
    seen = Counter()
    for seed in range(60):
        cluster = random_cluster(seed, preempts)
        decisions = berth.decide(manifests_of(cluster), "--profile", profile)
        books = Books(cluster)
        targets = [t for d in with_verdict(decisions, "PREEMPT") for t in d.get("targets", [])]
        for target in targets:
            books.evict(target)

        for decision in with_verdict(decisions, "ADMIT"):
            cells = books.admit(decision)
            assert not any(books.is_overdrawn(decision["queue"], cell) for cell in cells), seed
        assert len({target["workload"] for target in targets}) == len(targets)
        assert set(decisions) == {key for key, job in books.jobs.items() if not job.runs_on}
        seen.update(decision["reason"] for decision in decisions.values())

    assert min(seen["WithinQuota"], seen["Borrowing"], seen["InsufficientQuota"]) > 20
    assert (seen["NeedsVictims"] > 10) == preempts


def test_what_a_wait_calls_free_is_exactly_what_could_be_taken(berth):
    checked = 0
    for seed in range(30):
        cluster = random_cluster(seed, preempts=False)
        decisions = berth.decide(manifests_of(cluster))
        books = Books(cluster)
        for decision in with_verdict(decisions, "ADMIT"):
            books.admit(decision)

        for decision in decisions.values():
            is_own = decision["reason"] == "InsufficientQuota"
            for shortfall in decision["shortfalls"] if is_own else []:
                queue, cell = decision["queue"], (shortfall["flavor"], shortfall["resource"])
                free = int(shortfall.get("free", 0))
                assert int(shortfall["need"]) > free
                if any(books.is_overdrawn(node, cell) for node in cluster.nodes):
                    continue  # Kueue then lets a cohort's debt eat into what a queue keeps back
                books.used[queue, cell] += free
                assert not books.is_overdrawn(queue, cell), seed
                books.used[queue, cell] += 1
                assert books.is_overdrawn(queue, cell), seed
                books.used[queue, cell] -= free + 1
                checked += 1
    assert checked > 100


@pytest.mark.parametrize("profile", PROFILES)
def test_neither_the_order_nor_the_form_of_the_input_changes_the_output(berth, profile):
    def answer(*paths):
        return berth.run(
            "schedule", "--profile", profile, "--now", NOW, "-o", "json", *paths
        ).stdout

    for seed in range(20):
        objects = manifests_of(random_cluster(seed))
        shuffled = random.Random(seed).sample(objects, len(objects))
        half = len(objects) // 2

        expected = answer(berth.write("all.json", objects))
        assert "VERDICT_" in expected
        assert answer(berth.write("shuffled.json", shuffled)) == expected
        as_yaml = berth.write("b.yaml", yaml.safe_dump_all(shuffled[half:]))
        assert answer(as_yaml, berth.write("a.json", shuffled[:half])) == expected


@pytest.mark.parametrize("profile", PROFILES)
def test_what_matters_only_on_nodes_does_not_change_the_output(berth, profile):
    for seed in range(20):
        cluster = random_cluster(seed)
        pending = [job for job in cluster.jobs if not job.runs_on]
        cluster.jobs += [replace(job, name=f"{job.name}-twin", second=6) for job in pending]
        objects = manifests_of(cluster)
        expected = berth.decide(objects, "--profile", profile)

        for i, workload in enumerate(o for o in objects if o["kind"] == "Workload"):
            for pod_set in workload["spec"]["podSets"]:
                marks = {"labels": {"job": str(i)}, "annotations": {"gpu-memory": str(i + 1)}}
                pod_set["template"]["metadata"] = marks
        assert list(berth.decide(objects, "--profile", profile).items()) == list(expected.items())
