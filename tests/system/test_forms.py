"""A producer's own protobuf, with its tables in any order, gets the answer that manifests get."""

import random

import pytest
from contract import pb
from google.protobuf.json_format import MessageToDict
from program import Program
from random_clusters import FLAVORS, RESOURCES, manifests_of, random_cluster, usage_of

EPOCH_MS = 1_767_225_600_000  # the time from which the clusters count their seconds
DAY_MS = 86_400_000


class Producer:
    def __init__(self, cluster, dice):
        def shuffled(items):
            return dice.sample(list(items), len(items))

        self.resources = shuffled(RESOURCES)
        self.flavors = shuffled(FLAVORS)
        self.nodes = shuffled(cluster.nodes)
        self.shapes = shuffled(sorted({tuple(job.requests.items()) for job in cluster.jobs}))
        self.snapshot = pb.Snapshot(
            resources=self.resources,
            flavors=[pb.Flavor(name=name) for name in self.flavors],
            queues=[self.queue(cluster.nodes[name]) for name in self.nodes],
            namespaces=[pb.Namespace(name="ns")],
            shapes=[pb.PodShape(**self.amounts(dict(shape))) for shape in self.shapes],
            workloads=[self.workload(job) for job in shuffled(cluster.jobs)],
        )

    def amounts(self, by_resource):
        return {
            "resources": [self.resources.index(name) for name in by_resource],
            "amounts": by_resource.values(),
        }

    def queue(self, node):
        quotas = [
            pb.Quota(
                flavor=self.flavors.index(flavor),
                resource=self.resources.index(resource),
                nominal=quota.nominal,
                borrowing_limit=quota.borrowing,
                lending_limit=quota.lending,
            )
            for (flavor, resource), quota in node.quotas.items()
        ]
        group = pb.ResourceGroup(
            resources=range(len(RESOURCES)), flavors=map(self.flavors.index, FLAVORS), quotas=quotas
        )
        return pb.Queue(
            name=node.name,
            cohort=node.is_cohort,
            parent=self.nodes.index(node.parent) if node.parent else None,
            resource_groups=[group],
            weight=node.weight,
            strict_fifo=node.strict,
            namespace_selector=pb.Selector(),
            preempt_within_queue=pb.PREEMPTION_LOWER_PRIORITY if node.evicts_lower else None,
            reclaim_within_cohort=pb.PREEMPTION_ANY if node.reclaims else None,
            preempt_while_borrowing=node.preempts_to_borrow,
        )

    def workload(self, job):
        time_ms = EPOCH_MS + 1000 * job.second
        shape = self.shapes.index(tuple(job.requests.items()))
        admission = None
        if job.runs_on:
            admission = pb.Admission(
                queue=self.nodes.index(job.queue),
                started_ms=time_ms,
                flavors=[self.flavors.index(job.runs_on)] * len(job.requests),
                **self.amounts(usage_of(job)),
            )
        return pb.Workload(
            name=job.name,
            uid=f"uid-{job.name}",
            queue=self.nodes.index(job.queue),
            priority=job.priority,
            created_ms=EPOCH_MS if job.runs_on else time_ms,
            pod_sets=[
                pb.PodSet(name="main", shape=shape, count=job.count, min_count=job.min_count)
            ],
            admission=admission,
        )


@pytest.mark.parametrize("profile", ["kueue", "kueue-fair"])
def test_protobuf_and_manifests_agree(client, tmp_path, profile):
    program = Program(tmp_path)
    for seed in range(30):
        cluster = random_cluster(seed)
        manifests = program.write("in.json", manifests_of(cluster))

        answer = client.call(
            "Schedule",
            snapshot=Producer(cluster, random.Random(seed)).snapshot,
            policy=pb.Policy(profile=profile),
            now_ms=EPOCH_MS + DAY_MS,
        )

        expected = program.json("schedule", "--profile", profile, manifests)
        assert MessageToDict(answer.decisions) == expected, seed
