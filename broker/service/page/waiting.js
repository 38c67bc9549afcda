// A pool's pending workloads, with what its latest answer says of each.
import { addressWith } from "./address.js";
import { h } from "./dom.js";
import { eventBadge, eventOfDecision, eventText, eventWhy } from "./events.js";
import { count, counted, number } from "./format.js";
import { RpcError, call } from "./rpc.js";
import { card, emptyState, paged, searched, table, workloadLink } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./events.js").Event} Event */

const ROWS = 50;

/**
 * The whole answer comes only beside an entry, so this asks for the pool's last.
 * @type {(scene: Scene) => Promise<void>}
 */
export async function loadWaiting(scene) {
  const { pool } = scene.params;
  const known = scene.status.pools?.find((each) => each.name === pool);

  if (!known) throw new RpcError("not_found", `there is no pool "${pool}"`);
  if (!known.sequence) throw new RpcError("failed_precondition", "the pool has no answer yet");
  if (scene.data?.sequence === known.sequence) return;

  const isTrimmed = number(known.sequence) <= number(scene.status.history?.trimmedThrough);
  const cursor = { sequence: number(known.sequence) - 1 };
  const request = { pool, cursor, limit: 1, includeLatest: true, checkpoint: isTrimmed };
  const { latest } = await call("ReadDecisions", request, scene.signal);
  const events = (latest?.decisions?.decisions ?? []).map((decision) => ({
    ...eventOfDecision(decision),
    pool,
  }));

  scene.data = { sequence: known.sequence, events };
}

/** @type {(scene: Scene) => Tag} */
function reasonChips({ data }) {
  const groups = [...Map.groupBy(data.events, (event) => event.reason)];
  const chip = ([reason, events]) =>
    h("a.chip", { href: addressWith({ q: reason }) }, reason, h("strong", count(events.length)));

  return h("div.chips", groups.sort(([, a], [, b]) => b.length - a.length).map(chip));
}

/** @type {(scene: Scene) => Tag} */
function nobodyFound({ params: { q } }) {
  const ask = h("a.name", { href: addressWith({ workload: q?.trim(), q: "" }) }, `ask about ${q}`);

  if (!q)
    return emptyState(
      "Nothing is pending",
      "To ask about one that runs or has gone, type its name.",
    );
  return emptyState("No pending workload matches", ["It may be running or gone: ", ask, "."]);
}

/** @type {(scene: Scene) => Tag} */
export function drawWaiting(scene) {
  const { events } = scene.data;
  const found = searched(scene, events, eventText);
  const columns = [
    ["Workload", (event) => workloadLink(event.workload, event), "lead"],
    ["Verdict", eventBadge, "verdict"],
    ["Queue", (event) => event.queue, "label"],
    ["Why", eventWhy, "prose"],
  ];
  const list = (some) => table(columns, some, (event) => event.workload);

  return card(
    "Pending now",
    `${counted(events.length, "workload")}, in the order in which they were decided.`,
    events.length > 0 && reasonChips(scene),
    found.length > 0 ? paged(scene, "waiting", found, ROWS, list) : nobodyFound(scene),
  );
}
