"""libberth, installed, as another program's build would find it."""

import os
import subprocess
from pathlib import Path

import pytest
from kai_objects import Pod, job, node, queue, together
from program import ROOT, STORY

BUILD = Path(os.environ["BERTH"]).resolve().parent


def output_of(*command, variables=None):
    return subprocess.run(
        list(map(str, command)),
        env=os.environ | (variables or {}),
        stdout=subprocess.PIPE,
        text=True,
        timeout=300,
        check=True,
    ).stdout


class Installation:
    def __init__(self, folder):
        output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
        self.folder = folder
        self.libraries = next(folder.rglob("libberth.a")).parent

    def flags(self, *options):
        variables = {
            "PKG_CONFIG_PATH": str(self.libraries / "pkgconfig"),
            "PKG_CONFIG_SYSROOT_DIR": str(self.folder),
        }
        return output_of("pkg-config", *options, "berth", variables=variables).split()

    def run_example(self, name, *arguments, static=False):
        program = self.folder / name
        flags = self.flags("--cflags", "--libs", *(["--static"] if static else []))
        if static:
            flags[flags.index("-lberth")] = "-l:libberth.a"
        source = ROOT / "examples" / f"{name}.c"
        strict = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
        output_of("cc", *strict, "-fsanitize=address,undefined", source, *flags, "-o", program)
        search_path = "" if static else str(self.libraries)
        return output_of(program, *arguments, variables={"LD_LIBRARY_PATH": search_path})


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))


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
