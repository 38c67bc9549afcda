"""The wire contract, as a client in another language meets it."""

import hashlib
import random
import resource
import select
import struct
import time
from contextlib import suppress

import contract
import pytest
from clusters import Job, snapshot, verdicts
from contract import Refused, Subscriber, now_ms, pb
from processes import key, until

CALL_LIMIT = 64 << 20
ONE_JOB = snapshot(Job("a", 4))


def refusal(call, *arguments, **fields):
    with pytest.raises(Refused) as caught:
        call(*arguments, **fields)
    return caught.value


def test_schedule_decides_and_records_nothing(client):
    end = client.status().end
    for _ in range(2):
        answer = client.call("Schedule", snapshot=snapshot(Job("a", 6), Job("b", 6)))
        assert verdicts(answer) == {"a": "ADMIT", "b": "WAIT"}
    assert client.status().end == end


def test_an_entry_names_inputs_that_can_be_fetched(client, pool):
    entry = client.decide(ONE_JOB, pool, policy=pb.Policy(profile="kueue"), now_ms=5)

    assert (entry.pool, entry.generation, entry.now_ms) == (pool, 1, 5)
    assert entry.valid_until_ms == entry.committed_ms + 30_000
    content = client.call("GetInput", digest=entry.snapshot_digest).content
    assert hashlib.sha256(content).hexdigest() == entry.snapshot_digest
    assert pb.Snapshot.FromString(content) == ONE_JOB
    content = client.call("GetInput", digest=entry.policy_digest).content
    assert pb.Policy.FromString(content).profile == "kueue"


def test_a_publish_with_no_policy_keeps_the_last(client, pool):
    unnamed = client.publish(ONE_JOB, pool).policy_digest
    named = client.publish(ONE_JOB, pool, policy=pb.Policy(profile="kueue")).policy_digest

    assert named != unnamed
    assert client.decide(ONE_JOB, pool).policy_digest == named


def test_generations_only_rise(client, pool):
    big = 2**53 + 1  # a double cannot tell it from the one before
    first = client.publish(ONE_JOB, pool, generation=big - 1)
    client.await_entry(first, pool)

    assert client.publish(ONE_JOB, pool, generation=big - 1) == first
    for generation, state in [(big - 1, snapshot()), (big - 2, ONE_JOB)]:
        error = refusal(client.publish, state, pool, generation=generation)
        assert error.code == contract.FAILED_PRECONDITION
    assert client.decide(snapshot(), pool).generation == big


def test_an_idempotency_key_publishes_once(client, pool):
    request = {"idempotency_key": "k", "taken_at_ms": now_ms()}
    first = client.publish(ONE_JOB, pool, **request)
    client.publish(snapshot(), pool)

    assert client.publish(ONE_JOB, pool, **request) == first
    assert refusal(client.publish, snapshot(), pool, **request).code == contract.ALREADY_EXISTS
    assert client.publish(ONE_JOB, pool).generation == 3


def test_pool_names_stay_text(client):
    names = ["p", "p1", "p %s {x} *", "p:journal", "пул"]
    for name in names:
        assert verdicts(client.decide(ONE_JOB, name)) == {"a": "ADMIT"}
    for name in names:
        assert [entry.pool for entry in client.call("ReadDecisions", pool=name).entries] == [name]


def test_every_key_has_the_hash_tag(shared_site, client, pool):
    client.decide(ONE_JOB, pool, idempotency_key="k")

    assert all(name.startswith(key("").encode()) for name in shared_site.redis.scan_iter())
    assert shared_site.redis.get(key("format")) == b"1"


def broken_snapshot():
    state = snapshot(Job("a", 1))
    state.workloads[0].pod_sets[0].shape = 7
    return state


PUBLISH = {"pool": "never", "snapshot": ONE_JOB, "taken_at_ms": 1}
OUTCOME = pb.Outcome(workload="ml/a", kind=pb.OUTCOME_KIND_FAILED)
BAD = contract.INVALID_ARGUMENT


