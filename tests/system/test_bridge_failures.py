"""A bridge while its bus, its broker or its journal fails it. The bus is a real nats-server."""

from contextlib import closing

import pytest
from bridge_suite import await_messages, decode_entry, encode, id_of, publication
from clusters import Job, snapshot, verdicts
from contract import pb
from nats_bus import Connection, NatsPeer, NatsServer
from processes import resident_mib, until
from rest import Rest
from scrapes import Scrape

CURSOR = "nats/berth"


@pytest.fixture
def bus(site):
    return NatsServer(site)


@pytest.fixture
def peer(site, bus):
    return NatsPeer(site, bus, "berth")


def start_bridge(site, bus, **options):
    """Returns its listener."""
    flags = ["--bus", bus.url, "--server", site.url, "--http=127.0.0.1:0"]
    return Rest(site, site.start_berth("bridge", *flags, **options))


def saved_sequence(client):
    return client.call("KeepCursor", name=CURSOR).cursor.sequence


def await_metric(bridge, name, value, **labels):
    until(lambda: Scrape(bridge).value(f"bridge_{name}", **labels) == value, f"{name} is {value}")


def await_problem(bridge, text):
    until(lambda: text in str(bridge.call("GET", "/readyz")), f"/readyz has {text!r}")
    assert bridge.call("GET", "/readyz")[0] == 503
    assert bridge.call("GET", "/healthz")[0] == 200


def manage(bus, path, **fields):
    with closing(Connection(bus.port)) as connection:
        assert connection.api(path, **fields)


def test_the_cursor_moves_only_after_the_bus_has_acknowledged(site, service, bus, peer):
    """The stream has no room for the second entry, and has for the third, which must wait."""
    stream = {"name": "berth-decisions", "subjects": ["berth.decisions.>"], "discard": "new"}
    manage(bus, "STREAM.CREATE.berth-decisions", max_bytes=4000, **stream)
    bridge = start_bridge(site, bus)
    entries = [service.decide(snapshot(), "small")]
    until(lambda: saved_sequence(service) == 1, "the cursor is saved")

    bridge.process.stop()
    entries.append(service.decide(snapshot(*(Job(f"job-{n}", 1) for n in range(100)))))
    entries.append(service.decide(snapshot()))
    bridge = start_bridge(site, bus)
    await_problem(bridge, "maximum bytes exceeded")
    await_metric(bridge, "lag_entries", 2)
    bridge.process.stop()
    assert saved_sequence(service) == 1
    assert len(peer.decisions) == 1

    manage(bus, "STREAM.UPDATE.berth-decisions", max_bytes=-1, **stream)
    start_bridge(site, bus)
    sent = await_messages(peer.decisions, 3)
    assert [message.headers["nats-msg-id"] for message in sent] == list(map(id_of, entries))
    until(lambda: saved_sequence(service) == 3, "the cursor is saved")


def test_a_bus_that_is_down_costs_bounded_memory(site, service, bus):
    bus.stop()
    # ASan would keep freed memory from being used again.
    bridge = start_bridge(site, bus, env={"ASAN_OPTIONS": "abort_on_error=1:quarantine_size_mb=0"})
    await_problem(bridge, "connecting")
    large = snapshot(*(Job(f"{number:0250}", 1) for number in range(2000)))

    def add_entries(numbers):
        size = sum(service.decide(large, f"pool-{number}").ByteSize() for number in numbers)
        await_metric(bridge, "lag_entries", numbers.stop)
        return size / 2**20

    add_entries(range(3))
    before_mib = resident_mib(bridge.process.pid)
    added_mib = add_entries(range(3, 15))
    assert resident_mib(bridge.process.pid) - before_mib < added_mib / 4
    assert saved_sequence(service) == 0

    bus.start()
    bridge.await_readiness()
    await_metric(bridge, "sent_total", 15)
    await_metric(bridge, "lag_entries", 0)


