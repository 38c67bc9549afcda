"""What a node has left, counted from its pods."""

from collections import defaultdict
from dataclasses import dataclass

from .model import WHOLE_GPU, Amounts, State

ONE_GPU = Amounts(gpu=WHOLE_GPU)


@dataclass
class GpuUse:
    """In MiB."""

    bound: int = 0
    leaving: int = 0
    promised: int = 0

    @property
    def now(self):
        return self.bound + self.leaving

    @property
    def later(self):
        return self.bound + self.promised


class Room:
    """`idle` is unused now; `free` will be once leaving pods have gone and promises are kept."""

    def __init__(self, node):
        self.node = node
        self.idle = self.free = node.capacity
        self.idle_slots = self.free_slots = node.slots
        self.shared = defaultdict(GpuUse)
        for pod in node.pods:
            self.count(pod)
        for use in self.shared.values():
            if use.now:
                self.idle -= ONE_GPU
            if use.later:
                self.free -= ONE_GPU

    def count(self, pod):
        state, seat, promise = pod.status
        is_here = seat and seat.node is self.node
        is_promised = promise and promise.node is self.node
        if is_here:
            self.idle -= pod.requests
            self.idle_slots -= 1
            for gpu in seat.gpus:
                if state is State.BOUND:
                    self.shared[gpu].bound += pod.mib_on(self.node)
                else:
                    self.shared[gpu].leaving += pod.mib_on(self.node)
        if is_promised or state is State.BOUND:
            self.free -= pod.requests
            self.free_slots -= 1
        if is_promised:
            for gpu in promise.gpus:
                self.shared[gpu].promised += pod.mib_on(self.node)

    def gpus_with_room(self, pod):
        most = self.node.mib - pod.mib_on(self.node)
        return sorted(gpu for gpu, use in self.shared.items() if 0 < use.later <= most)

    def fits(self, pod, amounts, slots):
        if slots < 1 or not pod.requests.within(amounts):
            return False
        if not pod.devices:
            return True
        reachable = amounts.gpu // WHOLE_GPU + len(self.gpus_with_room(pod))
        return pod.mib_on(self.node) <= self.node.mib and reachable >= pod.devices

    def fits_free(self, pod):
        return self.fits(pod, self.free, self.free_slots)

    def fits_idle(self, pod):
        is_tiny = pod.requests.cpu < 10 and pod.requests.memory < 10 * 2**20 and not pod.wants_gpu
        return is_tiny or self.fits(pod, self.idle, self.idle_slots)

    def spare(self):
        """Hundredths of GPUs, and MiB."""
        node = self.node
        hundredths, mib = self.free.gpu, self.free.gpu // WHOLE_GPU * node.mib
        for use in self.shared.values():
            if use.now:
                hundredths += WHOLE_GPU - node.hundredths(use.now)
                mib += node.mib - use.now
            if use.later and use.leaving > use.promised:
                hundredths += node.hundredths(use.leaving - use.promised)
                mib += use.leaving - use.promised
        return hundredths, mib
