// The form that starts a job: a target and one button, with all else folded away.
import { post } from "../api.js";
import { go } from "../navigation.js";
import { h } from "../ui/dom.js";
import { field, form, select } from "../ui/fields.js";
import { fold } from "../ui/parts.js";
import { act, loaded, outlet } from "../ui/waiting.js";
import { comparisonFields } from "./comparison.js";
import { optionFields } from "./options.js";

/** `inputs` is the set of ticked columns. */
export function trainingCard(dataset, inputs, onTarget) {
  const likeliest = dataset.columns.findLast(({ used, kind }) => used && kind !== "date");
  const names = dataset.columns.map(({ name }) => name);
  const target = select(names, likeliest?.name, { onchange: () => onTarget(target.value) });
  const [button, messages] = [h("button.primary", "Train"), outlet()];
  let options = null;

  async function submit(more) {
    const given = options?.values() ?? {};
    const columns = chosenColumns(dataset.columns, inputs, [
      target.value,
      given.weight_column,
      given.group_column,
    ]);
    const job = await post("jobs", {
      dataset_id: dataset.id,
      target: target.value,
      ...columns,
      ...given,
      ...more,
    });
    go("jobs", job.id);
  }

  // A form of its own, so that Enter in its fields compares and does not train.
  async function comparing() {
    const [fields, compare, replies] = [await comparisonFields(dataset), h("button.primary", "Compare"), outlet()];
    const send = async () => training.reportValidity() && submit({ kind: "compare", ...fields.values() });
    return form("form.stack", () => act(compare, replies, send), fields, h("div", compare), replies);
  }

  const training = form(
    "form.stack",
    () => act(button, messages, submit),
    h(".inline", field("Column to predict", target), button),
    messages,
    fold("Options", () => loaded(async () => (options = await optionFields(dataset)))),
  );
  onTarget(target.value);
  return h(".card.training", training, fold("Compare settings", () => loaded(comparing)));
}

// Only `include` brings in a column that is left out by default.
function chosenColumns(columns, inputs, reserved) {
  const free = columns.filter(({ name }) => !reserved.includes(name));
  const names = (isWanted) => free.filter(isWanted).map(({ name }) => name);
  if (names(({ name, used }) => !used && inputs.has(name)).length)
    return { include: names(({ name }) => inputs.has(name)) };
  const exclude = names(({ name, used }) => used && !inputs.has(name));
  return exclude.length ? { exclude } : {};
}
