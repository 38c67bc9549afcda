"""Seeded random clusters of nodes and gangs, as manifests for Volcano, Gödel or KAI."""

import random
from collections import Counter
from dataclasses import dataclass, field, replace

GPU = "nvidia.com/gpu"
HOST = "kubernetes.io/hostname"
CREATED = "2026-01-01T00:00:00Z"


@dataclass
class Node:
    name: str
    allocatable: dict
    labels: dict
    tainted: bool
    cordoned: bool


@dataclass
class Gang:
    """Its pods all have the label app=NAME."""

    name: str
    queue: str
    priority: str
    minimum: int
    requests: dict
    tolerates: bool = False
    disk: str | None = None
    zones: list | None = None
    port: int | None = None
    near: str | None = None  # in the zone of a pod of that app
    apart: str | None = None  # on no host with a pod of that app
    spreads: bool = False  # over zones, with a skew of at most 1
    share: int = 0  # hundredths of a GPU
    devices: int = 0  # on each of that many


@dataclass
class Pod:
    name: str
    gang: Gang
    node: str | None
    terminating: bool = False
    gpus: tuple = ()  # the indexes of the GPUs that it shares


@dataclass
class Cluster:
    nodes: dict = field(default_factory=dict)
    gangs: list = field(default_factory=list)
    pods: dict = field(default_factory=dict)


def random_node(dice, name, gpu_counts):
    labels = {HOST: name, "disk": dice.choice(["ssd", "hdd"])}
    if dice.random() < 0.9:
        labels["zone"] = dice.choice("abc")
    allocatable = {
        "cpu": dice.randint(4, 12),
        "memory": dice.randint(8, 24),
        GPU: dice.choice(gpu_counts),
        "pods": dice.randint(3, 9),
    }
    return Node(name, allocatable, labels, dice.random() < 0.2, dice.random() < 0.1)


def random_gang(dice, name, size, apps):
    def sometimes(value):
        return value if dice.random() < 0.17 else None

    requests = {"cpu": dice.randint(1, 3), "memory": dice.randint(1, 5)}
    requests |= sometimes({GPU: dice.randint(1, 2)}) or {}
    # Volcano counts a pod that requests nothing as placed, so a gang of them can be bound in part.
    is_best_effort = dice.random() < 0.08
    return Gang(
        name=name,
        queue=dice.choice(["one", "two"]),
        priority=dice.choice(["low", "high"]),
        minimum=1 if is_best_effort else dice.randint(1, size),
        requests={} if is_best_effort else requests,
        tolerates=dice.random() < 0.4,
        disk=sometimes("ssd"),
        zones=sometimes(dice.sample("abc", 2)),
        port=sometimes(8080),
        near=sometimes(dice.choice(apps)),
        apart=sometimes(dice.choice([name, *apps])),
        spreads=bool(sometimes(True)),
    )


def kai_gang(dice, gang):
    """KAI knows no spread, and starts a pod that requests nothing before its slot is free."""
    gang = replace(gang, spreads=False, requests=gang.requests or {"cpu": 1})
    if GPU not in gang.requests and dice.random() < 0.5:
        gang.share, gang.devices = dice.choice([25, 40, 50, 70]), dice.choice([1, 1, 2])
    return gang


def overfilled(nodes, pods):
    used, shared = Counter(), Counter()
    for pod in pods:
        used.update({(pod.node, r): n for r, n in (pod.gang.requests | {"pods": 1}).items()})
        shared.update({(pod.node, index): pod.gang.share for index in pod.gpus})
    used.update((node, GPU) for node, _ in shared)
    for (node, resource), amount in used.items():
        if amount > nodes[node].allocatable[resource]:
            yield f"{node} is overfilled with {resource}"
    for (node, index), hundredths in shared.items():
        if hundredths > 100 or index >= nodes[node].allocatable[GPU]:
            yield f"GPU {index} of {node} is overfilled"


def random_cluster(seed, system="volcano"):
    dice = random.Random(seed)
    # Half of KAI's gangs share GPUs, and need more nodes that have some.
    gpu_counts = [0, 4, 4] if system == "kai" else [0, 0, 4]
    names = [f"n{i}" for i in range(dice.randint(3, 9))]
    cluster = Cluster({name: random_node(dice, name, gpu_counts) for name in names})
    apps = [f"g{i}" for i in range(dice.randint(6, 16))]

    def started(pod):
        """As it is, if the node that is drawn has no room."""
        node, gpus = dice.choice(list(cluster.nodes)), dice.sample(range(3), pod.gang.devices)
        running = replace(pod, node=node, gpus=tuple(gpus))
        if any(overfilled(cluster.nodes, [running, *(p for p in cluster.pods.values() if p.node)])):
            return pod
        return replace(running, terminating=dice.random() < 0.1)

    for app in apps:
        size = dice.randint(1, 5)
        gang = random_gang(dice, app, size, apps)
        gang = kai_gang(dice, gang) if system == "kai" else gang
        has_started = dice.random() < 0.4
        cluster.gangs.append(gang)
        for i in range(size):
            pod = Pod(f"{app}-pod-{i}", gang, None)
            cluster.pods[f"ns/{pod.name}"] = started(pod) if has_started else pod
    return cluster


