"""Explain, on a served pool."""

import contract
import pytest
from clusters import Job, snapshot
from contract import Refused

CONTENDED = snapshot(Job("low", 6, running=True), Job("high", 4, priority=9))


def test_it_explains_the_latest_answer_with_its_holds(client, pool):
    first = client.decide(CONTENDED, pool)
    told = client.call("Explain", pool=pool, workload="ml/high")

    assert (told.sequence, told.generation) == (first.sequence, 1)
    assert told.explanation.decision == first.decisions.decisions[0]
    assert [fate.reason for fate in told.explanation.fates] == ["Chosen"]

    client.decide(CONTENDED, pool)
    preemptor = client.call("Explain", pool=pool, workload="ml/high").explanation
    victim = client.call("Explain", pool=pool, workload="low").explanation

    assert preemptor.decision.reason == "Held"
    assert victim.preemptor == "ml/high"


def test_the_command_asks_the_server_when_it_has_no_files(shared_site, client, pool):
    client.decide(CONTENDED, pool)

    told = shared_site.berth("explain", "ml/low", "--pool", pool)
    unknown = shared_site.berth("explain", "ml/nobody", "--pool", pool, expect=2)

    assert "is evicted for ml/high" in told.stdout
    assert "ml/nobody" in unknown.stderr


def test_a_pool_that_is_unknown_or_not_decided_yet_is_told_apart(broker):
    broker.publish(CONTENDED, "lab")

    for pool, code in [("lab", contract.FAILED_PRECONDITION), ("other", contract.NOT_FOUND)]:
        with pytest.raises(Refused) as refusal:
            broker.call("Explain", pool=pool, workload="ml/high")
        assert refusal.value.code == code
