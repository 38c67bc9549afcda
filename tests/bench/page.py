"""Measures the web page in headless Chromium, on a pool of 10,000 workloads and 1,000 nodes.

It exits with 1 if the page is slow to answer a key, or is blocked for long.
"""

import os
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

os.environ["BERTH"] = sys.argv[1]
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from browser import Browser
from large_pool import large_snapshot
from processes import Site
from rest import start_http_broker

RUNS = 5
SNAPSHOTS = 40
SLOWEST_KEY_MS = 200
LONGEST_BLOCK_MS = 300

# The trends go first, while the snapshots fill their span; they sample the oldest last.
OLDEST_SAMPLE = ", ".join(f'details a[href$="sequence={number}"]' for number in range(1, 6))

# A view, its address, what is there once it is whole, and what is typed into its search.
VIEWS = [
    ("Trends", "trends?pool=large", OLDEST_SAMPLE, ""),
    ("Overview", "overview", ".use small", ""),
    ("Queues", "queues?pool=large", ".quota-bar", "team-042"),
    ("Nodes", "nodes?pool=large", ".node", "node-0042"),
    ("Decisions", "decisions?pool=large", ".feed", "job-09042"),
    ("Why: all pending", "why?pool=large", ".chips", "job-09042"),
    ("Why: one workload", "why?pool=large&workload=ml/job-09042", ".timeline li", ""),
]

VISIT = """
const [address, selector, typed, done] = arguments;
const painted = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
const timed = async (work) => {
  const start = performance.now();
  await work();
  await painted();
  return performance.now() - start;
};
const show = async () => {
  location.hash = `#/${address}`;
  while (!document.querySelector(selector)) await painted();
};
const type = (text) => {
  document.querySelector(".search").value = text;
  document.querySelector(".search").dispatchEvent(new Event("input"));
};
const blocks = [0];
new PerformanceObserver((list) => blocks.push(...list.getEntries().map((task) => task.duration)))
  .observe({ type: "longtask" });

const shown = await timed(show);
const elements = document.querySelectorAll("*").length;
const keys = [];
for (let n = 1; n <= typed.length; n++) keys.push(await timed(() => type(typed.slice(0, n))));
if (typed) keys.push(await timed(() => type("")));
done({ shown, elements, key: Math.max(0, ...keys), block: Math.max(...blocks) });
"""


def fill(client):
    """A second apart, so that the samples of the trends fall on different snapshots."""
    cluster = large_snapshot()
    client.profile = "volcano"
    for index in range(SNAPSHOTS):
        cluster.workloads[index].priority = 1
        client.decide(cluster, "large", shadow=True)
        time.sleep(1)


def visit(browser, *view):
    browser.open("nowhere")
    browser.driver.refresh()
    browser.see("Nothing is here")
    return browser.driver.execute_async_script(f"(async () => {{{VISIT}}})()", *view)


def measure(browser, misses):
    print("| View | Shown after | Slowest key | Longest block | Elements |")
    print("| --- | --- | --- | --- | --- |")
    for name, *view in VIEWS:
        runs = [visit(browser, *view) for _ in range(RUNS)]
        shown, key, block, elements = (
            statistics.median(run[figure] for run in runs)
            for figure in ("shown", "key", "block", "elements")
        )
        key_words = f"{key:.0f} ms" if key else ""
        block_words = f"{block:.0f} ms" if block else "under 50 ms"
        print(f"| {name} | {shown:,.0f} ms | {key_words} | {block_words} | {elements:,} |")
        if key > SLOWEST_KEY_MS or block > LONGEST_BLOCK_MS:
            misses.append(f"{name}: a key takes {key:.0f} ms, and a task {block:.0f} ms")


def main():
    misses = []
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.start_redis()
        rest = start_http_broker(site)
        site.start_worker()
        fill(site.connect())
        with closing(Browser(Path(folder) / "chromium")) as browser:
            browser.url = rest.url
            measure(browser, misses)
    for miss in misses:
        print(f"MISSED: {miss}", file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
