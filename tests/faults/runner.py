"""One run: model clusters on one shared tree, faults, rests, and the checker's verdict.

Usage: runner.py FAULTS SEED FOLDER

The seed fixes the faults and their order. Timing is the machine's, so no two runs are the same.
"""

import re
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import checker
import tally
from accounts import check_accounts, named
from archive import EXPORT_EVERY_S, Archive, journal_of, run_berth, verify
from contract import now_ms
from deployment import Caller, Deployment
from faults import Faults
from history import History, Quota, Recounted, Rested, Restored, Survivors, Warned
from model_cluster import ModelCluster, idle_namespaces, summary_of
from processes import Site, key, until
from readers import AUDIT_EVERY_S, LATE_READ_EVERY_S, Auditor, Laggard
from shared_clusters import ANY, LOWER_PRIORITY, Node, declaration

POOLS = ("east", "north", "south", "west")
FAULTS_BETWEEN_RESTS = 100
# They take one pool's snapshots past 32 KiB, from where they are stored as changes.
IDLE_NAMESPACES = 540


def preempting(reclaim):
    return {"preempt_within_queue": LOWER_PRIORITY, "reclaim_within_cohort": reclaim}


TREE = (
    Node("all", 2, cohort=True),
    Node("research", 2, "all", cohort=True, borrowing_limit=3, lending_limit=8),
    Node("vision", 6, "research", borrowing_limit=4, lending_limit=4, settings=preempting(ANY)),
    Node("speech", 4, "research", settings=preempting(LOWER_PRIORITY)),
    Node("serving", 6, "all", lending_limit=5, settings=preempting(ANY)),
    Node("batch", 0, "all", borrowing_limit=10, settings=preempting(ANY)),
)


