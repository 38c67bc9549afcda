// Decisions as a list of what happened to whom, and how one such event is shown.
import { h } from "./dom.js";
import { badge, nodeLink, someOf, workloadLink } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */

/**
 * @typedef {object} Event
 * @property {"admit" | "preempt" | "wait" | "evict" | "note"} kind
 * @property {string} [workload]
 * @property {string} [queue]
 * @property {string} [reason]
 * @property {string} [message]
 * @property {string[]} [victims]
 * @property {string[]} [nodes]
 * @property {string} [preemptor]
 * @property {string} [preemptorPool] If that is another.
 * @property {string} [blockedBy]
 * @property {string} [pool] With the rest, of an event that is in the journal.
 * @property {number} [sequence]
 * @property {string} [ms]
 * @property {string} [key]
 */

const KINDS = {
  admit: ["good", "Admit"],
  preempt: ["strong", "Preempt"],
  evict: ["bad", "Evict"],
  wait: ["warn", "Wait"],
  note: ["plain", "Note"],
};

/** @type {(decision: any) => Event} */
export function eventOfDecision(decision) {
  const { verdict = "", workload, queue, reason, message, blockedBy } = decision;
  const kind = verdict.replace("VERDICT_", "").toLowerCase();
  const placements = decision.podSets?.flatMap((set) => set.placements ?? []);
  const victims = decision.targets && [...new Set(decision.targets.map((each) => each.workload))];
  const nodes = placements && [...new Set(placements.map((each) => each.node))];

  return {
    kind: kind in KINDS ? kind : "note",
    workload,
    queue,
    reason,
    message,
    blockedBy,
    victims,
    nodes,
  };
}

/** @type {(targets?: any[], preemptor?: string) => Event[]} */
function evictionsOf(targets = [], preemptor = undefined) {
  return targets
    .filter((target) => !target.alreadyEvicted)
    .map(({ workload, queue, reason, message, claimant, claimantPool }) => ({
      kind: "evict",
      workload,
      queue,
      reason,
      message,
      preemptor: preemptor ?? claimant,
      preemptorPool: claimantPool,
    }));
}

/** @type {(set?: any) => Event[]} */
export function eventsOfSet({ decisions = [], evictions } = {}) {
  const own = (decision) => [
    eventOfDecision(decision),
    ...evictionsOf(decision.targets, decision.workload),
  ];

  return [...decisions.flatMap(own), ...evictionsOf(evictions)];
}

/** @type {(entry: any) => string | undefined} */
function noteOf({ damage, quotaChange, poolForgotten, forest }) {
  const victims = forest?.allocateResponse?.victims;

  if (damage) return `The entry is damaged: ${damage}`;
  if (quotaChange) return "Shared quota was declared anew";
  if (poolForgotten) return "The pool was forgotten";
  if (forest?.allocate) {
    const losers = victims ? `, from ${victims.join(", ")}` : "";
    return `MCAD's forest gave quota to ${forest.allocate.id}${losers}`;
  }
  if (forest?.release) return `${forest.release.id} gave its quota back to MCAD's forest`;
  return forest && "MCAD's forest was declared anew";
}

/** @type {(entry: any) => Event[]} */
export function eventsOfEntry(entry) {
  const message = noteOf(entry);
  const place = { pool: entry.pool, sequence: Number(entry.sequence), ms: entry.committedMs };

  return (message ? [{ kind: "note", message }] : eventsOfSet(entry.decisions)).map((event, at) =>
    Object.assign(event, place, { key: `${entry.sequence}.${at}` }),
  );
}

/**
 * What a search looks through.
 * @type {(event: Event) => string}
 */
export function eventText(event) {
  const { kind, workload, pool, queue, reason, message, preemptor, victims, nodes } = event;

  return (event.text ??= [
    kind,
    workload,
    pool,
    queue,
    reason,
    message,
    preemptor,
    victims,
    nodes,
  ].join(" "));
}

/** @type {(event: Event) => Tag} */
export function eventBadge({ kind }) {
  return badge(...KINDS[kind]);
}

/**
 * The others that are involved, as links.
 * @type {(event: Event) => import("./dom.js").Content}
 */
export function eventParties(event) {
  const { victims, preemptor, preemptorPool: pool, blockedBy, nodes } = event;
  const link = (name) => workloadLink(name, event);
  const claimant = () => [workloadLink(preemptor, { pool, at: event.ms }), " in ", h("bdi", pool)];
  const party = (role, who) => h("span.parties", role, " ", who);

  return [
    victims && party("Evicts", someOf(victims, link)),
    preemptor &&
      party("Makes room for", pool && pool !== event.pool ? claimant() : link(preemptor)),
    blockedBy && party("Waits for", link(blockedBy)),
    nodes?.length > 0 &&
      party(
        "On",
        someOf(nodes, (node) => nodeLink(node, event)),
      ),
  ];
}

/**
 * An eviction's message is for the victim's owner, and says less than the preemptor's name does.
 * One node is named by the message already.
 * @type {(event: Event) => import("./dom.js").Content}
 */
export function eventWhy(event) {
  const { reason, message, preemptor, nodes } = event;

  return [
    reason && [h("span.reason", reason), " "],
    !preemptor && h("bdi.message", message),
    eventParties({ ...event, nodes: nodes?.length > 1 ? nodes : [] }),
  ];
}
