// An Explanation: the verdict on one workload, and the figures behind it.
import { addressOf } from "./address.js";
import { h } from "./dom.js";
import { eventBadge, eventOfDecision, eventParties } from "./events.js";
import { amount, count, counted, number, sentence, time } from "./format.js";
import { gpuStrip } from "./gpus.js";
import { isRealFlavor } from "./quota.js";
import { badge, card, nodeLink, paged, someOf, table, workloadLink } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./dom.js").Content} Content */
/** @typedef {{pool: string, sequence: string, ms: string}} Where */

const ROWS = 25;

const PROSPECTS = {
  PROSPECT_EXCEEDS_CAPACITY: ["bad", "Never fits"],
  PROSPECT_MAY_NOT_PREEMPT: ["warn", "May not preempt"],
  PROSPECT_NO_VICTIMS: ["warn", "Finds no victims"],
  PROSPECT_PREEMPTS: ["strong", "Fits by preempting"],
  PROSPECT_RECLAIMS: ["strong", "Fits by reclaiming"],
  PROSPECT_FITS: ["good", "Fits"],
};

/** @type {(heading: string, field: string) => import("./widgets.js").Column} */
function amountColumn(heading, field) {
  return [heading, (row) => row.resource && amount(row.resource, row[field]), "figure"];
}

/**
 * As in "borrowing limit of research".
 * @type {(shortfall: any) => Content}
 */
function limitWords({ limit, limitAt }) {
  const words = limit?.replace("LIMIT_", "").replaceAll("_", " ").toLowerCase();

  return [words, limitAt && [words && " of ", h("bdi", limitAt)]];
}

const QUOTA_COLUMNS = [
  ["Resource", (row) => row.resource, "lead"],
  ["Pod set", (row) => row.podSet],
  ["Flavor", (row) => row.flavor],
  amountColumn("Needs", "need"),
  amountColumn("Free", "free"),
  amountColumn("At most", "capacity"),
  ["Limit", limitWords],
];

/**
 * A card with a table; nothing if there are no rows.
 * @type {(scene: Scene, title: string, remark: Content, columns: any[], rows?: any[]) => Content}
 */
function section(scene, title, remark, columns, rows = []) {
  const list = (some) => table(columns, some);

  return rows.length > 0 && card(title, remark, paged(scene, title, rows, ROWS, list));
}

/** @type {(explanation: any) => Tag} */
function stateBadge({ decision, eviction, preemptor, running }) {
  if (eviction || preemptor) return badge("bad", "Evict");
  if (decision) return eventBadge(eventOfDecision(decision));
  return running ? badge("good", "Running") : badge("plain", "Idle");
}

/** @type {(place: any, where: Where) => Content} */
function placeWords({ position, lineLength, queuedMs, ahead }, where) {
  const link = (name) => workloadLink(name, where);

  return [
    `${count(position)} of ${count(lineLength)}, since ${time(queuedMs)}`,
    ahead && h("span.parties", "Behind ", someOf(ahead, link, position - 1)),
  ];
}

/** @type {(usage: any) => string} */
function usageWords({ resource, amount: value, flavor }) {
  return `${amount(resource, value)} ${resource}${isRealFlavor(flavor) ? ` in ${flavor}` : ""}`;
}

/** @type {(explanation: any, where: Where) => Tag} */
function facts({ queue, priority, decision, eviction, usage, place }, where) {
  const tree = addressOf("queues", { pool: where.pool, sequence: where.sequence });

  const rows = [
    ["Queue", queue && h("a.name", { href: tree }, queue)],
    ["Priority", count(priority)],
    ["Reason", (eviction ?? decision)?.reason],
    ["Refused by", decision?.plugin],
    ["Holds", usage && someOf(usage, usageWords)],
    ["Takes", decision?.usage && someOf(decision.usage, usageWords)],
    ["Place in line", place && placeWords(place, where)],
  ];
  const fact = ([name, value]) => value && h("div", h("dt", name), h("dd", value));

  return h("dl.facts", rows.map(fact));
}

/** @type {(explanation: any, where: Where) => Tag} */
function verdictCard(explanation, where) {
  const { workload, summary = "", decision, eviction, preemptor } = explanation;
  const parties = eventParties({
    ...(decision && eventOfDecision(decision)),
    ...where,
    preemptor: eviction?.claimant ?? preemptor,
    preemptorPool: eviction?.claimantPool,
  });

  return h(
    "section.card.verdict-card",
    h("div.row", h("h2", h("bdi", workload)), stateBadge(explanation)),
    h("p.summary", sentence(`it ${summary}`)),
    parties,
    eviction?.message && h("blockquote", h("small", "Its owner is told"), eviction.message),
    facts(explanation, where),
  );
}

/** @type {(scene: Scene, explanation: any, where: Where) => Content} */
function victims(scene, { decision }, where) {
  const pods = (target) => (target.whole || !target.pods ? "All" : count(target.pods.length));
  const columns = [
    ["Workload", (target) => workloadLink(target.workload, where), "lead"],
    ["Queue", (target) => target.queue],
    ["Pods", pods, "figure"],
    ["Rule", (target) => [target.reason, target.movedTo && `, moves to ${target.movedTo.node}`]],
  ];

  return section(scene, "Victims", "", columns, decision?.targets);
}

