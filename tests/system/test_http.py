"""The broker's HTTP listener, whatever the route."""

import gzip
import json
import os
import select
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from processes import PATIENCE_S, Site, berth, until
from rest import Rest, start_http_broker

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
LAST = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
ALLOCATE = "POST /quota/alloc"
STATUS = "/berth.v1.Scheduler/GetStatus"
GZIP = {"Content-Encoding": "gzip"}
CONNECTION_LIMIT = 512


@pytest.fixture(scope="module")
def listener(tmp_path_factory):
    """Of a broker whose Redis is not there."""
    with Site(tmp_path_factory.mktemp("http")) as site:
        yield start_http_broker(site)


@pytest.fixture
def rest(listener):
    return listener.another()


def head(line, *headers):
    return "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def statuses(raw):
    """Of all the answers, until the broker hangs up."""
    with raw.makefile("rb") as stream:
        return [int(answer[:3]) for answer in stream.read().split(b"HTTP/1.1 ")[1:]]


def test_a_broker_is_alive_without_redis_and_ready_with_it(site):
    rest = start_http_broker(site)
    assert rest.call("GET", "/healthz") == (200, b"ok\n")
    status, body = rest.call("GET", "/readyz")
    assert (status, body["code"]) == (503, "unavailable")
    assert "Redis" in body["message"]
    assert rest.call("GET", "/json")[0] == 503

    site.start_redis()
    rest.await_readiness()
    site.redis_server.stop()
    rest.await_readiness(503)


@pytest.mark.parametrize(
    ("method", "target", "status"),
    [
        ("GET", "/healthz?verbose=1", 200),
        ("HEAD", "/healthz", 200),
        ("GET", "/nothing", 404),
        ("GET", "/healthz/", 404),
        ("GET", "/healthzz", 404),
        ("GET", "/quota/release/../../healthz", 405),
        ("POST", "/healthz", 405),
        ("GET", "/quota/alloc", 405),
    ],
)
def test_paths_are_matched_exactly(rest, method, target, status):
    assert rest.call(method, target)[0] == status


@pytest.mark.parametrize(
    ("line", "headers", "status"),
    [
        ("POST /healthz", [f"Content-Length: {len(HEALTH)}"], 405),
        ("POST /nowhere", [f"Content-Length: {len(HEALTH)}"], 404),
        ("GET /healthz", [f"Content-Length: {len(HEALTH)}"], 413),
        (ALLOCATE, [f"Content-Length: {2**16 + 1}"], 413),
        (ALLOCATE, [f"Content-Length: {2**70}"], 413),
        (ALLOCATE, ["Content-Length: -1"], 400),
        (ALLOCATE, ["Content-Length: 0", "Content-Length: 40"], 400),
        (ALLOCATE, ["Content-Length: 0", "Transfer-Encoding: chunked"], 400),
        (ALLOCATE, ["Transfer-Encoding: gzip"], 400),
        (ALLOCATE, ["Content-Length: 40", "Content-Encoding: br"], 501),
        (ALLOCATE, ["Content-Length: 40", "Origin: http://elsewhere.test"], 403),
        ("GET /healthz", ["Cookie: " + "x" * 2**16], 431),
    ],
)
def test_the_body_of_a_refused_request_is_not_taken_for_the_next(rest, line, headers, status):
    raw = rest.open_socket()
    raw.sendall(head(line, *headers) + HEALTH)
    # libmicrohttpd 0.9.75 says it twice if it cannot read a length.
    assert set(statuses(raw)) == {status}


def test_a_client_that_is_still_sending_learns_why_it_was_refused(rest):
    status, body = rest.call("POST", "/quota/alloc", bytes(20 * 2**20))
    assert (status, body["message"]) == (413, "the body is over the limit of 65536 bytes")


def in_chunks(body):
    return (body[at : at + 1000] for at in range(0, len(body), 1000))


