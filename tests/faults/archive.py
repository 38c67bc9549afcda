"""The journal as it would be with no trimming, put together from exports that overlap."""

import functools
import re
import struct
import subprocess

from contract import pb
from history import Commit, Replayed
from model_cluster import summary_of
from processes import BERTH, ENVIRONMENT, PATIENCE_S
from records import through_zstd, zstd

EXPORT_EVERY_S = 1
MOST_COMMITS_UNEXPORTED = 90  # about half of what the brokers keep


def run_berth(*arguments, timeout_s=2 * PATIENCE_S):
    """Returns its status, and all that it has printed."""
    result = subprocess.run(
        [BERTH, *arguments], capture_output=True, text=True, env=ENVIRONMENT, timeout=timeout_s
    )
    return result.returncode, result.stdout + result.stderr


def verify(*source):
    """Returns how many entries were verified, and the error if there was one."""
    status, output = run_berth("replay", "--verify", *source)
    if status != 0:
        return 0, f"status {status}: {output}"
    return int(re.match(r"\d+", output)[0]), ""


def blobs_in(path):
    with path.open("rb") as file:
        file.readline()
        while length := file.read(4):
            yield file.read(struct.unpack("<I", length)[0])
            file.read(8)  # the checksum


def record_in(blob):
    return pb.ExportRecord.FromString(through_zstd(zstd.ZSTD_decompress, blob))


@functools.lru_cache(maxsize=2000)  # most records of an export were in the one before
def entry_in(blob):
    """As a consumer gets it."""
    entry = record_in(blob).entry
    entry.ClearField("view")
    return summary_of(entry)


def journal_of(path):
    """Without the checkpoint."""
    head, *entries, _ = blobs_in(path)
    trimmed_through = record_in(head).head.trimmed_through
    return [entry for entry in map(entry_in, entries) if entry.sequence > trimmed_through]


class Archive:
    """It reads the primary itself, so what survives is known without asking a broker."""

    def __init__(self, deployment, history):
        self.history = history
        self.commits_exported = 0
        self.redis = deployment.redis
        self.folder = deployment.site.folder / "exports"
        self.folder.mkdir()
        self.exports = []
        self.journal = {}  # {sequence: (the entry, the newest export that has it)}

    def take_export(self):
        """Returns its path, or None if Redis is away. It overrules earlier ones."""
        path = self.folder / f"{len(self.exports)}.berth"
        commits = len(self.history.of(Commit))
        status, output = run_berth("journal", "export", "--redis", self.redis.primary.url, path)
        assert status in (0, 1), output
        if status != 0:
            return None

        self.exports.append(path)
        entries = journal_of(path)
        earlier = {at: each for at, each in self.journal.items() if at < entries[0].sequence}
        self.journal = earlier | {entry.sequence: (entry, path) for entry in entries}
        self.commits_exported = commits
        return path

    def is_behind(self):
        return len(self.history.of(Commit)) > self.commits_exported + MOST_COMMITS_UNEXPORTED

    def entries(self):
        return [entry for entry, _ in self.journal.values()]

    def replays(self):
        """Verifies as few exports as have all the entries."""
        covered = set()
        for entry, path in self.journal.values():
            if entry.digest not in covered:
                digests = [each.digest for each in journal_of(path)]
                covered.update(digests)
                yield Replayed(digests, *verify(path))
