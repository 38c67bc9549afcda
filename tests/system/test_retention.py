"""Trimming by age and size: what goes, what stays, and who is told."""

import contract
import pytest
from accounts import check_accounts, named
from clusters import Job, snapshot, verdicts
from contract import Refused, pb
from histories import SHORT_VALIDITY, BusyCluster, record_every_kind, replayed, trim_through
from processes import key, until
from records import alter, findings
from test_forest import TREE, allocate, apply


def checkpoint(client):
    return [entry.sequence for entry in client.call("ReadDecisions", checkpoint=True).entries]


def await_all_trimmed(client):
    def is_all_trimmed():
        status = client.status()
        return status.history.trimmed_through == status.end.sequence

    until(is_all_trimmed, "all is trimmed")


def test_what_is_left_verifies_wherever_the_journal_is_cut(site, service):
    record_every_kind(site, service)
    kept = {2: [1, 2], 4: [1, 3], 6: [1, 5], 9: [1, 7, 8, 9], 10: [1, 7, 8, 9, 10]}

    for cut, expected in kept.items():
        trim_through(site, cut)

        assert checkpoint(service) == expected
        assert [entry.sequence for entry in service.journal()] == list(range(cut + 1, 12))
        result = site.berth("replay", "--verify")
        assert result.stdout.startswith(f"{11 - cut} entr")
        assert f"history begins with entry {cut + 1}" in result.stderr
        check_accounts(site.redis)


def test_the_first_entry_that_is_kept_is_checked_against_the_checkpoint(site, service):
    jobs = [Job("a", 6), Job("b", 6)]
    service.decide(snapshot(*jobs), shadow=True)
    service.decide(snapshot(*jobs, Job("c", 6)), shadow=True)
    trim_through(site, 1)

    def drop_the_wait_of_c(entry):
        del entry.decisions.decisions[-1]

    alter(site, 2, drop_the_wait_of_c)
    [(sequence, kind, detail)] = findings(site)
    assert (sequence, kind) == (2, "DAMAGED")
    assert "replay gives WAIT ml/c" in detail


def test_the_checkpoint_has_the_forest_since_its_last_whole_state(site, broker):
    apply(site, TREE)
    for number in range(52):
        allocate(broker, f"job-{number}", 1)
        broker.call("Release", id=f"job-{number}")
    trim_through(site, 103)

    assert checkpoint(broker) == [101, 102, 103]
    assert "2 entries verified" in site.berth("replay", "--verify").stdout


def test_a_cursor_that_is_too_old_is_told_so(site, service):
    for gpus in range(1, 5):
        service.decide(snapshot(Job("a", gpus)))
    trim_through(site, 2)

    for sequence in (0, 1):
        with pytest.raises(Refused, match=r"too old.*up to 2 have been trimmed") as refusal:
            service.call("ReadDecisions", cursor=pb.Cursor(sequence=sequence))
        assert refusal.value.code == contract.OUT_OF_RANGE
    for fields in ({}, {"cursor": pb.Cursor(sequence=2)}):
        page = service.call("ReadDecisions", **fields)
        assert ([entry.sequence for entry in page.entries], page.trimmed_through) == ([3, 4], 2)

    outcome = pb.Outcome(workload="ml/a", kind=pb.OUTCOME_KIND_FAILED)
    with pytest.raises(Refused, match="entry 1 has expired") as refusal:
        service.call("ReportOutcome", sequence=1, outcomes=[outcome])
    assert refusal.value.code == contract.OUT_OF_RANGE

    assert "too old" in site.berth("watch", "--after=1", expect=1).stderr
    assert "entry 3" in site.berth("watch", "--after=0", "--count=1").stdout
    assert "has been trimmed" in site.berth("explain", "a", "--entry=1", expect=1).stderr
    assert "2 entries after 2 that were trimmed" in site.berth("status").stdout


