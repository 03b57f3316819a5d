// Scoring a file: it goes up as a table, and comes back as a CSV file of predictions.
import { h } from "../ui/dom.js";
import { field } from "../ui/fields.js";
import { dropZone, save } from "../ui/files.js";
import { card, notice, warnings } from "../ui/parts.js";

export function scoringCard(model, source) {
  const keep = h("input", { placeholder: "Optional, such as an id" });

  async function send(file, onProgress) {
    const { table, notes } = await source.score(file, keep.value || null, onProgress);
    const name = `${file.name.replace(/\.[^.]*$/, "")}-predictions.csv`;
    save(table, name);
    return [notice("good", `Saved as ${name}.`), warnings(notes)];
  }

  return card(
    "Score a file",
    "Columns are matched by name. The predictions come back as CSV, in the same order.",
    field("A column to keep beside the predictions", keep),
    dropZone("Drop a file to score, or choose one", "Any format that a dataset can have", send),
  );
}
