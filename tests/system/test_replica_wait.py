"""`?replicas=N`: nothing counts before that many of Redis's replicas have it."""

import select
import signal

import contract
import pytest
from clusters import Job, report, snapshot, verdicts
from contract import Refused, Subscriber, pb
from processes import key, until
from replicated_redis import ReplicatedRedis

STATE = snapshot(Job("a", 4))


@pytest.fixture
def servers(site):
    servers = ReplicatedRedis(site)
    site.redis_url += "?replicas=1"
    return servers


def assert_lacks_replicas(call, *arguments, **fields):
    with pytest.raises(Refused, match="lacks replicas: 0 in step") as caught:
        call(*arguments, **fields)
    assert caught.value.code == contract.UNAVAILABLE


def test_without_replicas_nothing_is_acknowledged_and_status_says_why(site, servers):
    client = site.start_broker()
    worker = site.start_worker()
    entry = client.decide(STATE)
    servers.replicas[0].cut_off()

    assert "lacks replicas" in site.berth("status", expect=1).stderr
    assert_lacks_replicas(client.publish, STATE)
    assert_lacks_replicas(report, client, entry, "a", pb.OUTCOME_KIND_DECLINED)
    assert site.redis.hget(key("pool:lab"), "generation") == b"1"
    worker.await_log("lacks replicas")
    assert site.start_broker().journal() == [entry]

    servers.replicas[0].rejoin()
    until(lambda: client.status().ready, "the replica is back")
    assert client.decide(STATE).sequence == 2


def test_a_replica_that_is_connected_and_silent_does_not_count(site, servers):
    client = site.start_broker()
    servers.replicas[0].process.signal(signal.SIGSTOP)
    assert_lacks_replicas(client.publish, STATE, taken_at_ms=1, idempotency_key="k")
    assert_lacks_replicas(client.publish, STATE, taken_at_ms=1, idempotency_key="k")

    servers.replicas[0].process.signal(signal.SIGCONT)
    until(lambda: client.status().ready, "the replica is back")
    assert client.publish(STATE, taken_at_ms=1, idempotency_key="k").generation == 1


def test_an_entry_that_only_the_primary_has_reaches_no_consumer(site, servers):
    """The worker and one broker do not wait, which leaves the entry as a crash would."""
    hasty = site.start_broker(redis_url=servers.primary.url)
    client = site.start_broker()
    site.broker.await_log("ready: Redis")

    [member] = [each for each in client.status().brokers if each.pid == site.broker.pid]
    notices = Subscriber(member.decisions_url)
    site.callback(notices.close)
    site.start_worker(redis_url=servers.primary.url)
    first = client.decide(STATE)
    before = client.call("ReadDecisions").cursor
    assert notices.receive(pb.DecisionNotice)[1].entry.sequence == first.sequence

    servers.replicas[0].cut_off()
    second = hasty.decide(snapshot(Job("a", 4), Job("b", 4)))

    assert client.journal() == [first]
    assert_lacks_replicas(client.call, "ReadDecisions", cursor=before)
    assert_lacks_replicas(client.call, "ReadDecisions", pool="lab", include_latest=True)
    assert_lacks_replicas(client.call, "Explain", pool="lab", workload="b")
    site.broker.await_log("lacks replicas")
    assert select.select([notices.socket], [], [], 0)[0] == []

    servers.replicas[0].rejoin()
    assert notices.receive(pb.DecisionNotice)[1].entry.sequence == second.sequence
    assert servers.replicas[0].client.xlen(key("journal")) == 2
    assert client.journal() == [first, second]


def test_what_a_consumer_has_seen_survives_a_failover(site):
    servers = ReplicatedRedis(site, replicas=2, sentinels=1)
    site.redis_url += "?replicas=1"
    client = site.start_broker()
    worker = site.start_worker()
    behind = servers.replicas[0]
    behind.cut_off()
    first = client.decide(STATE)
    servers.set_patience(1000)
    servers.primary.process.kill()
    servers.await_new_primary()
    behind.rejoin()

    worker.await_log(f"port {servers.primary.port}")
    until(lambda: client.status().ready, "the new primary has a replica")
    assert client.journal()[0] == first
    assert verdicts(client.decide(STATE)) == {"a": "Held"}
