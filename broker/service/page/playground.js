// Pasted manifests, decided under two profiles side by side. Nothing is stored.
import { addressWith, amend } from "./address.js";
import { compare, drawComparison } from "./comparison.js";
import { h } from "./dom.js";
import { bytes } from "./format.js";
import { PACKED_TEXT_LIMIT, pack, unpack } from "./packing.js";
import { call, orFailure } from "./rpc.js";
import { button, card, emptyState, notice, picker } from "./widgets.js";

/** @typedef {import("./dom.js").Tag} Tag */
/** @typedef {import("./main.js").Scene} Scene */
/** @typedef {import("./dom.js").Content} Content */

const PROFILES = ["berth", "berth-fair", "godel", "kai", "kueue", "kueue-fair", "mcad", "volcano"];
/** In bytes. A text box with more than this is too slow to be of use. */
const FILE_LIMIT = 8 * 2 ** 20;

/** It outlasts a visit to another view. */
const bench = {
  manifests: "",
  packed: "", // the link's, from which they were last taken
  link: "",
  problem: "",
  run: null, // the calls that are under way
  comparison: null,
  compared: "", // the manifests of that
};

/** @type {(scene: Scene) => string[]} */
function profilesOf({ params }) {
  const [left, right] = bench.comparison?.sides.map((side) => side.profile) ?? ["kueue", "berth"];

  return [params.left ?? left, params.right ?? right];
}

/** @type {(scene: Scene) => Promise<void>} */
async function decide(scene) {
  if (!bench.manifests.trim()) return;

  const request = { manifests: bench.manifests, nowMs: Date.now() };
  const side = async (profile) => ({
    profile,
    ...(await orFailure(call("Schedule", { ...request, policy: { profile } }))),
  });
  const run = (bench.run = Promise.all(profilesOf(scene).map(side)));

  scene.redraw();
  // Only a token that is refused fails it, and the refresh then asks for another.
  const sides = await run.catch(() => void scene.refresh());
  if (bench.run !== run) return;
  Object.assign(bench, {
    run: null,
    comparison: sides && compare(sides),
    compared: request.manifests,
  });
  scene.pages.clear();
  scene.redraw();
}

/** @type {(manifests: string) => void} */
function setManifests(manifests) {
  Object.assign(bench, { manifests, link: "", problem: "" });
}

/** @type {(scene: Scene, problem: string) => void} */
function complain(scene, problem) {
  bench.problem = problem;
  scene.redraw();
}

/** @type {(scene: Scene) => Promise<void>} */
async function load(scene) {
  const packed = scene.params.manifests;

  scene.data = bench;
  if (!packed || packed === bench.packed) return;
  bench.packed = packed;
  try {
    setManifests(await unpack(packed));
  } catch {
    complain(scene, "The manifests in this link cannot be read. It may have been cut short.");
    return;
  }
  decide(scene);
}

/** @type {(scene: Scene) => Promise<void>} */
async function useExample(scene) {
  try {
    setManifests(await (await fetch("page/example.yaml")).text());
  } catch {
    complain(scene, "The example could not be fetched from the broker.");
    return;
  }
  await decide(scene);
}

/**
 * PowerShell's ">" writes UTF-16, with a byte order mark.
 * @type {(file: File) => Promise<string>}
 */
async function textOf(file) {
  const content = new Uint8Array(await file.arrayBuffer());

  return new TextDecoder(content[0] === 0xff ? "utf-16le" : "utf-8").decode(content);
}

/** @type {(scene: Scene, input: HTMLInputElement) => Promise<void>} */
async function useFiles(scene, input) {
  const files = [...input.files];

  input.value = "";
  if (new Blob(files).size > FILE_LIMIT) {
    complain(scene, `The files have more than ${bytes(FILE_LIMIT)}. Use berth schedule for those.`);
    return;
  }
  setManifests((await Promise.all(files.map(textOf))).join("\n---\n"));
  await decide(scene);
}

/**
 * Only on request: manifests may have secrets, and an address goes into the browser's history.
 * @type {(scene: Scene) => Promise<void>}
 */
async function makeLink(scene) {
  if (new Blob([bench.manifests]).size > PACKED_TEXT_LIMIT) {
    complain(scene, `A link can carry ${bytes(PACKED_TEXT_LIMIT)} of manifests at most.`);
    return;
  }

  const [left, right] = profilesOf(scene);
  const address = addressWith({ left, right, manifests: await pack(bench.manifests) });
  bench.link = new URL(address, location).href;
  scene.redraw();
  document.querySelector(".link input")?.select();
}

/** @type {(scene: Scene) => Tag} */
function textBox(scene) {
  return h("textarea", {
    "aria-label": "Manifests",
    placeholder: "Paste queues, workloads, nodes\nand pods here, as YAML or JSON.",
    spellcheck: "false",
    wrap: "off",
    value: bench.manifests,
    oninput: (event) => {
      setManifests(event.target.value);
      scene.redraw();
    },
    onkeydown: (event) =>
      event.key === "Enter" && (event.ctrlKey || event.metaKey) && decide(scene),
  });
}

/** @type {(scene: Scene) => Tag} */
function editor(scene) {
  const disabled = !bench.manifests.trim();
  const onchange = (event) => useFiles(scene, event.target);
  const link = h("input", { readonly: true, value: bench.link });
  const actions = h(
    "div.row",
    button(bench.run ? "Deciding…" : "Decide", () => decide(scene), { class: "primary", disabled }),
    h("label.button", "Open files", h("input.unseen", { type: "file", multiple: true, onchange })),
    disabled
      ? button("Load an example", () => useExample(scene))
      : button("Make a link", () => makeLink(scene)),
  );

  return card(
    "Manifests",
    "Nothing is stored, and no pool is touched.",
    h(
      "div.editor",
      textBox(scene),
      actions,
      bench.link && h("label.field.link", "This link has the manifests in it", link),
      bench.problem && notice("bad", bench.problem),
    ),
  );
}

/** @type {(scene: Scene) => Content} */
function controls(scene) {
  const [left, right] = profilesOf(scene);
  const choose = (side) => (profile) => {
    amend({ [side]: profile });
    bench.link = "";
    decide(scene);
  };

  return [
    h("span.moment"),
    h(
      "div.row",
      picker("Compare", PROFILES, left, choose("left")),
      picker("with", PROFILES, right, choose("right")),
    ),
  ];
}

/** @type {(scene: Scene) => Content} */
function draw(scene) {
  const advice =
    "Paste manifests and press Decide, or load the example. To get those of a cluster:";
  const command = [
    "kubectl get -A -o yaml nodes,pods,",
    "clusterqueues,localqueues,",
    "resourceflavors,workloads",
  ].join("\\\n");
  const result = bench.comparison
    ? drawComparison(scene, bench.comparison)
    : h("div.card", emptyState("See how two profiles decide", advice, command));

  const isOutdated = Boolean(bench.run || (bench.comparison && bench.compared !== bench.manifests));

  return h(
    "div.playground",
    editor(scene),
    h(isOutdated ? "div.stack.outdated" : "div.stack", result),
  );
}

/** @type {import("./main.js").View} */
export const playground = {
  name: "playground",
  title: "Playground",
  subject: ["manifests"],
  worksWithoutRedis: true,
  load,
  controls,
  draw,
};
