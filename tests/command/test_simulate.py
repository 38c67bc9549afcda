"""What happens over virtual time. Every figure is worked out by hand.

The defaults are a period of 10 s, a termination delay of 30 s and a ready timeout of 600 s.
"""

import pytest
from program import ROOT
from simulations import ALL, TWO_NODES, by_name, jobs_of, play, seconds, simulate, spans, tables

HALVES = "queue,gpus\na,4\nb,4\n"
RECLAIM = """name,queue,submit,duration,gpus
borrower,a,0,3600,8
owner,b,900,600,4
"""


@pytest.mark.parametrize("profile", ALL)
def test_jobs_take_turns_on_a_full_node(berth, profile):
    jobs = "name,submit,duration,gpus\na,0,100,8\nb,20,200,8\nc,30,100,8\n"
    run = play(berth, profile, *tables(berth, jobs))

    assert spans(run) == {"a": (0, 100), "b": (100, 300), "c": (300, 400)}
    assert run["total"] == {
        "jobs": 3,
        "finished": 3,
        "medianWaitMs": "80000",
        "p99WaitMs": "270000",
    }
    assert run["utilisation"] == 1  # up to 220 s, when b would have ended
    assert seconds(run, "makespanMs") == 400


def test_decisions_are_a_period_apart_and_only_for_work_that_waits(berth):
    jobs = "name,submit,duration,gpus\na,0,5000,1\nb,1,5000,1\nc,2,5000,1\nd,1000,1,1\n"
    run = play(berth, "kai", "--period", "25s", *tables(berth, jobs))

    assert [start for start, _ in spans(run).values()] == [0, 25, 25, 1000]
    assert run["cycles"] == 3


@pytest.mark.parametrize("profile", ["berth", "kueue", "kueue-fair", "kai"])
def test_a_victim_terminates_loses_its_work_and_comes_back(berth, profile):
    run = play(berth, profile, *tables(berth, RECLAIM, queues=HALVES))
    queues = by_name(run["queues"])

    assert spans(run) == {"borrower": (0, 1530 + 3600), "owner": (930, 1530)}
    assert (queues["a"]["evictions"], queues["a"]["lostHours"]) == (1, 8 * 900 / 3600)
    assert seconds(jobs_of(run)["borrower"], "waitMs") == 1530 - 900
    assert run["utilisation"] == round((4 * 600 + 8 * (3600 - 1530)) / (8 * 3600), 4)

    served = [round(4500 / 5130, 4), round(600 / 630, 4)]
    assert [queues[name]["quotaServed"] for name in "ab"] == served
    assert run["fairness"] == round(sum(served) ** 2 / (2 * sum(s * s for s in served)), 4)


def test_the_termination_delay_is_a_flag(berth):
    run = play(berth, "kueue", "--termination-delay", "5m", *tables(berth, RECLAIM, queues=HALVES))

    assert spans(run)["owner"] == (1200, 1800)
    assert run["total"]["evictions"] == 1


def test_holds_keep_freed_room_from_a_newcomer(berth):
    """The newcomer's queue is below its quota, so it would go first when the victim has gone."""
    jobs = """name,queue,submit,duration,gpus
victim,a,0,1000,8
owner,b,100,100,6
newcomer,c,115,100,4
"""
    queues = "queue,gpus\na,0\nb,6\nc,4\n"
    run = play(berth, "kai", *tables(berth, jobs, queues=queues))

    assert spans(run)["owner"][0] == 130


def test_each_profile_may_have_its_own_configuration(berth):
    eager = f"mcad={ROOT / 'examples' / 'mcad-preemption.yaml'}"
    result = simulate(berth, f"mcad,{eager}", *tables(berth, RECLAIM, queues=HALVES))

    assert [run["profile"] for run in result["runs"]] == ["mcad", eager]
    assert [spans(run)["owner"][0] for run in result["runs"]] == [3600, 930]


@pytest.mark.parametrize("profile", ["berth", "kueue", "volcano", "kai", "mcad"])
def test_a_queue_stays_within_its_maximum(berth, profile):
    jobs = "name,queue,duration,gpus\nx,a,100,2\ny,a,100,2\n"
    run = play(berth, profile, *tables(berth, jobs, queues="queue,gpus,max_gpus\na,2,2\n"))

    assert spans(run) == {"x": (0, 100), "y": (100, 200)}


