// The part of the address after "#" says all that is shown, as in #/why?pool=lab&workload=ml/train.

/** @typedef {Record<string, string | number | undefined>} Params */

/** @type {() => {view: string, params: Params}} */
export function currentAddress() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);

  return { view: view || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

/** @type {(view: string, params?: Params) => string} */
export function addressOf(view, params = {}) {
  const given = Object.entries(params).filter(([, value]) => value);
  const query = new URLSearchParams(given).toString().replaceAll("%2F", "/");

  return `#/${view}${query && "?"}${query}`;
}

/** @type {(changes: Params) => string} */
export function addressWith(changes) {
  const { view, params } = currentAddress();

  return addressOf(view, { ...params, ...changes });
}

/** @type {(changes: Params) => void} */
export function go(changes) {
  location.hash = addressWith(changes);
}

/**
 * As go(), for a change too small to be a step of the browser's history.
 * @type {(changes: Params) => void}
 */
export function amend(changes) {
  history.replaceState(null, "", addressWith(changes));
  dispatchEvent(new HashChangeEvent("hashchange"));
}
