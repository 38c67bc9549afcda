// The quota tree of a pool, and the quota that all pools share.
import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { amount, count, mainResource, number, sum } from "./format.js";
import { isLive, momentNote, momentOf, momentVersion, poolPicker, timePicker } from "./moment.js";
import { cellsOf, isInner, isRealFlavor, resourcesOf } from "./quota.js";
import { call } from "./rpc.js";
import { badge, card, emptyState, legend, paged, resourcePicker } from "./widgets.js";
import { searchBox, searched, someOf, table, warningsOf } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./dom.js").Content} Content */
/** @typedef {import("./quota.js").Cell} Cell */
/** @typedef {{queue: any, cell?: Cell, isFirst: boolean}} Row */

const ROWS = 50;
const DEEPEST_INDENT = 8;
const PARTS = [
  ["own", "Used"],
  ["lent", "Lent"],
  ["idle", "Idle"],
  ["borrowed", "Borrowed"],
];

/** @type {(scene: Scene) => Promise<void>} */
async function load(scene) {
  const { signal, data } = scene;
  const version = momentVersion(scene);
  const request = { ...momentOf(scene), omitNodes: true };
  const [described, shared] = await Promise.all([
    data?.version === version ? data.described : call("DescribePool", request, signal),
    isLive(scene) ? call("GetQuota", {}, signal) : {},
  ]);

  scene.data = { version, described, shared };
}

/**
 * The whole bar is the queue's own quota, and what it borrows.
 * @type {(cell: Cell) => Content}
 */
function quotaBar({ nominal, used, borrowed, lent = 0 }) {
  const own = used - borrowed;
  const sizes = { own, lent, idle: Math.max(0, nominal - own - lent), borrowed };
  const whole = own + lent + sizes.idle + borrowed;
  const part = ([kind]) => h(`i.${kind}`, { style: { "flex-grow": (100 * sizes[kind]) / whole } });

  if (nominal === Infinity) return h("span.quiet", "No bound");
  return h("span.quota-bar", PARTS.filter(([kind]) => sizes[kind] > 0).map(part));
}

/** @type {(queue: any, name: Content) => Tag} */
function branch(queue, name) {
  const depth = Math.min(number(queue.depth), DEEPEST_INDENT);

  return h(
    depth > 0 ? "span.branch.below" : "span.branch",
    { style: { "--depth": depth } },
    name,
    queue.inactive && badge("bad", queue.inactive),
    queue.hard && badge("plain", "Hard", "What is below it may not borrow from above it"),
    queue.tree && !queue.depth && badge("plain", `Tree ${queue.tree}`),
  );
}

/** @type {(queues: any[], resource: string) => Row[]} */
function rowsOf(queues, resource) {
  return queues.flatMap((queue) => {
    const cells = cellsOf(queue).filter((cell) => cell.resource === resource);

    if (cells.length === 0) return [{ queue, isFirst: true }];
    return cells.map((cell, at) => ({ queue, cell, isFirst: at === 0 }));
  });
}

/**
 * No column, if this sort of queue has no such figure.
 * @type {(rows: Row[], heading: string, field: keyof Cell) => import("./widgets.js").Column[]}
 */
function amountColumn(rows, heading, field) {
  const show = ({ cell }) =>
    cell?.[field] !== undefined &&
    h(cell[field] ? `span.is-${field}` : "span.zero", amount(cell.resource, cell[field]));

  return rows.some(({ cell }) => cell?.[field] !== undefined) ? [[heading, show, "figure"]] : [];
}

/** @type {(pool: string | undefined, rows: Row[]) => import("./widgets.js").Column[]} */
function treeColumns(pool, rows) {
  const hasFlavors = rows.some(({ cell }) => isRealFlavor(cell?.flavor));
  const name = (queue) => h(queue.cohort ? "strong.name" : "bdi.name", queue.name);
  const waiting = ({ name: q, pending, cohort }) =>
    pool && pending && !cohort
      ? h("a", { href: addressOf("why", { pool, q }) }, count(pending))
      : h(pending ? "span" : "span.zero", count(pending));

  return [
    ["Queue", ({ queue, isFirst }) => isFirst && branch(queue, name(queue)), "lead"],
    ...(hasFlavors ? [["Flavor", ({ cell }) => cell?.flavor, "label"]] : []),
    ["Use", ({ cell }) => cell && quotaBar(cell), "bar"],
    ...amountColumn(rows, "Used", "used"),
    ...amountColumn(rows, "Quota", "nominal"),
    ...amountColumn(rows, "Borrowed", "borrowed"),
    ...amountColumn(rows, "Lent", "lent"),
    ...amountColumn(rows, "Fair share", "fairShare"),
    ...amountColumn(rows, "Can take", "free"),
    ["Running", ({ queue, isFirst }) => isFirst && count(queue.running), "figure"],
    ["Pending", ({ queue, isFirst }) => isFirst && waiting(queue), "figure"],
  ];
}

