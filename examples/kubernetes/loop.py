"""Schedules a Kubernetes cluster: publishes it to berth, then binds and evicts as berth decides."""

import argparse
import logging
import time
from dataclasses import dataclass
from pathlib import Path

from api import Api, ApiError
from berth.v1.service_pb2 import PublishSnapshotRequest, ReportOutcomeRequest
from berth.v1.snapshot_pb2 import Policy
from client import OUT_OF_RANGE, BerthError, Client, load_cursor, now_ms, store_cursor
from executor import execute
from snapshot import read_manifests

log = logging.getLogger(__name__)


@dataclass
class Loop:
    api: Api
    berth: Client
    pool: str
    schedulers: list[str]
    cursor_file: Path

    def publish(self) -> None:
        taken_at_ms = now_ms()  # before the first request, so the lists show all that came earlier
        request = PublishSnapshotRequest(
            pool=self.pool,
            taken_at_ms=taken_at_ms,
            manifests=read_manifests(self.api, self.schedulers),
            policy=Policy(profile="berth"),
        )
        receipt = self.berth.publish(request)
        if not self.cursor_file.exists():
            # Earlier decisions may have been given up. Those that were not will be made again.
            store_cursor(self.cursor_file, receipt.cursor)

    def execute_page(self, wait_ms: int) -> None:
        try:
            page = self.berth.read(self.pool, load_cursor(self.cursor_file), wait_ms)
        except BerthError as error:
            if error.code == OUT_OF_RANGE:  # the cursor is of another journal
                self.cursor_file.unlink()
            raise
        if page.HasField("incarnation_change"):
            # No entry is kept from one page to the next, so there is no lost one to drop.
            kept = page.incarnation_change.kept_through
            log.warning("Redis has restarted, and kept the entries up to %d", kept)

        reports = [
            ReportOutcomeRequest(
                sequence=entry.sequence, incarnation=entry.incarnation, outcomes=outcomes
            )
            for entry in page.entries
            if (outcomes := execute(self.api, entry))
        ]
        # In this order a crash can lose a report, which only delays. In the other, a decision
        # whose room is free again would be read once more, and perhaps carried out.
        store_cursor(self.cursor_file, page.cursor)
        for report in reports:
            self.berth.report(report)

    def run(self, interval_s: float) -> None:
        while True:
            try:
                self.publish()
                next_snapshot = time.monotonic() + interval_s
                while (left_s := next_snapshot - time.monotonic()) > 0:
                    self.execute_page(wait_ms=int(left_s * 1000) + 1)
            except (ApiError, BerthError) as error:
                log.error("%s", error)
                time.sleep(interval_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--api", required=True, help="the API server, as https://HOST:PORT")
    parser.add_argument("--api-token", type=Path, required=True, help="a file with its token")
    parser.add_argument("--api-ca", type=Path, required=True, help="its CA's certificate")
    parser.add_argument("--server", required=True, help="berth, such as tcp://127.0.0.1:7400")
    parser.add_argument("--pool", required=True, help="the cluster's name in berth")
    parser.add_argument("--cursor", type=Path, required=True, help="the file that keeps its place")
    parser.add_argument(
        "--scheduler",
        action="append",
        required=True,
        choices=["berth", "volcano", "default-scheduler"],
        help="a schedulerName whose pods it binds, and nobody else does; may be repeated",
    )
    parser.add_argument("--interval", type=float, default=5, help="seconds between snapshots")
    flags = parser.parse_args()
    if not flags.api.startswith("https://"):
        parser.error("--api must start with https://")
    if flags.interval <= 0:
        parser.error("--interval must be above 0")

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    api = Api(flags.api, flags.api_token, flags.api_ca)
    with Client(flags.server) as berth:
        Loop(api, berth, flags.pool, flags.scheduler, flags.cursor).run(flags.interval)


if __name__ == "__main__":
    main()
