"""Objects that a real API server accepts. All are in the namespace `default`."""

GPU = "nvidia.com/gpu"
VOLCANO = "scheduling.volcano.sh/v1beta1"


def make(api_version, kind, name, metadata=None, **fields):
    metadata = {"name": name, **(metadata or {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def node(name, gpus):
    room = {"cpu": "16", "memory": "64Gi", "pods": "110", GPU: str(gpus)}
    return make("v1", "Node", name, status={"capacity": room, "allocatable": room})


def priority_class(name, value):
    return make("scheduling.k8s.io/v1", "PriorityClass", name, value=value)


def pod(name, gpus, scheduler="berth", metadata=None, **spec):
    container = {"name": "main", "image": "train", "resources": {"limits": {GPU: str(gpus)}}}
    spec |= {"schedulerName": scheduler, "containers": [container]}
    return make("v1", "Pod", name, metadata, spec=spec)


def gang(name, count, gpus, priority=""):
    """A PodGroup of Volcano's, and its pods NAME-0, NAME-1 and so on."""
    metadata = {"labels": {"gang": name}, "annotations": {"scheduling.k8s.io/group-name": name}}
    return [
        make(VOLCANO, "PodGroup", name, spec={"minMember": count, "priorityClassName": priority}),
        *(
            pod(f"{name}-{number}", gpus, "volcano", metadata, priorityClassName=priority)
            for number in range(count)
        ),
    ]
