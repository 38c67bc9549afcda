// Nodes and their GPUs as a heat map, and one node in full.
import { amend } from "./address.js";
import { h } from "./dom.js";
import { amount, bytes, count, counted, mainResource, number, percent, sum } from "./format.js";
import { gpuStrip, gpusTaken } from "./gpus.js";
import { isLive, momentNote, momentOf, momentVersion, poolPicker, timePicker } from "./moment.js";
import { call } from "./rpc.js";
import {
  badge,
  button,
  card,
  emptyState,
  meter,
  paged,
  resourcePicker,
  searchBox,
} from "./widgets.js";
import { searched, tile, workloadLink } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./dom.js").Content} Content */

/** With more nodes than this, each is a small square without its name. */
const NAMED_LIMIT = 120;
const SQUARES = 2000;
const ROWS = 20;

/** @type {(scene: Scene) => Promise<void>} */
async function load(scene) {
  const version = momentVersion(scene);
  if (scene.data?.version === version) return;

  const described = await call("DescribePool", momentOf(scene), scene.signal);
  const all = described.report.nodes ?? [];
  const names = all.flatMap((node) => (node.resources ?? []).map((each) => each.resource));
  scene.data = { version, described, all, resources: [...new Set(names)].sort() };
}

/** @type {(node: any, resource: string) => boolean} */
function isGpuOf(node, resource) {
  return Boolean(node.gpus) && ["nvidia.com/gpu", "amd.com/gpu"].includes(resource);
}

/** @type {(node: any, resource: string) => {used: number, whole: number, part: number}} */
function loadOf(node, resource) {
  const own = node.resources?.find((each) => each.resource === resource);
  const used = own && isGpuOf(node, resource) ? gpusTaken(node.gpus) : number(own?.used);
  const whole = number(own?.allocatable);

  return { used, whole, part: whole > 0 ? used / whole : 0 };
}

/** @type {(resource: string, load: {used: number, whole: number}) => string} */
function loadWords(resource, { used, whole }) {
  return `${amount(resource, used)} of ${amount(resource, whole)}`;
}

/** @type {(node: any, resource: string, isNamed: boolean, attributes: object) => Tag} */
function nodeButton(node, resource, isNamed, attributes) {
  const own = loadOf(node, resource);
  const state = node.closed ? ", closed" : "";
  const label = `${node.name}: ${loadWords(resource, own)} ${resource}${state}`;
  const all = {
    ...attributes,
    key: node.name,
    class: `node${node.closed ? " closed" : ""}${own.whole ? "" : " without"}`,
    title: label,
    "aria-label": label,
    style: { "--part": percent(Math.min(1, own.part)) },
    onclick: () => amend({ node: node.name }),
  };

  if (!isNamed) return h("button", all);
  return h(
    "button",
    all,
    h("bdi", node.name),
    h("small", node.closed ? "closed" : own.whole ? percent(own.part) : "none"),
    isGpuOf(node, resource) ? gpuStrip(node.gpus) : meter(own.part),
  );
}

