"""A pod that is being resized in place takes the room that Kubernetes' scheduler would count."""

from volcano_cases import case, job, node, pods, policy, stranger, table

ALLOCATE = policy("allocate", ["gang"])


def resized(title, wants, runs_with, allocated, *, leaves_room, reason=None, sidecar=False):
    """On a node of 4 cpu, beside which a pod of 2 waits."""
    container = {"name": "c", "resources": {"limits": {"cpu": wants}}}
    own = {
        "name": "c",
        "resources": {"requests": {"cpu": runs_with}},
        "allocatedResources": {"cpu": allocated},
    }
    status = {
        "initContainerStatuses" if sidecar else "containerStatuses": [{"name": "other"}, own],
        "conditions": [{"type": "PodResizePending", "reason": reason}] if reason else [],
    }
    spec = {"containers": [container]}
    if sidecar:
        spec = {"initContainers": [container | {"restartPolicy": "Always"}]}
    pod = stranger("resized", "a", 0, status=status, **spec)
    outcome = {"bound": {"a": "w-0"}} if leaves_room else {}
    return case(title, ALLOCATE, node("a", 4), pod, job("w", pods(1, 2)), **outcome)


test_room = table(
    resized("a pod at rest counts once", 2, 2, 2, leaves_room=True),
    resized("one that shrinks keeps what it runs with", 1, 3, 1, leaves_room=False),
    resized("and what is set aside for it", 1, 1, 3, leaves_room=False),
    resized("so does a sidecar", 1, 3, 1, leaves_room=False, sidecar=True),
    resized("one that may yet grow takes the room", 3, 1, 1, leaves_room=False, reason="Deferred"),
    resized("one that never can does not", 64, 1, 1, leaves_room=True, reason="Infeasible"),
)
