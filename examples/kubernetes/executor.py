"""Carries out the decisions of one entry, by the rules of docs/executor.md."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from http import HTTPStatus

from api import Api, ApiError, Pod
from berth.v1.decision_pb2 import VERDICT_ADMIT, VERDICT_PREEMPT, Decision, Placement, Target
from berth.v1.journal_pb2 import Entry
from berth.v1.service_pb2 import OUTCOME_KIND_DECLINED, OUTCOME_KIND_FAILED, Outcome
from client import now_ms

log = logging.getLogger(__name__)


class Failed(Exception):
    """The decision cannot work, and berth should choose other nodes or victims."""


class Outdated(Exception):
    """The cluster has changed since the snapshot, and berth should decide again."""


class Expired(Exception):
    """The entry's validity is over."""


def seconds_left(valid_until_ms: int) -> float:
    left_ms = valid_until_ms - now_ms()
    if left_ms <= 0:
        raise Expired
    return left_ms / 1000


@dataclass(frozen=True)
class Bind:
    pod: Pod
    node: str

    def __str__(self) -> str:
        return f"bind {self.pod} to {self.node}"

    def send(self, api: Api, dry_run: bool, valid_until_ms: int) -> None:
        try:
            api.bind(self.pod, self.node, dry_run, seconds_left(valid_until_ms))
        except ApiError as error:
            if error.status not in (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT):
                raise
            # Binding twice is a conflict too, so only the pod can tell whether all is well.
            found = api.get(self.pod)
            if found is None or found["spec"].get("nodeName") != self.node:
                raise Outdated(f"cannot {self}: {error}") from error


@dataclass(frozen=True)
class Evict:
    pod: Pod

    def __str__(self) -> str:
        return f"evict {self.pod}"

    def send(self, api: Api, dry_run: bool, valid_until_ms: int) -> None:
        # The precondition would protect a successor, but the server tries it for ten seconds.
        if self.has_left(api):
            return
        try:
            api.evict(self.pod, dry_run, seconds_left(valid_until_ms))
        except ApiError:
            if not self.has_left(api):
                raise

    def has_left(self, api: Api) -> bool:
        found = api.get(self.pod)
        return found is None or "deletionTimestamp" in found["metadata"]


Step = Bind | Evict


def pods_of(part: Placement | Target) -> list[Pod]:
    if not part.pods:
        raise Failed("it names no pod, and this executor knows only pods")
    names = (name.split("/") for name in part.pods)
    return [Pod(space, name, uid) for (space, name), uid in zip(names, part.pod_uids, strict=True)]


def evictions(targets: Iterable[Target]) -> list[Step]:
    return [Evict(pod) for each in targets if not each.already_evicted for pod in pods_of(each)]


def steps_of(decision: Decision) -> list[Step]:
    """A PREEMPT's placements, like an ADMIT's reservations, are only a plan."""
    steps: list[Step] = []
    if decision.verdict == VERDICT_ADMIT:
        for placement in (each for pod_set in decision.pod_sets for each in pod_set.placements):
            if placement.gpus:
                raise Failed("it shares GPUs, which this executor cannot set up")
            steps += [Bind(pod, placement.node) for pod in pods_of(placement)]
    return steps + evictions(decision.targets)


def is_final(error: ApiError, dry_run: bool) -> bool:
    """Whether the API server has surely changed nothing, and would refuse again."""
    match error.status:
        case HTTPStatus.TOO_MANY_REQUESTS:  # also sent by a server that is busy
            return "DisruptionBudget" in error.causes
        case HTTPStatus.INTERNAL_SERVER_ERROR:  # the answer for a pod under two budgets
            return dry_run
        case HTTPStatus.BAD_REQUEST | HTTPStatus.FORBIDDEN | HTTPStatus.UNPROCESSABLE_ENTITY:
            return True
    return False


def take(api: Api, steps: Sequence[Step], valid_until_ms: int) -> None:
    """Kubernetes has no transactions. A rehearsal makes it rare that a gang is left half done."""
    for dry_run in (True, False):
        for step in steps:
            try:
                step.send(api, dry_run, valid_until_ms)
            except ApiError as error:
                if is_final(error, dry_run):
                    raise Failed(f"cannot {step}: {error}") from error
                raise
            if not dry_run:
                log.info("done: %s", step)


def execute(api: Api, entry: Entry) -> list[Outcome]:
    """Returns the decisions that it has given up.

    After an ApiError nobody knows what took effect, so nothing may be reported. Call this again.
    """
    if entry.damage:
        log.error("entry %d is lost: %s", entry.sequence, entry.damage)
    if entry.shadow:
        return []

    # The entry's own evictions go together, and are reported as a decision with no name.
    for_nobody = Decision(verdict=VERDICT_PREEMPT, targets=entry.decisions.evictions)
    outcomes = []
    for decision in (*entry.decisions.decisions, for_nobody):
        if decision.verdict not in (VERDICT_ADMIT, VERDICT_PREEMPT):
            continue
        try:
            take(api, steps_of(decision), entry.valid_until_ms)
        except (Failed, Outdated) as cause:
            log.warning("giving up %s: %s", decision.workload or "the evictions", cause)
            kind = OUTCOME_KIND_FAILED if isinstance(cause, Failed) else OUTCOME_KIND_DECLINED
            outcomes.append(Outcome(workload=decision.workload, uid=decision.uid, kind=kind))
        except Expired:
            log.warning("entry %d has expired; berth will decide again", entry.sequence)
            break
    return outcomes
