"""The command line as a whole: help, flags, formats and exit statuses."""

import json
import os
import pty
import re
import subprocess

import pytest
import yaml
from kueue_objects import flavor, manifest, pending, queue
from program import NOW, STORY

RECLAIM = [STORY / "queues.yaml", STORY / "3-reclaim.yaml"]


def test_every_command_has_help_with_an_example(berth):
    names = berth.commands()

    assert {"schedule", "policy show"} <= set(names)
    for name in names:
        text = berth.run(*name.split(), "--help").stdout
        assert f"berth {name}" in text.partition("Example:")[2]
        assert max(map(len, text.splitlines())) <= 80


def test_version(berth):
    assert re.fullmatch(r"berth \d+\.\d+\.\d+ \(engine \d+\)\n", berth.run("--version").stdout)


def test_the_table_is_aligned_and_plain_in_a_pipe(berth):
    result = berth.run("schedule", *RECLAIM)

    assert result.stdout.splitlines() == [
        "WORKLOAD          QUEUE     VERDICT  REASON               WHY",
        "serving/launch    serving   PREEMPT  NeedsVictims         "
        "2 pods in a100, once 1 workload has gone",
        "  research/sweep  research  evict    InCohortReclamation  makes room for serving/launch",
        "0 admitted, 1 preempting, 1 to evict, 0 waiting",
    ]
    assert "using the profile kueue" in result.stderr


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_the_table_has_colour_on_a_terminal(berth, no_color, has_colour):
    ours, theirs = pty.openpty()
    variables = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([berth.path, "schedule", *RECLAIM], stdout=theirs, env=variables, check=True)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)

    assert b"WORKLOAD" in shown
    assert (b"\x1b[" in shown) == has_colour


def test_formats_agree(berth):
    as_json = berth.json("schedule", *RECLAIM)
    as_yaml = berth.run("schedule", *RECLAIM, "--now", NOW, variables={"BERTH_OUTPUT": "yaml"})
    as_proto = berth.run("schedule", *RECLAIM, "--now", NOW, "-o", "proto")

    assert yaml.safe_load(as_yaml.stdout) == as_json
    assert as_json["decisions"][0]["targets"][0]["message"] in as_proto.stdout


def test_standard_input_and_stats(berth):
    text = "\n---\n".join(path.read_text() for path in RECLAIM)

    result = berth.run("schedule", "--stats", "-", stdin=text)

    assert "PREEMPT" in result.stdout
    stats = json.loads(result.stderr.splitlines()[-1])
    assert list(stats) == ["readSeconds", "decideSeconds", "writeSeconds"]


def test_names_cannot_disturb_a_terminal(berth):
    name = "evil\x1b[2J\nline\u202e"
    objects = [flavor(), *queue("a", 1), pending(name, "a", 1)]

    shown = berth.run("schedule", berth.write("in.json", objects))
    refused = berth.run("schedule", berth.write("twice.json", [*objects, objects[-1]]), status=2)

    assert "evil" in shown.stdout
    assert "evil" in refused.stderr
    assert not re.search("[\x1b\u202e]|^line", shown.stdout + refused.stderr, re.MULTILINE)
    assert f"ns/{name}" in berth.decide(objects)


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        ("kind: [", r"in\.yaml:\d+: "),
        (queue("a", "lots"), r'in\.yaml:\d+: ClusterQueue a: \S*nominalQuota: .*"lots"'),
        ([flavor(), flavor()], r"in\.yaml:\d+: ResourceFlavor default: .*in\.yaml:\d+"),
        (
            [manifest("Cohort", a, {"parentName": b}) for a, b in ["xy", "yx"]],
            r"in\.yaml:\d+: Cohort [xy]: spec\.parentName: ",
        ),
    ],
)
def test_bad_input_exits_with_2_and_says_where(berth, content, pattern):
    result = berth.run("schedule", berth.write("in.yaml", content), status=2)

    assert re.search(pattern, result.stderr), result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sched"], 'did you mean "berth schedule"'),
        (["schedule"], "name a file"),
        (["schedule", "nowhere.yaml"], "nowhere.yaml: No such file"),
        (["schedule", "--fast", "-"], 'unknown flag "--fast"'),
        (["schedule", "-", "--now"], 'no value for "--now"'),
        (["schedule", "--now", "noon", "-"], '"noon" is not a time'),
        (["schedule", "-o", "xml", "-"], "xml"),
        (["schedule", "--profile", "slurm", "-"], 'unknown profile "slurm"'),
    ],
)
def test_bad_usage_exits_with_2(berth, arguments, message):
    assert message in berth.run(*arguments, status=2).stderr


def test_output_that_cannot_be_written_is_a_failure(berth):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [berth.path, "schedule", *RECLAIM], stdout=full, stderr=subprocess.PIPE, check=False
        )

    assert result.returncode == 1
    assert b"No space left" in result.stderr
