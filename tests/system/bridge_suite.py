"""What `berth bridge` promises on every bus.

A bus's test file has a subclass of BridgeSuite with two fixtures:

    bus    a server, with `url`, `stop()` and `start()`
    peer   a client of it, with the bridge's `name`, `send(topic, body, headers)`, and the lists
           `decisions` and `dead_letters` of messages, whose headers' names are in lower case
"""

import hashlib
import signal
from collections import defaultdict
from datetime import datetime
from urllib.parse import unquote

import pytest
from clusters import Job, snapshot, verdicts
from contract import now_ms, pb
from google.protobuf import json_format
from processes import until

CONTENT_TYPES = {"proto": "application/protobuf", "json": "application/json"}


def encode(message, encoding="proto"):
    if encoding == "json":
        return json_format.MessageToJson(message).encode()
    return message.SerializeToString()


def decode_entry(body, encoding="proto"):
    return json_format.Parse(body, pb.Entry()) if encoding == "json" else pb.Entry.FromString(body)


def publication(*jobs, pool="lab"):
    return pb.PublishSnapshotRequest(pool=pool, snapshot=snapshot(*jobs), taken_at_ms=now_ms())


def id_of(entry):
    return f"{entry.incarnation}-{entry.sequence}"


def without_repeats(messages):
    first = {}
    for message in list(messages):
        first.setdefault((message.headers["berth-id"], message.headers.get("berth-part")), message)
    return list(first.values())


def await_messages(messages, count):
    until(lambda: len(without_repeats(messages)) >= count, f"{count} messages have come")
    return without_repeats(messages)


def await_parts(messages):
    """Those of the first letter."""
    count = int(await_messages(messages, 1)[0].headers["berth-part"].split("/")[1])
    return await_messages(messages, count)[:count]


def send_in_parts(peer, topic, body, part_size):
    starts = range(0, len(body), part_size)
    digest = hashlib.sha256(body).hexdigest()
    for number, start in enumerate(starts, 1):
        headers = {"berth-id": digest, "berth-part": f"{number}/{len(starts)}"}
        peer.send(topic, body[start : start + part_size], headers)


def await_journal(client, length):
    until(lambda: client.status().end.sequence >= length, f"the journal has {length} entries")


