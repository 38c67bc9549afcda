"""Recalled results and the parser's own thread change neither a snapshot nor an error."""

import json
import random
import subprocess

import pytest

KUEUE = "kueue.x-k8s.io"
NEAR_ITS_KIND = {"topologyKey": "zone", "labelSelector": {}, "matchLabelKeys": ["app"]}
RESIZED = {"name": "main", "allocatedResources": {"cpu": "7"}}

# Each is a path in a Pod, and what may stand there.
VARIATIONS = [
    ("metadata.namespace", ["other", "kube-system"]),
    ("metadata.uid", ["u1", "u2", ""]),
    ("metadata.creationTimestamp", ["2026-01-01T00:00:00Z", "2025-01-01T00:00:00Z"]),
    ("metadata.labels", [{"app": "a"}, {"app": "b"}, {f"{KUEUE}/queue-name": "default"}]),
    ("metadata.annotations", [{f"{KUEUE}/workload": "w"}, {"gpu-fraction": "0.5"}]),
    ("metadata.annotations", [{"scheduling.k8s.io/group-name": name} for name in "ab"]),
    ("spec.nodeName", ["n1", "n2", "no", ""]),
    ("spec.hostname", ["h1", "h2"]),
    ("spec.schedulerName", ["volcano"]),
    ("spec.activeDeadlineSeconds", [60]),
    ("spec.nodeSelector", [{"zone": "a"}, {"zone": "b"}, {"<": "a"}, {"<b": "a"}]),
    ("spec.topologySpreadConstraints", [[NEAR_ITS_KIND | {"maxSkew": 1}]]),
    ("spec.nodeSelecter", [{}]),
    ("spec.volumes", [[{"persistentVolumeClaim": {"claimName": "c"}}]]),
    ("status.containerStatuses", [[RESIZED]]),
    ("status.phase", ["Running", "Succeeded"]),
]
MISTAKES = [
    ("metadata.name", ["a/b", "pod-0"]),
    ("metadata.uid", [{}]),
    ("metadata.creationTimestamp", ["2026-02-30T00:00:00Z"]),
    ("spec.nodeSelector", [{"zone": {}}]),
]


def manifest(version, kind, name, spec):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def vary(dice, pod, variations):
    path, values = dice.choice(variations)
    section, key = path.split(".")
    pod.setdefault(section, {})[key] = dice.choice(values)


def plain_pod(name, cpus=1):
    container = {"name": "main", "resources": {"requests": {"cpu": cpus}}}
    return manifest("v1", "Pod", name, {"containers": [container]})


def random_objects(seed, count):
    """Each file has few variations, so that many of its pods are alike, or nearly."""
    dice = random.Random(seed)
    variations = dice.sample(VARIATIONS, 3)
    pods = [plain_pod(f"pod-{index}", dice.choice([1, 2])) for index in range(count)]
    for pod in pods:
        for _ in range(dice.randrange(6)):
            vary(dice, pod, variations)
    if dice.random() < 0.3:
        vary(dice, pods[-1], MISTAKES)
    default_queue = manifest(f"{KUEUE}/v1beta2", "LocalQueue", "default", {"clusterQueue": "q"})
    nodes = [manifest("v1", "Node", name, {}) for name in ("n1", "n2", "no")]
    return pods + nodes + [default_queue] * dice.randrange(2)


def read_both_ways(berth, *names):
    tool = berth.path.parent / "tests" / "tools" / "read-both-ways"
    return subprocess.check_output([tool, *names], cwd=berth.folder, text=True).splitlines()


def test_like_pods_are_read_as_if_each_were_the_first(berth):
    names = [berth.write(f"seed-{seed}.json", random_objects(seed, 40)) for seed in range(200)]

    outcomes = dict(zip(names, read_both_ways(berth, *names), strict=True))

    assert [name for name, outcome in outcomes.items() if outcome == "differs"] == []
    assert 100 < list(outcomes.values()).count("same") < 200


def large_list(kind="List", changes=None):
    """Over 1 MiB, with pod N on line N + 2, and more keys and shapes than are remembered."""
    lines = []
    for index in range(5000):
        pod = plain_pod(f"pod-{index}", cpus=index)
        pod["spec"]["nodeName"] = "n1"
        pod["metadata"]["labels"] = {f"key-{index}": "x" * 60}
        if kind != "List":
            del pod["kind"]
        lines.append(json.dumps(pod))
    for index, line in (changes or {}).items():
        lines[index] = line
    return '{"apiVersion": "v1", "items": [\n' + ",\n".join(lines) + f'], "kind": "{kind}"}}'


NAMELESS = '{"apiVersion": "v1", "kind": "Node", "metadata": {}}'

NODES = [manifest("v1", "Node", f"n{index}", {}) for index in range(9000)]
NESTED = json.dumps(manifest("v1", "NodeList", "outer", {}) | {"items": NODES})


@pytest.mark.parametrize(
    ("name", "kind", "changes", "outcome"),
    [
        ("in.json", "List", {}, "same"),
        ("in.json", "PodList", {}, "same"),
        ("in.json", "List", {7: NESTED}, "same"),
        ("in.json", "List", {7: NESTED.replace("NodeList", "Node")}, "same"),
        ("in.json", "List", {4000: "]]"}, "in.json:4002: broken JSON"),
        ("in.json", "List", {4000: NAMELESS, 4001: "]]"}, "in.json:4002: Node: metadata.name"),
        ("in.json", "List", {1: NAMELESS}, "in.json:3: Node: metadata.name"),
        ("in.yaml", "List", {0: "null", 1: "&a {}", 4000: NAMELESS}, "in.yaml:4002: Node"),
    ],
)
def test_a_large_file_gives_the_same_snapshot_or_first_error(berth, name, kind, changes, outcome):
    berth.write(name, large_list(kind, changes))
    assert (berth.folder / name).stat().st_size > 2**20

    (both,) = read_both_ways(berth, name)

    assert both.startswith(outcome)


def test_an_error_names_the_right_one_of_equal_members_on_a_line(berth):
    pod = plain_pod("p") | {"status": {"phase": "Running"}}
    pod["spec"] = {"nodeName": "n", "containers": [{"name": "a"}, {"name": {}}]}

    result = berth.run("schedule", berth.write("in.json", json.dumps(pod)), status=2)

    assert "spec.containers[1].name: expected a string" in result.stderr
