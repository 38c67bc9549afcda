"""Checks an answer to one of fleets.py's clusters, from the manifests alone.

In each of them every pending pod can have a node, if need be by evictions, so it must get one.
But a gang that would borrow may evict only in its own queue, which now and then is not enough.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from quantities import thousandths

PREEMPTORS_FOR_ONE_THAT_WAITS = 5000
GROUP = "scheduling.k8s.io/group-name"


class Needs(NamedTuple):
    amounts: tuple  # of (resource, thousandths)
    selector: tuple  # of (key, value)
    tolerated: tuple  # of keys


@cache  # a million pods have a few hundred
def shared_needs(requests, selector, tolerated):
    amounts = tuple((resource, thousandths(amount)) for resource, amount in requests)
    return Needs((*amounts, ("pods", thousandths(1))), selector, tolerated)


def needs_of(spec):
    return shared_needs(
        tuple(spec["containers"][0]["resources"]["requests"].items()),
        tuple(spec.get("nodeSelector", {}).items()),
        tuple(toleration["key"] for toleration in spec.get("tolerations", [])),
    )


class Node:
    def __init__(self, manifest):
        allocatable = manifest["status"]["allocatable"]
        self.labels = manifest["metadata"]["labels"]
        self.taints = [taint["key"] for taint in manifest["spec"]["taints"]]
        self.free = defaultdict(int, {r: thousandths(n) for r, n in allocatable.items()})
        self.releasing = defaultdict(int)  # by victims, less what preemptors have taken of it

    def accepts(self, needs):
        is_selected = all(self.labels.get(key) == value for key, value in needs.selector)
        return is_selected and all(key in needs.tolerated for key in self.taints)

    def release(self, needs):
        for resource, amount in needs.amounts:
            self.releasing[resource] += amount

    def take(self, needs, at_once):
        """Returns whether there was room. What starts at once cannot count on evictions."""
        fits = True
        for resource, amount in needs.amounts:
            (self.free if at_once else self.releasing)[resource] -= amount
            fits &= self.free[resource] >= 0
            fits &= self.free[resource] + self.releasing[resource] >= 0
        return fits


class Cluster:
    """A workload is a gang, or a pod of none. Pods and workloads are named `namespace/name`."""

    def __init__(self):
        self.nodes = {}
        self.pending = defaultdict(dict)  # workload -> pod -> needs
        self.running = defaultdict(dict)  # workload -> pod -> needs, node

    def noting(self, objects):
        """Passes them on, so that the largest clusters are generated only once."""
        for each in objects:
            if each["kind"] == "Node":
                self.nodes[each["metadata"]["name"]] = Node(each)
            elif each["kind"] == "Pod":
                self.note_pod(each["metadata"], each["spec"])
            yield each

    def note_pod(self, metadata, spec):
        name = f"{metadata['namespace']}/{metadata['name']}"
        gang = metadata.get("annotations", {}).get(GROUP)
        workload = f"{metadata['namespace']}/{gang}" if gang else name
        needs = needs_of(spec)
        if "nodeName" in spec:
            node = self.nodes[spec["nodeName"]]
            node.take(needs, at_once=True)
            self.running[workload][name] = (needs, node)
        else:
            self.pending[workload][name] = needs

    def pending_pod_count(self):
        return sum(map(len, self.pending.values()))

    def faults(self, decisions):
        """Applies the decisions in turn, and yields what is wrong with them."""
        if sorted(decision["workload"] for decision in decisions) != sorted(self.pending):
            yield "the decisions are not one for each pending workload"
            return
        preempting = sum(decision["verdict"] == "VERDICT_PREEMPT" for decision in decisions)
        may_wait = preempting // PREEMPTORS_FOR_ONE_THAT_WAITS
        for decision in decisions:
            is_settled_wait = decision["verdict"] == "VERDICT_WAIT" and not decision.get(
                "searchCutShort"
            )
            if is_settled_wait and may_wait > 0:
                may_wait -= 1
                continue
            for target in decision.get("targets", []):
                yield from self.faults_of_eviction(target)
            seats = [
                (pod, placement["node"])
                for pod_set in decision.get("podSets", [])
                for placement in pod_set["placements"]
                for pod in placement["pods"]
            ]
            at_once = decision["verdict"] == "VERDICT_ADMIT"
            yield from self.faults_of_seats(decision["workload"], seats, at_once)

    def faults_of_eviction(self, target):
        pods = self.running.pop(target["workload"], None)
        if pods is None:
            yield f"the victim {target['workload']} does not run, or is evicted twice"
            return
        if sorted(target.get("pods", pods)) != sorted(pods):
            yield f"the victim {target['workload']} is left with a part of its gang"
        for needs, node in pods.values():
            node.release(needs)

    def faults_of_seats(self, workload, seats, at_once=True):
        """`seats` are pairs of a pod's name and a node's."""
        pods = self.pending[workload]
        if sorted(pod for pod, _ in seats) != sorted(pods):
            yield f"{workload} has nodes for {len(seats)} pods, and not for just its {len(pods)}"
            return
        for pod, name in seats:
            if not self.nodes[name].accepts(pods[pod]):
                yield f"a selector or a taint keeps {pod} off {name}"
            if not self.nodes[name].take(pods[pod], at_once):
                yield f"{name} has no room for {pod}"
