"""Publishes a snapshot of a made-up cluster, in which jobs wait for one queue's GPUs."""

import argparse
import sys

from berth.v1 import snapshot_pb2 as pb
from berth.v1.service_pb2 import PublishSnapshotRequest
from client import BerthError, Client, now_ms


def job(text: str) -> tuple[str, int]:
    name, pods = text.split("=")
    return name, int(pods)


def read_cluster(gpus: int, jobs: list[tuple[str, int]]) -> pb.Snapshot:
    """Objects name each other by their places in the snapshot's tables. Here most have one row."""
    quota = pb.Quota(flavor=0, resource=0, nominal=gpus)
    queue = pb.Queue(
        name="research",
        resource_groups=[pb.ResourceGroup(resources=[0], flavors=[0], quotas=[quota])],
        namespace_selector=pb.Selector(),  # all namespaces; without a selector, none
    )
    workloads = [
        pb.Workload(
            namespace=0,
            name=name,
            queue=0,
            priority=-place,
            pod_sets=[pb.PodSet(name="main", shape=0, count=pods)],
        )
        for place, (name, pods) in enumerate(jobs)
    ]
    return pb.Snapshot(
        resources=["nvidia.com/gpu"],
        flavors=[pb.Flavor(name="a100")],
        namespaces=[pb.Namespace(name="ml")],
        shapes=[pb.PodShape(resources=[0], amounts=[1])],
        queues=[queue],
        workloads=workloads,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", required=True, help="such as tcp://127.0.0.1:7400")
    parser.add_argument("--pool", default="lab")
    parser.add_argument("--gpus", type=int, default=8, help="the queue's quota")
    parser.add_argument(
        "jobs", nargs="+", type=job, metavar="NAME=PODS", help="in order; a pod takes one GPU"
    )
    flags = parser.parse_args()

    taken_at_ms = now_ms()  # before the reading begins, never after
    snapshot = read_cluster(flags.gpus, flags.jobs)
    with Client(flags.server) as berth:
        receipt = berth.publish(
            PublishSnapshotRequest(pool=flags.pool, snapshot=snapshot, taken_at_ms=taken_at_ms)
        )
    print(f"published generation {receipt.generation} of pool {flags.pool}")


if __name__ == "__main__":
    try:
        main()
    except BerthError as error:
        sys.exit(str(error))