/** @type {(scene: Scene, title: string, queues: any[], pool?: string) => Tag} */
function treeCard(scene, title, queues, pool) {
  const resource = mainResource(resourcesOf(queues), scene.params.resource);
  const marked = queues.map((queue, at) => ({ ...queue, cohort: isInner(queues, at) }));
  const rows = rowsOf(
    searched(scene, marked, (queue) => queue.name),
    resource,
  );
  const columns = treeColumns(pool, rows);
  const parts = PARTS.filter(
    ([kind]) => kind !== "lent" || columns.some(([each]) => each === "Lent"),
  );

  return card(
    title,
    [h("span", resource), legend(parts)],
    rows.length > 0
      ? paged(scene, title, rows, ROWS, (some) => table(columns, some))
      : emptyState("No queue matches", "Try fewer letters."),
  );
}

/**
 * What each pool uses of one queue's quota.
 * @type {(pools: any[], row: {name: string, flavor: string, resource: string}) => Content}
 */
function useByPool(pools, { name, flavor, resource }) {
  const isOwn = (charge) =>
    charge.queue === name && charge.flavor === flavor && charge.resource === resource;
  const users = pools
    .map(({ pool, charges = [] }) => ({
      pool,
      used: sum(charges.filter(isOwn).map((own) => own.used)),
    }))
    .filter(({ used }) => used > 0)
    .sort((a, b) => b.used - a.used);

  return someOf(users, ({ pool, used }) => [
    h("a.name", { href: addressOf("queues", { pool }) }, pool),
    ` (${amount(resource, used)})`,
  ]);
}

/** @type {(scene: Scene, shared: any) => Tag} */
function sharedCard(scene, { queues, pools = [] }) {
  const rows = queues
    .filter((queue) => !queue.cohort)
    .flatMap(({ name, cells = [] }) => cells.map((cell) => ({ name, ...cell })));
  const figure = (heading, field) => [heading, (row) => amount(row.resource, row[field]), "figure"];
  const columns = [
    ["Queue", (row) => h("bdi.name", row.name), "lead"],
    ["Flavor", (row) => row.flavor, "label"],
    ["Resource", (row) => row.resource, "label"],
    figure("Used", "used"),
    figure("Quota", "quota"),
    figure("At most", "capacity"),
    ["By pool", (row) => useByPool(pools, row), "prose"],
  ];
  const list = paged(scene, "shared", rows, ROWS, (some) => table(columns, some));

  return card(
    "Shared quota",
    "These queues count what all pools use, in the tree above too.",
    list,
  );
}

/** @type {(scene: Scene) => Content} */
function controls(scene) {
  const described = scene.data?.described;
  const resources = resourcesOf(described?.report.queues.nodes ?? []);

  return [
    momentNote(scene, described),
    poolPicker(scene),
    resourcePicker(scene, resources),
    timePicker(scene, described),
    searchBox(scene, "Find a queue"),
  ];
}

/** @type {(scene: Scene) => Content} */
function draw(scene) {
  const { described, shared } = scene.data;
  const { profile, queues: report } = described.report;
  const advice = `This pool's snapshot has none that the profile ${profile} knows.`;
  const names = new Set(report.nodes?.map((queue) => queue.name));

  return [
    report.nodes
      ? treeCard(scene, "Quota tree", report.nodes, scene.params.pool)
      : h("div.card", emptyState("No queues", advice)),
    shared.queues?.some((queue) => names.has(queue.name)) && sharedCard(scene, shared),
    shared.forest && treeCard(scene, "MCAD's shared forest", shared.forest),
    warningsOf(report.warnings),
  ];
}

/** @type {import("./main.js").View} */
export const queues = {
  name: "queues",
  title: "Queues",
  subject: ["pool", "sequence", "at"],
  inherits: ["pool", "sequence", "at"],
  needsPool: true,
  load,
  controls,
  draw,
};
