"""Judges a history by docs/failures.md. It shares no logic with berth or with the model clusters.

Usage: checker.py HISTORY

Grants and evictions are judged over all entries that anybody read, the lost ones too. That is more
than is promised within one incarnation, and holds because every queue here is shared.
"""

import math
import re
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from history import (
    Audit,
    Commit,
    CursorRefused,
    Declined,
    Entry,
    History,
    LateRead,
    Page,
    Quota,
    Recounted,
    RedisReplaced,
    Replayed,
    Rested,
    Restored,
    Started,
    Stopped,
    Submitted,
    Survivors,
    Warned,
)


class Span(NamedTuple):
    """A job runs, or an entry's decision on it is live, from begin_ms until just before end_ms."""

    job: str
    begin_ms: int
    end_ms: float
    entry: Entry | None = None

    def covers(self, at_ms):
        return self.begin_ms <= at_ms < self.end_ms


def grouped(items, attribute):
    groups = defaultdict(list)
    for item in items:
        groups[getattr(item, attribute)].append(item)
    return groups


def named(entry):
    return f"entry {entry.sequence} of {entry.incarnation}"


def runs_in(history):
    stops = grouped(history.of(Stopped), "job")
    for job, starts in grouped(history.of(Started), "job").items():
        ends_ms = [stop.at_ms for stop in stops[job]] + [math.inf]
        for start, end_ms in zip(starts, ends_ms, strict=False):
            yield Span(job, start.at_ms, end_ms)


def decisions_in(history, subjects):
    """subjects(entry) gives pairs of a decision's job and the job that it acts on."""
    declined_ms = {(each.digest, each.job): each.at_ms for each in history.of(Declined)}
    for entry in sorted(history.entries().values(), key=lambda e: (e.committed_ms, e.sequence)):
        for job, subject in subjects(entry):
            end_ms = min(entry.valid_until_ms, declined_ms.get((entry.digest, job), math.inf))
            yield Span(subject, entry.committed_ms, end_ms, entry)


def grants_in(history):
    """A grant is live until it expires, is declined, or its job starts."""
    runs = grouped(runs_in(history), "job")
    for grant in decisions_in(history, lambda entry: [(job, job) for job in entry.grants]):
        starts_ms = [run.begin_ms for run in runs[grant.job] if run.begin_ms >= grant.begin_ms]
        yield grant._replace(end_ms=min([grant.end_ms, *starts_ms]))


def evictions_in(history):
    """An eviction is live until it expires, is declined, or the run that it meets is over."""

    def victims(entry):
        return [(job, victim) for job, names in entry.victims.items() for victim in names]

    runs = grouped(runs_in(history), "job")
    for eviction in decisions_in(history, victims):
        for run in runs[eviction.job]:
            if run.covers(eviction.begin_ms):
                yield eviction._replace(end_ms=min(eviction.end_ms, run.end_ms))


class Tree:
    """Kueue's arithmetic. A node shares its quota up to its lending limit, and keeps the rest."""

    def __init__(self, history):
        self.children = grouped(history.of(Quota), "parent")

    def overruns(self, usage):
        """usage is by queue."""
        found = []

        def shared_by(node):
            parts = [shared_by(child) for child in self.children[node.name]]
            quota = node.nominal + sum(lent for lent, _ in parts)
            used = usage[node.name] + sum(drawn for _, drawn in parts)
            may_borrow = node.borrowing_limit if node.parent else 0
            if may_borrow is not None and used > quota + may_borrow:
                found.append(f"{node.name} has {used} of at most {quota + may_borrow}")
            kept = 0 if node.lending_limit is None else max(0, quota - node.lending_limit)
            return quota - kept, max(0, used - kept)

        for root in self.children[""]:
            shared_by(root)
        return found


def overruns_by(history, spans):
    tree = Tree(history)
    jobs = {each.job: each for each in history.of(Submitted)}
    steps = [
        step
        for span in spans
        if span.begin_ms < span.end_ms
        for step in ((span.begin_ms, 1, span.job), (span.end_ms, -1, span.job))
    ]
    usage = Counter()
    for at_ms, sign, job in sorted(steps):
        usage[jobs[job].queue] += sign * jobs[job].gpus
        if sign > 0:
            yield from (f"with {job}, at {at_ms}, {each}" for each in tree.overruns(usage))


def grants_keep_to_limits(history):
    return overruns_by(history, [*runs_in(history), *grants_in(history)])


def what_runs_keeps_to_limits(history):
    return overruns_by(history, runs_in(history))


def repeats_in(spans):
    for job, decisions in grouped(spans, "job").items():
        for first, second in pairwise(decisions):
            if first.covers(second.begin_ms):
                yield f"{named(second.entry)} has {job} while {named(first.entry)} is live"


def one_grant_at_a_time(history):
    grants = list(grants_in(history))
    runs = grouped(runs_in(history), "job")
    yield from repeats_in(grants)
    for grant in grants:
        if any(run.begin_ms < grant.begin_ms < run.end_ms for run in runs[grant.job]):
            yield f"{named(grant.entry)} admits {grant.job}, which runs"


