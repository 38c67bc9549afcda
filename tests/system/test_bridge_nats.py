"""`berth bridge` on a real nats-server."""

from clusters import Job, snapshot, verdicts
from contract import now_ms, pb
from nats_bus import NatsPeer, NatsServer
from processes import until


def test_round_trip(site, service):
    server = NatsServer(site)
    peer = NatsPeer(site, server, "berth")
    site.start_berth("bridge", "--bus", server.url, "--server", site.url)
    request = pb.PublishSnapshotRequest(
        pool="lab", snapshot=snapshot(Job("a", 1)), taken_at_ms=now_ms()
    )
    peer.send("snapshots", request.SerializeToString())
    (message,) = until(lambda: peer.decisions, "a decision comes")
    assert verdicts(pb.Entry.FromString(message.body)) == {"a": "ADMIT"}
