// Size against error, with a way to take a smaller network.
import { lineChart } from "../charts/lines.js";
import { h } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { count, number, percent } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { actionButton, outlet } from "../ui/waiting.js";

export function sizesCard({ sizes, classes }, source) {
  if (sizes.length < 2) return null;
  const error = (size) => (classes ? `${percent(size.error)} wrong` : `RMSE ${number(size.error, 4)}`);
  const text = (size) =>
    `${count(size.n_nodes, "node")}, ${count(size.n_parameters, "parameter")}: ${error(size)}`;
  const point = (size) => ({
    x: size.n_parameters,
    y: size.error,
    tip: text(size),
    ringed: size === sizes.at(-1),
  });
  const chart = lineChart({
    label: "Error against the number of parameters",
    series: [{ points: sizes.map(point) }],
    x: { label: "Parameters", whole: true },
    y: classes ? { label: "Rows wrong", format: (share) => `${number(100 * share)}%` } : { label: "RMSE" },
    height: source.takeSize ? 220 : 260,
  });
  const note = "The networks on the way. The ring marks this one.";
  return card(
    "Size against error",
    note,
    chart,
    source.takeSize && taker(sizes.slice(0, -1).map(text), source),
  );
}

function taker(texts, source) {
  const [choice, messages] = [
    select(
      texts.map((text, index) => [index, text]),
      texts.length - 1,
    ),
    outlet(),
  ];
  const button = actionButton("button", "Make a model", messages, () => source.takeSize(choice.value));
  return [h(".inline", field("A smaller network", choice), button), messages];
}
