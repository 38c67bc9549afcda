"""MCAD's manifests, and the profile `mcad`."""

import json
import random

import pytest
from mcad_objects import PREEMPTING, pod, subtree, wrapper
from program import ROOT

TREE = [subtree(None, root=10), subtree("root", hard=["cap"], a=4, b=4, cap=2, default=0)]
ROOMY = [subtree(None, root={"cpu": 1000, "memory": "1Ti", "nvidia.com/gpu": 1000})]
EXAMPLES = ROOT / "examples"


def preempting(berth, objects):
    return berth.decide(objects, "--config", berth.write("policy.yaml", PREEMPTING))


def verdicts(decisions):
    return {
        name.removeprefix("ns/"): f"{d['verdict'].removeprefix('VERDICT_')} {d['reason']}"
        for name, d in decisions.items()
    }


def targets(decision):
    return [target["workload"] for target in decision.get("targets", [])]


def deployment(replicas, *containers, **pod_fields):
    template = {"spec": {"containers": list(containers), **pod_fields}}
    return {"kind": "Deployment", "spec": {"replicas": replicas, "template": template}}


def container(**requests):
    return {"resources": {"requests": requests}}


DEMANDS = {
    "a bare pod": ([{"generictemplate": pod({"cpu": "500m"})}], {"cpu": 500}),
    "replicas times all containers": (
        [{"generictemplate": deployment(3, container(cpu=1), container(cpu=2, memory="1Ki"))}],
        {"cpu": 9000, "memory": 3072},
    ),
    "limits stand in for absent and zero requests": (
        [
            {
                "generictemplate": pod(
                    {"cpu": 0, "memory": 5}, limits={"cpu": 2, "memory": 9, "nvidia.com/gpu": 1}
                )
            }
        ],
        {"cpu": 2000, "memory": 5, "nvidia.com/gpu": 1},
    ),
    "custompodresources outrank the template": (
        [
            {
                "generictemplate": pod({"cpu": 7}),
                "custompodresources": [
                    {"replicas": 2, "requests": {"cpu": 1}},
                    {"replicas": 1, "limits": {"nvidia.com/gpu": 4}},
                ],
            }
        ],
        {"cpu": 2000, "nvidia.com/gpu": 4},
    ),
    "an item with no template adds nothing": (
        [{"custompodresources": [{"replicas": 1, "requests": {"cpu": 1}}]}],
        {},
    ),
    "the item's replicas and init containers do not count": (
        [
            {
                "replicas": 5,
                "generictemplate": deployment(
                    None, container(cpu=1), initContainers=[container(cpu=9)]
                ),
            },
            {"generictemplate": {"kind": "Service", "spec": {"ports": [{"port": 80}]}}},
        ],
        {"cpu": 1000},
    ),
}


@pytest.mark.parametrize(("items", "expected"), DEMANDS.values(), ids=DEMANDS)
def test_demand(berth, items, expected):
    decision = berth.decide([*ROOMY, wrapper("w", "root", items=items)])["ns/w"]
    assert decision["verdict"] == "VERDICT_ADMIT"
    assert {u["resource"]: int(u["amount"]) for u in decision.get("usage", [])} == expected


