"""Keeps 200 HTTP clients busy for a minute, while another probes /healthz.

It exits with 1 if a request fails, a probe is slow, or the broker's memory grows.
"""

import gzip
import http.client
import json
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

os.environ["BERTH"] = sys.argv[1]
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from contract import now_ms
from credentials import TOKENS, write_tokens
from processes import PATIENCE_S, Site, resident_mib
from rest import start_http_broker

CLIENTS = 200
POOLS = 20
QUARTER_S = 15
PROBE_PAUSE_S = 0.02
SLOWEST_PROBE_S = 0.25
MOST_GROWTH = 1.1

STORY = Path(__file__).resolve().parents[2] / "examples/story"
MANIFESTS = "\n---\n".join((STORY / name).read_text() for name in ["queues.yaml", "3-reclaim.yaml"])
HEADERS = {
    "Authorization": f"Bearer {TOKENS['admin']}",
    "Content-Type": "application/json",
    "Content-Encoding": "gzip",
    "Accept-Encoding": "gzip",
}


def call(connection, method, **fields):
    body = gzip.compress(json.dumps(fields).encode(), compresslevel=1)
    connection.request("POST", f"/berth.v1.Scheduler/{method}", body, HEADERS)
    answer = connection.getresponse()
    content = answer.read()
    assert answer.status == 200, f"{method}: {answer.status} {content}"
    return json.loads(gzip.decompress(content) if answer.getheader("Content-Encoding") else content)


def run_client(port, number, end):
    """Returns how many calls it made. Each round has a new connection."""
    pool = f"pool-{number % POOLS}"
    calls = 0
    while time.monotonic() < end:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
        cursor = call(connection, "GetStatus")["end"]
        decided = call(connection, "Schedule", manifests=MANIFESTS)["decisions"]["decisions"]
        assert decided[0]["verdict"] == "VERDICT_PREEMPT"
        call(connection, "PublishSnapshot", pool=pool, manifests=MANIFESTS, takenAtMs=now_ms())
        call(connection, "ReadDecisions", pool=pool, cursor=cursor, waitMs=1000)
        connection.close()
        calls += 4
    return calls


def run_clients(port):
    end = time.monotonic() + 4 * QUARTER_S
    with ThreadPoolExecutor(CLIENTS) as threads:
        return sum(threads.map(lambda number: run_client(port, number, end), range(CLIENTS)))


def probe_for_a_quarter(rest):
    """The seconds that each probe took, on a connection of its own; and the memory after each."""
    end = time.monotonic() + QUARTER_S
    seconds, memory = [], []
    while (start := time.monotonic()) < end:
        assert rest.call("GET", "/healthz")[0] == 200
        rest.connection.close()
        seconds.append(time.monotonic() - start)
        memory.append(resident_mib(rest.process.pid))
        time.sleep(PROBE_PAUSE_S)
    return seconds, statistics.median(memory)


def main():
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.start_redis("--appendonly", "no")
        rest = start_http_broker(site, f"--tokens={write_tokens(site.folder)}")
        site.start_worker()
        rest.await_readiness()
        # In a process of their own, so that the probes do not wait for Python's lock.
        with ProcessPoolExecutor(1) as apart:
            load = apart.submit(run_clients, rest.port)
            quarters = [probe_for_a_quarter(rest) for _ in range(4)]
            calls = load.result()

    probes = [each for seconds, _ in quarters for each in seconds]
    memory = [mib for _, mib in quarters]
    print("| Calls, none failed | `/healthz`: median | slowest | Broker's memory, by quarter |")
    print("| --- | --- | --- | --- |")
    print(
        f"| {calls:,} | {1000 * statistics.median(probes):.1f} ms | {1000 * max(probes):.0f} ms "
        f"| {', '.join(f'{mib:.1f}' for mib in memory)} MiB |"
    )

    misses = []
    if max(probes) > SLOWEST_PROBE_S:
        misses.append(f"a probe took over {SLOWEST_PROBE_S} s")
    if memory[-1] > MOST_GROWTH * memory[1]:
        misses.append("the broker's memory grows")
    for miss in misses:
        print(f"MISSED: {miss}", file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
