// One row's prediction, and what each column and node added to it.
import { barList } from "../charts/bars.js";
import { h } from "../ui/dom.js";
import { classColour } from "../ui/families.js";
import { cell, number, percent, signed } from "../ui/format.js";
import { fold, warnings } from "../ui/parts.js";

const MOST_CLASSES = 3;
const MOST_REASONS = 6;

export function explanation({ target, classes }, { answer, coverage, reasons }) {
  const [prediction] = answer.predictions;
  const [{ columns, nodes, exact }] = reasons.rows;
  // Effects are shown towards the predicted class. Of two classes, the one output speaks for the second.
  const predicted = classes?.indexOf(prediction);
  const effect = ({ effect: each }) =>
    each.length > 1 ? each[predicted] : predicted === 0 ? -each[0] : each[0];
  const bars = (parts, label) => {
    const largest = parts.filter(effect).sort((a, b) => Math.abs(effect(b)) - Math.abs(effect(a)));
    const item = (part) => {
      const value = effect(part);
      return {
        label: label(part),
        value,
        text: signed(value),
        colour: value > 0 ? "var(--good)" : "var(--bad)",
      };
    };
    return barList(largest.slice(0, MOST_REASONS).map(item));
  };
  const scale = classes ? `log-odds of ${prediction}` : reasons.scale;
  const why = [
    h("p.muted", `Against the typical row, in ${scale}${exact ? "" : " (estimated)"}:`),
    bars(columns, ({ column, value }) => `${column} = ${cell(value)}`),
    fold("The same, by node", () => bars(nodes, ({ node, text }) => (node ? `${node}: ${text}` : text))),
  ];
  const interval =
    answer.lower &&
    `${percent(coverage, 0)} interval: ${number(answer.lower[0], 4)} to ${number(answer.upper[0], 4)}`;
  return [
    h(
      "p.verdict",
      h("span.muted", target),
      h("output", classes ? String(prediction) : number(prediction, 4)),
    ),
    classes ? chances(classes, answer.probabilities[0]) : interval && h("p", interval),
    warnings(answer.warnings),
    columns.some(effect) ? why : h("p.muted", "Change a value to see what moves the prediction."),
  ];
}

function chances(classes, probabilities) {
  const items = probabilities.map((value, k) => ({
    label: String(classes[k]),
    value,
    text: percent(value),
    colour: classColour(k),
  }));
  return barList(items.sort((a, b) => b.value - a.value).slice(0, MOST_CLASSES), 1);
}
