// An axis is `{ label, domain, log, whole, dates, format }` or `{ label, levels }`. Its scale maps to 0..1.
import { cell, number, shortened } from "../ui/format.js";

const DAY_MS = 86_400_000;

export function extent(values, padding = 0) {
  const finite = values.filter(Number.isFinite);
  if (!finite.length) return [0, 1];
  const [low, high] = [Math.min, Math.max].map((pick) => finite.reduce((a, b) => pick(a, b)));
  const margin = high > low ? padding * (high - low) : Math.abs(low) / 10 || 1;
  return [low >= 0 ? Math.max(low - margin, 0) : low - margin, high + margin];
}

/** The library's dates are in UTC, though they do not say so. */
export const instant = (iso) => Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);

export function scale(axis, nTicks) {
  if (axis.levels) {
    const ticks = axis.levels.map((level, i) => [i, shortened(cell(level), 14)]);
    return { at: (position) => (position + 0.5) / axis.levels.length, ticks };
  }
  const warp = axis.log ? Math.log : Number;
  const [low, high] = axis.domain.map(warp);
  const at = (value) => (warp(value) - low) / (high - low);
  if (axis.dates) return { at, ticks: dateTicks(axis.domain, Math.ceil(nTicks / 2)) };
  const values = axis.log ? logTicks(axis.domain, nTicks) : evenTicks(axis.domain, nTicks, axis.whole);
  return { at, ticks: values.map((value) => [value, axis.format?.(value) ?? number(value, 8)]) };
}

function evenTicks([low, high], most, whole) {
  const rough = Math.max((high - low) / most, whole ? 1 : Number.MIN_VALUE);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}

function logTicks([low, high], most) {
  const first = Math.floor(Math.log10(low));
  const decades = Array.from(
    { length: Math.ceil(Math.log10(high)) - first + 1 },
    (_, i) => 10 ** (first + i),
  );
  const within = (factors) =>
    decades.flatMap((d) => factors.map((f) => f * d)).filter((v) => v >= low && v <= high);
  const ticks = [[1, 2, 5], [1, 3], [1]].map(within).find((each) => each.length <= most + 1);
  if (!ticks) return within([1]).filter((_, i) => i % Math.ceil(decades.length / most) === 0);
  return ticks.length > 2 ? ticks : evenTicks([low, high], most);
}

function dateTicks([low, high], most) {
  const length = high - low > most * DAY_MS ? 10 : 16;
  const values = Array.from({ length: most }, (_, i) => low + ((i + 0.5) * (high - low)) / most);
  return values.map((value) => [value, new Date(value).toISOString().slice(0, length).replace("T", " ")]);
}
