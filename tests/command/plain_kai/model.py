"""Queues, jobs, pods and nodes. A pod's `status` is the only thing that a cycle changes."""

import math
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

DEFAULT_ACTIONS = ("allocate", "consolidation", "reclaim", "preempt", "stalegangeviction")
DEFAULT_PLUGINS = (
    "predicates",
    "proportion",
    "priority",
    "elastic",
    "kubeflow",
    "ray",
    "nodeavailability",
    "gpusharingorder",
    "gpupack",
    "resourcetype",
    "taskorder",
    "nominatednode",
    "nodeplacement",
    "minruntime",
)
WHOLE_GPU = 100


@dataclass
class Settings:
    """Durations are seconds."""

    actions: tuple = DEFAULT_ACTIONS
    plugins: tuple = DEFAULT_PLUGINS
    depths: dict = field(default_factory=dict)
    cpu_placement: str = "binpack"
    gpu_placement: str = "binpack"
    k_value: float = 1
    saturation_multiplier: float = 1
    preempt_min_runtime: int = 0
    reclaim_min_runtime: int = 0
    reclaim_resolve_method: str = "lca"
    consolidation_candidates: int = 16
    staleness_grace: int = 60


class Amounts(NamedTuple):
    """Millicores, bytes and hundredths of a GPU, so that sums are exact."""

    cpu: float = 0
    memory: float = 0
    gpu: float = 0

    def __add__(self, other):
        return Amounts(self.cpu + other.cpu, self.memory + other.memory, self.gpu + other.gpu)

    def __sub__(self, other):
        return Amounts(self.cpu - other.cpu, self.memory - other.memory, self.gpu - other.gpu)

    def within(self, other):
        return self.cpu <= other.cpu and self.memory <= other.memory and self.gpu <= other.gpu


NOTHING = Amounts()
# One millicore, one byte and one GPU: what fair shares are rounded to.
UNITS = Amounts(1, 1, WHOLE_GPU)


def total(amounts):
    return sum(amounts, NOTHING)


@dataclass(eq=False)
class Queue:
    name: str
    created: float
    priority: int
    deserved: Amounts
    limit: Amounts
    weight: Amounts
    past_usage: Amounts
    preempt_min_runtime: int | None
    reclaim_min_runtime: int | None
    parent: "Queue | None" = None
    children: list = field(default_factory=list)
    allocated: Amounts = NOTHING
    non_preemptible: Amounts = NOTHING
    fair_share: Amounts = NOTHING

    @property
    def lineage(self):
        """Itself, and then its ancestors."""
        return [self, *self.parent.lineage] if self.parent else [self]

    @property
    def entitlement(self):
        return Amounts(*map(min, self.limit, map(max, self.deserved, self.fair_share)))


def forks(one, other):
    """The siblings from which two leaves descend."""
    pairs = zip(reversed(one.lineage), reversed(other.lineage), strict=False)
    return next((a, b) for a, b in pairs if a is not b)


@dataclass(eq=False)
class Node:
    name: str
    capacity: Amounts
    slots: int
    gpu_mib: int | None
    labels: dict
    taints: set
    ready: bool
    # The pods that are here or are promised room here; a dict, for its order.
    pods: dict = field(default_factory=dict)

    @property
    def mib(self):
        return self.gpu_mib or 100

    def hundredths(self, mib):
        """Of one of its GPUs, rounded up."""
        return -(-WHOLE_GPU * mib // self.mib)


class SharedGpu(NamedTuple):
    """Of two that score the same, the smaller is taken."""

    is_new: bool
    number: int
    has_numeric_id: bool = False


class Seat(NamedTuple):
    node: Node
    gpus: frozenset = frozenset()


class State(Enum):
    PENDING = auto()
    GATED = auto()
    BOUND = auto()
    LEAVING = auto()
    OUSTED = auto()  # leaving, unless the trial in progress places it again
    PROMISED = auto()
    SUCCEEDED = auto()


class Status(NamedTuple):
    """A pod that is moved is PROMISED, and has both the seat that it leaves and a promise."""

    state: State
    seat: Seat | None = None
    promise: Seat | None = None


@dataclass(eq=False)
class Pod:
    name: str
    job: "Job"
    uid: str
    created: float
    labels: dict
    requests: Amounts  # with whole GPUs only
    fraction: float
    gpu_mib: int
    devices: int  # 0 unless it shares GPUs
    selector: dict  # the values that each label of a node may have
    tolerations: set
    nominated: str | None
    had_node: bool
    status: Status = field(default=Status(State.PENDING))

    @property
    def state(self):
        return self.status.state

    @property
    def is_active(self):
        return self.state in (State.BOUND, State.PROMISED)

    @property
    def is_newly_placed(self):
        """Whether this cycle has bound it, or promised it room."""
        return self.state is State.PROMISED or (self.state is State.BOUND and not self.had_node)

    @property
    def wants_gpu(self):
        return self.requests.gpu > 0 or self.devices > 0

    def mib_on(self, node):
        return math.floor(self.fraction * node.mib) if self.fraction else self.gpu_mib

    @property
    def stated(self):
        """What is known without a node, so `gpu-memory` counts no GPU."""
        return self.requests + Amounts(gpu=self.devices * round(self.fraction * WHOLE_GPU))

    @property
    def estimate(self):
        return self.stated + Amounts(gpu=self.devices * self.gpu_mib)

    @property
    def charge(self):
        node = (self.status.promise or self.status.seat).node
        return self.stated + Amounts(gpu=self.devices * node.hundredths(self.gpu_mib))


@dataclass(eq=False)
class Job:
    name: str
    queue: Queue
    minimum: int
    priority: int
    preemptible: bool
    created: float
    last_start: float | None
    stale_since: float | None
    pods: list = field(default_factory=list)  # in pod order

    def pods_in(self, *states):
        return [pod for pod in self.pods if pod.state in states]

    @property
    def active(self):
        return [pod for pod in self.pods if pod.is_active]

    @property
    def pending(self):
        return self.pods_in(State.PENDING)

    @property
    def is_ready(self):
        return len(self.active) + len(self.pending) >= self.minimum

    @property
    def step(self):
        waiting = self.pods_in(State.PENDING, State.OUSTED)
        return waiting[: max(1, self.minimum - len(self.active))]


@dataclass
class Cluster:
    settings: Settings
    now: float
    nodes: list  # these three by name
    queues: list
    jobs: list
    history: list = field(default_factory=list)  # each change: the pod, and its status before
    evictions: dict = field(default_factory=dict)  # by pod: the action, and for which job
    gpus_opened: int = 0
    events: Counter = field(default_factory=Counter)  # tells tests which rules they reached

    def uses(self, plugin):
        return plugin in self.settings.plugins

    @property
    def capacity(self):
        return total(node.capacity for node in self.nodes if node.ready)

    def change(self, pod, status):
        self.history.append((pod, pod.status))
        set_status(pod, status)

    def undo_to(self, mark):
        while len(self.history) > mark:
            set_status(*self.history.pop())


def set_status(pod, status):
    before = pod.charge if pod.is_active else NOTHING
    for seat in filter(None, [pod.status.seat, pod.status.promise]):
        seat.node.pods.pop(pod, None)
    pod.status = status
    for seat in filter(None, [status.seat, status.promise]):
        seat.node.pods[pod] = None
    growth = (pod.charge if pod.is_active else NOTHING) - before
    for queue in pod.job.queue.lineage:
        queue.allocated += growth
        if not pod.job.preemptible:
            queue.non_preemptible += growth