@pytest.mark.parametrize("profile", ALL)
def test_gpus_beyond_all_quotas_can_be_borrowed(berth, profile):
    jobs = "name,queue,duration,gpus\nx,a,100,8\n"
    run = play(berth, profile, *tables(berth, jobs, queues="queue,gpus\na,2\n"))

    assert spans(run) == {"x": (0, 100)}


@pytest.mark.parametrize("profile", ALL)
def test_only_some_profiles_share_a_gpu(berth, profile):
    jobs = "name,submit,duration,gpus\na,0,100,0.5\nb,20,100,0.5\nc,40,100,0.5\n"
    run = play(berth, profile, *tables(berth, jobs, "node,gpus\nn,1\n"))

    shares = profile in ("berth", "berth-fair", "kai")
    assert [start for start, _ in spans(run).values()] == (
        [0, 20, 100] if shares else [0, 100, 200]
    )


@pytest.mark.parametrize("profile", ALL)
def test_a_job_gets_the_model_of_gpu_that_it_names(berth, profile):
    jobs = "name,duration,gpus,gpu_model\na,100,1,T4|V100\nb,100,1,V100\n"
    run = play(berth, profile, *tables(berth, jobs, "node,gpus,gpu_model\nm,1,A100\nn,1,V100\n"))

    assert sorted(spans(run).values()) == [(0, 100), (100, 200)]


def test_an_elastic_job_runs_on_when_it_loses_spare_pods(berth):
    jobs = """name,queue,submit,duration,pods,min_pods,gpus
elastic,a,0,3600,4,2,2
owner,b,900,600,1,1,4
"""
    run = play(berth, "kai", *tables(berth, jobs, queues=HALVES))

    assert spans(run) == {"elastic": (0, 3600), "owner": (930, 1530)}
    assert (run["total"]["evictions"], run["total"]["lostHours"]) == (1, 4 * 900 / 3600)


def test_a_threshold_passes_with_no_event(berth):
    """The cluster is decided again 1, 2, 4 and 8 minutes after the owner has come."""
    berth.write(
        "patient.yaml",
        "actions: allocate, reclaim\ntiers:\n- plugins:\n  - name: proportion\n"
        "  - name: minruntime\n    arguments: {defaultReclaimMinRuntime: 20m}\n",
    )
    run = play(berth, "kai=patient.yaml", *tables(berth, RECLAIM, queues=HALVES))

    assert spans(run)["owner"][0] == 900 + 480 + 30


# Profiles that decide on quota alone

SCATTER = """name,submit,duration,gpus,cpu
small-1,0,1000,1,8
small-2,0,1000,1,8
large,100,100,8,8
"""


@pytest.mark.parametrize("profile", ["kueue", "mcad"])
def test_work_that_is_admitted_and_fits_nowhere_is_stranded(berth, profile):
    arguments = tables(berth, SCATTER, TWO_NODES)
    spread = play(berth, profile, "--ready-timeout", "0s", *arguments)
    packed = play(berth, profile, "--binding", "pack", *arguments)

    assert spans(spread)["large"] == (1000, 1100)
    assert spread["total"]["strandedHours"] == 8 * 900 / 3600
    assert spans(packed)["large"] == (100, 200)
    assert "strandedHours" not in packed["total"]


def test_a_stranded_job_gives_up_its_quota_after_the_timeout(berth):
    jobs = "name,submit,duration,gpus\nhuge,0,100,16\nsmall,50,100,1\n"
    run = play(berth, "kueue", *tables(berth, jobs, TWO_NODES))

    assert spans(run) == {"huge": (None, None), "small": (600, 700)}
    assert run["neverStarted"] == {"PodsNotPlaced": 1}
    assert "evictions" not in run["total"]


def test_half_a_gang_keeps_its_node(berth):
    """Quota is for 24 GPUs. The gang's first pod takes the free node, and `late` finds none."""
    jobs = """name,submit,duration,pods,gpus
first,0,500,1,8
gang,100,100,2,8
late,200,100,1,8
"""
    arguments = tables(berth, jobs, TWO_NODES, "queue,gpus\nq,32\n")

    assert spans(play(berth, "kueue", *arguments))["late"] == (600, 700)
    assert spans(play(berth, "godel", *arguments))["late"] == (200, 300)


def test_without_nodes_quota_is_all_there_is(berth):
    arguments = tables(berth, RECLAIM, None, HALVES)
    result = simulate(berth, "kueue,berth", *arguments)

    assert result["capacity"] == 8
    assert [spans(run)["owner"] for run in result["runs"]] == [(930, 1530)] * 2
    error = berth.run("simulate", "--profile", "kueue,kai", *arguments, status=2).stderr
    assert "the profile kai: it places pods, and the input has no node" in error


