import json
import random
from pathlib import Path

import contract
import pytest
from clusters import GPU, under_berth_too, verdicts
from contract import Refused, now_ms, pb
from processes import PATIENCE_S, key, until
from relay import Relay
from shared_clusters import (
    LOWER_PRIORITY,
    Node,
    Work,
    admissions,
    await_admission,
    current,
    declaration,
    declare,
    state,
    usage,
)

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
HUGE = 2**62 + 1


def conflicts(site):
    return int(site.redis.hget(key("quota"), "conflicts") or 0)


def test_eight_pools_on_three_workers_get_exactly_the_shared_hundred(site, broker):
    for _ in range(3):
        site.start_worker()
    until(lambda: len(broker.status().workers) == 3, "all workers are there")

    for attempt in range(3):
        queue = f"gpus-{attempt}"
        queues = declare(broker, Node(queue, 100))
        jobs = [Work(f"job-{i}", queue, 1) for i in range(40)]
        pools = [f"pool-{attempt}-{i}" for i in range(8)]
        receipts = [broker.publish(state(queues, *jobs), pool) for pool in pools]
        for pool, receipt in zip(pools, receipts, strict=True):
            broker.await_entry(receipt, pool)
        assert len([pool for pool, _ in admissions(broker) if pool in pools]) == 100
        assert usage(broker) == {queue: 100}
    assert len({pool.owner for pool in broker.status().pools}) > 1
    site.berth("replay", "--verify")


def test_a_waiting_pool_is_served_with_no_new_snapshot(site, service):
    queues = declare(service, Node("q", 10))
    service.decide(state(queues, Work("a", "q", 3, running=True)), "east")
    service.decide(state(queues, Work("b", "q", 6, running=True)), "north")
    [wait] = service.decide(state(queues, Work("c", "q", 5)), "west").decisions.decisions
    assert list(wait.shortfalls[0].held_by_pools) == ["north", "east"]
    assert "1 free (quota of q, in use by pools north and east)" in wait.message
    assert (
        "pools north and east" in site.berth("explain", "--pool=west", "c").stdout.splitlines()[-1]
    )

    service.decide(state(queues), "north")
    await_admission(service, "west", "c")
    assert [entry.generation for entry in service.journal() if entry.pool == "west"] == [1, 1]
    site.berth("replay", "--verify")


def test_deciding_again_to_the_same_answer_makes_no_entry(site, service):
    queues = declare(service, Node("q", 1), Node("other", 1))
    service.decide(state(queues, Work("a", "other", 1, running=True)), "east")
    service.decide(state(queues, Work("b", "q", 2)), "west")
    followed = site.redis.hget(key("followers"), "west")

    last = service.decide(state(queues), "east")
    until(lambda: site.redis.hget(key("followers"), "west") != followed, "west has looked again")
    assert service.status().end.sequence == last.sequence


def race(site, broker, queues, late, early):
    """Decides for both pools on the same ledger, and lets the early one commit first."""
    relay = Relay(site)
    site.start_worker("--lease=1h", redis_url=relay.url)
    for pool in ("late", "early"):
        broker.decide(state(queues), pool)
    relay.commit_arrived.clear()
    relay.await_passage = lambda commit: (
        key("pool:late").encode() not in commit or relay.commits_may_pass.wait(PATIENCE_S)
    )
    relay.commits_may_pass.clear()

    receipt = broker.publish(state(queues, *late), "late")
    assert relay.commit_arrived.wait(PATIENCE_S)
    early()
    relay.commits_may_pass.set()
    return verdicts(broker.await_entry(receipt, "late"))


LIMITS = {
    "a queue alone": ([Node("a", 10)], ("a", 6), ("a", 4)),
    "a cohort": ([Node("a", 5, "all"), Node("b", 5, "all")], ("b", 6), ("a", 4)),
    "a borrowing limit": (
        [Node("a", 5, "all", borrowing_limit=2), Node("b", 50, "all")],
        ("a", 4),
        ("a", 3),
    ),
    "a lending limit": (
        [Node("a", 0, "all"), Node("b", 50, "all", lending_limit=7), Node("c", 0, "all")],
        ("c", 4),
        ("a", 3),
    ),
    "an inner cohort": (
        [
            Node("a", 1, "team"),
            Node("b", 1, "team"),
            Node("team", 2, "all", cohort=True, borrowing_limit=3),
            Node("c", 50, "all"),
        ],
        ("b", 4),
        ("a", 3),
    ),
    "above 2^53": ([Node("a", HUGE + 2)], ("a", HUGE), ("a", 2)),
}