def manifest(version, kind, name, fields, **metadata):
    metadata = {"name": name, "creationTimestamp": CREATED, **metadata}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def node_manifest(node):
    taints = [{"key": "special", "effect": "NoSchedule"}] if node.tainted else []
    fields = {
        "spec": {"taints": taints, "unschedulable": node.cordoned},
        "status": {"allocatable": node.allocatable},
    }
    return manifest("v1", "Node", node.name, fields, labels=node.labels)


def pod_spec(gang):
    def term(app, key):
        return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key}

    required = "requiredDuringSchedulingIgnoredDuringExecution"
    ports = [{"containerPort": gang.port, "hostPort": gang.port}] if gang.port else []
    container = {"name": "c", "resources": {"requests": gang.requests}, "ports": ports}
    spec = {"containers": [container], "affinity": {}, "priorityClassName": gang.priority}
    if gang.tolerates:
        spec["tolerations"] = [{"key": "special", "operator": "Exists"}]
    if gang.disk:
        spec["nodeSelector"] = {"disk": gang.disk}
    if gang.zones:
        expression = {"key": "zone", "operator": "In", "values": gang.zones}
        terms = {"nodeSelectorTerms": [{"matchExpressions": [expression]}]}
        spec["affinity"]["nodeAffinity"] = {required: terms}
    if gang.near:
        spec["affinity"]["podAffinity"] = {required: [term(gang.near, "zone")]}
    if gang.apart:
        spec["affinity"]["podAntiAffinity"] = {required: [term(gang.apart, HOST)]}
    if gang.spreads:
        strict = {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
        spec["topologySpreadConstraints"] = [term(gang.name, "zone") | strict]
    return spec


SYSTEMS = {
    "volcano": ("scheduling.volcano.sh/v1beta1", "volcano", "scheduling.k8s.io/group-name"),
    "godel": (
        "scheduling.godel.kubewharf.io/v1alpha1",
        "godel-scheduler",
        "godel.bytedance.com/pod-group-name",
    ),
    "kai": ("scheduling.run.ai/v2alpha2", "kai-scheduler", "pod-group-name"),
}


def queues_of(system):
    if system == "godel":
        return []
    version, spec = SYSTEMS["volcano"][0], {}
    if system == "kai":
        by_weight = {"quota": 0, "limit": -1, "overQuotaWeight": 1}
        resources = dict.fromkeys(["cpu", "memory", "gpu"], by_weight)
        version, spec = "scheduling.run.ai/v2", {"resources": resources}
    return [manifest(version, "Queue", name, {"spec": spec}) for name in ["one", "two"]]


def sharing_annotations(gang):
    fields = {"gpu-fraction": gang.share / 100, "gpu-fraction-num-devices": gang.devices}
    return {key: str(value) for key, value in fields.items() if value}


def gpu_labels(ids):
    if len(ids) == 1:
        return {"runai-gpu-group": str(ids[0])}
    return {f"runai-gpu-group/{gpu_id}": str(gpu_id) for gpu_id in ids}


def manifests_of(cluster, system):
    version, scheduler, group_key = SYSTEMS[system]
    objects = [node_manifest(node) for node in cluster.nodes.values()]
    for name, value in [("low", 1), ("high", 9)]:
        objects.append(manifest("scheduling.k8s.io/v1", "PriorityClass", name, {"value": value}))
    objects += queues_of(system)
    for gang in cluster.gangs:
        spec = {"minMember": gang.minimum, "priorityClassName": gang.priority}
        spec |= {"queue": gang.queue} if system != "godel" else {}
        objects.append(manifest(version, "PodGroup", gang.name, {"spec": spec}, namespace="ns"))
    for pod in cluster.pods.values():
        fields = {
            "spec": pod_spec(pod.gang) | {"schedulerName": scheduler, "nodeName": pod.node},
            "status": {"phase": "Running" if pod.node else "Pending"},
        }
        metadata = {
            "namespace": "ns",
            "labels": {"app": pod.gang.name} | gpu_labels(pod.gpus),
            "annotations": {group_key: pod.gang.name} | sharing_annotations(pod.gang),
            "deletionTimestamp": CREATED if pod.terminating else None,
        }
        objects.append(manifest("v1", "Pod", pod.name, fields, **metadata))
    return objects
