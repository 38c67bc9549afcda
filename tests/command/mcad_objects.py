"""Small manifests of MCAD's. Quotas and demands are in cores, unless they are given as maps."""

from kueue_objects import timestamp

PREEMPTING = """
apiVersion: berth/v1
kind: Policy
dialect: mcad
actions:
  - {name: dispatch, arguments: {preemption: true}}
"""


def amounts(given):
    return given if isinstance(given, dict) else {"cpu": given, "memory": 0}


def subtree(parent, tree="t", hard=(), **quotas):
    """The nodes that the keywords name, under one parent; None makes a root."""
    children = [
        {"name": name, "quotas": {"hardLimit": name in hard, "requests": amounts(quota)}}
        for name, quota in quotas.items()
    ]
    return {
        "apiVersion": "quota.codeflare.dev/v1alpha1",
        "kind": "QuotaSubtree",
        "metadata": {"name": f"{tree}-{parent}".lower(), "labels": {"tree": tree}},
        "spec": {"parent": parent, "children": children},
    }


def pod(requests=None, **resources):
    containers = [{"name": "c", "resources": {"requests": requests, **resources}}]
    return {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": containers}}


def wrapper(name, leaf, demand=0, priority=0, second=0, running=False, items=None):
    """leaf is in the tree `t`, or a map of labels."""
    return {
        "apiVersion": "workload.codeflare.dev/v1beta1",
        "kind": "AppWrapper",
        "metadata": {
            "name": name,
            "namespace": "ns",
            "uid": f"uid-{name}",
            "creationTimestamp": timestamp(second),
            "labels": leaf if isinstance(leaf, dict) else {"t": leaf},
        },
        "spec": {
            "priority": priority,
            "resources": {"GenericItems": items or [{"generictemplate": pod(amounts(demand))}]},
        },
        "status": {"canrun": running},
    }