@pytest.mark.parametrize("excess", [0, 1])
@pytest.mark.parametrize("limit", LIMITS)
def test_the_script_stops_a_commit_at_each_limit_to_the_unit(site, broker, limit, excess):
    nodes, first, (queue, room) = LIMITS[limit]
    queues = declare(broker, *nodes)

    def early():
        entry = broker.decide(state(queues, Work("first", *first)), "early")
        assert verdicts(entry) == {"first": "ADMIT"}

    answer = race(site, broker, queues, [Work("second", queue, room + excess)], early)
    assert (answer, conflicts(site)) == ({"second": "WAIT" if excess else "ADMIT"}, excess)


def test_a_commit_is_refused_if_the_declaration_has_changed(site, broker):
    queues = declare(broker, Node("q", 10))
    answer = race(site, broker, queues, [Work("a", "q", 8)], lambda: declare(broker, Node("q", 7)))
    assert answer == {"a": "WAIT"}


@under_berth_too
def test_a_preemption_is_checked_with_the_preemptor_in_its_victims_place(site, broker):
    queues = declare(broker, Node("q", 10, settings={"preempt_within_queue": LOWER_PRIORITY}))
    late = [Work("low", "q", 6, running=True), Work("high", "q", 9, priority=1)]

    def early():
        broker.decide(state(queues, Work("a", "q", 2, running=True)), "early")

    assert race(site, broker, queues, late, early) == {"high": "WAIT"}
    assert conflicts(site) == 1


@under_berth_too
def test_room_is_kept_for_another_pools_preemptor(site, service):
    queues = declare(service, Node("q", 10, settings={"preempt_within_queue": LOWER_PRIORITY}))
    high = Work("high", "q", 9, priority=1)
    entry = service.decide(state(queues, Work("low", "q", 6, running=True), high), "east")
    assert verdicts(entry) == {"high": "PREEMPT"}

    entry = service.decide(state(queues, Work("a", "q", 1), Work("b", "q", 2)), "west")
    assert verdicts(entry) == {"a": "ADMIT", "b": "WAIT"}
    assert "kept for a preemptor in pool east" in current(service, "west", "b").message
    assert verdicts(service.decide(state(queues, high), "east")) == {"high": "ADMIT"}


def test_declaring_counts_what_runs_and_lowering_evicts_nobody(site, service):
    own = declaration(Node("q", 8))
    service.decide(state(own, Work("a", "q", 6, running=True)), "east")
    assert verdicts(service.decide(state(own, Work("b", "q", 6)), "west")) == {"b": "ADMIT"}

    declare(service, Node("q", 10))
    assert usage(service) == {"q": 12}
    entry = service.decide(state(own, Work("b", "q", 6, running=True), Work("c", "q", 1)), "west")
    assert verdicts(entry) == {"c": "WAIT"}
    assert not any(entry.decisions.evictions for entry in service.journal())

    declare(service, Node("q", 13))
    await_admission(service, "west", "c")
    service.call("ApplyQuota", withdraw=["kueue"])
    entry = service.decide(state(own, Work("a", "q", 6, running=True), Work("d", "q", 2)), "east")
    assert (verdicts(entry), entry.view.HasField("shared")) == ({"d": "ADMIT"}, False)
    site.berth("replay", "--verify")


def expected_counters(nodes, used):
    """Kueue's arithmetic, from the leaves up."""

    def visit(node):
        children = [visit(child) for child in nodes if child.parent == node.name]
        total = min(node.nominal + sum(shared for shared, _ in children), 2**63 - 1)
        kept = 0 if node.lending_limit is None else max(0, total - node.lending_limit)
        counters[node.name] = used.get(node.name, 0) + sum(excess for _, excess in children)
        return total - kept, max(0, counters[node.name] - kept)

    counters = {}
    visit(nodes[0])
    return {name: amount for name, amount in counters.items() if amount}


def stored_counters(site):
    return {
        name.decode().split("\0")[0][1:]: int(amounts.split()[0])
        for name, amounts in site.redis.hgetall(key("counters")).items()
    }


def test_the_counters_are_exact_on_random_trees(site, service):
    dice = random.Random(6)

    def amount():
        return dice.randrange(10 ** dice.choice([1, 12, 13, 17]))

    charges = {}
    for _ in range(4):
        nodes = [Node("root", amount(), cohort=True)]
        for name in ["c1", "c2", "c3", "q1", "q2", "q3", "q4"]:
            parent = dice.choice([node.name for node in nodes if node.cohort])
            nominal = amount()
            lent = dice.choice([None, dice.randint(0, nominal)])
            nodes.append(Node(name, nominal, parent, name[0] == "c", lending_limit=lent))
        queues = declare(service, *nodes)

        for _ in range(12):
            pool = dice.choice("abc")
            sizes = [amount() + 1, amount() + 1, 2**63 - 1]
            charges[pool] = {f"q{i}": dice.choice(sizes) for i in dice.sample(range(1, 5), 2)}
            works = [Work(name, name, size, running=True) for name, size in charges[pool].items()]
            service.decide(state(queues, *works), pool)

            used = {n.name: sum(each.get(n.name, 0) for each in charges.values()) for n in nodes}
            assert stored_counters(site) == expected_counters(nodes, used)
    assert service.call("RepairQuota").corrected == 0


