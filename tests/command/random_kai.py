"""Seeded random clusters for KAI, each as its manifests and its settings."""

import math
import random
from dataclasses import dataclass, field, replace

from kai_objects import Pod, job, node, queue, terms, together
from plain_kai import DEFAULT_ACTIONS, DEFAULT_PLUGINS, Settings

SSD = {"nodeSelector": {"disk": "ssd"}}
TOLERANT = {"tolerations": [{"key": "special", "operator": "Exists"}]}
POD_LABELS = [
    {"training.kubeflow.org/job-role": "master"},
    {"ray.io/node-type": "head"},
    {"kai.scheduler/task-priority": "1"},
    {"kai.scheduler/task-priority": "7"},
]


@dataclass
class Machine:
    """What a node has left for further running pods."""

    name: str
    gpus: int
    cpu: int
    slots: int
    gpu_mib: int
    unused_ids: list
    shared: dict = field(default_factory=dict)  # the MiB left on each GPU that is shared

    def take(self, pod, dice):
        """The pod as it runs here, or None if it does not fit."""
        mib = pod.gpu_mib or math.floor(pod.gpus * self.gpu_mib)
        ids = []
        if pod.shares:
            ids = [i for i, left in self.shared.items() if left >= mib and dice.random() < 0.7]
            ids = (ids + self.unused_ids)[: pod.devices]
        opened = [i for i in ids if i not in self.shared]
        gpus = len(opened) if pod.shares else pod.gpus
        lacks_devices = pod.shares and len(ids) < pod.devices
        if lacks_devices or gpus > self.gpus or pod.cpu > self.cpu or self.slots == 0:
            return None
        self.gpus -= gpus
        self.cpu -= pod.cpu
        self.slots -= 1
        self.unused_ids = self.unused_ids[len(opened) :]
        self.shared |= {i: self.shared.get(i, self.gpu_mib) - mib for i in ids}
        return replace(pod, on=self.name, gpu_ids=tuple(ids))


class Maker:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.parts = []
        self.machines = []
        self.leaves = []
        self.quotas = {}

    def sometimes(self, chance, value, otherwise=None):
        return value if self.dice.random() < chance else otherwise

    def add_node(self, gpus, cpu, slots, gpu_mib=100, **fields):
        name = f"n{len(self.machines)}"
        ids = [self.sometimes(0.7, str(i), f"gpu-{i}") for i in range(gpus)]
        self.dice.shuffle(ids)
        self.machines.append(Machine(name, gpus, cpu, slots, gpu_mib, ids))
        self.parts.append(node(name, gpus, cpu, slots, gpu_mib, **fields))

    def add_queues(self, levels, gpus, oddness, parent=None):
        """`oddness` is the chance of each term that most queues do without."""
        dice = self.dice
        count = dice.randint(2 if levels == 1 and not parent else 1, 3 if levels == 1 else 2)
        for i in range(count):
            name = f"{parent or 'q'}{i}"
            quota = dice.randint(0, math.ceil(1.4 * gpus / count))
            self.quotas[name] = quota
            odd_terms = {
                "limit": quota + dice.randint(0, 4),
                "priority": dice.choice([50, 200]),
                "usage": dice.choice([0.25, 0.75]),
                "cpu": terms(1000 * dice.randint(0, 12), dice.choice([-1, 20000]), i),
                "memory": terms(1000 * dice.randint(0, 6), weight=i),
                "preemptMinRuntime": dice.choice(["0s", "10m"]),
                "reclaimMinRuntime": dice.choice(["0s", "10m"]),
            }
            chosen = {key: value for key, value in odd_terms.items() if dice.random() < oddness}
            stated = self.sometimes(oddness, dice.choice([-1, quota + 0.5]), quota)
            weight, age = dice.randint(0, 3), dice.randint(0, 2)
            self.parts.append(queue(name, stated, weight=weight, parent=parent, age=age, **chosen))
            if levels > 1 and dice.random() < 0.85:
                self.add_queues(levels - 1, max(quota, 2), oddness, name)
            else:
                self.leaves.append(name)

    def start(self, pod):
        """The pod on some node that has room, or None."""
        machines = self.dice.sample(self.machines, len(self.machines))
        return next(filter(None, (machine.take(pod, self.dice) for machine in machines)), None)

    def add_job(self, leaf, pods, **fields):
        name = f"j{len(self.parts):02}"
        self.parts.append(job(name, leaf, *pods, age=self.dice.randint(0, 9), **fields))

    def mixed_pod(self, sharing):
        dice = self.dice
        pod = Pod(dice.choice([0, 1, 1, 1, 2, 2, 3]), cpu=dice.choice([1, 1, 2, 4]))
        if dice.random() < sharing:
            pod.gpus = dice.choice([0.2, 0.25, 0.3, 0.5, 0.5, 0.7])
            pod.gpu_mib = self.sometimes(0.25, dice.choice([30, 50, 75]))
            pod.devices = self.sometimes(0.15, 2, 1)
        pod.spec = self.sometimes(0.12, SSD, {}) | self.sometimes(0.3, TOLERANT, {})
        return pod

    def add_mixed_job(self, sharing, is_running):
        dice = self.dice
        size = dice.choice([1, 1, 1, 2, 2, 3, 4])
        usual = self.mixed_pod(sharing)
        pods = []
        for _ in range(size):
            pod = replace(self.sometimes(0.15, self.mixed_pod(sharing), usual))
            pod.labels = self.sometimes(0.1, dice.choice(POD_LABELS), {})
            if is_running and dice.random() < 0.93 and (running := self.start(pod)):
                pod = replace(running, leaving=dice.random() < 0.08)
            elif dice.random() < 0.03:
                pod.spec = pod.spec | {"schedulingGates": [{"name": "hold"}]}
            else:
                pod.nominated = self.sometimes(0.04, dice.choice(self.machines).name)
            pods.append(pod)
        fields = {"preemptibility": dice.choice(["preemptible", "non-preemptible"])}
        self.add_job(
            dice.choice(self.leaves),
            pods,
            minimum=self.sometimes(0.4, dice.randint(1, size), size),
            priority=dice.choice([25, 50, 50, 75] if is_running else [50, 60, 75, 75, 100]),
            started=dice.choice([None, 60, 6000]) if is_running else None,
            stale=dice.choice([None, 30, 90]) if is_running else None,
            **self.sometimes(0.1, fields, {}),
        )

    def settings(self, oddness):
        dice = self.dice
        plugins = [name for name in DEFAULT_PLUGINS if dice.random() > oddness / 4]
        if "gpupack" not in plugins or dice.random() < oddness / 2:
            plugins = [name for name in plugins if name != "gpupack"] + ["gpuspread"]
        actions = [name for name in DEFAULT_ACTIONS if dice.random() < 0.7] or ["reclaim"]
        odd_settings = {
            "actions": self.sometimes(0.3, dice.sample(actions, len(actions)), actions),
            "depths": {dice.choice(DEFAULT_ACTIONS[:4]): dice.randint(1, 2)},
            "cpu_placement": "spread",
            "gpu_placement": "spread",
            "k_value": dice.choice([0, 2]),
            "saturation_multiplier": 1.5,
            "preempt_min_runtime": 300,
            "reclaim_min_runtime": 300,
            "reclaim_resolve_method": "queue",
        }
        chosen = {key: value for key, value in odd_settings.items() if dice.random() < oddness}
        return Settings(plugins=self.sometimes(oddness, plugins[::-1], plugins), **chosen)


