"""Whichever allocation fails in reading or deciding, nothing crashes, leaks or comes out wrong."""

import subprocess

import pytest
import random_clusters
import random_kai
import random_nodes
from program import ROOT, STORY

EXAMPLES = ROOT / "examples"
EVICTING = """
actions: enqueue, allocate, preempt, reclaim, backfill
tiers:
- plugins: [{name: priority}, {name: gang}]
- plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]
"""


def starve(berth, profile, *paths, config=""):
    command = [berth.tool("starve"), profile, config, *paths]
    result = subprocess.run(command, cwd=berth.folder, capture_output=True, text=True)

    assert result.returncode == 0, result.stderr
    counts = dict(line.split() for line in result.stdout.splitlines())
    assert int(counts["reading"]) > 500
    assert int(counts["deciding"]) > 100


@pytest.mark.parametrize(
    ("profile", "paths"),
    [
        ("kueue", [STORY / "queues.yaml", STORY / "3-reclaim.yaml"]),
        ("volcano", [EXAMPLES / "volcano"]),
        ("kai", [EXAMPLES / "kai"]),
        ("mcad", [EXAMPLES / "mcad"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_on_the_examples(berth, profile, paths):
    starve(berth, profile, *paths)


def on_quota(seed):
    return random_clusters.manifests_of(random_clusters.random_cluster(seed))


def on_nodes(seed):
    return random_nodes.manifests_of(random_nodes.random_cluster(seed), "volcano")


def crowded(seed):
    return random_kai.crowded_cluster(seed)[0]


@pytest.mark.parametrize(
    ("profile", "cluster", "config"),
    [
        ("kueue-fair", on_quota(seed=108), ""),
        ("volcano", on_nodes(seed=70), EVICTING),
        ("kai", crowded(seed=57), ""),
        ("berth", crowded(seed=89), ""),
    ],
    ids=["kueue-fair", "volcano", "kai", "berth"],
)
def test_on_a_cluster_in_json_that_needs_victims(berth, profile, cluster, config):
    """These seeds give small ones, as the time grows with the square of the allocations."""
    starve(berth, profile, berth.write("cluster.json", cluster), config=config)
