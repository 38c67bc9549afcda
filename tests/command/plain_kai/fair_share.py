"""Divides the cluster among the queues, one resource at a time and from the top down."""

import math
from dataclasses import dataclass

from .model import UNITS, Amounts, total


@dataclass(eq=False)
class Claim:
    """What one of several siblings brings to the division of one resource."""

    name: str
    created: float
    priority: int
    deserved: float
    want: float
    weight: float
    usage: float
    share: float = 0
    remainder: float = 0


def offer_rounds(peers, left, k):
    """Divides among claims of one priority, and returns what is left then."""
    while True:
        hungry = [claim for claim in peers if claim.share < claim.want]
        weights = sum(claim.weight for claim in hungry)
        if weights == 0:
            return left
        parts = {claim: claim.weight / weights for claim in hungry}
        parts = {claim: max(0, part + k * (part - claim.usage)) for claim, part in parts.items()}
        if sum(parts.values()) == 0:
            return left
        offers = {c: left * (parts[c] / sum(parts.values())) for c in hungry if c.weight != 0}
        was_declined = False
        for claim, offer in offers.items():
            lack = claim.want - claim.share
            was_declined |= lack < offer
            if lack <= offer:
                claim.share, claim.remainder = claim.want, 0
                left -= lack
            else:
                claim.share += math.floor(offer)
                claim.remainder = offer % 1 or claim.remainder
                left -= math.floor(offer)
        if not was_declined or left == 0:
            return left


def divide(claims, amount, k):
    for claim in claims:
        claim.share = min(amount if claim.deserved == math.inf else claim.deserved, claim.want)
    left = amount - sum(claim.share for claim in claims)
    if left <= 0:
        return
    for priority in sorted({claim.priority for claim in claims}, reverse=True):
        left = offer_rounds([claim for claim in claims if claim.priority == priority], left, k)
    for claim in sorted(claims, key=lambda c: (-c.priority, -c.remainder, c.created, c.name)):
        if claim.remainder > 0 and left > 0:
            claim.share += min(1, left)
            left -= min(1, left)


def set_fair_shares(cluster):
    def requested(queue):
        jobs = [job for job in cluster.jobs if queue in job.queue.lineage]
        return queue.allocated + total(pod.estimate for job in jobs for pod in job.pending)

    def shares_of(siblings, amounts, resource):
        unit = UNITS[resource]
        claims = [
            Claim(
                queue.name,
                queue.created,
                queue.priority,
                deserved=queue.deserved[resource] / unit,
                want=min(requested(queue)[resource], queue.limit[resource]) / unit,
                weight=queue.weight[resource],
                usage=queue.past_usage[resource],
            )
            for queue in siblings
        ]
        divide(claims, amounts[resource] / unit, cluster.settings.k_value)
        # Every input is a whole number of hundredths, so anything finer is an error of rounding.
        return [round(claim.share * unit) for claim in claims]

    def descend(siblings, amounts):
        columns = [shares_of(siblings, amounts, resource) for resource in range(len(UNITS))]
        for queue, *shares in zip(siblings, *columns, strict=True):
            queue.fair_share = Amounts(*shares)
            descend(queue.children, queue.fair_share)

    descend([queue for queue in cluster.queues if not queue.parent], cluster.capacity)
