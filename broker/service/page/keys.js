// The keys that work in every view, and the box that lists them.
import { h, render } from "./dom.js";

/** @typedef {import("./dom.js").Tag} Tag */

const KEYS = [
  ["1 – 7", "Go to a view"],
  ["/", "Search"],
  ["← ↑ → ↓", "Move among nodes"],
  ["Ctrl + Enter", "Decide, in the playground"],
  ["t", "Switch between light and dark"],
  ["?", "Show these keys"],
  ["Esc", "Leave a field, or close this"],
];

/** @type {() => void} */
function showHelp() {
  const dialog = document.getElementById("help");
  const rows = KEYS.map(([key, effect]) => [h("dt", h("kbd", key)), h("dd", effect)]);
  const close = h("button", { onclick: () => dialog.close() }, "Close");

  render(dialog, [h("h2", "Keys"), h("dl", rows), close]);
  dialog.showModal();
}

/** @type {(key: string) => (() => void) | undefined} */
function actionOf(key) {
  const control = document.querySelector(`header [aria-keyshortcuts="${CSS.escape(key)}"]`);
  const search = document.querySelector("input.search");

  if (key === "/" && search) return () => search.select();
  return control ? () => control.click() : undefined;
}

/** @type {(event: KeyboardEvent) => void} */
export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog")) return;
  if (event.target.matches("input, select, textarea")) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    event.target.blur();
    return;
  }

  const action = actionOf(event.key);
  if (action) event.preventDefault();
  action?.();
}

/** @type {() => Tag} */
export function helpButton() {
  const attributes = { onclick: showHelp, "aria-keyshortcuts": "?", "aria-label": "Keys" };

  return h("button.icon.keys", { ...attributes, title: "Keys (?)" }, "?");
}