def mixed_cluster(seed):
    """A little of everything."""
    maker = Maker(seed)
    dice = maker.dice
    for _ in range(dice.randint(2, 5)):
        maker.add_node(
            gpus=dice.choice([0, 2, 2, 4, 4, 8]),
            cpu=dice.choice([8, 16, 32]),
            slots=maker.sometimes(0.2, dice.randint(3, 6), 110),
            gpu_mib=maker.sometimes(0.2, 200, 100),
            labels={"disk": dice.choice(["ssd", "hdd"])},
            unschedulable=dice.random() < 0.05,
            taints=maker.sometimes(0.1, [{"key": "special", "effect": "NoSchedule"}], []),
        )
    gpus = sum(machine.gpus for machine in maker.machines)
    maker.add_queues(dice.randint(1, 3), gpus, oddness=0.15)
    sharing = dice.choice([0, 0.3, 0.8])
    for _ in range(dice.randint(gpus // 4, gpus // 2) + 2):
        maker.add_mixed_job(sharing, is_running=True)
    for _ in range(dice.randint(2, 6)):
        maker.add_mixed_job(sharing, is_running=False)
    return together(*maker.parts), maker.settings(oddness=0.2)


def crowded_cluster(seed):
    """Small jobs fill all or nearly all GPUs, and a gang or two of equal pods want many of them."""
    maker = Maker(seed)
    dice = maker.dice
    for _ in range(dice.randint(2, 6)):
        maker.add_node(dice.choice([4, 4, 8]), cpu=maker.sometimes(0.15, 10, 64), slots=110)
    gpus = sum(machine.gpus for machine in maker.machines)
    maker.add_queues(dice.randint(1, 3), gpus, oddness=dice.choice([0, 0, 0.1]))
    home = max(maker.leaves, key=maker.quotas.get)
    others = [leaf for leaf in maker.leaves if leaf != home]
    hosts = maker.sometimes(0.6, others) or maker.leaves
    variety, unused = dice.choice([0, 0, 0.15, 0.4]), dice.choice([0, 0, 0, 1, 3])
    while sum(machine.gpus for machine in maker.machines) > unused:
        pod = Pod(maker.sometimes(variety, dice.choice([0, 0.5, 2, 2]), 1))
        pods = [*filter(None, map(maker.start, [pod] * maker.sometimes(variety, 3, 1)))]
        if not pods:
            break
        pods[0].leaving = dice.random() < variety / 8
        fields = {"priority": dice.choice([25, 50, 50, 60]), "started": dice.choice([60, 6000])}
        maker.add_job(dice.choice(hosts), pods, minimum=dice.choice([1, len(pods)]), **fields)
    for leaf in [home, dice.choice(maker.leaves)][: dice.randint(1, 2)]:
        each = dice.choice([1, 1, 2, 4])
        size = dice.randint(2, max(2, min(12, maker.quotas[leaf] // each)))
        maker.add_job(leaf, [Pod(each)] * size, priority=dice.choice([50, 75, 75, 100]))
    return together(*maker.parts), maker.settings(oddness=dice.choice([0, 0, 0.2]))
