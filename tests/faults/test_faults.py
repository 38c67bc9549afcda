from faults import DECK
from runner import run


def test_the_guarantees_hold_through_every_kind_of_fault(tmp_path):
    exercised = run(tmp_path, fault_count=sum(DECK.values()), seed=1)
    assert [name for name, count in exercised.items() if count == 0] == []
