"""`berth simulate` on each system's manifests, under its own profile and the others'."""

import job_objects as jobs
import kai_objects as kai
import kueue_objects as kueue
import mcad_objects as mcad
import pytest
import volcano_cases as volcano
from simulations import ALL, ONE_NODE, jobs_of, play, simulate, spans, warnings_of

GPU = "nvidia.com/gpu"
NODE = volcano.node("n", cpu=64, gpu=8)


def timed(manifest, run_time, second=None):
    metadata = manifest["metadata"]
    metadata["annotations"] = (metadata.get("annotations") or {}) | {"berth/run-time": run_time}
    if second is not None:
        metadata["creationTimestamp"] = kueue.timestamp(second)
    return manifest


def kueue_jobs():
    yield from [kueue.flavor(), *kueue.queue("q", quotas={"default": {GPU: 8}})]
    for name, second in [("a", 0), ("b", 20)]:
        yield timed(kueue.pending(name, "q", pod_sets=[kueue.pod_set({GPU: 4}, 2)]), "100s", second)


def volcano_jobs():
    yield volcano.queue("q")
    for name, second in [("a", 0), ("b", 20)]:
        group, *pods = volcano.job(name, volcano.pods(2, gpu=4), minimum=2, queue="q")
        yield from [timed(group, "100s", second), *pods]


def kai_jobs():
    yield kai.queue("q", quota=8)
    for name, second in [("a", 0), ("b", 20)]:
        rank, group, *pods = kai.job(name, "q", kai.Pod(gpus=4), kai.Pod(gpus=4))
        yield from [rank, timed(group, "100s", second), *pods]


def mcad_jobs():
    yield from [mcad.subtree(None, root={GPU: 8}), mcad.subtree("root", q={GPU: 8})]
    for name, second in [("a", 0), ("b", 20)]:
        yield timed(mcad.wrapper(name, "q", {GPU: 8}), "100s", second)


@pytest.mark.parametrize("objects", [kueue_jobs, volcano_jobs, kai_jobs, mcad_jobs])
def test_any_systems_manifests_play_under_every_profile(berth, objects):
    result = simulate(berth, "all", berth.write("all.json", [NODE, *objects()]))

    assert warnings_of(result) == {}
    assert {run["profile"]: spans(run) for run in result["runs"]} == {
        profile: {"a": (0, 100), "b": (100, 200)} for profile in ALL
    }
    assert {job["queue"] for run in result["runs"] for job in run["jobs"]} == {"q"}


@pytest.mark.parametrize("objects", [kueue_jobs, volcano_jobs, kai_jobs, mcad_jobs])
def test_a_table_of_jobs_joins_the_manifests_queues(berth, objects):
    table = berth.write("more.csv", "name,queue,submit,duration,gpus\nc,q,40,50,8\n")
    nodes = ["--nodes", berth.write("nodes.csv", ONE_NODE)]
    result = simulate(berth, "all", *nodes, table, berth.write("all.json", list(objects())))

    assert [spans(run)["c"] for run in result["runs"]] == [(200, 250)] * len(ALL)


def test_the_manifests_pick_the_profile(berth):
    result = berth.run("simulate", berth.write("all.json", [NODE, *kai_jobs()]))

    assert "using the profile kai" in result.stderr
    assert result.stdout.splitlines()[1].startswith("kai ")


def test_own_objects_keep_what_a_trace_cannot_say(berth):
    """The strict queue holds `small` behind `large`; described for others, it does not."""
    objects = [
        NODE,
        kueue.flavor(),
        *kueue.queue("q", cpu=8, queueingStrategy="StrictFIFO"),
        timed(kueue.pending("first", "q", 6), "100s"),
        timed(kueue.pending("large", "q", 8, second=20), "100s"),
        timed(kueue.pending("small", "q", 2, second=40), "10s"),
    ]
    result = simulate(berth, "kueue,berth,mcad", berth.write("all.json", objects))

    assert [spans(run)["small"][0] for run in result["runs"]] == [200, 200, 40]


