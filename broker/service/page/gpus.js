// The GPUs of one node, device by device.
import { h } from "./dom.js";
import { number, percent, sum } from "./format.js";

/** @typedef {import("./dom.js").Tag} Tag */

/** More than this are not drawn one by one. */
const DEVICE_LIMIT = 32;

/**
 * In GPUs, with shares as the fractions that they are.
 * @type {(gpus: any) => number}
 */
export function gpusTaken({ whole, shared = [] }) {
  return number(whole) + sum(shared.map((gpu) => gpu.taken)) / 1000;
}

/**
 * How full each is. Only a shared one has a known index: the whole ones fill the gaps.
 * @type {(gpus: any) => number[]}
 */
function partsTaken({ count, whole, shared = [] }) {
  const parts = new Map(shared.map((gpu) => [number(gpu.index), number(gpu.taken) / 1000]));
  let wholeLeft = number(whole);

  return Array.from({ length: number(count) }, (_, at) => parts.get(at) ?? number(wholeLeft-- > 0));
}

/** @type {(gpus: any) => Tag} */
export function gpuStrip(gpus) {
  const isMany = number(gpus.count) > DEVICE_LIMIT;
  const parts = isMany ? [gpusTaken(gpus) / number(gpus.count)] : partsTaken(gpus);

  return h(
    "span.gpus",
    parts.map((part) => h("i", { style: { "--part": percent(Math.min(1, part)) } })),
  );
}
