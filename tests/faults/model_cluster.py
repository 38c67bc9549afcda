"""A cluster whose producer and executor are as careless as docs/executor.md allows.

It knows nothing of quota: it starts and evicts whatever it is told to, and records that it did.
"""

import hashlib
import itertools
import random
import threading
from dataclasses import dataclass

from contract import NOT_FOUND, OUT_OF_RANGE, Refused, now_ms, pb
from deployment import VALIDITY_MS, Caller
from history import CursorRefused, Declined, Entry, Page, Quirk, Started, Stopped, Submitted
from shared_clusters import Work, state

MOST_WAITING = 4  # beyond that, each arrival has one of them deleted
ARRIVALS_PER_TICK = 0.1
TICK_S = 0.02
READ_EVERY_S = 0.1


def job_of(decision):
    return decision.workload.removeprefix("ml/")


def idle_namespaces(count):
    """Names that compress badly, and that stay the same from one snapshot to the next."""
    names = (hashlib.sha256(str(number).encode()).hexdigest()[:60] for number in range(count))
    return [pb.Namespace(name=name) for name in names]


def summary_of(entry):
    def victims(targets):
        return [job_of(target) for target in targets if not target.already_evicted]

    decisions = entry.decisions.decisions
    targets = {job_of(each): each.targets for each in decisions} | {"": entry.decisions.evictions}
    return Entry(
        hashlib.sha256(entry.SerializeToString(deterministic=True)).hexdigest()[:16],
        entry.incarnation,
        entry.sequence,
        entry.pool,
        entry.committed_ms,
        entry.valid_until_ms,
        entry.lease_epoch,
        grants=[job_of(each) for each in decisions if each.verdict == pb.VERDICT_ADMIT],
        victims={job: victims(each) for job, each in targets.items() if victims(each)},
    )


@dataclass
class Job(Work):
    stops_ms: int = 0


@dataclass
class Order:
    """An entry's decision on a job, or with "" its evictions for claims."""

    entry: Entry
    job: str
    due_ms: int

    @property
    def name(self):
        return self.entry.digest, self.job


