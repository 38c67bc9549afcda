// Why one workload got what it did, with its timeline; or, until one is named, all that wait.
import { addressOf, addressWith, go } from "./address.js";
import { h } from "./dom.js";
import { eventBadge, eventParties } from "./events.js";
import { drawExplanation } from "./explanation.js";
import { failureState } from "./failure.js";
import { number, time } from "./format.js";
import { reachNote, readNewer, readOlder, stretchOf } from "./journal.js";
import { isLive, momentNote, momentOf, momentVersion, poolPicker, timePicker } from "./moment.js";
import { call, orFailure } from "./rpc.js";
import { drawWaiting, loadWaiting } from "./waiting.js";
import { card, notice, paged, searchBox } from "./widgets.js";

/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./dom.js").Content} Content */

const ROWS = 15;

/**
 * An entry that evicts it has its preemptor's decision too.
 * @type {(stretch: import("./journal.js").Stretch) => import("./events.js").Event[]}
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

/** @type {(scene: Scene) => Promise<void>} */
async function loadWorkload(scene) {
  const { pool, workload } = scene.params;
  const version = momentVersion(scene);
  const known = scene.data ?? {};
  const answer = known.version === version ? known.answer : await explain(scene, momentOf(scene));
  const filter = { pool, workload: answer.explanation?.workload ?? workload };
  const stretch = stretchOf(scene, filter, known.stretch);

  await readNewer(scene, stretch);
  await readOlder(scene, stretch);

  const last = isLive(scene) && answer.failure?.code === "not_found" && ownEvents(stretch)[0];
  const lastAnswer =
    last && (known.lastAnswer || (await explain(scene, { sequence: last.sequence })));
  const mayPass = answer.failure && answer.failure.code !== "not_found";
  scene.data = { version: mayPass ? "" : version, answer, lastAnswer, stretch };
}

/** @type {(scene: Scene, shownSequence: number) => HTMLElement} */
function timeline(scene, shownSequence) {
  const { stretch } = scene.data;
  const events = ownEvents(stretch);
  const item = (event) =>
    h(
      `li.${event.kind}`,
      { key: event.key, "aria-current": event.sequence === shownSequence && "true" },
      h("a", { href: addressWith({ sequence: event.sequence, at: "" }) }, time(event.ms)),
      eventBadge(event),
      h("span.reason", { title: event.message }, event.reason),
      eventParties(event),
    );
  const list = (some) => h("ol.timeline", some.map(item));

  return card(
    "Timeline",
    "Newest first.",
    events.length > 0
      ? paged(scene, "timeline", events, ROWS, list)
      : h("p.details", "No decision names it."),
    reachNote(scene, stretch),
  );
}

/** @type {(scene: Scene) => Content} */
function drawWorkload(scene) {
  const { answer, lastAnswer, stretch } = scene.data;
  const { explanation, failure, sequence } = lastAnswer || answer;
  const where = { pool: scene.params.pool, sequence };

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
    timePicker(scene, answer?.committedMs),
    h("a.button", { href: addressOf("why", { pool }) }, "All that wait"),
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
