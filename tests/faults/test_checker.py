"""Each check must fail on a history that has been doctored for it, and pass on the sound one."""

from dataclasses import replace

import checker
import pytest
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


def entry(digest, incarnation, sequence, at_ms, **decisions):
    return Entry(digest, incarnation, sequence, "east", at_ms, at_ms + 100, 1, **decisions)


def sound_events():
    """`a` runs and is evicted for `b`, whose first grant Redis loses. `c` fits beside neither."""
    commit = Commit("request", "east", "run", 1, 50, sent_ms=9, answered_ms=11, sequence=1)
    return {
        "root": Quota("all", "", 0),
        "guest": Quota("guest", "all", 0),
        "owner": Quota("owner", "all", 4),
        "a": Submitted("a", "guest", 3, 0),
        "b": Submitted("b", "owner", 3, 0),
        "c": Submitted("c", "guest", 2, 0),
        "commit": replace(commit, reply_was_cut=True),
        "repeat": replace(commit, sent_ms=12, answered_ms=13),
        "grant": entry("grant", "old", 1, 10, grants=["a"]),
        "a starts": Started("a", 20),
        "eviction": entry("eviction", "old", 2, 200, victims={"b": ["a"]}),
        "a stops": Stopped("a", 400, is_gone=False),
        "lost": entry("lost", "old", 3, 500, grants=["b"]),
        "first page": Page("east", "", "old", ["grant", "eviction", "lost"]),
        "failover": RedisReplaced("failover", 450, 550, lossy_from_ms=450),
        "regrant": entry("regrant", "new", 3, 700, grants=["b"]),
        "second page": Page("east", "old", "new", ["regrant"], kept_through=2),
        "b starts": Started("b", 710),
        "rest": Rested(1000),
        "end": Survivors(["grant", "eviction", "regrant"], ["old", "new"]),
        "first export": Replayed(["grant", "eviction", "lost"], 3),
        "second export": Replayed(["eviction", "regrant"], 2),
        "late read": LateRead(1, 800, 810, 1, 2, sequences=[2, 3], moved_to=3),
        "too late": LateRead(1, 900, 910, 1, 2, is_too_old=True),
        "audit": Audit("verify", 1, "berth: Redis has lost the entries after 2 while...", True),
        "warning": Warned("pool east, generation 3: not committed: the lease is lost"),
        "counts": Recounted(1, 1, 1),
        "import": Restored(["eviction", "regrant"], ["eviction", "regrant"], 2),
    }


def changed(name, **fields):
    return {name: replace(sound_events()[name], **fields)}


def also_read(at_ms, **decisions):
    """One more entry of the new incarnation."""
    survivors = [*sound_events()["end"].digests, "more"]
    return {
        "more": entry("more", "new", 4, at_ms, **decisions),
        **changed("second page", digests=["regrant", "more"]),
        **changed("end", digests=survivors),
        **changed("second export", digests=survivors, verified=4),
    }


def evicted_again(at_ms):
    """By the entry that is lost."""
    return {
        "lost": entry("lost", "old", 3, at_ms, victims={"": ["a"]}),
        **changed("failover", lossy_from_ms=at_ms),
    }


def failing_checks(changes):
    events = (sound_events() | changes).values()
    return set(checker.violations(History(event for event in events if event)))


REFUSED_REPEAT = changed("repeat", sequence=None, refusal="ABORTED")