class ModelCluster:
    def __init__(self, pool, queues, deployment, history, seed):
        self.pool = pool
        self.queues = queues
        self.queue_names = [each.name for each in queues.queues if not each.cohort]
        self.history = history
        self.dice = random.Random(f"{seed} {pool}")
        self.serials = itertools.count(1)

        # The run sets these.
        self.is_careless = True
        self.jobs_arrive = True
        self.jobs_finish = True
        self.must_wait = lambda: False  # with its next snapshot
        self.ballast = []  # further namespaces

        # For the faults to wait on.
        self.published_ms = 0  # when the last snapshot that a broker accepted was taken
        self.entry_ms = 0  # when the last entry that was read was committed
        self.grant_ms = 0  # the same, of the entries with a grant

        self.lock = threading.Lock()  # for the next four
        self.jobs = {}
        self.orders = []
        self.obeyed = set()
        self.declined = set()

        self.reads = []  # (when to publish, taken_at_ms, snapshot)
        self.cursor = None
        self.producer = Caller(deployment, self.dice.randrange(2))
        self.consumer = Caller(deployment, self.dice.randrange(2))

    def loops(self):
        """Each step is for a thread of its own to repeat, with that pause."""
        return [(self.live, TICK_S), (self.produce, READ_EVERY_S), (self.consume, TICK_S)]

    def slips(self, chance):
        return self.is_careless and self.dice.random() < chance

    # The cluster

    def live(self):
        with self.lock:
            at_ms = now_ms()
            for job in list(self.jobs.values()):
                if job.running and job.stops_ms <= at_ms and (job.evicted or self.jobs_finish):
                    self.stop(job, is_gone=not job.evicted)
            if self.jobs_arrive and self.dice.random() < ARRIVALS_PER_TICK:
                self.submit(self.dice.choice(self.queue_names), self.dice.randint(1, 3))
                waiting = [job for job in self.jobs.values() if not job.running]
                if len(waiting) > MOST_WAITING:
                    self.stop(self.dice.choice(waiting), is_gone=True)

            due = [order for order in self.orders if order.due_ms <= at_ms]
            self.orders = [order for order in self.orders if order.due_ms > at_ms]
            for order in due:
                self.carry_out(order)

    def submit(self, queue, gpus):
        name = f"{self.pool}-{next(self.serials)}"
        self.jobs[name] = Job(name, queue, gpus, priority=self.dice.randint(0, 9))
        self.history.add(Submitted(name, queue, gpus, now_ms()))

    def submit_to_each_queue(self, count, gpus):
        with self.lock:
            for queue in self.queue_names * count:
                self.submit(queue, gpus)

    def stop(self, job, is_gone):
        job.running = job.evicted = False
        if is_gone:
            del self.jobs[job.name]
        self.history.add(Stopped(job.name, now_ms(), is_gone))

    def delete_all_jobs(self):
        with self.lock:
            for job in list(self.jobs.values()):
                self.stop(job, is_gone=True)

    # The producer

    def produce(self):
        if self.must_wait():
            return
        with self.lock:
            taken_at_ms = now_ms()
            snapshot = state(self.queues, *self.jobs.values())
        snapshot.namespaces.extend(self.ballast)
        delay_ms = self.dice.randint(0, 2 * VALIDITY_MS) if self.slips(0.15) else 0
        self.reads.append((taken_at_ms + delay_ms, taken_at_ms, snapshot))

        due = [read for read in self.reads if read[0] <= taken_at_ms]
        self.reads = [read for read in self.reads if read[0] > taken_at_ms]
        if due:
            self.publish(*due[0][1:])

    def publish(self, taken_at_ms, snapshot):
        self.producer.call(
            "PublishSnapshot",
            idempotency_key=f"{self.pool} {taken_at_ms}",
            pool=self.pool,
            snapshot=snapshot,
            taken_at_ms=taken_at_ms,
        )
        if taken_at_ms < self.published_ms:
            self.history.add(Quirk("overtaken"))
        self.published_ms = taken_at_ms

    # The executor

    def consume(self):
        if self.slips(0.1):
            self.consumer.move_on()
        asked = self.cursor.incarnation if self.cursor else ""
        try:
            page = self.consumer.call(
                "ReadDecisions", cursor=self.cursor, pool=self.pool, wait_ms=200
            )
        except Refused as refusal:
            if refusal.code != OUT_OF_RANGE:
                raise
            self.history.add(CursorRefused(self.pool, asked, refusal.message))
            self.disown_after(0)
            self.cursor = None
            return

        entries = [summary_of(entry) for entry in page.entries]
        event = Page(self.pool, asked, page.cursor.incarnation)
        if page.HasField("incarnation_change"):
            event.kept_through = page.incarnation_change.kept_through
            self.disown_after(event.kept_through)
        for entry in entries:
            event.digests.append(entry.digest)
            self.history.add(entry)
        if entries or event.incarnation != asked:
            self.history.add(event)

        for entry in entries:
            self.accept(entry)
        # It may crash before it has stored the cursor, and then reads the same again.
        if event.incarnation != asked or not self.slips(0.2):
            self.cursor = page.cursor

    def disown_after(self, sequence):
        with self.lock:
            self.orders = [order for order in self.orders if order.entry.sequence <= sequence]

    def accept(self, entry):
        self.entry_ms = entry.committed_ms
        if entry.grants:
            self.grant_ms = entry.committed_ms
        for job in [*entry.grants, *entry.victims]:
            order = Order(entry, job, now_ms())
            if self.slips(0.07):
                self.history.add(Quirk("dropped"))
            elif self.slips(0.07):
                self.decline(order)
            else:
                if self.slips(0.3):
                    order.due_ms += self.dice.randint(0, VALIDITY_MS)
                with self.lock:
                    self.orders.append(order)

    def decline(self, order):
        with self.lock:
            if order.name in self.obeyed or order.name in self.declined:
                return
            self.declined.add(order.name)
        self.history.add(Declined(*order.name, now_ms()))
        self.history.add(Quirk("declined"))

        outcome = pb.Outcome(kind=pb.OUTCOME_KIND_DECLINED)
        if order.job:
            outcome.workload, outcome.uid = f"ml/{order.job}", f"uid-{order.job}"
        try:
            self.consumer.attempt(
                "ReportOutcome",
                sequence=order.entry.sequence,
                incarnation=order.entry.incarnation,
                outcomes=[outcome],
            )
        except Refused as refusal:
            is_trimmed = refusal.code == OUT_OF_RANGE and order.entry.valid_until_ms < now_ms()
            if refusal.code != NOT_FOUND and not is_trimmed:  # Redis may have lost the entry
                raise

    def carry_out(self, order):
        at_ms = now_ms()
        if at_ms >= order.entry.valid_until_ms or order.name in self.declined:
            return
        if at_ms > order.entry.valid_until_ms - VALIDITY_MS // 2:
            self.history.add(Quirk("late"))
        is_repeat = order.name in self.obeyed
        if is_repeat:
            self.history.add(Quirk("twice"))
        self.obeyed.add(order.name)

        # One grant is good for one run, even if that is over by the time of the repeat.
        job = self.jobs.get(order.job)
        if order.job in order.entry.grants and job and not job.running and not is_repeat:
            job.running = True
            job.stops_ms = at_ms + self.dice.randint(50, 1500)
            self.history.add(Started(job.name, at_ms))
        for victim in map(self.jobs.get, order.entry.victims.get(order.job, [])):
            if victim and victim.running and not victim.evicted:
                victim.evicted = True
                victim.stops_ms = at_ms + self.dice.randint(0, 1200 if self.slips(0.1) else 150)
