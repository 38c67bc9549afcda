"""Times `berth schedule` on generated clusters, checks its answers, and prints Markdown tables.

It exits with 1 if an answer is wrong or a target is missed.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import gangs
import reclaim
import snapshots
import traces
import yaml

RUNS = 11
NOW = "2026-01-02T00:00:00Z"
MEMORY_LIMIT_MB = 100
LEAST_SPEEDUP = 10
MOST_GROWTH = 12
LEAST_PODS_PER_SECOND = 50_000
MOST_RECLAIM_SECONDS = 0.1
MOST_SIMULATION_SECONDS = 60


@dataclass
class Shape:
    name: str
    profile: str
    answer: tuple  # admitted, preempting, victims
    kueue_seconds: float  # Kueue v0.19.2, its algorithm alone, on two cores


SHAPES = [
    Shape("admit", "kueue", (5072, 0, 0), 0.28),
    Shape("preempt", "kueue", (0, 9, 52), 3.05),
    Shape("fair", "kueue-fair", (0, 5, 30), 8.74),
]


class Bench:
    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.misses = []

    def save(self, shape, scale, form="json"):
        return self.save_list(f"{shape}-{scale}", snapshots.SHAPES[shape](100 * scale), form)

    def save_list(self, name, items, form="json"):
        text = json.dumps({"apiVersion": "v1", "kind": "List", "items": list(items)})
        if form == "yaml":
            text = yaml.dump(json.loads(text), Dumper=yaml.CSafeDumper)
        path = self.folder / f"{name}.{form}"
        path.write_text(text)
        return path

    def run_once(self, path, profile):
        """GNU time measures the memory: a child of this process would start from our own peak."""
        command = [self.program, "schedule", "--profile", profile, "--now", NOW, "--stats"]
        with open(self.folder / "answer.json", "w") as answer:
            result = subprocess.run(
                ["/usr/bin/time", "-f", "%M", *command, "-o", "json", path],
                stdout=answer,
                stderr=subprocess.PIPE,
                text=True,
                check=True,
            )
        stats, kilobytes = result.stderr.splitlines()[-2:]
        return json.loads(stats) | {"MB": int(kilobytes) * 1024 / 1e6}

    def measure(self, path, profile):
        runs = [self.run_once(path, profile) for _ in range(RUNS)]
        return {key: sorted(run[key] for run in runs) for key in runs[0]}

    def last_decisions(self):
        return json.loads((self.folder / "answer.json").read_text())["decisions"]

    def last_answer(self):
        decisions = self.last_decisions()
        verdicts = [decision["verdict"] for decision in decisions]
        victims = sum(len(decision.get("targets", [])) for decision in decisions)
        return verdicts.count("VERDICT_ADMIT"), verdicts.count("VERDICT_PREEMPT"), victims

    def expect(self, holds, what):
        if not holds:
            self.misses.append(what)


def milliseconds(samples):
    low, middle, high = (1000 * s for s in (samples[0], statistics.median(samples), samples[-1]))
    return f"{middle:.1f} ms ({low:.1f} to {high:.1f})"


def compare_with_kueue(bench):
    print("| Shape | Admitted, preempting, victims | Deciding | Kueue | Ratio | Peak memory |")
    print("| --- | --- | --- | --- | --- | --- |")
    for shape in SHAPES:
        measured = bench.measure(bench.save(shape.name, 1), shape.profile)
        answer = bench.last_answer()
        speedup = shape.kueue_seconds / statistics.median(measured["decideSeconds"])
        memory = measured["MB"][-1]
        print(
            f"| `{shape.name}` | {', '.join(map(str, answer))} "
            f"| {milliseconds(measured['decideSeconds'])} | {1000 * shape.kueue_seconds:,.0f} ms "
            f"| {speedup:.0f} | {memory:.0f} MB |"
        )
        bench.expect(answer == shape.answer, f"{shape.name}: expected the answer {shape.answer}")
        bench.expect(speedup >= LEAST_SPEEDUP, f"{shape.name}: under {LEAST_SPEEDUP} times faster")
        bench.expect(memory <= MEMORY_LIMIT_MB, f"{shape.name}: over {MEMORY_LIMIT_MB} MB")


def measure_placement(bench):
    nodes, pods = 1000, 10_000
    measured = bench.measure(bench.save_list("gangs", gangs.cluster(nodes, pods)), "volcano")
    admitted = [d for d in bench.last_decisions() if d["verdict"] == "VERDICT_ADMIT"]
    placed = sum(pod_set["count"] for d in admitted for pod_set in d["podSets"])
    rate = placed / statistics.median(measured["decideSeconds"])
    print("| Nodes | Pods placed | Deciding | Pods a second | Peak memory |")
    print("| --- | --- | --- | --- | --- |")
    print(
        f"| {nodes:,} | {placed:,} | {milliseconds(measured['decideSeconds'])} "
        f"| {round(rate, -3):,.0f} | {measured['MB'][-1]:.0f} MB |"
    )
    bench.expect(placed == pods, f"gangs: expected all {pods} pods to be placed")
    bench.expect(
        rate >= LEAST_PODS_PER_SECOND, f"gangs: under {LEAST_PODS_PER_SECOND} pods a second"
    )
    bench.expect(measured["MB"][-1] <= MEMORY_LIMIT_MB, f"gangs: over {MEMORY_LIMIT_MB} MB")


def measure_reclaim(bench):
    nodes = 500
    half = nodes * reclaim.GPUS_PER_NODE // 2
    print("| Gang | Small jobs were placed | Victims | Deciding | Peak memory |")
    print("| --- | --- | --- | --- | --- |")
    for gpus_per_pod, scattered in [(8, False), (8, True), (1, True)]:
        items = reclaim.cluster(nodes, gpus_per_pod, scattered)
        measured = bench.measure(bench.save_list("reclaim", items), "kai")
        answer = bench.last_answer()
        print(
            f"| {half // gpus_per_pod:,} pods of {gpus_per_pod} GPU "
            f"| {'at random' if scattered else 'node by node'} | {answer[2]:,} "
            f"| {milliseconds(measured['decideSeconds'])} | {measured['MB'][-1]:.0f} MB |"
        )
        is_quick = statistics.median(measured["decideSeconds"]) <= MOST_RECLAIM_SECONDS
        bench.expect(answer == (0, 1, half), f"reclaim: expected {half} victims")
        bench.expect(is_quick, f"reclaim: over {MOST_RECLAIM_SECONDS} s")
        bench.expect(measured["MB"][-1] <= MEMORY_LIMIT_MB, f"reclaim: over {MEMORY_LIMIT_MB} MB")


def measure_growth(bench):
    """Growth is judged by the fastest runs: noise only adds, and a long run meets more of it."""
    print("| Form | Workloads | File | Reading | Peak memory |")
    print("| --- | --- | --- | --- | --- |")
    for form in ("json", "yaml"):
        costs = []
        for scale in (1, 10):
            path = bench.save("admit", scale, form)
            measured = bench.measure(path, "kueue")
            costs.append((measured["readSeconds"][0], measured["MB"][-1]))
            print(
                f"| {form.upper()} | {10_000 * scale:,} | {path.stat().st_size / 1e6:.0f} MB "
                f"| {milliseconds(measured['readSeconds'])} | {measured['MB'][-1]:.0f} MB |"
            )
        for what, small, large in zip(("time", "memory"), *costs, strict=True):
            bench.expect(large <= MOST_GROWTH * small, f"{form}: {what} grows {large / small:.1f}x")


def measure_simulation(bench):
    """One run each, as it is long enough to be its own average."""
    jobs = 100_000
    tables = traces.save(bench.folder, jobs=jobs, nodes=64, load=0.7, time_scale=0.25)
    print("| Profile | Jobs finished | Cycles | Time | Peak memory |")
    print("| --- | --- | --- | --- | --- |")
    for profile in ("berth", "kai", "kueue"):
        command = [bench.program, "simulate", "--profile", profile, "-o", "json", *tables]
        result = subprocess.run(
            ["/usr/bin/time", "-f", "%e %M", *command], capture_output=True, text=True, check=True
        )
        seconds, kilobytes = map(float, result.stderr.split()[-2:])
        (run,) = json.loads(result.stdout)["runs"]
        finished = run["total"]["finished"]
        print(
            f"| `{profile}` | {finished:,} | {run['cycles']:,} | {seconds:.0f} s "
            f"| {kilobytes * 1024 / 1e6:.0f} MB |"
        )
        bench.expect(finished == jobs, f"simulate {profile}: expected all {jobs} jobs to finish")
        bench.expect(
            seconds <= MOST_SIMULATION_SECONDS,
            f"simulate {profile}: over {MOST_SIMULATION_SECONDS} s",
        )


def main():
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(folder))
        compare_with_kueue(bench)
        print()
        measure_placement(bench)
        print()
        measure_reclaim(bench)
        print()
        measure_growth(bench)
        print()
        measure_simulation(bench)
    for miss in bench.misses:
        print(f"MISSED: {miss}", file=sys.stderr)
    return 1 if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())
