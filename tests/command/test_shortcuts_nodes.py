"""Kept judgements, tournaments and streaks choose the nodes that a fresh pass over all does."""

import random

import pytest
from random_nodes import Cluster, Gang, Node, Pod, manifests_of, random_cluster, random_node
from test_node_properties import EVICTING, KAI_SPREAD

POLICIES = {
    "installed": ("volcano", ""),
    "evicting": ("volcano", EVICTING),
    "godel": ("godel", ""),
    "kai": ("kai", ""),
    "kai-spread": ("kai", KAI_SPREAD),
}


def varied_cluster(seed, system):
    """Pods of one role differ in size, and some clusters have nodes for several rounds."""
    dice = random.Random(seed)
    cluster = random_cluster(seed, system)
    for index in range(dice.choice([0, 0, 10, 70])):
        cluster.nodes[f"more-{index}"] = random_node(dice, f"more-{index}", [0, 4])

    objects = manifests_of(cluster, system)
    for pod in (each for each in objects if each["kind"] == "Pod"):
        role = "leader" if dice.random() < 0.15 else "worker"
        pod["metadata"]["annotations"]["volcano.sh/task-spec"] = role
        resources = pod["spec"]["containers"][0]["resources"]
        if pod["spec"]["nodeName"] is None and dice.random() < 0.3:
            resources["requests"] = resources["requests"] | {"cpu": dice.randint(1, 8)}
    return objects


@pytest.mark.parametrize("policy", POLICIES)
def test_the_same_nodes_are_chosen(berth, policy):
    system, config = POLICIES[policy]
    clusters = {seed: varied_cluster(seed, system) for seed in range(40)}
    berth.assert_same_both_ways(system, clusters, config)


def test_a_small_pod_joins_the_large_one_of_its_role(berth):
    """The node has no room for another large one, but it has failed no pod."""
    node = Node("only", {"cpu": 4, "pods": 9}, {}, tainted=False, cordoned=False)
    large, small = (Gang("gang", "one", "low", 2, {"cpu": cpus}) for cpus in (3, 1))
    pods = {"large": Pod("pod-0", large, None), "small": Pod("pod-1", small, None)}
    objects = manifests_of(Cluster({"only": node}, [large], pods), "volcano")
    for pod in objects[-2:]:
        pod["metadata"]["annotations"]["volcano.sh/task-spec"] = "worker"

    assert berth.decide(objects, "--profile", "volcano")["ns/gang"]["verdict"] == "VERDICT_ADMIT"
