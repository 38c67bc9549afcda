// A stretch of the journal that follows its end, and grows backwards on request.
import { h } from "./dom.js";
import { eventsOfEntry } from "./events.js";
import { counted, number } from "./format.js";
import { call } from "./rpc.js";
import { button } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */
/**
 * @typedef {object} Stretch It changes only between calls, so one may be given up at any time.
 * @property {{pool?: string, workload?: string}} filter
 * @property {import("./events.js").Event[]} events The newest entry's first.
 * @property {number} after It has the entries after this one,
 * @property {{sequence?: string, incarnation?: string}} cursor and up to this.
 * @property {number} goal How far back `after` is to go,
 * @property {number} enough unless there are this many events sooner.
 */

const EVENT_LIMIT = 50_000;
const WIDEST_WINDOW = 1000;
/** How many entries one look back may scan, and how many more events satisfy it. */
const DEPTH = 20_000;
const BATCH = 500;

/** @type {(scene: Scene) => number} */
function trimmedThrough({ status }) {
  return number(status.history?.trimmedThrough);
}

/** @type {(stretch: Stretch) => void} */
function aimFurther(stretch) {
  stretch.goal = stretch.after - DEPTH;
  stretch.enough = Math.min(EVENT_LIMIT, stretch.events.length + BATCH);
}

/**
 * The stretch so far; or a new one if that has fallen far behind, or Redis may have lost its end.
 * @type {(scene: Scene, filter: Stretch["filter"], known?: Stretch) => Stretch}
 */
export function stretchOf(scene, filter, known) {
  const { end = {} } = scene.status;
  const earliest = Math.max(trimmedThrough(scene), number(end.sequence) - WIDEST_WINDOW);

  if (known && known.cursor.incarnation === end.incarnation) {
    if (number(known.cursor.sequence) >= earliest) return known;
  }

  const stretch = { filter, events: [], after: number(end.sequence), cursor: end };
  aimFurther(stretch);
  return stretch;
}

/**
 * Of the entries after one and through another, the newest first.
 * @type {(scene: Scene, stretch: Stretch, after: number, through: number) => Promise<any[]>}
 */
async function readEvents({ signal }, { filter }, after, through) {
  const entries = [];

  while (after < through) {
    const request = { ...filter, cursor: { sequence: after }, limit: through - after };
    const page = await call("ReadDecisions", request, signal);

    if (number(page.cursor?.sequence) <= after) break;
    entries.push(...(page.entries ?? []).filter((entry) => number(entry.sequence) <= through));
    after = number(page.cursor.sequence);
  }
  signal.throwIfAborted();
  return entries.reverse().flatMap(eventsOfEntry);
}

/** @type {(stretch: Stretch) => void} */
function dropOldest(stretch) {
  const firstDropped = stretch.events[EVENT_LIMIT];

  if (!firstDropped) return;
  stretch.events.length = EVENT_LIMIT;
  stretch.after = stretch.goal = firstDropped.sequence;
}

/** @type {(scene: Scene, stretch: Stretch) => Promise<void>} */
export async function readNewer(scene, stretch) {
  const { end = {} } = scene.status;
  const after = number(stretch.cursor.sequence);
  const events = await readEvents(scene, stretch, after, number(end.sequence));

  stretch.events = events.concat(stretch.events);
  stretch.cursor = end;
  dropOldest(stretch);
}

/** @type {(scene: Scene, stretch: Stretch) => boolean} */
export function wantsOlder(scene, { after, goal, events, enough }) {
  return after > Math.max(goal, trimmedThrough(scene)) && events.length < enough;
}

/**
 * Draws as it goes. The windows start small, since one entry may have a decision for each of many
 * workloads.
 * @type {(scene: Scene, stretch: Stretch) => Promise<void>}
 */
export async function readOlder(scene, stretch) {
  let size = stretch.filter.workload ? WIDEST_WINDOW : 1;

  while (wantsOlder(scene, stretch)) {
    const after = Math.max(trimmedThrough(scene), stretch.after - size);

    scene.redraw();
    stretch.events = stretch.events.concat(await readEvents(scene, stretch, after, stretch.after));
    stretch.after = after;
    dropOldest(stretch);
    size = Math.min(4 * size, WIDEST_WINDOW);
  }
}

/**
 * Has it read back to that entry and some before it, however many events there are on the way.
 * @type {(stretch: Stretch, sequence: number) => void}
 */
export function aimPast(stretch, sequence) {
  if (sequence > stretch.after) return;
  stretch.goal = Math.min(stretch.goal, sequence - WIDEST_WINDOW);
  stretch.enough = EVENT_LIMIT;
}

/**
 * Says how much has been read, and offers more.
 * @type {(scene: Scene, stretch: Stretch) => Tag}
 */
export function reachNote(scene, stretch) {
  const read = counted(number(stretch.cursor.sequence) - stretch.after, "entry", "entries");
  const further = () => {
    aimFurther(stretch);
    scene.refresh();
  };

  if (wantsOlder(scene, stretch)) return h("p.reach", `Reading history: ${read} so far…`);
  if (stretch.after <= trimmedThrough(scene)) {
    return h("p.reach", `From all the history that is kept: ${read}.`);
  }
  if (stretch.events.length >= EVENT_LIMIT) {
    return h("p.reach", `From the last ${read}. For more, use `, h("code", "berth replay"));
  }
  return h("p.reach", `From the last ${read}.`, button("Look further back", further));
}
