"""berth decides as the real Kueue did; see cases/README.md."""

import gzip
import json
import random
from pathlib import Path

import pytest

CASES = [
    json.loads(line)
    for path in sorted((Path(__file__).parent / "cases").glob("*.jsonl.gz"))
    for line in gzip.decompress(path.read_bytes()).splitlines()
]
assert CASES


def by_pod_set(decisions, field):
    return {
        name: {grant["name"]: grant.get(field, {}) for grant in decision.get("podSets", [])}
        for name, decision in decisions.items()
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_recorded_case(berth, case):
    objects = random.Random(case["id"]).sample(case["objects"], len(case["objects"]))
    flags = ["--profile", case["profile"]]
    if "config" in case:
        flags += ["--config", berth.write("config.yaml", case["config"])]

    decisions = berth.decide(objects, *flags, now=case["now"])

    expect = case["expect"]
    verdicts = {name: d["verdict"].removeprefix("VERDICT_") for name, d in decisions.items()}
    targets = {t["workload"]: t["reason"] for d in decisions.values() for t in d.get("targets", [])}
    assert verdicts == expect["verdicts"]
    assert targets == expect["targets"]
    assert expect.get("flavors", {}).items() <= by_pod_set(decisions, "flavors").items()
    assert expect.get("counts", {}).items() <= by_pod_set(decisions, "count").items()
