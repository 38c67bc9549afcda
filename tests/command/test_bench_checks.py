"""The benchmark's checks pass berth's answers, and notice each kind of wrong one."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))

import fleets
import snapshots
from fleet_check import Cluster
from quota_check import Quotas


def decide(berth, objects, profile):
    return list(berth.decide(objects, "--profile", profile).values())


def fleet_faults(objects, decisions):
    cluster = Cluster()
    list(cluster.noting(objects))
    return "\n".join(cluster.faults(decisions))


def quota_faults(objects, decisions):
    return "\n".join(Quotas(objects).faults(decisions))


def test_wrong_nodes_are_noticed(berth):
    objects = list(fleets.mixed(0.01))
    decisions = decide(berth, objects, "berth")
    assert fleet_faults(objects, decisions) == ""
    assert "not one for each" in fleet_faults(objects, decisions[1:])

    for decision in decisions:
        decision["podSets"][0]["placements"][0]["node"] = "node-1"
    assert "node-1 has no room" in fleet_faults(objects, decisions)
    assert "a selector or a taint keeps" in fleet_faults(objects, decisions)


def test_wrong_evictions_and_broken_gangs_are_noticed(berth):
    objects = list(fleets.full(0.005))
    first, *rest = decide(berth, objects, "berth")
    assert fleet_faults(objects, [first, *rest]) == ""

    def faults_with(**changes):
        return fleet_faults(objects, [first | changes, *rest])

    assert "has no room" in faults_with(targets=[])
    assert "has no room" in faults_with(verdict="VERDICT_ADMIT")
    assert "evicted twice" in faults_with(targets=2 * first["targets"])
    assert "a part of its gang" in faults_with(targets=[first["targets"][0] | {"pods": []}])
    assert "has nodes for 0 pods" in faults_with(podSets=[])


def test_wrong_quota_is_noticed(berth):
    objects = list(snapshots.admit(10))
    decisions = decide(berth, objects, "kueue")
    assert quota_faults(objects, decisions) == ""

    grant = next(each for each in decisions if each["verdict"] == "VERDICT_ADMIT")
    all_in = [grant | {"workload": each["workload"]} for each in decisions]
    all_out = [each | {"verdict": "VERDICT_WAIT"} for each in decisions]
    assert "does not fit" in quota_faults(objects, all_in)
    assert "would fit" in quota_faults(objects, all_out)


def test_too_few_victims_are_noticed(berth):
    objects = list(snapshots.preempt(10, weighted=False))
    decisions = decide(berth, objects, "kueue")
    assert quota_faults(objects, decisions) == ""
    assert "does not fit" in quota_faults(objects, [each | {"targets": []} for each in decisions])
