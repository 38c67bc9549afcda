"""A cluster with a careless producer and a slow executor, which checks each decision that it gets.

Reads lag and overtake each other. Decisions are carried out late, out of order, or never.
"""

import random
import time
from collections import Counter
from dataclasses import dataclass, field

from clusters import GPU, Job, snapshot
from contract import now_ms, pb

FLAVORS = ("a100", "h100")
QUEUES = ("research", "serving")
NOMINAL = 4  # of each queue in each flavor
MOST_JOBS = 14
MOST_OVERTAKERS = 14  # a read that 16 snapshots have overtaken may not be decided
MOST_READS = 4


@dataclass
class Task(Job):
    queue: int = 0


@dataclass
class Order:
    """A decision that the executor may still carry out."""

    entry: pb.Entry
    decision: pb.Decision
    victims: set = field(default_factory=set)

    @property
    def name(self):
        return self.decision.workload.removeprefix("ml/")

    @property
    def is_grant(self):
        return self.decision.verdict == pb.VERDICT_ADMIT

    @property
    def flavor(self):
        return FLAVORS.index(self.decision.pod_sets[0].flavors[GPU])


def cohort_snapshot(tasks):
    result = snapshot(*tasks, quota=NOMINAL, flavors=FLAVORS)
    result.queues[0].parent = len(QUEUES)
    result.queues[0].reclaim_within_cohort = pb.PREEMPTION_ANY
    result.queues.append(result.queues[0])
    result.queues[1].name = QUEUES[1]
    result.queues.add(name="all", cohort=True)
    for task, workload in zip(tasks, result.workloads, strict=True):
        workload.queue = task.queue
        if task.running:
            workload.admission.queue = task.queue
    return result


class Simulation:
    policy = None

    def __init__(self, client, pool, seed):
        self.client = client
        self.pool = pool
        self.dice = random.Random(seed)
        self.tasks = {}
        self.reads = []  # (taken_at_ms, snapshot)
        self.overtakers = Counter()  # by taken_at_ms
        self.orders = []
        self.cursor = client.status().end
        self.counts = Counter()

    def run(self, steps):
        weights = {
            self.submit: 3,
            self.finish: 1,
            self.stop: 3,
            self.read: 8,
            self.publish: 4,
            self.execute: 5,
        }
        for action in self.dice.choices(list(weights), weights.values(), k=steps):
            action()

    def take(self, items):
        return items.pop(self.dice.randrange(len(items)))

    def new_name(self):
        self.counts["submitted"] += 1
        return f"job-{self.counts['submitted']}"

    def state(self):
        return cohort_snapshot(list(self.tasks.values()))

    def submit(self):
        if len(self.tasks) < MOST_JOBS:
            name = self.new_name()
            gpus, priority = self.dice.randint(1, 4), self.dice.randint(0, 3)
            self.tasks[name] = Task(name, gpus, priority, queue=self.dice.randrange(len(QUEUES)))

    def finish(self):
        if running := [task for task in self.tasks.values() if task.running]:
            task = self.take(running)
            self.requeue(task)
            del self.tasks[task.name]

    def stop(self):
        if terminating := [task for task in self.tasks.values() if task.evicted]:
            self.requeue(self.take(terminating))

    def requeue(self, task):
        task.running = task.evicted = False
        for order in self.orders:
            order.victims.discard(task.name)

    def read(self):
        if len(self.reads) < MOST_READS:
            time.sleep(0.002)  # times are in whole milliseconds
            self.reads.append((now_ms(), self.state()))

    def publish(self):
        if not self.reads:
            return
        # Mostly the newest, so that the others grow old.
        newest_first = self.dice.random() < 0.8
        if self.overtakers[self.reads[0][0]] >= MOST_OVERTAKERS - len(self.reads):
            taken_at_ms, state = self.reads.pop(0)
        else:
            taken_at_ms, state = self.reads.pop() if newest_first else self.take(self.reads)
        self.overtakers.update(other for other, _ in self.reads)
        self.counts["overtaking"] += any(other < taken_at_ms for other, _ in self.reads)
        receipt = self.client.publish(state, self.pool, taken_at_ms=taken_at_ms, policy=self.policy)
        if self.dice.random() < 0.8:
            self.client.await_entry(receipt, self.pool)

        page = self.client.call("ReadDecisions", cursor=self.cursor, pool=self.pool)
        self.cursor = page.cursor
        for entry in page.entries:
            self.orders = [
                order for order in self.orders if order.entry.valid_until_ms >= entry.committed_ms
            ]
            for decision in entry.decisions.decisions:
                if decision.verdict != pb.VERDICT_WAIT:
                    self.accept(entry, decision)

    def accept(self, entry, decision):
        order = Order(entry, decision)
        if order.is_grant:
            self.accept_grant(order)
        else:
            self.accept_evictions(order)

    def accept_grant(self, order):
        grants = [other for other in self.orders if other.is_grant]
        running = [task for task in self.tasks.values() if task.running]
        assert order.name not in {each.name for each in grants + running}, "granted twice"

        used = sum(task.gpus for task in running if task.flavor == order.flavor)
        for grant in [*grants, order]:
            used += grant.decision.usage[0].amount if grant.flavor == order.flavor else 0
        assert used <= NOMINAL * len(QUEUES), f"entry {order.entry.sequence} is over the quota"
        self.orders.append(order)
        self.counts["grants"] += 1

    def accept_evictions(self, order):
        for target in order.decision.targets:
            task = self.tasks.get(target.workload.removeprefix("ml/"))
            if task and task.running and not target.already_evicted:
                assert all(task.name not in other.victims for other in self.orders), "evicted twice"
                order.victims.add(task.name)
                self.counts["evictions"] += 1
        self.orders.append(order)

    def execute(self):
        if not self.orders:
            return
        order = self.take(self.orders)
        fate = self.dice.choices(["done", "DECLINED", "FAILED", "lost"], [40, 4, 1, 1])[0]
        if now_ms() > order.entry.valid_until_ms:
            fate = "lost"
        self.counts[fate] += 1

        if fate == "done":
            self.carry_out(order)
        elif fate != "lost":
            outcome = pb.Outcome(
                workload=order.decision.workload,
                uid=order.decision.uid,
                kind=f"OUTCOME_KIND_{fate}",
            )
            self.client.call("ReportOutcome", sequence=order.entry.sequence, outcomes=[outcome])

    def carry_out(self, order):
        if order.is_grant and order.name in self.tasks:
            self.tasks[order.name].running = True
            self.tasks[order.name].flavor = order.flavor
        for name in order.victims:
            self.tasks[name].evicted = True
