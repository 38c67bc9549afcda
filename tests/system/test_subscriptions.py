"""A worker's connection to a broker's notices. NNG can hang if one is closed in mid-message."""

import signal
import socket
import struct
import threading
from contextlib import suppress

import pytest
from contract import PUB, now_ms, pb
from processes import PATIENCE_S, key, until


class BusyBroker:
    """Is on the list of members, and sends notices to whoever connects, as fast as it can."""

    def __init__(self, site):
        self.listener = site.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.listener.settimeout(PATIENCE_S)
        url = f"tcp://127.0.0.1:{self.listener.getsockname()[1]}"
        member = pb.Member(id="busy", role=pb.ROLE_BROKER, snapshots_url=url)
        entry = f"{now_ms() + 3_600_000} ".encode() + member.SerializeToString()
        site.redis.hset(key("members"), "busy", entry)

    def accept(self):
        """Returns a thread that lives as long as the connection."""
        sender = threading.Thread(target=self.flood, args=self.listener.accept()[:1], daemon=True)
        sender.start()
        return sender

    def flood(self, connection):
        notice = b"lab\0" + pb.SnapshotNotice(pool="lab").SerializeToString()
        with suppress(OSError), connection:
            connection.sendall(b"\0SP\0" + struct.pack(">HH", PUB, 0))
            while True:
                connection.sendall(100 * (struct.pack(">Q", len(notice)) + notice))


@pytest.fixture
def busy(site):
    site.start_redis()
    return BusyBroker(site)


def await_rounds(site, count):
    def round_count():
        return site.redis.info("commandstats").get("cmdstat_hkeys", {"calls": 0})["calls"]

    before = round_count()
    until(lambda: round_count() > before + count, "the worker has done its rounds")


def test_a_worker_stops_though_notices_are_pouring_in(site, busy):
    for _ in range(3):
        worker = site.start_worker("--lease=100ms")
        busy.accept()
        await_rounds(site, 2)
        worker.signal(signal.SIGTERM)
        assert worker.wait() == 0


def test_a_worker_stays_with_a_broker_that_is_off_the_list_for_a_moment(site, busy):
    site.start_worker("--lease=100ms")
    sender = busy.accept()
    site.redis.hdel(key("members"), "busy")
    await_rounds(site, 5)
    assert sender.is_alive()
