"""Times Kueue's profiles on three shapes: against Kueue's stated times, and ten times as large."""

from dataclasses import dataclass

import snapshots
from measuring import (
    MEMORY_LIMIT_MB,
    compare_growth,
    deciding,
    milliseconds,
    peak_mb,
    print_growth_head,
    print_head,
    print_row,
    run_part,
)
from quota_check import Quotas

QUEUES = 100


@dataclass
class Shape:
    name: str
    profile: str
    answer: tuple  # Kueue's: admitted, preempting, victims
    kueue_seconds: float  # Kueue v0.19.2, its algorithm alone, on two cores
    least_ratio: int
    seeks_victims: bool


SHAPES = [
    Shape("admit", "kueue", (5072, 0, 0), 0.28, 20, seeks_victims=False),
    Shape("preempt", "kueue", (0, 9, 52), 3.05, 100, seeks_victims=True),
    Shape("fair", "kueue-fair", (0, 5, 30), 8.74, 100, seeks_victims=True),
]


def measure(bench, shape, queues, **options):
    objects = list(snapshots.SHAPES[shape.name](queues))
    path = bench.save_list(f"{shape.name}-{queues}", objects)
    measured = bench.measure(path, shape.profile, **options)
    bench.expect_no_fault(Quotas(objects).faults(bench.last_decisions()), shape.name)
    return measured


def compare_with_kueue(bench, shape):
    measured = measure(bench, shape, QUEUES)
    answer = bench.last_answer()
    ratio = shape.kueue_seconds / deciding(measured)
    print_row(
        f"`{shape.name}`",
        ", ".join(map(str, answer)),
        milliseconds(measured["decideSeconds"]),
        f"{1000 * shape.kueue_seconds:,.0f} ms",
        f"{ratio:,.0f}",
        shape.least_ratio,
        f"{peak_mb(measured):.0f} MB",
    )
    bench.expect(answer == shape.answer, f"{shape.name}: expected the answer {shape.answer}")
    bench.expect(ratio >= shape.least_ratio, f"{shape.name}: only {ratio:.1f} times faster")
    bench.expect(peak_mb(measured) <= MEMORY_LIMIT_MB, f"{shape.name}: over {MEMORY_LIMIT_MB} MB")
    return measured


def main(bench):
    counts = "Admitted, preempting, victims"
    print_head("Shape", counts, "Deciding", "Kueue", "Ratio", "Target", "Peak memory")
    at_first = [compare_with_kueue(bench, shape) for shape in SHAPES]

    print_growth_head()
    for shape, small in zip(SHAPES, at_first, strict=True):
        yardstick = bench.folder / f"{shape.name}-{QUEUES}.json"
        large = measure(bench, shape, 10 * QUEUES, yardstick=yardstick)
        compare_growth(bench, f"`{shape.name}`", small, large, is_exempt=shape.seeks_victims)


if __name__ == "__main__":
    run_part(main)
