"""Workers and brokers that die, pause, leave and lose replies."""

import json
import signal

from clusters import Job, snapshot, verdicts
from processes import PATIENCE_S, until
from relay import Relay

STATE = snapshot(Job("a", 4))


def start_workers(site, client, count, *flags):
    """Returns them by pid, once all are registered."""
    workers = [site.start_worker(*flags) for _ in range(count)]
    until(lambda: len(client.status().workers) == count, "the workers are registered")
    return {worker.pid: worker for worker in workers}


def owner_pid(client):
    return until(lambda: client.status().pools[0].owner_pid, "the pool has an owner")


def test_another_worker_takes_over_after_kill_9(site, broker):
    workers = start_workers(site, broker, 2, "--lease=1s")
    first = broker.decide(STATE)
    workers.pop(owner_pid(broker)).kill()
    second = broker.decide(snapshot(Job("a", 4), Job("b", 4)))

    assert verdicts(second) == {"a": "Held", "b": "ADMIT"}
    assert second.lease_epoch > first.lease_epoch
    assert [owner_pid(broker)] == list(workers)
    site.berth("replay", "--verify")


def test_sigterm_hands_pools_over_without_waiting_for_the_lease(site, broker):
    workers = start_workers(site, broker, 2, "--lease=1h")
    first = broker.decide(STATE)
    workers[owner_pid(broker)].stop()

    assert broker.decide(STATE).worker != first.worker


def pause_in_mid_commit(site, broker):
    """Returns a worker that is stopped, and the relay that holds back the commit it has sent."""
    relay = Relay(site)
    relay.commits_may_pass.clear()
    worker = site.start_worker("--lease=1s", redis_url=relay.url)
    receipt = broker.publish(STATE)
    assert relay.commit_arrived.wait(PATIENCE_S)
    worker.signal(signal.SIGSTOP)
    until(lambda: not broker.status().pools[0].owner, "the lease has run out")
    return worker, relay, receipt


def test_a_worker_stopped_past_its_lease_commits_nothing(site, broker):
    worker, relay, receipt = pause_in_mid_commit(site, broker)
    stale_epoch = broker.status().pools[0].lease_epoch

    relay.commits_may_pass.set()
    assert relay.commit_answered.wait(PATIENCE_S)
    assert broker.journal() == []
    assert not site.local_charges("lab")

    worker.signal(signal.SIGCONT)
    worker.await_log("the lease is lost")
    assert broker.await_entry(receipt).lease_epoch > stale_epoch
    assert [verdicts(entry) for entry in broker.journal()] == [{"a": "ADMIT"}]


def test_a_continued_worker_does_not_repeat_its_successors_grant(site, broker):
    worker, relay, receipt = pause_in_mid_commit(site, broker)
    site.start_worker()
    entry = broker.await_entry(receipt)

    worker.signal(signal.SIGCONT)
    relay.commits_may_pass.set()
    worker.await_log("the lease is lost")
    assert broker.journal() == [entry]


def test_a_commit_whose_reply_is_lost_counts_once(site, broker):
    relay = Relay(site)
    relay.replies_to_lose = 1
    worker = site.start_worker("--lease=1h", redis_url=relay.url)
    broker.publish(STATE)

    worker.await_log("entry 1:")
    assert relay.commits == 2
    assert [verdicts(entry) for entry in broker.journal()] == [{"a": "ADMIT"}]


def test_a_newer_snapshot_does_not_undo_the_decision_in_hand(site, broker):
    relay = Relay(site)
    relay.commits_may_pass.clear()
    site.start_worker("--lease=1h", redis_url=relay.url)
    broker.publish(STATE)
    assert relay.commit_arrived.wait(PATIENCE_S)
    receipts = [broker.publish(STATE) for _ in range(3)]
    relay.commits_may_pass.set()

    broker.await_entry(receipts[-1])
    assert [entry.generation for entry in broker.journal()] == [1, 4]


def test_a_consumer_that_was_away_reads_every_entry_from_its_cursor(site, service):
    service.decide(STATE, "pool-0")
    cursor = service.call("ReadDecisions").cursor
    missed = [service.decide(STATE, f"pool-{number % 3}").sequence for number in range(40)]
    site.broker.kill()

    consumer = site.start_broker()
    read = []
    while (page := consumer.call("ReadDecisions", cursor=cursor, limit=7)).entries:
        read += [entry.sequence for entry in page.entries]
        cursor = page.cursor
    assert read == missed == list(range(2, 42))


def test_every_broker_serves_what_any_was_sent(site, service):
    other = site.start_broker()
    other.send("ReadDecisions", wait_ms=30_000)
    service.publish(STATE)

    assert verdicts(other.receive("ReadDecisions").entries[0]) == {"a": "ADMIT"}
    assert verdicts(other.decide(STATE)) == {"a": "Held"}


def test_watch_misses_nothing_across_a_restart_of_the_broker(site, service):
    service.decide(STATE)
    watch = site.start_berth("watch", "--server", site.url, "--after=0", "--count=3", "-o", "json")
    until(watch.output, "it has printed the first entry")
    address = site.url
    site.broker.stop()
    site.start_broker().decide(STATE)
    site.start_broker("--listen", address).decide(STATE)

    assert watch.wait() == 0
    assert [json.loads(line)["sequence"] for line in watch.output().splitlines()] == ["1", "2", "3"]
