"""Small jobs for the queue `q` of the namespace `ns`."""

from kueue_objects import flavor, queue

KUEUE = "kueue.x-k8s.io/"
QUEUES = [flavor(), *queue("q", quotas={"default": {"cpu": 100, "memory": "100Gi"}})]


def template(cpu=1, resources=None, **spec):
    resources = {"requests": {"cpu": cpu}} if resources is None else resources
    return {"spec": {"containers": [{"name": "c", "resources": resources}], **spec}}


def marks(values):
    return {KUEUE + key: value for key, value in (values or {}).items() if value is not None}


def make(api_version, kind, spec, name="x", labels=None, notes=None, status=None, **metadata):
    """labels and notes, which are annotations, are given without Kueue's prefix."""
    metadata |= {
        "name": name,
        "namespace": "ns",
        "labels": marks({"queue-name": "q"} | (labels or {})),
        "annotations": marks(notes),
    }
    fields = {"metadata": metadata, "spec": spec, "status": status}
    return {"apiVersion": api_version, "kind": kind, **fields}


def job(name="x", pods=None, spec=None, **fields):
    return make("batch/v1", "Job", {"template": pods or template(), **(spec or {})}, name, **fields)


def pod(name="x", pods=None, **fields):
    return make("v1", "Pod", (pods or template())["spec"], name, **fields)


def owned_by(kind, name, uid=""):
    return {"ownerReferences": [{"kind": kind, "name": name, "uid": uid, "controller": True}]}


def plain(api_version, kind, name, **fields):
    metadata = {"name": name, "namespace": "ns"}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}
