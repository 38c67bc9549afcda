"""Readers that are slow on purpose, so that trimming overtakes them."""

import itertools
import random
import subprocess
import time

import redis
from archive import run_berth
from contract import OUT_OF_RANGE, Refused, now_ms
from deployment import Caller
from history import Audit, CursorRefused, LateRead
from processes import until
from wiretap import tapped_url

LATE_READ_EVERY_S = 0.1
AUDIT_EVERY_S = 0.3
AUDIT_TIMEOUT_S = 5
STALL_S = 1


def trimmed_through(deployment):
    def ask():
        try:
            return [deployment.trimmed_through()]
        except redis.ConnectionError:
            return None

    return until(ask, "Redis answers")[0]


class Laggard:
    """A consumer of all pools that stays among the oldest entries, and starts over when told to."""

    MOST_AHEAD = 10

    def __init__(self, deployment, history, seed):
        self.deployment = deployment
        self.history = history
        self.dice = random.Random(f"{seed} laggard")
        self.caller = Caller(deployment)
        self.cursor = None

    def read(self):
        began_ms, before = now_ms(), trimmed_through(self.deployment)
        asked = self.cursor
        if before == 0 or (asked and asked.sequence > before + self.MOST_AHEAD):
            return

        event = LateRead(asked.sequence if asked else None, began_ms, 0, before, 0)
        try:
            page = self.caller.call("ReadDecisions", cursor=asked, limit=self.dice.randint(1, 6))
        except Refused as refusal:
            if refusal.code != OUT_OF_RANGE:
                raise
            self.cursor = None
            event.is_too_old = "too old" in refusal.message
            if not event.is_too_old:
                self.history.add(CursorRefused("the laggard", asked.incarnation, refusal.message))
                return
        else:
            self.cursor = page.cursor
            event.sequences = [entry.sequence for entry in page.entries]
            event.moved_to = page.cursor.sequence
            event.damage = "".join(entry.damage for entry in page.entries)
        event.trimmed_after = trimmed_through(self.deployment)
        event.ended_ms = now_ms()
        self.history.add(event)


class Auditor:
    """Verifies or exports again and again: through a tap that stalls it once, and then a broker."""

    def __init__(self, command, deployment, history, seed):
        self.command = command
        self.words = {
            "verify": ["replay", "--verify"],
            "export": ["journal", "export", deployment.site.folder / "audit.berth"],
        }[command]
        self.deployment = deployment
        self.history = history
        self.dice = random.Random(f"{seed} {command}")
        self.lookups_before_stall = 0
        self.url = tapped_url(deployment.site, deployment.redis, self.answer_as_redis)
        self.sources = itertools.cycle(("--redis", "--server"))

    def answer_as_redis(self, request, ask):
        if b"input:" in request:
            self.lookups_before_stall -= 1
            if self.lookups_before_stall == -1:
                time.sleep(STALL_S)
        return ask(request)

    def audit(self):
        before = trimmed_through(self.deployment)
        if before == 0:
            return

        source = next(self.sources)
        url = self.url if source == "--redis" else self.dice.choice(self.deployment.brokers).url
        self.lookups_before_stall = self.dice.randrange(20)  # in the checkpoint, or just after it
        try:
            status, output = run_berth(*self.words, source, url, timeout_s=AUDIT_TIMEOUT_S)
        except subprocess.TimeoutExpired as expiry:  # its broker is paused, or the machine is busy
            status, output = 1, ((expiry.stdout or b"") + (expiry.stderr or b"")).decode()
        was_trimmed = trimmed_through(self.deployment) > before
        self.history.add(Audit(self.command, status, output, was_trimmed))