def test_messages_wait_for_a_broker_that_is_away(site, service, bus, peer):
    bridge = start_bridge(site, bus)
    bridge.await_readiness()
    site.broker.kill()
    peer.send("snapshots", encode(publication(Job("a", 1))))
    peer.send("snapshots.any.levels", b"\xff")
    await_metric(bridge, "link_up", 0, link="deliver")
    await_problem(bridge, "cannot ")

    site.start_broker(f"--listen={site.url}")
    (message,) = await_messages(peer.decisions, 1)
    assert verdicts(decode_entry(message.body)) == {"a": "ADMIT"}
    assert [letter.body for letter in await_messages(peer.dead_letters, 1)] == [b"\xff"]
    bridge.await_readiness()
    await_metric(bridge, "dead_letters_total", 1, topic="snapshots")
    assert Scrape(bridge).value("bridge_received_total", topic="snapshots") >= 2
    assert set(Scrape(bridge).series("bridge_link_up").values()) == {1}


def test_streams_that_are_deleted_are_made_again(site, service, bus, peer):
    start_bridge(site, bus).await_readiness()
    manage(bus, "STREAM.DELETE.berth-inbox")
    manage(bus, "STREAM.DELETE.berth-decisions")

    peer.send("snapshots", encode(publication(Job("a", 1))))
    (message,) = await_messages(peer.decisions, 1)
    assert verdicts(decode_entry(message.body)) == {"a": "ADMIT"}


def test_a_cursor_that_the_journal_does_not_have_is_told_to_all(site, service, bus, peer):
    entry = service.decide(snapshot(Job("a", 1)))
    service.call(
        "KeepCursor", name=CURSOR, cursor=pb.Cursor(sequence=9, incarnation=entry.incarnation)
    )
    bridge = start_bridge(site, bus)

    *notices, oldest = await_messages(peer.decisions, 3)
    assert [notice.topic for notice in notices] == ["berth.decisions.%", "berth.decisions.lab"]
    for notice in notices:
        assert decode_entry(notice.body).sequence == 10
        assert "may be lost" in decode_entry(notice.body).damage
    assert oldest.headers["berth-id"] == id_of(entry)
    assert "entries after 9 may never reach the bus" in bridge.process.log()
    await_metric(bridge, "gaps_total", 1)
    until(lambda: saved_sequence(service) == 1, "the cursor is saved")


def test_a_cursor_that_was_trimmed_is_told_to_all(site, bus, peer):
    site.start_redis()
    client = site.start_broker("--keep-size=1")
    bridge = start_bridge(site, bus)
    bridge.await_readiness()
    brief_worker = site.start_worker("--validity=500ms")
    client.publish(snapshot())
    until(lambda: saved_sequence(client) == 1, "the cursor is saved")
    bridge.process.stop()

    client.publish(snapshot(Job("missed", 1)))
    until(lambda: client.status().history.trimmed_through == 2, "the unsent entry is trimmed")
    brief_worker.stop()
    site.start_worker("--validity=1h")  # so that the next entries are kept
    kept = client.decide(snapshot(Job("a", 1)))
    bridge = start_bridge(site, bus)

    _, *notices, oldest = await_messages(peer.decisions, 4)
    assert [notice.topic for notice in notices] == ["berth.decisions.%", "berth.decisions.lab"]
    for notice in notices:
        assert decode_entry(notice.body).sequence == 2
        assert "may be lost: the cursor is too old" in decode_entry(notice.body).damage
    assert oldest.headers["berth-id"] == id_of(kept)
    await_metric(bridge, "gaps_total", 1)

    later = client.decide(snapshot())
    assert await_messages(peer.decisions, 5)[-1].headers["berth-id"] == id_of(later)
    until(lambda: saved_sequence(client) == later.sequence, "the cursor is saved")


def test_a_change_of_incarnation_is_told_to_every_pool(site, service, bus, peer):
    start_bridge(site, bus)
    before = service.decide(snapshot(Job("a", 1)))
    await_messages(peer.decisions, 1)
    site.redis_server.stop()
    site.start_redis()

    _, *notices = await_messages(peer.decisions, 3)
    assert [notice.topic for notice in notices] == ["berth.decisions.%", "berth.decisions.lab"]
    for notice in notices:
        assert notice.headers["berth-type"] == "berth.v1.IncarnationChange"
        assert pb.IncarnationChange.FromString(notice.body).kept_through == before.sequence
    after = service.decide(snapshot())
    assert after.incarnation != before.incarnation
    assert await_messages(peer.decisions, 4)[-1].headers["berth-id"] == id_of(after)
