// A form to try one row. It starts as the typical row, and answers each change.
import { h } from "../ui/dom.js";
import { field, form } from "../ui/fields.js";
import { count, number } from "../ui/format.js";
import { card, fold } from "../ui/parts.js";
import { lazy } from "../ui/waiting.js";
import { byImportance } from "./columns.js";
import { explanation } from "./explanation.js";

const FIRST_FIELDS = 6;

/** It edits `row` in place and then calls `onChange`. Its `set` takes pairs of a column and a value. */
export function rowCard(model, source, row, onChange) {
  const inputs = new Map();
  const answer = lazy(async () => explanation(model, await source.explain(row)), ".slot.for-answer");
  answer.ariaLive = "polite";

  function set(cells) {
    for (const [name, value] of cells) {
      row.set(name, value);
      if (inputs.has(name)) inputs.get(name).value = value ?? "";
    }
    answer.update();
    onChange();
  }

  // The text goes to the library as it is typed, so `$1,200` works here as it does in a file.
  function entry({ name, levels, range }, position) {
    const list =
      levels &&
      h(
        "datalist",
        { id: `levels-${position}` },
        levels.map((value) => h("option", { value })),
      );
    const onchange = () => set([[name, input.value.trim() ? input.value : null]]);
    const input = h("input", {
      value: row.get(name),
      list: list?.id,
      placeholder: "gap",
      autocomplete: "off",
      onchange,
    });
    inputs.set(name, input);
    const ends = range?.map((end) => (typeof end === "number" ? number(end, 4) : end.slice(0, 10)));
    return [
      field(
        name,
        input,
        ends ? ends.join(" to ") : levels.slice(0, 3).join(", ") + (levels.length > 3 ? "…" : ""),
      ),
      list,
    ];
  }

  const ranked = byImportance(model);
  const fields = (start, end) =>
    h(
      ".fields.small",
      ranked.slice(start, end).map((column, i) => entry(column, start + i)),
    );
  const nMore = ranked.length - FIRST_FIELDS;
  const more = nMore > 0 && fold(count(nMore, "more column"), () => fields(FIRST_FIELDS));
  const note = "It starts as the typical row. Change a value and press Enter; a blank is a gap.";
  const element = card(
    "Try a row",
    note,
    form("form.stack", () => {}, fields(0, FIRST_FIELDS), more),
    answer,
  );
  return Object.assign(element, { set });
}
