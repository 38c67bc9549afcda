"""`berth replay` with another policy or other manifests."""

import csv
import io
import json

import pod_clusters
import pytest
from clusters import Job, kueue_object, snapshot
from contract import pb
from overlays import cluster_queue, node
from pod_clusters import gang
from processes import Site, berth, key
from records import alter


def futile():
    """Evicting `small` frees the quota for `big`, whose one pod is larger than any node."""
    result = snapshot(Job("small", 4, running=True), Job("big", 1, priority=9))
    result.resources.append("pods")
    result.shapes.add(resources=[0], amounts=[6])
    result.workloads[1].pod_sets[0].shape = 1
    for name in ("n1", "n2"):
        result.nodes.add(name=name, allocatable=pb.Amounts(resources=[0, 1], amounts=[4, 110]))
    return result


def short_gang():
    """It has lost a pod, and long ago."""
    result = pod_clusters.kai_snapshot(gang("short", 1, "n1", min_pods=2))
    result.workloads[0].group.stale_since_ms = 1
    return result


def partial():
    result = snapshot(Job("elastic", 8), quota=4)
    result.workloads[0].pod_sets[0].min_count = 2
    return result


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """In entries 1 to 4, of the pool lab, b waits for a: but for entry 3, which lacks b."""
    with Site(tmp_path_factory.mktemp("recorded")) as site:
        site.start_redis()
        client = site.start_broker()
        worker = site.start_worker()
        a, b = Job("a", 6, running=True), Job("b", 6)
        for jobs in ([a, b], [a, b], [a], [a, b]):
            client.decide(snapshot(*jobs))
        client.decide(futile(), "futile")
        client.decide(snapshot(Job("x", 2), flavors=("a100", "h100")), "flavors")
        client.decide(partial(), "partial")
        low = [Job("low", 4, running=True), Job("middle", 4, priority=1, running=True)]
        client.decide(snapshot(*low, Job("high", 8, priority=9)), "victims")
        client.decide(snapshot(Job('=1+1,"x"', 9)), "hostile")
        gangs = pod_clusters.snapshot(
            gang("old", 4, "n1"), gang("new", 4, "", priority=9), nodes=("n1",)
        )
        client.decide(gangs, "gangs", policy=pod_clusters.volcano())
        client.decide(pod_clusters.snapshot(gang("one", 4, ""), nodes=("n1",)), "nodes")
        client.decide(short_gang(), "stale")
        client.decide(snapshot(Job("first", 6)), "held")
        client.decide(snapshot(Job("first", 6)), "held")
        worker.stop()
        yield site


@pytest.fixture
def history(recorded):
    """The same, put back as it was after the test."""
    saved = {name: recorded.redis.dump(name) for name in recorded.redis.scan_iter()}
    yield recorded
    for name, value in saved.items():
        recorded.redis.restore(name, 0, value, replace=True)


def verdict(difference, side):
    return difference.get(side, {}).get("verdict", "").removeprefix("VERDICT_")


class Outcome:
    def __init__(self, result):
        records = [json.loads(line) for line in result.stdout.splitlines()]
        self.differences = [each["difference"] for each in records if "difference" in each]
        self.skipped = [each["skipped"] for each in records if "skipped" in each]
        self.totals = records[-1]["totals"]
        self.remarks = result.stderr

    def summary(self):
        """(sequence, workload, verdict before, verdict after) of each."""
        return [
            (
                int(each["sequence"]),
                each["workload"],
                verdict(each, "before"),
                verdict(each, "after"),
            )
            for each in self.differences
        ]

    def aspects(self):
        [difference] = self.differences
        return [each.removeprefix("ASPECT_") for each in difference["aspects"]]


def what_if(site, *flags, manifests=None, expect=1):
    if manifests is not None:
        flags += ("--with", "-")
    return Outcome(site.berth("replay", "-o", "json", *flags, stdin=manifests or "", expect=expect))


def test_a_futile_preemption_becomes_a_wait_under_berth(recorded):
    result = recorded.berth("replay", "--pool=futile", "--profile=berth", expect=1)
    rows = [line.split() for line in result.stdout.splitlines()]

    [big] = [row for row in rows if row[:1] == ["ml/big"]]
    assert (big[2], big[4]) == ("PREEMPT", "WAIT")
    assert ["victims", "ml/small", "-"] in rows
    assert rows[-1] == ["research", "1", "0", "0", "0", "1"]
    assert "1 difference in 1 entry" in result.stderr


