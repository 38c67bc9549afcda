"""TLS and mutual TLS on a broker's listeners, and in its clients."""

import select
import socket
import ssl
from contextlib import suppress
from http.client import BadStatusLine
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from clusters import Job, manifests, snapshot
from contract import SERVICE, Client, Subscriber, pb
from credentials import TOKENS, Authority, openssl, write_tokens
from processes import PATIENCE_S, Site, berth, until
from rest import Rest

LISTEN = "--listen=tls+tcp://127.0.0.1:0"
SOCKETS = {"rpc_url": Client, "snapshots_url": Subscriber, "decisions_url": Subscriber}
HUNG_UP = (ssl.SSLError, ConnectionError)


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    ours, theirs = Authority(folder, "ours"), Authority(folder, "theirs")
    return SimpleNamespace(
        ours=ours,
        theirs=theirs,
        server=Authority(folder, "issuer", parent=ours).issue("localhost"),
        client=ours.issue("client", key="rsa:2048"),
        outsider=theirs.issue("client"),
    )


def start_tls_broker(site, *flags):
    flags = [f"--redis={site.redis_url}", LISTEN, "--advertise=localhost", *flags]
    site.broker = site.start_berth("broker", *flags)
    site.url = site.broker.await_url().replace("127.0.0.1", "localhost")


def registered_broker(client):
    return until(lambda: client.status().brokers, "the broker has registered")[0]


@pytest.fixture(scope="module")
def mutual(pki, tmp_path_factory):
    with Site(tmp_path_factory.mktemp("mutual")) as site:
        site.start_redis()
        start_tls_broker(site, *pki.server.flags(), pki.ours.flag, "--http=https://127.0.0.1:0")
        site.tls = pki.ours.context(pki.client)
        site.member = registered_broker(site.connect(tls=site.tls))
        yield site


def greet(site, listener, context):
    SOCKETS[listener](getattr(site.member, listener), tls=context).close()


@pytest.mark.parametrize("listener", SOCKETS)
@pytest.mark.parametrize("peer", ["no certificate", "another authority's", "no TLS"])
def test_a_listener_refuses_strangers_and_still_admits_friends(mutual, pki, listener, peer):
    context = {
        "no certificate": pki.ours.context(),
        "another authority's": pki.ours.context(pki.outsider),
        "no TLS": None,
    }[peer]
    with pytest.raises((*HUNG_UP, AssertionError) if context is None else HUNG_UP):
        greet(mutual, listener, context)
    greet(mutual, listener, mutual.tls)


@pytest.mark.parametrize("peer", ["no certificate", "another authority's", "a server's", "no TLS"])
def test_https_refuses_strangers_on_every_route(mutual, pki, peer):
    only_a_server = pki.ours.issue("server", "extendedKeyUsage=serverAuth")
    context = {
        "no certificate": pki.ours.context(),
        "another authority's": pki.ours.context(pki.outsider),
        "a server's": pki.ours.context(only_a_server),
        "no TLS": None,
    }[peer]
    routes = [("POST", f"/berth.v1.Scheduler/{method.name}") for method in SERVICE.methods]
    routes += [("GET", path) for path in ["/healthz", "/readyz", "/metrics", "/targets", "/json"]]
    routes += [("POST", "/quota/alloc"), ("DELETE", "/quota/release/x")]
    for route in routes:
        with pytest.raises((*HUNG_UP, BadStatusLine)):
            Rest(mutual, mutual.broker, tls=context).call(*route)
    assert Rest(mutual, mutual.broker, tls=mutual.tls).call("GET", "/healthz") == (200, b"ok\n")
    assert mutual.member.http_url.startswith("https://localhost:")


@pytest.mark.parametrize("listener", SOCKETS)
def test_health_checks_and_stalled_handshakes_leave_a_listener_well(mutual, listener):
    address = ("127.0.0.1", urlsplit(getattr(mutual.member, listener)).port)
    with socket.create_connection(address, PATIENCE_S):
        socket.create_connection(address, PATIENCE_S).close()
        raw = socket.create_connection(address, PATIENCE_S)
        with mutual.tls.wrap_socket(raw, server_hostname="localhost") as secured:
            secured.recv(8)
            with suppress(OSError):
                secured.unwrap()  # says goodbye, as `openssl s_client` does
        greet(mutual, listener, mutual.tls)


