// Tables that show their first rows, and more on request, so that a long one costs no more than a short one.
import { h } from "./dom.js";
import { number } from "./format.js";

const MORE_AT_ONCE = 100;

/** A column is `{ title, cell: (row) => content, class, minor }`. A narrow window hides the minor ones. */
export function table(label, columns, rows, { first = 50, rowClass } = {}) {
  const looks = (column) => ({ class: column.class, "data-minor": column.minor });
  const head = h(
    "tr",
    columns.map((c) => h("th", { scope: "col", ...looks(c) }, c.title)),
  );
  const line = (row) =>
    h(
      "tr",
      { class: rowClass?.(row) },
      columns.map((c) => h("td", looks(c), c.cell(row))),
    );
  const body = h("tbody");
  const more = h("button.quiet.more", { type: "button", onclick: () => extend(MORE_AT_ONCE) });

  function extend(n) {
    body.append(...rows.slice(body.rows.length, body.rows.length + n).map(line));
    more.hidden = body.rows.length === rows.length;
    more.textContent = `Show more (${number(rows.length - body.rows.length)} left)`;
  }

  extend(first);
  return h("div", scroller(label, h("table", h("thead", head), body)), more);
}

/** Wide content scrolls by itself, also from the keyboard, and never widens the page. */
export const scroller = (label, content) => h(".scroller", { role: "group", "aria-label": label }, content);
