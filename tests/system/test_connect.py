"""The service's methods over HTTP, by the Connect protocol."""

import gzip
import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from contract import Refused, now_ms, pb
from google.protobuf import json_format
from processes import PATIENCE_S, Site, berth
from rest import start_http_broker

STORY = Path(__file__).resolve().parents[2] / "examples/story"
FILES = [STORY / "queues.yaml", STORY / "3-reclaim.yaml"]
MANIFESTS = "\n---\n".join(file.read_text() for file in FILES)
METHODS = [method.name for method in pb.Call.DESCRIPTOR.file.services_by_name["Scheduler"].methods]
JSON = {"Content-Type": "application/json"}
PROTO = {"Content-Type": "application/proto"}


@pytest.fixture(scope="module")
def listener(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("connect")) as site:
        site.start_redis()
        rest = start_http_broker(site)
        site.start_worker()
        yield rest


@pytest.fixture
def rest(listener):
    return listener.another()


def post(rest, method, body, headers):
    return rest.call("POST", f"/berth.v1.Scheduler/{method}", body, **headers)


def ask(rest, method, headers=None, **fields):
    return post(rest, method, json.dumps(fields), JSON | (headers or {}))


def publish(rest, pool, headers=None, taken_at_ms=None):
    return ask(
        rest,
        "PublishSnapshot",
        headers,
        pool=pool,
        manifests=MANIFESTS,
        takenAtMs=taken_at_ms or now_ms(),
    )


@pytest.mark.parametrize("method", METHODS)
def test_every_method_answers_as_it_does_on_the_bus(rest, method):
    kind = getattr(pb, f"{method}Response")
    binary_status, binary = post(rest, method, b"", PROTO)
    text_status, text = post(rest, method, "{}", JSON)
    try:
        rest.site.connect().call(method)
    except Refused as refusal:
        assert binary_status == text_status >= 400
        assert binary["message"] == text["message"] == refusal.message
    else:
        assert binary_status == text_status == 200
        given = [field.name for field, _ in kind.FromString(binary).ListFields()]
        assert [
            field.name for field, _ in json_format.ParseDict(text, kind()).ListFields()
        ] == given


def test_manifests_are_decided_as_the_command_decides_them(rest):
    now = ["--now", "2030-01-01T00:00:00Z"]
    expected = json.loads(berth("schedule", "-o", "json", *now, *FILES).stdout)
    answer = ask(rest, "Schedule", manifests=MANIFESTS, nowMs="1893456000000")
    assert answer == (200, {"decisions": expected})


def test_manifests_may_have_a_byte_order_mark_and_windows_line_ends(rest):
    saved = "\ufeff" + MANIFESTS.replace("\n", "\r\n")
    assert ask(rest, "Schedule", manifests=saved, nowMs=1) == ask(
        rest, "Schedule", manifests=MANIFESTS, nowMs=1
    )


def test_published_manifests_make_the_snapshot_that_the_command_makes(rest, pool):
    status, receipt = publish(rest, pool)
    assert status == 200
    sent = rest.site.berth("publish", "--pool", f"{pool}-2", "-o", "json", *FILES)
    assert receipt["snapshotDigest"] == json.loads(sent.stdout)["snapshotDigest"]

    cursor, entries = receipt["cursor"], []
    for _ in range(10):
        _, page = ask(rest, "ReadDecisions", pool=pool, cursor=cursor, waitMs=3000)
        if entries := page.get("entries"):
            break
        cursor = page["cursor"]
    assert entries[0]["decisions"]["decisions"][0]["workload"] == "serving/launch"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "no snapshot and no manifests"),
        ({"snapshot": {}, "manifests": "{}"}, "both"),
        ({"manifests": "kind: Pod\nspec: [\n"}, "manifests:3"),
        ({"manifest": "{}"}, 'no field "manifest"'),
        ({"nowMs": "soon"}, "nowMs: expected a whole number"),
    ],
)
def test_a_bad_request_is_told_why(rest, fields, words):
    status, failure = ask(rest, "Schedule", **fields)
    assert (status, failure["code"]) == (400, "invalid_argument")
    assert words in failure["message"]


