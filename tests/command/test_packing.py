"""Where the plugin `packing` puts lone pods under the berth profile."""

import random

from kai_objects import ago, given, node, placements_in
from random_nodes import GPU, gpu_labels, manifest


def pod(name, gpus=0, cpu=1, memory="1G", on=None, gpu_id=None, age=0, **spec):
    """`gpus` below 1 is a fraction. The oldest is placed first."""
    requests = {"cpu": cpu, "memory": memory} | ({GPU: gpus} if gpus >= 1 else {})
    spec |= {"containers": [{"name": "c", "resources": {"requests": requests}}], "nodeName": on}
    fields = {"spec": given(spec), "status": {"phase": "Running" if on else "Pending"}}
    metadata = {
        "namespace": "ns",
        "creationTimestamp": ago(age),
        "annotations": {"gpu-fraction": str(gpus)} if 0 < gpus < 1 else {},
        "labels": gpu_labels([] if gpu_id is None else [gpu_id]),
    }
    return [manifest("v1", "Pod", name, fields, **metadata)]


def places(berth, objects):
    """The node of each pod that starts, and its GPU if it shares one."""
    return {
        name.removeprefix("ns/"): (placement["node"], *placement.get("gpus", []))
        for decision in berth.decide(objects, "--profile", "berth").values()
        for placement, _ in placements_in(decision)
        for name in placement["pods"]
    }


def in_order(*requests):
    return [
        item
        for index, request in enumerate(requests)
        for item in pod(f"p{index}", age=len(requests) - index, **request)
    ]


def test_a_share_leaves_the_fullest_gpu_to_the_one_that_fills_it(berth):
    objects = node("a", 2)
    objects += pod("x", 0.6, on="a", gpu_id=0) + pod("y", 0.3, on="a", gpu_id=1)
    objects += in_order({"gpus": 0.3}, {"gpus": 0.4}, {"gpus": 0.4})
    assert places(berth, objects) == {"p0": ("a", 1), "p1": ("a", 0), "p2": ("a", 1)}


def test_a_hungry_pod_goes_where_it_strands_no_gpu(berth):
    objects = node("a", 4, cpu=16) + node("b", 4, cpu=32)
    objects += in_order({"gpus": 1, "cpu": 16}, *[{"gpus": 1, "cpu": 4}] * 7)
    found = places(berth, objects)
    assert found["p0"] == ("b",)
    assert len(found) == 8


def test_a_pod_without_gpus_keeps_off_nodes_whose_gpus_are_free(berth):
    objects = node("a", 8, cpu=16) + node("b", 0) + pod("x", cpu=2, on="a") + pod("p", cpu=4)
    assert places(berth, objects) == {"p": ("b",)}


def test_the_one_node_that_can_take_a_large_pod_is_kept_whole(berth):
    objects = node("a", 8, cpu=128) + node("b", 8, cpu=64)
    objects += in_order({"gpus": 1, "cpu": 17}, {"gpus": 8, "cpu": 112})
    assert places(berth, objects) == {"p0": ("b",), "p1": ("a",)}


def test_without_gpus_the_fullest_node_that_fits_is_taken(berth):
    objects = node("a", 0) + node("b", 0) + node("c", 0) + node("d", 0)
    for name, cpu in [("b", 16), ("c", 48), ("d", 60)]:
        objects += pod(f"on-{name}", cpu=cpu, memory=f"{4 * cpu}G", on=name)
    assert places(berth, objects + pod("p", cpu=8, memory="32G")) == {"p": ("c",)}


def test_a_preferred_node_outweighs_packing(berth):
    term = {"matchExpressions": [{"key": "zone", "operator": "In", "values": ["east"]}]}
    preferred = [{"weight": 1, "preference": term}]
    affinity = {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}}
    objects = node("a", 8) + node("b", 8, labels={"zone": "east"}) + pod("x", 0.5, on="a", gpu_id=0)
    assert places(berth, objects + pod("p", 0.5)) == {"p": ("a", 0)}
    assert places(berth, objects + pod("p", 0.5, affinity=affinity)) == {"p": ("b", 0)}


def random_cluster(dice):
    objects = []
    for index in range(12):
        objects += node(f"n{index}", dice.choice([2, 4, 8]), cpu=dice.choice([32, 64]))
    sizes = [0, 0.137, 0.251, 0.333, 0.5, 0.749, 1, 1, 2, 4]
    return objects + in_order(
        *({"gpus": dice.choice(sizes), "cpu": dice.randint(1, 9)} for _ in range(90))
    )


def test_neither_the_order_of_the_input_nor_an_impossible_pod_changes_a_place(berth):
    dice = random.Random(1)
    objects = random_cluster(dice)
    expected = places(berth, objects)
    assert 45 < len(expected) < 90
    objects += pod("impossible", 1, cpu=100_000)
    dice.shuffle(objects)
    assert places(berth, objects) == expected
