"""A bridge's flags and its file of settings, with NATS's credentials and TLS."""

import json
import secrets
import subprocess
from base64 import b32encode
from binascii import crc_hqx

import pytest
from bridge_suite import await_messages, decode_entry, encode, publication
from clusters import Job
from credentials import TOKENS, Authority, write_tokens
from nats_bus import NatsPeer, NatsServer
from processes import berth, free_port
from rest import Rest
from test_secrets import assert_silent_about, command_lines

PASSWORD = "s3cret = of # nats"
WRONG_PASSWORD = "n0t-the-s3cret"
CONNECTED = "can receive from the bus"
LEAST_PERMISSIONS = {
    "publish": ["berth.decisions.>", "berth.dead-letters", "$JS.API.>", "$JS.ACK.>"],
    "subscribe": ["_INBOX.>"],
}


def write_settings(site, text):
    path = site.folder / f"settings-{site.started}"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return f"--bus-settings={path}"


def start_bridge(site, bus_url, settings, *flags, **options):
    """Unless the test has started a broker, the bridge finds none."""
    server = getattr(site, "url", f"tcp://127.0.0.1:{free_port()}")
    addresses = [f"--bus={bus_url}", f"--server={server}"]
    return site.start_berth("bridge", *addresses, write_settings(site, settings), *flags, **options)


def test_credentials_get_a_round_trip_and_are_shown_nowhere(site):
    site.start_redis()
    site.start_broker(f"--tokens={write_tokens(site.folder)}")
    site.start_worker()
    users = [
        {"user": "berth", "password": PASSWORD, "permissions": LEAST_PERMISSIONS},
        {"user": "peer", "password": "another"},
    ]
    bus = NatsServer(site, f"authorization: {json.dumps({'users': users})}")
    peer = NatsPeer(site, bus, "berth", **{"user": "peer", "pass": "another"})

    def start(password, token):
        settings = f"\ufeff# As Notepad saves it\r\n\r\nuser = berth \r\n\tpassword={password}"
        environment = {"BERTH_TOKEN": token}
        return start_bridge(site, bus.url, settings, "--http=127.0.0.1:0", env=environment)

    locked_out = start(WRONG_PASSWORD, TOKENS["read"])
    locked_out.await_log("Authorization Violation")
    locked_out.await_log("cannot read the journal")
    bridge = start(PASSWORD, TOKENS["publish"])
    peer.send("snapshots", encode(publication(Job("a", 1), pool="elsewhere")))
    peer.send("snapshots", encode(publication(Job("a", 1))))

    (message,) = await_messages(peer.decisions, 1)
    assert decode_entry(message.body).pool == "lab"
    (letter,) = await_messages(peer.dead_letters, 1)
    assert "elsewhere" in letter.headers["berth-reason"]

    shown = [command_lines("-p", f"{bridge.pid},{locked_out.pid}"), str(letter)]
    assert shown[0].count(bus.url) == 2
    for process in [bridge, locked_out]:
        shown += [str(Rest(site, process).call("GET", path)) for path in ["/readyz", "/metrics"]]
        shown += [process.log(), process.output()]
    assert_silent_about([PASSWORD, WRONG_PASSWORD, *TOKENS.values()], *shown)


def test_a_token_and_a_list_of_servers(site):
    bus = NatsServer(site, 'authorization {token: "c2VjcmV0=="}')
    servers = f"nats://127.0.0.1:{free_port()}, {bus.url}/"
    start_bridge(site, servers, "token=c2VjcmV0==\ntls=false\n").await_log(CONNECTED)
    start_bridge(site, bus.url, "token=another\n").await_log("Authorization Violation")


def make_nkey():
    """A user's public key and seed: Ed25519, after a prefix and before a checksum, in base32."""
    seed = secrets.token_bytes(32)
    private = bytes.fromhex("302e020100300506032b657004220420") + seed  # PKCS #8
    convert = ["openssl", "pkey", "-inform", "DER", "-pubout", "-outform", "DER"]
    public = subprocess.check_output(convert, input=private)[-32:]
    return [
        b32encode(raw + crc_hqx(raw, 0).to_bytes(2, "little")).decode().rstrip("=")
        for raw in [b"\xa0" + public, b"\x95\x00" + seed]
    ]


