// Calls berth.v1.Scheduler by the Connect protocol. Its JSON leaves out zeros and empty lists, and
// has 64-bit numbers as strings.

const TOKEN_KEY = "berth-token";
const TIMEOUT_MS = 30_000;

export class RpcError extends Error {
  /** @param {string} code Connect's, or "unreachable" @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @type {() => boolean} */
export function hasToken() {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

/**
 * Keeps it until the tab is closed; an empty one is forgotten.
 * @type {(token: string) => void}
 */
export function setToken(token) {
  if (token) sessionStorage.setItem(TOKEN_KEY, token);
  else sessionStorage.removeItem(TOKEN_KEY);
}

/** @type {(method: string, request: object, signal?: AbortSignal) => Promise<Response>} */
function post(method, request, signal) {
  const headers = { "Content-Type": "application/json" };
  const timeout = AbortSignal.timeout(TIMEOUT_MS);

  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem(TOKEN_KEY)}`;
  return fetch(`berth.v1.Scheduler/${method}`, {
    method: "POST",
    headers,
    body: JSON.stringify(request),
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  });
}

/** @type {(method: string, request?: object, signal?: AbortSignal) => Promise<any>} */
export async function call(method, request = {}, signal = undefined) {
  let response, body;

  try {
    response = await post(method, request, signal);
    body = await response.json();
  } catch {
    signal?.throwIfAborted();
    const status = response ? ` (HTTP ${response.status})` : "";
    throw new RpcError("unreachable", `${location.host} gave no answer${status}`);
  }
  if (!response.ok) throw new RpcError(body.code, body.message);
  return body;
}

/**
 * For a call that may fail without spoiling the rest of its view.
 * @type {(answer: Promise<any>) => Promise<any | {failure: RpcError}>}
 */
export async function orFailure(answer) {
  try {
    return await answer;
  } catch (failure) {
    if (failure instanceof RpcError && failure.code !== "unauthenticated") return { failure };
    throw failure;
  }
}
