"""Shared quota under the berth profile, where claimants need nodes and victims may be groups."""

import json

import pytest
from clusters import GPU, verdicts
from contract import pb
from node_clusters import Group, Team, pods, with_nodes
from pod_clusters import bound, evicted, gang, kai_snapshot, snapshot
from processes import until
from shared_clusters import ANY, Node, admissions, await_admission, claims, current, declare


@pytest.fixture
def profile():
    return "berth"


@pytest.fixture(autouse=True)
def everything_replays(site, service):
    yield
    site.berth("replay", "--verify")


def lend(client, **options):
    owner = Node("owner", 8, "all", settings={"reclaim_within_cohort": ANY})
    return declare(client, owner, Node("guest", 0, "all"), **options)


def await_evicted_pods(client):
    return until(lambda: [pod for each in client.journal() for pod in evicted(each)], "pods go")


def test_only_what_has_nodes_is_claimed_for_and_those_are_kept(service):
    queues = lend(service)
    borrowers = [Team(n, "guest", 4, running=True, pods=pods(n, n)) for n in ("n1", "n2")]
    service.decide(with_nodes(queues, *borrowers), "east")
    teams = [Team("too-wide", "owner", 5), Team("first", "owner", 4), Team("second", "owner", 4)]
    west = with_nodes(queues, *teams, nodes=["n"])
    service.decide(west, "west")
    assert list(claims(service)) == ["first"]
    assert await_evicted_pods(service) == ["n2-0"]

    west.pods.add(name="lone", standalone=True, shape=1)
    assert verdicts(service.decide(west, "west"))["lone"] == "WAIT"
    service.decide(with_nodes(queues, borrowers[0]), "east")
    await_admission(service, "west", "first")


def test_a_claim_is_in_the_flavor_that_has_nodes(service):
    queues = lend(service, flavors=("a100", "h100"))
    for flavor in queues.flavors:
        flavor.node_labels.add(key="model", value=flavor.name)
    east = with_nodes(queues, *(Team(name, "guest", 8, running=True) for name in "ah"), nodes=[])
    east.workloads[1].admission.flavors[0] = 1
    west = with_nodes(queues, Team("mine", "owner", 4), nodes=["n"])
    west.nodes[0].labels.add(key="model", value="h100")
    service.decide(east, "east")
    service.decide(west, "west")

    until(lambda: any(each.decisions.evictions for each in service.journal()), "east evicts")
    targets = [target for each in service.journal() for target in each.decisions.evictions]
    assert [target.workload for target in targets] == ["ml/h"]


@pytest.mark.parametrize(("gpus", "victims"), [(2, ["g-3"]), (6, ["g-0", "g-1", "g-2", "g-3"])])
def test_a_group_yields_its_surplus_first_and_then_goes_as_a_whole(service, gpus, victims):
    queues = lend(service)
    group = Group("g", "guest", 2, count=2, pods=pods("g", "n1", "n1", "n2", "n2"))
    service.decide(with_nodes(queues, group), "east")
    mine = Group("mine", "owner", gpus, pods=pods("mine", ""))
    service.decide(with_nodes(queues, mine, node_gpus=8), "west")
    assert await_evicted_pods(service) == victims

    for pod in group.pods:
        pod.node = "" if pod.name in victims else pod.node
    service.decide(with_nodes(queues, group), "east")
    await_admission(service, "west", "mine")
    assert admissions(service) == [("west", "mine")]


def test_a_group_with_a_pod_that_may_not_be_evicted_keeps_its_core(service):
    queues = lend(service)
    east = with_nodes(queues, Group("g", "guest", 4, pods=pods("g", "n1", "n2")))
    east.pods[1].unevictable = True
    service.decide(east, "east")
    service.decide(with_nodes(queues, Team("mine", "owner", 4)), "west")

    until(lambda: "just now" in current(service, "west", "mine").message, "east has answered")
    assert not any(evicted(each) for each in service.journal())


def test_what_is_leaving_another_pool_anyway_is_awaited_and_not_claimed(service):
    queues = lend(service)
    group = Group("g", "guest", 4, pods=pods("g", "n1", "n2"))
    group.pods[1].terminating = True
    service.decide(with_nodes(queues, group), "east")

    [plan] = service.decide(
        with_nodes(queues, Team("mine", "owner", 4)), "west"
    ).decisions.decisions
    assert (plan.reason, claims(service)) == ("AwaitsRoom", {})
    group.pods[1] = pods("g", "", "")[1]
    assert bound(service.decide(with_nodes(queues, group), "east")) == {}
    await_admission(service, "west", "mine")


@pytest.mark.parametrize("system", ["volcano", "kai"])
def test_volcanos_and_kais_queues_hold_across_pools_and_claim_back(site, service, system):
    def queue(name, own, most=None):
        if system == "volcano":
            version = "scheduling.volcano.sh/v1beta1"
            spec = {"capability": {GPU: most}} if most else {"deserved": {GPU: own}}
        else:
            version = "scheduling.run.ai/v2"
            terms = {each: {"quota": 0, "limit": -1} for each in ("cpu", "memory")}
            spec = {"resources": terms | {"gpu": {"quota": own, "limit": most or -1}}}
            spec |= {} if most else {"parentQueue": "root"}
        return {"apiVersion": version, "kind": "Queue", "metadata": {"name": name}, "spec": spec}

    def decide(pool, queue_name, *gangs):
        state = (snapshot if system == "volcano" else kai_snapshot)(*gangs)
        state.queues[0].name = queue_name
        return service.decide(state, pool)

    items = [queue("root", 6, most=6), queue("owner", 4), queue("guest", 2)]
    site.berth("quota apply", "-", stdin=json.dumps({"kind": "List", "items": items}))

    nodes = bound(decide("east", "guest", gang("g", 2, "", "", "", "", min_pods=1)))
    assert len(nodes) == 3
    assert verdicts(decide("north", "guest", gang("late", 1, ""))) == {"late": "WAIT"}
    decide("east", "guest", gang("g", 2, *nodes.values(), min_pods=1))
    [wait] = decide("west", "owner", gang("mine", 2, "", "")).decisions.decisions
    assert (wait.verdict, wait.reason) == (pb.VERDICT_WAIT, "Claimed")

    assert await_evicted_pods(service) == ["g-1", "g-2"]
    decide("east", "guest", gang("g", 2, nodes["g-0"], "", "", min_pods=1))
    await_admission(service, "west", "mine")
    assert admissions(service) == [("east", "g"), ("west", "mine")]