@pytest.mark.parametrize(
    ("pack", "headers"),
    [
        (bytes, {}),
        (in_chunks, {}),
        (gzip.compress, GZIP),
        (lambda body: gzip.compress(body[:9]) + gzip.compress(body[9:]), GZIP),
    ],
)
def test_a_body_may_have_the_largest_size_and_no_more(rest, pack, headers):
    status, body = rest.call("POST", "/quota/alloc", pack(b"{}".rjust(2**16)), **headers)
    assert (status, body["message"][:3]) == (400, "id:")

    status, body = rest.call("POST", "/quota/alloc", pack(b"{}".rjust(2**16 + 1)), **headers)
    assert (status, body["code"]) == (413, "resource_exhausted")
    assert rest.call("GET", "/healthz")[0] == 200


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"{}", "not gzip"),
        (gzip.compress(b"{}", mtime=0)[:-1], "cut short"),
        (gzip.compress(b"{}", mtime=0) + b"more", "not gzip"),
    ],
)
def test_broken_gzip_is_refused(rest, body, words):
    status, failure = rest.call("POST", "/quota/alloc", body, **GZIP)
    assert (status, words in failure["message"]) == (400, True)


def test_an_endless_body_ends_the_connection(rest):
    with pytest.raises(ConnectionError):
        rest.call("POST", "/quota/alloc", in_chunks(bytes(2**25)))


