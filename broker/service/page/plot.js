// Stacked series over time, drawn by Chart.js. That is fetched only once a view needs it.
import { h } from "./dom.js";
import { time } from "./format.js";

/** @typedef {import("./dom.js").Tag} Tag */

/**
 * @typedef {object} Plot
 * @property {string} label For those who cannot see it.
 * @property {number[]} times
 * @property {{label: string, values: number[], colour?: number}[]} series One with no colour is a
 *   dashed line, outside the stack.
 * @property {(value: number) => string} format
 * @property {(at: number) => void} choose Called with the index of the time that is clicked.
 */

// The first six are Okabe and Ito's, which stay apart for most colour-blind readers.
const COLOURS = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#7b4fc9",
  "#888888",
];

export const COLOUR_COUNT = COLOURS.length;

/** @type {() => Promise<void>} */
export async function loadPlotter() {
  await import("./chart.min.js");
}

/** @type {(plot: Plot, series: Plot["series"][0], ink: string) => object} */
function datasetOf(plot, { label, values, colour }, ink) {
  const data = plot.times.map((x, at) => ({ x, y: values[at] }));
  const common = { label, data, pointRadius: 0, borderWidth: 1.5 };

  if (colour === undefined) {
    return {
      ...common,
      stack: "line",
      borderColor: ink,
      backgroundColor: "#0000",
      borderDash: [5, 4],
    };
  }
  return {
    ...common,
    stack: "areas",
    fill: "stack",
    borderColor: COLOURS[colour],
    backgroundColor: `${COLOURS[colour]}8c`,
  };
}

/** @type {(plot: Plot, ink: string, rule: string) => object} */
function optionsOf({ times, format, choose }, ink, rule) {
  const axis = (ticks) => ({
    grid: { color: rule, drawBorder: false },
    ticks: { color: ink, ...ticks },
  });
  const callbacks = {
    title: ([item]) => time(item.parsed.x),
    label: (item) => ` ${item.dataset.label}: ${format(item.parsed.y)}`,
  };

  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "index", intersect: false },
    onClick: (_, [point]) => point && choose(point.index),
    scales: {
      x: {
        type: "linear",
        min: times[0],
        max: times.at(-1),
        ...axis({ callback: time, count: 6, maxRotation: 0, autoSkipPadding: 16, align: "inner" }),
      },
      y: { stacked: true, min: 0, ...axis({ callback: format, precision: 0, maxTicksLimit: 6 }) },
    },
    plugins: {
      legend: { position: "bottom", labels: { color: ink, boxWidth: 12, padding: 14 } },
      tooltip: { callbacks },
    },
  };
}

/** @type {(canvas: HTMLCanvasElement, plot: Plot) => void} */
function paint(canvas, plot) {
  const { color: ink, borderTopColor: rule, fontFamily } = getComputedStyle(canvas);

  for (const old of Object.values(Chart.instances)) {
    if (!old.canvas.isConnected) old.destroy();
  }
  Chart.defaults.font.family = fontFamily;

  const chart =
    Chart.getChart(canvas) ??
    new Chart(canvas, { type: "line", options: optionsOf(plot, ink, rule) });
  // Chart.js remembers by the object which datasets the reader has hidden.
  const known = new Map(chart.data.datasets.map((dataset) => [dataset.label, dataset]));
  chart.data.datasets = plot.series.map((series) => {
    const dataset = Object.assign(known.get(series.label) ?? {}, datasetOf(plot, series, ink));

    known.delete(series.label);
    return dataset;
  });
  chart.options = optionsOf(plot, ink, rule);
  chart.update();
}

/** @type {(plot: Plot) => Tag} */
export function plotOf(plot) {
  // Each in a task of its own, so that keys and clicks get a turn between them.
  const onrender = (canvas) => setTimeout(() => canvas.isConnected && paint(canvas, plot));

  return h("div.plot", h("canvas", { role: "img", "aria-label": plot.label, onrender }));
}
