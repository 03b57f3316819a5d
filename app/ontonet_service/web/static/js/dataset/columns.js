// The guessed columns, each with its profile and a box that says whether it is an input.
import { histogram } from "../charts/bars.js";
import { h } from "../ui/dom.js";
import { count, number, percent, shortened } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { table } from "../ui/table.js";

const FIRST_ROWS = 30;
const PREVIEW_COLUMNS = 40;

/** It keeps the set `inputs` up to date. Its `markTarget` shows which column is predicted. */
export function columnsCard({ columns, n_rows }, inputs) {
  const switches = new Map();
  let target = null;

  function mark(name) {
    const [box, tag] = switches.get(name) ?? [];
    if (box) [box.hidden, tag.hidden] = [name === target, name !== target];
  }

  function use({ name, kind }) {
    const onchange = () => (box.checked ? inputs.add(name) : inputs.delete(name));
    const label = `Use ${name} (${kind}) as an input`;
    const box = h("input", { type: "checkbox", checked: inputs.has(name), "aria-label": label, onchange });
    switches.set(name, [box, h("span.badge.target", "Target")]);
    mark(name);
    return switches.get(name);
  }

  const headings = [
    { title: "Input", class: "switch", cell: use },
    {
      title: "Column",
      class: "name",
      cell: ({ name, note }) => [h("strong", name), note && h("small", note)],
    },
    { title: "Kind", cell: ({ kind }) => h("span.badge", kind) },
    {
      title: "Gaps",
      class: "number",
      minor: true,
      cell: ({ n_missing }) => (n_missing ? percent(n_missing / n_rows) : h("span.faint", "–")),
    },
    { title: "Values", minor: true, cell: profile },
  ];
  const note = "Each kind is a guess. Untick a column to leave it out of training.";
  const element = card("Columns", note, table("Columns", headings, columns, { first: FIRST_ROWS }));
  element.markTarget = (name) => {
    const previous = target;
    target = name;
    [previous, name].forEach(mark);
  };
  return element;
}

function profile({ profile: { histogram: bins, min, max, top, n_levels } }) {
  const shown = (counts, text) => h(".profile", histogram(counts, "Distribution"), h("small", text));
  const end = (value) => (typeof value === "number" ? number(value, 4) : value.slice(0, 10));
  if (bins) return shown(bins.counts, `${end(min)} to ${end(max)}`);
  if (!top?.length) return null;
  const levels = shortened(top.map(({ level }) => level).join(", "), 30);
  return shown(
    top.map((level) => level.count),
    `${count(n_levels, "level")}: ${levels}`,
  );
}

export function previewCard({ columns, preview }) {
  const headings = columns.slice(0, PREVIEW_COLUMNS).map(({ name, kind }) => ({
    title: shortened(name, 40),
    class: kind === "numeric" ? "number" : "unbroken",
    cell: (row) => (row[name] == null ? h("span.faint", "–") : shortened(String(row[name]), 40)),
  }));
  const note =
    columns.length > PREVIEW_COLUMNS && `The first ${PREVIEW_COLUMNS} of ${count(columns.length, "column")}.`;
  return card("First rows", note, table("First rows", headings, preview));
}
