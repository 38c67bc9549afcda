"""Who may call what, on every transport."""

import json

import contract
import pytest
from clusters import Job, manifests, snapshot
from contract import PERMISSION_DENIED, UNAUTHENTICATED, Refused, now_ms, pb
from credentials import ROLES, TOKENS, WRONG_TOKEN, write_tokens
from google.protobuf import json_format
from mcad_objects import subtree
from processes import Site, berth, until
from rest import Rest, request_for, start_http_broker
from test_forest import apply

METHODS = [method.name for method in contract.SERVICE.methods]
NEEDED = {
    "Schedule": "read",
    "ReadDecisions": "read",
    "GetInput": "read",
    "Explain": "read",
    "DescribePool": "read",
    "GetStatus": "read",
    "GetQuota": "read",
    "PublishSnapshot": "publish",
    "ReportOutcome": "publish",
    "KeepCursor": "publish",
    "KeepPart": "publish",
    "ForgetPool": "admin",
    "ApplyQuota": "admin",
    "RepairQuota": "admin",
    "Allocate": "admin",
    "Release": "admin",
    "ImportJournal": "admin",
}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("guarded")) as site:
        site.start_redis()
        site.rest = start_http_broker(site, f"--tokens={write_tokens(site.folder)}")
        site.start_worker()
        apply(site, [subtree(None, root=10)], env={"BERTH_TOKEN": TOKENS["admin"]})
        site.entry = site.connect(token=TOKENS["admin"]).decide(snapshot(Job("a", 1)))
        yield site


def a_publication(pool="east-1"):
    return {"pool": pool, "snapshot": snapshot(), "taken_at_ms": now_ms()}


def good_request(site, method):
    """The fields of a request that succeeds, as often as it is made anew."""
    if method == "ForgetPool":
        site.connect(token=TOKENS["admin"]).publish(snapshot(), "passing")
    declined = pb.Outcome(workload="ml/a", uid="uid-a", kind=pb.OUTCOME_KIND_DECLINED)
    return {
        "Schedule": {"snapshot": snapshot()},
        "PublishSnapshot": a_publication(),
        "ReportOutcome": {"sequence": site.entry.sequence, "outcomes": [declined]},
        "GetInput": {"digest": site.entry.snapshot_digest},
        "Explain": {"pool": "lab", "workload": "a"},
        "DescribePool": {"pool": "lab"},
        "KeepCursor": {"name": "place"},
        "KeepPart": {"id": "message", "number": 1, "count": 2},
        "ImportJournal": {"id": "none", "abandon": True},
        "ForgetPool": {"pool": "passing"},
        "ApplyQuota": {"withdraw": ["kueue"]},
        "Allocate": {"id": "x", "demand": pb.ForestAmounts(cpu=1)},
        "Release": {"id": "x"},
    }.get(method, {})


def code_on_nng(site, token, method, fields):
    client = site.connect(token=token)
    client.send(method, **fields)
    return client.receive_reply().code


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def code_on_http(site, token, method, body, content_type):
    headers = bearer(token) | {"Content-Type": content_type}
    status, answer = site.rest.another().call(
        "POST", f"/berth.v1.Scheduler/{method}", body, **headers
    )
    if status == 200:
        return 0
    return {
        (401, "unauthenticated"): UNAUTHENTICATED,
        (403, "permission_denied"): PERMISSION_DENIED,
    }[status, answer["code"]]


def code_in_binary(site, token, method, fields):
    body = getattr(pb, f"{method}Request")(**fields).SerializeToString()
    return code_on_http(site, token, method, body, "application/proto")


def code_in_json(site, token, method, fields):
    body = json_format.MessageToJson(getattr(pb, f"{method}Request")(**fields))
    return code_on_http(site, token, method, body, "application/json")


TRANSPORTS = [code_on_nng, code_in_binary, code_in_json]


