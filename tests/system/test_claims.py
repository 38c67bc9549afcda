import pytest
from clusters import under_berth_too, verdicts
from contract import now_ms, pb
from processes import until
from shared_clusters import (
    ANY,
    LOWER_PRIORITY,
    Node,
    Work,
    admissions,
    await_admission,
    await_eviction,
    claims,
    current,
    declaration,
    declare,
    evictions,
    state,
    usage,
)


@pytest.fixture(autouse=True)
def everything_replays(site, service):
    yield
    site.berth("replay", "--verify")


def lent(client, policy=ANY, owned=8, theirs=0, **settings):
    owner = Node("owner", owned, "all", settings={"reclaim_within_cohort": policy, **settings})
    return declare(client, owner, Node("guest", theirs, "all"))


def guest(name, gpus, **fields):
    return Work(name, "guest", gpus, running=True, **fields)


def await_reason(client, pool, name, reason):
    until(lambda: current(client, pool, name).reason == reason, f"{name} waits as {reason}")


@under_berth_too
def test_an_owner_gets_its_quota_back_and_nobody_else_takes_it(service):
    queues = lent(service)
    keeper, victim = guest("keeper", 2, priority=5), guest("victim", 6)
    service.decide(state(queues, keeper, victim), "east")
    service.decide(state(queues, Work("greedy", "guest", 2)), "north")
    [wait] = service.decide(state(queues, Work("mine", "owner", 6)), "west").decisions.decisions
    assert (wait.reason, claims(service)) == ("Claimed", {"mine": ["east"]})

    await_eviction(service, "victim")
    [target] = [each for entry in service.journal() for each in entry.decisions.evictions]
    assert (target.reason, target.claimant_pool) == ("InCohortReclamation", "west")
    assert "UID: uid-mine" in target.message
    story = service.call("Explain", pool="east", workload="ml/victim").explanation
    assert "ml/mine in pool west" in story.summary

    victim.evicted = True
    service.decide(state(queues, keeper, victim), "east")
    assert admissions(service) == []

    back = service.decide(state(queues, keeper, Work("victim", "guest", 6)), "east")
    assert verdicts(back) == {"victim": "WAIT"}
    await_admission(service, "west", "mine")
    assert (admissions(service), claims(service)) == ([("west", "mine")], {})
    assert evictions(service) == [("east", "victim", "mine")]


def test_the_largest_borrower_is_asked_first_and_no_victim_is_needless(service):
    queues = lent(service)
    service.decide(state(queues, guest("x", 3)), "a-small")
    service.decide(state(queues, guest("big", 4), guest("tiny", 1)), "b-large")
    service.decide(state(queues, Work("mine", "owner", 4)), "west")

    await_eviction(service, "big")
    assert claims(service) == {"mine": ["b-large", "a-small"]}
    assert evictions(service) == [("b-large", "big", "mine")]


@under_berth_too
def test_a_claim_goes_from_pool_to_pool_and_to_its_own_last(service):
    queues = lent(service)
    mine = Work("mine", "owner", 8)
    service.decide(state(queues, guest("a", 3)), "east")
    service.decide(state(queues, guest("b", 1)), "north")
    service.decide(state(queues, guest("c", 4), mine), "west")

    await_eviction(service, "c")
    assert [pool for pool, _, _ in evictions(service)] == ["east", "north", "west"]
    for pool in ("east", "north"):
        service.decide(state(queues, Work("back", "guest", 1)), pool)
    assert verdicts(service.decide(state(queues, mine), "west")) == {"mine": "ADMIT"}
    assert admissions(service) == [("west", "mine")]


def test_only_what_is_borrowed_is_taken(service):
    queues = lent(service, owned=4, theirs=4)
    service.decide(state(queues, *(guest(f"g{i}", 2) for i in range(4))), "east")
    works = [Work(f"mine-{i}", "owner", 2) for i in range(3)]
    service.decide(state(queues, *works), "west")

    until(lambda: len(evictions(service)) == 2, "two make room")
    assert list(claims(service)) == ["mine-0", "mine-1"]
    assert evictions(service) == [("east", "g3", "mine-0"), ("east", "g2", "mine-1")]
    service.decide(state(queues, guest("g0", 2), guest("g1", 2)), "east")
    await_admission(service, "west", "mine-1")
    assert usage(service) == {"all": 8, "guest": 4, "owner": 4}


