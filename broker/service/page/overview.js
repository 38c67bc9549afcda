// Pools and replicas, with their health.
import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { noPoolsState } from "./failure.js";
import { ago, amount, bytes, count, counted, duration, mainResource } from "./format.js";
import { isBounded, number, sum, time } from "./format.js";
import { poolTotals, resourcesOf } from "./quota.js";
import { call, orFailure } from "./rpc.js";
import { badge, card, meter, notice, paged, table, tile } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./dom.js").Content} Content */

const ROWS = 50;
const LAGGING_MS = 5000;
const QUIET_MS = 60_000;

/** @type {(scene: Scene) => Promise<void>} */
async function load(scene) {
  const { status, signal } = scene;
  const first = ROWS * (scene.pages.get("pools") ?? 0);
  const described = scene.data?.described ?? new Map();
  const quota = await call("GetQuota", {}, signal);

  scene.data = { described, sharers: new Set(quota.pools?.map((share) => share.pool)) };
  scene.redraw();
  for (const { name, sequence } of (status.pools ?? []).slice(first, first + ROWS)) {
    if (!sequence || described.get(name)?.sequence === sequence) continue;

    const request = { pool: name, omitNodes: true };
    described.set(name, await orFailure(call("DescribePool", request, signal)));
  }
}

/**
 * A tone, a word, and perhaps the cause.
 * @type {(status: any, pool: any) => string[]}
 */
function healthOf(status, pool) {
  if (pool.problem) return ["bad", "Failing", pool.problem];
  if (!pool.owner) return ["bad", "No worker"];
  if (status.awaitedPools?.includes(pool.name)) {
    return ["warn", "Awaited", "Shared quota is shut until it sends a new snapshot."];
  }
  if (number(pool.lagMs) > LAGGING_MS) return ["warn", `${duration(pool.lagMs)} behind`];
  if (Date.now() - number(pool.takenAtMs) > QUIET_MS) return ["plain", "Quiet"];
  return ["good", "Healthy"];
}

/** @type {(status: any, pool: any) => Content} */
function health(status, pool) {
  const [tone, word, cause] = healthOf(status, pool);

  return [badge(tone, word), pool.shadow && badge("plain", "Shadow"), cause && h("small", cause)];
}

/** @type {(report: any, isShared: boolean) => Content} */
function use(report, isShared) {
  const queues = report?.queues?.nodes ?? [];
  const resource = mainResource(resourcesOf(queues));
  if (!resource) return "";

  const { used, nominal } = poolTotals(queues, resource);
  const whole = nominal > 0 && isBounded(nominal) ? ` of ${amount(resource, nominal)}` : "";
  return [
    whole && meter(used / nominal),
    h("small", `${amount(resource, used)}${whole} ${resource}`, isShared && ", with other pools"),
  ];
}

/** @type {(scene: Scene) => Content} */
function poolTable(scene) {
  const { status, data } = scene;
  const reportOf = (pool) => data.described.get(pool.name)?.report;
  const link = (view, pool, words) =>
    h("a.name", { href: addressOf(view, { pool: pool.name }) }, words);
  const columns = [
    ["Pool", (pool) => link("queues", pool, pool.name), "lead"],
    ["Health", (pool) => health(status, pool)],
    ["Profile", (pool) => reportOf(pool)?.profile],
    ["Quota in use", (pool) => use(reportOf(pool), data.sharers.has(pool.name)), "use"],
    ["Running", (pool) => reportOf(pool) && count(reportOf(pool).running), "figure"],
    [
      "Pending",
      (pool) => reportOf(pool) && link("why", pool, count(reportOf(pool).pending)),
      "figure",
    ],
    ["Holds", (pool) => count(pool.holds), "figure"],
    ["Last snapshot", (pool) => ago(pool.takenAtMs), "brief"],
    ["Worker", (pool) => pool.owner && h("code", pool.owner)],
  ];

  return paged(scene, "pools", status.pools, ROWS, (some) =>
    table(columns, some, (pool) => pool.name),
  );
}

/** @type {(scene: Scene) => Content} */
function replicaTable(scene) {
  const { brokers = [], workers = [], pools = [] } = scene.status;
  const owned = Map.groupBy(pools, (pool) => pool.owner);
  const duty = (member) =>
    member.rpcUrl
      ? `Serves ${member.rpcUrl}`
      : `Decides ${counted(owned.get(member.id)?.length, "pool")}`;
  const columns = [
    ["Replica", (member) => h("code", member.id), "lead"],
    ["Health", () => badge("good", "In touch")],
    ["Duty", duty],
    ["Host", (member) => [member.host, " ", h("span.quiet", `pid ${member.pid}`)]],
    ["Version", (member) => member.version],
    ["Up for", (member) => duration(Date.now() - number(member.startedMs)), "figure"],
  ];

  return paged(scene, "replicas", [...brokers, ...workers], ROWS, (some) => table(columns, some));
}

/** @type {(status: any) => Tag} */
function historyTile({ history = {}, end }) {
  const entries = counted(
    number(end?.sequence) - number(history.trimmedThrough),
    "entry",
    "entries",
  );
  const since = history.oldestMs ? `since ${time(history.oldestMs)}, ` : "";

  return tile("History", entries, since + bytes(history.bytes));
}

/** @type {(scene: Scene) => Tag} */
function tiles({ status, data }) {
  const { pools = [], brokers = [], workers = [] } = status;
  const reports = pools.map((pool) => data.described.get(pool.name)?.report).filter(Boolean);
  const unwell = pools.filter((pool) => ["bad", "warn"].includes(healthOf(status, pool)[0])).length;
  const scope = `in ${counted(reports.length, "pool")}`;

  return h(
    "div.tiles",
    tile("Pools", count(pools.length), unwell ? `${count(unwell)} in trouble` : "none in trouble"),
    tile("Running", count(sum(reports.map((report) => report.running))), scope),
    tile("Pending", count(sum(reports.map((report) => report.pending))), scope),
    tile("Workers", count(workers.length), `and ${counted(brokers.length, "broker")}`),
    historyTile(status),
  );
}

/** @type {(scene: Scene) => Content} */
function draw(scene) {
  const { pools, workers } = scene.status;
  const start = h("code", "berth worker");

  if (!scene.status.ready) return "";
  return [
    !workers && notice("bad", "No worker is running, so nothing is decided. Start one: ", start),
    tiles(scene),
    pools ? card("Pools", "", poolTable(scene)) : noPoolsState(scene.status),
    card("Replicas", "One that loses touch with Redis leaves this list.", replicaTable(scene)),
  ];
}

/** @type {import("./main.js").View} */
export const overview = { name: "overview", title: "Overview", load, draw };
