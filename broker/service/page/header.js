// The bar at the top: the views, the state of the connection, and the reader's settings.
import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { helpButton } from "./keys.js";
import { hasToken, setToken } from "./rpc.js";
import { otherTheme, switchTheme } from "./theme.js";
import { button } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./main.js").View} View */

/**
 * The pool and the moment go along to the views that know of them.
 * @type {(scene: Scene, view: View, at: number) => Tag}
 */
function tab(scene, view, at) {
  const kept = (view.inherits ?? []).map((name) => [name, scene.params[name]]);
  const attributes = {
    href: addressOf(view.name, Object.fromEntries(kept)),
    "aria-current": view === scene.view && "page",
    "aria-keyshortcuts": at + 1,
  };

  return h("a", attributes, view.title);
}

/** @type {(scene: Scene) => Tag} */
function connection({ status, failure }) {
  if (failure?.code === "unauthenticated") return h("span.connection.warn", "Locked");
  if (failure?.code === "unreachable") return h("span.connection.bad", "Offline");
  if (!status) return h("span.connection", "Connecting");
  return status.ready ? h("span.connection.good", "Live") : h("span.connection.bad", "No Redis");
}

/** @type {(scene: Scene) => Tag} */
function themeButton(scene) {
  const label = `Switch to the ${otherTheme()} theme`;
  const onclick = () => {
    switchTheme();
    scene.redraw();
  };

  return h("button.icon.theme", {
    onclick,
    title: `${label} (t)`,
    "aria-label": label,
    "aria-keyshortcuts": "t",
  });
}

/** @type {() => void} */
function signOut() {
  setToken("");
  location.reload();
}

/** @type {(scene: Scene, views: View[]) => import("./dom.js").Content} */
export function header(scene, views) {
  const tabs = views.map((view, at) => tab(scene, view, at));
  const skip = () => document.getElementById("main").focus();

  return [
    h("button.skip", { onclick: skip }, "Skip to the content"),
    h("a.brand", { href: "#/" }, h("img", { src: "page/icon.svg", alt: "" }), "berth"),
    h("nav", { "aria-label": "Views" }, tabs),
    h(
      "div.settings",
      connection(scene),
      hasToken() && scene.failure?.code !== "unauthenticated" && button("Sign out", signOut),
      themeButton(scene),
      helpButton(),
    ),
  ];
}
