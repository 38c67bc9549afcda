"""Made-up workloads for `berth simulate`, as its three tables.

`traces.py FOLDER` writes the one of examples/simulate.
"""

import csv
import math
import random
import sys
from dataclasses import dataclass
from pathlib import Path

GPUS_PER_NODE = 8
HOUR = 3600
EXAMPLE = {"jobs": 2000, "nodes": 24, "load": 0.85}


@dataclass
class Kind:
    """A sort of job. Run times are log-normal, cut off at four times their median."""

    name: str
    queue: str
    share: float  # of the arrivals
    pods: tuple
    gpus: tuple  # of each pod
    median_seconds: float
    priority: int = 0
    declares_limit: bool = False


KINDS = [
    Kind("notebook", "research", 0.22, (1,), (0.25, 0.5, 1), 1.0 * HOUR),
    Kind("sweep", "research", 0.30, (1,), (1, 1, 2), 0.75 * HOUR, declares_limit=True),
    Kind("tune", "product", 0.20, (1,), (2, 4, 4, 8), 1.0 * HOUR),
    Kind("eval", "product", 0.14, (1, 2), (1,), 0.25 * HOUR, priority=10, declares_limit=True),
    Kind("train", "training", 0.045, (2, 2, 4), (8,), 1.5 * HOUR),
    Kind("pretrain", "training", 0.005, (8,), (8,), 3.0 * HOUR),
    Kind("batch", "serving", 0.09, (1, 2, 4), (1, 2), 0.75 * HOUR),
]
QUOTAS = {"training": 3 / 8, "product": 2 / 8, "research": 2 / 8, "serving": 1 / 8}


def draw_job(rng, number, time_scale):
    kind = rng.choices(KINDS, [kind.share for kind in KINDS])[0]
    gpus = rng.choice(kind.gpus)
    median = kind.median_seconds * time_scale
    return {
        "name": f"{kind.name}-{number}",
        "queue": kind.queue,
        "submit": 0,
        "duration": math.ceil(median * min(rng.lognormvariate(0, 0.8), 4)),
        "pods": rng.choice(kind.pods),
        "gpus": gpus,
        "cpu": round(gpus * rng.choice((4, 8, 10))),
        "memory_gib": round(gpus * rng.choice((32, 64, 96))),
        "priority": kind.priority,
        "time_limit": math.ceil(4 * median) if kind.declares_limit else "",
    }


def draw_jobs(count, nodes, load, seed, time_scale):
    """They arrive at random, at twice the rate by day as by night, and ask for `load` in all."""
    rng = random.Random(seed)
    jobs = [draw_job(rng, number, time_scale) for number in range(1, count + 1)]
    work = sum(job["pods"] * job["gpus"] * job["duration"] for job in jobs)
    mean_gap = work / (load * nodes * GPUS_PER_NODE) / count
    now = 0.0
    for job in jobs:
        job["submit"] = round(now)
        now += rng.expovariate((1 + math.sin(2 * math.pi * now / (24 * HOUR)) / 3) / mean_gap)
    return jobs


def save_table(path, rows):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def save(folder, *, jobs, nodes, load, seed=1, time_scale=1):
    """Returns the arguments that name the tables."""
    gpus = nodes * GPUS_PER_NODE
    node = {"node": "gpu", "count": nodes, "gpus": GPUS_PER_NODE, "cpu": 96, "memory_gib": 1024}
    save_table(folder / "nodes.csv", [node])
    queues = [{"queue": name, "gpus": round(part * gpus)} for name, part in QUOTAS.items()]
    save_table(folder / "queues.csv", queues)
    save_table(folder / "jobs.csv", draw_jobs(jobs, nodes, load, seed, time_scale))
    return ["--nodes", folder / "nodes.csv", "--queues", folder / "queues.csv", folder / "jobs.csv"]


if __name__ == "__main__":
    save(Path(sys.argv[1]), **EXAMPLE)
