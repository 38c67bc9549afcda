"""What the parts of the benchmark share: inputs on disk, timed runs, tables and missed targets."""

import hashlib
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from fleets import write_list

RUNS = 11
NOW = "2026-01-02T00:00:00Z"
MEMORY_LIMIT_MB = 100  # for inputs of some 10,000 workloads
MOST_GROWTH = 12  # of time and of memory, at ten times the work


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Bench:
    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.answer_path = folder / "answer.json"
        self.misses = []

    def save_list(self, name, items):
        path = self.folder / f"{name}.json"
        with path.open("w") as out:
            write_list(items, out)
        return path

    def run_once(self, path, profile, answer_path=None):
        """The figures of `--stats`, and the whole process's `cpuSeconds` and peak `MB`.

        GNU time measures the memory: a child of this process would start from our own peak.
        """
        command = [self.program, "schedule", "--profile", profile, "--now", NOW, "--stats"]
        cpu_before = children_cpu_seconds()
        with open(answer_path or self.answer_path, "w") as answer:
            result = subprocess.run(
                ["/usr/bin/time", "-f", "%M", *command, "-o", "json", path],
                stdout=answer,
                stderr=subprocess.PIPE,
                text=True,
            )
        assert result.returncode == 0, result.stderr
        stats, kilobytes = result.stderr.splitlines()[-2:]
        return json.loads(stats) | {
            "cpuSeconds": children_cpu_seconds() - cpu_before,
            "MB": int(kilobytes) * 1024 / 1e6,
        }

    def measure(self, path, profile, runs=RUNS, yardstick=None):
        """Each figure's samples, sorted. Answers must be equal: checking the last checks all.

        A machine's speed drifts, so two inputs are compared by running them in turn: `ratio` is the
        time of a run over the mean of the yardstick's runs just before and after it.
        """

        def time_yardstick():
            return self.run_once(yardstick, profile, os.devnull)["decideSeconds"]

        samples, digests = [], set()
        marks = [time_yardstick()] if yardstick else []
        for _ in range(runs):
            samples.append(self.run_once(path, profile))
            if yardstick:
                marks.append(time_yardstick())
                samples[-1]["ratio"] = samples[-1]["decideSeconds"] / statistics.mean(marks[-2:])
            with self.answer_path.open("rb") as answer:
                digests.add(hashlib.file_digest(answer, "sha256").digest())
        self.expect(len(digests) == 1, f"{path.name}: the answer differs from run to run")
        return {key: sorted(sample[key] for sample in samples) for key in samples[0]}

    def last_decisions(self):
        return json.loads(self.answer_path.read_text())["decisions"]

    def last_answer(self):
        """How many workloads are admitted, preempt, and are victims."""
        decisions = self.last_decisions()
        verdicts = [decision["verdict"] for decision in decisions]
        victims = sum(len(decision.get("targets", [])) for decision in decisions)
        return verdicts.count("VERDICT_ADMIT"), verdicts.count("VERDICT_PREEMPT"), victims

    def expect(self, holds, what):
        if not holds:
            self.misses.append(what)

    def expect_no_fault(self, faults, name):
        first = next(faults, None)
        self.expect(first is None, f"{name}: wrong answer: {first}")


def milliseconds(samples):
    low, middle, high = (1000 * s for s in (samples[0], statistics.median(samples), samples[-1]))
    return f"{middle:,.1f} ms" + (f" ({low:,.1f} to {high:,.1f})" if len(samples) > 1 else "")


def deciding(measured):
    return statistics.median(measured["decideSeconds"])


def ratio_of(measured):
    return statistics.median(measured["ratio"])


def ratios(measured):
    low, high = measured["ratio"][0], measured["ratio"][-1]
    return f"{ratio_of(measured):.1f} ({low:.1f} to {high:.1f})"


def peak_mb(measured):
    return measured["MB"][-1]


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_head(*titles):
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_growth_head():
    print_head("Ten times the work", "Deciding", "Growth", "Peak memory", "Growth")


def compare_growth(bench, name, small, large, is_exempt=False):
    """large was measured with the small input for its yardstick."""
    time, memory = ratio_of(large), peak_mb(large) / peak_mb(small)
    print_row(
        name,
        milliseconds(large["decideSeconds"]),
        ratios(large),
        f"{peak_mb(large):,.0f} MB",
        f"{memory:.1f}",
    )
    if not is_exempt:
        bench.expect(time <= MOST_GROWTH, f"{name}: time grows {time:.1f} times")
        bench.expect(memory <= MOST_GROWTH, f"{name}: memory grows {memory:.1f} times")


def run_part(part):
    """Calls part(bench) on the program that the first argument names; exits with 1 on a miss."""
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(folder))
        part(bench)
    for miss in bench.misses:
        print(f"MISSED: {miss}", file=sys.stderr)
    sys.exit(1 if bench.misses else 0)