# Measures


@pytest.mark.parametrize("profile", ALL)
def test_work_that_never_starts_is_counted(berth, profile):
    jobs = "name,submit,duration,gpus\nfits,0,1000,1\nhuge,100,50,9\n"
    run = play(berth, profile, *tables(berth, jobs))

    assert run["total"] == {"jobs": 2, "finished": 1, "neverStarted": 1, "p99WaitMs": "900000"}
    assert run["neverStarted"] == {jobs_of(run)["huge"]["reason"]: 1}


def test_a_simulation_can_be_cut_short(berth):
    jobs = "name,submit,duration,gpus\na,0,1000,6\nb,100,1000,6\nc,600,1,1\n"
    result = simulate(berth, "godel", "--duration", "500s", *tables(berth, jobs))
    (run,) = result["runs"]

    assert spans(run) == {"a": (0, None), "b": (None, None)}
    assert [job.get("reason") for job in run["jobs"]] == [None, "NoNodeFits"]
    assert (seconds(result, "windowMs"), run["utilisation"]) == (500, 0.75)
    assert seconds(run["total"], "p99WaitMs") == 400


def test_percentiles_are_by_rank(berth):
    """The n-th of 200 jobs waits for the n - 1 before it."""
    jobs = "name,duration,gpus\n" + "".join(f"j{n:03},10,8\n" for n in range(200))
    run = play(berth, "kueue", *tables(berth, jobs))

    assert [int(ms) for ms in run["waitPercentilesMs"]] == [0, *range(10_000, 2_000_000, 20_000)]
    assert seconds(run["total"], "medianWaitMs") == 990
    assert seconds(run["total"], "p99WaitMs") == 1970


def test_sizes_are_of_all_pods_together(berth):
    jobs = "pods,gpus,cpu\n1,0,1\n1,0.5,0\n2,0.5,0\n1,1,0\n2,4,0\n9,1,0\n4,8,0\n33,1,0\n"
    run = play(berth, "kai", *tables(berth, jobs))

    assert [(size["name"], size["jobs"]) for size in run["sizes"]] == [
        ("none", 1),
        ("under 1", 1),
        ("1", 2),
        ("up to 8", 1),
        ("up to 32", 2),
        ("over 32", 1),
    ]


def test_the_timeline_has_means_over_steps(berth):
    jobs = "name,submit,duration,gpus\na,0,601,8\nb,100,199,4\n"
    timeline = play(berth, "godel", *tables(berth, jobs))["timeline"]

    assert timeline["stepMs"] == "4000"  # the first power of two with 256 steps in 800 s
    assert timeline["running"] == [8] * 150 + [5] + [4] * 49
    assert timeline["waiting"] == [0] * 25 + [4] * 125 + [1] + [0] * 49


def test_with_no_gpu_job_the_unit_is_cores(berth):
    result = simulate(berth, "kueue", *tables(berth, "duration,cpu\n100,16\n"))

    assert (result["unit"], result["capacity"]) == ("cores", 64)
    assert result["runs"][0]["utilisation"] == 0.25


# The example

EXAMPLE = ROOT / "examples" / "simulate"
CLUSTER = ["--nodes", EXAMPLE / "nodes.csv", "--queues", EXAMPLE / "queues.csv"]


def test_the_same_jobs_in_any_order_give_the_same_bytes(berth):
    header, *rows = (EXAMPLE / "jobs.csv").read_text().splitlines(keepends=True)[:150]
    small = ["--nodes", berth.write("nodes.csv", "node,count,gpus,cpu,memory\nn,8,8,96,1Ti\n")]

    def answer(ordered):
        jobs = berth.write("jobs.csv", header + "".join(ordered))
        flags = ["--profile", "all", "--period", "10m", "--jobs", "-o", "proto"]
        return berth.run("simulate", *flags, *small, jobs).stdout

    assert answer(rows) == answer(reversed(rows))


def test_no_profile_runs_more_than_the_example_has(berth):
    result = simulate(
        berth, "all", "--duration", "4h", "--period", "1m", *CLUSTER, EXAMPLE / "jobs.csv"
    )

    assert [run["profile"] for run in result["runs"]] == ALL
    for run in result["runs"]:
        assert 96 < max(run["timeline"]["running"]) <= result["capacity"] == 192
