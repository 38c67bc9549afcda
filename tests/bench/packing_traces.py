"""Nodes and pods for the packing benchmark, and the order in which an experiment offers them."""

import csv
import random
from dataclasses import dataclass
from typing import NamedTuple

WHOLE = 1000
LOAD = 1.3


class NodeSize(NamedTuple):
    millicores: int
    mib: int
    gpus: int


class Shape(NamedTuple):
    millicores: int
    mib: int
    gpus: int
    part: int  # thousandths of each of its GPUs

    @property
    def shares(self):
        return self.gpus > 0 and self.part < WHOLE


@dataclass
class Trace:
    name: str
    nodes: list
    pods: list

    @property
    def has_gpus(self):
        return any(node.gpus for node in self.nodes)

    @property
    def capacity(self):
        """In thousandths of a GPU; or of a core, if there are no GPUs."""
        if self.has_gpus:
            return sum(WHOLE * node.gpus for node in self.nodes)
        return sum(node.millicores for node in self.nodes)

    def demand(self, pods):
        if self.has_gpus:
            return sum(pod.gpus * pod.part for pod in pods)
        return sum(pod.millicores for pod in pods)


class Dice(random.Random):
    """Of all the methods, only random() gives the same numbers in every version of Python."""

    def below(self, count):
        return int(self.random() * count)

    def around(self, middle, spread):
        return middle * (1 + spread * (2 * self.random() - 1))

    def permuted(self, items):
        items = list(items)
        for count in range(len(items), 1, -1):
            drawn = self.below(count)
            items[drawn], items[count - 1] = items[count - 1], items[drawn]
        return items


def experiment(trace, seed):
    """The nodes in a random order, and pods that ask for LOAD times their capacity."""
    dice = Dice(seed)
    pods = dice.permuted(trace.pods)
    room = LOAD * trace.capacity - trace.demand(pods)
    is_padded = room > 0
    while room < 0:
        room += trace.demand([pods.pop(dice.below(len(pods)))])
    while is_padded:
        pod = trace.pods[dice.below(len(trace.pods))]
        if (pod.part if trace.has_gpus else pod.millicores) > room:
            break
        pods.append(pod)
        room -= trace.demand([pod])
    return dice.permuted(trace.nodes), pods


def read_openb(folder):
    """Three lists of cluster-trace-gpu-v2023, from https://github.com/alibaba/clusterdata."""

    def rows(name, *columns):
        with open(folder / f"openb_{name}.csv", newline="", encoding="utf-8-sig") as file:
            return [[int(row[column]) for column in columns] for row in csv.DictReader(file)]

    nodes = [NodeSize(*row) for row in rows("node_list_gpu_node", "cpu_milli", "memory_mib", "gpu")]
    for name in ("default", "gpushare60", "multigpu30"):
        pods = rows(f"pod_list_{name}", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli")
        yield Trace(name, nodes, [Shape(*row) for row in pods])


def nodes_of(count, cores, gib, gpus):
    return [NodeSize(1000 * cores, 1024 * gib, gpus)] * count


def pods_of(dice, sizes, cores, gib, count=40, spread=0.6):
    """About `count` pods of each size, with about that many cores and GiB for each unit of it.

    A size is in thousandths of a GPU. A size of 0 has no GPU, and counts as one unit.
    """
    pods = []
    for size in sizes:
        units = size / WHOLE or 1
        shape = Shape(
            100 * round(10 * dice.around(cores * units, spread)) + 100,
            round(1024 * dice.around(gib * units, spread)),
            -(-size // WHOLE),
            min(size, WHOLE),
        )
        pods += [shape] * max(1, round(dice.around(count, 0.7) / max(1, units)))
    return pods


def synthetic():
    """Mixes that have little in common with each other. They never vary."""
    dice = Dice(1)
    nodes = nodes_of(60, 64, 512, 8) + nodes_of(40, 48, 192, 4)
    common = [100, 200, 250, 250, 300, 500, 500, 700, 750, 1000, 1000, 1000, 2000, 4000, 8000]
    odd = [51 + 2 * dice.below(425) for _ in range(25)]
    whole = [1000, 1000, 1000, 1000, 2000, 2000, 2000, 4000, 4000, 8000]

    yield Trace("round shares", nodes, pods_of(dice, common, 6, 40, spread=0.3))
    yield Trace("odd thousandths", nodes, pods_of(dice, [*odd, 1000, 1000], 6, 36))
    yield Trace(
        "whole GPUs", nodes, pods_of(dice, whole, 7, 44, 80, 0.4) + pods_of(dice, [0] * 3, 4, 16)
    )
    yield Trace(
        "short of CPU",
        nodes,
        pods_of(dice, [250, 330, 500, 600, *whole[:5]], 8, 30, spread=0.9)
        + pods_of(dice, [0] * 3, 4, 16, 10),
    )
    yield Trace(
        "short of memory",
        nodes_of(40, 128, 256, 6) + nodes_of(40, 32, 256, 3) + nodes_of(12, 192, 1024, 16),
        pods_of(dice, [150, 400, 450, 600, *whole[:5], 3000], 7, 52, spread=0.9),
    )
    yield Trace(
        "six nodes",
        nodes_of(3, 96, 384, 8) + nodes_of(3, 32, 128, 2),
        pods_of(dice, [160, 320, 370, 470, 550, 650, 810, 1000, 2000], 10, 40),
    )
    yield Trace(
        "no GPUs",
        nodes_of(50, 32, 128, 0) + nodes_of(25, 64, 128, 0) + nodes_of(25, 16, 128, 0),
        [
            pod
            for cores in (1, 2, 4, 8)
            for pod in pods_of(dice, [0] * 6, cores, 3.5 * cores, spread=0.8)
        ],
    )


def large():
    """About 11,000 pods of 150 shapes on 1,213 nodes."""
    dice = Dice(2)
    shares = [10 * (5 + dice.below(80)) for _ in range(60)]
    pods = pods_of(dice, shares + [1000] * 50 + [2000, 4000, 8000] * 5, 9, 36, spread=0.3)
    pods += pods_of(dice, [0] * 25, 12, 40, 20)
    return Trace("large", nodes_of(613, 96, 384, 8) + nodes_of(600, 64, 256, 2), pods)