@pytest.mark.parametrize(
    ("method", "body", "headers", "status", "code"),
    [
        ("Nothing", "{}", JSON, 404, "unimplemented"),
        ("", "{}", JSON, 404, "unimplemented"),
        ("GetStatus", "{}", {}, 415, "unimplemented"),
        ("GetStatus", "{}", {"Content-Type": "text/plain"}, 415, "unimplemented"),
        ("GetStatus", "", {"Content-Type": "application/grpc"}, 415, "unimplemented"),
        ("GetStatus", "{", JSON, 400, "invalid_argument"),
        ("GetStatus", b"\xff", PROTO, 400, "invalid_argument"),
        ("GetStatus", "{}", JSON | {"Connect-Protocol-Version": "2"}, 400, "invalid_argument"),
        ("GetStatus", "{}", JSON | {"Connect-Timeout-Ms": "1s"}, 400, "invalid_argument"),
        ("GetStatus", "{}", JSON | {"Connect-Timeout-Ms": "1" * 11}, 400, "invalid_argument"),
        ("GetStatus", "{}", JSON | {"Connect-Timeout-Ms": "0"}, 504, "deadline_exceeded"),
        ("GetStatus", "{}", JSON | {"Content-Encoding": "zstd"}, 501, "unimplemented"),
        ("ForgetPool", '{"pool": "none"}', JSON, 404, "not_found"),
    ],
)
def test_failures_have_the_protocols_form(rest, method, body, headers, status, code):
    answered, failure = post(rest, method, body, headers)
    assert (answered, failure["code"], sorted(failure)) == (status, code, ["code", "message"])


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ("", JSON),
        ("{}", {"Content-Type": "Application/JSON; charset=utf-8"}),
        ("{}", JSON | {"Connect-Protocol-Version": "1", "Connect-Timeout-Ms": "9" * 10}),
        ("{}", JSON | {"Content-Encoding": "identity"}),
        (b"", JSON | {"Content-Encoding": "gzip"}),
    ],
)
def test_what_clients_send_is_taken(rest, body, headers):
    status, answer = post(rest, "GetStatus", body, headers)
    assert (status, answer["ready"]) == (200, True)


@pytest.mark.parametrize(
    ("accepted", "is_packed"),
    [("gzip", True), ("br, GZIP;q=0.5", True), ("gzip;q=0", False), ("br", False)],
)
def test_gzip_goes_both_ways(rest, accepted, is_packed):
    pod_set = {"name": "main", "count": 1, "template": {"spec": {"containers": [{"name": "c"}]}}}
    waiting = [
        {
            "apiVersion": "kueue.x-k8s.io/v1beta2",
            "kind": "Workload",
            "metadata": {"name": f"job-{number}", "namespace": "research"},
            "spec": {"queueName": "none", "podSets": [pod_set]},
        }
        for number in range(20)
    ]
    fields = {"manifests": "\n---\n".join([MANIFESTS, *map(json.dumps, waiting)]), "nowMs": 1}
    headers = JSON | {"Content-Encoding": "gzip", "Accept-Encoding": accepted}
    body = gzip.compress(json.dumps(fields).encode())
    rest.connection.request("POST", "/berth.v1.Scheduler/Schedule", body, headers)

    answer = rest.connection.getresponse()
    content = gzip.decompress(answer.read()) if is_packed else answer.read()
    assert answer.getheader("Content-Encoding") == ("gzip" if is_packed else None)
    assert ask(rest, "Schedule", **fields) == (200, json.loads(content))


def test_a_body_is_limited_after_it_is_decompressed(rest):
    body = gzip.compress(bytes(64 * 2**20 + 1), compresslevel=1)
    status, failure = post(rest, "GetStatus", body, PROTO | {"Content-Encoding": "gzip"})
    assert (status, failure["code"]) == (413, "resource_exhausted")


def test_a_repeat_with_the_same_key_counts_once(rest, pool):
    key, taken_at_ms = {"Idempotency-Key": pool}, now_ms()
    first = publish(rest, pool, key, taken_at_ms)
    assert (first[0], first[1]["generation"]) == (200, "1")
    assert publish(rest, pool, key, taken_at_ms) == first
    assert publish(rest, pool)[1]["generation"] == "2"


def test_a_long_poll_ends_before_its_timeout_or_with_an_entry(site):
    site.start_redis()
    rest = start_http_broker(site)
    site.start_worker()
    status, page = ask(rest, "ReadDecisions", {"Connect-Timeout-Ms": "1100"}, waitMs=30000)
    assert (status, "entries" in page) == (200, False)

    with ThreadPoolExecutor(1) as background:
        poll = background.submit(ask, rest.another(), "ReadDecisions", waitMs=20000)
        publish(rest, "lab")
        assert poll.result()[1]["entries"][0]["pool"] == "lab"


def test_a_call_that_hangs_is_answered_at_its_timeout(site):
    site.start_redis()
    rest = start_http_broker(site)
    site.redis_server.signal(signal.SIGSTOP)
    status, failure = ask(rest, "GetQuota", {"Connect-Timeout-Ms": "50"})
    assert (status, failure["code"]) == (504, "deadline_exceeded")
    site.redis_server.signal(signal.SIGCONT)
    assert ask(rest, "GetQuota")[0] == 200


def test_the_commands_in_the_manual_work(rest):
    root = STORY.parents[1]
    script = (root / "docs/http.md").read_text().split("```sh\n")[1].split("```")[0]
    script = script.split("\n", 1)[1].replace("127.0.0.1:7480", f"127.0.0.1:{rest.port}")
    printed = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=root,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=True,
    ).stdout
    status, decided, receipt, page = map(json.loads, printed.splitlines())
    assert status["ready"]
    assert decided["decisions"]["decisions"][0]["verdict"] == "VERDICT_PREEMPT"
    assert receipt["generation"] == "1"
    assert page["cursor"]
