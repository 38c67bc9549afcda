"""A World as Kueue's manifests, with Nodes and Pods; and an answer in the World's terms."""

import time
from dataclasses import dataclass

import kueue_objects as kueue
import volcano_cases as cases
from random_nodes import GPU, manifest

NAMES = {"cpu": "cpu", "gpu": GPU}


def timestamp(second):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


def given(fields):
    return {key: value for key, value in fields.items() if value is not None}


def queue_manifests(world, queue):
    quotas = {flavor: {} for flavor in world.flavors}
    for (flavor, resource), quota in queue.quotas.items():
        quotas[flavor][NAMES[resource]] = given(
            {
                "nominalQuota": quota.nominal,
                "borrowingLimit": quota.borrowing,
                "lendingLimit": quota.lending,
            }
        )
    spec = {"fairSharing": {"weight": queue.weight}}
    if queue.is_cohort:
        spec |= given({"parentName": queue.parent, "resourceGroups": kueue.groups(quotas)})
        return [kueue.manifest("Cohort", queue.name, spec)]

    spec["queueingStrategy"] = "StrictFIFO" if queue.strict else "BestEffortFIFO"
    spec["preemption"] = {
        "withinClusterQueue": queue.within,
        "reclaimWithinCohort": queue.reclaim,
        "borrowWithinCohort": {"policy": "LowerPriority" if queue.preempts_to_borrow else "Never"},
    }
    return kueue.queue(queue.name, quotas=quotas, cohortName=queue.parent, **spec)


def template(job, index):
    pods = job.sets[index]
    app = f"{job.name}-{index}"
    requests = {NAMES[resource]: amount for resource, amount in pods.requests.items() if amount}
    spec = {"containers": [{"name": "c", "resources": {"requests": requests}}]}
    if pods.apart:
        spec["affinity"] = cases.apart_from(app)
    return {"metadata": {"labels": {"app": app, "guarded": str(job.guarded)}}, "spec": spec}


def status_of(world, job):
    assignments = []
    for index, seats in enumerate(job.seats):
        requests = job.sets[index].requests
        usage = {NAMES[name]: amount * len(seats) for name, amount in requests.items() if amount}
        flavors = dict.fromkeys(usage, world.nodes[seats[0]].flavor)
        assignments.append(
            {"name": f"s{index}", "count": len(seats), "flavors": flavors, "resourceUsage": usage}
        )
    conditions = [
        {"type": kind, "status": "True", "lastTransitionTime": timestamp(job.started)}
        for kind in (["QuotaReserved", "Evicted"] if job.leaving else ["QuotaReserved"])
    ]
    admission = {"clusterQueue": job.queue, "podSetAssignments": assignments}
    return {"admission": admission, "conditions": conditions}


def pod_manifest(job, index, number, node):
    pod = template(job, index)
    return manifest(
        "v1",
        "Pod",
        f"{job.name}-{index}-{number}",
        {"spec": pod["spec"] | {"nodeName": node}, "status": {"phase": "Running"}},
        namespace="ns",
        labels=pod["metadata"]["labels"] | {"kueue.x-k8s.io/podset": f"s{index}"},
        annotations={"kueue.x-k8s.io/workload": job.name},
    )


def job_manifests(world, job):
    sets = [
        given({"name": f"s{i}", "count": s.count, "minCount": s.min_count})
        | {"template": template(job, i)}
        for i, s in enumerate(job.sets)
    ]
    spec = given({"priority": job.priority, "maximumExecutionTimeSeconds": job.max_run})
    workload = kueue.pending(job.name, job.queue, pod_sets=sets, **spec)
    workload["metadata"]["creationTimestamp"] = timestamp(job.created)
    if job.seats is None:
        return [workload]
    return [workload | {"status": status_of(world, job)}] + [
        pod_manifest(job, index, number, node)
        for index, seats in enumerate(job.seats)
        for number, node in enumerate(seats)
    ]


def manifests_of(world):
    return cases.flatten(
        [
            [kueue.flavor(name, nodeLabels={"model": name}) for name in world.flavors],
            [queue_manifests(world, queue) for queue in world.queues.values()],
            [
                cases.node(node.name, labels={"model": node.flavor}, **node.size)
                for node in world.nodes.values()
            ],
            cases.budget(world.budget, {"matchLabels": {"guarded": "True"}}),
            [job_manifests(world, job) for job in world.jobs.values()],
        ]
    )


@dataclass
class Decision:
    job: object
    verdict: str
    reason: str
    seats: list
    flavors: list  # for each pod set, those that it is granted
    victims: list


def decision_of(world, decision):
    def job_of(record):
        return world.jobs[record["workload"].removeprefix("ns/")]

    grants = decision.get("podSets", [])
    return Decision(
        job_of(decision),
        decision["verdict"].removeprefix("VERDICT_"),
        decision["reason"],
        [[p["node"] for p in grant["placements"] for _ in range(p["count"])] for grant in grants],
        [set(grant["flavors"].values()) for grant in grants],
        [job_of(target) for target in decision.get("targets", [])],
    )


def decide(berth, world, *flags):
    """The Decisions, in the order in which they were made."""
    cluster = berth.write("cluster.json", manifests_of(world))
    flags = flags or ["--profile", "berth"]
    answer = berth.json("schedule", cluster, *flags, now=timestamp(world.now))

    assert answer.get("warnings", []) == []
    return [decision_of(world, decision) for decision in answer.get("decisions", [])]