def test_two_pools_claims_do_not_share_a_victim(service):
    queues = lent(service)
    service.decide(state(queues, guest("a", 4)), "east")
    service.decide(state(queues, guest("b", 4)), "north")
    for pool in ("west", "south"):
        service.publish(state(queues, Work(pool, "owner", 4)), pool)

    until(lambda: len(evictions(service)) == 2, "both are served")
    for pool in ("east", "north"):
        service.decide(state(queues), pool)
    until(lambda: len(admissions(service)) == 2, "both are admitted")


@pytest.mark.parametrize(
    ("policy", "gpus"),
    [(pb.PREEMPTION_UNSPECIFIED, 4), (ANY, 5)],
    ids=["it never reclaims", "it would borrow"],
)
def test_no_claim_is_filed_without_a_right(service, policy, gpus):
    queues = lent(service, policy, owned=4, theirs=2)
    service.decide(state(queues, guest("a", 6)), "east")
    [wait] = service.decide(state(queues, Work("mine", "owner", gpus)), "west").decisions.decisions
    assert (wait.reason, claims(service)) == ("InsufficientQuota", {})


def test_a_pool_with_only_higher_priorities_is_passed_over(service):
    queues = lent(service, LOWER_PRIORITY)
    service.decide(state(queues, guest("high", 4, priority=9), guest("crumb", 1)), "east")
    service.decide(state(queues, guest("low", 3)), "north")
    service.decide(state(queues, Work("mine", "owner", 3, priority=5)), "west")

    await_eviction(service, "low")
    assert evictions(service) == [("north", "low", "mine")]


@under_berth_too
def test_a_claim_that_all_refuse_keeps_no_room_and_is_tried_again(service):
    queues = lent(service, LOWER_PRIORITY)
    service.decide(state(queues, guest("high", 6, priority=9)), "east")
    service.decide(state(queues, Work("mine", "owner", 4, priority=5)), "west")
    await_reason(service, "west", "mine", "InsufficientQuota")

    service.decide(state(queues, Work("small", "guest", 2)), "north")
    assert admissions(service) == [("north", "small")]
    service.decide(state(queues, guest("low", 6)), "east")
    assert evictions(service) == [("east", "low", "mine")]
    await_reason(service, "west", "mine", "Claimed")


def test_a_borrower_that_has_not_started_is_evicted_once_it_has(service):
    queues = lent(service)
    service.decide(state(queues, Work("a", "guest", 8)), "east")
    service.decide(state(queues, Work("mine", "owner", 4)), "west")
    until(lambda: "just now" in current(service, "west", "mine").message, "east has answered")

    service.decide(state(queues, guest("a", 8)), "east")
    assert evictions(service) == [("east", "a", "mine")]


def test_no_claim_is_aimed_at_a_stale_pool(service):
    queues = lent(service)
    service.decide(state(queues, guest("a", 8)), "east", taken_at_ms=now_ms() - 61_000)
    service.decide(state(queues, Work("mine", "owner", 4)), "west")
    assert claims(service) == {}

    service.decide(state(queues, guest("a", 8)), "east")
    await_eviction(service, "a")


def test_a_claim_expires_with_its_pools_snapshot(service):
    queues = lent(service)
    service.decide(state(queues, guest("a", 6)), "east")
    nearly_stale_ms = now_ms() - 58_000
    service.decide(state(queues, Work("mine", "owner", 8)), "west", taken_at_ms=nearly_stale_ms)
    entry = service.decide(state(queues, Work("small", "guest", 2)), "north")

    assert "kept for ml/mine in pool west" in entry.decisions.decisions[0].message
    await_admission(service, "north", "small")


@under_berth_too
def test_a_claim_ends_with_its_workload(service):
    queues = lent(service)
    service.decide(state(queues, guest("a", 6)), "east")
    service.decide(state(queues, Work("mine", "owner", 8)), "west")
    service.decide(state(queues, Work("small", "guest", 2)), "north")

    service.decide(state(queues), "west")
    await_admission(service, "north", "small")
    assert claims(service) == {}


