"""Checks an answer to one of snapshots.py's shapes, from the manifests alone.

No queue there has a limit on borrowing or lending, so the only bound is all that a tree of cohorts
owns. A cell is a (tree, flavor, resource).
"""

from collections import Counter

from quantities import thousandths


class Quotas:
    def __init__(self, objects):
        self.parents = {}
        self.queue_of_namespace = {}
        self.flavors = []
        self.free = Counter()  # by cell
        self.pending = {}  # name -> tree, requests
        self.running = {}  # name -> tree, requests, flavor
        for each in objects:
            self.note(each["kind"], each["metadata"], each.get("spec"), each.get("status"))

    def tree_of(self, name):
        return self.tree_of(self.parents[name]) if name in self.parents else name

    def note(self, kind, metadata, spec, status):
        if kind == "ResourceFlavor":
            self.flavors.append(metadata["name"])
        elif kind == "Cohort" and "parentName" in spec:
            self.parents[metadata["name"]] = spec["parentName"]
        elif kind == "LocalQueue":
            self.queue_of_namespace[metadata["namespace"]] = spec["clusterQueue"]
        elif kind == "ClusterQueue":
            self.note_queue(metadata["name"], spec)
        elif kind == "Workload":
            self.note_workload(metadata, spec, status)

    def note_queue(self, name, spec):
        self.parents[name] = spec["cohortName"]
        for flavor in spec["resourceGroups"][0]["flavors"]:
            quotas = {r["name"]: thousandths(r["nominalQuota"]) for r in flavor["resources"]}
            self.add(+1, self.tree_of(name), quotas, flavor["name"])

    def note_workload(self, metadata, spec, status):
        name = f"{metadata['namespace']}/{metadata['name']}"
        tree = self.tree_of(self.queue_of_namespace[metadata["namespace"]])
        (pod_set,) = spec["podSets"]
        of_a_pod = pod_set["template"]["spec"]["containers"][0]["resources"]["requests"]
        requests = {r: pod_set["count"] * thousandths(amount) for r, amount in of_a_pod.items()}
        if status is None:
            self.pending[name] = (tree, requests)
            return
        flavor = status["admission"]["podSetAssignments"][0]["flavors"]["cpu"]
        self.running[name] = (tree, requests, flavor)
        self.add(-1, *self.running[name])

    def add(self, sign, tree, amounts, flavor):
        for resource, amount in amounts.items():
            self.free[tree, flavor, resource] += sign * amount

    def has_room(self, tree, requests, flavor):
        return all(amount <= self.free[tree, flavor, r] for r, amount in requests.items())

    def faults(self, decisions):
        """Applies the decisions in turn, and yields what is wrong with them."""
        if sorted(decision["workload"] for decision in decisions) != sorted(self.pending):
            yield "the decisions are not one for each pending workload"
            return
        for decision in decisions:
            if decision["verdict"] != "VERDICT_WAIT":
                yield from self.faults_of_grant(decision)
        if not any(decision["verdict"] == "VERDICT_PREEMPT" for decision in decisions):
            yield from self.needless_waits(decisions)

    def faults_of_grant(self, decision):
        name = decision["workload"]
        for target in decision.get("targets", []):
            if target["workload"] in self.running:
                self.add(+1, *self.running.pop(target["workload"]))
            else:
                yield f"the victim {target['workload']} does not run, or is evicted twice"
        grant = (*self.pending[name], decision["podSets"][0]["flavors"]["cpu"])
        if not self.has_room(*grant):
            yield f"{name} does not fit in the quota"
        self.add(-1, *grant)

    def needless_waits(self, decisions):
        for name in (d["workload"] for d in decisions if d["verdict"] == "VERDICT_WAIT"):
            if any(self.has_room(*self.pending[name], flavor) for flavor in self.flavors):
                yield f"{name} waits, and would fit"
