"""Reads a cluster into the manifests that berth decides on."""

import json
from collections.abc import Iterator
from http import HTTPStatus

from api import Api, ApiError, Object

# rbac.yaml allows listing these.
BUILT_IN = (
    "/api/v1/namespaces",
    "/api/v1/nodes",
    "/api/v1/pods",
    "/apis/policy/v1/poddisruptionbudgets",
    "/apis/scheduling.k8s.io/v1/priorityclasses",
)
# A cluster without them has single pods only.
QUEUES_AND_GANGS = (
    "/apis/scheduling.volcano.sh/v1beta1/queues",
    "/apis/scheduling.volcano.sh/v1beta1/podgroups",
)


def all_objects(api: Api) -> Iterator[Object]:
    for path in BUILT_IN + QUEUES_AND_GANGS:
        try:
            yield from api.list(path)
        except ApiError as error:
            if path in BUILT_IN or error.status != HTTPStatus.NOT_FOUND:
                raise


def awaits_another_scheduler(item: Object, schedulers: list[str]) -> bool:
    if item["kind"] != "Pod":
        return False
    return "nodeName" not in item["spec"] and item["spec"]["schedulerName"] not in schedulers


def read_manifests(api: Api, schedulers: list[str]) -> str:
    """All of the cluster or an error, since berth takes what a snapshot lacks to be gone."""
    items = [item for item in all_objects(api) if not awaits_another_scheduler(item, schedulers)]
    for item in items:
        item["metadata"].pop("managedFields", None)  # bulky, and berth does not read it
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