DOCTORED = {
    "grants_keep_to_limits": {
        "a grant beside a run": also_read(800, grants=["c"]),
        "two grants of which neither starts": changed("lost", grants=["b", "c"]),
        "a borrowing limit": changed("guest", borrowing_limit=2),
        "a lending limit": changed("owner", lending_limit=2),
    },
    "what_runs_keeps_to_limits": {"two runs at once": {"c starts": Started("c", 900)}},
    "one_grant_at_a_time": {
        "while the first is live": also_read(705, grants=["b"]),
        "while the job runs": also_read(900, grants=["b"]),
    },
    "one_eviction_at_a_time": {"for a claim too": evicted_again(250)},
    "no_commit_without_a_lease": {
        "it has run out": changed("commit", lease_until_ms=9),
        "another has it": changed("commit", lease_epoch=2),
    },
    "a_repeated_commit_counts_once": {
        "it is refused": REFUSED_REPEAT,
        "it makes another entry": changed("repeat", sequence=2),
    },
    "quota_is_closed_while_lost_grants_last": {
        "it opens early": changed("lost", valid_until_ms=701),
    },
    "the_journal_is_whole": {
        "a gap": changed("regrant", sequence=4),
        "a loss with no cause": changed("failover", lossy_from_ms=None),
        "two entries of one name": changed("regrant", incarnation="old"),
    },
    "consumers_miss_nothing": {"an entry is skipped": changed("second page", digests=[])},
    "consumers_are_told_of_changes": {
        "no word of it": changed("second page", kept_through=None),
        "no new incarnation": changed("regrant", incarnation="old"),
    },
    "consumers_are_told_what_was_lost": {
        "too little": changed("second page", kept_through=3),
        "too much": changed("second page", kept_through=1),
        "a good cursor is refused": {"refusal": CursorRefused("east", "new", "unknown")},
    },
    "every_entry_replays": {
        "one differs": changed("second export", error="entry 2 is damaged"),
        "one is left out": changed("second export", verified=1),
        "one is in no export": changed("first export", digests=["lost"]),
    },
    "a_cursor_is_too_old_only_if_it_is": {
        "the next entry is kept": changed("too late", cursor=2),
        "there is no cursor": changed("too late", cursor=None),
    },
    "a_late_consumer_gets_no_gap": {
        "it is moved past what was trimmed": changed("late read", cursor=0),
        "it is moved, and gets nothing": changed("late read", sequences=[]),
        "a gap within the page": changed("late read", sequences=[2, 4], moved_to=4),
        "damage": changed("late read", damage="it is missing from the journal"),
        "it is not told": changed("late read", trimmed_before=2),
        "it starts past the oldest": changed("late read", cursor=None, sequences=[4], moved_to=4),
    },
    "audits_find_no_damage": {
        "in a verification": changed("audit", output="entry 2 is damaged: its Snapshot: ..."),
        "in an export": changed("audit", status=0, output="warning: the ledger has lost 1 of its"),
        "a crash": changed("audit", status=-6),
    },
    "no_input_is_missed": {
        "before deciding": changed("warning", line=f"input {'a' * 64}: it is not stored"),
        "at the commit": changed("warning", line="its policy is no longer stored"),
    },
    "uses_are_counted_exactly": {"a count is off": changed("counts", error="AssertionError")},
    "an_export_restores_the_journal": {
        "the import is refused": changed("import", error="the ledger is in use"),
        "an entry is not verified": changed("import", verified=1),
        "an entry has changed": changed("import", imported=["eviction", "lost"]),
    },
    "all_that_fits_is_admitted": {"a small job waits": changed("c", gpus=1)},
}

SOUND = {
    "as it is": {},
    "an eviction is made again after it has expired": evicted_again(300),
    "an eviction is made again after it was declined": {
        "report": Declined("eviction", "b", 240),
        **evicted_again(250),
    },
    "a repeat is refused by another server": {
        "repeat": replace(REFUSED_REPEAT["repeat"], redis_run="other")
    },
    "a repeat is refused after the pool's next commit": {
        "next": Commit("other", "east", "run", 1, 50, sent_ms=11, answered_ms=12, sequence=2),
        **REFUSED_REPEAT,
    },
    "a former primary has trimmed further": changed("too late", cursor=2, began_ms=500),
    "a reader with no cursor gets the oldest": changed("late read", cursor=None),
    "the cursor of a lost incarnation is refused": {"refusal": CursorRefused("east", "gone", "")},
}


@pytest.mark.parametrize(
    ("check", "case"),
    [(check.__name__, case) for check in checker.CHECKS for case in DOCTORED[check.__name__]],
)
def test_a_doctored_history_fails(check, case):
    assert check in failing_checks(DOCTORED[check][case])


@pytest.mark.parametrize("case", SOUND)
def test_a_sound_history_passes(case):
    assert failing_checks(SOUND[case]) == set()


def test_a_saved_history_is_judged_the_same(tmp_path):
    history = History((sound_events() | REFUSED_REPEAT).values())
    history.save(tmp_path / "history")
    assert (
        checker.violations(History.load(tmp_path / "history")) == checker.violations(history) != {}
    )