def test_reasons(berth):
    finished = wrapper("finished", "a", 1)
    finished["status"]["state"] = "Completed"
    decisions = berth.decide(
        [
            *TREE,
            finished,
            wrapper("own", "a", 4, priority=9),
            wrapper("borrower", "a", 3, priority=8),
            wrapper("unlabelled", {"app": "b"}, 1, priority=7),
            wrapper("late", "b", 4),
            wrapper("small", "b", 1, second=1),
            wrapper("capped", "cap", 3),
            wrapper("gpu", "a", {"nvidia.com/gpu": 1}),
            wrapper("inner", "root", 1),
            wrapper("lost", "nowhere", 1),
        ]
    )
    assert verdicts(decisions) == {
        "own": "ADMIT WithinQuota",
        "borrower": "ADMIT Borrowing",
        "unlabelled": "ADMIT Borrowing",
        "late": "WAIT InsufficientQuota",
        "small": "ADMIT WithinQuota",
        "capped": "WAIT ExceedsCapacity",
        "gpu": "WAIT ExceedsCapacity",
        "inner": "WAIT NotALeafQueue",
        "lost": "WAIT QueueMissing",
    }
    assert decisions["ns/unlabelled"]["seats"] == [{"tree": "t", "leaf": "default", "node": "root"}]
    assert decisions["ns/late"]["shortfalls"] == [
        {
            "resource": "cpu",
            "limit": "LIMIT_FOREST_NODE",
            "limitAt": "t/root",
            "need": "4000",
            "free": "1000",
            "capacity": "10000",
        }
    ]


def test_with_no_tree_nothing_starts(berth):
    assert verdicts(berth.decide([wrapper("w", "a", 1)])) == {"w": "WAIT NoQueue"}


LENT = [*TREE, wrapper("borrower", "a", 8, priority=5, running=True), wrapper("owner", "b", 4)]


def test_an_owner_takes_back_what_was_lent_only_with_preemption_on(berth):
    assert verdicts(berth.decide(LENT)) == {"owner": "WAIT InsufficientQuota"}
    decision = preempting(berth, LENT)["ns/owner"]
    assert (decision["reason"], targets(decision)) == ("NeedsVictims", ["ns/borrower"])


def test_after_a_restart_a_borrower_sits_at_its_leaf_and_is_safe(berth):
    config = berth.write("policy.yaml", PREEMPTING.replace("true", "true, restarted: true"))
    assert verdicts(berth.decide(LENT, "--config", config)) == {"owner": "WAIT InsufficientQuota"}


def test_nobody_starts_on_quota_that_a_victim_still_uses(berth):
    later = [wrapper("fits-now", "a", 2, second=1), wrapper("fits-later", "cap", 2, second=2)]
    assert verdicts(preempting(berth, LENT + later)) == {
        "owner": "PREEMPT NeedsVictims",
        "fits-now": "ADMIT WithinQuota",
        "fits-later": "PREEMPT AwaitsRoom",
    }


def test_an_admission_that_becomes_a_victim_is_taken_back(berth):
    decisions = preempting(berth, [*TREE, wrapper("first", "a", 8), wrapper("owner", "b", 4)])
    assert verdicts(decisions) == {"first": "WAIT Displaced", "owner": "ADMIT WithinQuota"}
    assert decisions["ns/first"]["blockedBy"] == "ns/owner"


def test_the_victims_of_a_displaced_preemptor_go_for_its_successor(berth):
    decisions = preempting(
        berth,
        [
            *TREE,
            wrapper("old", "a", 8, running=True),
            wrapper("urgent", "a", 9, priority=9),
            wrapper("owner", "b", 4),
        ],
    )
    assert verdicts(decisions) == {"urgent": "WAIT Displaced", "owner": "PREEMPT NeedsVictims"}
    assert targets(decisions["ns/owner"]) == ["ns/old"]


def test_the_order_of_the_input_changes_nothing(berth):
    draw = random.Random(1)
    objects = TREE + [
        wrapper(f"w{i}", draw.choice("ab"), draw.randint(1, 3), draw.randint(0, 2), running=i < 4)
        for i in range(12)
    ]
    first = preempting(berth, objects)
    assert any(targets(decision) for decision in first.values())
    for _ in range(3):
        draw.shuffle(objects)
        assert list(preempting(berth, objects).items()) == list(first.items())


def test_other_profiles_leave_appwrappers_alone(berth):
    answer = berth.json("schedule", berth.write("in.json", LENT), "--profile", "kueue")
    assert "decisions" not in answer
    assert [warning["code"] for warning in answer["warnings"]] == ["OtherSchedulersWork"]