def test_a_client_that_expects_it_is_told_to_continue(rest):
    raw = rest.open_socket()
    raw.sendall(head("POST /quota/alloc", "Content-Length: 2", "Expect: 100-continue"))
    assert raw.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    raw.sendall(b"{}" + LAST)
    assert statuses(raw) == [400, 200]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LOCALHOST:80"}, 200),
        ({"Host": "[::1]:80"}, 200),
        ({"Host": "localhost:80", "Origin": "http://localhost:80"}, 200),
        ({"Host": "localhost.elsewhere.test"}, 403),
        ({"Host": "localhost:80", "Origin": "http://localhost:81"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_pages_are_kept_out(rest, headers, status):
    assert rest.call("GET", "/healthz", **headers)[0] == status


def test_more_hosts_can_be_named(site):
    rest = start_http_broker(site, "--advertise=own.test", "--http-hosts=a.test, B.test")
    for host, status in [("own.test", 200), ("a.test:80", 200), ("b.test", 200), ("c.test", 403)]:
        assert rest.another().call("GET", "/healthz", Host=host)[0] == status
    assert (
        "no scheme or port"
        in berth(
            "broker",
            f"--redis={site.redis_url}",
            "--listen=tcp://127.0.0.1:0",
            "--http-hosts=a.test:80",
            expect=2,
        ).stderr
    )


def test_with_insecure_any_host_will_do(site):
    rest = start_http_broker(site, "--insecure")
    assert rest.call("GET", "/healthz", Host="berth.batch.svc")[0] == 200
    assert rest.call("GET", "/healthz", Origin="http://elsewhere.test")[0] == 403


def test_stalled_bodies_hold_up_neither_others_nor_the_end(site):
    rest = start_http_broker(site)
    for _ in range(40):
        raw = rest.open_socket()
        raw.sendall(head("POST /quota/alloc", "Content-Length: 9", "Expect: 100-continue"))
        assert b"100 Continue" in raw.recv(100)
    raw.close()

    assert rest.call("GET", "/readyz")[0] == 503
    site.broker.stop()


def test_calls_that_wait_for_redis_do_not_hold_up_the_probe(site):
    site.start_redis()
    rest = start_http_broker(site)
    site.redis_server.signal(signal.SIGSTOP)
    waiting = [rest.open_socket() for _ in range(40)]
    for raw in waiting:
        raw.sendall(head("GET /json", "Connection: close"))

    assert rest.call("GET", "/healthz")[0] == 200
    site.redis_server.signal(signal.SIGCONT)
    assert [statuses(raw) for raw in waiting] == [[200]] * 40


@pytest.mark.parametrize("command", ["broker", "up"])
@pytest.mark.parametrize(
    ("address", "words"), [("0.0.0.0:0", "--insecure"), ("7480", "such as 127.0.0.1:7480")]
)
def test_a_bad_address_is_refused_before_anything_starts(site, command, address, words):
    redis = ["--redis", site.redis_url] if command == "broker" else []
    result = berth(command, *redis, "--listen=tcp://127.0.0.1:0", "--http", address, expect=2)
    assert words in result.stderr


def test_a_port_that_is_taken_is_reported(site, listener):
    flags = ["--redis", site.redis_url, "--listen=tcp://127.0.0.1:0"]
    result = berth("broker", *flags, f"--http=127.0.0.1:{listener.port}", expect=1)
    assert f"cannot listen on {listener.url}" in result.stderr


def test_up_brings_its_broker_back_on_the_same_port(site):
    up = site.start_up("--http=127.0.0.1:0", "--workers=1")
    rest = Rest(site, up)
    [broker] = json.loads(site.berth("status", "-o", "json").stdout)["brokers"]
    assert broker["httpUrl"] == rest.url

    os.kill(broker["pid"], signal.SIGKILL)
    until(lambda: up.log().count(f"serving {rest.url}") == 2, "the broker is back")
    rest.await_readiness()


def test_a_broker_stops_cleanly_amid_requests(site):
    def keep_asking(raw):
        with suppress(ConnectionError), raw.makefile("rb") as stream:
            while raw.sendall(HEALTH * 20) or stream.read1():
                is_busy.set()

    rest = start_http_broker(site)
    is_busy = threading.Event()
    with ThreadPoolExecutor(8) as clients:
        asking = [clients.submit(keep_asking, rest.open_socket()) for _ in range(8)]
        assert is_busy.wait(PATIENCE_S)
        site.broker.stop()
    for each in asking:
        each.result()


def is_closed(raw):
    return bool(select.select([raw], [], [], 0)[0]) and raw.recv(100) == b""


def test_stalled_connections_give_way_when_there_are_too_many(site):
    rest = start_http_broker(site)
    stalled = [rest.open_socket() for _ in range(CONNECTION_LIMIT)]
    for raw in stalled:
        raw.sendall(HEALTH[:-9])

    until(lambda: rest.call("GET", "/healthz")[0] == 200, "a newcomer is served")
    assert 0 < sum(map(is_closed, stalled)) < CONNECTION_LIMIT // 8


def test_a_connection_is_refused_while_all_others_are_being_served(site):
    site.start_redis()
    rest = start_http_broker(site)
    site.redis_server.signal(signal.SIGSTOP)
    waiting = [rest.open_socket() for _ in range(CONNECTION_LIMIT)]
    for raw in waiting:
        raw.sendall(head("GET /json", "Connection: close"))

    status, body = rest.call("GET", "/healthz")
    assert (status, body["message"]) == (503, "the server already has 512 connections")
    site.redis_server.signal(signal.SIGCONT)
    assert {status for raw in waiting for status in statuses(raw)} <= {200, 503}


def test_stalled_uploads_take_bounded_memory_and_leave_room_for_small_calls(site):
    rest = start_http_broker(site)
    large = gzip.compress(bytes(60 * 2**20), compresslevel=1)
    headers = {"Content-Type": "application/proto"} | GZIP
    lines = [f"{name}: {value}" for name, value in headers.items()]
    unfinished = head(f"POST {STATUS}", f"Content-Length: {len(large) + 1}", *lines) + large
    stalled = []

    def stall_another():
        stalled.append(rest.open_socket())
        with suppress(OSError):  # it may be turned away itself
            stalled[-1].sendall(unfinished)

    def is_turned_away():
        status, body = rest.call("POST", STATUS, gzip.compress(bytes(20 * 2**20), 1), **headers)
        return status == 503 and "already holding" in body["message"]

    # A probe can take the room that an upload was about to, which then holds none: hence more.
    for _ in range(4):
        stall_another()
    until(lambda: is_turned_away() or stall_another(), "there is no room for another large body")
    assert rest.call("POST", STATUS, b"", **headers)[0] == 200
    for raw in stalled:
        raw.close()
    until(lambda: not is_turned_away(), "there is room again")
