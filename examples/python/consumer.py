"""Prints a pool's decisions as they are made, and after a restart goes on where it stopped."""

import argparse
import sys
import time
from pathlib import Path

from berth.v1.decision_pb2 import Verdict
from berth.v1.journal_pb2 import Entry
from client import BerthError, Client, load_cursor, now_ms, store_cursor

WAIT_MS = 20_000


def show(entry: Entry) -> None:
    """An executor would act here, as docs/executor.md says."""
    if entry.damage:
        print(f"entry {entry.sequence} is lost: {entry.damage}", file=sys.stderr)
    expired = not entry.shadow and now_ms() >= entry.valid_until_ms
    for decision in entry.decisions.decisions:
        verdict = Verdict.Name(decision.verdict).removeprefix("VERDICT_")
        line = f"{entry.sequence} {verdict} {decision.workload}: {decision.message}"
        print(f"{line} (expired)" if expired else line, flush=True)


def follow(berth: Client, pool: str, cursor_file: Path) -> None:
    while True:
        try:
            page = berth.read(pool, load_cursor(cursor_file), WAIT_MS)
        except BerthError as error:
            if not error.transient:
                raise
            print(error, file=sys.stderr)
            time.sleep(1)
            continue
        if page.HasField("incarnation_change"):
            kept = page.incarnation_change.kept_through
            print(f"Redis has restarted, and kept the entries up to {kept}", file=sys.stderr)
        for entry in page.entries:
            show(entry)
        store_cursor(cursor_file, page.cursor)  # last, so that a crash repeats and never skips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", required=True, help="such as tcp://127.0.0.1:7400")
    parser.add_argument("--pool", default="lab")
    parser.add_argument("--cursor", type=Path, required=True, help="the file that keeps its place")
    flags = parser.parse_args()

    with Client(flags.server) as berth:
        follow(berth, flags.pool, flags.cursor)


if __name__ == "__main__":
    try:
        main()
    except BerthError as error:
        sys.exit(str(error))
