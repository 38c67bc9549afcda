// Use and waiting over time, from samples of a pool's history.
import { addressOf, amend } from "./address.js";
import { h } from "./dom.js";
import { amount, count, counted, isBounded, mainResource, number, sum, time } from "./format.js";
import { poolPicker } from "./moment.js";
import { COLOUR_COUNT, loadPlotter, plotOf } from "./plot.js";
import { leavesOf, poolTotals, resourcesOf, totalOf } from "./quota.js";
import { call, orFailure } from "./rpc.js";
import { card, emptyState, picker, switcher, table } from "./widgets.js";

/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./dom.js").Content} Content */
/** @typedef {{ms: number, sequence: string, report: any, queues: any[]}} Sample */

const SAMPLES = 40;
const SPANS = new Map([
  ["15m", { words: "15 min", ms: 900e3 }],
  ["1h", { words: "1 hour", ms: 3600e3 }],
  ["6h", { words: "6 hours", ms: 6 * 3600e3 }],
  ["1d", { words: "1 day", ms: 86400e3 }],
  ["7d", { words: "7 days", ms: 7 * 86400e3 }],
]);
/** How DescribePool says that the pool had no entry then, or none that is kept. */
const GAPS = ["not_found", "out_of_range", "failed_precondition"];
/** A time is sampled once. One this recent might still get an entry, if clocks differ. */
const SETTLING_MS = 1000;

/** @type {(scene: Scene) => string} */
function spanOf({ params }) {
  return SPANS.has(params.span) ? params.span : "1h";
}

/**
 * Multiples of a step that only ever doubles, so that a refresh needs few new samples.
 * @type {(scene: Scene) => number[]}
 */
function sampleTimes(scene) {
  const end = Date.now() - SETTLING_MS;
  const start = Math.max(end - SPANS.get(spanOf(scene)).ms, number(scene.status.history?.oldestMs));
  const step = 1000 * 2 ** Math.round(Math.log2(Math.max(1, (end - start) / SAMPLES / 1000)));
  const times = [];

  for (let ms = Math.ceil(start / step) * step; ms <= end; ms += step) times.push(ms);
  return times;
}

/** @type {(ms: number, described: any) => Sample} */
function sampleOf(ms, { sequence, report }) {
  return { ms, sequence, report, queues: report.queues.nodes ?? [] };
}

/** @type {(scene: Scene, atMs: number) => Promise<Sample | null>} */
async function takeSample({ params, signal }, atMs) {
  const request = { pool: params.pool, atMs, omitNodes: true };
  const described = await orFailure(call("DescribePool", request, signal));

  if (!described.failure) return sampleOf(atMs, described);
  if (GAPS.includes(described.failure.code)) return null;
  throw described.failure;
}

/**
 * One call at a time, the newest first, which leaves the broker's other threads free.
 * @type {(scene: Scene) => Promise<void>}
 */
async function load(scene) {
  const request = { pool: scene.params.pool, omitNodes: true };
  const [described] = await Promise.all([
    call("DescribePool", request, scene.signal),
    loadPlotter(),
  ]);
  const times = sampleTimes(scene);
  const known = new Map(times.map((ms) => [ms, scene.data?.known.get(ms)]));
  let drawnMs = performance.now();

  scene.data = { known, latest: sampleOf(Date.now(), described) };
  for (const ms of times.toReversed().filter((each) => known.get(each) === undefined)) {
    const isCurrent = ms >= number(described.committedMs);

    known.set(ms, isCurrent ? sampleOf(ms, described) : await takeSample(scene, ms));
    if (performance.now() - drawnMs < 500) continue;
    scene.redraw();
    drawnMs = performance.now();
  }
}

/** @type {(scene: Scene) => Sample[]} */
function samplesOf({ data }) {
  return [...data.known.values(), data.latest].filter(Boolean);
}

/**
 * A series for each queue. If there are more than colours, those that use least share the last.
 * @type {(samples: Sample[], resource: string, valueOf: (queue: any) => number) => any[]}
 */
