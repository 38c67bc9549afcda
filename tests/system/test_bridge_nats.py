"""What every bus promises, on a real nats-server."""

import pytest
from bridge_suite import BridgeSuite
from nats_bus import NatsPeer, NatsServer


class TestNats(BridgeSuite):
    size_limit = 64 << 10

    @pytest.fixture
    def bus(self, site):
        return NatsServer(site, f"max_payload: {self.size_limit}")

    @pytest.fixture
    def peer(self, site, bus):
        return NatsPeer(site, bus, "berth")
