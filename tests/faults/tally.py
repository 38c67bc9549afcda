"""Counts what a run has exercised, since one in which nothing happens breaks no guarantee."""

from collections import Counter

from checker import cause_of_loss, grouped, late_reads_of_one_server, lost_entries
from history import Audit, Commit, Fault, Quirk, Recounted, RedisReplaced, Restored


def of_clusters(history):
    entries = history.entries().values()
    evictions = [(job, len(names)) for entry in entries for job, names in entry.victims.items()]
    quirks = Counter(each.name for each in history.of(Quirk))
    return {
        "entries": len(entries),
        "grants": sum(len(entry.grants) for entry in entries),
        "evictions for preemptors": sum(count for job, count in evictions if job),
        "evictions for claims": sum(count for job, count in evictions if not job),
        "snapshots overtaken": quirks["overtaken"],
        "decisions applied late": quirks["late"],
        "decisions applied twice": quirks["twice"],
        "decisions dropped": quirks["dropped"],
        "decisions declined": quirks["declined"],
    }


def of_commits(history):
    commits = history.of(Commit)
    repeated = [calls for calls in grouped(commits, "request").values() if len(calls) > 1]

    def refused(cause):
        return sum(cause in commit.refusal for commit in commits)

    return {
        "commits refused at a limit": refused("has taken the quota"),
        "commits refused for their lease": refused("lease is lost"),
        "commits refused for their incarnation": refused("has restarted or failed over"),
        "commits repeated after a cut": sum(calls[0].reply_was_cut for calls in repeated),
    }


def of_losses(history):
    """Only entries that a consumer had read count as lost."""
    lost = lost_entries(history)
    causes = [cause_of_loss(history, entry) for entry in lost]
    lossy = [each.how for each in history.of(RedisReplaced) if each in causes]
    return {
        "restarts that lost entries": lossy.count("restart"),
        "failovers that lost entries": lossy.count("failover"),
        "entries lost": len(lost),
        "grants lost": sum(len(entry.grants) for entry in lost),
    }


def of_readers(history):
    reads = late_reads_of_one_server(history)
    overtaken, beside_trimming = Counter(), Counter()
    for each in history.of(Audit):
        was_overtaken = "before they could be read" in each.output
        overtaken[each.command] += was_overtaken
        got_far = was_overtaken or each.status == 0
        beside_trimming[each.command] += each.was_trimmed_meanwhile and got_far
    return {
        "late reads answered": sum(bool(read.sequences) for read in reads),
        "cursors told that they are too old": sum(read.is_too_old for read in reads),
        "verifications beside trimming": beside_trimming["verify"],
        "exports beside trimming": beside_trimming["export"],
        "verifications overtaken by trimming": overtaken["verify"],
        "exports overtaken by trimming": overtaken["export"],
    }


def of_storage(history):
    [recounted], [restored] = history.of(Recounted), history.of(Restored)
    return {
        "entries trimmed": recounted.trimmed_through,
        "pieces read by workers": recounted.pieces_read_by_workers,
        "inputs kept as changes at the end": recounted.layered_inputs,
        "entries imported and verified": restored.verified,
    }


def of_run(history):
    faults = Counter(sorted(each.name for each in history.of(Fault)))
    parts = (of_clusters, of_commits, of_losses, of_readers, of_storage)
    return dict(faults) | {name: count for part in parts for name, count in part(history).items()}
