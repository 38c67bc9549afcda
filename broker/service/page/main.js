// Follows the address, keeps its view's data fresh, and draws it.
import { addressOf, amend, currentAddress } from "./address.js";
import { decisions } from "./decisions.js";
import { h, render } from "./dom.js";
import { failureState, noPoolsState, tokenForm } from "./failure.js";
import { sentence } from "./format.js";
import { header } from "./header.js";
import { onKey } from "./keys.js";
import { nodes } from "./nodes.js";
import { overview } from "./overview.js";
import { playground } from "./playground.js";
import { queues } from "./queues.js";
import { RpcError, call } from "./rpc.js";
import { applyTheme } from "./theme.js";
import { trends } from "./trends.js";
import { why } from "./why.js";
import { emptyState, notice } from "./widgets.js";

/**
 * @typedef {object} View
 * @property {string} name In the address.
 * @property {string} title
 * @property {string[]} [subject] The parameters whose change makes its data worthless.
 * @property {string[]} [inherits] Those that it takes over from the view before.
 * @property {boolean} [needsPool]
 * @property {boolean} [worksWithoutRedis]
 * @property {(scene: Scene) => Promise<void>} load Sets `scene.data`, or brings it up to date.
 * @property {(scene: Scene) => import("./dom.js").Content} [controls] Shown with no data too.
 * @property {(scene: Scene) => import("./dom.js").Content} draw
 */

/**
 * @typedef {object} Scene One view of one subject.
 * @property {View} view
 * @property {Record<string, string>} params
 * @property {any} [status] The latest GetStatusResponse.
 * @property {any} [data] The view's own.
 * @property {Error} [failure] Of the latest refresh.
 * @property {Map<string, number>} pages Where its lists are turned to.
 * @property {AbortSignal} signal Of the refresh that is under way.
 * @property {() => void} redraw
 * @property {() => Promise<void>} refresh
 */

const VIEWS = [overview, queues, nodes, decisions, why, trends, playground];
const REFRESH_MS = 2000;
const LONGEST_REST_MS = 10_000;
/** A page rests this many times as long as its calls took, so as not to keep a broker busy. */
const REST_FACTOR = 3;

/** @type {View} */
const unknownView = {
  title: "No such view",
  worksWithoutRedis: true,
  load: async (lost) => void (lost.data = {}),
  draw: () => emptyState("Nothing is here", h("a", { href: addressOf("") }, "Go to the overview")),
};

/** @type {Scene} */
let scene;
let refreshing = new AbortController();
let timer;

/** @type {() => boolean} */
function lacksPool() {
  return Boolean(scene.view.needsPool) && !scene.params.pool;
}

/** @type {() => import("./dom.js").Content} */
function body() {
  const { view, status, data, failure } = scene;

  if (failure && !data) return failureState(failure);
  if (status?.ready && !status.pools && lacksPool()) return noPoolsState(status);
  if (!data) return h("p.loading", { role: "status" }, "Loading…");
  return [
    failure && notice("bad", sentence(failure.message), " This is what was last seen."),
    view.draw(scene),
  ];
}

/** @type {() => import("./dom.js").Content} */
function content() {
  const { view, status, failure } = scene;

  if (failure?.code === "unauthenticated") return tokenForm(refresh);

  const controls = status && !lacksPool() && view.controls?.(scene);
  return h("div.view", { key: view.name }, h("div.toolbar", h("h1", view.title), controls), body());
}

/** @type {() => void} */
function redraw() {
  const { view, params } = scene;

  document.title = [params.workload, params.pool, view.title, "berth"].filter(Boolean).join(" · ");
  render(document.getElementById("header"), header(scene, VIEWS));
  render(document.getElementById("main"), content());
}

/** @type {(own: Scene) => Promise<void>} */
async function load(own) {
  own.status = await call("GetStatus", {}, own.signal);
  if (!own.status.ready && !own.view.worksWithoutRedis) {
    throw new RpcError("unavailable", own.status.problem);
  }
  if (!lacksPool()) await own.view.load(own);
  else if (own.status.pools) amend({ pool: own.status.pools[0].name });
}

/** @type {() => Promise<void>} */
async function refresh() {
  const startedMs = performance.now();
  let failure;

  clearTimeout(timer);
  refreshing.abort();
  refreshing = new AbortController();

  const signal = (scene.signal = refreshing.signal);
  await load(scene).catch((error) => (failure = error));
  if (signal.aborted) return;

  const restMs = failure ? 0 : REST_FACTOR * (performance.now() - startedMs);
  if (failure?.code !== "unauthenticated") {
    timer = setTimeout(refreshIfSeen, Math.min(Math.max(REFRESH_MS, restMs), LONGEST_REST_MS));
  }
  scene.failure = failure;
  redraw();
}

/** @type {() => void} */
function refreshIfSeen() {
  if (!document.hidden) refresh();
}

/** @type {(names: string[], params: Record<string, string>) => boolean} */
function changesAny(names, params) {
  return names.some((name) => params[name] !== scene.params[name]);
}

/** @type {() => void} */
function followAddress() {
  const { view: name, params } = currentAddress();
  const view = VIEWS.find((each) => each.name === name) ?? unknownView;
  const isNew = view !== scene?.view || changesAny(view.subject ?? [], params);
  const isStale = isNew || changesAny(["sequence", "at"], params);

  if (isNew) {
    scene = { view, params, status: scene?.status, pages: new Map(), redraw, refresh };
    scrollTo(0, 0);
  }
  if (changesAny(["q", "kind"], params)) scene.pages.clear();
  scene.params = params;
  redraw();
  if (isStale) refresh();
}

applyTheme();
addEventListener("hashchange", followAddress);
addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", refreshIfSeen);
followAddress();
