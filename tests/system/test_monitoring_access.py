"""Who may use probes and metrics. The tests' `0.0.0.0` is dialled at 127.0.0.1."""

import http.client
import signal
import ssl
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from credentials import ROLES, TOKENS, WRONG_TOKEN, Authority, write_tokens
from processes import PATIENCE_S, berth, until
from rest import Rest, served_url

PROBES = ["/healthz", "/readyz"]
ROUTES = [*PROBES, "/metrics"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def start_worker(site, *flags):
    site.start_redis()
    return site.start_worker(f"--tokens={write_tokens(site.folder)}", *flags)


def statuses(rest, routes=ROUTES, **headers):
    return {rest.another().call("GET", route, **headers)[0] for route in routes}


@pytest.mark.parametrize("command", ["broker", "worker"])
def test_off_loopback_probes_are_open_and_only_readers_learn_more(site, command):
    flags = [f"--tokens={write_tokens(site.folder)}", "--http=0.0.0.0:0"]
    if command == "broker":
        site.start_broker(*flags)
        rest, guarded = Rest(site, site.broker), ["/metrics", "/targets"]
    else:
        rest, guarded = Rest(site, site.start_worker(*flags)), ["/metrics"]
    strangers = [{}, bearer(WRONG_TOKEN)]

    def cause(**headers):
        status, failure = rest.call("GET", "/readyz", **headers)
        assert (status, failure["code"]) == (503, "unavailable")
        return failure["message"]

    until(lambda: str(site.redis_port) in cause(**bearer(TOKENS["read"])), "it names Redis")
    for stranger in strangers:
        assert cause(**stranger) == "not ready; a token that may read is told why"
        assert statuses(rest, ["/healthz"], **stranger) == {200}

    site.start_redis()
    rest.await_readiness()
    for stranger in strangers:
        assert statuses(rest, PROBES, **stranger) == {200}
        assert statuses(rest, guarded, **stranger) == {401}
    for role in ROLES:
        assert statuses(rest, guarded, **bearer(TOKENS[role])) == {200}


def test_off_loopback_a_worker_takes_any_host_and_serves_no_calls(site):
    rest = Rest(site, start_worker(site, "--http=0.0.0.0:0"))
    until(lambda: statuses(rest, **bearer(TOKENS["read"])) == {200}, "it is ready")

    assert statuses(rest, ["/metrics"], **bearer(WRONG_TOKEN)) == {401}
    assert statuses(rest, Host="worker-1.example.com", **bearer(TOKENS["read"])) == {200}
    assert statuses(rest, Origin="http://example.com", **bearer(TOKENS["read"])) == {403}
    assert rest.call("POST", "/berth.v1.Scheduler/GetStatus", **bearer(TOKENS["admin"]))[0] == 404
    assert not any(token in rest.process.log() for token in [*TOKENS.values(), WRONG_TOKEN])


def test_on_loopback_no_token_is_needed_and_the_host_is_checked(site):
    rest = Rest(site, start_worker(site, "--http=127.0.0.1:0"))
    rest.await_readiness()
    assert statuses(rest) == {200}
    assert statuses(rest, Host="example.com") == {403}


def test_insecure_opens_it_and_nothing_else_does(site):
    refusal = berth("worker", "--redis", site.redis_url, "--http=0.0.0.0:0", expect=2)
    assert "--insecure" in refusal.stderr
    refusal = berth("worker", "--redis", site.redis_url, "--http=https://127.0.0.1:0", expect=2)
    assert "--tls-cert" in refusal.stderr

    rest = Rest(site, site.start_worker("--http=0.0.0.0:0", "--insecure"))
    assert [rest.call("GET", route)[0] for route in ROUTES] == [200, 503, 200]


def test_every_route_refuses_a_peer_without_a_certificate_of_the_authority(site):
    ours, theirs = Authority(site.folder, "ours"), Authority(site.folder, "theirs")
    server = ours.issue("worker", "subjectAltName=IP:127.0.0.1")
    worker = start_worker(site, "--http=https://0.0.0.0:0", ours.flag, *server.flags())
    port = urlsplit(until(lambda: served_url(worker), "it serves HTTPS")).port

    def status(route, identity, token=TOKENS["read"]):
        """None if the connection is ended."""
        options = {"context": ours.context(identity), "timeout": PATIENCE_S}
        with closing(http.client.HTTPSConnection("127.0.0.1", port, **options)) as connection:
            try:
                connection.request("GET", route, headers=bearer(token))
                return connection.getresponse().status
            except (ssl.SSLError, ConnectionError):
                return None

    friend, stranger = ours.issue("monitor"), theirs.issue("monitor")
    until(lambda: status("/readyz", friend) == 200, "it is ready")
    assert status("/metrics", friend, WRONG_TOKEN) == 401
    for route in ROUTES:
        assert status(route, friend) == 200
        assert status(route, None) in (None, 401)
        assert status(route, stranger) in (None, 401)


@pytest.mark.parametrize("command", ["worker", "up"])
def test_a_hangup_has_a_worker_read_the_tokens_again(site, command):
    tokens = write_tokens(site.folder)
    if command == "up":
        process = site.start_up("--http=0.0.0.0:0", "--workers=1", env={"BERTH_TOKENS": "tokens"})
        url = site.connect(token=TOKENS["read"]).status().workers[0].http_url
    else:
        process, url = start_worker(site, "--http=0.0.0.0:0"), None
    rest = Rest(site, process, url)
    assert rest.call("GET", "/metrics", **bearer(TOKENS["read"]))[0] == 200

    newer = TOKENS["read"][::-1]
    tokens.write_text(f"monitor read {newer}\n")
    process.signal(signal.SIGHUP)
    until(lambda: statuses(rest, **bearer(newer)) == {200}, "the new token is taken")
    assert statuses(rest, ["/metrics"], **bearer(TOKENS["read"])) == {401}
