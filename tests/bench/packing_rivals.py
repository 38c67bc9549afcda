"""A plain model of nodes that checks placements, and two published policies that run on it.

BestFit and FGD are as Weng and others describe and measure them in "Beware of Fragmentation:
Scheduling GPU-Sharing Workloads with Fragmentation Gradient Descent", USENIX ATC 2023.
"""

import math
from collections import Counter
from functools import cache
from typing import NamedTuple

from packing_traces import WHOLE


class Free(NamedTuple):
    """What is left of a node."""

    millicores: int
    mib: int
    devices: tuple  # thousandths

    @classmethod
    def of(cls, node):
        return cls(node.millicores, node.mib, (WHOLE,) * node.gpus)

    def choices(self, pod):
        """Each set of devices on which the pod fits. Whole GPUs are taken from the last."""
        roomy = [index for index, free in enumerate(self.devices) if free >= pod.part]
        if pod.millicores > self.millicores or pod.mib > self.mib or len(roomy) < pod.gpus:
            return []
        if pod.shares:
            return [[index] for index in roomy]
        return [roomy[len(roomy) - pod.gpus :]]

    def after(self, pod, chosen):
        devices = (free - pod.part * (index in chosen) for index, free in enumerate(self.devices))
        return Free(self.millicores - pod.millicores, self.mib - pod.mib, tuple(devices))


def best_fit(_trace):
    def score(_before, after):
        left = after.millicores / 256_000 + sum(after.devices) / 16_000
        return math.floor(100 * (1 - left))

    return score


def fgd(trace):
    """It knows the commonest shapes of the whole list in advance, and leaves memory out."""
    counts = Counter((pod.millicores, pod.part, pod.gpus) for pod in trace.pods)
    typical = {}
    for shape, count in sorted(counts.items(), key=lambda item: item[::-1], reverse=True):
        if sum(typical.values()) < 0.95 * len(trace.pods):
            typical[shape] = count

    @cache
    def fragments(millicores_free, devices):
        total = 0
        for (millicores, part, gpus), count in typical.items():
            small = [free for free in devices if free < part]
            fits = 0 < gpus <= len(devices) - len(small) and millicores <= millicores_free
            total += count * sum(small if fits else devices)
        return total / sum(typical.values())

    def score(before, after):
        rise = fragments(after.millicores, after.devices)
        rise -= fragments(before.millicores, before.devices)
        return math.floor(100 / (1 + math.exp(rise / 1000)))

    return score


def play(policy, trace, nodes, pods):
    """The pods that get a place. Ties go to the first node, and BestFit's to the fullest device."""
    score = policy(trace)

    @cache
    def best_on(free, pod):
        choices = free.choices(pod)
        if policy is best_fit:
            choices.sort(key=lambda chosen: [free.devices[index] for index in chosen])
        outcomes = [free.after(pod, chosen) for chosen in choices]
        scored = [(score(free, after), after) for after in outcomes]
        return max(scored, key=lambda outcome: outcome[0], default=(-math.inf, None))

    cluster = [Free.of(node) for node in nodes]
    for pod in pods:
        outcomes = [best_on(free, pod) for free in cluster]
        best = max(range(len(cluster)), key=lambda index: outcomes[index][0])
        if outcomes[best][1] is not None:
            cluster[best] = outcomes[best][1]
            yield pod
