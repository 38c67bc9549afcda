// Draws a berth.v1.Simulation. Its JSON leaves out zeros, and has 64-bit numbers as strings.
// Names are users' text: they go into text nodes and canvases, never into markup.
"use strict";

const result = JSON.parse(document.getElementById("result").textContent);
const runs = result.runs;
const hoursName = result.unit === "GPUs" ? "GPU-hours" : "Core-hours";

// The first six are Okabe and Ito's, which stay apart for most colour-blind readers.
const COLOURS = [
  "#0072b2", "#56b4e9", "#e69f00", "#d55e00", "#009e73", "#cc79a7",
  "#888888", "#7b4fc9", "#a5b827", "#8c564b",
];
const colourOf = (run) => COLOURS[runs.indexOf(run) % COLOURS.length];

const number = (value) => Number(value ?? 0);
const percent = (part) => `${(100 * part).toFixed(1)}%`;
const tenths = (value) => value.toFixed(1);

function duration(ms) {
  const units = [[86400, "d"], [3600, "h"], [60, "m"], [1, "s"]];
  const seconds = Math.round(ms / 1000);
  const at = units.findIndex(([size]) => seconds >= size);
  if (at < 0 || at === units.length - 1) return `${seconds}s`;

  const [[large, largeName], [small, smallName]] = units.slice(at);
  const rest = Math.floor((seconds % large) / small);
  return `${Math.floor(seconds / large)}${largeName}` + (rest ? ` ${rest}${smallName}` : "");
}

// The unit of an axis on which the longest time is so long.
function timeUnit(longestMs) {
  const units = [["days", 86400e3], ["hours", 3600e3], ["minutes", 60e3]];
  const [name, ms] = units.find(([, size]) => longestMs >= 3 * size) ?? ["seconds", 1e3];
  return { name, ms };
}

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

// Tables. A column has a heading, its value in a row, a format, and which end is the better.

const measureColumns = [
  ["Median wait", (row) => number(row.measures.medianWaitMs), duration, Math.min],
  ["p99 wait", (row) => number(row.measures.p99WaitMs), duration, Math.min],
  ["Evictions", (row) => number(row.measures.evictions), String, Math.min],
  [`${hoursName} lost`, (row) => number(row.measures.lostHours), tenths, Math.min],
  [`${hoursName} stranded`, (row) => number(row.measures.strandedHours), tenths, Math.min],
  ["Finished", (row) => number(row.measures.finished), String, Math.max],
  ["Never started", (row) => number(row.measures.neverStarted), String, Math.min],
];

function addFigures(line, row, rivals, columns) {
  for (const [, valueOf, format, pickBest] of columns) {
    const value = valueOf(row);
    const text = value === undefined ? "–" : format(value);
    const values = rivals.map(valueOf).filter((each) => each !== undefined);
    const isBest = values.some((each) => format(each) !== text) && format(pickBest(...values)) === text;
    add(line, "td", text, isBest ? "best" : "");
  }
}

// Each group has a row for each run.
function drawTable(id, groupHeading, groups, columns) {
  const table = add(document.getElementById(id), "table");
  const head = add(table, "tr");
  if (groupHeading) add(head, "th", groupHeading, "name");
  add(head, "th", "Profile", "name");
  for (const [heading] of columns) add(head, "th", heading);

  for (const rows of groups) {
    for (const row of rows) {
      const line = add(table, "tr");
      if (groupHeading) add(line, "td", row === rows[0] ? row.measures.name : "", "name");
      const name = add(line, "td", "", "name");
      add(name, "span", "", "swatch").style.background = colourOf(row.run);
      name.append(row.run.profile);
      addFigures(line, row, rows, columns);
    }
  }
}

const groupsOf = (field) =>
  (runs[0][field] ?? []).map((_, at) => runs.map((run) => ({ run, measures: run[field][at] })));

// Plots

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = getComputedStyle(document.querySelector("p")).color;
Chart.defaults.borderColor = "#8883";
Chart.defaults.elements.point.radius = 0;
Chart.defaults.elements.line.borderWidth = 1.75;
Chart.defaults.plugins.legend.labels.boxWidth = 12;

const axis = (text, more) => ({ title: { display: true, text }, beginAtZero: true, ...more });