@pytest.mark.parametrize("code_of", TRANSPORTS)
@pytest.mark.parametrize("method", METHODS)
def test_a_method_takes_its_role_and_no_less(guarded, code_of, method):
    least = ROLES.index(NEEDED[method])
    right = TOKENS[NEEDED[method]]
    expected = dict.fromkeys(["", WRONG_TOKEN, right[:-1], right + "0"], UNAUTHENTICATED)
    expected |= {TOKENS[role]: PERMISSION_DENIED for role in ROLES[:least]}
    expected |= {TOKENS[role]: 0 for role in ROLES[least:]}
    if method in ["PublishSnapshot", "ReportOutcome"]:
        expected[TOKENS["stranger"]] = PERMISSION_DENIED

    for token, code in expected.items():
        assert code_of(guarded, token, method, good_request(guarded, method)) == code


MCAD_ROUTES = [
    ("GET", "/json", None, "read", 200),
    ("POST", "/quota/alloc", json.dumps(request_for("by-rest", "root", 1)), "admin", 200),
    ("DELETE", "/quota/release/nobody", None, "admin", 404),
]


@pytest.mark.parametrize(("method", "path", "body", "role", "served"), MCAD_ROUTES)
def test_mcads_routes_take_their_role_and_no_less(guarded, method, path, body, role, served):
    least = ROLES.index(role)
    expected = {"": 401, WRONG_TOKEN: 401, TOKENS[role]: served}
    expected |= {TOKENS[lesser]: 403 for lesser in ROLES[:least]}
    for token, status in expected.items():
        assert guarded.rest.another().call(method, path, body, **bearer(token))[0] == status


@pytest.mark.parametrize(
    ("authorization", "status"),
    [("bearer {}", 200), ("Bearer  {}", 200), ("Basic {}", 401), ("{}", 401), ("Bearer", 401)],
)
def test_only_a_bearers_token_counts(guarded, authorization, status):
    header = authorization.format(TOKENS["read"])
    answered, body = guarded.rest.another().call("GET", "/json", Authorization=header)
    assert answered == status
    assert status == 200 or "Authorization: Bearer TOKEN" in body["message"]


@pytest.mark.parametrize(
    ("pool", "allowed"),
    [("east-", True), ("east-2", True), ("east", False), ("lab2", False), ("la", False)],
)
def test_pools_are_named_whole_or_by_their_start(guarded, pool, allowed):
    code = code_on_nng(guarded, TOKENS["publish"], "PublishSnapshot", a_publication(pool))
    assert code == (0 if allowed else PERMISSION_DENIED)
    pools = guarded.connect(token=TOKENS["read"]).status().pools
    assert (pool in [each.name for each in pools]) == allowed


def test_a_request_is_not_decoded_for_a_caller_who_may_not_make_it(guarded):
    client = guarded.connect()
    for token, code in [
        ("", UNAUTHENTICATED),
        (TOKENS["read"], PERMISSION_DENIED),
        (TOKENS["admin"], contract.INVALID_ARGUMENT),
    ]:
        call = pb.Call(method="ApplyQuota", request=b"\xff", token=token)
        client.send_bytes(call.SerializeToString())
        assert client.receive_reply().code == code


def test_each_token_has_idempotency_keys_of_its_own(guarded):
    def generation(role, fields):
        client = guarded.connect(token=TOKENS[role])
        return client.call("PublishSnapshot", idempotency_key="same", **fields).generation

    first = a_publication("east-keys")
    assert [generation(role, first) for role in ["publish", "admin", "publish"]] == [1, 2, 1]
    with pytest.raises(Refused) as refusal:
        generation("publish", first | {"snapshot": snapshot(quota=1)})
    assert refusal.value.code == contract.ALREADY_EXISTS