def test_the_recorded_policy_and_quota_differ_in_nothing(recorded):
    flags = ["--pool=lab", "--profile=kueue", "--with=-"]
    result = recorded.berth("replay", *flags, stdin=cluster_queue(8))
    assert result.stdout == "Nothing differs in 4 entries.\n"


def test_a_difference_is_told_again_only_after_it_has_ceased(recorded):
    outcome = what_if(recorded, "--pool=lab", manifests=cluster_queue(12))

    assert outcome.summary() == [(1, "ml/b", "WAIT", "ADMIT"), (4, "ml/b", "WAIT", "ADMIT")]
    assert outcome.totals == {
        "entriesCompared": "4",
        "differences": "2",
        "queues": [{"queue": "research", "differences": "2", "newlyAdmitted": "2"}],
    }
    assert "replace 1 object, and add 0" in outcome.remarks


def test_a_wait_that_its_entry_leaves_out_is_compared_too(recorded):
    outcome = what_if(recorded, "--from=2", "--to=2", manifests=cluster_queue(12))

    assert outcome.summary() == [(2, "ml/b", "WAIT", "ADMIT")]
    assert outcome.differences[0]["before"]["reason"] == "InsufficientQuota"


def test_the_recorded_holds_stay(recorded):
    outcome = what_if(recorded, "--pool=held", manifests=cluster_queue(1))
    assert [row[1:] for row in outcome.summary()] == [("ml/first", "ADMIT", "WAIT")]


@pytest.mark.parametrize(
    ("pool", "manifests", "aspect"),
    [
        ("lab", cluster_queue(8, stopPolicy="Hold"), "REASON"),
        ("flavors", cluster_queue(8, flavors=("h100", "a100")), "FLAVORS"),
        ("partial", cluster_queue(6), "COUNTS"),
        ("victims", cluster_queue(12), "VICTIMS"),
        ("nodes", node("n1", 4, unschedulable=True) + node("n9", 4), "NODES"),
    ],
    ids=lambda value: value if value.isupper() else "",
)
def test_what_differs_under_the_same_verdict(recorded, pool, manifests, aspect):
    first_only = ["--to=1"] if pool == "lab" else []
    outcome = what_if(recorded, "--pool", pool, *first_only, manifests=manifests)

    assert outcome.aspects() == [aspect]
    assert outcome.summary()[0][2] == outcome.summary()[0][3]


def test_one_more_node_spares_a_victim(recorded, tmp_path):
    (tmp_path / "n2.yaml").write_text(node("n2", 4))
    outcome = what_if(recorded, "--pool=gangs", "--with", tmp_path)

    assert [row[1:] for row in outcome.summary()] == [("ml/new", "PREEMPT", "ADMIT")]
    assert outcome.totals["queues"][0]["noLongerEvicted"] == "1"


def test_an_eviction_on_behalf_of_nobody_is_compared(recorded, tmp_path):
    config = tmp_path / "kai.yaml"
    config.write_text("actions: allocate\n")
    outcome = what_if(recorded, "--pool=stale", "--config", config)

    assert outcome.aspects() == ["EVICTION"]
    assert outcome.differences[0]["evictionsBefore"][0]["pods"] == ["ml/short-0"]
    assert "evictionsAfter" not in outcome.differences[0]


def test_a_recorded_configuration_stays_only_with_a_profile_that_it_goes_with(recorded):
    kept = what_if(recorded, "--pool=gangs", "--profile=volcano", expect=0)
    assert "left out" not in kept.remarks

    dropped = what_if(recorded, "--pool=gangs", "--profile=kai")
    assert "recorded with volcano does not go with kai" in dropped.remarks
    assert dropped.skipped == []


