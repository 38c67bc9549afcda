"""Histories to read, trim and export."""

import json
import random
import uuid

import shared_clusters
from clusters import GPU, Job, snapshot
from contract import pb
from processes import until
from records import JOURNAL
from test_forest import TREE, allocate, apply

HOSTILE = '=1+1,"<b>\x1b[31m'
SHORT_VALIDITY = "--validity=100ms"


def record_every_kind(site, client):
    """Returns the entries. In the pool lab, urgent evicts low in entry 5 and starts in entry 7."""
    low, patient, urgent = Job("low", 6, running=True), Job("patient", 4), Job("urgent", 8, 9)
    shared_clusters.declare(client, shared_clusters.Node("shared", 4))
    client.decide(snapshot(Job("low", 6), patient))
    client.decide(snapshot(low, patient))
    client.decide(snapshot(Job(HOSTILE, 1)), "other")
    client.decide(snapshot(low, patient, urgent))
    client.call("ForgetPool", pool="other")
    client.decide(snapshot(patient, urgent))
    apply(site, TREE)
    allocate(client, "first", 2)
    client.call("Release", id="first")
    client.decide(snapshot(patient, Job("urgent", 8, 9, running=True)))
    return client.journal()


def replayed(run, *flags):
    """run is site.berth, or the like."""
    return [json.loads(line) for line in run("replay", "-o", "json", *flags).stdout.splitlines()]


def trim_through(site, sequence):
    """Makes those entries old, and waits for the broker to trim them."""
    items = site.redis.xrange(JOURNAL)
    with site.redis.pipeline() as transaction:
        transaction.delete(JOURNAL)
        for item_id, fields in items:
            is_due = int(item_id.split(b"-")[0]) <= sequence
            times = {b"committed_ms": 1, b"valid_until_ms": 1} if is_due else {}
            transaction.xadd(JOURNAL, fields | times, id=item_id)
        transaction.execute()
    client = site.connect()
    until(lambda: client.status().history.trimmed_through == sequence, "it is trimmed")


class BusyCluster:
    """Jobs of four pods on nodes. Each step replaces some, anywhere in the order of their names."""

    POD_COUNT = 4

    def __init__(self, pods, seed=1):
        self.random = random.Random(seed)
        self.node_count = pods // 8
        self.clock_ms = 1_800_000_000_000
        self.jobs = {}
        for first in range(0, pods, self.POD_COUNT):
            self.start(
                self.arrive(), [(first + i) % self.node_count for i in range(self.POD_COUNT)]
            )
        self.promised = {}  # the nodes that each pending job will get

    def uid(self):
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def arrive(self):
        name = f"train-{self.random.getrandbits(40):010x}"
        self.clock_ms += self.random.randrange(1000)
        group = pb.Group(dialect="volcano", min_pods=self.POD_COUNT)
        workload = pb.Workload(
            name=name, uid=self.uid(), queue=0, created_ms=self.clock_ms, group=group
        )
        pods = [
            pb.Pod(
                name=f"{name}-worker-{i}", uid=self.uid(), role="worker", created_ms=self.clock_ms
            )
            for i in range(self.POD_COUNT)
        ]
        self.jobs[name] = workload, pods
        return name

    def start(self, name, nodes):
        workload, pods = self.jobs[name]
        workload.group.phase = pb.GROUP_PHASE_RUNNING
        for pod, node in zip(pods, nodes, strict=True):
            pod.node, pod.phase = node, pb.POD_PHASE_RUNNING
            pod.scheduled_ms = self.clock_ms
            pod.started_ms = self.clock_ms + self.random.randrange(30_000)

    def step(self, replaced_pods):
        """The pending start, and so many pods end, and as many arrive."""
        for name, nodes in self.promised.items():
            self.start(name, nodes)
        ended = self.random.sample(sorted(self.jobs), replaced_pods // self.POD_COUNT)
        rooms = [[pod.node for pod in self.jobs.pop(name)[1]] for name in ended]
        self.promised = {self.arrive(): nodes for nodes in rooms}

    def snapshot(self):
        room = pb.Amounts(resources=[0, 1], amounts=[8, 110])
        result = pb.Snapshot(
            dialect="volcano",
            resources=[GPU, "pods"],
            queues=[pb.Queue(name="default", allotment=pb.Allotment())],
            namespaces=[pb.Namespace(name="ml")],
            shapes=[pb.PodShape(resources=[0], amounts=[1])],
            nodes=[pb.Node(name=f"node-{i:05}", allocatable=room) for i in range(self.node_count)],
        )
        for index, name in enumerate(sorted(self.jobs)):
            workload, pods = self.jobs[name]
            result.workloads.append(workload)
            for pod in pods:
                pod.workload = index
            result.pods.extend(pods)
        return result
