"""DescribePool."""

import json
import time

import pod_clusters
import pytest
from clusters import GPU, Job, snapshot
from contract import INVALID_ARGUMENT, NOT_FOUND, Refused, pb
from google.protobuf import json_format
from pod_clusters import gang, kai_snapshot
from processes import berth
from program import ROOT
from shared_clusters import Node, Work, declare, state

STORY = ["story/queues.yaml", "story/3-reclaim.yaml"]


def describe(client, pool, **fields):
    return client.call("DescribePool", pool=pool, **fields)


@pytest.mark.parametrize(
    ("profile", "paths", "running", "pending"),
    [
        ("kueue", STORY, 3, 1),
        ("berth", STORY, 3, 1),
        ("volcano", ["volcano"], 0, 3),
        ("berth", ["volcano"], 0, 3),
        ("kai", ["kai"], 2, 2),
        ("berth", ["kai"], 2, 2),
        ("mcad", ["mcad"], 0, 2),
        ("berth", ["mcad"], 0, 2),
    ],
)
def test_the_queues_are_those_of_the_command(
    shared_site, client, pool, profile, paths, running, pending
):
    inputs = ["--profile", profile, *(ROOT / "examples" / path for path in paths)]
    shared_site.berth("publish", "--pool", pool, "--wait", *inputs)
    expected = json.loads(berth("queues", "-o", "json", *inputs).stdout)
    expected.pop("gpus", None)

    report = describe(client, pool).report
    assert report.queues.nodes
    assert report.queues == json_format.ParseDict(expected, pb.QueueReport())
    assert (report.profile, report.running, report.pending) == (profile, running, pending)


@pytest.mark.parametrize("profile", ["kai", "berth", "volcano", "kueue"])
def test_nodes_are_the_same_under_any_profile(client, pool):
    shares = gang("shares", 0.25, "n1", "n1")
    for pod in shares.pods:
        pod.gpu_ids = ("3",)
    cluster = kai_snapshot(gang("whole", 1, "n1", "n1"), shares, gang("new", 4, ""))
    cluster.nodes[1].cordoned = True
    client.decide(cluster, pool)

    busy, closed = describe(client, pool).report.nodes
    assert [(each.resource, each.used, each.allocatable) for each in busy.resources] == [
        (GPU, 3, 4),
        ("pods", 4, 110),
    ]
    assert (busy.gpus.count, busy.gpus.whole, busy.gpus.idle) == (4, 2, 1)
    assert [(gpu.index, gpu.taken, len(gpu.pods)) for gpu in busy.gpus.shared] == [(3, 500, 2)]
    assert busy.workloads == ["ml/shares", "ml/whole"]
    assert (busy.closed, closed.closed, closed.gpus.idle) == (False, True, 4)


def test_nodes_can_be_left_out(client, pool):
    client.decide(pod_clusters.snapshot(gang("a", 1, "n1")), pool)
    whole = describe(client, pool)
    assert len(whole.report.nodes) == 2

    whole.report.ClearField("nodes")
    assert describe(client, pool, omit_nodes=True) == whole


def test_an_earlier_entry_is_found_by_its_sequence_or_a_time(client, pool):
    first = client.decide(snapshot(Job("a", 3, running=True)), pool)
    time.sleep(0.002)  # times are in whole milliseconds
    last = client.decide(snapshot(Job("b", 9)), pool)

    for moment in [{"sequence": first.sequence}, {"at_ms": last.committed_ms - 1}]:
        then = describe(client, pool, **moment)
        assert (then.sequence, then.committed_ms) == (first.sequence, first.committed_ms)
        assert (then.report.running, then.report.queues.nodes[0].quotas[0].used) == (1, 3)
    now = describe(client, pool)
    assert (now.sequence, now.report.running, now.report.pending) == (last.sequence, 0, 1)


def test_shared_quota_counts_what_other_pools_use(service):
    queues = declare(service, Node("research", 8, "lab"), Node("serving", 8, "lab"))
    service.decide(state(queues, Work("a", "research", 10, running=True)), "east")
    service.decide(state(queues, Work("b", "research", 1, running=True)), "west")

    by_name = {each.name: each for each in describe(service, "west").report.queues.nodes}
    research, serving = by_name["research"].quotas[0], by_name["serving"].quotas[0]
    assert (research.used, research.borrowed, serving.lent) == (11, 3, 3)
    assert by_name["research"].running == 1


@pytest.mark.parametrize(("name", "code"), [("nowhere", NOT_FOUND), ("", INVALID_ARGUMENT)])
def test_a_pool_that_is_not_there_is_refused(client, name, code):
    with pytest.raises(Refused) as refusal:
        describe(client, name)
    assert refusal.value.code == code
