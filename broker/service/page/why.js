// Why one workload got what it did, with its timeline; or, until one is named, all pending.
import { addressOf, addressWith, go } from "./address.js";
import { h } from "./dom.js";
import { eventBadge, eventParties } from "./events.js";
import { drawExplanation } from "./explanation.js";
import { failureState } from "./failure.js";
import { count, number, time } from "./format.js";
import { aimPast, reachNote, readNewer, readOlder, stretchOf, wantsOlder } from "./journal.js";
import { isLive, momentNote, momentOf, momentVersion, poolPicker, timePicker } from "./moment.js";
import { call, orFailure } from "./rpc.js";
import { drawWaiting, loadWaiting } from "./waiting.js";
import { card, notice, paged, searchBox } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./dom.js").Content} Content */
/** @typedef {import("./events.js").Event} Event */

const ROWS = 15;

/**
 * An entry that evicts it has its preemptor's decision too.
 * @type {(stretch: import("./journal.js").Stretch) => Event[]}
 */
function ownEvents({ events, filter: { workload } }) {
  return events.filter(
    (event) => event.workload === workload || event.workload?.endsWith(`/${workload}`),
  );
}

/** @type {(scene: Scene, moment: object) => Promise<any>} */
function explain({ params, signal }, moment) {
  return orFailure(call("Explain", { ...moment, workload: params.workload }, signal));
}

/**
 * Its last decision stands in for a workload that has left the pool.
 * @type {(scene: Scene) => Promise<void>}
 */
async function explainIfGone(scene) {
  const { data } = scene;
  const isGone = isLive(scene) && data.answer.failure?.code === "not_found";
  const last = isGone && ownEvents(data.stretch)[0];

  if (last) data.lastAnswer ??= await explain(scene, { sequence: last.sequence });
}

/** @type {(scene: Scene) => Promise<void>} */
async function loadWorkload(scene) {
  const { pool, workload } = scene.params;
  const version = momentVersion(scene);
  const known = scene.data ?? {};
  const isKnown = known.version === version && !known.answer.failure;
  const answer = isKnown ? known.answer : await explain(scene, momentOf(scene));
  const filter = { pool, workload: answer.explanation?.workload ?? workload };
  const stretch = stretchOf(scene, filter, known.stretch);
  const lastAnswer = answer.failure && isLive(scene) ? known.lastAnswer : undefined;

  scene.data = { version, answer, lastAnswer, stretch };
  if (!isLive(scene) && answer.sequence) aimPast(stretch, number(answer.sequence));
  await readNewer(scene, stretch);
  await readOlder(scene, stretch);
  await explainIfGone(scene);
}

/**
 * Waits that follow each other for the same reason make one run.
 * @type {(events: Event[]) => Event[][]}
 */
function runsOf(events) {
  const runs = [];

  for (const event of events) {
    const newer = runs.at(-1)?.[0];

    if (newer?.kind === "wait" && event.kind === "wait" && event.reason === newer.reason)
      runs.at(-1).push(event);
    else runs.push([event]);
  }
  return runs;
}

/** @type {(run: Event[], shownSequence: number) => Tag} */
function timelineItem(run, shownSequence) {
  const [newest, oldest] = [run[0], run.at(-1)];
  const isShown = run.some((event) => event.sequence === shownSequence);
  const link = ({ sequence, ms }) => h("a", { href: addressWith({ sequence, at: "" }) }, time(ms));

  return h(
    "li",
    { key: oldest.key, "aria-current": isShown && "true" },
    link(newest),
    eventBadge(newest),
    h("span.reason", { title: newest.message }, newest.reason),
    eventParties(newest),
    run.length > 1 && h("small", `${count(run.length)} times since `, link(oldest)),
  );
}

/** @type {(scene: Scene, shownSequence: number) => Tag} */
function timeline(scene, shownSequence) {
  const { stretch } = scene.data;
  const list = (some) =>
    h(
      "ol.timeline",
      some.map((run) => timelineItem(run, shownSequence)),
    );

  return card(
    "Timeline",
    "Newest first.",
    paged(scene, "timeline", runsOf(ownEvents(stretch)), ROWS, list),
    reachNote(scene, stretch),
  );
}

/** @type {(scene: Scene) => Content} */
function drawWorkload(scene) {
  const { answer, lastAnswer, stretch } = scene.data;
  const { explanation, failure, sequence, committedMs } = lastAnswer || answer;
  const where = { pool: scene.params.pool, sequence, ms: committedMs };

  if (failure && wantsOlder(scene, stretch)) return reachNote(scene, stretch);
  if (failure && ownEvents(stretch).length === 0) {
    return [failureState(failure), reachNote(scene, stretch)];
  }
  return [
    lastAnswer && notice("plain", "It is no longer in the pool. This is the last decision on it."),
    h(
      "div.with-aside",
      h("div.stack", failure ? failureState(failure) : drawExplanation(scene, explanation, where)),
      h("div.side", timeline(scene, number(sequence))),
    ),
  ];
}

/** @type {(scene: Scene) => Content} */
function controls(scene) {
  const { pool, workload, q } = scene.params;
  const answer = scene.data?.lastAnswer || scene.data?.answer;
  const onsubmit = (event) => {
    event.preventDefault();
    go({ workload: q?.trim(), q: "" });
  };

  if (!workload) {
    const box = searchBox(scene, "Search, or enter a workload's name");
    return [h("span.moment"), poolPicker(scene), h("form.ask", { onsubmit }, box)];
  }
  return [
    momentNote(scene, answer),
    poolPicker(scene),
    timePicker(scene, answer),
    h("a.button", { href: addressOf("why", { pool }) }, "All pending"),
  ];
}

/** @type {import("./main.js").View} */
export const why = {
  name: "why",
  title: "Why",
  subject: ["pool", "workload"],
  inherits: ["pool"],
  needsPool: true,
  load: (scene) => (scene.params.workload ? loadWorkload(scene) : loadWaiting(scene)),
  controls,
  draw: (scene) => (scene.params.workload ? drawWorkload(scene) : drawWaiting(scene)),
};
