// Light or dark: the system's choice, unless the reader has made another.

const THEME_KEY = "berth-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** @type {() => "light" | "dark"} */
function systemTheme() {
  return systemIsDark.matches ? "dark" : "light";
}

/** @type {() => "light" | "dark"} */
export function otherTheme() {
  return document.documentElement.dataset.theme === "dark" ? "light" : "dark";
}

/** @type {() => void} */
export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? systemTheme();
}

/**
 * Coming back to the system's theme means following the system again.
 * @type {() => void}
 */
export function switchTheme() {
  if (otherTheme() === systemTheme()) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, otherTheme());
  applyTheme();
}

systemIsDark.addEventListener("change", applyTheme);
