"""Checks the profile `berth` on many random clusters, and prints the tables of docs/berth.md.

It exits with 1 if a plan is wrong, or if too few victims are the best.
"""

import os
import sys
import tempfile
from pathlib import Path

os.environ["BERTH"] = sys.argv[1]
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "command"))

from joint.checks import grades, settle
from joint.world import random_world
from program import Program

SEEDS = range(300)
LEAST_PART_BEST = 0.95
SIZES = [((2, 4), 14, SEEDS), ((4, 5), 20, SEEDS[:60])]


def compare_victims(berth):
    print("| Nodes | Running, at most | Clusters where a set works | Best set | Dearer | Missed |")
    print("| --- | --- | --- | --- | --- | --- |")
    parts = []
    for nodes, running, seeds in SIZES:
        seen = grades(berth, seeds, nodes=nodes, running=running)
        total = seen["best"] + seen["dearer"] + seen["missed"]
        parts.append(seen["best"] / total)
        print(
            f"| {nodes[0]} to {nodes[1]} | {running} | {total} | {parts[-1]:.1%} "
            f"| {seen['dearer']} | {seen['missed']} |",
            flush=True,
        )
    return min(parts) >= LEAST_PART_BEST


def come_to_rest(berth):
    """Every other cluster's clock runs fast enough for gangs to get reservations."""
    print("| Profile | Clusters | At rest within 40 cycles | Evictions in those |")
    print("| --- | --- | --- | --- |")
    for profile in ["berth", "berth-fair"]:
        runs = [settle(berth, random_world(s), profile, 120 if s % 2 else 5) for s in SEEDS]
        ended = [evictions for evictions in runs if evictions is not None]
        print(f"| `{profile}` | {len(runs):,} | {len(ended):,} | {sum(ended):,} |", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        berth = Program(Path(folder))
        is_good = compare_victims(berth)
        print()
        come_to_rest(berth)
    return 0 if is_good else 1


if __name__ == "__main__":
    sys.exit(main())
