"""The broker's HTTP listener, whatever the route."""

import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from processes import PATIENCE_S, Site, berth, until
from rest import Rest, start_http_broker

HEALTH = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
LAST = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"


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
        ("GET", "/", 404),
        ("GET", "/healthz/", 404),
        ("GET", "/healthzz", 404),
        ("GET", "/quota/release/../../healthz", 405),
        ("POST", "/healthz", 405),
        ("GET", "/quota/alloc", 405),
    ],
)
def test_paths_are_matched_exactly(rest, method, target, status):
    assert rest.call(method, target)[0] == status


@pytest.mark.parametrize(("line", "status"), [("POST /healthz", 405), ("POST /nowhere", 404)])
def test_the_body_of_a_refused_request_is_not_taken_for_the_next(rest, line, status):
    raw = rest.open_socket()
    raw.sendall(head(line, f"Content-Length: {len(HEALTH)}") + HEALTH + LAST)
    assert statuses(raw) == [status, 200]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (["Transfer-Encoding: chunked"], 411),
        ([f"Content-Length: {2**20 + 1}"], 413),
        ([f"Content-Length: {2**70}"], 413),
        (["Content-Length: -1"], 400),
        (["Content-Length: 0", "Content-Length: 40"], 400),
        (["Content-Length: 40", "Origin: http://elsewhere.test"], 403),
    ],
)
def test_a_body_that_stays_unread_ends_the_connection(rest, headers, status):
    raw = rest.open_socket()
    raw.sendall(head("POST /quota/alloc", *headers) + HEALTH)
    assert statuses(raw) == [status]


def test_a_body_of_the_largest_size_is_read(rest):
    status, body = rest.call("POST", "/quota/alloc", "{}".rjust(2**20))
    assert (status, body["message"][:3]) == (400, "id:")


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


def test_requests_past_the_limit_are_refused_until_stalled_bodies_time_out(site):
    rest = start_http_broker(site)
    stalled = [rest.open_socket() for _ in range(512)]
    for raw in stalled:
        raw.sendall(head("POST /quota/alloc", "Content-Length: 9", "Expect: 100-continue"))
        assert b"100 Continue" in raw.recv(100)

    status, body = rest.call("GET", "/healthz")
    assert (status, "too many" in body["message"]) == (503, True)
    assert {status for raw in stalled for status in statuses(raw)} <= {408}
    assert rest.call("GET", "/healthz")[0] == 200
