// Makes elements, and brings the document in line with them. A string only ever becomes a text node
// or an attribute's value, so users' text stays text.

/** @typedef {Node | string | number | false | null | undefined | Content[]} Content */

const EVENTS = ["click", "input", "change", "submit", "keydown", "pointerenter", "pointerleave"];
const HANDLERS = EVENTS.map((name) => `on${name}`);

/** What a control was last told to hold. What is typed over it stays until that changes. */
const values = new WeakMap();

/** @type {(content: Content) => Node[]} */
function nodesOf(content) {
  return [content]
    .flat(Infinity)
    .filter((each) => each || each === 0)
    .map((each) => (each instanceof Node ? each : document.createTextNode(String(each))));
}

/** @type {(element: HTMLElement, name: string, value: any) => void} */
function setAttribute(element, name, value) {
  if (name.startsWith("on")) {
    element[name] = value;
  } else if (name === "style") {
    for (const property in value) element.style.setProperty(property, value[property]);
  } else if (name === "value") {
    element.value = value;
    values.set(element, value);
  } else {
    element.setAttribute(name, value === true ? "" : value);
  }
}

/**
 * `h("a.quiet", { href }, "text")`; the attributes may be left out. Two of them are special: `key`
 * tells an element from its siblings across renderings, and `onrender` is called after each with
 * the element that is in the document.
 * @type {(selector: string, ...rest: (object | Content)[]) => HTMLElement}
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const element = document.createElement(tag);

  if (classes.length > 0) element.className = classes.join(" ");
  element.append(...nodesOf(rest));
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) setAttribute(element, name, value);
  }
  return element;
}

/** @type {(shown: HTMLElement, wanted: HTMLElement) => void} */
function copyAttributes(shown, wanted) {
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) === value) continue;
    // The content security policy forbids setting the attribute, and allows the property.
    if (name === "style") shown.style.cssText = value;
    else shown.setAttribute(name, value);
  }
}

/** @type {(shown: Node, wanted: Node) => void} */
function update(shown, wanted) {
  if (shown.nodeType === Node.TEXT_NODE) {
    if (shown.data !== wanted.data) shown.data = wanted.data;
    return;
  }
  shown.onrender = wanted.onrender;
  if (shown.nodeName === "CANVAS") return; // its chart has the say

  copyAttributes(shown, wanted);
  for (const name of HANDLERS) shown[name] = wanted[name];
  updateChildren(shown, [...wanted.childNodes]);
  if (values.get(wanted) !== values.get(shown)) {
    values.set(shown, values.get(wanted));
    if (shown.value !== values.get(wanted)) shown.value = values.get(wanted) ?? "";
  }
}

/** @type {(node: Node) => string} */
function identityOf(node) {
  return `${node.nodeName} ${node.getAttribute?.("key") ?? node.classList?.[0] ?? ""}`;
}

/** @type {(parent: Element, wanted: Node[]) => void} */
function updateChildren(parent, wanted) {
  const unclaimed = Map.groupBy(parent.childNodes, identityOf);
  const children = wanted.map((node) => {
    const shown = unclaimed.get(identityOf(node))?.shift();

    if (shown) update(shown, node);
    return shown ?? node;
  });

  for (const node of [...unclaimed.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Changes only what differs, so that focus, selection and scrolling outlast a refresh.
 * @type {(parent: Element, content: Content) => void}
 */
export function render(parent, content) {
  updateChildren(parent, nodesOf(content));
  for (const element of parent.querySelectorAll("*")) element.onrender?.(element);
}