@pytest.mark.parametrize("damage", ["10 10", "nonsense"])
def test_repair_mends_a_counter(site, service, damage):
    queues = declare(service, Node("q", 10))
    service.decide(state(queues, Work("a", "q", 4, running=True)), "east")
    site.redis.hset(key("counters"), f"qq\0a100\0{GPU}", damage)
    service.publish(state(queues, Work("b", "q", 6)), "west")
    site.worker.await_log("not committed")

    assert "1 counter corrected" in site.berth("quota repair").stdout
    assert verdicts(service.decide(state(queues, Work("b", "q", 6)), "west")) != {"b": "WAIT"}
    assert usage(service) == {"q": 10}


@under_berth_too
def test_a_stale_pool_stays_charged_and_gets_nothing_until_it_is_forgotten(site, service):
    queues = declare(service, Node("q", 10))
    old = state(queues, Work("a", "q", 8, running=True), Work("b", "q", 1))
    [wait] = service.decide(old, "gone", taken_at_ms=now_ms() - 61_000).decisions.decisions
    assert wait.reason == "PoolStale"
    assert verdicts(service.decide(state(queues, Work("c", "q", 5)), "west")) == {"c": "WAIT"}
    assert "gone 8 (stale)" in site.berth("quota show").stdout

    assert f"It held 8 {GPU}" in site.berth("pool forget", "gone").stdout
    await_admission(service, "west", "c")
    assert [pool.name for pool in service.status().pools] == ["west"]
    assert site.redis.keys(key("*:gone")) == [key("entries:gone").encode()], "but for its history"
    assert "no pool" in site.berth("pool forget", "gone", expect=1).stderr

    entry = service.decide(old, "gone")
    assert (entry.generation, entry.previous_sequence) == (1, 0)
    assert "forgot pool gone" in site.berth("replay").stdout
    site.berth("replay", "--verify")


def test_a_shadow_pool_sees_the_others_and_takes_nothing(service):
    queues = declare(service, Node("q", 10))
    service.decide(state(queues, Work("a", "q", 6, running=True)), "east")
    entry = service.decide(state(queues, Work("b", "q", 4), Work("c", "q", 4)), "x", shadow=True)
    assert (verdicts(entry), usage(service)) == ({"b": "ADMIT", "c": "WAIT"}, {"q": 6})


def test_a_local_queue_neither_lends_to_a_shared_cohort_nor_borrows_from_it(service):
    declare(service, Node("shared", 4, "all"))
    own = declaration(Node("shared", 99, "all"), Node("x", 3, "all"), Node("y", 3, "all"))
    works = [Work("a", "shared", 5), Work("b", "x", 6), Work("c", "y", 1)]
    entry = service.decide(state(own, *works[:2]), "east")

    assert verdicts(entry) == {"a": "WAIT", "b": "ADMIT"}
    assert [warning.code for warning in entry.decisions.warnings] == ["NotDeclared"]
    assert verdicts(service.decide(state(own, *works), "east"))["c"] == "WAIT"
    assert usage(service) == {"all": 0, "shared": 0}


def test_a_pool_admits_only_in_the_flavors_that_it_has(service):
    declare(service, Node("q", 4), flavors=("h100", "a100"))
    works = [Work("a", "q", 4), Work("b", "q", 4)]
    entry = service.decide(state(declaration(Node("q")), *works), "old")
    assert verdicts(entry) == {"a": "ADMIT", "b": "WAIT"}
    assert entry.decisions.decisions[0].usage[0].flavor == "a100"

    bare = pb.Snapshot(resources=[GPU], queues=[pb.Queue(name="q", missing=True)])
    entry = service.decide(state(bare, *works), "bare")
    assert verdicts(entry) == {"a": "ADMIT", "b": "WAIT"}
    assert entry.decisions.decisions[0].usage[0].flavor == "h100"


def test_another_profile_refuses_a_snapshot_that_has_a_declared_queue(service):
    volcano = pb.Snapshot(dialect="volcano", queues=[pb.Queue(name="q", allotment={})])
    service.decide(volcano)
    declare(service, Node("q", 4))
    with pytest.raises(Refused, match=r"volcano cannot honour shared quota.* q ") as caught:
        service.publish(volcano)
    assert caught.value.code == contract.FAILED_PRECONDITION


