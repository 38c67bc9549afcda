"""Skips a search for a job that is no easier to place than one whose search has failed."""


def sizes_of(job):
    return sorted(pod.estimate for pod in job.pending)


class Failures:
    def __init__(self, by_leaf):
        self.by_leaf = by_leaf
        self.smallest = {}

    def signature(self, job):
        constraints = [(sorted(p.selector.items()), sorted(p.tolerations)) for p in job.pending]
        return job.queue if self.by_leaf else None, job.priority, repr(sorted(constraints))

    def rules_out(self, job):
        failed = self.smallest.get(self.signature(job))
        return failed is not None and not any(
            ours != theirs and ours.within(theirs)
            for ours, theirs in zip(sizes_of(job), failed, strict=True)
        )

    def add(self, job):
        sizes = sizes_of(job)
        failed = self.smallest.get(self.signature(job), sizes)
        if all(ours.within(theirs) for ours, theirs in zip(sizes, failed, strict=True)):
            self.smallest[self.signature(job)] = sizes
