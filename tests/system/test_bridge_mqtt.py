"""`berth bridge` on a real mosquitto."""

from clusters import Job, snapshot, verdicts
from contract import now_ms, pb
from mqtt_bus import Mosquitto, MqttPeer
from processes import until


def test_round_trip(site, service):
    server = Mosquitto(site)
    peer = MqttPeer(site, server, "berth")
    bridge = site.start_berth("bridge", "--bus", server.url, "--server", site.url)
    bridge.await_log("can receive")
    request = pb.PublishSnapshotRequest(
        pool="lab", snapshot=snapshot(Job("a", 1)), taken_at_ms=now_ms()
    )
    peer.send("snapshots", request.SerializeToString())
    (message,) = until(lambda: peer.decisions, "a decision comes")
    assert verdicts(pb.Entry.FromString(message.body)) == {"a": "ADMIT"}
