"""Holds on pods and nodes, with the profiles volcano and berth."""

import json

import contract
import pytest
from clusters import report, verdicts
from contract import Refused, now_ms, pb
from pod_clusters import bound, evicted, gang, nodes_of, snapshot, volcano

# The zone is lent for one minute of the day, so at noon its pods must go.
SHUFFLING = """
actions: shuffle
tiers:
- plugins: [{name: tdm, arguments: {tdm.revocable-zone.night: "00:00-00:01"}}]
"""
NOON_MS = 12 * 3600 * 1000


@pytest.fixture(params=[volcano(), pb.Policy(profile="berth")], ids=lambda policy: policy.profile)
def policy(request):
    return request.param


@pytest.fixture
def decide(shared_site, client, pool, policy):
    """Whatever a test has had decided must replay, too."""

    def decide(*gangs, **fields):
        return client.decide(snapshot(*gangs), pool, policy=policy, **fields)

    yield decide
    shared_site.berth("replay", "--verify", "--pool", pool)


def test_the_same_state_again_binds_nothing_twice_and_overfills_no_node(decide):
    a, b = gang("a", 3, "", ""), gang("b", 2, "")

    assert sorted(bound(decide(a, b)).values()) == ["n1", "n2"]
    second = decide(a, b)
    assert (verdicts(second)["a"], bound(second)) == ("Held", {})
    assert verdicts(decide(a, b)) == {}, "no WAIT has changed"
    assert bound(decide(b)) == {}, "a read that misses a's pods does not free their room"


def test_each_pod_is_held_until_it_is_seen(decide):
    nodes = bound(decide(gang("a", 4, "", "")))
    decide(gang("a", 4, nodes["a-0"], ""))

    entry = decide(gang("b", 4, ""), gang("c", 4, ""))
    assert bound(entry) == {"b-0": nodes["a-0"]}
    assert [nodes_of(hold) for hold in entry.view.holds] == [{"a-1": nodes["a-1"]}]


def test_an_overtaken_read_binds_nothing_twice(decide):
    pending = gang("a", 4, "")
    node = bound(decide(pending))["a-0"]
    slow_read_began = now_ms()
    for _ in range(2):
        decide(gang("a", 4, node))

    assert verdicts(decide(pending, taken_at_ms=slow_read_began)) == {"a": "Held"}


def test_an_earlier_run_of_a_pod_neither_hides_its_new_node_nor_is_a_victim(decide):
    slow_read_began = now_ms()
    assert bound(decide(gang("a", 4, ""), gang("usurper", 4, "n1"))) == {"a-0": "n2"}

    late = decide(gang("a", 4, "n1"), gang("b", 4, "", priority=5), taken_at_ms=slow_read_began)
    assert verdicts(late) == {"b": "WAIT"}


def test_a_report_ends_only_its_own_grant_of_a_growing_job(client, decide):
    first = decide(gang("a", 1, "", min_pods=1))
    grown = gang("a", 1, "", "", min_pods=1)
    second = decide(grown)
    assert (list(bound(first)), list(bound(second))) == (["a-0"], ["a-1"])

    for entry in (first, second):
        report(client, entry, "a", pb.OUTCOME_KIND_DECLINED)
        assert list(bound(decide(grown))) == list(bound(entry))


def test_freed_room_is_kept_for_the_preemptors_pods(decide):
    urgent, rival = gang("urgent", 4, "", "", priority=5), gang("rival", 4, "", priority=5)

    first = decide(gang("x", 4, "n1"), gang("y", 4, "n2"), urgent)
    assert (verdicts(first), evicted(first)) == ({"urgent": "PREEMPT"}, ["x-0", "y-0"])
    for victims in [
        (gang("x", 4, "n1"), gang("y", 4, "n2")),
        (gang("x", 4, "n1", terminating=True), gang("y", 4, "n2", terminating=True)),
        (gang("y", 4, "n2", terminating=True),),
        (gang("y", 4, "n2", terminating=True),),
    ]:
        entry = decide(rival, *victims, urgent)
        assert set(verdicts(entry).values()) <= {"Held", "WAIT"}

    assert bound(decide(rival, urgent)) == nodes_of(first.decisions.decisions[0])


