// The parts that several views are made of.
import { addressOf, amend } from "./address.js";
import { h } from "./dom.js";
import { count, mainResource, percent } from "./format.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./dom.js").Content} Content */
/** @typedef {import("./main.js").Scene} Scene */
/**
 * A heading, what a row has under it, and the class of its cells.
 * @typedef {[string, (row: any) => Content, string?]} Column
 */

const LIST_LIMIT = 5;

/** @type {(title: Content, remark: Content, ...content: Content[]) => Tag} */
export function card(title, remark, ...content) {
  const heading = h("div.card-heading", h("h2", title), remark && h("p", remark));

  return h("section.card", { key: typeof title === "string" && title }, heading, content);
}

/** @type {(title: string, advice: Content, command?: string) => Tag} */
export function emptyState(title, advice, command) {
  return h("div.empty", h("h2", title), h("p", advice), command && h("pre", command));
}

/** @type {(tone: string, ...content: Content[]) => Tag} */
export function notice(tone, ...content) {
  return h(`p.notice.${tone}`, { role: tone === "bad" ? "alert" : "status" }, content);
}

/** @type {(tone: string, text: string, title?: string) => Tag} */
export function badge(tone, text, title) {
  return h(`span.badge.${tone}`, { title }, text);
}

/** @type {(label: string, value: Content, remark?: Content) => Tag} */
export function tile(label, value, remark) {
  return h("div.tile", h("span", label), h("strong", value), h("small", remark));
}

/** @type {(part: number) => Tag} */
export function meter(part) {
  return h("span.meter", h("span", { style: { width: percent(Math.min(1, part || 0)) } }));
}

/** @type {(label: string, onclick: (event: Event) => void, attributes?: object) => Tag} */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * A link to why it got what it did; with no pool, as in the playground, only its name.
 * @type {(workload: string, where: {pool?: string, sequence?: any, at?: any}) => Tag}
 */
export function workloadLink(workload, { pool, sequence, at }) {
  if (!pool) return h("bdi.name", workload);
  return h("a.name", { href: addressOf("why", { pool, workload, sequence, at }) }, workload);
}

/** @type {(node: string, where: {pool?: string, sequence?: any}) => Tag} */
export function nodeLink(node, { pool, sequence }) {
  if (!pool) return h("bdi.name", node);
  return h("a.name", { href: addressOf("nodes", { pool, node, sequence }) }, node);
}

/**
 * The first few, with commas.
 * @type {(items: any[], show: (item: any) => Content, total?: number) => Content}
 */
export function someOf(items, show, total = items.length) {
  const shown = items.slice(0, LIST_LIMIT);

  return [
    shown.map((item, at) => [at > 0 && ", ", show(item)]),
    total > shown.length && ` and ${count(total - shown.length)} more`,
  ];
}

/**
 * On a narrow screen each row becomes a block, whose cells carry their headings.
 * @type {(columns: Column[], rows: any[], keyOf?: (row: any) => string) => Tag}
 */
export function table(columns, rows, keyOf) {
  const headingOf = ([heading, , kind]) => h("th", { class: kind, scope: "col" }, heading);
  const cellsOf = (row) =>
    columns.map(([heading, show, kind]) =>
      h("td", { class: kind, "data-label": heading }, show(row)),
    );
  const body = rows.map((row) => h("tr", { key: keyOf?.(row) }, cellsOf(row)));

  return h("table", h("thead", h("tr", columns.map(headingOf))), h("tbody", body));
}

/**
 * Shows one page of the items, so that the document stays small however many there are.
 * @type {(scene: Scene, name: string, items: any[], size: number,
 *   show: (items: any[]) => Content) => Content}
 */
export function paged(scene, name, items, size, show) {
  const last = Math.max(0, Math.ceil(items.length / size) - 1);
  const page = Math.min(scene.pages.get(name) ?? 0, last);
  const end = Math.min(items.length, (page + 1) * size);
  const turn = (step) => (event) => {
    scene.pages.set(name, page + step);
    scene.redraw();
    event.target.closest(".card").scrollIntoView();
  };
  const pager = h(
    "div.pager",
    h("span", `${count(page * size + 1)}–${count(end)} of ${count(items.length)}`),
    button("Previous", turn(-1), { disabled: page === 0 }),
    button("Next", turn(1), { disabled: page === last }),
  );

  return [show(items.slice(page * size, end)), last > 0 && pager];
}

/**
 * A choice is a value, or a value and its words.
 * @type {(label: string, choices: (string | string[])[], value: string,
 *   choose: (value: string) => void) => Tag}
 */
export function picker(label, choices, value, choose) {
  const options = choices
    .map((choice) => [choice].flat())
    .map(([own, words = own]) => h("option", { key: own, value: own }, words));
  const onchange = (event) => choose(event.target.value);

  return h("label.field", { key: label }, label, h("select", { value, onchange }, options));
}

/** @type {(scene: Scene, resources: string[]) => Content} */
export function resourcePicker({ params }, resources) {
  const choose = (resource) => amend({ resource });

  return (
    resources.length > 1 &&
    picker("Resource", resources, mainResource(resources, params.resource), choose)
  );
}

/**
 * Buttons of which one is pressed, for a parameter of the address.
 * @type {(label: string, param: string, choices: string[][], value: string) => Tag}
 */
export function switcher(label, param, choices, value) {
  const buttons = choices.map(([own, words]) =>
    button(words, () => amend({ [param]: own }), { "aria-pressed": String(own === value) }),
  );

  return h("div.switcher", { role: "group", "aria-label": label }, buttons);
}

/** @type {(scene: Scene, placeholder: string) => Tag} */
export function searchBox(scene, placeholder) {
  return h("input.search", {
    type: "search",
    placeholder,
    "aria-label": placeholder,
    spellcheck: "false",
    value: scene.params.q ?? "",
    oninput: (event) => amend({ q: event.target.value }),
  });
}

/**
 * The items whose text has every word of the search, in any case.
 * @type {(scene: Scene, items: any[], textOf: (item: any) => string) => any[]}
 */
export function searched(scene, items, textOf) {
  const words = (scene.params.q ?? "").toLowerCase().match(/\S+/g);

  if (!words) return items;
  return items.filter((item) => {
    const text = textOf(item).toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

/** @type {(entries: string[][]) => Tag} */
export function legend(entries) {
  return h(
    "span.legend",
    entries.map(([kind, words]) => h("span", h(`i.${kind}`), words)),
  );
}

/** @type {(warnings?: {code: string, message: string}[]) => Content} */
export function warningsOf(warnings = []) {
  return warnings.map((each) => notice("warn", h("strong", each.code), " ", each.message));
}
