"""Bridges that are given a bus's own settings."""

from bridge_suite import await_messages, decode_entry, encode, publication
from clusters import Job, verdicts


def start_bridge_with(site, url, settings, name="berth"):
    path = site.folder / f"settings-{site.started}"
    path.write_text("".join(f"{setting}={value}\n" for setting, value in settings.items()))
    addresses = ["--bus", url, "--server", site.url, "--name", name]
    return site.start_berth("bridge", *addresses, "--bus-settings", path)


def assert_round_trip(bridge, peer):
    bridge.await_log("can receive from the bus")
    peer.send("snapshots", encode(publication(Job("a", 1))))
    (message,) = await_messages(peer.decisions, 1)
    assert verdicts(decode_entry(message.body)) == {"a": "ADMIT"}


def assert_kept_out(bridge, reason):
    """It says why, in both directions, and goes on trying."""
    bridge.await_log("cannot receive from the bus")
    bridge.await_log("cannot send decisions")
    bridge.await_log(reason)
    assert bridge.popen.poll() is None
    bridge.stop()
    assert "can receive" not in bridge.log() and "can send" not in bridge.log()