@pytest.mark.parametrize(
    ("method", "fields", "code", "cause"),
    [
        ("PublishSnapshot", PUBLISH | {"pool": ""}, BAD, "name"),
        ("PublishSnapshot", PUBLISH | {"pool": "x" * 254}, BAD, "253"),
        ("PublishSnapshot", PUBLISH | {"pool": "a\nb"}, BAD, "control"),
        ("PublishSnapshot", PUBLISH | {"snapshot": None}, BAD, "no snapshot"),
        ("PublishSnapshot", PUBLISH | {"snapshot": broken_snapshot()}, BAD, "shape"),
        ("PublishSnapshot", PUBLISH | {"policy": pb.Policy(profile="nope")}, BAD, "nope"),
        ("PublishSnapshot", PUBLISH | {"taken_at_ms": 0}, BAD, "taken_at_ms"),
        ("PublishSnapshot", PUBLISH | {"taken_at_ms": 2**63 - 1}, BAD, "future"),
        ("PublishSnapshot", PUBLISH | {"taken_at_ms": now_ms() // 1000}, BAD, "in seconds"),
        ("PublishSnapshot", PUBLISH | {"generation": 2**63}, BAD, "generation"),
        ("PublishSnapshot", PUBLISH | {"idempotency_key": "k" * 257}, BAD, "256"),
        ("Schedule", {}, BAD, "no snapshot"),
        ("GetInput", {"digest": "*"}, BAD, "hexadecimal"),
        ("GetInput", {"digest": "0" * 64}, contract.NOT_FOUND, "not stored"),
        ("ReadDecisions", {"cursor": {"sequence": 2**64 - 1}}, contract.OUT_OF_RANGE, "cursor"),
        ("ReadDecisions", {"include_latest": True}, BAD, "name"),
        ("ReportOutcome", {"sequence": 1}, BAD, "no outcome"),
        ("ReportOutcome", {"sequence": 10**9, "outcomes": [OUTCOME]}, contract.NOT_FOUND, "entry"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_with_its_cause(client, method, fields, code, cause):
    error = refusal(client.call, method, **fields)

    assert error.code == code
    assert cause in error.message
    assert "never" not in [each.name for each in client.status().pools]


def envelope(method, request):
    return pb.Call(method=method, request=request).SerializeToString()


SCHEDULE = pb.ScheduleRequest(snapshot=ONE_JOB).SerializeToString()
BAD_MESSAGES = {
    "garbage": (b"\xff" * 100, BAD),
    "empty": (b"", contract.UNIMPLEMENTED),
    "unknown method": (envelope("Explode", b""), contract.UNIMPLEMENTED),
    "truncated call": (envelope("Schedule", SCHEDULE)[:-5], BAD),
    "truncated request": (envelope("Schedule", SCHEDULE[:-5]), BAD),
    "not UTF-8": (envelope("Schedule", SCHEDULE.replace(b"research", b"res\xffarch")), BAD),
}


@pytest.mark.parametrize(("message", "code"), BAD_MESSAGES.values(), ids=BAD_MESSAGES)
def test_a_bad_message_gets_an_error_and_the_connection_goes_on(client, message, code):
    client.send_bytes(message)
    reply = client.receive_reply()

    assert (reply.code, bool(reply.message)) == (code, True)
    assert client.status().ready


def test_damaged_requests_never_end_the_broker(client):
    chance = random.Random(1)
    codes = set()
    for _ in range(500):
        request = bytearray(SCHEDULE)
        for _ in range(chance.randint(1, 3)):
            request[chance.randrange(len(request))] = chance.randrange(256)
        client.send_bytes(envelope("Schedule", bytes(request)))
        codes.add(client.receive_reply().code)
    assert codes == {0, BAD}


def test_calls_of_every_size_up_to_the_limit_are_read(client):
    sizes = [int(1.5**power) for power in range(28, 44)] + [CALL_LIMIT - 100]
    for size in sizes:
        client.send_bytes(envelope("Measure", bytes(size)))
        assert client.receive_reply().code == contract.UNIMPLEMENTED, size


def test_an_oversized_call_gets_an_error(client):
    client.send_bytes(envelope("Schedule", bytes(CALL_LIMIT)))
    reply = client.receive_reply()

    assert reply.code == contract.RESOURCE_EXHAUSTED
    assert "64 MiB" in reply.message
    assert client.status().ready


def test_broken_framing_costs_only_that_connection(shared_site, client):
    stalled, huge = shared_site.connect(), shared_site.connect()
    stalled.socket.sendall(struct.pack(">Q", 1000) + b"half")
    huge.socket.sendall(struct.pack(">Q", 1 << 40))

    with pytest.raises(ConnectionError):
        huge.receive_reply()
    assert client.status().ready


def test_a_long_poll_ends_empty_before_its_timeout(client):
    end = client.status().end
    start = time.monotonic()
    page = client.call("ReadDecisions", cursor=end, wait_ms=30_000, timeout_ms=400)

    assert (list(page.entries), page.cursor) == ([], end)
    assert 0.25 < time.monotonic() - start < 20


def test_long_polls_starve_no_other_call(shared_site, client, pool):
    limit = 256
    end = client.status().end
    pollers = [shared_site.connect() for _ in range(limit + 1)]
    for poller in pollers:
        poller.send("ReadDecisions", cursor=end, wait_ms=30_000)

    # The one too many is turned away, which also shows that all the others are waiting.
    [answered], _, _ = select.select([poller.socket for poller in pollers], [], [], 30)
    [surplus] = [poller for poller in pollers if poller.socket is answered]
    assert surplus.receive_reply().code == contract.RESOURCE_EXHAUSTED
    pollers.remove(surplus)

    client.publish(ONE_JOB, pool)
    for poller in pollers:
        assert [entry.pool for entry in poller.receive("ReadDecisions").entries] == [pool]


def subscribe(site, client, url, notice_type):
    """A new subscriber may miss the first notices, so this waits until it has heard one."""
    subscriber = Subscriber(url)
    site.callback(subscriber.close)

    def hears_probe():
        client.decide(snapshot(), "probe")
        return select.select([subscriber.socket], [], [], 0.5)[0]

    until(hears_probe, "a notice arrives")

    def next_notice():
        while (message := subscriber.receive(notice_type))[0] == "probe":
            pass
        return message

    return next_notice


def test_no_name_reaches_another_pools_keys_or_topic(site, service):
    [broker] = until(lambda: service.status().brokers, "the broker is registered")
    next_decision = subscribe(site, service, broker.decisions_url, pb.DecisionNotice)
    service.decide(ONE_JOB, "lab")
    assert next_decision()[0] == "lab"

    def keys_of_lab():
        return site.redis.hgetall(key("pool:lab"))

    until(lambda: b"attempt_worker" not in keys_of_lab(), "the worker has ended its first turn")
    before = keys_of_lab()
    for name in ["lab ", "lab:", "lab holds", "lab%b", "lab*", "}:pool:lab", key("reports:lab")]:
        state = snapshot(Job("a", 2))
        state.queues[0].name = name
        assert verdicts(service.decide(state, name)) == {"a": "ADMIT"}
        assert next_decision()[0] == name
        [cell] = site.local_charges(name)
        assert cell[0] == name

    # A zero byte ends a topic, and parts the names of a charge.
    assert refusal(service.publish, ONE_JOB, "lab\0x").code == contract.INVALID_ARGUMENT
    state.queues[0].name = "research\0a100"
    assert refusal(service.publish, state, "lab").code == contract.INVALID_ARGUMENT
    assert keys_of_lab() == before


def test_notices_carry_small_payloads_and_only_name_large_ones(shared_site, client, pool):
    [broker] = until(lambda: client.status().brokers, "the broker is registered")
    next_snapshot = subscribe(shared_site, client, broker.snapshots_url, pb.SnapshotNotice)
    next_decision = subscribe(shared_site, client, broker.decisions_url, pb.DecisionNotice)

    entry = client.decide(ONE_JOB, pool)
    entry.ClearField("view")
    topic, notice = next_snapshot()
    assert (topic, pb.Snapshot.FromString(notice.snapshot)) == (pool, ONE_JOB)
    assert next_decision() == (pool, pb.DecisionNotice(entry=entry))

    large = snapshot(Job("b", 4))
    large.warnings.add(code="Large", message=random.Random(1).randbytes(1 << 20).hex())
    entry = client.decide(large, pool)
    assert entry.decisions.warnings == large.warnings
    notice = next_snapshot()[1]
    assert (notice.snapshot_digest, notice.snapshot) == (entry.snapshot_digest, b"")
    notice = next_decision()[1]
    assert (notice.entry.sequence, notice.entry.HasField("decisions")) == (entry.sequence, False)


def test_past_the_limit_on_connections_new_ones_are_closed(site):
    limit = 2048
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    clients = [site.start_broker()]
    clients += [site.connect() for _ in range(limit - 1)]
    assert clients[-1].status().version

    def is_served():
        with suppress(ConnectionError):
            return site.connect().status().version

    assert not is_served()
    assert clients[0].status().version
    clients[1].close()
    until(is_served, "there is room again")
