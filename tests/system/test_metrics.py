import signal
import time

import pytest
from clusters import GPU
from contract import Refused, pb
from credentials import TOKENS, write_tokens
from processes import PATIENCE_S, until
from relay import Relay
from rest import Rest, start_http_broker
from scrapes import Scrape, promtool
from shared_clusters import LOWER_PRIORITY, Node, Work, declaration, declare, state

OWN = declaration(Node("own", 10, settings={"preempt_within_queue": LOWER_PRIORITY}))
BROKER_THREADS = 4
IMPATIENT = {"Content-Type": "application/json", "Connect-Timeout-Ms": "1"}


def start_worker(site, *flags):
    return Rest(site, site.start_worker("--http=127.0.0.1:0", *flags))


def await_value(rest, name, value, **labels):
    until(lambda: Scrape(rest).value(name, **labels) == value, f"{name} {labels} is {value}")


@pytest.fixture
def front(site):
    """The listener of a broker that has Redis, and no worker yet."""
    site.start_redis()
    rest = start_http_broker(site)
    rest.await_readiness()
    return rest


def test_a_broker_counts_calls_by_method_and_code(site, front):
    client = site.connect()
    snapshot = state(OWN, Work("a", "own", 1))
    client.publish(snapshot)
    with pytest.raises(Refused):
        client.publish(snapshot, generation=1, shadow=True)
    for number in range(3):
        client.send_bytes(pb.Call(method=f"Invented{number}").SerializeToString())
        client.receive_reply()
    poller = site.connect()
    poller.send("ReadDecisions", wait_ms=30000)
    await_value(front, "broker_long_polls", 1)

    scrape = Scrape(front)
    assert scrape.series("broker_calls_total", method="PublishSnapshot") == {
        ("ok",): 1,
        ("failed_precondition",): 1,
    }
    assert scrape.series("broker_calls_total", code="unimplemented") == {("(other)",): 3}
    assert scrape.value("broker_call_duration_seconds_count", method="PublishSnapshot") == 2
    assert scrape.value("broker_snapshot_size_bytes_sum") == snapshot.ByteSize()
    assert scrape.value("broker_open_calls") == 1
    assert scrape.value("broker_backlog_bytes") == pb.ReadDecisionsRequest(wait_ms=30000).ByteSize()
    assert scrape.value("pool_lag_seconds", pool="lab") > 0
    assert scrape.value("pool_unowned", pool="lab") == 1

    site.start_worker()
    poller.receive("ReadDecisions")
    scrape = Scrape(front)
    assert scrape.value("broker_calls_total", method="ReadDecisions", code="ok") == 1
    assert scrape.value("broker_call_duration_seconds_count", method="ReadDecisions") is None
    for gauge in ("broker_open_calls", "broker_long_polls", "broker_backlog_bytes"):
        assert scrape.value(gauge) == 0
    assert scrape.series("pool_lag_seconds") == scrape.series("pool_unowned") == {("lab",): 0}
    assert scrape.series("pool_holds") == scrape.series("pool_sequence") == {("lab",): 1}
    assert scrape.series("members") == {("broker",): 1, ("worker",): 1}
    promtool("check", "metrics", stdin=scrape.text)


def test_refusals_are_counted_on_both_transports_and_loopback_needs_no_token(site):
    front = start_http_broker(site, f"--tokens={write_tokens(site.folder)}")
    for token in ["", TOKENS["read"]]:
        with pytest.raises(Refused):
            site.connect(token=token).publish(state(OWN))
        path = "/berth.v1.Scheduler/PublishSnapshot"
        front.another().call("POST", path, Authorization=f"Bearer {token}")

    scrape = Scrape(front)
    for code in ["unauthenticated", "permission_denied"]:
        assert scrape.value("broker_calls_total", method="PublishSnapshot", code=code) == 2
        assert scrape.value("broker_refusals_total", reason=code) == 2


def test_a_poll_past_the_limit_counts_as_a_refusal(site, front):
    for _ in range(256):
        site.connect().send("ReadDecisions", wait_ms=30000)
    await_value(front, "broker_long_polls", 256)
    assert Scrape(front).value("broker_refusals_total", reason="long_polls") == 0

    with pytest.raises(Refused, match="already waiting"):
        site.connect().call("ReadDecisions", wait_ms=30000)
    assert Scrape(front).value("broker_refusals_total", reason="long_polls") == 1


