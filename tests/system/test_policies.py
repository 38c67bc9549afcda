"""A pool's policy travels with its snapshots."""

import contract
import pytest
from clusters import verdicts
from contract import Refused, pb
from pod_clusters import PREEMPTING, gang, snapshot, volcano

CONTENDED = snapshot(gang("low", 4, "n1", "n2"), gang("urgent", 4, "", priority=5))

BAD_POLICIES = {
    "alocate": volcano("actions: enqueue, alocate"),
    "no-such-profile": pb.Policy(profile="no-such-profile"),
    "proportion": volcano(
        "actions: allocate\n"
        "tiers: [{plugins: [{name: drf, enableHierarchy: true}, {name: proportion}]}]"
    ),
}

MANIFESTS = """
apiVersion: v1
kind: Node
metadata: {name: n1}
status: {allocatable: {cpu: 4, pods: 10}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: default}
---
apiVersion: v1
kind: Pod
metadata: {name: solo, namespace: ml}
spec:
  schedulerName: volcano
  containers: [{name: main, resources: {requests: {cpu: 1}}}]
"""


def test_a_new_policy_decides_the_snapshot_that_brings_it(shared_site, client, pool):
    before = client.decide(CONTENDED, pool, policy=volcano(""))
    after = client.decide(CONTENDED, pool, policy=volcano(PREEMPTING))
    inherited = client.decide(CONTENDED, pool)
    back = client.decide(CONTENDED, pool, policy=volcano(""))

    assert [verdicts(entry)["urgent"] for entry in (before, after)] == ["WAIT", "PREEMPT"]
    assert before.policy_digest != after.policy_digest == inherited.policy_digest
    assert back.policy_digest == before.policy_digest
    assert (verdicts(inherited), verdicts(back)) == ({"urgent": "Held"}, {}), "holds outlast it"
    shared_site.berth("replay", "--verify", "--pool", pool)


@pytest.mark.parametrize("cause", BAD_POLICIES)
def test_a_bad_policy_is_refused_and_the_old_one_stays(client, pool, cause):
    first = client.decide(snapshot(), pool, policy=volcano(PREEMPTING))

    with pytest.raises(Refused, match=cause) as caught:
        client.publish(CONTENDED, pool, policy=BAD_POLICIES[cause])
    assert caught.value.code == contract.INVALID_ARGUMENT

    entry = client.decide(CONTENDED, pool)
    assert (entry.generation, entry.policy_digest) == (2, first.policy_digest)
    assert verdicts(entry) == {"urgent": "PREEMPT"}


def test_publish_changes_the_policy_and_names_the_line_of_a_bad_one(shared_site, pool, tmp_path):
    def publish(config=None, expect=0):
        flags = ["--pool", pool, "--wait"]
        if config is not None:
            (tmp_path / "scheduler.conf").write_text(config)
            flags += ["--config", tmp_path / "scheduler.conf"]
        return shared_site.berth("publish", *flags, "-", stdin=MANIFESTS, expect=expect)

    assert "NotTried" in publish("actions: enqueue").stdout
    assert "scheduler.conf:2" in publish("tiers: []\nactions: alocate", expect=2).stderr
    assert "NotTried" in publish().stdout
    assert "1 pod on n1" in publish("actions: enqueue, allocate").stdout
    assert "Held" in publish().stdout