def one_eviction_at_a_time(history):
    return repeats_in(evictions_in(history))


def no_commit_without_a_lease(history):
    """A lease that has ended never comes back: the next has another epoch."""
    entries = grouped(history.entries().values(), "sequence")
    for calls in grouped(history.of(Commit), "request").values():
        call = next((each for each in calls if not each.refusal), None)
        if call is None or call.sequence is None:
            continue
        if call.lease_until_ms <= call.sent_ms:
            yield f"{call.pool} got to entry {call.sequence} after its lease had ended"
        for entry in entries[call.sequence]:
            is_its_entry = call.sent_ms < entry.committed_ms <= call.answered_ms
            if is_its_entry and entry.lease_epoch != call.lease_epoch:
                yield f"{named(entry)} is of epoch {entry.lease_epoch}, not {call.lease_epoch}"


def a_repeated_commit_counts_once(history):
    """Redis knows only a pool's last commit, and only until it is replaced."""
    of_pool = grouped(history.of(Commit), "pool")

    def was_overtaken(first, repeat):
        return any(
            other.request != first.request
            and other.sequence is not None
            and other.answered_ms >= first.sent_ms
            and other.sent_ms <= repeat.answered_ms
            for other in of_pool[first.pool]
        )

    for calls in grouped(history.of(Commit), "request").values():
        for first, repeat in pairwise(calls):
            if first.sequence is None or repeat.redis_run != first.redis_run:
                continue
            said = f"{first.pool} committed entry {first.sequence}, and its repeat"
            if repeat.sequence not in (None, first.sequence):
                yield f"{said} entry {repeat.sequence}"
            if repeat.refusal and not was_overtaken(first, repeat):
                yield f"{said} was refused: {repeat.refusal}"


def journal_in(history):
    entries = history.entries()
    return [entries[digest] for end in history.of(Survivors) for digest in end.digests]


def lost_entries(history):
    """None are known in a run that broke off."""
    if not history.of(Survivors):
        return []
    survivors = {entry.digest for entry in journal_in(history)}
    return [entry for entry in history.entries().values() if entry.digest not in survivors]


def cause_of_loss(history, entry):
    for each in history.of(RedisReplaced):
        if each.lossy_from_ms and each.lossy_from_ms <= entry.committed_ms <= each.ended_ms:
            return each
    return None


def quota_is_closed_while_lost_grants_last(history):
    granting = [entry for entry in history.entries().values() if entry.grants]
    for lost in (entry for entry in lost_entries(history) if entry.grants):
        for entry in granting:
            is_too_soon = lost.committed_ms <= entry.committed_ms < lost.valid_until_ms
            if is_too_soon and entry.incarnation != lost.incarnation:
                yield f"{named(entry)} grants quota while the lost {named(lost)} is valid"


def the_journal_is_whole(history):
    for position, entry in enumerate(journal_in(history), 1):
        if entry.sequence != position:
            yield f"{named(entry)} is in the place of entry {position}"
            break
    for entry in lost_entries(history):
        if cause_of_loss(history, entry) is None:
            yield f"{named(entry)} was read, and is gone though Redis kept its writes"
    for name, count in Counter(map(named, history.entries().values())).items():
        if count > 1:
            yield f"{count} different entries are each {name}"


def consumers_miss_nothing(history):
    for pool, entries in grouped(journal_in(history), "pool").items():
        pages = [page for page in history.of(Page) if page.pool == pool]
        read = {digest for page in pages for digest in page.digests}
        for entry in entries:
            if pool and entry.digest not in read:
                yield f"{pool} never got {named(entry)}"


def consumers_are_told_of_changes(history):
    for page in history.of(Page):
        if page.asked_incarnation not in ("", page.incarnation) and page.kept_through is None:
            yield f"{page.pool} was not told that {page.asked_incarnation} had ended"
    for name, entries in grouped(history.entries().values(), "incarnation").items():
        times_ms = [entry.committed_ms for entry in entries]
        for change in history.of(RedisReplaced):
            if min(times_ms) < change.began_ms and max(times_ms) > change.ended_ms:
                yield f"incarnation {name} went on after the {change.how} at {change.ended_ms}"


def consumers_are_told_what_was_lost(history):
    """Exactly that. A cursor may be refused only if all of its incarnation is lost."""
    known = {name for end in history.of(Survivors) for name in end.incarnations}
    refusals = history.of(CursorRefused)
    for each in refusals:
        if each.incarnation in known:
            yield f"{each.pool}'s cursor of {each.incarnation} was refused: {each.message}"

    told = {(each.pool, each.incarnation): 0 for each in refusals if each.incarnation not in known}
    for page in history.of(Page):
        if page.kept_through is not None:
            told[page.pool, page.asked_incarnation] = page.kept_through
    for entry in lost_entries(history):
        if entry.sequence <= told.get((entry.pool, entry.incarnation), math.inf):
            yield f"{entry.pool} was not told that {named(entry)} is lost"
    for entry in journal_in(history):
        if entry.sequence > told.get((entry.pool, entry.incarnation), math.inf):
            yield f"{entry.pool} was told that {named(entry)} is lost, and it is not"


