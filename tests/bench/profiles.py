"""Prints the table of docs/profiles.md, and draws docs/profiles.svg: profiles.py PROGRAM"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import traces

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "simulate"
PROFILES = (
    "berth,berth=no-reserve.yaml,berth-fair,kueue,kueue-fair,"
    "volcano,volcano=volcano.conf,kai,godel,mcad"
)
SEEDS = range(1, 6)  # the first is that of the example


def hours(measures, field):
    return int(measures.get(field, 0)) / 3_600_000


COLUMNS = [
    ("Utilisation", "{:.1%}", lambda run: run["utilisation"]),
    ("Least quota served", "{:.1%}", lambda run: min(q["quotaServed"] for q in run["queues"])),
    ("p99 wait", "{:.1f} h", lambda run: hours(run["total"], "p99WaitMs")),
    ("16 or 32 GPUs: median wait", "{:.1f} h", lambda run: hours(run["sizes"][-2], "medianWaitMs")),
    ("64 GPUs: longest wait", "{:.1f} h", lambda run: hours(run["sizes"][-1], "p99WaitMs")),
    ("Evictions", "{:.0f}", lambda run: run["total"].get("evictions", 0)),
    ("GPU-hours lost", "{:,.0f}", lambda run: run["total"].get("lostHours", 0)),
    ("GPU-hours stranded", "{:,.0f}", lambda run: run["total"].get("strandedHours", 0)),
]


def simulate(program, seed):
    with tempfile.TemporaryDirectory() as folder:
        tables = traces.save(Path(folder), **traces.EXAMPLE, seed=seed)
        flags = ["--profile", PROFILES, "--binding", "pack", "-o", "json"]
        return subprocess.check_output([program, "simulate", *flags, *tables], cwd=EXAMPLE)


def print_row(cells):
    print("|", " | ".join(cells), "|")


def main():
    results = [simulate(Path(sys.argv[1]).resolve(), seed) for seed in SEEDS]
    plot = subprocess.check_output([sys.executable, EXAMPLE / "plot.py"], input=results[0])
    (ROOT / "docs" / "profiles.svg").write_bytes(plot)

    print_row(["Profile", *(heading for heading, _, _ in COLUMNS)])
    print_row(["---"] * (1 + len(COLUMNS)))
    for runs in zip(*(json.loads(result)["runs"] for result in results), strict=True):
        means = [form.format(statistics.mean(map(value, runs))) for _, form, value in COLUMNS]
        print_row([f"`{runs[0]['profile']}`", *means])


if __name__ == "__main__":
    main()
