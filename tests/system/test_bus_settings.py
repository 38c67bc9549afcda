"""Addresses and settings of Kafka and MQTT that can never work end the bridge, and need no bus."""

import socket

import pytest
from bus_settings import start_bridge_with


@pytest.fixture
def nowhere(site):
    """An address of our own, at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        site.url = f"tcp://{address}"
        yield address


@pytest.mark.parametrize(
    ("url", "settings", "reason"),
    [
        ("mqtt://{}", {"pasword": "s3cret"}, "unknown setting pasword; MQTT has:"),
        ("mqtt://{}", {"key_password": "s3cret"}, "key_password needs an mqtts:// address"),
        ("mqtt://{}", {"keepalive": "s3cret"}, "keepalive must be a whole number from 5"),
        ("mqtt://{}x", {}, "HOST or HOST:PORT"),
        ("mqtts://{}", {"keyfile": "s3cret"}, "cannot read what the setting keyfile names"),
        ("mqtts://{}", {"certfile": __file__}, "certfile and keyfile go together"),
        ("mqtts://{}", {"tls_version": "s3cret"}, "does not accept the setting tls_version"),
        ("kafka://{}", {"sasl.pasword": "s3cret"}, "unknown setting sasl.pasword"),
        ("kafka://{}", {"security.protocol": "s3cret"}, "the setting security.protocol"),
        ("kafka://{}", {"acks": "1"}, "acks is the bridge's to choose"),
        ("kafka://{}", {"topic.acks": "0"}, "acks is the bridge's to choose"),
        ("kafka://{}", {"partitioner": "random"}, "must go by key"),
        ("kafka://{}", {"security.protocol": "ssl", "ssl.key.pem": "s3cret"}, "ssl.key.pem"),
    ],
)
def test_the_error_names_the_setting_and_not_its_value(site, nowhere, url, settings, reason):
    bridge = start_bridge_with(site, url.format(nowhere), settings)
    assert bridge.wait() == 2, bridge.log()
    assert reason in bridge.log()
    assert "s3cret" not in bridge.log()