def every_entry_replays(history):
    replays = history.of(Replayed)
    for each in replays:
        if each.error or each.verified < len(each.digests):
            yield f"{each.verified} of {len(each.digests)} entries were verified. {each.error}"
    covered = {digest for each in replays for digest in each.digests}
    for entry in journal_in(history):
        if entry.digest not in covered:
            yield f"{named(entry)} was never verified"


def late_reads_of_one_server(history):
    """While Redis is being replaced, two servers may have trimmed to different places."""
    changes = history.of(RedisReplaced)
    return [
        read
        for read in history.of(LateRead)
        if not any(c.began_ms <= read.ended_ms and read.began_ms <= c.ended_ms for c in changes)
    ]


def a_cursor_is_too_old_only_if_it_is(history):
    for read in late_reads_of_one_server(history):
        if read.is_too_old and (read.cursor is None or read.cursor >= read.trimmed_after):
            yield f"{read.cursor} is too old, though trimming is at {read.trimmed_after}"


def a_late_consumer_gets_no_gap(history):
    for read in history.of(LateRead):
        if read.damage:
            yield f"a read after {read.cursor} has damage: {read.damage}"
        if read.is_too_old or (read.cursor is None and not read.sequences):
            continue
        first = read.sequences[0] if read.cursor is None else read.cursor + 1
        if read.sequences != list(range(first, read.moved_to + 1)):
            yield f"a read from {read.cursor} to {read.moved_to} gave {read.sequences}"

    for read in late_reads_of_one_server(history):
        if read.sequences and read.sequences[0] <= read.trimmed_before:
            yield f"entry {read.sequences[0]} was read after it was trimmed"
        if read.cursor is None and read.sequences and read.sequences[0] > read.trimmed_after + 1:
            yield f"the oldest entry was given as {read.sequences[0]}, and older ones are kept"


def audits_find_no_damage(history):
    """They may fail, as Redis or their broker may go away."""
    for each in history.of(Audit):
        if each.status not in (0, 1) or re.search("damaged|differs|ledger has lost", each.output):
            yield f"{each.command} ended with status {each.status}: {each.output}"


def no_input_is_missed(history):
    for each in history.of(Warned):
        if re.search("input [0-9a-f]{64}|no longer stored|cannot trim", each.line):
            yield each.line


def uses_are_counted_exactly(history):
    return [each.error for each in history.of(Recounted) if each.error]


def an_export_restores_the_journal(history):
    for each in history.of(Restored):
        if each.error or each.verified < len(each.exported):
            yield f"{each.verified} of {len(each.exported)} entries were verified. {each.error}"
        if each.imported != each.exported:
            yield "the imported entries are not the exported ones"


def waiting_though_they_fit(history, at_ms):
    tree = Tree(history)
    gone = {stop.job for stop in history.of(Stopped) if stop.is_gone and stop.at_ms <= at_ms}
    running = {run.job for run in runs_in(history) if run.covers(at_ms)}
    jobs = [each for each in history.of(Submitted) if each.at_ms <= at_ms and each.job not in gone]
    usage = Counter()
    for each in jobs:
        usage[each.queue] += each.gpus if each.job in running else 0
    return [
        each.job
        for each in jobs
        if each.job not in running and not tree.overruns(usage + Counter({each.queue: each.gpus}))
    ]


def all_that_fits_is_admitted(history):
    for rest in history.of(Rested):
        for job in waiting_though_they_fit(history, rest.at_ms):
            yield f"{job} fits, and still waits at {rest.at_ms}"


CHECKS = (
    grants_keep_to_limits,
    what_runs_keeps_to_limits,
    one_grant_at_a_time,
    one_eviction_at_a_time,
    no_commit_without_a_lease,
    a_repeated_commit_counts_once,
    quota_is_closed_while_lost_grants_last,
    the_journal_is_whole,
    consumers_miss_nothing,
    consumers_are_told_of_changes,
    consumers_are_told_what_was_lost,
    every_entry_replays,
    a_cursor_is_too_old_only_if_it_is,
    a_late_consumer_gets_no_gap,
    audits_find_no_damage,
    no_input_is_missed,
    uses_are_counted_exactly,
    an_export_restores_the_journal,
    all_that_fits_is_admitted,
)


def violations(history):
    """{the name of a check that fails: what it found}"""
    findings = {check.__name__: list(check(history)) for check in CHECKS}
    return {name: found for name, found in findings.items() if found}


def describe(found):
    lines = [f"{name} fails {len(each)} times, first: {each[0]}" for name, each in found.items()]
    return "\n".join(lines) or f"All {len(CHECKS)} checks pass."


if __name__ == "__main__":
    found = violations(History.load(Path(sys.argv[1])))
    print(describe(found))
    sys.exit(1 if found else 0)