def test_trimming_by_age_leaves_a_silent_pool_whole(site):
    site.start_redis()
    client = site.start_broker("--keep-for=1ms", "--keep-size=0")
    site.start_worker(SHORT_VALIDITY)
    policy = pb.Policy(profile="berth")
    first = client.decide(snapshot(Job("big", 9)), policy=policy)
    last = client.decide(snapshot(Job("big", 10)))
    await_all_trimmed(client)

    assert set(named(site.redis, "input")) == {last.snapshot_digest, last.policy_digest}
    with pytest.raises(Refused):
        client.call("GetInput", digest=first.snapshot_digest)
    assert client.call("Explain", pool="lab", workload="big").sequence == last.sequence
    assert client.decide(snapshot(Job("a", 1))).policy_digest == last.policy_digest

    client.call("ForgetPool", pool="lab")
    await_all_trimmed(client)
    assert check_accounts(site.redis) == 0


def test_an_entry_stays_while_it_is_valid(site):
    site.start_redis()
    client = site.start_broker("--keep-size=1")
    site.start_worker("--validity=1h")
    client.publish(snapshot(Job("a", 1)), "shadow", shadow=True)
    until(lambda: client.status().end.sequence == 1, "it is decided")
    entry = client.decide(snapshot(Job("a", 1)))

    until(lambda: client.status().history.trimmed_through == 1, "the shadow's entry is trimmed")
    assert [each.sequence for each in client.journal()] == [entry.sequence]


def test_trimming_by_size_keeps_redis_bounded(site):
    bound = 300_000
    site.start_redis()
    client = site.start_broker(f"--keep-size={bound}")
    site.start_worker(SHORT_VALIDITY)
    cluster = BusyCluster(pods=400)
    for _ in range(70):
        cluster.step(replaced_pods=40)
        client.decide(cluster.snapshot())
    until(lambda: client.status().history.bytes <= bound, "history is within its bound")

    history = client.status().history
    assert (history.keep_bytes, history.keep_ms) == (bound, 14 * 24 * 3600 * 1000)
    assert 0 < history.trimmed_through < 70
    site.berth("replay", "--verify")
    site.broker.stop()
    assert check_accounts(site.redis) > bound / 2


def test_undecided_generations_are_kept_until_a_later_one_is_committed(site, broker):
    digests = [broker.publish(snapshot(Job("a", gpus))).snapshot_digest for gpus in (1, 2)]
    receipt = broker.publish(snapshot(Job("a", 3)))
    assert set(digests) < set(named(site.redis, "input"))

    site.start_worker()
    assert verdicts(broker.await_entry(receipt)) == {"a": "ADMIT"}
    assert set(named(site.redis, "input")) == {receipt.snapshot_digest, receipt.policy_digest}
    check_accounts(site.redis)


def test_undecided_generations_do_not_pile_up_without_a_worker(site, broker):
    old = broker.publish(snapshot(Job("a", 1)))
    generation, _, digests = site.redis.lindex(key("undecided:lab"), 0).split(b" ", 2)
    site.redis.lset(key("undecided:lab"), 0, b" ".join([generation, b"1", digests]))
    broker.publish(snapshot(Job("a", 2)))

    assert old.snapshot_digest not in named(site.redis, "input")
    check_accounts(site.redis)


def test_a_refused_snapshot_leaves_nothing_that_lasts(site, broker):
    broker.publish(snapshot(Job("a", 1)), generation=5)
    before = check_accounts(site.redis)
    with pytest.raises(Refused, match="not newer"):
        broker.publish(snapshot(Job("a", 2)), generation=4)
    assert check_accounts(site.redis) == before


def test_a_full_redis_is_relieved(site, service):
    for gpus in range(1, 4):
        service.decide(snapshot(Job("a", gpus)), shadow=True)
    site.redis.config_set("maxmemory", 1)
    site.start_broker("--keep-size=1")

    until(lambda: site.redis.hget(key("history"), "trimmed_through") == b"3", "it is trimmed")
    site.redis.config_set("maxmemory", 0)
    assert replayed(site.berth) == []


@pytest.mark.parametrize("flag", ["--keep-size=lots", "--keep-size=-1", "--keep-for=7"])
def test_a_bad_bound_is_named(site, flag):
    broker = site.start_berth("broker", "--redis", site.redis_url, flag)
    assert broker.wait() == 2
    assert flag.partition("=")[0] in broker.log()