def test_commands_and_subscribers_work_over_mutual_tls(mutual, pki):
    flags = [*pki.client.flags(), pki.ours.flag]
    worker = mutual.start_worker(*flags)
    subscriber = Subscriber(mutual.member.decisions_url, tls=mutual.tls)
    text = manifests(Job("a", 1))

    def hears_of_a_publish():
        """A PUB socket may drop what comes just after a subscriber has."""
        result = mutual.berth("publish", "--wait", "--shadow", *flags, "-", stdin=text)
        assert "ADMIT" in result.stdout
        return select.select([subscriber.socket], [], [], 1)[0]

    until(hears_of_a_publish, "the subscriber gets a notice")
    assert subscriber.receive(pb.DecisionNotice)[1].entry.decisions.decisions
    subscriber.close()
    worker.stop()


def test_a_client_says_what_may_be_wrong(mutual, pki):
    def failure(*flags, url=mutual.url, expect=1):
        return berth("status", f"--server={url}", *flags, expect=expect).stderr

    own = pki.client.flags()
    assert "brokers" in mutual.berth("status", "-ojson", *own, pki.ours.flag).stdout
    assert "--tls-ca has signed" in failure(*own, pki.theirs.flag)
    assert "DNS name" in failure(*own, pki.ours.flag, url=mutual.broker.await_url())
    assert "--tls-cert" in failure(pki.ours.flag)
    assert "--tls-cert" in failure(*pki.outsider.flags(), pki.ours.flag)
    assert "write tls+tcp://" in failure(url=mutual.url.removeprefix("tls+"))
    assert "needs --tls-ca" in failure(*own, expect=2)


def test_a_client_refuses_a_server_with_another_name(site, pki):
    start_tls_broker(site, *pki.ours.issue("other.example").flags())
    assert "DNS name" in site.berth("status", pki.ours.flag, expect=1).stderr

    lenient = pki.ours.context()
    lenient.check_hostname = False
    assert site.connect(tls=lenient).status().version, "only the name is at fault"


def test_up_serves_tls_and_tokens_from_relative_paths(site, pki):
    write_tokens(site.folder)
    (site.folder / "cert").symlink_to(pki.server.certificate)
    (site.folder / "key").write_text("\ufeff" + pki.server.key.read_text(), newline="\r\n")
    files = ["--tokens=tokens", "--tls-cert=cert", "--tls-key=key"]
    up = site.start_up(LISTEN, "--http=https://127.0.0.1:0", "--workers=1", *files)
    assert Rest(site, up, tls=pki.ours.context()).call("GET", "/json")[0] == 401
    site.url = site.url.replace("127.0.0.1", "localhost")

    client = site.connect(token=TOKENS["publish"], tls=pki.ours.context())
    assert client.decide(snapshot(Job("a", 1))).decisions.decisions[0].verdict == pb.VERDICT_ADMIT
    assert "needs a token" in site.berth("status", pki.ours.flag, expect=1).stderr


def test_the_page_of_up_is_no_way_round_mutual_tls(site, pki):
    up = site.start_up(LISTEN, "--workers=1", *pki.server.flags(), pki.ours.flag)
    assert "page at https://127.0.0.1:" in up.output()
    with pytest.raises(OSError):
        Rest(site, up, tls=pki.ours.context()).call("GET", "/")
    assert Rest(site, up, tls=pki.ours.context(pki.client)).call("GET", "/")[0] == 200


def test_faulty_tls_files_are_refused_at_the_start(site, pki):
    encrypted = site.folder / "encrypted.key"
    openssl("pkey", "-in", pki.server.key, "-aes128", "-passout", "pass:word", "-out", encrypted)
    certificate, key = pki.server.flags()
    faults = {
        "give --tls-cert": [],
        "go together": [certificate],
        "not that of the first certificate": [certificate, f"--tls-key={pki.outsider.key}"],
        "is encrypted": [certificate, f"--tls-key={encrypted}"],
        "is no certificate": [certificate, key, f"--tls-ca={pki.server.key}"],
        "RSA and ECDSA": pki.ours.issue("edwards", key="ed25519").flags(),
        "not a PEM file": [certificate, f"--tls-key={__file__}"],
        "no listener would use them": [certificate, key, "--listen=tcp://127.0.0.1:0"],
    }
    for cause, flags in faults.items():
        result = berth("broker", f"--redis={site.redis_url}", LISTEN, *flags, expect=2)
        assert cause in result.stderr