@under_berth_too
def test_an_elastic_workload_claims_its_smallest_size(service):
    queues = lent(service, owned=4, theirs=1)
    service.decide(state(queues, guest("a", 5)), "east")
    elastic = state(queues, Work("mine", "owner", 1))
    elastic.workloads[0].pod_sets[0].MergeFrom(pb.PodSet(count=9, min_count=3))
    service.decide(elastic, "west")

    await_eviction(service, "a")
    service.decide(state(queues, Work("a", "guest", 5)), "east")
    await_admission(service, "west", "mine")
    assert usage(service)["owner"] == 3


@under_berth_too
def test_in_a_strict_line_only_the_head_claims(service):
    queues = lent(service, strict_fifo=True)
    service.decide(state(queues, guest("a", 8)), "east")
    service.decide(state(queues, Work("first", "owner", 4), Work("second", "owner", 4)), "west")
    assert list(claims(service)) == ["first"]


def test_a_claim_that_has_expired_is_served_once_its_pool_is_back(service):
    queues = lent(service, LOWER_PRIORITY)
    mine = state(queues, Work("mine", "owner", 4, priority=5))
    service.decide(state(queues, guest("high", 8, priority=9)), "east")
    service.decide(mine, "west", taken_at_ms=now_ms() - 59_000)
    until(lambda: service.call("GetQuota").pools[1].stale, "west is stale")

    service.decide(state(queues, guest("low", 8)), "east")
    assert evictions(service) == []
    service.decide(mine, "west")
    await_eviction(service, "low")


def test_refused_claims_leave_a_place_for_one_that_can_win(service):
    queues = lent(service, LOWER_PRIORITY, owned=200)
    line = [Work(f"lowly-{i}", "owner", 1) for i in range(150)]
    service.decide(state(queues, guest("a", 200, priority=3)), "east")
    service.decide(state(queues, *line), "west")
    await_reason(service, "west", "lowly-0", "InsufficientQuota")

    service.decide(state(queues, *line, Work("urgent", "owner", 1, priority=5)), "west")
    await_eviction(service, "a")
    assert evictions(service) == [("east", "a", "urgent")]


def test_what_a_stopped_queue_has_borrowed_is_not_counted_on(service):
    queues = declare(
        service,
        Node("owner", 8, "all", settings={"reclaim_within_cohort": ANY}),
        Node("guest", 0, "all"),
        Node("stopped", 0, "all", settings={"stopped": True}),
    )
    service.decide(state(queues, guest("a", 4), Work("b", "stopped", 4, running=True)), "east")
    service.decide(state(queues, Work("large", "owner", 6), Work("small", "owner", 4)), "west")
    assert claims(service) == {"small": ["east"]}


def test_a_claim_that_has_been_served_outlasts_its_queues_own_quota(service):
    queues = lent(service, owned=4, theirs=2)
    service.decide(state(queues, guest("a", 6)), "east")
    service.decide(state(queues, Work("mine", "owner", 4)), "west")
    await_eviction(service, "a")

    service.decide(state(queues, Work("started", "owner", 1, running=True)), "north")
    service.decide(state(queues, Work("mine", "owner", 4)), "west")
    assert verdicts(service.decide(state(queues, Work("b", "guest", 4)), "east")) == {"b": "WAIT"}
    await_admission(service, "west", "mine")


def test_a_claim_keeps_no_room_that_its_workload_fails_to_take(service):
    """The first pod set borrows in the first flavor, which the second one needs."""
    owner = Node("owner", 5, "all", settings={"reclaim_within_cohort": ANY})
    queues = declaration(owner, Node("guest", 0, "all"), flavors=("h100", "a100"))
    for queue, nominal in zip(queues.queues, [4, 1], strict=False):
        queue.resource_groups[0].quotas[0].nominal = nominal
    for flavor in queues.flavors:
        flavor.node_labels.add(key="model", value=flavor.name)
    service.call("ApplyQuota", declaration=queues)

    east, west = state(queues, guest("a", 5)), state(queues, Work("mine", "owner", 5))
    east.workloads[0].admission.flavors[0] = 1
    west.shapes.add(resources=[0], amounts=[4], node_selector=queues.flavors[0].node_labels)
    west.workloads[0].pod_sets.add(name="second", count=1, shape=1)
    service.decide(east, "east")
    service.decide(west, "west")
    await_eviction(service, "a")

    service.decide(state(queues), "east")
    await_admission(service, "west", "mine")