/** @type {(event: KeyboardEvent) => void} */
function moveAmongNodes(event) {
  const buttons = [...event.currentTarget.children];
  const across = buttons.filter((each) => each.offsetTop === buttons[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  const next = buttons[buttons.indexOf(event.target) + step];

  if (!next || event.altKey) return;
  event.preventDefault();
  next.focus();
  next.click();
}

/**
 * The whole map is one stop for the Tab key.
 * @type {(scene: Scene, some: any[], resource: string, isNamed: boolean) => Tag}
 */
function heatMap(scene, some, resource, isNamed) {
  const chosen = some.find((node) => node.name === scene.params.node);
  const buttons = some.map((node) =>
    nodeButton(node, resource, isNamed, {
      tabindex: node === (chosen ?? some[0]) ? 0 : -1,
      "aria-pressed": String(node === chosen),
    }),
  );

  return h(`div.heat.${isNamed ? "named" : "dense"}`, { onkeydown: moveAmongNodes }, buttons);
}

/** @type {(scene: Scene, resource: string) => Tag} */
function mapCard(scene, resource) {
  const textOf = (node) => [node.name, ...(node.workloads ?? [])].join(" ");
  const found = searched(scene, scene.data.all, textOf);
  const isNamed = found.length <= NAMED_LIMIT;
  const scale = !isNamed && h("span.legend", h("span", "Idle", h("i.scale"), "Full"));

  return card(
    "Heat map",
    [h("span", `${resource} on ${counted(found.length, "node")}`), scale],
    found.length > 0
      ? paged(scene, "nodes", found, SQUARES, (some) => heatMap(scene, some, resource, isNamed))
      : emptyState("No node matches", "Search by the name of a node, or of a workload on it."),
  );
}

/** @type {(scene: Scene, gpus: any) => Content} */
function gpuDetails(scene, gpus) {
  const size = gpus.memoryMib ? `, ${bytes(gpus.memoryMib * 2 ** 20)} each` : "";
  const tenants = (gpus.shared ?? []).flatMap(({ index, pods = [] }) =>
    pods.map((pod) => ({ index, ...pod })),
  );
  const tenant = ({ index, pod, taken }) =>
    h(
      "li.tenant",
      h("bdi", pod),
      h("small", `${percent(number(taken) / 1000)} of GPU ${number(index)}`),
    );

  return [
    h("h3", counted(gpus.count, "GPU") + size),
    gpuStrip(gpus),
    paged(scene, "tenants", tenants, ROWS, (some) => h("ul", some.map(tenant))),
  ];
}

/** @type {(scene: Scene, node: any) => Tag} */
function nodeCard(scene, node) {
  const { workloads = [], resources = [] } = node;
  const where = {
    pool: scene.params.pool,
    sequence: !isLive(scene) && scene.data.described.sequence,
  };
  const gauge = ({ resource }) => {
    const own = loadOf(node, resource);
    return h(
      "div.gauge",
      h("span", resource),
      h("small", loadWords(resource, own)),
      meter(own.part),
    );
  };
  const list = (some) =>
    h(
      "ul",
      some.map((name) => h("li", workloadLink(name, where))),
    );
  const details = h(
    "div.details",
    node.closed && badge("bad", "Cordoned or not ready"),
    resources.map(gauge),
    node.gpus && gpuDetails(scene, node.gpus),
    h("h3", counted(workloads.length, "workload")),
    paged(scene, "workloads", workloads, ROWS, list),
  );

  return card(
    h("bdi", node.name),
    button("Close", () => amend({ node: "" })),
    details,
  );
}

/** @type {(all: any[], resource: string) => Tag} */
function tiles(all, resource) {
  const loads = all
    .map((node) => ({ ...loadOf(node, resource), closed: node.closed }))
    .filter((each) => each.whole > 0);
  const [used, whole] = ["used", "whole"].map((field) => sum(loads.map((each) => each[field])));
  const nodeTile = (label, test) =>
    tile(label, count(loads.filter(test).length), `of ${counted(loads.length, "node")}`);

  return h(
    "div.tiles",
    tile("In use", percent(used / whole || 0), loadWords(resource, { used, whole })),
    nodeTile("Full", ({ part }) => part >= 1),
    nodeTile("Idle", ({ part, closed }) => part === 0 && !closed),
    nodeTile("Partly used", ({ part }) => part > 0 && part < 1),
    tile("Closed", count(all.filter((node) => node.closed).length), "cordoned or not ready"),
  );
}

/** @type {(scene: Scene) => Content} */
function controls(scene) {
  const { described, resources = [] } = scene.data ?? {};

  return [
    momentNote(scene, described),
    poolPicker(scene),
    resourcePicker(scene, resources),
    timePicker(scene, described),
    searchBox(scene, "Find a node or workload"),
  ];
}

/** @type {(scene: Scene) => Content} */
function draw(scene) {
  const { all, resources } = scene.data;
  const resource = mainResource(resources, scene.params.resource) ?? "pods";
  const chosen = all.find((node) => node.name === scene.params.node);
  const advice =
    "It is decided on quota alone. Publish its Nodes and Pods too, and they show here.";

  if (all.length === 0)
    return h("div.card", emptyState("This pool's snapshot has no nodes", advice));
  return [
    tiles(all, resource),
    h("div.with-aside", mapCard(scene, resource), chosen && h("aside", nodeCard(scene, chosen))),
  ];
}

/** @type {import("./main.js").View} */
export const nodes = {
  name: "nodes",
  title: "Nodes",
  subject: ["pool", "sequence", "at"],
  inherits: ["pool", "sequence", "at"],
  needsPool: true,
  load,
  controls,
  draw,
};
