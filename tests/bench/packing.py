"""Measures how full `berth schedule --profile berth` gets a cluster, and prints Markdown tables.

It exits with 1 if an answer is wrong or a target is missed.
"""

import argparse
import statistics
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import packing_rivals as rivals
import packing_traces as traces
from gangs import CREATED, GPU
from measuring import MEMORY_LIMIT_MB, Bench, milliseconds

FIRST_SEED = 42
MOST_SECONDS = 0.5
LEAST_ALLOCATED = {"default": 96.0, "gpushare60": 92.2, "multigpu30": 96.9}

# When pods arrive over time, each snapshot adds one, and one more for this many that came before.
ARRIVED_FOR_EACH_MORE = 10


def node_manifest(index, node):
    allocatable = {"cpu": f"{node.millicores}m", "memory": f"{node.mib}Mi", "pods": 1001}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": f"node-{index:05}"},
        "status": {"allocatable": allocatable | ({GPU: node.gpus} if node.gpus else {})},
    }


def pod_manifest(index, pod, placement):
    """It is running if it has a placement."""
    created = datetime.fromisoformat(CREATED) + timedelta(seconds=index)
    metadata = {"name": f"pod-{index}", "namespace": "ns", "creationTimestamp": created.isoformat()}
    requests = {"cpu": f"{pod.millicores}m", "memory": f"{pod.mib}Mi"}
    spec = {"containers": [{"name": "main", "resources": {"requests": requests}}]}
    if pod.shares:
        metadata["annotations"] = {"gpu-fraction": str(pod.part / traces.WHOLE)}
    elif pod.gpus:
        requests[GPU] = pod.gpus
    if placement:
        spec["nodeName"] = placement["node"]
    if placement and pod.shares:
        metadata["labels"] = {"runai-gpu-group": placement["gpuIds"][0]}
    status = {"phase": "Running" if placement else "Pending"}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": status}


def number_in(name):
    return int(name.rpartition("-")[2])


class Run:
    """Offers pods to berth, each once. One that fits nowhere is dropped."""

    def __init__(self, bench, nodes, pods):
        self.bench = bench
        self.nodes = nodes
        self.pods = pods
        self.placements = {}  # by the pod's index

    def save(self, offered):
        items = [node_manifest(*entry) for entry in enumerate(self.nodes)]
        for index in [*self.placements, *offered]:
            items.append(pod_manifest(index, self.pods[index], self.placements.get(index)))
        return self.bench.save_list("packing", items)

    def offer(self, offered):
        self.bench.run_once(self.save(offered), "berth")
        for decision in self.bench.last_decisions():
            for pod_set in decision.get("podSets", []):
                for placement in pod_set.get("placements", []):
                    self.placements |= {number_in(pod): placement for pod in placement["pods"]}

    def all_at_once(self):
        self.offer(range(len(self.pods)))
        return self.checked_pods()

    def as_they_arrive(self):
        start = 0
        while start < len(self.pods):
            end = min(len(self.pods), start + 1 + start // ARRIVED_FOR_EACH_MORE)
            self.offer(range(start, end))
            start = end
        return self.checked_pods()

    def checked_pods(self):
        """Those that are placed. Each must fit, and none of the others may."""
        cluster = [rivals.Free.of(node) for node in self.nodes]
        # Only shares name their devices, so they go first.
        for index in sorted(self.placements, key=lambda index: not self.pods[index].shares):
            pod, placement = self.pods[index], self.placements[index]
            at = number_in(placement["node"])
            choices = cluster[at].choices(pod)
            if not choices or (pod.shares and placement["gpus"] not in choices):
                sys.exit(f"pod-{index} does not fit on {placement['node']}")
            cluster[at] = cluster[at].after(pod, placement["gpus"] if pod.shares else choices[0])
        dropped = {pod for index, pod in enumerate(self.pods) if index not in self.placements}
        if any(free.choices(pod) for pod in dropped for free in cluster):
            sys.exit("a pod that fits was left waiting")
        return [self.pods[index] for index in self.placements]


def compare(bench, trace_list, seeds, policies):
    """Prints the percentage of the GPUs that is allocated: its mean over the seeds."""
    columns = ["berth, all at once", "berth, as they arrive", *policies]
    print(f"| Pods | {' | '.join(columns)} |")
    print("| --- " * (1 + len(columns)) + "|")
    for trace in trace_list:
        rows = []
        for seed in seeds:
            lists = traces.experiment(trace, seed)
            placed = [Run(bench, *lists).all_at_once(), Run(bench, *lists).as_they_arrive()]
            placed += [rivals.play(policy, trace, *lists) for policy in policies.values()]
            rows.append([100 * trace.demand(pods) / trace.capacity for pods in placed])
        means = [statistics.mean(column) for column in zip(*rows, strict=True)]
        print(f"| {trace.name} | {' | '.join(f'{mean:.2f}' for mean in means)} |", flush=True)
        least = max([LEAST_ALLOCATED.get(trace.name, 0), *means[2:]])
        bench.expect(means[0] >= least, f"{trace.name}: under {least:.2f}%")


def measure_speed(bench, trace_list):
    print("| List | Nodes | Pods | Deciding | Peak memory |")
    print("| --- | --- | --- | --- | --- |")
    for trace in trace_list:
        nodes, pods = traces.experiment(trace, FIRST_SEED)
        measured = bench.measure(Run(bench, nodes, pods).save(range(len(pods))), "berth")
        seconds, memory = measured["decideSeconds"], measured["MB"][-1]
        print(
            f"| {trace.name} | {len(nodes):,} | {len(pods):,} | {milliseconds(seconds)} "
            f"| {memory:.0f} MB |"
        )
        bench.expect(statistics.median(seconds) <= MOST_SECONDS, f"{trace.name}: too slow")
        bench.expect(memory <= MEMORY_LIMIT_MB, f"{trace.name}: over {MEMORY_LIMIT_MB} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("berth", type=Path)
    parser.add_argument("--openb", type=Path, help="a folder with the openb trace's CSV files")
    parser.add_argument("--seeds", type=int, default=10, help="how many (default: %(default)s)")
    arguments = parser.parse_args()
    seeds = range(FIRST_SEED, FIRST_SEED + arguments.seeds)

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.berth.resolve(), Path(folder))
        if arguments.openb:
            timed = list(traces.read_openb(arguments.openb))
            compare(bench, timed, seeds, {})
        else:
            timed = [traces.large()]
            compare(
                bench, traces.synthetic(), seeds, {"BestFit": rivals.best_fit, "FGD": rivals.fgd}
            )
        print()
        measure_speed(bench, timed)
    for miss in bench.misses:
        print(f"MISSED: {miss}", file=sys.stderr)
    return 1 if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())
