"""Places a step: the quota gates, then for each pod the best node and the best GPUs on it."""

from .model import WHOLE_GPU, Seat, SharedGpu, State, Status, total
from .room import Room

A_WHOLE_GPU = None


def stays_within(used, request, bound):
    return all(r == 0 or u + r <= b for u, r, b in zip(used, request, bound, strict=True))


def within_own_quota(job, request):
    return job.preemptible or all(
        stays_within(queue.non_preemptible, request, queue.deserved) for queue in job.queue.lineage
    )


def passes_gates(cluster, job, request):
    if not cluster.uses("proportion"):
        return True
    return within_own_quota(job, request) and all(
        stays_within(queue.allocated, request, queue.limit) for queue in job.queue.lineage
    )


def choose_gpus(cluster, pod, room):
    def score(gpu):
        use = room.shared.get(gpu)
        used = (use.now + use.promised) / room.node.mib if use else 0
        return cluster.uses("gpupack") * used + cluster.uses("gpuspread") * (1 - used)

    options = room.gpus_with_room(pod) + [A_WHOLE_GPU] * (room.free.gpu // WHOLE_GPU)
    return sorted(options, key=score, reverse=True)[: pod.devices]


def passes_predicates(cluster, pod, room):
    node = room.node
    gpu = node.hundredths(pod.mib_on(node)) if pod.devices else min(pod.requests.gpu, WHOLE_GPU)
    needs_reservation = not all(g and g.has_numeric_id for g in choose_gpus(cluster, pod, room))
    return (
        node.ready
        and all(node.labels.get(key) in values for key, values in pod.selector.items())
        and node.taints <= pod.tolerations
        and not (pod.gpu_mib and node.gpu_mib is None)
        and room.free_slots >= 1 + needs_reservation
        and passes_gates(cluster, pod.job, pod.requests._replace(gpu=gpu))
    )


def placement_score(settings, pod, room, rooms):
    resource = "gpu" if pod.wants_gpu else "cpu"
    free, capacity = getattr(room.free, resource), getattr(room.node.capacity, resource)
    if capacity == 0:
        return 0
    if getattr(settings, f"{resource}_placement") == "spread":
        return free / capacity
    rivals = [getattr(r.free, resource) for r in rooms if getattr(r.node.capacity, resource)]
    low, high = min(rivals), max(rivals)
    if high == 0:
        return 0
    return 9 if low == high else 9 * (1 - (free - low) / (high - low))


def node_score(cluster, pod, room, rooms):
    scores = {
        "nominatednode": 10**6 * (pod.nominated == room.node.name),
        "gpusharingorder": 1000 * (pod.requests.gpu == 0 and bool(room.gpus_with_room(pod))),
        "nodeavailability": 100 * room.fits_idle(pod),
        "resourcetype": 10 * (not pod.wants_gpu and room.node.capacity.gpu == 0),
        "nodeplacement": placement_score(cluster.settings, pod, room, rooms),
    }
    return sum(score for plugin, score in scores.items() if cluster.uses(plugin))


def can_start_now(pod, room, gpus):
    most = room.node.mib - pod.mib_on(room.node)
    return (
        room.fits_idle(pod)
        and gpus.count(A_WHOLE_GPU) * WHOLE_GPU <= room.idle.gpu
        and all(0 < room.shared[gpu].now <= most for gpu in gpus if gpu)
    )


def open_gpu(cluster):
    cluster.gpus_opened += 1
    return SharedGpu(True, cluster.gpus_opened)


def place_pod(cluster, pod, nodes, may_bind):
    rooms = [Room(node) for node in nodes]
    fitting = [room for room in rooms if room.fits_free(pod)]
    if cluster.uses("predicates"):
        fitting = [room for room in fitting if passes_predicates(cluster, pod, room)]
    if not fitting:
        return False
    room = max(fitting, key=lambda room: node_score(cluster, pod, room, rooms))
    gpus = choose_gpus(cluster, pod, room)
    seat = Seat(room.node, frozenset(gpu or open_gpu(cluster) for gpu in gpus))
    is_spared = seat == pod.status.seat
    if is_spared or (may_bind and can_start_now(pod, room, gpus)):
        cluster.change(pod, Status(State.BOUND, seat))
    else:
        cluster.change(pod, Status(State.PROMISED, pod.status.seat, seat))
    return True


def place_step(cluster, job, nodes, may_bind):
    """All of the job's next step, or nothing."""
    step, mark = job.step, len(cluster.history)
    if not passes_gates(cluster, job, total(pod.stated for pod in step)):
        return False
    if all(place_pod(cluster, pod, nodes, may_bind) for pod in step):
        return True
    cluster.undo_to(mark)
    return False