class BridgeSuite:
    cloudevents_prefix = "ce-"
    size_limit = 1 << 20  # no message on the bus may have more bytes

    @pytest.fixture
    def bridge_flags(self):
        """For a bus that needs --bus-settings."""
        return []

    @pytest.fixture
    def start_bridge(self, site, service, bus, peer, bridge_flags):
        def start(*flags):
            addresses = ["--bus", bus.url, "--server", site.url, "--name", peer.name]
            bridge = site.start_berth("bridge", *addresses, *bridge_flags, *flags)
            bridge.await_log("can receive from the bus")
            bridge.await_log("can send decisions")
            return bridge

        return start

    @pytest.mark.parametrize("encoding", ["proto", "json"])
    def test_round_trip(self, service, peer, start_bridge, encoding):
        start_bridge("--encoding", encoding)
        peer.send("snapshots", encode(publication(Job("a", 8)), encoding))

        (message,) = await_messages(peer.decisions, 1)
        entry = decode_entry(message.body, encoding)
        assert verdicts(entry) == {"a": "ADMIT"}
        assert [entry] == list(service.call("ReadDecisions").entries)
        assert message.headers["berth-id"] == id_of(entry)
        assert message.headers["berth-type"] == "berth.v1.Entry"
        assert message.headers["content-type"] == CONTENT_TYPES[encoding]
        assert f"{self.cloudevents_prefix}specversion" not in message.headers

        def decide_again():
            return service.decide(snapshot(Job("a", 8)))

        assert verdicts(decide_again()) == {"a": "Held"}
        outcome = pb.Outcome(workload="ml/a", uid="uid-a", kind=pb.OUTCOME_KIND_DECLINED)
        report = pb.ReportOutcomeRequest(
            sequence=entry.sequence, incarnation=entry.incarnation, outcomes=[outcome]
        )
        peer.send("outcomes", encode(report, encoding))
        until(lambda: verdicts(decide_again()) == {"a": "ADMIT"}, "the outcome ends the hold")
        assert now_ms() < entry.valid_until_ms, "the hold would have ended anyway"
        assert peer.dead_letters == []

    def test_cloudevents_attributes(self, service, peer, start_bridge):
        start_bridge("--cloudevents")
        entry = service.decide(snapshot(Job("a", 1)), pool="équipe/a.b #+")

        (message,) = await_messages(peer.decisions, 1)
        names = ["specversion", "id", "source", "type", "subject", "time"]
        attributes = {name: message.headers[self.cloudevents_prefix + name] for name in names}
        time = datetime.fromisoformat(attributes.pop("time"))
        assert abs(time.timestamp() * 1000 - entry.committed_ms) < 1000
        assert attributes == {
            "specversion": "1.0",
            "id": id_of(entry),
            "source": f"/berth/{peer.name}",
            "type": "berth.v1.Entry",
            "subject": "%C3%A9quipe%2Fa%2Eb%20%23%2B",
        }
        assert decode_entry(message.body).pool == entry.pool

    def test_no_entry_is_lost_when_the_bridge_is_killed_and_the_bus_restarts(
        self, service, bus, peer, start_bridge
    ):
        pools = [f"pool-{number}" for number in range(100)]
        bridge = start_bridge()

        for finished in range(0, 1000, len(pools)):
            for place, pool in enumerate(pools):
                service.call(
                    "PublishSnapshot", pool=pool, snapshot=snapshot(), taken_at_ms=now_ms()
                )
                if finished + place == 250:
                    await_messages(peer.decisions, 201)
                    bridge.kill()
                if finished + place == 450:
                    bridge = start_bridge()
                if finished + place == 650:
                    await_messages(peer.decisions, 601)
                    bus.stop()
                if finished + place == 850:
                    bus.start()
            # A snapshot that is overtaken has no entry.
            await_journal(service, finished + len(pools))

        wanted, received = defaultdict(list), defaultdict(list)
        for entry in service.journal():
            wanted[entry.pool].append(id_of(entry))
        for message in await_messages(peer.decisions, 1000):
            received[decode_entry(message.body).pool].append(message.headers["berth-id"])
        assert received == wanted

        peer.send("snapshots", encode(publication(Job("a", 1))))
        assert verdicts(decode_entry(await_messages(peer.decisions, 1001)[-1].body)) == {
            "a": "ADMIT"
        }

    def test_what_is_sent_while_no_bridge_runs_is_kept(self, peer, start_bridge):
        first = start_bridge()
        first.signal(signal.SIGTERM)
        assert first.wait() == 0
        peer.send("snapshots", encode(publication(Job("a", 1))))

        start_bridge()
        (message,) = await_messages(peer.decisions, 1)
        assert verdicts(decode_entry(message.body)) == {"a": "ADMIT"}

    def test_a_snapshot_and_an_entry_larger_than_the_bus_allows(self, service, peer, start_bridge):
        start_bridge()
        jobs = [Job(f"{number:0200}", 1) for number in range(self.size_limit // 300)]
        body = encode(publication(*jobs))
        assert len(body) > self.size_limit
        send_in_parts(peer, "snapshots", body, self.size_limit // 2)

        parts = await_parts(peer.decisions)
        whole = b"".join(part.body for part in parts)
        assert len(whole) > self.size_limit
        (entry,) = service.call("ReadDecisions").entries
        assert decode_entry(whole) == entry
        assert len(entry.decisions.decisions) == len(jobs)
        assert [(part.headers["berth-id"], part.headers["berth-part"]) for part in parts] == [
            (id_of(entry), f"{number}/{len(parts)}") for number in range(1, len(parts) + 1)
        ]

    def test_dead_letters_have_the_reason_and_block_nothing(self, peer, start_bridge):
        start_bridge()
        part = {"berth-id": "lonely", "berth-part": "2/3"}
        cases = [
            (b"\xff\xfe no protobuf", {}, "PublishSnapshotRequest"),
            (b'\xef\xbb\xbf\r\n {"pol": "lab"}', {}, 'no field "pol"'),
            (b'{"pool": "lab",', {}, "JSON"),
            (b"apiVersion: v1\nkind: Pod\n", {}, "not other text"),
            (encode(pb.PublishSnapshotRequest(pool="lab", snapshot=snapshot())), {}, "taken_at_ms"),
            (b"the middle", part, "part 2 came without part 1"),
            (b"unnumbered", part | {"berth-part": "last"}, "NUMBER/COUNT"),
        ]
        for body, headers, _ in cases:
            peer.send("snapshots", body, headers)
        peer.send("snapshots", encode(publication(Job("a", 1))))

        (message,) = await_messages(peer.decisions, 1)
        assert verdicts(decode_entry(message.body)) == {"a": "ADMIT"}
        letters = {letter.body: letter for letter in await_messages(peer.dead_letters, len(cases))}
        for body, _, reason in cases:
            assert reason in unquote(letters[body].headers["berth-reason"])
            assert letters[body].headers["berth-type"] == "berth.v1.PublishSnapshotRequest"

        peer.send("outcomes", b'{"sequence": 1}')
        letter = await_messages(peer.dead_letters, len(cases) + 1)[-1]
        assert letter.body == b'{"sequence": 1}'
        assert letter.headers["berth-type"] == "berth.v1.ReportOutcomeRequest"
        assert "outcome" in letter.headers["berth-reason"]
