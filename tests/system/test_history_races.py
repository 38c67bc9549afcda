"""Something is freed, or lost in a restart, between two steps of a reader or a worker."""

import os
from urllib.parse import urlsplit

import pytest
from accounts import check_accounts
from clusters import Job, snapshot
from contract import pb
from processes import PATIENCE_S, key, until
from relay import COMMIT, Relay
from replicated_redis import ReplicatedRedis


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


def overtake_after_outage(site, client, marker, newer, **fields):
    """A worker is back after hours. At the marker, a newer snapshot has its generation dropped."""
    client.publish(snapshot())
    generation, _, digests = site.redis.lindex(key("undecided:lab"), 0).split(b" ", 2)
    site.redis.lset(key("undecided:lab"), 0, b" ".join([generation, b"1", digests]))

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
