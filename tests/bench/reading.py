"""Times reading 50 MB of manifests, in three forms, against a bare pass of the same parser."""

import json
import math
import re
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import fleets
import snapshots
from fleet_check import Cluster
from measuring import MOST_GROWTH, milliseconds, print_head, print_row, run_part
from quota_check import Quotas

BARE = "tests/bench/bare/bare-parse"
RUNS = 5
LEAST_BYTES = 50e6
LEAST_RATIO = 0.5
MOST_MEMORY = 3  # times the file
BATCH = 1000  # objects that are written at once


def compact_json(objects, out):
    out.write('{"apiVersion":"v1","items":[')
    for index, batch in enumerate(iter(lambda: list(islice(objects, BATCH)), [])):
        out.write(("," if index else "") + json.dumps(batch, separators=(",", ":"))[1:-1])
    out.write('],"kind":"List"}\n')


def indented_json(objects, out):
    """As `kubectl get -o json` prints."""
    json.dump({"apiVersion": "v1", "items": list(objects), "kind": "List"}, out, indent=4)


def yaml_scalar(value):
    is_plain = isinstance(value, str) and value[:1].isalpha() and value != "True"
    return value if is_plain else json.dumps(value)


def yaml_lines(mapping, first_indent, indent, lines):
    """Block style, for maps whose lists hold maps or scalars. PyYAML would take a minute."""
    for key, value in mapping.items():
        if not value or not isinstance(value, dict | list):
            lines.append(f"{first_indent}{key}: {yaml_scalar(value)}\n")
        elif isinstance(value, dict):
            lines.append(f"{first_indent}{key}:\n")
            yaml_lines(value, indent + "  ", indent + "  ", lines)
        else:
            lines.append(f"{first_indent}{key}:\n")
            for item in value:
                if isinstance(item, dict):
                    yaml_lines(item, indent + "- ", indent + "  ", lines)
                else:
                    lines.append(f"{indent}- {yaml_scalar(item)}\n")
        first_indent = indent
    return lines


def block_yaml(objects, out):
    """As `kubectl get -o yaml` prints."""
    out.write("apiVersion: v1\nitems:\n")
    for each in objects:
        out.writelines(yaml_lines(each, "- ", "  ", []))
    out.write("kind: List\n")


FORMS = [
    ("compact JSON", ".json", compact_json),
    ("indented JSON", ".json", indented_json),
    ("YAML", ".yaml", block_yaml),
]


def check_workloads(bench, objects, path):
    bench.run_once(path, "kueue")
    return Quotas(objects).faults(bench.last_decisions())


def check_pods(bench, objects, path):
    cluster = Cluster()
    list(cluster.noting(objects))
    bench.run_once(path, "berth")
    return cluster.faults(bench.last_decisions())


@dataclass
class Subject:
    name: str
    make: Callable  # the objects, in proportion to a whole number
    check: Callable
    workload_kind: str
    idle_profile: str  # it decides nothing for them, so that the process's peak is the reader's


SUBJECTS = [
    Subject("Workloads", lambda n: snapshots.admit(10 * n), check_workloads, "Workload", "volcano"),
    Subject("Pods", lambda n: fleets.full(n / 128), check_pods, "PodGroup", "kueue"),
]


class Input:
    def __init__(self, bench, subject, form, size):
        _, suffix, write = form
        self.bench = bench
        self.subject = subject
        self.path = bench.folder / f"{subject.name}-{size}{suffix}"
        self.workloads = 0
        with self.path.open("w") as out:
            write(self.counting(subject.make(size)), out)
        self.bytes = self.path.stat().st_size

    def counting(self, objects):
        for each in objects:
            self.workloads += each["kind"] == self.subject.workload_kind
            yield each

    def bare_seconds(self):
        command = [self.bench.program.parent / BARE, self.path]
        return float(subprocess.check_output(command).split()[1])

    def measure(self):
        """The two programs take turns, so that both meet the same noise."""
        bare, runs = [], []
        for _ in range(RUNS):
            bare.append(self.bare_seconds())
            runs.append(self.bench.run_once(self.path, self.subject.idle_profile))
            read = re.search(r"nothing for (\d+) workloads", self.bench.answer_path.read_text())
            self.bench.expect(
                read and int(read[1]) == self.workloads, f"{self.path.name}: workloads are lost"
            )
        self.bare = sorted(bare)
        self.reading = sorted(run["readSeconds"] for run in runs)
        self.cpu = sorted(run["cpuSeconds"] for run in runs)
        self.mb = max(run["MB"] for run in runs)


def compare(bench, subject, form):
    name = f"{subject.name}, {form[0]}"
    sample_size = 4
    bytes_each = Input(bench, subject, form, sample_size).bytes / sample_size
    size = math.ceil(LEAST_BYTES / bytes_each / 10)
    tenth, whole = (Input(bench, subject, form, n) for n in (size, 10 * size))
    bench.expect_no_fault(subject.check(bench, subject.make(size), tenth.path), name)
    tenth.measure()
    whole.measure()
    whole.path.unlink()

    ratio = statistics.median(whole.bare) / statistics.median(whole.reading)
    memory = whole.mb * 1e6 / whole.bytes
    # By the fastest runs: noise only adds, and a long run meets more of it.
    time_growth, memory_growth = whole.reading[0] / tenth.reading[0], whole.mb / tenth.mb
    print_row(
        name,
        f"{whole.bytes / 1e6:.0f} MB",
        milliseconds(whole.reading),
        milliseconds(whole.bare),
        f"{ratio:.2f}",
        f"{1000 * statistics.median(whole.cpu):,.0f} ms",
        f"{whole.mb:.0f} MB",
        f"{time_growth:.1f}, {memory_growth:.1f}",
    )
    bench.expect(ratio >= LEAST_RATIO, f"{name}: only {ratio:.2f} of the bare speed")
    bench.expect(memory <= MOST_MEMORY, f"{name}: takes {memory:.1f} times the file in memory")
    bench.expect(time_growth <= MOST_GROWTH, f"{name}: time grows {time_growth:.1f} times")
    bench.expect(memory_growth <= MOST_GROWTH, f"{name}: memory grows {memory_growth:.1f} times")


def main(bench):
    subprocess.run(["ninja", "-C", bench.program.parent, BARE], stdout=sys.stderr, check=True)
    growth = "Growth from a tenth: time, memory"
    print_head("Input", "File", "Reading", "Bare pass", "Ratio", "CPU", "Peak memory", growth)
    for subject in SUBJECTS:
        for form in FORMS:
            compare(bench, subject, form)


if __name__ == "__main__":
    run_part(main)
