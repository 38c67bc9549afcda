"""The file of tokens: how it may be written, and reading it again."""

import signal

import pytest
from clusters import snapshot
from contract import PERMISSION_DENIED, UNAUTHENTICATED, Refused
from credentials import TOKENS, WRONG_TOKEN, write_tokens
from processes import Site, berth, until
from test_access import a_publication, code_on_nng

SECRET = TOKENS["publish"]
LINE = f"east publish {SECRET} lab"


def reload(process, content, outcome="access: read "):
    seen = process.log().count(outcome)
    (process.stderr_path.parent / "tokens").write_bytes(content)
    process.signal(signal.SIGHUP)
    process.await_log(outcome, seen + 1)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("tokens")) as site:
        site.start_redis()
        site.start_broker(f"--tokens={write_tokens(site.folder)}")
        yield site


def publishing(site, pool="lab", token=SECRET):
    return code_on_nng(site, token, "PublishSnapshot", a_publication(pool))


ORDINARY = {
    "no newline at the end": LINE.encode(),
    "from Windows": f"\ufeff# ours\r\n\r\n{LINE}\r\n".encode(),
    "from PowerShell": f"{LINE}\r\n".encode("utf-16"),
    "two such files joined": f"\ufeffops admin {TOKENS['admin']}\n\ufeff{LINE}\n".encode(),
    "tabs and a remark": f"\teast\tPublish\t{SECRET}\tlab  # Zoë's, not other\n".encode("latin-1"),
    "commas": f"east,publish,{SECRET},west, lab,,\n".encode(),
    "quotes": f"east publish '{SECRET}' \"other pool\" lab\n".encode(),
    "a name twice": f"east publish {WRONG_TOKEN} other\n{LINE}\n".encode(),
}


@pytest.mark.parametrize("form", ORDINARY)
def test_ordinary_files_are_read(running, form):
    reload(running.broker, f"ops admin {TOKENS['admin']}".encode())
    assert publishing(running) == UNAUTHENTICATED
    reload(running.broker, ORDINARY[form])
    assert (publishing(running), publishing(running, "other")) == (0, PERMISSION_DENIED)


FAULTY = {
    "tokens: has no token": "# nobody\n",
    "tokens: is not text": f"{LINE}\0",
    "tokens: larger than": "#" * (1 << 21),
    "tokens:1: a line is NAME ROLE TOKEN": SECRET,
    "tokens:3: the second word is the role": f"\r\n\r\neast {SECRET} publish lab",
    "tokens:1: a token has 16": f"{SECRET} admin east",
    "tokens:1: a name has": f"east: admin {SECRET}",
    "tokens:1: a token to publish is followed by its pools": f"east publish {SECRET}",
    "tokens:1: only a token to publish": f"east read {SECRET} lab",
    "tokens:1: a * can only end": f"east publish {SECRET} *-gpu",
    "tokens:1: a quotation mark": f'east admin "{SECRET}',
    "tokens:2: line 1 has the same token": f"{LINE}\nops admin {SECRET}",
}


@pytest.mark.parametrize("cause", FAULTY)
def test_a_faulty_file_changes_nothing_and_is_not_quoted(running, cause):
    reload(running.broker, LINE.encode())
    reload(running.broker, FAULTY[cause].encode(), "keeping the tokens as they were")
    assert cause in running.broker.log().splitlines()[-1]
    assert SECRET not in running.broker.log()
    assert publishing(running) == 0


@pytest.mark.parametrize("command", ["broker", "up"])
def test_a_faulty_file_stops_the_start(site, command):
    (site.folder / "tokens").write_text(SECRET)
    flags = ["--listen=tcp://127.0.0.1:0", f"--tokens={site.folder / 'tokens'}"]
    result = berth(command, *flags, env={"BERTH_REDIS": site.redis_url}, expect=2)
    assert "tokens:1: a line is" in result.stderr


def test_up_passes_sighup_on_and_a_waiting_poll_ends_with_its_token(site):
    up = site.start_up("--workers=1", f"--tokens={write_tokens(site.folder)}")
    reader = site.connect(token=TOKENS["read"])
    reader.send("ReadDecisions", cursor=reader.status().end, wait_ms=30_000)
    producer = site.connect(token=SECRET)
    producer.status()

    def is_revoked():
        probe.send("GetStatus")
        return probe.receive_reply().code != 0

    probe = site.connect(token=TOKENS["read"])
    reload(up, LINE.encode())
    until(is_revoked, "the broker has read the file, and not only the worker")
    producer.decide(snapshot())
    with pytest.raises(Refused) as refusal:
        reader.receive("ReadDecisions")
    assert refusal.value.code == UNAUTHENTICATED


def test_sighup_does_not_stop_a_broker_without_tokens(site):
    client = site.start_broker()
    site.broker.signal(signal.SIGHUP)
    site.broker.await_log("no file of tokens")
    assert client.status().version
