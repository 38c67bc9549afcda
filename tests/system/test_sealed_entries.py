"""ReadDecisions passes decisions on as they are stored, unless it is asked for views."""

from clusters import Job, snapshot
from records import compress, rewrite_record, through_zstd, zstd


def test_entries_are_the_same_either_way(service):
    service.decide(snapshot(Job("a", 8), Job("b", 8)))
    service.decide(snapshot(), pool="empty")

    decoded = service.call("ReadDecisions", include_views=True).entries
    for entry in decoded:
        entry.ClearField("view")
    passed_on = service.call("ReadDecisions").entries
    assert passed_on == decoded
    assert [len(entry.decisions.decisions) for entry in passed_on] == [2, 0]
    assert passed_on[1].HasField("decisions")


def test_a_decision_that_is_not_text_is_damage_and_blocks_nothing(site, service):
    service.decide(snapshot(Job("a", 1)))
    later = service.decide(snapshot(Job("b", 1)), pool="other")

    def spoil(record):
        return compress(through_zstd(zstd.ZSTD_decompress, record).replace(b"ml/a", b"ml/\xff"))

    rewrite_record(site, 1, spoil)
    first, second = service.call("ReadDecisions").entries
    assert first.damage == "it is not a berth.v1.Entry"
    assert second.decisions == later.decisions
