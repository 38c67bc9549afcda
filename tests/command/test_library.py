"""libberth, installed, as another program's build would find it."""

import pytest
from installation import output_of
from kai_objects import Pod, job, node, queue, together
from program import STORY


@pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])
def test_the_example_builds_and_decides(installed, static):
    inputs = [STORY / "queues.yaml", STORY / "3-reclaim.yaml"]

    assert installed.run_example("decide", *inputs, static=static).splitlines() == [
        "preempt for serving/launch: 2 pods in a100, once 1 workload has gone",
        "  evict research/sweep (InCohortReclamation)",
    ]


def test_the_preemption_example_builds_and_evicts(installed):
    inputs = [STORY / "queues.yaml", STORY / "3-reclaim.yaml"]

    assert installed.run_example("preempt", "serving/launch", *inputs).splitlines() == [
        "research/sweep gives way to serving/launch: reclamation within the cohort",
        "issued 1 of 1",
    ]


def test_the_example_of_turns_builds_and_interleaves_queues(installed, berth):
    objects = together(
        node("n", 3),
        queue("a", 2, age=1),
        queue("b", 2),
        job("x", "a", Pod(), Pod(), minimum=1),
        job("y", "b", Pod(), Pod(), minimum=1),
    )
    cluster = berth.folder / berth.write("cluster.json", objects)

    assert installed.run_example("turns", cluster).splitlines() == [
        "ns/x of a gets room",
        "ns/y of b gets room",
        "ns/x of a gets room",
        "ns/y of b finds no room",
    ]


@pytest.mark.parametrize(("library", "table"), [("libberth.so", "-D"), ("libberth.a", "-g")])
def test_only_the_public_names_are_exported(installed, library, table):
    listing = output_of("nm", table, "--defined-only", "-j", installed.libraries / library)
    exported = {name for name in listing.split() if not name.startswith("__odr_asan")}
    headers = "".join(path.read_text() for path in installed.folder.rglob("*.h"))

    assert "berth_decide" in exported
    assert [n for n in exported if not n.startswith("berth_") or f"{n}(" not in headers] == []