def test_explain_tells_the_climb(berth):
    inputs = [berth.write("in.json", LENT), "--config", berth.write("policy.yaml", PREEMPTING)]
    assert [step["message"] for step in berth.json("explain", "owner", *inputs)["steps"]] == [
        "in t, it does not fit root: needs 4 cpu, 2 of 10 free",
        "in t, it preempts ns/borrower, which is seated at the root",
        "in t, it is seated at b",
    ]
    assert "is evicted for ns/owner" in berth.run("explain", "borrower", *inputs).stdout
    assert "runs, seated at t/root" in berth.run("explain", "borrower", "in.json").stdout


def test_queues_shows_who_borrows(berth):
    nodes = {n["name"]: n for n in berth.json("queues", berth.write("in.json", LENT))["nodes"]}
    assert nodes["a"]["quotas"][0] == {
        "resource": "cpu",
        "nominal": "4000",
        "used": "8000",
        "borrowed": "8000",
        "free": "4000",
    }
    assert (nodes["root"]["running"], nodes["root"]["pending"], nodes["cap"]["hard"]) == (
        1,
        1,
        True,
    )
    assert "root of t" in berth.run("queues", "in.json").stdout


def test_the_policy_can_be_shown_and_read_back(berth):
    shown = berth.run("policy", "show", "--profile", "mcad").stdout
    config = berth.write("policy.yaml", shown.replace("preemption: false", "preemption: true"))
    assert verdicts(berth.decide(LENT, "--config", config)) == {"owner": "PREEMPT NeedsVictims"}


UNLABELLED = subtree("root", x=1) | {"metadata": {"name": "x"}}
FINDINGS = {
    "a second root": ([subtree(None, second=1)], "DanglingQuotaNode", "a second root"),
    "a missing parent": ([subtree("rot", x=1)], "DanglingQuotaNode", 'x hangs under "rot"'),
    "a cycle": ([subtree("x", y=1), subtree("y", x=1)], "DanglingQuotaNode", "x hangs under"),
    "a node twice": ([subtree("b", a=1)], "BadInput", "has the node a already"),
    "no tree label": ([UNLABELLED], "MissingTreeLabel", "without the label `tree`"),
    "a negative quota": ([subtree("a", x=-1)], "BadInput", "a quantity of 0 or more"),
    "too deep": (
        [subtree(f"n{i}" if i else "a", **{f"n{i + 1}": 1}) for i in range(64)],
        "BadInput",
        "limit of 64 levels",
    ),
    "an unknown leaf": ([wrapper("w", "c", 1)], "MissingQueue", 'has no node "c"'),
    "an inner node": ([wrapper("w", "root", 1)], "InnerQueue", "root is no leaf"),
    "too large": ([wrapper("w", "cap", 3)], "ExceedsCapacity", "never more than 2"),
}


@pytest.mark.parametrize(("objects", "code", "words"), FINDINGS.values(), ids=FINDINGS)
def test_check(berth, objects, code, words):
    result = berth.run("check", berth.write("in.json", TREE + objects), "-o", "json", status=2)
    findings = json.loads(result.stdout)["findings"]
    assert {finding["code"] for finding in findings} == {code}
    assert any(words in finding["message"] and finding["line"] > 0 for finding in findings)


def test_check_warns_that_an_absent_quota_is_zero(berth):
    trees = berth.write("in.json", [subtree(None, root={"cpu": 1})])
    assert "has no memory" in berth.run("check", trees).stdout


def test_the_example(berth):
    assert "No problems" in berth.run("check", EXAMPLES / "mcad").stdout
    answer = berth.json(
        "schedule", EXAMPLES / "mcad", "--config", EXAMPLES / "mcad-preemption.yaml"
    )
    assert [d["reason"] for d in answer["decisions"]] == ["WithinQuota", "InsufficientQuota"]
