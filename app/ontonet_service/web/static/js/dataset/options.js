// The training options, built from the server's own schema of them.
import { get } from "../api.js";
import { functions, schemas } from "../catalogue.js";
import { h } from "../ui/dom.js";
import { field, group, select, ticked } from "../ui/fields.js";
import { count, moment, words } from "../ui/format.js";
import { fold } from "../ui/parts.js";
import { functionChips } from "./pool.js";

const GROUPS = [
  ["Size and time", ["effort", "strategy", "max_nodes", "max_parameters", "time_limit", "random_state"]],
  ["What to aim at", ["task", "loss", "quantile", "class_weight", "threshold_metric", "weight_column"]],
  ["Held-out rows", ["validation", "group_column", "time_column", "test_share", "validation_dataset_id"]],
];
// Other parts of the form set these, but for counts of each function, which only the API takes.
const ELSEWHERE = ["dataset_id", "target", "kind", "comparison", "include", "exclude", "pool", "node_counts"];

/** Its `values` are the options that were given. */
export async function optionFields(dataset) {
  const [{ JobSpec }, catalogue, datasets, models] = await Promise.all([
    schemas(),
    functions(),
    get("datasets"),
    get("models"),
  ]);
  const choices = {
    validation_dataset_id: datasets.items
      .filter(({ id }) => id !== dataset.id)
      .map(({ id, name }) => [id, name]),
    start_model_id: models.items.map((m) => [
      m.id,
      `${m.target}, ${count(m.n_nodes, "node")}, ${moment(m.created_at)}`,
    ]),
  };
  const readers = new Map();

  function option(name) {
    const schema = JobSpec.properties[name];
    const listed = name.endsWith("_column") ? dataset.columns.map((column) => column.name) : choices[name];
    const [element, read] = control(schema, listed);
    readers.set(name, read);
    return field(words(name.replace(/_id$/, "")), element, schema.description);
  }

  const fields = (names) => h(".fields", names.map(option));
  const groups = GROUPS.map(([legend, names]) => group(legend, fields(names)));
  const rest = Object.keys(JobSpec.properties).filter(
    (name) => !readers.has(name) && !ELSEWHERE.includes(name),
  );
  const pool = functionChips(catalogue);
  readers.set("pool", () => (ticked(pool).length ? ticked(pool) : null));
  const poolNote = h("p.muted", "With none chosen, the default mix competes.");
  const element = h(
    ".stack",
    groups,
    group("More", fields(rest)),
    fold("Functions that may compete", () => h(".stack", poolNote, pool)),
  );
  const values = () =>
    [...readers].map(([name, read]) => [name, read()]).filter(([, value]) => value !== null);
  return Object.assign(element, { values: () => Object.fromEntries(values()) });
}

// An element, and a function that gives its value, or null while it is at the default.
function control(schema, listed) {
  const [type] = schema.anyOf ?? [schema];
  if (type.type === "boolean") {
    const element = select(["yes", "no"], schema.default ? "yes" : "no");
    return [element, () => ((element.value === "yes") === schema.default ? null : !schema.default)];
  }
  if (type.type === "string") {
    const names = listed ?? type.enum ?? [type.const];
    const element = select(schema.default ? names : [["", "–"], ...names], schema.default);
    return [element, () => (element.value === (schema.default ?? "") ? null : element.value)];
  }
  const step = type.type === "integer" ? 1 : "any";
  const element = h("input", {
    type: "number",
    step,
    min: type.minimum,
    max: type.maximum,
    placeholder: schema.default,
  });
  return [element, () => (element.value === "" ? null : element.valueAsNumber)];
}
