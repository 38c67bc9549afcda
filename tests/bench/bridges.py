"""Compares each bridge with its bus's bare client library, and prints a Markdown table.

Usage: bridges.py BERTH [BUS]...
It exits with 1 if a message is lost or out of order, or if a target is missed.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

os.environ["BERTH"] = sys.argv[1]
sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("system", "large")]

from bridge_buses import Kafka, Mqtt, Nats
from processes import Site, key, until
from rest import Rest
from scrapes import Scrape
from service import POOLS, Load

BUILD = Path(sys.argv[1]).resolve().parent
RUNS = 3
SAMPLES = 1000
LEAST_PART_OF_BARE = 0.5

REPEAT_SAMPLES = """
local samples = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', ARGV[1])
redis.call('DEL', KEYS[1])
for sequence = 1, ARGV[2] do
  redis.call('XADD', KEYS[1], sequence .. '-0', unpack(samples[(sequence - 1) % #samples + 1][2]))
end
redis.call('SET', KEYS[2], ARGV[2])
"""


class Journal:
    """Entries that a worker has really committed, repeated to any length."""

    def __init__(self, site):
        self.site = site
        site.start_redis("--appendonly", "no")
        self.client = site.start_broker()
        worker = site.start_worker()
        Load(site).run(SAMPLES + 4 * POOLS)
        worker.stop()

    def fill(self, count):
        self.site.redis.eval(REPEAT_SAMPLES, 2, key("journal"), key("sequence"), SAMPLES, count)
        self.count = count
        self.samples = self.client.call("ReadDecisions", limit=SAMPLES).entries
        self.incarnation = self.samples[0].incarnation
        assert len(self.samples) == SAMPLES and not any(each.damage for each in self.samples)

    def ids_by_pool(self):
        ids = {}
        for index in range(self.count):
            pool = self.samples[index % SAMPLES].pool
            ids.setdefault(pool, []).append(f"{self.incarnation}-{index + 1}")
        return ids


def bare_rate(journal, bus, name):
    samples = b"".join(
        f"{entry.pool}\0{entry.ByteSize()}\0".encode() + entry.SerializeToString()
        for entry in journal.samples
    )
    argv = [BUILD / bus.program, bus.port, name, journal.incarnation, journal.count]
    seconds = subprocess.check_output(list(map(str, argv)), input=samples)
    return journal.count / float(seconds)


def bridge_rate(journal, bus, name):
    """From when its first entries are seen acknowledged, as connecting is not timed for either."""
    site = journal.site
    addresses = ["--bus", bus.url, "--server", site.url, "--http", "127.0.0.1:0"]
    bridge = site.start_berth("bridge", *addresses, "--name", name)
    rest = Rest(site, bridge)

    def sent():
        return Scrape(rest).value("bridge_sent_total")

    untimed = until(sent, "the bridge sends")
    start = time.perf_counter()
    until(lambda: sent() >= journal.count, "the bridge has sent all")
    seconds = time.perf_counter() - start
    bridge.stop()
    return (journal.count - untimed) / seconds


def measure_run(journal, bus, rate_of, name):
    bus.prepare(name)
    rate = rate_of(journal, bus, name)
    assert bus.has_exactly(name, journal.ids_by_pool()), f"{name}: lost or out of order"
    return rate


def spread(rates):
    low, middle, high = (round(each(rates), -3) for each in (min, statistics.median, max))
    return f"{middle:,.0f} ({low:,.0f} to {high:,.0f})"


def measure(journal, bus):
    """Prints a row, and returns its ratio. The two take turns, so that both meet the same noise."""
    journal.fill(bus.count)
    for turn in range(bus.warm_up_runs):
        bus.prepare(f"warm-{turn}")
        bare_rate(journal, bus, f"warm-{turn}")

    bare, bridge = [], []
    for turn in range(RUNS):
        bare.append(measure_run(journal, bus, bare_rate, f"client-{turn}"))
        bridge.append(measure_run(journal, bus, bridge_rate, f"bridge-{turn}"))
    part = statistics.median(bridge) / statistics.median(bare)
    size = statistics.mean(entry.ByteSize() for entry in journal.samples)
    cells = [bus.title, f"{bus.count:,} of {size:.0f} bytes", spread(bridge), spread(bare)]
    print(f"| {' | '.join(cells)} | {part:.2f} |", flush=True)
    return part


def main():
    kinds = [kind for kind in (Nats, Mqtt, Kafka) if kind.title in (sys.argv[2:] or [kind.title])]
    subprocess.run(["ninja", "-C", BUILD, *(k.program for k in kinds)], check=True, stdout=2)
    print("| Bus | Messages | Bridge, a second | Bare client, a second | Ratio |")
    print("| --- | --- | --- | --- | --- |")
    misses = []
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        journal = Journal(site)
        for kind in kinds:
            with closing(kind(site)) as bus:
                if measure(journal, bus) < LEAST_PART_OF_BARE:
                    misses.append(f"{bus.title}: under half of the bare client's rate")
    for miss in misses:
        print(f"MISSED: {miss}", file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
