"""What holds for every placement, by a checker that shares no code with the engine."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from program import NOW
from random_nodes import HOST, manifests_of, overfilled, random_cluster

EVICTING = """
actions: enqueue, allocate, backfill, reclaim, preempt
tiers:
  - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
  - plugins: [{name: drf, enablePreemptable: false}, {name: predicates}, {name: proportion},
              {name: nodeorder}, {name: binpack}]
"""
DRY_RUNS = (
    EVICTING + "configurations: [{name: preempt, arguments: {enableTopologyAwarePreemption: true}}]"
)
KAI_SPREAD = """
actions: allocate, preempt, reclaim
tiers:
  - plugins: [{name: predicates}, {name: proportion}, {name: priority}, {name: gpuspread},
              {name: nodeplacement, arguments: {cpu: spread, gpu: spread}}]
"""
POLICIES = {
    "installed": ("volcano", None),
    "evicting": ("volcano", EVICTING),
    "dry-runs": ("volcano", DRY_RUNS),
    "godel": ("godel", None),
    "kai": ("kai", None),
    "kai-spread": ("kai", KAI_SPREAD),
    "berth-on-volcano": ("volcano", None),
    "berth-on-kai": ("kai", None),
}
NEVER_EVICT = {"installed", "godel"}


class Outcome:
    """A cluster, and what an answer does to it."""

    def __init__(self, cluster, decisions):
        self.nodes = cluster.nodes
        self.pods = cluster.pods
        self.existing = [pod for pod in cluster.pods.values() if pod.node]
        self.bound = []
        self.planned = []
        self.evicted = []
        self.rehomed = []
        for decision in decisions.values():
            starts = self.bound if decision["verdict"] == "VERDICT_ADMIT" else self.planned
            for pod_set in decision.get("podSets", []):
                starts += self.moved(pod_set.get("placements", []))
                self.planned += self.moved(pod_set.get("reservations", []))
            targets = decision.get("targets", [])
            self.evicted += [self.pods[p] for t in targets for p in t["pods"]]
            self.rehomed += self.moved(t["movedTo"] for t in targets if "movedTo" in t)

    def moved(self, placements):
        return [
            replace(self.pods[p], node=at["node"], gpus=tuple(at.get("gpus", [])))
            for at in placements
            for p in at["pods"]
        ]

    def label(self, pod, key):
        return self.nodes[pod.node].labels.get(key)

    def node_suits(self, gang, node):
        return gang.disk in (None, node.labels["disk"]) and (
            gang.zones is None or node.labels.get("zone") in gang.zones
        )

    def misplaced(self, pod):
        gang, node = pod.gang, self.nodes[pod.node]
        if (
            node.cordoned
            or (node.tainted and not gang.tolerates)
            or not self.node_suits(gang, node)
        ):
            yield f"{pod.name} may not run on {node.name}"
        if (gang.near or gang.spreads) and "zone" not in node.labels:
            yield f"{pod.name} is in no zone"
        if len(set(pod.gpus)) != gang.devices:
            yield f"{pod.name} has the wrong number of GPUs"

    def clashes(self, pod):
        everyone = self.existing + self.bound
        for other in everyone:
            if other is pod or self.label(other, HOST) != self.label(pod, HOST):
                continue
            if pod.gang.port and pod.gang.port == other.gang.port:
                yield f"{pod.name} and {other.name} have one port"
            if pod.gang.apart == other.gang.name or other.gang.apart == pod.gang.name:
                yield f"{pod.name} and {other.name} must be apart"
        zones = {
            self.label(other, "zone")
            for other in everyone + self.planned + self.rehomed
            if other.gang.name == pod.gang.near
        }
        if pod.gang.near and self.label(pod, "zone") not in zones:
            yield f"{pod.name} is far from {pod.gang.near}"

    def skew_of(self, gang):
        """None for a gang that the cycle did not place whole and by itself."""
        if any(pod.gang is gang for pod in self.existing + self.planned):
            return None
        zones = {n.labels.get("zone") for n in self.nodes.values() if self.node_suits(gang, n)}
        counts = Counter(self.label(pod, "zone") for pod in self.bound if pod.gang is gang)
        return max(counts.values()) - min(counts[zone] for zone in zones - {None})

    def gang_faults(self):
        for gang in {pod.gang.name: pod.gang for pod in self.bound}.values():
            alive = [p for p in self.existing + self.bound if p.gang is gang and not p.terminating]
            if len(alive) < gang.minimum:
                yield f"{gang.name} is partly bound"
            if gang.spreads and (self.skew_of(gang) or 0) > 1:
                yield f"{gang.name} is skewed"

    def faults(self):
        staying = [p for p in self.existing if not p.terminating and p not in self.evicted]
        touched = [pod.name for pod in self.bound + self.planned + self.evicted]
        placed = self.bound + self.planned + self.rehomed
        return [
            *overfilled(self.nodes, self.existing + self.bound),
            *overfilled(self.nodes, staying + placed),
            *(fault for pod in placed for fault in self.misplaced(pod)),
            *(fault for pod in self.bound for fault in self.clashes(pod)),
            *self.gang_faults(),
            *(f"{name} is decided twice" for name, n in Counter(touched).items() if n > 1),
            *(f"{p.name} cannot be evicted" for p in self.evicted if not p.node or p.terminating),
        ]


def flags_for(berth, policy):
    system, config = POLICIES[policy]
    profile = "berth" if policy.startswith("berth") else system
    return ["--profile", profile, *(["--config", berth.write("c.conf", config)] if config else [])]


@pytest.mark.parametrize("policy", POLICIES)
def test_no_node_is_overfilled_no_constraint_broken_and_no_gang_partly_bound(berth, policy):
    system, _ = POLICIES[policy]
    seen = Counter()
    for seed in range(60):
        cluster = random_cluster(seed, system)
        objects = manifests_of(cluster, system)

        decisions = berth.decide(objects, *flags_for(berth, policy))

        outcome = Outcome(cluster, decisions)
        assert outcome.faults() == [], seed
        assert set(decisions) == {f"ns/{p.gang.name}" for p in cluster.pods.values() if not p.node}
        seen.update(bound=len(outcome.bound), evicted=len(outcome.evicted))
        seen.update(sharing=sum(bool(pod.gpus) for pod in outcome.bound))
        seen.update(c["cause"] for d in decisions.values() for c in causes_in(d))

    assert seen["bound"] > 300
    assert (seen["evicted"] > 20) == (policy not in NEVER_EVICT)
    assert (seen["sharing"] > 100) == (system == "kai")
    for cause in ["InsufficientResource", "PodAntiAffinity", "PodAffinity", "HostPortTaken"]:
        assert seen[cause] > 0, cause


def causes_in(decision):
    return decision.get("misfit", {}).get("causes", [])


def test_the_checker_finds_the_faults_of_a_policy_without_predicates_or_gangs(berth):
    config = berth.write("c.conf", "actions: allocate\ntiers: [{plugins: [{name: binpack}]}]")
    faults = ""
    for seed in range(15):
        cluster = random_cluster(seed)
        decisions = berth.decide(manifests_of(cluster, "volcano"), "--config", config)
        faults += " ".join(Outcome(cluster, decisions).faults())

    for words in ["may not run", "one port", "apart", "far from", "partly bound", "skewed"]:
        assert words in faults


def test_the_checker_finds_the_faults_of_putting_every_share_on_the_first_gpu(berth):
    faults = ""
    for seed in range(8):
        cluster = random_cluster(seed, "kai")
        outcome = Outcome(cluster, berth.decide(manifests_of(cluster, "kai")))
        outcome.bound = [replace(pod, gpus=(0,)) if pod.gpus else pod for pod in outcome.bound]
        faults += " ".join(outcome.faults())

    assert "GPU 0 of" in faults
    assert "wrong number of GPUs" in faults


@pytest.mark.parametrize("policy", POLICIES)
def test_the_order_of_objects_never_changes_the_output(berth, policy):
    def answer(objects):
        flags = [*flags_for(berth, policy), "--now", NOW, "-o", "json"]
        return berth.run("schedule", *flags, berth.write("in.json", objects)).stdout

    system, _ = POLICIES[policy]
    for seed in range(12):
        objects = manifests_of(random_cluster(seed, system), system)

        assert answer(random.Random(seed).sample(objects, len(objects))) == answer(objects)
