"""The careless producer and slow executor of simulation.py, for gangs of pods on nodes."""

from collections import Counter
from dataclasses import dataclass

from contract import pb
from pod_clusters import NODE_GPUS, gang, gpu_ids_of, kai_snapshot, nodes_of, snapshot, volcano
from simulation import MOST_JOBS, Simulation

NODES = ("n1", "n2", "n3")


@dataclass
class PodOrder:
    """A decision that the executor may still carry out."""

    entry: pb.Entry
    decision: pb.Decision
    starts: dict  # the node of each pod
    victims: set


class PodSimulation(Simulation):
    """Tasks are gangs. A pod that has stopped is pending again with the same name and UID, which
    is the hardest case for telling one run from the next."""

    policy = volcano()
    sizes = (1, 2, 3)

    def pods(self):
        return {pod.name: pod for task in self.tasks.values() for pod in task.pods}

    def state(self):
        return snapshot(*self.tasks.values(), nodes=NODES)

    def submit(self):
        if len(self.tasks) < MOST_JOBS // 2:
            name, size = self.new_name(), self.dice.randint(1, 3)
            self.tasks[name] = gang(
                name,
                self.dice.choice(self.sizes),
                *[""] * size,
                min_pods=self.dice.randint(1, size),
                priority=self.dice.randint(0, 3),
            )

    def finish(self):
        if running := [task for task in self.tasks.values() if any(pod.node for pod in task.pods)]:
            del self.tasks[self.take(running).name]

    def stop(self):
        if terminating := [pod for pod in self.pods().values() if pod.terminating]:
            pod = self.take(terminating)
            pod.node, pod.terminating, pod.gpu_ids = "", False, ()

    def accept(self, entry, decision):
        starts = nodes_of(decision) if decision.verdict == pb.VERDICT_ADMIT else {}
        victims = {pod.removeprefix("ml/") for each in decision.targets for pod in each.pods}
        pods = self.pods()

        for name in starts.keys() & pods.keys():
            assert not pods[name].node, f"{name} is granted while it runs"
        for name in victims & pods.keys():
            assert pods[name].node, f"{name} is evicted while it is pending"
        for other in self.orders:
            assert not starts.keys() & other.starts.keys(), "granted twice"
            assert not victims & other.victims, "evicted twice"
            assert not victims & other.starts.keys(), "an eviction would hit the next run"
        self.orders.append(PodOrder(entry, decision, starts, victims))
        self.check_nodes(entry)
        self.counts.update(grants=len(starts), evictions=len(victims))

    def check_nodes(self, entry):
        granted = {pod: node for order in self.orders for pod, node in order.starts.items()}
        used = Counter()
        for task in self.tasks.values():
            for pod in task.pods:
                if node := pod.node or granted.get(pod.name):
                    used[node] += task.gpus
        assert max(used.values(), default=0) <= NODE_GPUS, f"entry {entry.sequence} overfills"

    def carry_out(self, order):
        for name, pod in self.pods().items():
            pod.node = order.starts.get(name, pod.node)
            pod.terminating |= name in order.victims


class GpuSimulation(PodSimulation):
    """Most pods share GPUs, on nodes that have two."""

    policy = pb.Policy(profile="kai")
    sizes = (0.25, 0.5, 0.5, 0.75, 1)
    node_gpus = 2

    def state(self):
        return kai_snapshot(*self.tasks.values(), nodes=NODES[:2], node_gpus=self.node_gpus)

    def check_nodes(self, entry):
        granted = {
            pod: (node, gpu_ids_of(order.decision)[pod])
            for order in self.orders
            for pod, node in order.starts.items()
        }
        taken = Counter()  # by node and GPU; a whole one goes by the name of its pod
        for task in self.tasks.values():
            for pod in task.pods:
                node, gpu_ids = granted.get(pod.name, (pod.node, pod.gpu_ids))
                if node:
                    taken.update({(node, gpu): task.gpus for gpu in gpu_ids or [pod.name]})

        in_use = Counter(node for node, _ in taken)
        assert max(taken.values(), default=0) <= 1, f"entry {entry.sequence} overfills a GPU"
        assert max(in_use.values(), default=0) <= self.node_gpus, f"{entry.sequence} overfills"

    def carry_out(self, order):
        super().carry_out(order)
        for name, pod in self.pods().items():
            if name in order.starts:
                pod.gpu_ids = gpu_ids_of(order.decision)[name]


class BerthGpuSimulation(GpuSimulation):
    policy = pb.Policy(profile="berth")
