// What is shown in place of a view that cannot be had, with what to do about it.
import { h } from "./dom.js";
import { sentence } from "./format.js";
import { RpcError, hasToken, setToken } from "./rpc.js";
import { emptyState } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */

const ADVICE = new Map([
  ["unreachable", ["The broker cannot be reached", "The page keeps trying."]],
  ["unavailable", ["The broker is not ready", "The page keeps trying."]],
  ["not_found", ["Not found", "It may have gone since the link was made."]],
  ["out_of_range", ["That is no longer kept", "The overview says how far back history reaches."]],
  ["failed_precondition", ["Nothing to show yet", "The overview says whether a worker has it."]],
  ["invalid_argument", ["This address cannot be followed", "It may have been cut short."]],
]);

/** @type {(failure: Error) => Tag} */
export function failureState(failure) {
  const [title, advice] = ADVICE.get(failure.code) ?? ["Something went wrong", ""];
  const cause = failure instanceof RpcError ? sentence(failure.message) : String(failure);

  return h("div.card", { role: "alert" }, emptyState(title, `${cause} ${advice}`));
}

/**
 * An import brings history and no pools, and so does forgetting them.
 * @type {(status: { end?: { sequence?: string } }) => Tag}
 */
export function noPoolsState(status) {
  const history = Number(status.end?.sequence) > 0 ? "What history has is under Decisions. " : "";
  const advice = `${history}A pool appears with its first snapshot. To send one:`;
  const command = "berth publish --pool lab manifests/";

  return h("div.card", emptyState("No pools yet", advice, command));
}

/** @type {(retry: () => void) => Tag} */
export function tokenForm(retry) {
  const onsubmit = (event) => {
    event.preventDefault();
    setToken(event.target.querySelector("input").value.trim());
    retry();
  };
  // It has no name, so that not even a form that did get sent could put it in an address.
  const input = h("input", {
    type: "password",
    "aria-label": "Token",
    placeholder: "Token",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    title: "Letters, digits and punctuation, with no spaces",
    onrender: (shown) => document.activeElement === document.body && shown.focus(),
  });

  return h(
    "form.card.token",
    { onsubmit },
    h("h1", "This broker needs a token"),
    h("p", "One with the role ", h("code", "read"), " is enough. It stays in this tab."),
    h("div.row", input, h("button.primary", "Sign in")),
    hasToken() && h("p.notice.bad", { role: "alert" }, "The broker does not know that token."),
  );
}
