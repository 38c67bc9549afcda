"""Times berth on fleets.py's clusters, side by side with kube-scheduler and at ten times the work.

Usage: placement.py BERTH [SCALE]
A scale under 1 is for trying the benchmark out: the targets are meant for 1.
"""

import statistics
import sys
from dataclasses import dataclass

import fleets
import kube_scheduler
from fleet_check import Cluster
from measuring import (
    compare_growth,
    deciding,
    milliseconds,
    peak_mb,
    print_growth_head,
    print_head,
    print_row,
    ratio_of,
    ratios,
    run_part,
)

SCALE = float(sys.argv[2]) if len(sys.argv) > 2 else 1
ROOMY_LIMIT_MB = 256
MOST_FULL_TO_ROOMY = 2


@dataclass(frozen=True)
class Row:
    cluster: str
    profile: str
    least_ratio: int | None
    runs: int
    runs_at_ten_times: int

    def __str__(self):
        return f"`{self.cluster}`, `{self.profile}`"

    def path_in(self, bench):
        """Of the input at the first scale."""
        return bench.folder / f"{self.cluster}-{SCALE:g}.json"


ROOMY = Row("roomy", "berth", least_ratio=300, runs=5, runs_at_ten_times=3)
FULL = Row("full", "berth", least_ratio=None, runs=5, runs_at_ten_times=3)
ROWS = [
    Row("mixed-volcano", "volcano", least_ratio=100, runs=11, runs_at_ten_times=5),
    Row("mixed", "berth", least_ratio=100, runs=11, runs_at_ten_times=5),
    ROOMY,
    FULL,
]


def measure_peer(bench):
    """Returns its CPU seconds for a pod. Its start-up is not counted against it."""
    cluster = Cluster()
    objects = list(cluster.noting(fleets.mixed(SCALE)))
    outcome = kube_scheduler.schedule(objects, bench.folder)
    faults = (
        fault
        for pod, node in outcome.bindings.items()
        for fault in cluster.faults_of_seats(f"default/{pod}", [(f"default/{pod}", node)])
    )
    bench.expect_no_fault(faults, "kube-scheduler")

    pods = cluster.pending_pod_count()
    per_pod = (outcome.whole.cpu_seconds - outcome.start_up.cpu_seconds) / pods
    print_head("Peer", "Pods bound", "Time", "CPU", "Of that, start-up", "CPU a pod", "Peak memory")
    print_row(
        "kube-scheduler",
        f"{len(outcome.bindings):,}",
        f"{outcome.whole.wall_seconds:.0f} s",
        f"{outcome.whole.cpu_seconds:.1f} s",
        f"{outcome.start_up.cpu_seconds:.1f} s",
        f"{1e6 * per_pod:,.0f} µs",
        f"{outcome.whole.peak_mb:,.0f} MB",
    )
    return per_pod


def measure(bench, row, scale, runs, yardstick):
    """Returns the samples, and the number of pending pods."""
    cluster = Cluster()
    objects = cluster.noting(fleets.CLUSTERS[row.cluster](scale))
    path = bench.save_list(f"{row.cluster}-{scale:g}", objects)
    measured = bench.measure(path, row.profile, runs, yardstick)
    if scale > SCALE:
        path.unlink()  # the largest has a gigabyte
    bench.expect_no_fault(cluster.faults(bench.last_decisions()), f"{row} at scale {scale:g}")
    return measured, cluster.pending_pod_count()


def compare_with_peer(bench, row, peer_per_pod):
    yardstick = ROOMY.path_in(bench) if row == FULL else None
    measured, pods = measure(bench, row, SCALE, row.runs, yardstick)

    def against_peer(seconds):
        ratio = peer_per_pod * pods / seconds
        return f"{1e6 * seconds / pods:,.1f} µs", f"{ratio:,.0f}" if row.least_ratio else ""

    print_row(
        row,
        f"{pods:,}",
        milliseconds(measured["decideSeconds"]),
        *against_peer(deciding(measured)),
        row.least_ratio or "",
        milliseconds(measured["cpuSeconds"]),
        *against_peer(statistics.median(measured["cpuSeconds"])),
        f"{peak_mb(measured):,.0f} MB",
    )
    if row.least_ratio:
        ratio = peer_per_pod * pods / deciding(measured)
        bench.expect(ratio >= row.least_ratio, f"{row}: only {ratio:.1f} times less CPU a pod")
    return measured


def compare_full_with_roomy(bench, full, roomy):
    time, memory = ratio_of(full), peak_mb(full) / peak_mb(roomy)
    print(f"\nOver `roomy`, `full` takes {ratios(full)} in time, and {memory:.2f} in memory.")
    bench.expect(
        max(time, memory) <= MOST_FULL_TO_ROOMY, f"{FULL}: over {MOST_FULL_TO_ROOMY} times `roomy`"
    )


def main(bench):
    peer_per_pod = measure_peer(bench)

    print_head(
        "Cluster, profile",
        "Pending pods",
        *("Deciding", "A pod", "Ratio", "Target"),
        *("CPU of the process", "A pod", "Ratio"),
        "Peak memory",
    )
    at_first = {row: compare_with_peer(bench, row, peer_per_pod) for row in ROWS}
    bench.expect(peak_mb(at_first[ROOMY]) <= ROOMY_LIMIT_MB, f"{ROOMY}: over {ROOMY_LIMIT_MB} MB")
    compare_full_with_roomy(bench, at_first[FULL], at_first[ROOMY])

    print_growth_head()
    for row in ROWS:
        large, _ = measure(bench, row, 10 * SCALE, row.runs_at_ten_times, row.path_in(bench))
        compare_growth(bench, row, at_first[row], large)


if __name__ == "__main__":
    run_part(main)
