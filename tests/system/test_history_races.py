"""Something is freed, or lost in a restart, between two steps of a reader or a worker."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlsplit

import pytest
from accounts import check_accounts
from clusters import Job, snapshot
from contract import Refused, now_ms, pb
from processes import PATIENCE_S, key, until
from relay import COMMIT, Relay
from replicated_redis import ReplicatedRedis
from shared_clusters import Node, declare


def holding(site, marker):
    relay = Relay(site, marker)
    relay.commits_may_pass.clear()
    return relay


class Restart:
    """It will lose all that is written after this is made."""

    def __init__(self, server):
        self.server = server
        server.client.ping()  # so that the last write is in the log
        self.size = server.log_file().stat().st_size

    def happen(self):
        self.server.process.kill()
        os.truncate(self.server.log_file(), self.size)
        self.server.start()


@pytest.fixture
def server(site):
    return ReplicatedRedis(site, replicas=0).primary


def read_across(site, restart, marker, words):
    """Redis restarts just before the first call that has the marker. Returns the reader's error."""
    relay = holding(site, marker.encode())
    relay.server_port = urlsplit(site.url).port
    reader = site.start_berth(*words, "--server", f"tcp://127.0.0.1:{relay.port}")
    assert relay.commit_arrived.wait(PATIENCE_S)
    restart.happen()
    relay.commits_may_pass.set()

    assert reader.wait() == 1
    assert reader.output() == ""
    return reader.log()


READERS = [("replay", "--verify"), ("journal", "export", "journal.berth")]


@pytest.mark.parametrize("words", READERS)
def test_an_entry_that_is_lost_while_it_is_read_is_not_damaged(site, server, words):
    client = site.start_broker()
    site.start_worker()
    client.decide(snapshot())
    restart = Restart(server)
    client.decide(snapshot(Job("a", 1)))

    assert "Redis has restarted or failed over" in read_across(site, restart, "GetInput", words)


def test_a_reader_gives_up_on_a_checkpoint_that_has_gone_back(site, server):
    client = site.start_broker()
    worker = site.start_worker("--validity=100ms")
    incarnation = client.decide(snapshot()).incarnation
    worker.stop()
    restart = Restart(server)
    trimmer = site.start_berth(
        "broker", "--redis", site.redis_url, "--listen=tcp://127.0.0.1:0", "--keep-size=1"
    )
    until(lambda: client.status().history.trimmed_through == 1, "the entry is trimmed")
    trimmer.stop()

    error = read_across(site, restart, incarnation, READERS[0])
    assert "Redis has restarted or failed over" in error


def age_first_generation(site):
    generation, _, digests = site.redis.lindex(key("undecided:lab"), 0).split(b" ", 2)
    site.redis.lset(key("undecided:lab"), 0, b" ".join([generation, b"1", digests]))


def overtake_after_outage(site, client, marker, newer, **fields):
    """A worker is back after hours. At the marker, a newer snapshot has its generation dropped."""
    client.publish(snapshot())
    age_first_generation(site)

    relay = holding(site, marker)
    worker = site.start_worker(redis_url=relay.url)
    assert relay.commit_arrived.wait(PATIENCE_S)
    receipt = client.publish(newer, **fields)
    relay.commits_may_pass.set()

    assert client.await_entry(receipt).sequence == 1
    worker.stop()
    check_accounts(site.redis)
    return worker.log()


def test_a_snapshot_that_is_dropped_before_it_is_read_is_no_failure(site, broker):
    log = overtake_after_outage(site, broker, key("input:").encode(), snapshot(Job("a", 1)))
    assert "the pool has another snapshot by now" in log
    assert not site.redis.hexists(key("pool:lab"), "problem")


def test_no_entry_names_a_policy_that_was_dropped_before_the_commit(site, broker):
    log = overtake_after_outage(site, broker, COMMIT, snapshot(), policy=pb.Policy(profile="berth"))
    assert "no longer stored" in log


def publish_across(site, change):
    """Another broker's publication is held up just before it reads its first input."""
    relay = holding(site, key("input:").encode())
    client = site.start_broker(redis_url=relay.url)
    with ThreadPoolExecutor() as threads:
        request = {"pool": "lab", "snapshot": snapshot(), "taken_at_ms": now_ms()}
        receipt = threads.submit(client.call, "PublishSnapshot", **request)
        assert relay.commit_arrived.wait(PATIENCE_S)
        change()
        relay.commits_may_pass.set()
        return receipt.result()


def test_a_publication_starts_over_if_the_policy_that_it_inherits_is_freed(site, broker):
    first = broker.publish(snapshot(), policy=pb.Policy(profile="kueue"))
    age_first_generation(site)

    def replace_policy():
        broker.publish(snapshot(), policy=pb.Policy(profile="berth"))
        assert not site.redis.exists(key(f"input:{first.policy_digest}"))

    receipt = publish_across(site, replace_policy)
    assert receipt.generation == 3
    assert receipt.policy_digest != first.policy_digest


def test_a_publication_starts_over_if_the_declaration_is_trimmed(site):
    site.start_redis()
    client = site.start_broker("--keep-size=1")
    declare(client, Node("shared", 1))

    def replace_declaration():
        declare(client, Node("shared", 2))
        until(lambda: client.status().history.trimmed_through == 2, "both are trimmed")

    assert publish_across(site, replace_declaration).generation == 1


def test_a_damaged_policy_is_named_and_mended_by_publishing_one(site, broker):
    policy = pb.Policy(profile="kueue")
    site.redis.hdel(
        key(f"input:{broker.publish(snapshot(), policy=policy).policy_digest}"), "layout"
    )
    inherit = partial(broker.call, "PublishSnapshot", pool="lab", snapshot=snapshot())

    with pytest.raises(Refused, match="stored policy is damaged"):
        inherit(taken_at_ms=now_ms())
    broker.publish(snapshot(), policy=policy)
    assert inherit(taken_at_ms=now_ms()).generation == 3