def test_an_nkey_is_proved_by_its_seed(site):
    public, seed = make_nkey()
    bus = NatsServer(site, f"authorization {{users: [{{nkey: {public}}}]}}")
    (site.folder / "right").write_text(seed + "\n")
    (site.folder / "wrong").write_text(make_nkey()[1] + "\n")

    for name, told in [("right", CONNECTED), ("wrong", "Authorization Violation")]:
        start_bridge(site, bus.url, f"nkey={public}\nnkey_seed_file={name}").await_log(told)


def test_mutual_tls_checks_both_ends(site):
    ours, theirs = Authority(site.folder, "ours"), Authority(site.folder, "theirs")
    server = ours.issue("nats.example")
    files = f'cert_file: "{server.certificate}", key_file: "{server.key}"'
    bus = NatsServer(site, f'tls {{{files}, ca_file: "{ours.own.certificate}", verify: true}}')
    friend, stranger = ours.issue("bridge"), theirs.issue("bridge")
    good = {
        "ca_file": ours.own.certificate,
        "server_name": "nats.example",
        "cert_file": friend.certificate,
        "key_file": friend.key,
    }

    def start(**changes):
        lines = [f"{name}={value}" for name, value in (good | changes).items() if value]
        return start_bridge(site, bus.url, "\n".join(lines))

    start().await_log(CONNECTED)
    refused = [
        start(ca_file=theirs.own.certificate),
        start(ca_file=None),
        start(server_name="another.example"),
        start(server_name=None),
        start(cert_file=None, key_file=None),
        start(cert_file=stranger.certificate, key_file=stranger.key),
    ]
    for bridge in refused:
        bridge.await_log("cannot receive from the bus: connecting")
        assert CONNECTED not in bridge.log()
        bridge.kill()


def test_tls_is_not_given_up_for_a_server_without_it(site):
    bridge = start_bridge(site, NatsServer(site).url, "tls=true")
    bridge.await_log("cannot receive from the bus: connecting")
    assert CONNECTED not in bridge.log()


def refusal(*flags):
    nowhere = f"127.0.0.1:{free_port()}"
    addresses = {"BERTH_BUS": f"nats://{nowhere}", "BERTH_SERVER": f"tcp://{nowhere}"}
    message = berth("bridge", *flags, env=addresses, expect=2).stderr
    assert "s3cret" not in message
    return message


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--bus=127.0.0.1:1", "starts with nats://"),
        ("--bus=amqp://127.0.0.1:1", "starts with nats://"),
        ("--bus=nats://", "no host"),
        ("--bus=nats://127.0.0.1:1,", "no host"),
        ("--bus=nats://127.0.0.1:65536", "from 1 to 65535"),
        ("--bus=nats://user:s3cret@127.0.0.1:1", "belong in --bus-settings"),
        ("--bus=nats://127.0.0.1:1?token=s3cret", "belongs in --bus-settings"),
        ("--bus-settings=token=s3cret", "--bus-settings: cannot open the file"),
        ("--bus-settings=/", "Is a directory"),
        ("--name=a.b", "letters, digits"),
        ("--encoding=xml", "proto or json"),
        ("--http=0.0.0.0:0", "--insecure"),
    ],
)
def test_a_bad_flag_is_named(flag, cause):
    assert cause in refusal(flag)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# NATS\ruser=berth\r\npassword: s3cret\n", ":3: expected NAME=VALUE"),
        ("s3cret==\n", ":1: expected NAME=VALUE"),
        ("token=\n", ":1: expected NAME=VALUE"),
        ("tokn=s3cret".encode("utf-16"), 'no setting "tokn"'),
        ("tls=false\n\ufefftokn=s3cret", 'no setting "tokn"'),
        ("token=s3cret\0", "is not text"),
        pytest.param("#" * 2**21, "limit of 1 MiB", id="large"),
        ("pasword=s3cret", 'no setting "pasword"'),
        ("password=s3cret", "user and password go together"),
        ("tls=yes", "tls is true"),
        ("tls=false\nserver_name=nats.example", "tls is true"),
        ("ca_file=/missing/s3cret", "cannot use ca_file"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(site, text, cause):
    assert cause in refusal(write_settings(site, text))