/** @type {(scene: Scene, explanation: any) => Content} */
function quotaTrials(scene, { flavors, hadTurn, decision }) {
  if (!flavors) return section(scene, "What is short", "", QUOTA_COLUMNS, decision?.shortfalls);

  const rows = flavors.flatMap(({ podSet, flavor, unsuitable, resources = [{}] }) =>
    resources.map((trial) => ({ ...trial, ...trial.quota, podSet, flavor, unsuitable })),
  );
  const result = ({ unsuitable, prospect, borrows }) => [
    unsuitable ?? badge(...(PROSPECTS[prospect] ?? ["plain", "Unknown"])),
    borrows && h("small", "by borrowing"),
  ];
  const remark = hadTurn ? "As its turn found it." : "It had no turn. One now would find this.";
  return section(scene, "Quota", remark, [...QUOTA_COLUMNS, ["Result", result]], rows);
}

/** @type {(scene: Scene, explanation: any) => Content} */
function steps(scene, { steps: rows, stepsLeftOut }) {
  const columns = [
    ["Action", (step) => [step.action, step.plugin && h("small", step.plugin)], "lead"],
    ["Step", (step) => step.message, "prose"],
  ];
  const remark = stepsLeftOut && `And ${counted(stepsLeftOut, "more step")}.`;

  return section(scene, "What the actions did", remark, columns, rows);
}

/** @type {(scene: Scene, explanation: any, where: Where) => Content} */
function misfit(scene, { decision }, where) {
  const { pod, causes, closestNode: node, closestShortfalls = [] } = decision?.misfit ?? {};
  const lack = ({ resource, need, free }) =>
    `${amount(resource, free)} of the ${amount(resource, need)} ${resource}`;
  const closest = node && [
    "The closest is ",
    nodeLink(node, where),
    closestShortfalls.length > 0 && [", with ", someOf(closestShortfalls, lack)],
    ".",
  ];
  const columns = [
    ["Cause", (cause) => cause.cause, "lead"],
    ["Resource", (cause) => cause.resource],
    ["Plugin", (cause) => cause.plugin],
    ["Nodes", (cause) => count(cause.nodeCount), "figure"],
  ];
  const remark = h("span", pod && [h("bdi", pod), " fits none. "], closest);

  return section(scene, "Why no node takes it", remark, columns, causes);
}

/** @type {(scene: Scene, explanation: any, where: Where) => Content} */
function holders(scene, { holders: rows }, where) {
  const largest = ({ resource, largest: some = [], workloadCount, pools }) => [
    someOf(
      some,
      (each) => [workloadLink(each.workload, where), ` (${amount(resource, each.amount)})`],
      number(workloadCount),
    ),
    pools && h("span.parties", "Also in ", someOf(pools, String)),
  ];
  const columns = [
    ["Queue", (holder) => holder.queue, "lead"],
    ["Resource", (holder) => [holder.resource, h("small", holder.flavor)]],
    amountColumn("Uses", "used"),
    amountColumn("Owns", "nominal"),
    ["Most of it in", largest, "prose"],
  ];

  return section(scene, "Who holds what is short", "", columns, rows);
}

/** @type {(scene: Scene, explanation: any, where: Where) => Content} */
function fates(scene, { fates: rows }, where) {
  const link = (candidate) => workloadLink(candidate.workload, where);
  const columns = [
    ["Fate", (fate) => [fate.reason, h("small", fate.message)], "lead"],
    ["Candidates", (fate) => someOf(fate.candidates ?? [], link, number(fate.count)), "prose"],
  ];

  return section(scene, "Victims that were considered", "", columns, rows);
}

/** @type {(scene: Scene, explanation: any) => Content} */
function standings(scene, { standings: queues = [] }) {
  const rows = queues.flatMap(({ queue, resources = [] }) =>
    resources.map((own) => ({ queue, ...own })),
  );
  const columns = [
    ["Queue", (row) => row.queue, "lead"],
    ["Resource", (row) => row.resource],
    amountColumn("Has", "allocated"),
    amountColumn("Asks for", "requested"),
    amountColumn("Fair share", "fairShare"),
    amountColumn("Deserves", "deserved"),
    amountColumn("Limit", "limit"),
  ];

  return section(scene, "Its queue and those above", "Before any decision.", columns, rows);
}

/** @type {(scene: Scene, explanation: any, where: Where) => Content} */
function nodeGpus(scene, { gpus }, where) {
  const columns = [
    ["Node", ({ node }) => nodeLink(node, where), "lead"],
    ["GPUs", gpuStrip, "bar"],
    ["Idle", (node) => count(node.idle), "figure"],
  ];

  return section(scene, "The nodes in question", "Before any decision.", columns, gpus);
}

/** @type {(scene: Scene, explanation: any, where: Where) => Content} */
export function drawExplanation(scene, explanation, where) {
  const parts = [victims, quotaTrials, misfit, holders, fates, steps, standings, nodeGpus];

  return [verdictCard(explanation, where), parts.map((part) => part(scene, explanation, where))];
}
