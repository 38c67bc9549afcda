// Use and waiting over time, from samples of a pool's history.
import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { amount, count, counted, isBounded, mainResource, number, sum, time } from "./format.js";
import { poolPicker } from "./moment.js";
import { COLOUR_COUNT, loadPlotter, plotOf } from "./plot.js";
import { leavesOf, poolTotals, resourcesOf, totalOf } from "./quota.js";
import { call, orFailure } from "./rpc.js";
import { card, emptyState, resourcePicker, switcher, table } from "./widgets.js";

/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./dom.js").Content} Content */
/** @typedef {{ms: number, sequence: string, report: any, queues: any[], leaves: Map}} Sample */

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
  const queues = report.queues.nodes ?? [];
  const leaves = new Map(leavesOf(queues).map((queue) => [queue.name, queue]));

  return { ms, sequence, report, queues, leaves };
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
 * The busiest first; without those that were idle throughout.
 * @type {(samples: Sample[], resource?: string) => string[]}
 */
function rankedQueues(samples, resource) {
  const weights = new Map();

  for (const queue of samples.flatMap((sample) => [...sample.leaves.values()])) {
    const weight = sum([totalOf(queue, resource, "used"), queue.running, queue.pending]);

    if (weight > 0) weights.set(queue.name, weight + (weights.get(queue.name) ?? 0));
  }
  return [...weights.keys()].sort((a, b) => weights.get(b) - weights.get(a));
}

/**
 * A series for each queue. If there are more than colours, those that use least share the last.
 * @type {(samples: Sample[], resource: string | undefined,
 *   valueOf: (queue: any) => number) => any[]}
 */
function seriesByQueue(samples, resource, valueOf) {
  const ranked = rankedQueues(samples, resource);
  const rest = ranked.length > COLOUR_COUNT ? ranked.splice(COLOUR_COUNT - 1) : [];
  const groups = ranked.sort().map((name) => ({ label: name, names: [name] }));
  const valuesOf = (names) =>
    samples.map(({ leaves }) => sum(names.map((name) => valueOf(leaves.get(name) ?? {}))));

  if (rest.length > 0) groups.push({ label: counted(rest.length, "other queue"), names: rest });
  return groups.map(({ label, names }, colour) => ({ label, colour, values: valuesOf(names) }));
}

/** @type {(samples: Sample[], resource: string) => any[]} */
function useSeries(samples, resource) {
  const series = seriesByQueue(samples, resource, (queue) => totalOf(queue, resource, "used"));
  const values = samples.map(({ queues }) => poolTotals(queues, resource).nominal);

  return values.every(isBounded) ? [...series, { label: "Quota", values }] : series;
}

/** @type {(samples: Sample[], resource: string | undefined, field: string) => any[]} */
function countSeries(samples, resource, field) {
  const all = {
    label: "All workloads",
    values: samples.map(({ report }) => number(report[field])),
  };
  const series = seriesByQueue(samples, resource, (queue) => number(queue[field]));
  const isInQueues = (value, at) => value === sum(series.map(({ values }) => values[at]));

  if (series.length === 0) return [{ ...all, colour: 0 }];
  return all.values.every(isInQueues) ? series : [...series, all];
}

/**
 * For those who cannot see or click the plots.
 * @type {(samples: Sample[], resource: string | undefined,
 *   address: (at: number) => string) => Content}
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
  const spans = [...SPANS].map(([span, { words }]) => [span, words]);

  return [
    h("span.moment", "Click a plot to visit that time"),
    poolPicker(scene),
    resourcePicker(scene, resources),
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
      plot("Waiting", "Pending workloads", countSeries(samples, resource, "pending"), count),
      plot("Running", "Workloads", countSeries(samples, resource, "running"), count),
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
