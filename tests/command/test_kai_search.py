"""On random clusters, the `kai` profile decides as the plain reference in plain_kai does."""

from collections import Counter, defaultdict

import plain_kai
import pytest
from kai_objects import answer_of, fates_in, placements_in, targets_in
from plain_kai.model import State
from program import NOW
from random_kai import crowded_cluster, mixed_cluster


def pods_in(cluster):
    return [pod for job in cluster.jobs for pod in job.pods]


def short(name):
    return name.removeprefix("ns/")


def expected_fates(cluster):
    fates = {}
    for pod in pods_in(cluster):
        _, seat, promise = pod.status
        if pod in cluster.evictions:
            _, claimant = cluster.evictions[pod]
            fate = f"moved to {promise.node.name}" if promise else "evicted"
            fates[short(pod.name)] = f"{fate} for {short(claimant.name)}" if claimant else fate
        elif pod.is_newly_placed:
            fate = f"promised {promise.node.name}" if promise else f"bound to {seat.node.name}"
            fates[short(pod.name)] = fate
    return fates


def expected_verdicts(cluster):
    verdicts = {}
    for job in cluster.jobs:
        states = {pod.state for pod in job.pods if not pod.had_node}
        if State.BOUND in states:
            verdicts[job.name] = "VERDICT_ADMIT"
        elif states:
            verdicts[job.name] = "VERDICT_PREEMPT" if State.PROMISED in states else "VERDICT_WAIT"
    return verdicts


def expected_company(cluster):
    """The pods of each shared GPU, once evicted pods have gone and promises are kept."""
    company = defaultdict(list)
    for pod in pods_in(cluster):
        if pod.is_active:
            seat = pod.status.promise or pod.status.seat
            for gpu in seat.gpus:
                company[seat.node, gpu].append(pod.name)
    return sorted(map(sorted, company.values()))


def company_in(answer, cluster):
    """As above, for berth's placements among the pods that the reference leaves alone."""
    company = defaultdict(list)
    for pod in pods_in(cluster):
        if pod.had_node and pod.state is State.BOUND:
            for gpu in pod.status.seat.gpus:
                company[pod.status.seat.node.name, gpu.number].append(pod.name)
    placements = [p for decision in answer.get("decisions", []) for p, _ in placements_in(decision)]
    placements += [target["movedTo"] for target, _ in targets_in(answer) if "movedTo" in target]
    for placement in placements:
        for index in placement.get("gpus", []):
            company[placement["node"], index] += placement["pods"]
    return sorted(map(sorted, company.values()))


def compare(berth, make, seed):
    """Returns a count of what happened."""
    objects, settings = make(seed)
    cluster = plain_kai.decide(objects, settings, NOW)

    answer = answer_of(berth, objects, settings)

    verdicts = {d["workload"]: d["verdict"] for d in answer.get("decisions", [])}
    assert fates_in(answer) == expected_fates(cluster), seed
    assert verdicts == expected_verdicts(cluster), seed
    assert company_in(answer, cluster) == expected_company(cluster), seed
    return (
        cluster.events
        + Counter(action for action, _ in cluster.evictions.values())
        + Counter(fate.split()[0] for fate in fates_in(answer).values())
    )


@pytest.mark.parametrize(
    ("make", "seeds", "at_least"),
    [
        (
            mixed_cluster,
            200,
            {
                **dict.fromkeys(["bound", "promised", "evicted", "moved"], 50),
                **dict.fromkeys(["consolidation", "reclaim", "preempt", "stalegangeviction"], 20),
                **dict.fromkeys(["invalid trial", "skipped by signature"], 10),
            },
        ),
        (crowded_cluster, 80, {"reclaim": 100, "preempt": 50, "moved": 10, "invalid trial": 50}),
    ],
    ids=["mixed", "crowded"],
)
def test_verdicts_nodes_gpus_victims_and_moves_equal_the_reference(berth, make, seeds, at_least):
    seen = Counter()
    for seed in range(seeds):
        seen += compare(berth, make, seed)

    assert seen >= Counter(at_least)