@pytest.mark.parametrize(
    ("flag", "count"),
    [
        ("--workload=big", 1),
        ("--workload=ml/small", 1),
        ("--workload=other", 0),
        ("--queue=research", 1),
        ("--queue=other", 0),
        ("--verdict=wait", 1),
        ("--verdict=evict", 1),
        ("--verdict=admit", 0),
    ],
)
def test_filters_pick_among_the_differences(recorded, flag, count):
    outcome = what_if(recorded, "--pool=futile", "--profile=berth", flag, expect=count)
    assert len(outcome.differences) == int(outcome.totals.get("differences", 0)) == count


def test_names_stay_text_in_csv(recorded):
    flags = ["--pool=hostile", "--with=-", "-o", "csv"]
    result = recorded.berth("replay", *flags, stdin=cluster_queue(9), expect=1)

    [row] = csv.DictReader(io.StringIO(result.stdout))
    assert row["workload"] == 'ml/=1+1,"x"'
    assert (row["aspect"], row["verdict_before"], row["verdict_after"]) == (
        "verdict",
        "WAIT",
        "ADMIT",
    )


def test_every_source_tells_the_same_and_nothing_is_written(recorded, tmp_path):
    def stored():
        names = set(recorded.redis.scan_iter(key("[jip]*")))  # the journal, inputs and pools
        return {name: recorded.redis.dump(name) for name in names}

    flags = ["--profile=berth", "-o", "json"]
    export = tmp_path / "all.berth"
    recorded.berth("journal export", export)
    before = stored()
    output = recorded.berth("replay", *flags, expect=1).stdout

    assert berth("replay", "--redis", recorded.redis_url, *flags, expect=1).stdout == output
    assert berth("replay", export, *flags, expect=1).stdout == output
    assert key("journal").encode() in before
    assert stored() == before


def test_an_entry_of_another_engine_is_compared_as_it_was_recorded(history):
    def make_older(entry):
        entry.engine_version = 999
        entry.answer_digest = "0" * 64
        for decision in entry.decisions.decisions:
            decision.verdict = pb.VERDICT_ADMIT

    alter(history, 1, make_older)
    alter(history, 2, make_older)
    outcome = what_if(history, "--pool=lab", "--profile=kueue")

    assert outcome.summary() == [(1, "ml/b", "ADMIT", "WAIT")]
    assert outcome.remarks.count("made by engine 999") == 1


def test_a_damaged_entry_is_reported_and_the_rest_compared(history):
    history.redis.xdel(key("journal"), "1-0")
    outcome = what_if(history, "--pool=lab", manifests=cluster_queue(12))

    assert [(each["sequence"], each["damaged"]) for each in outcome.skipped] == [("1", True)]
    assert [row[0] for row in outcome.summary()] == [2, 4]


def test_shared_quota_is_overlaid_and_a_profile_that_refuses_it_is_reported(site, service):
    flavor = json.dumps(kueue_object("ResourceFlavor", "a100", {}))
    site.berth("quota apply", "-", stdin=flavor + cluster_queue(4))
    service.decide(snapshot(Job("a", 6), quota=100))
    service.decide(pod_clusters.snapshot(gang("one", 4, "")), "gangs")

    more = what_if(site, "--pool=lab", manifests=cluster_queue(6))
    assert [row[1:] for row in more.summary()] == [("ml/a", "WAIT", "ADMIT")]

    refused = what_if(site, "--profile=volcano")
    [skipped] = refused.skipped
    assert "cannot honour shared quota" in skipped["detail"]
    assert refused.totals["entriesCompared"] == "1"


def test_the_variables_of_publish_do_not_ask_for_a_what_if(recorded):
    result = recorded.berth("replay", "--pool=futile", env={"BERTH_PROFILE": "berth"})
    assert "PREEMPT" in result.stdout


@pytest.mark.parametrize(
    ("flags", "stdin", "status", "cause"),
    [
        (["--profile=kueeu"], "", 2, "unknown profile"),
        (["--with=-"], "", 2, "it has no queue"),
        (["--with=-"], cluster_queue("many"), 2, "nominalQuota"),
        (["--profile=berth", "--verify"], "", 2, "--verify"),
        (["--profile=berth", "--pool=lba"], "", 1, "no entry"),
    ],
    ids=["profile", "empty", "quantity", "verify", "pool"],
)
def test_mistakes_are_named(recorded, flags, stdin, status, cause):
    assert cause in recorded.berth("replay", *flags, stdin=stdin, expect=status).stderr
