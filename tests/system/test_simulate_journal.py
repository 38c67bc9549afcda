"""`berth simulate --from-journal`, on histories whose snapshots are a minute apart."""

import json

import pod_clusters
import pytest
from clusters import Job, kueue_object, snapshot
from overlays import cluster_queue, node
from pod_clusters import gang
from processes import Site, berth

START_MS = 1_767_225_600_000
MINUTE_MS = 60_000


def running(name, gpus, **fields):
    return Job(name, gpus, running=True, **fields)


def record(client, pool, states, **fields):
    """states has a snapshot for each of some minutes."""
    for minute, state in states.items():
        client.decide(state, pool, now_ms=START_MS + minute * MINUTE_MS, **fields)


def kueue_history():
    """Of 8 GPUs. `early` runs at the start, and `next` has waited for it since before it was made.
    `urgent` evicts `next`, which starts again and runs for 20 minutes."""
    urgent = {"priority": 9}
    states = {
        0: [running("early", 8), Job("next", 6, priority=0)],
        10: [Job("next", 6)],
        11: [running("next", 6)],
        15: [running("next", 6), Job("urgent", 4, **urgent)],
        16: [running("next", 6, evicted=True), Job("urgent", 4, **urgent)],
        17: [Job("next", 6), running("urgent", 4, **urgent)],
        22: [Job("next", 6), Job("fickle", 9)],
        23: [running("next", 6)],
        43: [running("last", 1), Job("huge", 9)],
    }
    return {minute: snapshot(*jobs) for minute, jobs in states.items()}


def gang_history():
    """Of two nodes with 4 GPUs each. `wide` gets its pods one by one, and waits for `narrow`."""
    states = {
        0: [gang("narrow", 4, "")],
        1: [gang("narrow", 4, "n1")],
        5: [gang("narrow", 4, "n1"), gang("wide", 4, "", min_pods=2)],
        6: [gang("narrow", 4, "n1"), gang("wide", 4, "", "")],
        21: [gang("wide", 4, "", "")],
        22: [gang("wide", 4, "n1", "n2")],
        32: [],
    }
    return {minute: pod_clusters.snapshot(*gangs) for minute, gangs in states.items()}


def reused_names():
    """Two jobs of one name and with no UID, each admitted and gone by the next snapshot."""
    states = {0: snapshot(Job("nightly", 8)), 3: snapshot(), 4: snapshot(Job("nightly", 8))}
    for state in states.values():
        for workload in state.workloads:
            workload.uid = ""
    states[4].workloads[0].created_ms = START_MS + 3 * MINUTE_MS + 30_000
    states[4].queues[0].resource_groups[0].quotas[0].nominal = 16
    return states | {9: snapshot()}


def without_times(states):
    """So that each job is created, and started, when it is first shown so."""
    for state in states.values():
        for workload in state.workloads:
            workload.created_ms = 0
    return states


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("recorded")) as site:
        site.start_redis()
        client = site.start_broker()
        site.start_worker()
        record(client, "lab", without_times(kueue_history()), shadow=True)
        record(client, "gangs", without_times(gang_history()), policy=pod_clusters.volcano())
        mixed = gang_history()[0]
        mixed.dialect = "kueue"
        client.decide(mixed, "mixed")
        yield site


class Played:
    def __init__(self, result):
        self.simulation = json.loads(result.stdout)
        self.remarks = result.stderr
        self.profiles = [run["profile"] for run in self.simulation["runs"]]
        self.warnings = {each["code"] for each in self.simulation.get("warnings", [])}
        self.jobs = {
            job["job"].removeprefix("ml/"): job for job in self.simulation["runs"][0]["jobs"]
        }

    def minutes(self, field):
        return {
            name: round(int(job[field]) / MINUTE_MS)
            for name, job in self.jobs.items()
            if field in job
        }


FLAGS = ["--from-journal", "--jobs", "--period=1s", "--termination-delay=1m", "-o", "json"]


def play(site, *flags, manifests=None):
    if manifests is not None:
        flags += ("--with", "-")
    return Played(site.berth("simulate", *FLAGS, *flags, stdin=manifests or ""))


def test_a_history_under_its_own_policy_goes_about_as_it_did(recorded):
    played = play(recorded, "--pool=lab")

    assert played.profiles == ["kueue"]
    # Each start was recorded with the next snapshot, a minute after the decision.
    assert played.minutes("startedMs") == {"early": 0, "next": 10, "urgent": 16, "last": 43}
    assert played.minutes("finishedMs") == {"early": 10, "urgent": 21, "next": 41, "last": 103}
    assert played.jobs["next"]["evictions"] == 1


def test_what_is_assumed_is_counted(recorded):
    played = play(recorded, "--pool=lab", "--run-time=5m")

    assert "6 jobs in 9 snapshots, of which 1 ran at the start and 1 started more" in played.remarks
    assert "assumed for 1 that did not finish and 1 that did not start" in played.remarks
    assert "1 that went away without starting is left out" in played.remarks
    assert played.minutes("finishedMs")["last"] == 48
    assert "fickle" not in played.jobs


