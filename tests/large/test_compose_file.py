"""The checks of docker-compose.yml that need a download: Compose itself, and Kafka."""

import json
import subprocess

import pytest
from compose_stack import Stack
from downloads import conda_programs
from kafka_bus import KafkaPeer
from kafka_server import KafkaServer
from processes import Site
from program import ROOT


@pytest.mark.parametrize("bus", [None, "nats", "kafka", "mqtt"])
def test_each_profile_adds_its_bus_and_bridge_and_all_have_health_checks(bus):
    compose = conda_programs("docker-compose=5.5.1") / "docker-compose"
    profile = [f"--profile={bus}"] if bus else []
    text = subprocess.check_output([compose, *profile, "config", "--format=json"], cwd=ROOT)
    services = json.loads(text)["services"]

    added = {bus, f"{bus}-bridge"} if bus else set()
    assert set(services) == {"redis", "broker", "worker"} | added
    assert all(service["healthcheck"]["test"] for service in services.values())
    on_ledger = {name for name, service in services.items() if "ledger" in service["networks"]}
    assert on_ledger == {"redis", "broker", "worker"}


def test_the_bridge_of_the_kafka_profile_makes_a_round_trip(tmp_path):
    with Site(tmp_path) as site:
        stack = Stack(site)
        stack.start_redis()
        stack.start_berth("broker")
        stack.start_berth("worker")
        server = KafkaServer(site)
        stack.check_bridge(site, "kafka", server, KafkaPeer(site, server, "berth"))