def test_a_call_that_times_out_in_the_queue_counts_as_a_refusal(site):
    site.start_redis()
    digest = "0" * 64
    relay = Relay(site, marker=digest.encode())
    relay.commits_may_pass.clear()
    front = start_http_broker(site, redis_url=relay.url)
    for _ in range(BROKER_THREADS):
        site.connect().send("GetInput", digest=digest)
    until(lambda: relay.commits == BROKER_THREADS, "every thread waits for Redis")

    # By the second's deadline, the first's is well past.
    for _ in range(2):
        assert front.call("POST", "/berth.v1.Scheduler/GetQuota", **IMPATIENT)[0] == 504
    relay.commits_may_pass.set()
    until(lambda: Scrape(front).value("broker_refusals_total", reason="expired"), "it is counted")


def test_a_call_past_the_limit_on_queued_bytes_counts_as_a_refusal(site, front):
    unknown_field = b"\xfa\x7f\x80\x80\x80\x1e" + bytes(60 << 20)  # number 2047, and its length
    poll = pb.ReadDecisionsRequest(wait_ms=30000).SerializeToString() + unknown_field
    call = pb.Call(method="ReadDecisions", request=poll).SerializeToString()
    for _ in range(4):
        site.connect().send_bytes(call)
    await_value(front, "broker_long_polls", 4)

    client = site.connect()
    client.send_bytes(call)
    assert "too many requests waiting" in client.receive_reply().message
    assert Scrape(front).value("broker_refusals_total", reason="backlog") == 1


def test_a_commit_whose_shared_quota_has_changed_counts_as_a_conflict(site, front):
    client = site.connect()
    queues = declare(client, Node("q", 10))
    relay = Relay(site)
    relay.commits_may_pass.clear()
    worker = Rest(site, site.start_worker("--http=127.0.0.1:0", "--lease=1h", redis_url=relay.url))
    receipt = client.publish(state(queues, Work("a", "q", 8)))
    assert relay.commit_arrived.wait(PATIENCE_S)
    declare(client, Node("q", 7))
    relay.commits_may_pass.set()
    client.await_entry(receipt)

    await_value(worker, "worker_commits_total", 1, result="committed")
    assert Scrape(worker).value("worker_commits_total", result="conflict") == 1


def test_a_worker_counts_news_and_shows_a_pool_only_while_it_has_it(site, front):
    client = site.connect()
    works = [
        Work("low", "own", 6, running=True),
        Work("high", "own", 9, priority=1),
        Work("huge", "own", 11),
    ]
    receipt = client.publish(state(OWN, *works))
    published = time.monotonic()
    worker = start_worker(site)
    waited = time.monotonic() - published
    entry = client.await_entry(receipt)
    preempting, waiting = entry.decisions.decisions
    await_value(worker, "pool_waiting_workloads", 1, pool="lab", reason=waiting.reason)

    scrape = Scrape(worker)
    assert scrape.series("worker_decisions_total", mode="live") == {
        ("preempt", preempting.reason): 1,
        ("wait", waiting.reason): 1,
    }
    assert scrape.series("worker_evictions_total") == {("live", preempting.targets[0].reason): 1}
    assert scrape.value("worker_commits_total", result="committed") == 1
    assert scrape.value("worker_decision_delay_seconds_count") == 1
    assert scrape.value("worker_decision_delay_seconds_sum") > waited - 0.05
    assert scrape.series("pool_quota_nominal") == {("lab", "own", "a100", GPU): 10}
    assert scrape.series("pool_quota_used") == {("lab", "own", "a100", GPU): 6}
    assert scrape.value("worker_leases") == 1

    site.berth("pool forget", "lab")
    await_value(worker, "worker_leases", 0)
    assert Scrape(worker).value("worker_leases_lost_total") == 0
    assert 'pool="lab"' not in Scrape(worker).text + Scrape(front).text


