// Which columns matter, and how the prediction moves with each.
import { barList } from "../charts/bars.js";
import { lineChart } from "../charts/lines.js";
import { instant } from "../charts/scales.js";
import { classColour } from "../ui/families.js";
import { field, select } from "../ui/fields.js";
import { cell, count, number, percent } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { lazy } from "../ui/waiting.js";
import { byImportance, drawable } from "./columns.js";

const MOST_BARS = 12;
const MOST_CURVES = 10;

export function importanceCards(model, source) {
  return model.columns.length ? [importanceCard(model), dependenceCard(model, source)] : [];
}

function importanceCard(model) {
  const ranked = byImportance(model);
  const total = ranked.reduce((sum, column) => sum + column.importance, 0) || 1;
  const item = ({ name, importance }) => ({
    label: name,
    value: importance,
    text: percent(importance / total),
  });
  const rest =
    ranked.length > MOST_BARS ? ` The first ${MOST_BARS} of ${count(ranked.length, "column")}.` : "";
  const note = `How far predictions move when a column is shuffled, as a share of all.${rest}`;
  return card("Importance", note, barList(ranked.slice(0, MOST_BARS).map(item)));
}

function dependenceCard(model, source) {
  const chart = lazy(
    async () => dependenceChart(model, await source.dependence(choice.value)),
    ".slot.for-chart",
  );
  const choice = select(drawable(model, source), null, { onchange: chart.update });
  return card(
    "Dependence",
    "The mean prediction when every row is given the same value.",
    field("Column", choice),
    chart,
  );
}

function dependenceChart({ classes, target }, { column, kind, values, outputs, predictions }) {
  const position = { number: Number, date: instant, level: (_, i) => i }[kind];
  const written = classes ? percent : number;
  const firstClass = classes ? classes.length - outputs.length : 0; // of two, only the second is an output
  const series = outputs.slice(0, MOST_CURVES).map((name, k) => ({
    name,
    colour: classes ? classColour(firstClass + k) : undefined,
    points: values.map((value, i) => ({
      x: position(value, i),
      y: predictions[i][k],
      tip: `${cell(value)}: ${written(predictions[i][k])}`,
    })),
  }));
  const chance = {
    label: outputs.length > 1 ? "Probability" : `Probability of ${outputs[0]}`,
    format: (p) => `${number(100 * p)}%`,
  };
  return lineChart({
    label: `The mean prediction against ${column}`,
    series,
    x: { label: column, dates: kind === "date", levels: kind === "level" ? values : null },
    y: classes ? chance : { label: target },
    height: 240,
  });
}
