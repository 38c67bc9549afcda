"""MCAD's forest in Redis: over REST, by RPC, and from the command line."""

import csv
import json
import random
from concurrent.futures import ThreadPoolExecutor

import contract
import pytest
from contract import Refused, pb
from installation import Installation
from mcad_objects import PREEMPTING, subtree, wrapper
from processes import Site, key
from program import ROOT
from records import alter, findings
from relay import Relay
from rest import request_for, start_http_broker

TREE = [subtree(None, root=10), subtree("root", hard=["cap"], a=4, b=4, cap=2, default=0)]
EXAMPLE = ROOT / "examples" / "mcad"


def listed(objects):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})


def quota(site, verb, *arguments, **options):
    return site.berth(f"quota {verb}", *arguments, **options)


def apply(site, objects, **options):
    return quota(site, "apply", "-", stdin=listed(objects), **options)


def start_forest(site, **options):
    rest = start_http_broker(site, **options)
    apply(site, TREE)
    return rest


@pytest.fixture
def rest(site):
    site.start_redis()
    return start_forest(site)


@pytest.fixture(scope="module")
def untouched(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("forest")) as site:
        site.start_redis()
        yield start_forest(site)
        assert len(site.connect().journal()) == 1, "only the declaration"


def seated(rest):
    """The cores that are charged to each node."""
    [root] = rest.call("GET", "/json")[1]
    nodes = [root, *root["children"]]
    cores = {node["name"]: int(node["allocation"][1:].split()[0]) // 1000 for node in nodes}
    return {name: amount for name, amount in cores.items() if amount}


def allocate(client, name, cores, leaf="a", **fields):
    labels = [pb.Label(key="t", value=leaf)]
    demand = pb.ForestAmounts(cpu=cores * 1000)
    return client.call("Allocate", id=name, labels=labels, demand=demand, **fields)


def test_replay_finds_grants_and_victims(site, rest):
    client = site.connect()
    allocate(client, "borrower", 8, preemptable=True)
    assert allocate(client, "owner", 4, leaf="b").victims == ["borrower"]
    client.call("Release", id="owner")

    def selected(*flags):
        lines = site.berth("replay", "-o", "json", *flags).stdout.splitlines()
        return [int(json.loads(line)["sequence"]) for line in lines]

    assert selected("--workload=borrower") == [2, 3]
    assert selected("--workload=owner") == [3, 4]
    assert selected("--verdict=evict") == selected("--queue=b") == [3]
    assert selected("--verdict=admit") == [2]
    assert selected("--workload=owner", "--verdict=evict") == []

    rows = csv.DictReader(site.berth("replay", "-o", "csv").stdout.splitlines())
    assert [(row["workload"], row["queue"], row["verdict"], row["preemptor"]) for row in rows] == [
        ("borrower", "a", "ADMIT", ""),
        ("owner", "b", "PREEMPT", ""),
        ("borrower", "", "EVICT", "owner"),
    ]


def test_the_rest_protocol(rest):
    request = request_for("NAMESPACE_ns_AWNAME_x", "a", 8, priority=-3)
    request["groups"].append({"groupcontext": "app", "groupid": "b"})
    status, grant = rest.post(request | {"unknown": [1]})
    assert grant.pop("dateCreated")
    assert (status, grant) == (200, request | {"preemptedIds": []})
    assert seated(rest) == {"root": 8}

    assert rest.post(request_for("y", "a", 5, priority=-3)) == (
        409,
        {
            "reason": "InsufficientQuota",
            "message": "Failed to allocate quota on quota designation 't'",
        },
    )
    assert rest.allocate("a b/c?d", "b", 4) == ["NAMESPACE_ns_AWNAME_x"]
    assert rest.post({"id": "unlabelled", "groups": None, "demand": [1000, 0]})[0] == 200
    assert seated(rest) == {"root": 5, "b": 4}
    assert not rest.release("NAMESPACE_ns_AWNAME_x")
    assert rest.release("a%20b/c?d")
    assert not rest.release("a%20b/c?d")


def test_the_trees_are_served_in_the_units_of_a_demand(site, rest):
    amounts = {"cpu": "1500m", "memory": "1Gi", "nvidia.com/gpu": 2}
    apply(site, [subtree(None, top=amounts), subtree("top", hard=["x"], x=amounts)])
    assert rest.allocate("over", "x", 0, demand=[0, 1074]) is None
    assert rest.allocate("within", "x", 0, demand=[500, 1073, 1]) == []

    vectors = {"quota": "[1500 1073 2]", "allocation": "[500 1073 1]"}
    leaf = {"name": "x", "parent": "top", **vectors, "hard": True, "children": []}
    root = {"name": "top", "parent": "", **vectors, "hard": False, "children": [leaf]}
    assert rest.call("GET", "/json") == (200, [root])


GOOD = request_for("x", "a", 1)
BAD_BODIES = {
    "nothing": (b"", "the body"),
    "cut short": (b'{"id": "x"', "the body"),
    "two values": (b"{} {}", "the body"),
    "nested without end": (b"[" * 60_000, "the body"),
    "a key twice": (b'{"id": "x", "id": "y", "demand": [0, 0]}', "id"),
    "not UTF-8": (b'{"id": "\xff", "demand": [0, 0]}', "UTF-8"),
    "a list": ([], "a JSON object"),
    "no id": (GOOD | {"id": None}, "id:"),
    "an empty id": (GOOD | {"id": ""}, "id:"),
    "a long id": (GOOD | {"id": "x" * 1025}, "id:"),
    "a NUL in the id": (GOOD | {"id": "x\0y"}, "NUL"),
    "a number for an id": (GOOD | {"id": 5}, "id:"),
    "groups as a map": (GOOD | {"groups": {"t": "a"}}, "groups:"),
    "half a group": (GOOD | {"groups": [{"groupcontext": "t"}]}, "groupid:"),
    "a tree twice": (GOOD | {"groups": GOOD["groups"] * 2}, "twice"),
    "no demand": (GOOD | {"demand": None}, "demand:"),
    "a short demand": (GOOD | {"demand": [1]}, "demand:"),
    "a long demand": (GOOD | {"demand": [1, 0, 0, 0]}, "demand:"),
    "a negative demand": (GOOD | {"demand": [-1, 0]}, "demand:"),
    "a fraction": (GOOD | {"demand": [1.5, 0]}, "demand:"),
    "a quoted number": (GOOD | {"demand": ["1", 0]}, "demand:"),
    "too many megabytes": (GOOD | {"demand": [1, 2**60]}, "demand:"),
    "too high a priority": (GOOD | {"priority": 2**31}, "priority:"),
    "a word for a boolean": (GOOD | {"preemptable": "true"}, "preemptable:"),
}


@pytest.mark.parametrize(("body", "words"), BAD_BODIES.values(), ids=BAD_BODIES)
def test_a_bad_body_gets_400(untouched, body, words):
    text = body if isinstance(body, bytes) else json.dumps(body)
    status, answer = untouched.call("POST", "/quota/alloc", text)
    assert (status, answer["code"]) == (400, "invalid_argument")
    assert words in answer["message"]


@pytest.mark.parametrize("name", ["", "x%", "x%zz", "x%00", "%ff"])
def test_a_bad_id_in_the_path_gets_400(untouched, name):
    assert untouched.call("DELETE", f"/quota/release/{name}")[0] == 400


def test_what_changes_nothing_is_not_journalled(untouched):
    assert untouched.allocate("x", "cap", 3) is None
    assert not untouched.release("x")
    apply(untouched.site, TREE[::-1])
    assert "hangs under" in apply(untouched.site, [*TREE, subtree("lost", x=1)], expect=2).stderr
    assert len(untouched.site.connect().journal()) == 1


def test_consumers_keep_their_seats_when_the_quota_changes(site, rest):
    for name, leaf, cores in [("own", "a", 4), ("borrower", "a", 3), ("orphan", "b", 2)]:
        assert rest.allocate(name, leaf, cores, preemptable=False) == []

    apply(site, [subtree(None, root=5), subtree("root", a=1)])
    assert seated(rest) == {"root": 9, "a": 4}
    assert rest.allocate("new", "a", 0) is None
    assert rest.release("own")
    assert rest.allocate("new", "a", 0) == []


def test_each_systems_declaration_is_its_own(site, rest):
    def declared():
        shown = json.loads(quota(site, "show", "-o", "json").stdout)
        return bool(shown.get("queues")), bool(shown.get("forest"))

    kueue = ROOT / "examples" / "story" / "queues.yaml"
    quota(site, "apply", kueue, "-", stdin=listed([subtree("lost", x=1)]), expect=2)
    assert declared() == (False, True)
    quota(site, "apply", kueue)
    apply(site, [subtree(None, root=1)])
    assert declared() == (True, True)
    assert "root of t" in quota(site, "show").stdout

    site.connect().call("ApplyQuota", withdraw=["mcad"])
    assert declared() == (True, False)
    assert rest.post(GOOD)[1]["message"] == "no quota tree is declared"


def test_a_repeated_call_gets_the_first_answer_from_any_broker(site, rest):
    first, second = site.connect(), site.start_broker()
    allocate(first, "borrower", 8, preemptable=True)
    granted = allocate(first, "owner", 4, "b", idempotency_key="k1")
    assert granted.victims == ["borrower"]
    assert allocate(second, "owner", 4, "b", idempotency_key="k1") == granted
    assert allocate(second, "owner", 4, "b").reason == "ConsumerExists"

    assert first.call("Release", id="owner", idempotency_key="k2").released
    assert allocate(second, "owner", 4, "b", idempotency_key="k1") == granted
    assert seated(rest) == {}, "the late repeat has taken nothing"
    allocate(first, "owner", 1)
    assert second.call("Release", id="owner", idempotency_key="k2").released
    assert seated(rest) == {"root": 1, "a": 1}

    with pytest.raises(Refused) as refusal:
        allocate(second, "other", 1, idempotency_key="k1")
    assert refusal.value.code == contract.ALREADY_EXISTS


def through_relay(site):
    """Another broker, whose commits pass the relay."""
    relay = Relay(site, marker=key("call:").encode())
    return relay, start_http_broker(site, redis_url=relay.url)


def test_a_lost_reply_from_redis_changes_nothing(site, rest):
    relay, distant = through_relay(site)
    rest.allocate("borrower", "a", 8)
    relay.replies_to_lose = 1

    assert distant.allocate("owner", "b", 4) == ["borrower"]
    assert (relay.commits, len(site.connect().journal())) == (2, 3)


@pytest.mark.parametrize(("cores", "outcome"), [(1, []), (2, None)], ids=["fits", "is too late"])
def test_a_call_that_is_overtaken_is_decided_again(site, rest, cores, outcome):
    relay, distant = through_relay(site)
    relay.commits_may_pass.clear()
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(distant.allocate, "slow", "cap", cores)
        assert relay.commit_arrived.wait(30)
        assert rest.allocate("quick", "cap", 1) == []
        relay.commits_may_pass.set()
        assert slow.result() == outcome
    assert seated(rest)["cap"] == (2 if outcome == [] else 1)


def test_a_full_redis_refuses_the_commit_whole(site, rest):
    site.redis.config_set("maxmemory", 1)
    assert rest.post(GOOD)[0] not in (200, 409)
    site.redis.config_set("maxmemory", 0)
    assert rest.allocate("x", "a", 1) == []


def crowd(site, rest, work):
    """The results of eight clients at once, four on each of two brokers."""
    other = start_http_broker(site)
    clients = [broker.another() for broker in (rest, other) for _ in range(4)]
    with ThreadPoolExecutor(len(clients)) as threads:
        return list(threads.map(work, range(len(clients)), clients))


def test_contention_is_no_refusal(site, rest):
    apply(site, [subtree(None, root=100), subtree("root", a=10)])

    def work(number, client):
        return sum(client.allocate(f"{number}-{i}", "a", 1) == [] for i in range(15))

    assert sum(crowd(site, rest, work)) == 100


def test_concurrent_clients_of_two_brokers_never_pass_a_limit(site, rest):
    def work(number, client):
        draw = random.Random(number)
        granted = {}
        for step in range(40):
            name, leaf = f"{number}-{step}", draw.choice(["a", "b", "cap"])
            victims = client.allocate(name, leaf, draw.randint(1, 3), priority=draw.randint(0, 3))
            if victims is not None:
                granted[name] = victims
            if granted and draw.random() < 0.4:
                client.release(next(reversed(granted)))
        return granted

    told = {name: v for granted in crowd(site, rest, work) for name, v in granted.items()}
    entries = site.connect().journal()[1:]
    holding, journalled = {}, {}
    for entry in entries:
        holding.pop(entry.forest.release.id, None)
        if entry.forest.HasField("allocate"):
            request, victims = entry.forest.allocate, entry.forest.allocate_response.victims
            journalled[request.id] = victims
            for victim in victims:
                del holding[victim]
            holding[request.id] = (request.labels[0].value, request.demand.cpu // 1000)
        assert sum(cores for _, cores in holding.values()) <= 10
        assert sum(cores for leaf, cores in holding.values() if leaf == "cap") <= 2

    assert journalled == told
    assert any(told.values())
    assert len({entry.worker for entry in entries}) == 2
    assert seated(rest).get("root", 0) == sum(cores for _, cores in holding.values())
    assert "verified" in site.berth("replay", "--verify").stdout


def test_the_commands_and_the_journal_tell_the_story(site, rest):
    quota(site, "apply", EXAMPLE / "trees.yaml")
    borrowed = quota(site, "alloc", "--preemptable", EXAMPLE / "sweep.yaml").stdout
    assert "6 nvidia.com/gpu in team/research (borrowing from company)" in borrowed
    taken_back = json.loads(quota(site, "alloc", "-o", "json", EXAMPLE / "serve.yaml").stdout)
    assert taken_back["allocateResponse"]["victims"] == ["NAMESPACE_ml_AWNAME_sweep"]
    assert quota(site, "release", "NAMESPACE_ml_AWNAME_sweep").stdout.endswith("held no quota\n")
    assert "needs 6 nvidia.com/gpu, 4 free" in quota(site, "alloc", EXAMPLE / "sweep.yaml").stdout
    assert quota(site, "release", "ml/serve").stdout.endswith("is released\n")
    assert "no pending" in quota(site, "alloc", EXAMPLE / "trees.yaml", expect=2).stderr

    history = site.berth("replay").stdout
    assert borrowed in history
    assert "NAMESPACE_ml_AWNAME_sweep is preempted" in history
    assert site.berth("watch", "--after=0", "--count=6").stdout == history


def test_what_runs_already_is_seated_first_and_with_no_check(site, rest):
    objects = [wrapper("new", "b", 1, priority=9), wrapper("old", "cap", 10, running=True)]
    lines = quota(site, "alloc", "-", stdin=listed(objects)).stdout.splitlines()
    assert [line.split()[1] for line in lines[:2]] == ["holds", "is"]
    assert seated(rest) == {"root": 10, "cap": 10}


def test_the_library_works_on_a_broker_as_on_a_forest_of_its_own(site, rest, tmp_path):
    quota(site, "apply", EXAMPLE / "trees.yaml")
    installed = Installation(tmp_path / "installed")
    names = ["ml/sweep", "ml/serve", "ml/sweep"]
    for place in ["local", rest.url]:
        assert installed.run_example("fits", place, EXAMPLE, *names) == (
            "ml/sweep: fits\n"
            "ml/serve: fits\n"
            "  stop ml/sweep\n"
            "ml/sweep: Failed to allocate quota on quota designation 'team'\n"
        )


def spare_the_victim(entry):
    del entry.forest.allocate_response.victims[:]


def shrink_the_demand(entry):
    entry.forest.allocate.demand.cpu -= 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [(spare_the_victim, "the answer to its call"), (shrink_the_demand, "the forest that it left")],
)
def test_replay_finds_an_altered_entry_and_resumes_at_a_checkpoint(site, rest, change, cause):
    for number in range(48):
        rest.allocate(f"x{number}", "a", 1)
        rest.release(f"x{number}")
    rest.allocate("borrower", "a", 8)
    assert rest.allocate("owner", "b", 4) == ["borrower"]
    for name in "xyz":
        rest.allocate(name, "a", 1)
    assert "102 entries verified" in site.berth("replay", "--verify").stdout

    alter(site, 99, change)
    altered, unchecked = findings(site)
    assert (altered[:2], unchecked[:2]) == ((99, "DAMAGED"), (100, "DAMAGED"))
    assert cause in altered[2]
    assert "cannot be checked" in unchecked[2]


def test_appwrappers_in_a_pool_are_held_until_the_snapshot_shows_the_outcome(site, rest, tmp_path):
    site.start_worker()
    quota(site, "apply", ROOT / "examples" / "story" / "queues.yaml")  # which must not matter
    (tmp_path / "policy.yaml").write_text(PREEMPTING)

    def decide(*wrappers):
        flags = ["--pool=lab", "--wait", "-o", "json", "--config", tmp_path / "policy.yaml", "-"]
        answer = site.berth("publish", *flags, stdin=listed([*TREE, *wrappers])).stdout
        return {d["workload"][3:]: d["reason"] for d in json.loads(answer).get("decisions", [])}

    borrower, running = wrapper("borrower", "a", 8), wrapper("borrower", "a", 8, running=True)
    owner, rival = wrapper("owner", "b", 4, second=9), wrapper("rival", "default", 7)
    assert decide(borrower) == {"borrower": "Borrowing"}
    assert decide(borrower, owner) == {"borrower": "Held", "owner": "InsufficientQuota"}
    assert decide(owner) == {"owner": "InsufficientQuota"}
    assert decide(running, owner) == {"owner": "NeedsVictims"}
    assert decide(running, owner, rival) == {"owner": "Held", "rival": "InsufficientQuota"}
    assert decide(owner, rival) == {"owner": "WithinQuota", "rival": "InsufficientQuota"}

    client = site.connect()
    failure = pb.Outcome(workload="ns/owner", uid="uid-owner", kind=pb.OUTCOME_KIND_FAILED)
    client.call("ReportOutcome", sequence=client.status().end.sequence, outcomes=[failure])
    assert decide(owner, rival) == {"owner": "StartFailed", "rival": "Borrowing"}
    assert seated(rest) == {}, "a pool's AppWrappers take nothing of the shared forest"
    assert "verified" in site.berth("replay", "--verify").stdout


def test_a_forest_at_its_limit_takes_no_more_and_still_releases(broker):
    def padded_to(size):
        nodes = [pb.ForestNode(tree="t", name=name, parent="root") for name in ("a", "x" * size)]
        return pb.Snapshot(dialect="mcad", forest=[pb.ForestNode(tree="t", name="root"), *nodes])

    with pytest.raises(Refused, match="limit of 8 MiB"):
        broker.call("ApplyQuota", declaration=padded_to(2**23))
    broker.call("ApplyQuota", declaration=padded_to(2**23 - 1500))
    first, second = "1" * 1000, "2" * 1000
    assert allocate(broker, first, 0).fits

    with pytest.raises(Refused, match="limit of 8 MiB") as caught:
        allocate(broker, second, 0)
    assert caught.value.code == contract.RESOURCE_EXHAUSTED
    assert broker.call("Release", id=first).released
    assert allocate(broker, second, 0).fits
