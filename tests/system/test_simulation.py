"""The guarantees, under seeded carelessness. The simulation itself checks every decision."""

import os
import signal

import pytest
from processes import until
from simulation import Simulation

STEPS = 400


@pytest.mark.parametrize("seed", range(2))
def test_nothing_is_granted_twice_and_quota_is_kept(site, seed):
    site.start_up("--data=data", "--validity=1s", "--skew=50ms", "--lease=1s")
    client = site.connect()
    simulation = Simulation(client, "lab", seed)

    simulation.run(STEPS)
    owner = until(lambda: client.status().pools[0].owner_pid, "the pool has an owner")
    os.kill(owner, signal.SIGKILL)
    simulation.run(STEPS)

    assert all(simulation.counts[event] for event in ("grants", "evictions", "overtaking"))
    site.berth("replay", "--verify")
