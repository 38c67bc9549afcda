// Describes elements, and brings the document in line with a description. A string only ever becomes
// a text node or an attribute's value, so users' text stays text.

/** @typedef {Tag | string | number | false | null | undefined | Content[]} Content */

/** An element as it should be. */
export class Tag {
  /** @param {string} name @param {object} attributes @param {(Tag | string)[]} children */
  constructor(name, attributes, children) {
    this.name = name;
    this.attributes = attributes;
    this.children = children;
    this.identity = `${name} ${attributes.key || attributes.class?.split(" ")[0] || ""}`;
  }
}

/**
 * What each element was last made to be. Comparing with that, and not with the element, is quicker,
 * and leaves alone what the reader has typed or opened.
 * @type {WeakMap<Node, Tag>}
 */
const shownTags = new WeakMap();

/** @type {(content: Content) => (Tag | string)[]} */
function childrenOf(content) {
  return [content]
    .flat(Infinity)
    .filter((each) => each || each === 0)
    .map((each) => (each instanceof Tag ? each : String(each)));
}

/**
 * `h("a.quiet", { href }, "text")`; the attributes may be left out. Two of them are special: `key`
 * tells an element from its siblings across renderings, and `onrender` is called after each with
 * the element.
 * @type {(selector: string, ...rest: (object | Content)[]) => Tag}
 */
export function h(selector, ...rest) {
  const [name, ...classes] = selector.split(".");
  const given = rest[0]?.constructor === Object ? rest.shift() : {};
  const attributes = classes.length > 0 ? { class: classes.join(" "), ...given } : given;

  return new Tag(name, attributes, childrenOf(rest));
}

/** @type {(element: HTMLElement, name: string, value: any, old: any) => void} */
function setAttribute(element, name, value, old) {
  if (name === "key" || name === "onrender") return;
  if (name.startsWith("on")) {
    // A handler's result of false would cancel its event.
    element[name] = value ? (event) => void value(event) : null;
  } else if (name === "style") {
    // The content security policy forbids the attribute, and allows its properties.
    for (const property in { ...old, ...value }) {
      if (value?.[property] !== old?.[property])
        element.style.setProperty(property, value?.[property] ?? "");
    }
  } else if (name === "value") {
    element.value = value ?? "";
  } else if (value === false || value === undefined) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true ? "" : value);
  }
}

/**
 * The children come first, since a select's value must be among its options.
 * @type {(element: HTMLElement, tag: Tag, afterwards: (() => void)[]) => void}
 */
function updateElement(element, tag, afterwards) {
  const wanted = tag.attributes;
  const old = shownTags.get(element)?.attributes ?? {};

  updateChildren(element, tag.children, afterwards);
  for (const name in { ...old, ...wanted }) {
    if (wanted[name] !== old[name]) setAttribute(element, name, wanted[name], old[name]);
  }
  shownTags.set(element, tag);
  if (wanted.onrender) afterwards.push(() => wanted.onrender(element));
}

/** @type {(node: Node) => string} */
function identityOf(node) {
  return shownTags.get(node)?.identity ?? node.nodeName;
}

/**
 * Takes a node of the child's identity out of those that are there, or else makes one.
 * @type {(child: Tag | string, unclaimed: Map<string, Node[]>, afterwards: (() => void)[]) => Node}
 */
function nodeFor(child, unclaimed, afterwards) {
  if (child instanceof Tag) {
    const element = unclaimed.get(child.identity)?.shift() ?? document.createElement(child.name);

    updateElement(element, child, afterwards);
    return element;
  }

  const text = unclaimed.get("#text")?.shift() ?? document.createTextNode(child);
  if (text.data !== child) text.data = child;
  return text;
}

/** @type {(parent: Element, children: (Tag | string)[], afterwards: (() => void)[]) => void} */
function updateChildren(parent, children, afterwards) {
  const unclaimed = Map.groupBy(parent.firstChild ? parent.childNodes : [], identityOf);
  const nodes = children.map((child) => nodeFor(child, unclaimed, afterwards));

  for (const rest of unclaimed.values()) rest.forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Changes only what differs, so that focus, selection and scrolling outlast a refresh.
 * @type {(parent: Element, content: Content) => void}
 */
export function render(parent, content) {
  const afterwards = [];

  updateChildren(parent, childrenOf(content), afterwards);
  for (const step of afterwards) step();
}