function drawPlot(id, type, title, labels, dataOf, scales) {
  const canvas = add(add(document.getElementById(id), "div", "", "plot"), "canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", title);
  const datasets = runs.map((run) => ({
    label: run.profile,
    data: dataOf(run),
    borderColor: colourOf(run),
    backgroundColor: colourOf(run),
  }));
  const interaction = { mode: type === "bar" ? "index" : "nearest", intersect: false };
  const plugins = { title: { display: true, text: title } };
  new Chart(canvas, { type, data: { labels, datasets }, options: { scales, interaction, plugins } });
}

function drawTimeline(field, title, most) {
  const valuesOf = (run) => run.timeline[field] ?? [];
  const endMs = Math.max(...runs.map((run) => valuesOf(run).length * number(run.timeline.stepMs)));
  const unit = timeUnit(endMs);
  const pointsOf = (run) =>
    valuesOf(run).map((y, step) => ({ x: ((step + 0.5) * number(run.timeline.stepMs)) / unit.ms, y }));
  drawPlot("timeline", "line", title, [], pointsOf, {
    x: axis(unit.name, { type: "linear" }),
    y: axis(result.unit, { suggestedMax: most }),
  });
}

// From the shortest wait up to that percentile, or from there on.
function drawWaits(title, first, last) {
  const waitsOf = (run) => run.waitPercentilesMs.slice(first, last + 1).map(number);
  const unit = timeUnit(Math.max(...runs.flatMap(waitsOf)));
  const pointsOf = (run) => waitsOf(run).map((ms, at) => ({ x: first + at, y: ms / unit.ms }));
  drawPlot("waits", "line", title, [], pointsOf, {
    x: axis("percentile of jobs", { type: "linear", min: first, max: last }),
    y: axis(unit.name),
  });
}

function drawBars(field, groupName, title, valueName, valueOf) {
  const names = (runs[0][field] ?? []).map((measures) => measures.name);
  drawPlot(field, "bar", title, names, (run) => (run[field] ?? []).map(valueOf), {
    x: axis(groupName),
    y: axis(valueName),
  });
}

function drawGroups(field, groupName) {
  for (const [key, title] of [["medianWaitMs", "Median wait"], ["p99WaitMs", "p99 wait"]]) {
    const waits = groupsOf(field).flat().map((row) => number(row.measures[key]));
    const unit = timeUnit(Math.max(...waits));
    drawBars(field, groupName, title, unit.name, (measures) => number(measures[key]) / unit.ms);
  }
}

// The page

document.getElementById("scope").textContent =
  `${runs[0].total.jobs} jobs on ${number(result.capacity)} ${result.unit}. Utilisation is over ` +
  `the first ${duration(number(result.windowMs))}. The best figure of each column is bold.`;

drawTable("summary", "", [runs.map((run) => ({ run, measures: run.total }))], [
  ["Utilisation", (row) => number(row.run.utilisation), percent, Math.max],
  ["Fairness", (row) => number(row.run.fairness), (value) => value.toFixed(3), Math.max],
  ...measureColumns,
  ["Makespan", (row) => number(row.run.makespanMs), duration, Math.min],
]);

const remarks = document.getElementById("remarks");
for (const run of runs.filter((each) => each.neverStarted)) {
  const reasons = Object.entries(run.neverStarted).map(([code, count]) => `${count} ${code}`);
  add(remarks, "li", `Never started under ${run.profile}: ${reasons.join(", ")}`);
}
for (const warning of result.warnings ?? []) add(remarks, "li", `Warning: ${warning.message}`);

drawTimeline("running", "Running", number(result.capacity));
drawTimeline("waiting", "Waiting", 0);
drawWaits("Most jobs", 0, 90);
drawWaits("The longest tenth", 90, 100);

drawGroups("queues", "queue");
drawBars("queues", "queue", "Quota served", "percent", (measures) => 100 * measures.quotaServed);
drawBars("queues", "queue", "Work lost", hoursName, (measures) => number(measures.lostHours));
drawTable("queue-figures", "Queue", groupsOf("queues"), [
  ["Quota served", (row) => row.measures.quotaServed, percent, Math.max],
  ...measureColumns,
]);

drawGroups("sizes", result.unit);
drawTable("size-figures", result.unit, groupsOf("sizes"), measureColumns);