function seriesByQueue(samples, resource, valueOf) {
  const leaves = samples.map(
    ({ queues }) => new Map(leavesOf(queues).map((own) => [own.name, own])),
  );
  const valuesOf = (names, measure) =>
    leaves.map((byName) =>
      sum(names.map((name) => (byName.has(name) ? measure(byName.get(name)) : 0))),
    );
  const weightOf = (name) =>
    sum(valuesOf([name], (queue) => totalOf(queue, resource, "used") + number(queue.pending)));
  const ranked = [...new Set(leaves.flatMap((byName) => [...byName.keys()]))]
    .map((name) => ({ name, weight: weightOf(name) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight)
    .map(({ name }) => name);
  const rest = ranked.length > COLOUR_COUNT ? ranked.splice(COLOUR_COUNT - 1) : [];
  const groups = ranked.sort().map((name) => [name, [name]]);

  if (rest.length > 0) groups.push([counted(rest.length, "other queue"), rest]);
  return groups.map(([label, names], colour) => ({
    label,
    colour,
    values: valuesOf(names, valueOf),
  }));
}

/** @type {(samples: Sample[], resource: string) => any[]} */
function useSeries(samples, resource) {
  const series = seriesByQueue(samples, resource, (queue) => totalOf(queue, resource, "used"));
  const values = samples.map(({ queues }) => poolTotals(queues, resource).nominal);

  return values.every(isBounded) ? [...series, { label: "Quota", values }] : series;
}

/** @type {(samples: Sample[], resource: string | undefined, field: string, label: string) => any[]} */
function countSeries(samples, resource, field, label) {
  const values = samples.map(({ report }) => number(report[field]));
  const series = resource ? seriesByQueue(samples, resource, (queue) => number(queue[field])) : [];

  return series.length > 0 ? [...series, { label, values }] : [{ label, values, colour: 0 }];
}

/**
 * For those who cannot see or click the plots.
 * @type {(samples: Sample[], resource: string | undefined, address: (at: number) => string) => Content}
 */
function figures(samples, resource, address) {
  const used = ({ queues }) => resource && amount(resource, poolTotals(queues, resource).used);
  const columns = [
    [
      "Time",
      (sample) => h("a", { href: address(samples.indexOf(sample)) }, time(sample.ms)),
      "lead",
    ],
    ["Used", used, "figure"],
    ["Running", ({ report }) => count(report.running), "figure"],
    ["Waiting", ({ report }) => count(report.pending), "figure"],
  ];

  return h(
    "details.card",
    h("summary", "The samples as a table"),
    table(columns, samples.toReversed()),
  );
}

/** @type {(scene: Scene) => Content} */
function controls(scene) {
  const resources = resourcesOf(scene.data?.latest.queues ?? []);
  const resource = mainResource(resources, scene.params.resource);
  const spans = [...SPANS].map(([span, { words }]) => [span, words]);

  return [
    h("span.moment", "Click a plot to see the queues at that time"),
    poolPicker(scene),
    resources.length > 1 &&
      picker("Resource", resources, resource, (own) => amend({ resource: own })),
    switcher("Span", "span", spans, spanOf(scene)),
  ];
}

/** @type {(scene: Scene) => Content} */
function draw(scene) {
  const samples = samplesOf(scene);
  const resource = mainResource(resourcesOf(scene.data.latest.queues), scene.params.resource);
  const times = samples.map((sample) => sample.ms);
  const address = (at) =>
    addressOf("queues", { pool: scene.params.pool, sequence: samples[at].sequence });
  const choose = (at) => location.assign(address(at));
  const plot = (label, remark, series, format) =>
    card(label, remark, plotOf({ label, times, series, format, choose }));

  if (samples.length < 2) {
    return h("div.card", emptyState("Gathering samples", "The plots appear within a few seconds."));
  }
  return [
    resource &&
      plot("Use", `${resource}, by queue`, useSeries(samples, resource), (own) =>
        amount(resource, own),
      ),
    h(
      "div.halves",
      plot(
        "Waiting",
        "Workloads",
        countSeries(samples, resource, "pending", "All in the pool"),
        count,
      ),
      plot(
        "Running",
        "Workloads",
        countSeries(samples, resource, "running", "All in the pool"),
        count,
      ),
    ),
    figures(samples, resource, address),
  ];
}

/** @type {import("./main.js").View} */
export const trends = {
  name: "trends",
  title: "Trends",
  subject: ["pool", "span"],
  inherits: ["pool"],
  needsPool: true,
  load,
  controls,
  draw,
};
