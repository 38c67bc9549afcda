"""What `queues`, `explain` and the table of `schedule` show under the `kai` profile."""

import re

import pytest
from kai_objects import Pod, job, node, queue, together

# w needs a whole node, and gets n2 once s has moved in with r.
CLUSTER = together(
    node("n1", 2),
    node("n2", 2),
    node("n3", 4, unschedulable=True),
    queue("dept", 4),
    queue("a", 2, limit=3, parent="dept"),
    queue("b", 1, weight=1, parent="dept"),
    job("r", "a", Pod(0.5, on="n1", gpu_ids=("1",))),
    job("s", "a", Pod(0.25, on="n2", gpu_ids=("opaque",))),
    job("w", "b", Pod(2)),
)


@pytest.fixture
def cluster(berth):
    return berth.write("cluster.json", CLUSTER)


def rows_of(berth, *arguments):
    """Each line of the output, with a bar between its cells."""
    lines = berth.run(*arguments).stdout.splitlines()
    return [re.sub(r"  +", "|", line.strip()) for line in lines]


def gpu_figures(standing):
    (gpus,) = [each for each in standing["resources"] if each["resource"] == "GPUs"]
    fields = ["allocated", "requested", "deserved", "fairShare", "limit"]
    return [int(gpus.get(field, 0)) for field in fields]


def test_queues_has_the_standing_of_each(berth, cluster):
    report = berth.json("queues", cluster)

    assert {each["name"]: gpu_figures(each["standing"]) for each in report["nodes"]} == {
        "dept": [750, 2750, 4000, 2750, -1],
        "a": [750, 750, 2000, 750, 3000],
        "b": [0, 2000, 1000, 2000, -1],
    }
    rows = rows_of(berth, "queues", cluster)
    assert rows[0].endswith("|RESOURCE|ALLOCATED|REQUESTED|DESERVED|FAIR SHARE|LIMIT")
    assert "├─ a|2|0|100|GPUs|0.75|0.75|2|0.75|3" in rows
    assert "└─ b|0|1|100|GPUs|0|2|1|2|unlimited" in rows


def test_queues_says_that_an_absent_limit_forbids(berth):
    cluster = berth.write("cluster.json", together(node("n", 1), queue("q", 1, limit=None)))

    assert "q|0|0|100|GPUs|0|0|1|0|0 (forbidden)" in rows_of(berth, "queues", cluster)


def test_queues_draws_the_tree_without_fair_shares_too(berth, cluster):
    config = berth.write("kai.yaml", "tiers: [{plugins: [{name: predicates}]}]")
    flags = ["--profile", "kai", "--config", config]

    report = berth.json("queues", cluster, *flags)

    assert ["standing" in each for each in report["nodes"]] == [False] * 3
    assert "└─ b|0|1|0" in rows_of(berth, "queues", cluster, *flags)


def test_queues_has_gpu_use_by_device(berth):
    objects = together(
        node("n", 4, gpu_mib=1000),
        node("no-gpus", 0),
        queue("q", 4),
        job("whole", "q", Pod(on="n")),
        job("wide", "q", Pod(0.5, on="n", devices=2, gpu_ids=("2", "3"))),
        job("going", "q", Pod(gpu_mib=250, on="n", gpu_ids=("3",), leaving=True)),
    )
    cluster = berth.write("cluster.json", objects)

    (gpus,) = berth.json("queues", cluster)["gpus"]

    wide = {"pod": "ns/wide-0", "taken": "500"}
    going = {"pod": "ns/going-0", "taken": "250", "leaving": True}
    assert [gpus[field] for field in ["count", "whole", "idle"]] == ["4", "1", "1"]
    assert gpus["shared"] == [
        {"index": 2, "id": "2", "taken": "500", "pods": [wide]},
        {"index": 3, "id": "3", "taken": "750", "pods": [going, wide]},
    ]
    rows = rows_of(berth, "queues", cluster)
    assert "n|4|1|2|1" in rows
    assert "n|3|0.75|ns/going-0 (0.25, leaving), ns/wide-0 (0.5)" in rows


def test_a_large_cluster_is_summed_up(berth):
    names = [f"n{i:02}" for i in range(25)]
    tenants = [Pod(0.5, on=name, gpu_ids=("0",)) for name in names]
    objects = together(*(node(name, 8) for name in names), queue("q"), job("r", "q", *tenants))

    rows = rows_of(berth, "queues", berth.write("cluster.json", objects))

    assert "n00, n01, n02 and 22 more|8|0|1|7" in rows
    assert rows[-1] == "and 5 more shared GPUs; -o json has all"


def test_explain_has_the_queues_above_a_job_and_the_nodes_in_question(berth, cluster):
    story = berth.json("explain", "w", cluster)

    assert [each["queue"] for each in story["standings"]] == ["b", "dept"]
    assert gpu_figures(story["standings"][0]) == [0, 2000, 1000, 2000, -1]
    assert [each["node"] for each in story["gpus"]] == ["n2"]
    rows = rows_of(berth, "explain", "w", cluster)
    assert "b|GPUs|0|2|1|2|unlimited" in rows
    assert "n2|0|0.25|ns/s-0 (0.25)" in rows
    assert "ns/s-0|a|50|Moved|is a victim, with room elsewhere" in rows


def test_explain_shows_the_closest_node_of_a_job_that_waits(berth):
    objects = together(
        node("full", 1),
        node("nearly", 1),
        queue("q", 9),
        job("r", "q", Pod(on="full"), Pod(0.5, on="nearly", gpu_ids=("0",))),
        job("w", "q", Pod(0.75)),
    )

    story = berth.json("explain", "w", berth.write("cluster.json", objects))

    assert [each["node"] for each in story["gpus"]] == ["nearly"]


def test_explain_tells_a_moved_job_where_it_goes(berth, cluster):
    rows = rows_of(berth, "explain", "s", cluster)

    assert rows[0] == "ns/s has 1 pod moved to n1 for ns/w"
    assert "ns/s-0 moves to n1, with 0.25 of GPU 1." in rows


def test_the_table_shows_a_move(berth, cluster):
    move = "makes room for ns/w: ns/s-0 goes to n1, with 0.25 of GPU 1"

    assert f"ns/s|a|move 1 pod|Consolidated|{move}" in rows_of(berth, "schedule", cluster)


def test_the_table_shows_the_gpus_of_each_pod_that_shares(berth):
    objects = together(
        node("n", 2, gpu_mib=1000),
        queue("q", 9),
        job("w", "q", Pod(0.5, devices=2), Pod(gpu_mib=300)),
    )

    rows = rows_of(berth, "schedule", berth.write("cluster.json", objects))

    assert rows[2:4] == [
        "ns/w-0|start|on n, with 0.5 of each of GPUs 0, 1",
        "ns/w-1|start|on n, with 300 MiB of GPU 0",
    ]


def test_the_pods_of_one_victim_are_counted_together(berth):
    objects = together(
        node("n", 2),
        queue("q", 2),
        job("r", "q", Pod(on="n"), Pod(on="n")),
        job("w", "q", Pod(2), priority=75),
    )
    cluster = berth.write("cluster.json", objects)

    rows = rows_of(berth, "schedule", cluster)

    assert rows[2:] == [
        "ns/r|q|evict 2 pods|InQueue|makes room for ns/w",
        "0 admitted, 1 preempting, 1 to evict, 0 waiting",
    ]
    assert rows_of(berth, "explain", "r", cluster)[0] == "ns/r loses 2 pods to ns/w"
