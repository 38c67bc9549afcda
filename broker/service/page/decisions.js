// Decisions as they are made, with search.
import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { eventBadge, eventText, eventWhy } from "./events.js";
import { count, time } from "./format.js";
import { reachNote, readNewer, readOlder, stretchOf, wantsOlder } from "./journal.js";
import { poolPicker } from "./moment.js";
import { button, emptyState, paged, searchBox, searched, switcher } from "./widgets.js";
import { table, workloadLink } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./dom.js").Content} Content */

const ROWS = 50;
const KINDS = [
  ["", "All"],
  ["admit", "Admit"],
  ["preempt", "Preempt"],
  ["evict", "Evict"],
  ["wait", "Wait"],
];

/** @type {(scene: Scene) => Promise<void>} */
async function load(scene) {
  const stretch = stretchOf(scene, { pool: scene.params.pool }, scene.data?.stretch);

  await readNewer(scene, stretch);
  scene.data = Object.assign(scene.data ?? { shownThrough: Infinity }, { stretch });
  await readOlder(scene, stretch);
}

/**
 * The list stands still while it is paused, pointed at, or turned to a later page.
 * @type {(scene: Scene) => import("./events.js").Event[]}
 */
function eventsToShow({ data, pages }) {
  const { events } = data.stretch;

  if (data.isPaused || data.isPointedAt || pages.get("events") > 0) {
    return events.filter((event) => event.sequence <= data.shownThrough);
  }
  data.shownThrough = events[0]?.sequence ?? 0;
  return events;
}

/** @type {(scene: Scene) => Content} */
function pauseButton(scene) {
  const { data } = scene;
  const toggle = () => {
    data.isPaused = !data.isPaused;
    scene.redraw();
  };

  return data && button(data.isPaused ? "Resume" : "Pause", toggle, { key: "pause" });
}

/** @type {(scene: Scene) => Content} */
function flowNote(scene) {
  const unseen = scene.data ? scene.data.stretch.events.length - eventsToShow(scene).length : 0;

  if (unseen > 0) return h("span.moment.past", `Standing still, ${count(unseen)} new`);
  return h("span.moment", scene.data?.isPaused ? "Paused" : "Newest first");
}

/** @type {(scene: Scene) => Content} */
function controls(scene) {
  return [
    flowNote(scene),
    poolPicker(scene, [["", "All pools"]]),
    switcher("Verdict", "kind", KINDS, scene.params.kind ?? ""),
    searchBox(scene, "Search workloads, queues, reasons"),
    pauseButton(scene),
  ];
}

/** @type {(scene: Scene) => Tag} */
function nothingFound({ params: { pool, q, kind } }) {
  const ask = h(
    "a",
    { href: addressOf("why", { pool, q }) },
    "look among those that are pending now",
  );

  if (!q && !kind) {
    return emptyState("No decisions", "They appear here as workers answer snapshots.");
  }
  return emptyState("Nothing matches", [
    "A wait is listed only when it changes, so also ",
    ask,
    ".",
  ]);
}

/** @type {(scene: Scene, events: import("./events.js").Event[]) => Tag} */
function eventTable({ params, data }, events) {
  const columns = [
    [
      "Time",
      (event) => h("time", { title: `Entry ${event.sequence}` }, event.ms && time(event.ms)),
      "time",
    ],
    ["Verdict", eventBadge, "verdict"],
    ["Workload", (event) => event.workload && workloadLink(event.workload, event), "lead"],
    ...(params.pool ? [] : [["Pool", (event) => event.pool, "label"]]),
    ["Queue", (event) => event.queue, "label"],
    ["Why", eventWhy, "prose"],
  ];
  const pointing = {
    onpointerenter: (event) => (data.isPointedAt = event.pointerType === "mouse"),
    onpointerleave: () => (data.isPointedAt = false),
  };

  return h(
    "div.feed",
    pointing,
    table(columns, events, (event) => event.key),
  );
}

/** @type {(scene: Scene) => Content} */
function draw(scene) {
  const { kind } = scene.params;
  const ofKind = eventsToShow(scene).filter((event) => !kind || event.kind === kind);
  const found = searched(scene, ofKind, eventText);

  if (found.length === 0) scene.data.isPointedAt = false;
  return h(
    "section.card",
    found.length > 0
      ? paged(scene, "events", found, ROWS, (some) => eventTable(scene, some))
      : !wantsOlder(scene, scene.data.stretch) && nothingFound(scene),
    reachNote(scene, scene.data.stretch),
  );
}

/** @type {import("./main.js").View} */
export const decisions = {
  name: "decisions",
  title: "Decisions",
  subject: ["pool"],
  inherits: ["pool"],
  load,
  controls,
  draw,
};
