"""Random quota trees, and model clusters that share them and do as they are told, a little late."""

from collections import Counter
from dataclasses import dataclass, field

from contract import pb

FLAVORS = ["a100", "h100"]
RESOURCES = ["nvidia.com/gpu", "cpu"]


def random_node(dice, name, cohorts, flavors, resources):
    group = pb.ResourceGroup(resources=resources, flavors=flavors)
    is_cohort = name.startswith("c")
    for flavor in flavors:
        for resource in resources:
            nominal = dice.choice([0, 0, 2] if is_cohort else [0, 3, 5, 8])
            quota = group.quotas.add(flavor=flavor, resource=resource, nominal=nominal)
            if cohorts and dice.random() < 0.2:
                quota.borrowing_limit = dice.randint(0, 6)
            if cohorts and dice.random() < 0.2:
                quota.lending_limit = dice.randint(0, nominal)
    parent = dice.randrange(cohorts) if cohorts else None
    return pb.Queue(name=name, cohort=is_cohort, parent=parent, resource_groups=[group])


def random_tree(dice):
    flavors, resources = range(dice.randint(1, 2)), range(dice.randint(1, 2))
    tree = pb.Snapshot(
        dialect="kueue", resources=RESOURCES, flavors=[pb.Flavor(name=name) for name in FLAVORS]
    )
    cohorts = dice.randint(1, 3)
    for i in range(cohorts):
        tree.queues.append(random_node(dice, f"c{i}", i, flavors, resources))
    for i in range(dice.randint(2, 6)):
        queue = random_node(dice, f"q{i}", cohorts, flavors, resources)
        queue.namespace_selector.SetInParent()
        queue.strict_fifo = dice.random() < 0.2
        queue.preempt_within_queue = dice.choice([0, pb.PREEMPTION_LOWER_PRIORITY])
        queue.reclaim_within_cohort = dice.choice(
            [0, pb.PREEMPTION_LOWER_PRIORITY, pb.PREEMPTION_ANY, pb.PREEMPTION_ANY]
        )
        queue.preempt_while_borrowing = bool(queue.reclaim_within_cohort) and dice.random() < 0.1
        queue.preempt_before_trying_next = dice.random() < 0.2
        queue.try_next_before_borrowing = dice.random() < 0.2
        tree.queues.append(queue)
    return tree


def nodes_past_limits(tree, used):
    """used is {(queue's index, flavor, resource): amount}. Children come after their parents."""
    past = []
    for cell in {key[1:] for key in used}:
        totals, usage = Counter(), Counter()
        for index, node in reversed(list(enumerate(tree.queues))):
            [quota] = [q for q in node.resource_groups[0].quotas if (q.flavor, q.resource) == cell]
            total = totals[index] + quota.nominal
            amount = usage[index] + used[index, *cell]
            kept = max(0, total - quota.lending_limit) if quota.HasField("lending_limit") else 0
            if node.HasField("parent"):
                totals[node.parent] += total - kept
                usage[node.parent] += max(0, amount - kept)
            has_limit = quota.HasField("borrowing_limit") or not node.HasField("parent")
            if has_limit and amount > total + quota.borrowing_limit:
                past.append(node.name)
    return past


@dataclass
class Job:
    name: str
    queue: int
    priority: int
    pod_sets: list  # of (count, the amount of each resource)
    is_elastic: bool
    usage: list = field(default_factory=list)  # while it runs
    started_ms: int = 0
    is_leaving: bool = False


class Cluster:
    def __init__(self, name, tree):
        self.name = name
        self.tree = tree
        self.jobs = {}
        self.arrivals = 0

    def add_job(self, dice):
        queue = dice.choice([i for i, node in enumerate(self.tree.queues) if not node.cohort])
        resources = self.tree.queues[queue].resource_groups[0].resources
        pod_sets = [
            (dice.randint(1, 2), [dice.choice([1, 1, 2, 3, 4]) for _ in resources])
            for _ in range(dice.choice([1, 1, 1, 2]))
        ]
        self.arrivals += 1
        name = f"{self.name}-{self.arrivals}"
        self.jobs[f"ml/{name}"] = Job(name, queue, dice.randrange(3), pod_sets, dice.random() < 0.2)

    def snapshot(self):
        result = pb.Snapshot(namespaces=[pb.Namespace(name="ml")])
        result.MergeFrom(self.tree)
        for age, job in enumerate(self.jobs.values(), 1):
            workload = result.workloads.add(
                name=job.name, uid=job.name, queue=job.queue, priority=job.priority, created_ms=age
            )
            for i, (count, amounts) in enumerate(job.pod_sets):
                workload.pod_sets.add(name=f"set-{i}", count=count, shape=len(result.shapes))
                result.shapes.add(resources=range(len(amounts)), amounts=amounts)
            if job.is_elastic:
                workload.pod_sets[0].min_count = 1
            for flavor, resource, amount in job.usage:
                workload.admission.MergeFrom(
                    pb.Admission(
                        queue=job.queue,
                        started_ms=job.started_ms,
                        evicted=job.is_leaving,
                        flavors=[flavor],
                        resources=[resource],
                        amounts=[amount],
                    )
                )
        return result

    def apply(self, entry):
        """Returns how many jobs it has started or told to stop."""
        decisions = entry.decisions.decisions
        admissions = [each for each in decisions if each.verdict == pb.VERDICT_ADMIT]
        targets = [*entry.decisions.evictions, *(t for each in decisions for t in each.targets)]
        for target in targets:
            job = self.jobs[target.workload]
            assert job.usage, f"{job.name} is evicted, and does not run"
            assert not job.is_leaving, f"{job.name} is evicted twice"
            job.is_leaving = True
        for decision in admissions:
            job = self.jobs[decision.workload]
            assert not job.usage, f"{job.name} is admitted twice"
            job.started_ms = entry.sequence
            job.usage = [
                (FLAVORS.index(each.flavor), RESOURCES.index(each.resource), each.amount)
                for each in decision.usage
            ]
        return len(admissions) + len(targets)

    def advance(self, dice):
        """Some victims stop, and are pending again."""
        for job in self.jobs.values():
            if job.is_leaving and dice.random() < 0.6:
                job.usage, job.is_leaving = [], False

    def is_busy(self):
        return any(job.is_leaving for job in self.jobs.values())

    def waiting_jobs(self):
        return [job for job in self.jobs.values() if not job.usage]

    def used(self):
        used = Counter()
        for job in self.jobs.values():
            for flavor, resource, amount in job.usage:
                used[job.queue, flavor, resource] += amount
        return used