@pytest.mark.parametrize("profile", ["kueue", "berth"])
def test_a_flavor_confines_pods_and_lets_them_past_taints(berth, profile):
    spot = {"key": "spot", "effect": "NoSchedule"}
    objects = [
        volcano.node("plain", cpu=8),
        volcano.node("spot", cpu=4, labels={"type": "spot"}, taints=[spot]),
        kueue.flavor(nodeLabels={"type": "spot"}, tolerations=[spot | {"operator": "Exists"}]),
        *kueue.queue("q", cpu=100),
        timed(kueue.pending("a", "q", 4), "100s"),
        timed(kueue.pending("b", "q", 4, second=20), "100s"),
    ]

    assert spans(play(berth, profile, berth.write("all.json", objects)))["b"] == (100, 200)


@pytest.mark.parametrize("profile", ALL)
def test_other_pods_keep_their_room(berth, profile):
    objects = [NODE, volcano.stranger("daemon", "n", 1, 0, 1), *kueue_jobs()]

    assert play(berth, profile, berth.write("all.json", objects))["total"]["neverStarted"] == 2


def test_run_times_come_from_the_annotation_the_deadline_or_the_flag(berth):
    objects = [
        *jobs.QUEUES,
        timed(jobs.job("noted", spec={"activeDeadlineSeconds": 500}), "1m"),
        jobs.job("deadline", spec={"activeDeadlineSeconds": 500}),
        jobs.job("neither"),
        timed(jobs.job(None, generateName="sweep-"), "70s", 0),
        timed(jobs.job(None, generateName="sweep-"), "80s", 20),
    ]
    run = play(berth, "kueue", "--run-time", "2h", berth.write("all.json", objects))

    assert sorted(end - start for start, end in spans(run).values()) == [60, 70, 80, 500, 7200]


def test_a_bad_run_time_is_refused(berth):
    objects = [*jobs.QUEUES, timed(jobs.job(), "soon")]
    error = berth.run("simulate", berth.write("all.json", objects), status=2).stderr

    assert "Job ns/x" in error
    assert '"soon" is not a duration' in error


def test_running_work_is_played_from_its_creation(berth):
    objects = [
        kueue.flavor(),
        *kueue.queue("q", cpu=4),
        timed(kueue.pending("waiting", "q", 4), "100s"),
        timed(kueue.running("running", "q", 4), "100s", second=20),
    ]
    run = play(berth, "kueue", berth.write("all.json", objects))

    assert spans(run) == {"waiting": (0, 100), "running": (100, 200)}


def test_work_with_no_queue_never_starts_under_any_profile(berth):
    objects = [NODE, *kueue_jobs(), kueue.pending("lost", "nowhere", 1)]
    result = simulate(berth, "kueue,kai", berth.write("all.json", objects))

    reasons = [jobs_of(run)["lost"]["reason"] for run in result["runs"]]
    assert reasons == ["LocalQueueMissing", "QueueMissing"]


def test_a_second_systems_work_is_left_out_with_a_warning(berth):
    objects = [NODE, *kueue_jobs(), *volcano.job("gang")]
    result = simulate(berth, "kueue", berth.write("all.json", objects))

    assert jobs_of(result["runs"][0]).keys() == {"a", "b"}
    assert "ns/gang" in warnings_of(result)["OtherSchedulersWork"]


def test_plain_pods_are_jobs_where_no_system_is_named(berth):
    pods = [
        timed(volcano.stranger(name, None, 1, 0, 8), "100s", second)
        for name, second in [("a", 0), ("b", 20)]
    ]
    result = simulate(berth, "all", berth.write("all.json", [NODE, *pods]))

    assert [spans(run) for run in result["runs"]] == [{"a": (0, 100), "b": (100, 200)}] * len(ALL)
