"""What can be told of docker-compose.yml and the Dockerfile without a Docker engine."""

import re
import stat
import subprocess

import pytest
from clusters import Job, snapshot, verdicts
from compose_stack import SERVICES, Stack
from contract import Refused
from mqtt_bus import Mosquitto, MqttPeer
from nats_bus import NatsPeer, NatsServer
from processes import BERTH, Site, until
from program import ROOT

CURL_GOT_AN_ERROR_STATUS = 22


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("compose")) as site:
        stack = Stack(site)
        site.url = stack.start_berth("broker").await_url()
        stack.start_berth("worker")
        for name in ["broker", "worker"]:
            until(
                lambda name=name: stack.check_health(name) == CURL_GOT_AN_ERROR_STATUS,
                f"{name} is unhealthy without Redis",
            )
        stack.start_redis()
        for name in ["redis", "broker", "worker"]:
            stack.await_health(name)
        yield stack


def test_the_service_decides_for_the_holders_of_its_tokens_only(stack):
    site, cluster = stack.site, snapshot(Job("a", 1))

    assert verdicts(site.connect(token=stack.token("admin")).decide(cluster)) == {"a": "ADMIT"}
    assert site.connect(token=stack.token("monitor")).status().ready
    with pytest.raises(Refused, match="needs a token"):
        site.connect().status()
    with pytest.raises(Refused, match="has the role read"):
        site.connect(token=stack.token("monitor")).publish(cluster)


def test_the_bridge_of_the_nats_profile_makes_a_round_trip(site, stack):
    server = NatsServer(site)
    stack.check_bridge(site, "nats", server, NatsPeer(site, server, "berth"))


def test_the_bridge_of_the_mqtt_profile_makes_a_round_trip(site, stack):
    server = Mosquitto(site)
    stack.check_bridge(site, "mqtt", server, MqttPeer(site, server, "berth"))


def test_tokens_are_private_and_are_made_once(site):
    first = Stack(site).token("admin")

    assert Stack(site).token("admin") == first
    assert stat.S_IMODE((site.folder / "secrets").stat().st_mode) == 0o700
    assert "secrets" in (ROOT / ".dockerignore").read_text().split()


def test_ports_are_published_on_loopback_only():
    published = [port for service in SERVICES.values() for port in service.get("ports", [])]

    assert {port.split(":")[0] for port in published} == {"127.0.0.1"}


def test_the_image_has_a_package_for_each_library_that_the_program_needs():
    """By Debian's names: libyaml-0.so.2 is in libyaml-0-2. Versions differ between releases."""
    section = subprocess.check_output(["readelf", "--dynamic", BERTH], text=True)
    needed = set(re.findall(r"NEEDED.*\[(.+)\.so", section)) - {
        "libasan",
        "libubsan",
        "libc",
        "libm",
    }
    image = (ROOT / "Dockerfile").read_text().rpartition("\nFROM ")[2]

    assert "libnng" in needed
    for library in needed:
        package = {"libz": "zlib"}.get(library, library)
        assert re.search(rf" {package}-?\d", image), library