@pytest.mark.parametrize(
    ("system", "api_version", "spec", "resource"),
    [
        ("volcano", "scheduling.volcano.sh/v1beta1", {"capability": {GPU: 6}}, GPU),
        ("kai", "scheduling.run.ai/v2", {"resources": {"gpu": {"limit": 6}}}, "GPUs"),
    ],
)
def test_other_systems_queues_are_declared(
    site, broker, tmp_path, system, api_version, spec, resource
):
    queue = {"apiVersion": api_version, "kind": "Queue", "metadata": {"name": "team"}, "spec": spec}
    path = tmp_path / "queue.json"
    path.write_text(json.dumps(queue))

    assert "Declared" in site.berth("quota apply", path).stdout
    rows = [line.split()[:5] for line in site.berth("quota show").stdout.splitlines()]
    assert ["team", "any-node", resource, "0", "6"] in rows
    assert "Withdrawn" in site.berth("quota apply", "--withdraw", system).stdout
    assert "team" not in site.berth("quota show").stdout


def test_an_invalid_declaration_changes_nothing(site, service):
    queues = declare(service, Node("q", 4))
    before = service.call("GetQuota")
    ring = declaration(Node("a", 1, "b", cohort=True), Node("b", 1, "a", cohort=True))
    vast = declaration(*(Node(f"q{i}", 1, "all") for i in range(1001)), flavors=list("abcdefghij"))
    vast.resources.extend(f"r{i}" for i in range(10))
    vast.queues[0].resource_groups[0].resources.extend(range(1, 11))

    for request, cause in [
        ({"declaration": ring}, "its own ancestor"),
        ({"declaration": declaration(Node("q", -1))}, "negative"),
        ({"declaration": vast}, "at most 100000"),
        ({"declaration": pb.Snapshot()}, "nothing to declare"),
        ({"declaration": queues, "withdraw": ["kueue"]}, "both"),
        ({"withdraw": ["slurm"]}, "slurm"),
    ]:
        with pytest.raises(Refused, match=cause) as caught:
            service.call("ApplyQuota", **request)
        assert caught.value.code == contract.INVALID_ARGUMENT
    assert not service.call("ApplyQuota", declaration=queues).changed
    assert service.call("GetQuota") == before


def test_names_that_look_like_the_ledgers_own_stay_apart(site, service):
    names = ["q", "q 1", "cq", "qq", "%s", "1"]
    queues = declare(service, *(Node(name, 2) for name in names))
    for pool in ["version", "changed:claims"]:
        service.decide(state(queues, *(Work(f"j{i}", q, 2) for i, q in enumerate(names))), pool)
    assert {pool for pool, _ in admissions(service)} == {"version"}
    assert usage(service) == stored_counters(site) == dict.fromkeys(names, 2)


def test_the_documented_story_runs(site, service):
    queues = EXAMPLES / "story/queues.yaml"
    assert "Declared" in site.berth("quota apply", queues).stdout
    assert "Nothing has changed" in site.berth("quota apply", "-", stdin=queues.read_text()).stdout
    for pool in ("east", "west"):
        cluster = EXAMPLES / f"clusters/{pool}.yaml"
        printed = site.berth("publish", f"--pool={pool}", "--wait", queues, cluster).stdout
    assert "claimed its quota back from pool east" in printed
    assert "serving/api in pool west claims" in site.berth("quota show").stdout
    until(lambda: "for serving/api in pool west" in site.berth("replay").stdout, "east evicts")

    site.berth("publish", "--pool=east", queues)
    await_admission(service, "west", "serving/api")
    [_, west] = json.loads(site.berth("quota show", "-o", "json").stdout)["pools"]
    assert [charge["used"] for charge in west["charges"]] == ["8"]


def test_admissions_do_not_count_on_room_that_victims_still_have(site, service):
    preempts = {"preempt_within_queue": LOWER_PRIORITY}
    queues = declare(
        service,
        Node("a", 10, "all", borrowing_limit=0, settings=preempts),
        *(Node(name, 0, "all") for name in "bc"),
        Node("all", 3, cohort=True),
    )
    low, high = Work("low", "a", 10, running=True), Work("high", "a", 2, priority=1)
    works = [high, Work("first", "b", 3), Work("second", "c", 3)]

    entry = service.decide(state(queues, low, *works))
    assert verdicts(entry) == {"high": "PREEMPT", "first": "ADMIT", "second": "WAIT"}
    assert conflicts(site) == 0