def test_each_token_has_cursors_and_parts_of_its_own(guarded):
    owner, other = (guarded.connect(token=TOKENS[name]) for name in ["publish", "stranger"])
    owner.call("KeepCursor", name="mine", cursor=pb.Cursor(sequence=7))
    owner.call("KeepPart", id="mine", number=1, count=2, content=b"a")

    assert not other.call("KeepCursor", name="mine").HasField("cursor")
    other.call("KeepCursor", name="mine", cursor=pb.Cursor(sequence=9))
    with pytest.raises(Refused, match="without part 1"):
        other.call("KeepPart", id="mine", number=2, count=2)

    assert owner.call("KeepCursor", name="mine").cursor.sequence == 7
    assert owner.call("KeepPart", id="mine", number=2, count=2, content=b"b").content == b"ab"


def test_commands_take_a_token_from_a_file_or_the_variable(guarded, tmp_path):
    def publish(*flags, **options):
        text = manifests(Job("a", 1))
        return guarded.berth(
            "publish", "--pool=east-cli", "--wait", *flags, "-", stdin=text, **options
        )

    path = tmp_path / "token"
    path.write_text(f"\ufeff# for the east\n{TOKENS['publish']}\n", newline="\r\n")
    lesser = {"BERTH_TOKEN": TOKENS["read"]}
    assert "ml/a" in publish(env={"BERTH_TOKEN": TOKENS["publish"] + "\n"}).stdout
    assert "ml/a" in publish(f"--token-file={path}", env=lesser).stdout
    assert "needs the role publish" in publish(env=lesser, expect=1).stderr
    assert "BERTH_TOKEN" in publish(expect=1).stderr
    assert "one token" in publish(f"--token-file={guarded.folder / 'tokens'}", expect=2).stderr


def start_off_loopback(site, *flags):
    """Returns what the broker says of itself."""
    flags = [f"--tokens={write_tokens(site.folder)}", "--advertise=localhost", *flags]
    site.start_redis()
    broker = site.start_berth(
        "broker", "--redis", site.redis_url, "--listen=tcp://0.0.0.0:0", *flags
    )
    site.url = broker.await_url().replace("0.0.0.0", "127.0.0.1")
    site.broker = broker
    return until(lambda: site.connect(token=TOKENS["read"]).status().brokers, "it registers")[0]


@pytest.mark.parametrize("flags", [[], ["--insecure"]])
def test_off_loopback_the_feeds_stay_shut_and_workers_do_without(site, flags):
    member = start_off_loopback(site, *flags)
    assert (member.snapshots_url, member.decisions_url) == ("", "")
    assert ("has no TLS" in site.broker.log()) == (not flags)
    assert code_on_nng(site, "", "GetStatus", {}) == UNAUTHENTICATED

    worker = site.start_worker()
    assert site.connect(token=TOKENS["publish"]).decide(snapshot(Job("a", 1))).decisions.decisions
    assert "subscribe" not in worker.log()


@pytest.mark.parametrize(
    ("flags", "without_token", "with_token"),
    [([], 404, 404), (["--mcad-routes=guarded"], 401, 200), (["--mcad-routes=open"], 200, 200)],
)
def test_off_loopback_mcads_routes_are_served_on_request(site, flags, without_token, with_token):
    start_off_loopback(site, "--http=0.0.0.0:0", *flags)
    rest = Rest(site, site.broker)
    assert rest.another().call("GET", "/json")[0] == without_token
    assert rest.another().call("GET", "/json", **bearer(TOKENS["read"]))[0] == with_token

    site.rest = rest
    assert code_in_json(site, "", "Release", {"id": "x"}) == UNAUTHENTICATED


@pytest.mark.parametrize("scheme", ["tcp", "tls+tcp"])
@pytest.mark.parametrize("feed", ["snapshots", "decisions"])
def test_tokens_do_not_open_a_feed_off_loopback(site, feed, scheme):
    flags = [f"--tokens={write_tokens(site.folder)}", f"--listen-{feed}={scheme}://0.0.0.0:0"]
    result = berth(
        "broker", "--redis", site.redis_url, "--listen=tcp://127.0.0.1:0", *flags, expect=2
    )
    assert "could subscribe" in result.stderr
