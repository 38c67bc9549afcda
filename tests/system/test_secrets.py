"""Tokens, keys and passwords reach no log, error, status or process list."""

import signal
import subprocess

import pytest
from clusters import Job, manifests
from credentials import TOKENS, WRONG_TOKEN, Authority, write_tokens
from processes import berth

PASSWORD = "s3cret-of-redis"
WRONG_PASSWORD = "n0t-the-s3cret"


def command_lines(*selection):
    listing = ["ps", "-ww", "-o", "args=", *map(str, selection)]
    return subprocess.run(listing, check=True, capture_output=True, text=True).stdout


def assert_silent_about(secrets, *texts):
    assert [text for text in texts for secret in secrets if secret in text] == []


def test_a_password_in_the_redis_url_is_shown_nowhere(site):
    site.start_redis("--requirepass", PASSWORD)
    address = f"127.0.0.1:{site.redis_port}"
    client = site.start_broker(redis_url=f"redis://:{PASSWORD}@{address}")
    working = site.broker
    worker = site.start_berth("worker", f"--redis=redis://default:{PASSWORD}@{address}")
    site.berth("publish", "--wait", "-", stdin=manifests(Job("a", 1)))

    locked_out = site.start_broker(redis_url=f"redis://:{WRONG_PASSWORD}@{address}").status()
    assert not locked_out.ready
    url = f"redis+sentinel://{address}/primary?sentinel_password={WRONG_PASSWORD}&db=0"
    seeker = site.start_worker(redis_url=url)
    seeker.await_log("sentinel")

    processes = [working, worker, site.broker, seeker]
    listed = command_lines("-p", ",".join(str(each.pid) for each in processes))
    assert listed.count(f"redis://*@{address}") == 3
    assert "sentinel_password=*&db=0" in listed
    logs = [each.log() for each in processes]
    told = [str(client.status()), str(locked_out)]
    assert_silent_about([PASSWORD, WRONG_PASSWORD], listed, *logs, *told)


def test_up_and_its_children_show_no_token_or_key(site):
    authority = Authority(site.folder, "ours")
    identity = authority.issue("localhost")
    tls = [*identity.flags(), authority.flag]
    listen = ["--listen=tls+tcp://127.0.0.1:0", "--advertise=localhost"]
    up = site.start_up(*listen, "--workers=1", f"--tokens={write_tokens(site.folder)}", *tls)
    site.url = site.url.replace("127.0.0.1", "localhost")

    results = [
        site.berth(*command, *tls, env={"BERTH_TOKEN": token}, expect=expect)
        for command, token, expect in [
            (["status", "-ojson"], TOKENS["admin"], 0),
            (["status"], WRONG_TOKEN, 1),
            (["quota repair"], TOKENS["read"], 1),
        ]
    ]
    up.signal(signal.SIGHUP)
    up.await_log("read 4 tokens")

    listed = command_lines("-p", up.pid, "--ppid", up.pid)
    assert " broker " in listed and " worker " in listed
    secrets = [*TOKENS.values(), WRONG_TOKEN, *identity.key.read_text().splitlines()[1:-1]]
    printed = [each.stdout + each.stderr for each in results]
    assert_silent_about(secrets, listed, up.log(), up.output(), *printed)


URL = f"redis://user:{PASSWORD}@127.0.0.1:1"


@pytest.mark.parametrize(
    ("arguments", "env"),
    [
        ([f"--redis={URL}", "worker"], {}),
        (["worker", URL], {}),
        (["worker", f"--reddis={URL}"], {}),
        (["worker", f"--redis={URL}x"], {}),
        (["status", f"--server={URL}"], {}),
        (["status"], {"BERTH_SERVER": URL.replace("redis", "tcp", 1)}),
        (["status", "--token", PASSWORD], {}),
        (["status"], {"BERTH_TOKEN": f"Bearer {PASSWORD}"}),
        (["status"], {"BERTH_TLS_KEY": f"-----BEGIN PRIVATE KEY-----\n{PASSWORD}"}),
        (["broker", "--token", PASSWORD], {}),
        (["up", "--token", PASSWORD], {}),
    ],
)
def test_a_secret_in_the_wrong_place_is_not_repeated(site, arguments, env):
    own = "tcp://127.0.0.1:0"
    nowhere = {"BERTH_REDIS": site.redis_url, "BERTH_SERVER": own, "BERTH_LISTEN": own}
    assert PASSWORD not in berth(*arguments, env=nowhere | env, expect=2).stderr
