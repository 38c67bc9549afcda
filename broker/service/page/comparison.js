// Two answers to the same manifests, workload by workload.
import { h } from "./dom.js";
import { eventBadge, eventWhy, eventsOfSet } from "./events.js";
import { count, counted, sentence } from "./format.js";
import { card, emptyState, notice, paged, switcher, table, warningsOf } from "./widgets.js";

/** @typedef {import("./events.js").Event} Event */
/** @typedef {import("./dom.js").Content} Content */
/** @typedef {{profile: string, decisions?: any, failure?: Error}} Side */
/** @typedef {{workload: string, events: Event[][], differs: boolean}} Row */
/** @typedef {{sides: Side[], rows: Row[]}} Comparison */

const ROWS = 50;
const EVENTS_SHOWN = 3;

/**
 * Wording and choice of nodes differ between any two profiles, and do not count.
 * @type {(events: Event[]) => string}
 */
function outcomeOf(events) {
  return JSON.stringify([
    ...new Set(events.map(({ kind, victims }) => [kind, victims?.toSorted()].join())),
  ]);
}

/** @type {(sides: Side[]) => Comparison} */
export function compare(sides) {
  const groups = sides.map((side) =>
    Map.groupBy(eventsOfSet(side.decisions), (event) => event.workload),
  );
  const isWhole = sides.every((side) => !side.failure);
  const rows = [...new Set(groups.flatMap((group) => [...group.keys()]))].map((workload) => {
    const events = groups.map((group) => group.get(workload) ?? []);

    return { workload, events, differs: isWhole && outcomeOf(events[0]) !== outcomeOf(events[1]) };
  });

  return { sides, rows: rows.sort((a, b) => b.differs - a.differs) };
}

/** @type {(side: Side, events: Event[]) => Content} */
function outcome(side, events) {
  const show = (event) => h("div.outcome", eventBadge(event), " ", eventWhy(event));

  if (events.length === 0) return h("span.quiet", side.failure ? "No answer" : "Left as it is");
  return events.slice(0, EVENTS_SHOWN).map(show);
}

/** @type {(sides: Side[]) => Content} */
function failures(sides) {
  const byMessage = Map.groupBy(
    sides.filter((side) => side.failure),
    (side) => side.failure.message,
  );

  return [...byMessage].map(([message, own]) =>
    notice("bad", own.length < sides.length && h("strong", `${own[0].profile}: `), message),
  );
}

/** @type {(sides: Side[]) => Content} */
function warnings(sides) {
  const own = ({ profile, decisions }) =>
    (decisions?.warnings ?? []).map(({ code, message }) => ({
      code: `${profile}: ${code}`,
      message: sentence(message),
    }));

  return warningsOf(sides.flatMap(own));
}

/** @type {(scene: import("./main.js").Scene, comparison: Comparison) => Content} */
export function drawComparison(scene, { sides, rows }) {
  if (sides.every((side) => side.failure)) return failures(sides);

  const differing = rows.filter((row) => row.differs);
  const shown = scene.params.kind === "differ" ? differing : rows;
  const columns = [
    ["Workload", (row) => h(row.differs ? "bdi.name.differs" : "bdi.name", row.workload), "lead"],
    ...sides.map((side, at) => [
      side.profile,
      (row) => outcome(side, row.events[at]),
      "side-by-side",
    ]),
  ];
  const choices = [
    ["", `All ${count(rows.length)}`],
    ["differ", `${count(differing.length)} with different outcomes`],
  ];
  const nothing =
    rows.length > 0
      ? emptyState("No difference", `Both agree on ${counted(rows.length, "workload")}.`)
      : emptyState("Nothing to decide", "Neither profile finds a pending workload of its kind.");

  return [
    failures(sides),
    card(
      "Decisions",
      switcher("Show", "kind", choices, scene.params.kind ?? ""),
      shown.length > 0
        ? paged(scene, "rows", shown, ROWS, (some) => table(columns, some))
        : nothing,
    ),
    warnings(sides),
  ];
}