def test_more_quota_has_consequences(recorded):
    played = play(recorded, "--pool=lab", manifests=cluster_queue(16))

    starts = {"early": 0, "next": 0, "urgent": 15, "last": 43, "huge": 43}
    assert played.minutes("startedMs") == starts
    assert "evictions" not in played.jobs["next"]


def test_gangs_are_played_on_the_recorded_nodes_or_on_more(recorded):
    played = play(recorded, "--pool=gangs")
    assert played.profiles == ["volcano"]
    assert played.minutes("startedMs") == {"narrow": 0, "wide": 20}
    assert played.minutes("finishedMs") == {"narrow": 20, "wide": 30}

    more = play(recorded, "--pool=gangs", manifests=node("n3", 4))
    assert more.minutes("startedMs") == {"narrow": 0, "wide": 5}


def test_every_profile_can_play_a_history(recorded):
    runs = play(recorded, "--pool=gangs", "--profile=all").simulation["runs"]

    assert len(runs) > 5
    assert {run["total"]["finished"] for run in runs} == {2}


def test_a_job_of_the_manifests_joins_in(recorded):
    pod = {"spec": {"containers": [{"resources": {"requests": {"nvidia.com/gpu": 1}}}]}}
    extra = kueue_object(
        "Workload",
        "extra",
        {"queueName": "main", "podSets": [{"template": pod}]},
        namespace="ml",
        creationTimestamp="2026-01-01T00:30:00Z",
        annotations={"berth/run-time": "7m"},
    )
    queue = kueue_object("LocalQueue", "main", {"clusterQueue": "research"}, namespace="ml")
    played = play(recorded, "--pool=lab", manifests=json.dumps([extra, queue]))

    assert played.minutes("finishedMs")["extra"] == 37


def test_a_part_of_history_starts_with_what_ran_then(recorded):
    played = play(recorded, "--from=6", "--to=7")

    assert played.minutes("startedMs") == {"urgent": 0, "next": 5}
    assert (
        "no entry"
        in recorded.berth("simulate", *FLAGS, "--until=2001-01-01T00:00:00Z", expect=1).stderr
    )


def test_redis_and_an_export_tell_the_same(recorded, tmp_path):
    flags = [*FLAGS, "--pool=gangs"]
    output = recorded.berth("simulate", *flags).stdout
    recorded.berth("journal export", tmp_path / "all.berth")

    assert berth("simulate", "--redis", recorded.redis_url, *flags).stdout == output
    assert berth("simulate", *flags, tmp_path / "all.berth").stdout == output


def test_short_jobs_reused_names_and_changed_or_shared_quota(site, service):
    flavor = json.dumps(kueue_object("ResourceFlavor", "a100", {}))
    site.berth("quota apply", "-", stdin=flavor + cluster_queue(32))
    states = reused_names()
    states[4].workloads[0].uid = "again"  # the first one's hold is still there
    record(service, "lab", states)
    played = play(site)

    assert played.minutes("finishedMs") == {"nightly": 3, "nightly (2)": 8}
    assert played.jobs["nightly (2)"]["arrivedMs"] == "210000"
    assert played.warnings == {"QueuesChanged", "OtherPoolsLeftOut"}
    assert play(site, manifests=cluster_queue(4)).minutes("startedMs") == {}


def test_mistakes_are_named(recorded):
    assert '"lab" and "gangs"' in recorded.berth("simulate", "--from-journal", expect=2).stderr
    assert "needs --from-journal" in berth("simulate", "--with=x", "jobs.csv", expect=2).stderr
    mixed = recorded.berth("simulate", "--from-journal", "--pool=mixed", expect=2)
    assert "no job to play: workloads of another system" in mixed.stderr


def test_a_running_workload_with_no_pod_sets_takes_what_it_held(site, service):
    first = snapshot(running("bare", 6), Job("next", 6))
    del first.workloads[0].pod_sets[:]
    states = {0: first, 10: snapshot(running("next", 6)), 15: snapshot()}
    record(service, "lab", without_times(states), shadow=True)

    assert play(site).minutes("startedMs") == {"bare": 0, "next": 10}


def test_where_there_are_no_queues_lone_pods_are_jobs(site, service):
    def alone(*gangs):
        state = pod_clusters.snapshot(*gangs, nodes=("n1",))
        state.dialect = ""
        del state.queues[:]
        del state.workloads[:]
        for pod in state.pods:
            pod.ClearField("workload")
            pod.standalone = True
        return state

    states = {
        0: alone(gang("first", 4, "n1")),
        2: alone(gang("first", 4, "n1"), gang("second", 4, "")),
        7: alone(gang("second", 4, "n1")),
        9: alone(),
    }
    record(service, "lab", states, shadow=True, policy={"profile": "berth"})

    assert play(site).minutes("startedMs") == {"first-0": 0, "second-0": 7}
