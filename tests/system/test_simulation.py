"""The guarantees, under seeded carelessness. The simulation itself checks every decision."""

import os
import signal

import pytest
from pod_simulation import BerthGpuSimulation, GpuSimulation, PodSimulation
from processes import until
from simulation import Simulation

STEPS = 400


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        *((kind, seed) for kind in (Simulation, PodSimulation, GpuSimulation) for seed in range(2)),
        (BerthGpuSimulation, 0),
    ],
)
def test_nothing_is_granted_twice_and_nothing_is_overfilled(site, kind, seed):
    site.start_up("--data=data", "--validity=1s", "--skew=50ms", "--lease=1s")
    client = site.connect()
    simulation = kind(client, "lab", seed)

    simulation.run(STEPS)
    owner = until(lambda: client.status().pools[0].owner_pid, "the pool has an owner")
    os.kill(owner, signal.SIGKILL)
    simulation.run(STEPS)

    assert all(simulation.counts[event] for event in ("grants", "evictions", "overtaking"))
    site.berth("replay", "--verify")