def test_room_that_a_pod_is_leaving_anyway_is_promised_once(decide):
    full, leaving = gang("full", 4, "n1"), gang("x", 4, "n2", terminating=True)
    patient = gang("patient", 4, "")

    (plan,) = decide(full, leaving, patient).decisions.decisions
    assert (plan.verdict, plan.reason, len(plan.targets)) == (pb.VERDICT_PREEMPT, "AwaitsRoom", 0)
    assert verdicts(decide(full, leaving, patient)) == {"patient": "Held"}
    assert verdicts(decide(full, leaving, patient)) == {}
    assert bound(decide(full, gang("older", 4, ""), patient)) == {"patient-0": "n2"}


@pytest.mark.parametrize("policy", [volcano()], ids=["volcano"])
def test_an_admission_holds_its_reservations_too(decide):
    leaving, elastic = gang("x", 4, "n2", terminating=True), gang("a", 4, "", "", min_pods=1)

    (decision,) = decide(leaving, elastic).decisions.decisions
    assert nodes_of(decision) == {"a-0": "n1"}
    assert nodes_of(decision, "reservations") == {"a-1": "n2"}
    second = decide(leaving, elastic)
    assert verdicts(second) == {"a": "Held"}
    assert [hold.kind for hold in second.view.holds] == [pb.HOLD_KIND_ADMIT, pb.HOLD_KIND_PREEMPT]
    assert bound(decide(gang("older", 4, ""), elastic)) == {"a-1": "n2"}


def test_a_failed_placement_is_not_repeated(client, decide):
    tried = []
    for _ in range(2):
        entry = decide(gang("a", 4, ""))
        tried.append(bound(entry)["a-0"])
        report(client, entry, "a", pb.OUTCOME_KIND_FAILED)

    assert sorted(tried) == ["n1", "n2"]
    assert verdicts(decide(gang("a", 4, ""), gang("b", 4, ""))) == {"a": "WAIT", "b": "ADMIT"}


def test_a_pod_that_could_not_be_evicted_is_spared(client, decide):
    state = gang("x", 4, "n1"), gang("y", 4, "n2"), gang("urgent", 4, "", priority=5)
    first = decide(*state)
    report(client, first, "urgent", pb.OUTCOME_KIND_FAILED)

    assert sorted(evicted(first) + evicted(decide(*state))) == ["x-0", "y-0"]


def test_shuffle_evicts_nobody_twice_and_can_be_reported(shared_site, client, pool):
    state = snapshot(gang("x", 4, "n1"))
    state.nodes[0].labels.add(key="volcano.sh/revocable-zone", value="night")

    def decide():
        return client.decide(state, pool, policy=volcano(SHUFFLING), now_ms=NOON_MS)

    def report_evictions(entry, kind):
        client.call("ReportOutcome", sequence=entry.sequence, outcomes=[pb.Outcome(kind=kind)])

    first, second = decide(), decide()
    assert (evicted(first), evicted(second)) == (["x-0"], [])
    with pytest.raises(Refused) as caught:
        report_evictions(second, pb.OUTCOME_KIND_DECLINED)
    assert caught.value.code == contract.NOT_FOUND

    report_evictions(first, pb.OUTCOME_KIND_DECLINED)
    third = decide()
    report_evictions(third, pb.OUTCOME_KIND_FAILED)
    assert (evicted(third), evicted(decide())) == (["x-0"], [])

    shared_site.berth("replay", "--verify", "--pool", pool)
    assert "evict 1 pod" in shared_site.berth("replay", "--pool", pool).stdout


def test_watch_prints_placements(shared_site, pool, decide):
    nodes = bound(decide(gang("a", 4, "")))

    def watch(*flags):
        return shared_site.berth("watch", "--pool", pool, "--after=0", "--count=1", *flags).stdout

    assert f"1 pod on {nodes['a-0']}" in watch()
    (decision,) = json.loads(watch("-o", "json"))["decisions"]["decisions"]
    assert decision["podSets"][0]["placements"][0]["pods"] == ["ml/a-0"]
