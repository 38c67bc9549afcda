"""Small Kueue manifests. Each queue has a LocalQueue of its own name in the namespace `ns`."""


def manifest(kind, name, spec, **metadata):
    return {
        "apiVersion": "kueue.x-k8s.io/v1beta2",
        "kind": kind,
        "metadata": {"name": name, **metadata},
        "spec": spec,
    }


def flavor(name="default", **spec):
    return manifest("ResourceFlavor", name, spec)


def groups(quotas):
    """quotas is {flavor: {resource: nominal, or the fields of a quota}}."""
    flavors = [
        {
            "name": name,
            "resources": [
                {"name": resource, **(q if isinstance(q, dict) else {"nominalQuota": q})}
                for resource, q in resources.items()
            ],
        }
        for name, resources in quotas.items()
    ]
    return [{"coveredResources": list(next(iter(quotas.values()))), "flavors": flavors}]


def queue(name, cpu=None, quotas=None, **spec):
    """A ClusterQueue and its LocalQueue."""
    resource_groups = groups(quotas or {"default": {"cpu": cpu}})
    return [
        manifest(
            "ClusterQueue",
            name,
            {"namespaceSelector": {}, "resourceGroups": resource_groups, **spec},
        ),
        manifest("LocalQueue", name, {"clusterQueue": name}, namespace="ns"),
    ]


def pod_set(requests, count=1, name="main", pod=None, **fields):
    containers = [{"name": "c", "resources": {"requests": requests}}]
    template = {"spec": {"containers": containers, **(pod or {})}}
    return {"name": name, "count": count, "template": template, **fields}


def pending(name, queue_name, cpu=None, pod_sets=None, second=0, **spec):
    return manifest(
        "Workload",
        name,
        {"queueName": queue_name, "podSets": pod_sets or [pod_set({"cpu": cpu})], **spec},
        namespace="ns",
        uid=f"uid-{name}",
        creationTimestamp=timestamp(second),
    )


def running(name, queue_name, cpu=None, usage=None, on="default", second=0, evicted=False, **spec):
    usage = usage or {"cpu": cpu}
    assignment = {"name": "main", "flavors": dict.fromkeys(usage, on), "resourceUsage": usage}
    conditions = [
        {"type": kind, "status": "True", "lastTransitionTime": timestamp(second)}
        for kind in (["QuotaReserved", "Evicted"] if evicted else ["QuotaReserved"])
    ]
    admission = {"clusterQueue": queue_name, "podSetAssignments": [assignment]}
    workload = pending(name, queue_name, pod_sets=[pod_set(usage)], **spec)
    return workload | {"status": {"admission": admission, "conditions": conditions}}


def timestamp(second):
    return f"2026-01-01T00:{second // 60:02}:{second % 60:02}Z"
