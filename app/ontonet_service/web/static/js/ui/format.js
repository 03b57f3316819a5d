// Numbers, times and names as people read them.
const NONE = "–";
const minus = (text) => text.replace(/^-/, "−");

export function number(value, digits = 3) {
  if (value == null) return NONE;
  const size = Math.abs(value);
  if (size && (size >= 1e9 || size < 1e-4))
    return minus(String(Number(value.toPrecision(digits)).toExponential()));
  const rounding = size >= 10 ** digits ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return minus((value + 0).toLocaleString("en", rounding));
}

/** Rounded first, or a tiny negative value would be written as −0.00. */
export const fixed = (value, places) => (value == null ? NONE : minus(Number(value.toFixed(places)).toFixed(places)));
export const signed = (value) => (value > 0 ? "+" : "") + number(value);
export const count = (n, noun) => `${number(n, 9)} ${noun}${n === 1 ? "" : "s"}`;

/** Never 0% or 100% unless it is so. */
export function percent(share, places = 1) {
  if (share == null) return NONE;
  const step = 10 ** -places;
  if (share > 0 && 100 * share < step / 2) return `<${step.toFixed(places)}%`;
  if (share < 1 && 100 * share >= 100 - step / 2) return `>${(100 - step).toFixed(places)}%`;
  return `${(100 * share).toFixed(places)}%`;
}

export function bytes(n) {
  const power = Math.min(Math.floor(Math.log10(Math.max(n, 1)) / 3), 3);
  return `${number(n / 1000 ** power, 2)} ${["B", "kB", "MB", "GB"][power]}`;
}

export function duration(seconds) {
  if (seconds < 60) return `${number(seconds, 2)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${Math.floor(seconds % 60)} s` : `${number(minutes / 60, 2)} h`;
}

export const moment = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const cell = (value) => (value == null ? "(gap)" : String(value));
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
