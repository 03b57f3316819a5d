// Bars made of plain elements, so that their labels wrap and can be read aloud.
import { h } from "../ui/dom.js";

/** A bar from `start` to `end`, both shares of its track. */
export function bar(end, colour = "var(--ink)", start = 0) {
  const [from, size] = [Math.min(start, end), Math.abs(end - start)];
  return h(
    "span.track",
    h("span", { style: { left: `${100 * from}%`, width: `${100 * size}%`, background: colour } }),
  );
}

/** An item is `{ label, value, text, colour }`. Negative values grow to the left. */
export function barList(items, most = Math.max(0, ...items.map((item) => item.value))) {
  const least = Math.min(0, ...items.map((item) => item.value));
  const share = (value) => (value - least) / (most - least || 1);
  const row = ({ label, value, text, colour }) =>
    h("li", h("span.label", label), bar(share(value), colour, share(0)), h("span.value", text));
  return h("ul.bars", items.map(row));
}

export function histogram(counts, label) {
  const most = Math.max(...counts);
  const column = (n) => h("span", { style: { height: n ? `max(${(100 * n) / most}%, 2px)` : "0" } });
  return h("span.histogram", { role: "img", "aria-label": label }, counts.map(column));
}
