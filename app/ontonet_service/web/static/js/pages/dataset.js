// A dataset: check what was guessed, pick the target, and train.
import { get, path } from "../api.js";
import { examples } from "../catalogue.js";
import { columnsCard, previewCard } from "../dataset/columns.js";
import { readingCard } from "../dataset/reading.js";
import { trainingCard } from "../dataset/training.js";
import { deleteButton } from "../ui/deleting.js";
import { count, moment } from "../ui/format.js";
import { pageHead, warnings } from "../ui/parts.js";

export async function datasetPage({ id }) {
  const [dataset, bundled] = await Promise.all([get(path`datasets/${id}`), examples()]);
  const example = bundled.find((each) => each.id === id);
  const inputs = new Set(dataset.columns.filter(({ used }) => used).map(({ name }) => name));
  const columns = columnsCard(dataset, inputs);
  const notes = new Set(dataset.columns.map(({ note }) => note)); // these stand beside their columns
  const origin = example ? `Data: ${example.credit}` : moment(dataset.created_at);
  return [
    pageHead({
      kind: example ? "Example dataset" : "Dataset",
      title: dataset.name,
      facts: [count(dataset.n_rows, "row"), count(dataset.n_columns, "column"), origin],
      actions: !example && deleteButton("dataset", id, "Its models keep working."),
    }),
    warnings(dataset.warnings.filter((warning) => !notes.has(warning))),
    trainingCard(dataset, inputs, columns.markTarget),
    columns,
    !example && readingCard(dataset),
    previewCard(dataset),
  ];
}
