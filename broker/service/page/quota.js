// Every system's queues in one form: so much of a resource, in a flavor, is owned, used and lent.
import { isBounded, number, sum } from "./format.js";

/**
 * @typedef {object} Cell What a system does not know of is undefined.
 * @property {string} resource
 * @property {string} [flavor]
 * @property {number} nominal Infinity if there is no bound.
 * @property {number} used
 * @property {number} borrowed
 * @property {number} [lent]
 * @property {number} [free]
 * @property {number} [fairShare]
 */

/** @type {(value: any) => number} */
function bound(value) {
  return isBounded(value) ? number(value) : Infinity;
}

/** @type {(standing: any) => Cell} */
function cellOfStanding({ resource, deserved, allocated, fairShare }) {
  const [nominal, used] = [bound(deserved), number(allocated)];

  return {
    resource,
    nominal,
    used,
    borrowed: Math.max(0, used - nominal),
    fairShare: bound(fairShare),
  };
}

/** @type {(queue: any, quota: any) => Cell} */
function cellOfQuota(queue, quota) {
  return {
    resource: quota.resource,
    flavor: quota.flavor,
    nominal: bound(quota.nominal),
    used: number(quota.used),
    borrowed: number(quota.borrowed),
    lent: queue.onNodes || queue.tree ? undefined : bound(quota.lent),
    free: bound(quota.free),
  };
}

/**
 * The queues of Volcano, KAI and MCAD have none, or one that only stands in for none.
 * @type {(flavor?: string) => boolean}
 */
export function isRealFlavor(flavor) {
  return Boolean(flavor) && flavor !== "any-node";
}

/** @type {(queue: any) => Cell[]} */
export function cellsOf(queue) {
  if (queue.standing) return (queue.standing.resources ?? []).map(cellOfStanding);
  return (queue.quotas ?? []).map((quota) => cellOfQuota(queue, quota));
}

/**
 * Those that some queue has a quota of, or uses.
 * @type {(queues: any[]) => string[]}
 */
export function resourcesOf(queues) {
  const cells = queues.flatMap(cellsOf).filter((cell) => cell.used > 0 || cell.nominal > 0);

  return [...new Set(cells.map((cell) => cell.resource))].sort();
}

/** @type {(queue: any, resource: string, field: keyof Cell) => number} */
export function totalOf(queue, resource, field) {
  return sum(cellsOf(queue).map((cell) => (cell.resource === resource ? cell[field] : 0)));
}

/**
 * Each of MCAD's trees has every workload, so only the first of them counts.
 * @type {(queues: any[]) => any[]}
 */
function withoutRepeats(queues) {
  return queues.filter((queue) => queue.tree === queues[0].tree);
}

/**
 * Whether it is a cohort, or like one has queues below it.
 * @type {(queues: any[], at: number) => boolean}
 */
export function isInner(queues, at) {
  return queues[at].cohort || number(queues[at + 1]?.depth) > number(queues[at].depth);
}

/** @type {(queues: any[]) => any[]} */
export function leavesOf(queues) {
  return withoutRepeats(queues).filter((_, at) => !isInner(queues, at));
}

/**
 * Of all trees together. A root with no figure of its own stands for the sum of its leaves.
 * @type {(queues: any[], resource: string) => {used: number, nominal: number}}
 */
export function poolTotals(queues, resource) {
  const total = (some, field) => sum(some.map((queue) => totalOf(queue, resource, field)));
  const roots = withoutRepeats(queues).filter((queue) => !queue.depth);
  const leaves = leavesOf(queues);

  return {
    used: total(leaves, "used"),
    nominal: total(roots, "nominal") || total(leaves, "nominal"),
  };
}
