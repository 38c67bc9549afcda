"""`berth bridge` on a real Kafka broker: what every bus promises, and Kafka's own settings."""

import secrets

import pytest
from bridge_suite import BridgeSuite, await_messages, decode_entry, encode, publication
from bus_settings import assert_kept_out, assert_round_trip, start_bridge_with
from clusters import Job, verdicts
from credentials import Authority
from kafka_bus import KafkaPeer
from kafka_server import KafkaServer
from processes import Site

SIZE_LIMIT = 64 << 10
PASSWORD = "s3cret-of-kafka"


@pytest.fixture(scope="module")
def bus(tmp_path_factory):
    """Its SASL_SSL listener wants a client's certificate and a password; `settings` has them."""
    with Site(tmp_path_factory.mktemp("kafka")) as site:
        authority = Authority(site.folder, "ours")
        server = authority.issue("kafka", "subjectAltName=IP:127.0.0.1")
        client = authority.issue("bridge")
        keystore = site.folder / "keystore.pem"
        keystore.write_text(server.key.read_text() + server.certificate.read_text())
        module = "org.apache.kafka.common.security.plain.PlainLoginModule"
        guards = {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": authority.own.certificate,
            "ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN",
            "plain.sasl.jaas.config": f'{module} required user_bridge="{PASSWORD}";',
        }
        properties = {f"listener.name.sasl_ssl.{name}": value for name, value in guards.items()}
        bus = KafkaServer(site, ["SASL_SSL"], properties | {"message.max.bytes": SIZE_LIMIT})
        bus.guarded_url = f"kafka://{bus.addresses['SASL_SSL']}"
        bus.settings = {
            "security.protocol": "sasl_ssl",
            "sasl.mechanism": "PLAIN",
            "sasl.username": "bridge",
            "sasl.password": PASSWORD,
            "ssl.ca.location": authority.own.certificate,
            "ssl.certificate.location": client.certificate,
            "ssl.key.location": client.key,
        }
        yield bus


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


@pytest.fixture
def service(site):
    site.start_redis()
    site.start_worker()
    return site.start_broker()


@pytest.fixture
def peer(site, bus):
    """The tests share the broker, so each has topics of its own."""
    return KafkaPeer(site, bus, f"berth-{secrets.token_hex(4)}")


class TestKafka(BridgeSuite):
    cloudevents_prefix = "ce_"
    size_limit = SIZE_LIMIT

    def test_an_offset_is_not_committed_before_berth_has_the_record(self, site, peer, start_bridge):
        bridge = start_bridge()
        site.broker.stop()
        peer.send("snapshots", encode(publication(Job("a", 1))))
        bridge.await_log("cannot deliver to a broker")
        bridge.stop()  # which commits all that it has stored

        site.start_broker()
        start_bridge()
        (message,) = await_messages(peer.decisions, 1)
        assert message.key == b"lab"
        assert verdicts(decode_entry(message.body)) == {"a": "ADMIT"}


def test_sasl_and_mutual_tls(site, service, bus, peer):
    """With the library's debugging on, which lists the settings."""
    settings = bus.settings | {"debug": "conf,security"}
    bridge = start_bridge_with(site, bus.guarded_url, settings, peer.name)
    assert_round_trip(bridge, peer)
    bridge.stop()
    assert "sasl.password" in bridge.log()
    assert "s3cret" not in bridge.log()


def test_wrong_credentials_are_explained_and_not_shown(site, service, bus):
    url, right = bus.guarded_url, bus.settings
    stranger = Authority(site.folder, "theirs").own.certificate
    own_identity = ["ssl.certificate.location", "ssl.key.location"]
    without_certificate = {name: right[name] for name in right if name not in own_identity}
    cases = [
        (url, right | {"sasl.password": "n0t-the-s3cret"}, "Invalid username or password"),
        (url, right | {"ssl.ca.location": stranger}, "certificate verify failed"),
        (url, without_certificate, "cannot reach Kafka"),
    ]
    bridges = [(start_bridge_with(site, *start), reason) for *start, reason in cases]
    for bridge, reason in bridges:
        assert_kept_out(bridge, reason)
        assert "s3cret" not in bridge.log()