def test_a_pool_that_moves_takes_its_series_along(site, front):
    client = site.connect()
    first = start_worker(site, "--lease=500ms")
    client.decide(state(OWN, Work("a", "own", 3)))
    await_value(first, "pool_quota_used", 3, pool="lab", queue="own", flavor="a100", resource=GPU)

    first.process.signal(signal.SIGSTOP)
    until(lambda: not client.status().pools[0].owner, "the lease has run out")
    first.process.signal(signal.SIGCONT)
    await_value(first, "worker_leases_lost_total", 1)
    assert Scrape(first).series("pool_quota_used") == {}

    pools = [f"pool-{number}" for number in range(24)]
    for pool in pools:
        client.decide(state(OWN), pool)
    second = start_worker(site)
    until(lambda: Scrape(second).value("worker_leases") > 0, "the newcomer has its share")
    for pool in pools:
        client.decide(state(OWN), pool)

    def shown():
        series = [
            *Scrape(first).series("pool_quota_nominal"),
            *Scrape(second).series("pool_quota_nominal"),
        ]
        return sorted(labels[0] for labels in series)

    until(lambda: shown() == sorted(pools), "each pool is shown once")


def test_shared_quota_is_shown_by_brokers_and_not_by_workers(site, front):
    client = site.connect()
    worker = start_worker(site)
    queues = declare(client, Node("q", 10, parent="all"), Node("r", 4, parent="all"))
    client.decide(state(queues, Work("a", "q", 5)), "east")
    client.decide(state(queues, Work("b", "q", 7)), "west")
    client.decide(state(queues, Work("c", "r", 1)), "trial", shadow=True)

    scrape = Scrape(front)
    cell = {"flavor": "a100", "resource": GPU}
    nodes = [("cohort", "all"), ("queue", "q"), ("queue", "r")]
    for name, amounts in {"nominal": (14, 10, 4), "used": (12, 12, 0), "free": (2, 2, 2)}.items():
        assert scrape.series(f"shared_quota_{name}", **cell) == dict(
            zip(nodes, amounts, strict=True)
        )
    assert scrape.series("shared_quota_pool_used", **cell) == {("east", "q"): 5, ("west", "q"): 7}
    until(lambda: Scrape(worker).series("worker_decisions_total", mode="shadow"), "it has counted")
    assert "_quota_" not in Scrape(worker).text


def test_names_stay_text_and_a_pool_has_a_bounded_number_of_series(site, front):
    worker = start_worker(site)
    awkward = 'a"} 1\\'
    queues = declaration(Node(awkward, 7), *(Node(f"q{number}", 2) for number in range(1033)))
    queues.resources[0] = "cpu"
    site.connect().decide(state(queues))
    quotas = until(lambda: Scrape(worker).series("pool_quota_nominal", pool="lab"), "it has quota")

    assert len(quotas) == 1024 + 1
    assert quotas[r"a\"} 1\\", "a100", "cpu"] == 0.007
    assert quotas["(other)", "(other)", "(other)"] == pytest.approx(10 * 0.002)
    promtool("check", "metrics", stdin=Scrape(worker).text)


def test_scrapes_go_on_while_redis_hangs_and_show_nothing_stale_once_it_is_gone(site, front):
    worker = start_worker(site)
    site.connect().decide(state(OWN))
    read_at = Scrape(front).value("ledger_read_timestamp_seconds")

    # A scrape that waited for Redis would come back with no reading, after the timeout.
    site.redis_server.signal(signal.SIGSTOP)
    assert Scrape(front).value("ledger_read_timestamp_seconds") == read_at
    assert Scrape(worker).value("worker_leases") == 1

    site.redis_server.kill()
    for rest in (front, worker):
        await_value(rest, "ready", 0)
        assert rest.call("GET", "/healthz")[0] == 200
        status, failure = rest.call("GET", "/readyz")
        assert (status, "Redis" in failure["message"]) == (503, True)
    await_value(front, "pools", None)
    assert front.call("GET", "/targets")[0] == 503

    site.start_redis()
    worker.await_readiness()
    await_value(front, "pools", 1)
    await_value(front, "ready", 1)


def test_up_gives_workers_listeners_that_status_and_discovery_list(site):
    up = site.start_up(env={"BERTH_HTTP": "127.0.0.1:0"})
    status = site.connect().status()
    urls = {member.http_url: "broker" for member in status.brokers}
    urls |= {member.http_url: "worker" for member in status.workers}
    assert len(urls) == 3
    table = site.berth("status").stdout
    assert all(url in table for url in urls)
    assert "-," not in table

    listeners = {url: Rest(site, up, url) for url in urls}
    for url, role in urls.items():
        assert len(Scrape(listeners[url]).series("build_info", role=role)) == 1
    _, groups = listeners[status.brokers[0].http_url].call("GET", "/targets")
    found = [f"{each['labels']['__scheme__']}://{each['targets'][0]}" for each in groups]
    assert sorted(found) == sorted(urls)
