"""What happened in a run, as events that can be saved as JSON lines. The checker reads only this.

Times are milliseconds on the one machine's clock, which is Redis's too. Jobs have unique names.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field


@dataclass
class Quota:
    """A declared queue or cohort."""

    name: str
    parent: str
    nominal: int
    borrowing_limit: int | None = None
    lending_limit: int | None = None


@dataclass
class Submitted:
    job: str
    queue: str
    gpus: int
    at_ms: int


@dataclass
class Started:
    job: str
    at_ms: int


@dataclass
class Stopped:
    """The job neither runs nor holds GPUs from now on. Unless it is gone, it waits again."""

    job: str
    at_ms: int
    is_gone: bool


@dataclass
class Entry:
    """A journal entry, from whoever read it. The digest is of all its fields."""

    digest: str
    incarnation: str
    sequence: int
    pool: str
    committed_ms: int
    valid_until_ms: int
    lease_epoch: int
    grants: list = field(default_factory=list)
    # By preemptor; those for claims are under "". Without the victims that are already evicted.
    victims: dict = field(default_factory=dict)


@dataclass
class Declined:
    """The executor has given up an entry's decision on a job, or with "" its claims' evictions."""

    digest: str
    job: str
    at_ms: int


@dataclass
class Page:
    """An answer to a pool's consumer, if it had entries or a cursor of another incarnation."""

    pool: str
    asked_incarnation: str
    incarnation: str
    digests: list = field(default_factory=list)
    kept_through: int | None = None


@dataclass
class CursorRefused:
    """A pool's consumer got OUT_OF_RANGE, and starts again with no cursor."""

    pool: str
    incarnation: str
    message: str


@dataclass
class Commit:
    """A call of the commit script, seen on the wire. Its repeats have the same request."""

    request: str
    pool: str
    redis_run: str
    # The pool's lease, read after sent_ms and just before the script ran.
    lease_epoch: int
    lease_until_ms: int
    sent_ms: int
    answered_ms: int
    # With neither of these, Redis went away.
    sequence: int | None = None
    refusal: str = ""
    reply_was_cut: bool = False


@dataclass
class Fault:
    name: str
    began_ms: int
    ended_ms: int


@dataclass
class RedisReplaced:
    """By a restart or a failover. What was written from lossy_from_ms on may have been lost."""

    how: str
    began_ms: int
    ended_ms: int
    lossy_from_ms: int | None = None


@dataclass
class Rested:
    """Faults have stopped, and berth has had its time."""

    at_ms: int


@dataclass
class Survivors:
    """All entries that Redis did not lose, trimmed or not, and the incarnations that it knows."""

    digests: list
    incarnations: list


@dataclass
class Replayed:
    """What `replay --verify` said of an export that has these entries."""

    digests: list
    verified: int
    error: str = ""


@dataclass
class LateRead:
    """A call by a consumer that lags, and the primary's `trimmed_through` before and after it."""

    cursor: int | None
    began_ms: int
    ended_ms: int
    trimmed_before: int
    trimmed_after: int
    is_too_old: bool = False
    sequences: list = field(default_factory=list)
    moved_to: int = 0
    damage: str = ""


@dataclass
class Audit:
    """A verification or an export, beside commits and faults."""

    command: str
    status: int
    output: str
    was_trimmed_meanwhile: bool


@dataclass
class Warned:
    """A line of a broker's or a worker's log."""

    line: str


@dataclass
class Recounted:
    """The uses of inputs and pieces at the end, and the bytes, compared with the keys."""

    trimmed_through: int
    layered_inputs: int
    pieces_read_by_workers: int
    error: str = ""


@dataclass
class Restored:
    """The journal of the last export, and that of a wiped Redis into which it was imported."""

    exported: list
    imported: list
    verified: int
    error: str = ""


@dataclass
class Quirk:
    """A model cluster has misbehaved in a way that the protocol allows."""

    name: str


class History:
    """Any thread may add to it. Events of one kind keep their order."""

    def __init__(self, events=()):
        self.events = defaultdict(list)
        for event in events:
            self.add(event)

    def add(self, event):
        self.events[type(event)].append(event)

    def of(self, kind):
        return list(self.events[kind])

    def entries(self):
        """{digest: entry}"""
        return {entry.digest: entry for entry in self.of(Entry)}

    def save(self, path):
        with path.open("w") as file:
            for kind in list(self.events):
                for event in self.of(kind):
                    print(json.dumps([kind.__name__, vars(event)]), file=file)

    @classmethod
    def load(cls, path):
        with path.open() as file:
            return cls(globals()[kind](**fields) for kind, fields in map(json.loads, file))
