"""Workers that come and go, pools that are slow, and snapshots that kill their workers."""

import signal
import threading

from clusters import Job, manifests, snapshot, verdicts
from processes import key, until
from relay import Relay

STATE = snapshot(Job("a", 4))


class PoolGate(Relay):
    """Keeps the commits of some pools from Redis, which leaves each in its thread's hands."""

    def __init__(self, site, *pools):
        super().__init__(site)
        self.gates = {pool: threading.Event() for pool in pools}
        self.arrivals = []
        site.callback(self.open_all)

    def await_passage(self, commit):
        for pool, gate in self.gates.items():
            if key(f"pool:{pool}\r\n").encode() in commit:
                self.arrivals.append(pool)
                gate.wait()

    def await_arrivals(self, *pools):
        until(lambda: set(pools) <= set(self.arrivals), f"{pools} are in hand")

    def open_all(self):
        for gate in self.gates.values():
            gate.set()


def pools_of(client):
    return {pool.name: pool for pool in client.status().pools}


def heartbeats_ms(site):
    members = site.redis.hgetall(key("members")).items()
    return [int(value.split()[0]) for name, value in members if name.startswith(b"worker")]


def await_round(site):
    latest = max(heartbeats_ms(site))
    until(lambda: min(heartbeats_ms(site)) > latest, "each worker has begun a round")


def test_only_the_pools_that_must_move_do(site, broker):
    names = {f"pool-{number}" for number in range(60)}

    def leases_once_settled(workers):
        until(lambda: len(heartbeats_ms(site)) == len(workers), "the workers are listed")
        for name in names:
            broker.publish(STATE, name)
        for _ in range(3):  # a round to give pools up, one to take them, and that one's end
            await_round(site)
        pools = pools_of(broker).values()
        assert {pool.owner_pid for pool in pools} == {worker.pid for worker in workers}
        return {pool.name: (pool.owner_pid, pool.lease_epoch) for pool in pools}

    def changed(before, after):
        return {name for name in names if before[name] != after[name]}

    def owned(leases, worker):
        return {name for name in names if leases[name][0] == worker.pid}

    leaver, stayer = (site.start_worker("--lease=1h") for _ in range(2))
    first = leases_once_settled([leaver, stayer])
    newcomer = site.start_worker("--lease=1h")
    second = leases_once_settled([leaver, stayer, newcomer])
    leaver.stop()
    third = leases_once_settled([stayer, newcomer])

    assert changed(first, second) == owned(second, newcomer)
    assert changed(second, third) == owned(second, leaver)
    until(lambda: not any(pool.lag_ms for pool in pools_of(broker).values()), "all is decided")
    admitted = [entry.pool for entry in broker.journal() if verdicts(entry) == {"a": "ADMIT"}]
    assert sorted(admitted) == sorted(names)


def test_a_slow_pool_delays_no_other_and_costs_no_lease(site, broker):
    gate = PoolGate(site, "slow")
    site.start_worker("--lease=1s", "--threads=2", redis_url=gate.url)
    broker.publish(STATE, "slow")
    gate.await_arrivals("slow")
    newer = broker.publish(STATE, "slow")

    first = broker.decide(STATE, "quick")
    until(
        lambda: broker.decide(STATE, "quick").committed_ms > first.committed_ms + 1200,
        "more than a lease has passed",
    )
    assert gate.arrivals == ["slow"], "no second thread took the newer snapshot"
    gate.open_all()
    broker.await_entry(newer, "slow")
    entries = broker.call("ReadDecisions", pool="slow").entries
    assert [(each.generation, each.lease_epoch) for each in entries] == [(1, 1), (2, 1)]


def test_sigterm_hands_over_a_pool_in_hand_and_is_no_crash(site, broker):
    receipt = broker.publish(STATE)
    for _ in range(4):
        gate = PoolGate(site, "lab")
        worker = site.start_worker("--lease=1h", redis_url=gate.url)
        gate.await_arrivals("lab")
        worker.signal(signal.SIGTERM)
        until(lambda: not pools_of(broker)["lab"].owner, "the lease is given back")
        worker.kill()

    successor = site.start_worker()
    assert broker.await_entry(receipt).lease_epoch == 5
    assert "alone" not in successor.log()


def test_an_ordinary_commit_notes_no_attempt(site, broker):
    relay = Relay(site, marker=b"\r\nbegin\r\n")
    site.start_worker("--lease=1h", redis_url=relay.url)
    for _ in range(5):
        broker.decide(STATE)

    assert relay.commits == 1


def kill_with_in_hand(site, *pools):
    """As an out-of-memory kill does."""
    gate = PoolGate(site, *pools)
    worker = site.start_worker("--lease=500ms", redis_url=gate.url)
    gate.await_arrivals(*pools)
    worker.kill()


def await_set_aside(client, pool):
    until(lambda: "set aside" in pools_of(client)[pool].problem, f"{pool} is set aside")


def test_a_snapshot_that_kills_workers_is_set_aside_and_its_neighbour_is_not(site, broker):
    broker.publish(STATE, "deadly")
    innocent = broker.publish(STATE, "innocent")
    for _ in range(2):
        kill_with_in_hand(site, "deadly", "innocent")

    gate = PoolGate(site, "deadly", "innocent")
    worker = site.start_worker("--lease=500ms", redis_url=gate.url)
    until(lambda: gate.arrivals, "one is in hand")
    await_round(site)
    assert len(gate.arrivals) == 1
    if gate.arrivals == ["innocent"]:
        gate.gates["innocent"].set()
        gate.await_arrivals("deadly")
    worker.kill()

    site.start_worker()
    await_set_aside(broker, "deadly")
    assert verdicts(broker.await_entry(innocent, "innocent")) == {"a": "ADMIT"}
    assert pools_of(broker)["innocent"].problem == ""
    assert "set aside: 3 workers in a row died" in site.berth("status").stdout
    assert [entry.pool for entry in broker.journal()] == ["innocent"]

    assert broker.decide(STATE, "deadly").generation == 2
    assert pools_of(broker)["deadly"].problem == ""
    until(lambda: not site.redis.hexists(key("pool:deadly"), "crashes"), "the count has ended")


def test_a_producer_that_keeps_publishing_does_not_hide_the_crashes(site, broker):
    for _ in range(3):
        broker.publish(STATE)
        kill_with_in_hand(site, "lab")
    gate = PoolGate(site, "lab")
    worker = site.start_worker("--lease=500ms", redis_url=gate.url)
    await_set_aside(broker, "lab")

    (site.folder / "state.json").write_text(manifests())
    publish = site.start_berth(
        "publish", "--server", site.url, "--pool=lab", "--wait", "state.json"
    )
    gate.await_arrivals("lab")
    worker.kill()
    site.start_worker()
    assert publish.wait() == 1
    assert "generation 4 cannot be decided: set aside: 4 workers" in publish.log()
