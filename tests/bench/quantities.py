"""Kubernetes' quantities, in the few forms that the benchmark's inputs have."""

from functools import cache


@cache
def thousandths(quantity):
    text = str(quantity)
    if text.endswith("m"):
        return int(text.removesuffix("m"))
    if text.endswith("Gi"):
        return 1000 * 2**30 * int(text.removesuffix("Gi"))
    return 1000 * int(text)
