"""Large clusters of nodes and pods. They never vary.

Usage: fleets.py mixed|mixed-volcano|roomy|full SCALE > FILE
"""

import json
import random
import sys

GPU = "nvidia.com/gpu"
ZONES = ["a", "b", "c", "d"]
SHAPE_COUNT = 100
CREATED = "2026-01-01T00:00:00Z"

MIXED_NODES, MIXED_PODS = 5_000, 20_000
FLEET_NODES, FLEET_QUEUES, FLEET_PODS, PREEMPTORS = 10_000, 1_000, 100_000, 1_000
QUEUES_PER_PARENT = 20
CORES = 64


def node(index):
    """One in four has GPUs, and a taint that keeps other pods off."""
    has_gpus = index % 4 == 0
    name = f"node-{index}"
    labels = {"kubernetes.io/hostname": name, "zone": ZONES[index // 4 % len(ZONES)]}
    allocatable = {"cpu": CORES, "memory": "512Gi", "pods": 110} | ({GPU: 8} if has_gpus else {})
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "spec": {"taints": [{"key": GPU, "effect": "NoSchedule"}] if has_gpus else []},
        "status": {"allocatable": allocatable},
    }


def millicores(shape):
    return 500 + 30 * shape


def wants_gpu(shape):
    return shape % 20 == 0


def zone_of(shape):
    return ZONES[shape // 3 % len(ZONES)] if shape % 3 == 1 else None


def pod_spec(shape, scheduler):
    """One shape in twenty asks for a GPU, and one in three for a zone."""
    resources = {"requests": {"cpu": f"{millicores(shape)}m", "memory": f"{1 + shape % 16}Gi"}}
    container = {"name": "main", "image": "train:1", "resources": resources}
    spec = {"schedulerName": scheduler, "containers": [container]}
    if wants_gpu(shape):
        resources["requests"][GPU] = 1
        resources["limits"] = {GPU: 1}
        spec["tolerations"] = [{"key": GPU, "operator": "Exists"}]
    if zone_of(shape):
        spec["nodeSelector"] = {"zone": zone_of(shape)}
    return spec


def pod(name, spec, **metadata):
    metadata |= {"name": name, "namespace": "default", "creationTimestamp": CREATED}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def mixed(scale=1, scheduler="default-scheduler"):
    """Empty nodes, and pods in no gang, in no order of shapes. All fit."""
    dice = random.Random(1)
    yield from map(node, range(int(MIXED_NODES * scale)))
    for index in range(int(MIXED_PODS * scale)):
        yield pod(f"pod-{index}", pod_spec(dice.randrange(SHAPE_COUNT), scheduler))


def volcano_object(kind, name, spec, **metadata):
    return {
        "apiVersion": "scheduling.volcano.sh/v1beta1",
        "kind": kind,
        "metadata": {"name": name, "creationTimestamp": CREATED, **metadata},
        "spec": spec,
    }


def priority_class(name, value):
    kind = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"}
    return kind | {"metadata": {"name": name}, "value": value}


class Fleet:
    """Nodes, a tree of queues with two levels, and gangs of 2 to 16 pods."""

    def __init__(self, scale):
        self.dice = random.Random(1)
        self.node_count = int(FLEET_NODES * scale)
        self.queue_count = int(FLEET_QUEUES * scale)
        self.pod_count = int(FLEET_PODS * scale)
        self.gang_count = 0

    def fixtures(self):
        yield from (priority_class(f"p{level}", 100 * level) for level in range(4))
        yield from map(node, range(self.node_count))
        for index in range(0, self.queue_count, QUEUES_PER_PARENT):
            yield volcano_object("Queue", f"division-{index // QUEUES_PER_PARENT}", {"weight": 1})
        for index in range(self.queue_count):
            spec = {"weight": 1 + index % 3, "parent": f"division-{index // QUEUES_PER_PARENT}"}
            yield volcano_object("Queue", f"queue-{index}", spec)

    def gang(self, spec, nodes, level):
        """A pod for each of the nodes; it is pending if that is None."""
        name = f"gang-{self.gang_count}"
        self.gang_count += 1
        queue = f"queue-{self.dice.randrange(self.queue_count)}"
        terms = {"minMember": len(nodes), "queue": queue, "priorityClassName": f"p{level}"}
        is_running = nodes[0] is not None
        status = {"status": {"phase": "Running"}} if is_running else {}
        yield volcano_object("PodGroup", name, terms, namespace="default") | status

        annotations = {"scheduling.k8s.io/group-name": name, "volcano.sh/task-spec": "worker"}
        for member, index in enumerate(nodes):
            placed = spec | ({"nodeName": f"node-{index}"} if is_running else {})
            yield pod(f"{name}-{member}", placed, annotations=annotations) | status

    def sizes(self):
        left = self.pod_count
        while left > 0:
            size = min(left, self.dice.choice([2, 4, 8, 16]))
            left -= size
            yield size

    def running(self, spec_for):
        """Ten pods on each node. A gang's pods are on nodes all over, of one kind."""
        for has_gpus in (True, False):
            kind = [index for index in range(self.node_count) if (index % 4 == 0) == has_gpus]
            seats = kind * (self.pod_count // self.node_count)
            self.dice.shuffle(seats)
            while seats:
                size = self.dice.choice([2, 4, 8, 16])
                nodes = seats[-size:]
                del seats[-size:]
                spec = spec_for(self.dice.randrange(SHAPE_COUNT))
                if has_gpus:
                    spec["tolerations"] = [{"key": GPU, "operator": "Exists"}]
                yield from self.gang(spec, nodes, self.dice.randrange(3))


def plain_spec(shape, cpu=None):
    """With no GPU and no zone, so that it may be running anywhere."""
    spec = pod_spec(shape, "volcano")
    spec.pop("nodeSelector", None)
    spec.pop("tolerations", None)
    requests = {"cpu": cpu or f"{millicores(shape)}m", "memory": f"{1 + shape % 16}Gi"}
    spec["containers"][0]["resources"] = {"requests": requests}
    return spec


def roomy(scale=1):
    """As many pods wait as run, and all fit."""
    fleet = Fleet(scale)
    yield from fleet.fixtures()
    yield from fleet.running(plain_spec)
    for size in fleet.sizes():
        spec = pod_spec(fleet.dice.randrange(SHAPE_COUNT), "volcano")
        yield from fleet.gang(spec, [None] * size, fleet.dice.randrange(3))


def full(scale=1):
    """The running pods leave no node half a core, and gangs of the top priority arrive."""
    fleet = Fleet(scale)
    yield from fleet.fixtures()
    yield from fleet.running(lambda shape: plain_spec(shape, cpu=f"{6360 + shape % 40}m"))
    for _ in range(int(PREEMPTORS * scale)):
        spec = pod_spec(fleet.dice.randrange(SHAPE_COUNT), "volcano")
        yield from fleet.gang(spec, [None] * fleet.dice.choice([2, 4, 8, 16]), level=3)


CLUSTERS = {
    "mixed": mixed,
    "mixed-volcano": lambda scale: mixed(scale, "volcano"),
    "roomy": roomy,
    "full": full,
}


def write_list(objects, out):
    """One object at a time, as the largest would not fit in memory as a tree."""
    out.write('{"apiVersion": "v1", "kind": "List", "items": [')
    for index, each in enumerate(objects):
        out.write(("," if index else "") + "\n" + json.dumps(each))
    out.write("\n]}\n")


if __name__ == "__main__":
    write_list(CLUSTERS[sys.argv[1]](float(sys.argv[2])), sys.stdout)
