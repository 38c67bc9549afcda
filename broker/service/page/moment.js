// Which pool is shown, and as of when: now, an entry's `sequence`, or the time `at`.
import { addressWith, amend, go } from "./address.js";
import { h } from "./dom.js";
import { ago, number, time } from "./format.js";
import { button, picker } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */

/** @type {(scene: Scene) => boolean} */
export function isLive({ params }) {
  return !params.sequence && !params.at;
}

/**
 * The fields by which DescribePool and Explain are told of it.
 * @type {(scene: Scene) => object}
 */
export function momentOf({ params }) {
  return { pool: params.pool, sequence: params.sequence, atMs: params.at };
}

/**
 * It changes whenever asking again about the moment could bring another answer.
 * @type {(scene: Scene) => string}
 */
export function momentVersion(scene) {
  const { status, params } = scene;
  const latest = status.pools?.find((pool) => pool.name === params.pool)?.sequence;

  return JSON.stringify([momentOf(scene), status.end?.incarnation, isLive(scene) && latest]);
}

/** @type {(scene: Scene, first?: string[][]) => Tag} */
export function poolPicker({ status, params }, first = []) {
  const names = new Set([...(status.pools ?? []).map((pool) => pool.name), params.pool]);
  const choices = [...first, ...[...names].filter(Boolean)];
  const choose = (pool) => go({ pool, sequence: "", node: "", workload: "", resource: "" });

  return picker("Pool", choices, params.pool ?? "", choose);
}

/**
 * As a datetime-local control has it.
 * @type {(ms: number) => string}
 */
function localText(ms) {
  const date = new Date(ms);

  return new Date(ms - date.getTimezoneOffset() * 60e3).toJSON()?.slice(0, 19) ?? "";
}

/** @type {(scene: Scene, entry?: {sequence: string, committedMs: string}) => Tag} */
export function timePicker(scene, entry) {
  if (isLive(scene)) {
    return button("Go back in time", () => go({ sequence: entry.sequence }), {
      disabled: !entry?.sequence,
    });
  }

  const ms = scene.params.at ?? entry?.committedMs;
  const input = h("input", {
    type: "datetime-local",
    step: 1,
    value: ms ? localText(number(ms)) : "",
    onchange: ({ target }) => target.value && amend({ at: Date.parse(target.value), sequence: "" }),
  });
  return h("label.field", "As of", input);
}

/** @type {(scene: Scene, entry?: {sequence: string, committedMs: string}) => Tag} */
export function momentNote(scene, entry) {
  const back = h("a", { href: addressWith({ sequence: "", at: "" }) }, "Back to now");
  const when = isLive(scene) ? ago : time;
  const words = entry?.sequence && `Entry ${entry.sequence}, ${when(entry.committedMs)}`;

  if (isLive(scene)) return h("span.moment", words);
  return h("span.moment.past", words, words && " · ", back);
}
