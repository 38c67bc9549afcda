"""Manifests to lay over the snapshots of clusters.py and pod_clusters.py."""

import json

from clusters import GPU, kueue_object


def cluster_queue(quota, flavors=("a100",), **spec):
    quotas = [{"name": GPU, "nominalQuota": quota}]
    group = {
        "coveredResources": [GPU],
        "flavors": [{"name": name, "resources": quotas} for name in flavors],
    }
    preemption = {"withinClusterQueue": "LowerPriority"}
    spec |= {"namespaceSelector": {}, "preemption": preemption, "resourceGroups": [group]}
    return json.dumps(kueue_object("ClusterQueue", "research", spec))


def node(name, gpus, **spec):
    status = {"allocatable": {GPU: gpus, "pods": 110}}
    metadata = {"name": name}
    return json.dumps(
        {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec, "status": status}
    )
