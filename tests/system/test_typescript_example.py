"""examples/typescript: a stock generated client, on Connect over HTTP/1.1."""

import json
import select

import pytest
import yaml
from clusters import Job, manifests
from example_clients import EXAMPLES, run, start_guarded_broker, typescript
from processes import Site
from relay import Proxy
from rest import Rest

STORY = [EXAMPLES / "story/queues.yaml", EXAMPLES / "story/1-admit.yaml"]

ENCODINGS = {"proto": [], "json": ["--json"]}


class Recorder(Proxy):
    """Keeps what passes each way, in lower case."""

    sent = received = b""

    def serve(self, client, server):
        while True:
            source, *_ = select.select([client, server], [], [])[0]
            data = source.recv(1 << 16)
            if not data:
                return
            if source is client:
                self.sent += data.lower()
                server.sendall(data)
            else:
                self.received += data.lower()
                client.sendall(data)


def start_service(site):
    site.start_redis()
    site.credentials = start_guarded_broker(site, "--http=127.0.0.1:0")
    site.http = Rest(site, site.broker)


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("typescript")) as site:
        start_service(site)
        site.start_worker()
        yield site


def publish(site, pool, *arguments, url=None, env=None, expect=0):
    argv = [*typescript(), "--url", url or site.http.url, "--pool", pool, *arguments]
    return run(argv, site.credentials if env is None else env, expect)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_it_publishes_manifests_and_prints_the_answer(guarded, pool, encoding, tmp_path):
    # Enough of them that the answer is worth compressing.
    waiting = [Job(f"job-{number}", 9) for number in range(40)]
    (tmp_path / "many.json").write_text(manifests(Job("small", 1), *waiting))
    wire = Recorder(guarded, guarded.http.port)

    arguments = [*ENCODINGS[encoding], tmp_path / "many.json"]
    output = publish(guarded, pool, *arguments, url=f"http://127.0.0.1:{wire.port}").stdout

    assert "ADMIT ml/small: " in output
    assert output.count("WAIT ml/job-") == len(waiting)
    assert b"connect-timeout-ms: 10000" in wire.sent
    for each_way in (wire.sent, wire.received):
        assert f"content-type: application/{encoding}".encode() in each_way
        assert b"content-encoding: gzip" in each_way


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_error_keeps_its_code_and_message(guarded, pool, encoding, tmp_path):
    broken = tmp_path / "broken.yaml"
    broken.write_text(STORY[1].read_text().replace("count: 3", "count: three"))

    error = publish(guarded, pool, *ENCODINGS[encoding], broken, expect=1).stderr

    assert error.startswith("InvalidArgument: ")
    assert "spec.podSets[0].count" in error


def test_the_token_is_checked(guarded, pool):
    assert publish(guarded, pool, *STORY, env={}, expect=1).stderr.startswith("Unauthenticated: ")
    assert publish(guarded, "other", *STORY, expect=1).stderr.startswith("PermissionDenied: ")


def test_with_no_worker_it_gives_up_at_its_timeout(site, pool):
    start_service(site)

    error = publish(site, pool, "--timeout-ms=500", *STORY, expect=1).stderr

    assert error.startswith("DeadlineExceeded: ")


@pytest.mark.parametrize("order", [1, -1], ids=["json-first", "yaml-first"])
def test_it_joins_files_of_both_formats_as_windows_saves_them(guarded, pool, order, tmp_path):
    queues = list(yaml.safe_load_all(STORY[0].read_text()))
    texts = {
        "queues.json": json.dumps({"apiVersion": "v1", "kind": "List", "items": queues}, indent=2),
        "workloads.yaml": STORY[1].read_text(),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text.rstrip(), encoding="utf-8-sig", newline="\r\n")

    output = publish(guarded, pool, *[tmp_path / name for name in texts][::order]).stdout

    assert "ADMIT research/" in output
