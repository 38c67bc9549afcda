"""Model clusters with nodes, for the trees of random_pools.py. Each step of a decision takes a
random time to show in snapshots, while the checks count it from the moment that it is made."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from contract import pb
from random_pools import FLAVORS, RESOURCES, Cluster

PACE = 0.6  # the chance that a step shows in the next snapshot


class Kind(Enum):
    BARE = auto()  # a Workload whose pods are made once it is admitted
    GATED = auto()  # one whose pods are there before
    GROUP = auto()  # Volcano's


class Stage(Enum):
    PENDING = auto()
    PLACED = auto()  # and snapshots do not show that yet
    RUNNING = auto()
    DOOMED = auto()  # likewise
    TERMINATING = auto()


NEXT = {Stage.PLACED: Stage.RUNNING, Stage.DOOMED: Stage.TERMINATING}
UNSEEN = (Stage.PENDING, Stage.PLACED)
AT_REST = (Stage.PENDING, Stage.RUNNING)


@dataclass
class Pod:
    name: str
    pod_set: int
    exists: bool = True
    stage: Stage = Stage.PENDING
    node: int | None = None


@dataclass
class Life:
    """What a job has beyond its quota."""

    kind: Kind
    stage: Stage = Stage.PENDING  # of a Workload's admission
    pods: list = field(default_factory=list)
    untouched_grant: int = 0  # the entry of an ADMIT of which nothing shows yet


class NodeCluster(Cluster):
    def __init__(self, name, tree, dice):
        super().__init__(name, tree)
        self.dice = dice
        self.nodes = [(i % len(FLAVORS), dice.choice([4, 6, 8])) for i in range(dice.randint(2, 6))]
        self.lives = {}
        self.pods_made = 0
        self.evictions = 0

    def new_pod(self, job, pod_set, **fields):
        self.pods_made += 1
        return Pod(f"{job.name}-{self.pods_made}", pod_set, **fields)

    def add_pods(self, job, life):
        for i, (count, _) in enumerate(job.pod_sets):
            life.pods += [self.new_pod(job, i) for _ in range(count)]

    def add_job(self, dice):
        super().add_job(dice)
        key, job = list(self.jobs.items())[-1]
        life = self.lives[key] = Life(dice.choice(list(Kind)))
        job.is_elastic &= life.kind != Kind.GATED
        if life.kind != Kind.BARE:
            self.add_pods(job, life)

    def each(self):
        return [(self.jobs[key], life) for key, life in self.lives.items()]

    def snapshot(self):
        result = super().snapshot()
        for i, (flavor, size) in enumerate(self.nodes):
            result.nodes.add(
                name=f"n{i}",
                labels=result.flavors[flavor].node_labels,
                allocatable=pb.Amounts(resources=[0, 1, 2], amounts=[size, size, 110]),
            )
        result.resources.append("pods")
        result.queues.extend(pb.Queue(name=each.name, allotment={}) for each in self.tree.queues)
        for index, (job, life) in enumerate(self.each()):
            self.describe(result, index, job, life)
        return result

    def describe(self, result, index, job, life):
        workload = result.workloads[index]
        for pod in life.pods:
            is_bound = pod.stage not in UNSEEN
            if pod.exists:
                result.pods.add(
                    name=pod.name,
                    uid=pod.name,
                    workload=index,
                    role=f"set-{pod.pod_set}",
                    shape=workload.pod_sets[pod.pod_set].shape,
                    node=pod.node if is_bound else None,
                    terminating=pod.stage == Stage.TERMINATING,
                    gated=life.kind == Kind.GATED and life.stage in UNSEEN and not is_bound,
                )
        if life.kind == Kind.GROUP:
            workload.ClearField("pod_sets")
            workload.queue += len(self.tree.queues)
            workload.group.dialect = "volcano"
            workload.group.min_pods = 1 if job.is_elastic else len(life.pods)
        elif life.stage in UNSEEN:
            workload.ClearField("admission")
        else:
            workload.admission.evicted = life.stage == Stage.TERMINATING

    def apply(self, entry):
        decisions = entry.decisions.decisions
        admissions = [each for each in decisions if each.verdict == pb.VERDICT_ADMIT]
        targets = [*entry.decisions.evictions, *(t for each in decisions for t in each.targets)]
        for target in targets:
            self.evict(target)
        for decision in admissions:
            self.admit(decision, entry.sequence)
        self.check_nodes(entry)
        self.evictions += len(targets)
        return len(admissions) + len(targets)

    def evict(self, target):
        life = self.lives[target.workload]
        pods = {f"ml/{pod.name}": pod for pod in life.pods}
        assert not target.already_evicted
        assert target.whole == (life.kind != Kind.GROUP)
        if target.whole:
            assert life.stage == Stage.RUNNING, f"{target.workload} is evicted as {life.stage}"
            life.stage = Stage.DOOMED
        for name in target.pods:
            if not target.whole or (name in pods and pods[name].stage != Stage.TERMINATING):
                assert pods[name].stage == Stage.RUNNING, f"{name} is evicted as {pods[name].stage}"
                pods[name].stage = Stage.DOOMED
        if target.whole:
            assert not {Stage.PLACED, Stage.RUNNING} & {pod.stage for pod in life.pods}

    def admit(self, decision, sequence):
        job, life = self.jobs[decision.workload], self.lives[decision.workload]
        is_first = all(pod.stage != Stage.PLACED for pod in life.pods)
        if life.kind != Kind.GROUP and decision.usage:
            assert life.stage == Stage.PENDING, f"{job.name} is admitted as {life.stage}"
            life.stage, job.started_ms = Stage.PLACED, sequence
            job.usage = [
                (FLAVORS.index(each.flavor), RESOURCES.index(each.resource), each.amount)
                for each in decision.usage
            ]
        elif life.kind != Kind.GROUP:
            assert life.stage == Stage.RUNNING, f"{job.name} gets nodes as {life.stage}"
        life.untouched_grant = sequence if is_first else 0

        pods = {f"ml/{pod.name}": pod for pod in life.pods}
        for grant in decision.pod_sets:
            pod_set = int(grant.name.removeprefix("set-"))
            for placement in grant.placements:
                placed = [pods[name] for name in placement.pods]
                if not placed:
                    placed = [
                        self.new_pod(job, pod_set, exists=False) for _ in range(placement.count)
                    ]
                    life.pods += placed
                for pod in placed:
                    assert pod.stage == Stage.PENDING, f"{pod.name} is placed as {pod.stage}"
                    pod.stage, pod.node = Stage.PLACED, int(placement.node.removeprefix("n"))

    def give_up_a_grant(self):
        """Returns the entry and the job; None if every grant is under way."""
        for job, life in self.each():
            if sequence := life.untouched_grant:
                life.untouched_grant = 0
                life.pods = [pod for pod in life.pods if pod.exists]
                for pod in life.pods:
                    if pod.stage == Stage.PLACED:
                        pod.stage, pod.node = Stage.PENDING, None
                if life.stage == Stage.PLACED:
                    life.stage, job.usage = Stage.PENDING, []
                return sequence, job
        return None

    def advance(self, dice):
        for job, life in self.each():
            if dice.random() < PACE:
                life.untouched_grant = 0
                self.advance_admission(job, life)
                for pod in [pod for pod in life.pods if dice.random() < PACE]:
                    self.advance_pod(life, pod)

    def advance_admission(self, job, life):
        """As in Kueue, a victim may give up its quota while its pods are still terminating."""
        if life.stage != Stage.TERMINATING:
            is_outrun = life.kind == Kind.GATED and self.dice.random() < 0.3  # by its pods
            life.stage = life.stage if is_outrun else NEXT.get(life.stage, life.stage)
        elif all(pod.stage != Stage.DOOMED for pod in life.pods):
            life.stage, job.usage = Stage.PENDING, []
            life.pods = [pod for pod in life.pods if pod.stage != Stage.PENDING]
            if life.kind == Kind.GATED:
                self.add_pods(job, life)

    def advance_pod(self, life, pod):
        if not pod.exists:
            pod.exists = True
        elif pod.stage != Stage.TERMINATING:
            pod.stage = NEXT.get(pod.stage, pod.stage)
        elif life.kind == Kind.GROUP:
            pod.stage, pod.node = Stage.PENDING, None
        else:
            life.pods.remove(pod)

    def disturb(self):
        """While it is at rest: some jobs end, and some pods crash and are replaced."""
        for job, life in self.each():
            running = [pod for pod in life.pods if pod.stage == Stage.RUNNING]
            if running and self.dice.random() < 0.15:
                del self.jobs[f"ml/{job.name}"], self.lives[f"ml/{job.name}"]
            elif running and self.dice.random() < 0.15:
                life.pods.remove(running[0])
                life.pods.append(self.new_pod(job, running[0].pod_set))

    def is_busy(self):
        lives = self.lives.values()
        return any(each.stage not in AT_REST for life in lives for each in [life, *life.pods])

    def waiting_jobs(self):
        return [
            job
            for job, life in self.each()
            if any(pod.stage == Stage.PENDING for pod in life.pods)
            or (life.kind == Kind.BARE and life.stage == Stage.PENDING)
        ]

    def requests_on_nodes(self):
        return [
            (job, life, pod.node, resource, amount)
            for job, life in self.each()
            for pod in life.pods
            if pod.node is not None
            for resource, amount in enumerate(job.pod_sets[pod.pod_set][1])
        ]

    def check_nodes(self, entry):
        taken = Counter()
        for _, _, node, resource, amount in self.requests_on_nodes():
            taken[node, resource] += amount
            assert taken[node, resource] <= self.nodes[node][1], (
                f"{entry.sequence} overfills n{node}"
            )

    def used(self):
        used = super().used()
        for job, life, node, resource, amount in self.requests_on_nodes():
            if life.kind == Kind.GROUP:
                used[job.queue, self.nodes[node][0], resource] += amount
        return used
