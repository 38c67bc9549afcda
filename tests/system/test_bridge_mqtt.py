"""`berth bridge` on a real mosquitto: what every bus promises, and MQTT's own settings."""

import subprocess

import pytest
from bridge_suite import BridgeSuite, await_messages, decode_entry, encode, publication
from bus_settings import assert_kept_out, assert_round_trip, start_bridge_with
from clusters import Job, snapshot, verdicts
from credentials import Authority, openssl
from mqtt_bus import Mosquitto, MqttPeer
from processes import free_port

PASSWORD = "s3cret of=mqtt"
KEY_PASSWORD = "s3cret-of-the-key"


class TestMqtt(BridgeSuite):
    cloudevents_prefix = ""
    size_limit = 64 << 10

    @pytest.fixture
    def bus(self, site):
        return Mosquitto(site, f"max_packet_size {self.size_limit}")

    @pytest.fixture
    def peer(self, site, bus):
        return MqttPeer(site, bus, "berth")

    def test_a_message_is_not_acknowledged_before_berth_has_it(self, site, peer, start_bridge):
        bridge = start_bridge()
        site.broker.stop()
        peer.send("snapshots/lab", encode(publication(Job("a", 1))))
        bridge.await_log("cannot deliver to a broker")
        bridge.kill()

        site.start_broker()
        start_bridge()
        (message,) = await_messages(peer.decisions, 1)
        assert message.topic == "berth/decisions/lab"
        assert verdicts(decode_entry(message.body)) == {"a": "ADMIT"}


class GuardedMosquitto(Mosquitto):
    """`guarded_url` wants TLS, a client's certificate and a password; `settings` has them all."""

    def __init__(self, site, *configuration):
        authority = Authority(site.folder, "ours")
        server, client = authority.issue("localhost"), authority.issue("bridge")
        locked_key = site.folder / "locked.key"
        locking = ["-aes128", "-passout", f"pass:{KEY_PASSWORD}"]
        openssl("pkey", "-in", client.key, "-out", locked_key, *locking)
        passwords = site.folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "bridge", PASSWORD], check=True)

        port = free_port()
        super().__init__(
            site,
            f"listener {port} 127.0.0.1",
            f"cafile {authority.own.certificate}",
            f"certfile {server.certificate}",
            f"keyfile {server.key}",
            "require_certificate true",
            f"password_file {passwords}",
            *configuration,
        )
        self.guarded_url = f"mqtts://localhost:{port}"
        self.settings = {
            "username": "bridge",
            "password": PASSWORD,
            "cafile": authority.own.certificate,
            "certfile": client.certificate,
            "keyfile": locked_key,
            "key_password": KEY_PASSWORD,
        }


def test_a_password_and_mutual_tls(site, service):
    bus = GuardedMosquitto(site)
    peer = MqttPeer(site, bus, "berth")
    bridge = start_bridge_with(site, bus.guarded_url, bus.settings)
    assert_round_trip(bridge, peer)
    bridge.stop()
    assert "s3cret" not in bridge.log()


def test_wrong_credentials_are_explained_and_not_shown(site, broker):
    bus = GuardedMosquitto(site)
    url, right = bus.guarded_url, bus.settings
    stranger = Authority(site.folder, "theirs").own.certificate
    without_certificate = {name: right[name] for name in ["username", "password", "cafile"]}
    cases = [
        (url, right | {"password": "n0t-the-s3cret"}, "Not authorized"),
        (url, right | {"key_password": "n0t-the-s3cret"}, "client key"),
        (url, right | {"cafile": stranger}, "certificate verify failed"),
        (url.replace("localhost", "127.0.0.1"), right, "host name verification failed"),
        (url, without_certificate, "cannot connect to the MQTT server"),
    ]
    bridges = [(start_bridge_with(site, *start), reason) for *start, reason in cases]
    for bridge, reason in bridges:
        assert_kept_out(bridge, reason)
        assert "s3cret" not in bridge.log()


def test_a_decision_that_the_server_refuses_is_sent_again(site, service):
    rules = site.folder / "rules"
    rules.write_text("user bridge\ntopic read berth/#\n")
    bus = GuardedMosquitto(site, f"acl_file {rules}")
    peer = MqttPeer(site, bus, "berth")
    bridge = start_bridge_with(site, bus.guarded_url, bus.settings)
    entry = service.decide(snapshot(Job("a", 1)))
    bridge.await_log("refused a message for berth/decisions: Not authorized")

    rules.write_text("user bridge\ntopic readwrite berth/#\n")
    bus.stop()
    bus.start()
    (message,) = await_messages(peer.decisions, 1)
    assert decode_entry(message.body).sequence == entry.sequence
