// Numbers and times in words. Each takes a number as the JSON has it: perhaps a string, or missing.

/** berth's trees have this much where there is no bound. */
const UNBOUNDED = 1e17;

const PLAIN = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const ROUGH = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** @type {(value: any) => number} */
export function number(value) {
  return Number(value ?? 0);
}

/** @type {(values: any[]) => number} */
export function sum(values) {
  return values.reduce((total, value) => total + number(value), 0);
}

/** @type {(value: any) => string} */
export function count(value) {
  return PLAIN.format(number(value));
}

/** @type {(value: any, one: string, many?: string) => string} */
export function counted(value, one, many = `${one}s`) {
  return `${count(value)} ${number(value) === 1 ? one : many}`;
}

/** @type {(part: number) => string} */
export function percent(part) {
  return `${Math.round(100 * part)}%`;
}

/** @type {(value: any) => string} */
export function bytes(value) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = Math.max(0, Math.floor(Math.log2(number(value)) / 10));

  return `${ROUGH.format(number(value) / 1024 ** power)}\u00a0${units[power]}`;
}

/** @type {(value: any) => boolean} */
export function isBounded(value) {
  return number(value) >= 0 && number(value) < UNBOUNDED / 2;
}

/** @type {(resource: string, value: any) => string} */
export function amount(resource, value) {
  if (!isBounded(value)) return "∞";
  if (/^((requests|limits)\.)?cpu$|^GPUs$/.test(resource)) return count(number(value) / 1000);
  return /memory|storage|^hugepages-/.test(resource) && number(value) ? bytes(value) : count(value);
}

/** @type {(ms: any) => string} */
export function duration(ms) {
  const units = Object.entries({ d: 86400e3, h: 3600e3, min: 60e3 });
  const [name, size] = units.find(([, each]) => number(ms) >= 2 * each) ?? ["s", 1e3];

  return `${Math.max(0, Math.round(number(ms) / size))}\u00a0${name}`;
}

/** @type {(ms: any) => string} */
export function ago(ms) {
  const age = Date.now() - number(ms);

  return age < 3000 ? "just now" : `${duration(age)} ago`;
}

/**
 * In the reader's zone, with the day unless that is today.
 * @type {(ms: any) => string}
 */
export function time(ms) {
  const date = new Date(number(ms));

  if (date.toDateString() === new Date().toDateString()) return CLOCK.format(date);
  return `${DAY.format(date)}, ${CLOCK.format(date)}`;
}

/** @type {(text: string) => string} */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
}

/**
 * Of a pool's resources, the one that its users are likeliest to be short of.
 * @type {(resources: string[], wish?: string) => string | undefined}
 */
export function mainResource(resources, wish) {
  if (resources.includes(wish)) return wish;
  return (
    resources.find((name) => /gpus?$/i.test(name)) ??
    resources.find((name) => name === "cpu") ??
    resources[0]
  );
}