class Run:
    def __init__(self, site, history, seed):
        self.site = site
        self.history = history
        self.deployment = Deployment(site, history)
        self.caller = Caller(self.deployment)

        queues = declaration(*TREE)
        self.caller.call("ApplyQuota", declaration=queues)
        for node in TREE:
            limits = node.borrowing_limit, node.lending_limit
            history.add(Quota(node.name, node.parent, node.nominal, *limits))
        self.clusters = [
            ModelCluster(pool, queues, self.deployment, history, seed) for pool in POOLS
        ]
        self.clusters[0].ballast = idle_namespaces(IDLE_NAMESPACES)
        self.faults = Faults(self.deployment, self.clusters, history, seed)
        self.archive = Archive(self.deployment, history)
        # On a busy machine, entries could otherwise be trimmed before any export has them.
        self.set_clusters(must_wait=self.archive.is_behind)
        self.reader_loops = [
            (self.archive.take_export, EXPORT_EVERY_S),
            (Laggard(self.deployment, history, seed).read, LATE_READ_EVERY_S),
            (Auditor("verify", self.deployment, history, seed).audit, AUDIT_EVERY_S),
            (Auditor("export", self.deployment, history, seed).audit, AUDIT_EVERY_S),
        ]

    @contextmanager
    def clusters_running(self):
        is_over = threading.Event()

        def repeat(step, pause_s):
            while not is_over.wait(pause_s):
                step()

        loops = [loop for cluster in self.clusters for loop in cluster.loops()] + self.reader_loops
        with ThreadPoolExecutor(len(loops)) as threads:
            futures = [threads.submit(repeat, *loop) for loop in loops]
            try:
                yield
            finally:
                is_over.set()
                for future in futures:
                    future.result()

    def perform(self, fault_count):
        with self.clusters_running():
            self.faults.await_fresh("entry_ms", of=all)
            for done in range(0, fault_count, FAULTS_BETWEEN_RESTS):
                self.faults.strike(min(FAULTS_BETWEEN_RESTS, fault_count - done))
                self.await_variety()
                self.rest()
        self.record_survivors()
        self.record_warnings()
        self.record_counts()
        self.record_restoration()

    def await_variety(self):
        """Dice and timing decide what the clusters do, and a short run may need longer for it."""
        until(lambda: all(tally.of_clusters(self.history).values()), "the clusters have done all")
        until(lambda: all(tally.of_readers(self.history).values()), "the readers have met all")

    def set_clusters(self, **settings):
        for cluster in self.clusters:
            vars(cluster).update(settings)

    @contextmanager
    def standstill(self):
        """Gives a time that is after all that the clusters have done, and before all they will."""
        with ExitStack() as locks:
            for cluster in self.clusters:
                locks.enter_context(cluster.lock)
            yield now_ms()
            time.sleep(0.002)  # times are in whole milliseconds

    def await_rest(self, condition, what):
        """The checker gets to see the state even if the wait is in vain."""
        rest = Rested(0)

        def is_at_rest():
            with self.standstill() as rest.at_ms:
                return condition(rest.at_ms)

        try:
            until(is_at_rest, what)
        finally:
            self.history.add(rest)

    def rest(self):
        """Every pool must get its jobs through. Then small ones must fill the tree to the brim."""
        self.set_clusters(is_careless=False, jobs_arrive=False)
        self.await_rest(
            lambda _: not any(cluster.jobs for cluster in self.clusters), "all jobs have run"
        )

        self.set_clusters(jobs_finish=False)
        for cluster in self.clusters:
            cluster.submit_to_each_queue(count=4, gpus=1)
        self.await_rest(
            lambda at_ms: not checker.waiting_though_they_fit(self.history, at_ms),
            "nothing that waits fits",
        )

        for cluster in self.clusters:
            cluster.delete_all_jobs()
        self.set_clusters(is_careless=True, jobs_arrive=True, jobs_finish=True)

    def record_survivors(self):
        self.set_clusters(is_careless=False)
        for worker in self.deployment.workers:
            worker.stop()

        end = self.caller.call("GetStatus").end
        for cluster in self.clusters:
            until(lambda each=cluster: each.consume() or each.cursor == end, "it has read all")
        for broker in self.deployment.brokers:
            broker.stop()

        assert self.archive.take_export(), "the last export has failed"
        entries = self.archive.entries()
        assert entries[-1].sequence == end.sequence
        for event in [*entries, *self.archive.replays()]:
            self.history.add(event)

        earlier = [name.decode() for name in self.site.redis.hkeys(key("incarnations"))]
        self.history.add(Survivors([each.digest for each in entries], [*earlier, end.incarnation]))

    def record_warnings(self):
        for path in [
            *self.site.folder.glob("worker-*.err"),
            *self.site.folder.glob("broker-*.err"),
        ]:
            for line in path.read_text().splitlines():
                if re.search("warn|error", line, re.IGNORECASE):
                    self.history.add(Warned(line))

    def miscount(self):
        try:
            check_accounts(self.site.redis)
        except (AssertionError, KeyError):
            return traceback.format_exc()
        return ""

    def record_counts(self):
        redis = self.site.redis
        layouts = [redis.hget(name, "layout") or b"" for name in named(redis, "input").values()]
        self.history.add(
            Recounted(
                self.deployment.trimmed_through(),
                sum(layout.count(b" ") > 1 for layout in layouts),
                self.deployment.wiretap.pieces_read,
                self.miscount(),
            )
        )

    def record_restoration(self):
        """The new broker has the default retention, and so trims nothing."""
        path = self.archive.exports[-1]
        self.site.redis.flushall()
        client = self.site.start_broker()

        status, output = run_berth("journal", "import", "--server", self.site.url, path)
        verified, error = verify("--server", self.site.url) if status == 0 else (0, output)
        imported = client.call("ReadDecisions", limit=1000).entries
        self.history.add(
            Restored(
                [entry.digest for entry in journal_of(path)],
                [summary_of(entry).digest for entry in imported],
                verified,
                error or self.miscount(),
            )
        )


def run(folder, fault_count, seed):
    """Returns what was exercised. Fails on a violation, even in a run that could not finish."""
    history = History()
    try:
        with Site(folder) as site:
            Run(site, history, seed).perform(fault_count)
    finally:
        history.save(folder / "history.jsonl")
        found = checker.violations(history)
        assert not found, checker.describe(found)
    return tally.of_run(history)


if __name__ == "__main__":
    began = time.monotonic()
    exercised = run(Path(sys.argv[3]).resolve(), int(sys.argv[1]), int(sys.argv[2]))
    for name, count in exercised.items():
        print(f"{count:8,}  {name.replace('_', ' ')}")
    print(f"All {len(checker.CHECKS)} checks pass, after {time.monotonic() - began:.0f} s.")
