// The model page, served or in a report. `source` answers what `model` does not hold; a report's source
// cannot predict, and so its page has no forms.
import { lossChart } from "../growth/loss.js";
import { h } from "../ui/dom.js";
import { learnFamilies } from "../ui/families.js";
import { count, number, words } from "../ui/format.js";
import { mainMetric, metricName, score, stopReason } from "../ui/metrics.js";
import { card, pageHead, tiles, warnings } from "../ui/parts.js";
import { bordersCard } from "./borders.js";
import { diagramCard } from "./diagram.js";
import { errorsCard } from "./errors.js";
import { exportsCard } from "./exports.js";
import { importanceCards } from "./importances.js";
import { rowCard } from "./row.js";
import { rulesCard } from "./rules.js";
import { scoresCard } from "./scores.js";
import { scoringCard } from "./scoring.js";
import { sizesCard } from "./sizes.js";

export function modelView(model, source, { facts = [], actions = [] } = {}) {
  learnFamilies(Object.entries(model.families));
  const sections = [
    [
      "Scores",
      pair(scoresCard(model.metrics), errorsCard(model)),
      pair(sizesCard(model, source), growth(model)),
    ],
    ["Network", diagramCard(model), rulesCard(model, source)],
    ["Explore", pair(...importanceCards(model, source)), explorer(model, source)],
    ["Use", pair(source.score && scoringCard(model, source), exportsCard(model, source))],
  ].map(([name, ...content]) => [name, h(".chapter", { tabindex: -1 }, content)]);
  const jump = ([name, chapter]) => {
    const onclick = () => {
      chapter.focus({ preventScroll: true });
      chapter.scrollIntoView();
    };
    return h("button.quiet", { onclick }, name);
  };
  const task = words(model.task) + (model.classes ? `, ${model.classes.length} classes` : "");
  return [
    pageHead({ kind: "Model of", title: model.target, facts: [task, ...facts], actions }),
    warnings(model.warnings),
    headline(model),
    h("nav.chapters", { "aria-label": "On this page" }, sections.map(jump)),
    sections.map(([, chapter]) => chapter),
  ];
}

const pair = (...cards) => h(".pair", cards);

const growth = ({ history, stop_reason }) =>
  history.length > 1 && card("Growth", stopReason(stop_reason), lossChart(history));

function headline({ metrics, n_nodes, n_parameters, nodes, columns }) {
  const metric = mainMetric(metrics);
  const of = (who) => score(metric, metrics[who][metric]);
  return tiles(
    [metricName(metric), of("model"), `A linear model: ${of("linear_baseline")}`],
    [
      "Hidden nodes",
      number(n_nodes),
      n_nodes ? `of ${count(Object.keys(nodes).length, "function")}` : "It is linear",
    ],
    ["Parameters", number(n_parameters), "Every number it needs"],
    ["Columns", number(columns.length), "Read as raw values"],
  );
}

// The form and the map show the same row.
function explorer(model, source) {
  const row = new Map(model.columns.map((column) => [column.name, column.typical]));
  const map =
    model.columns.length > 1 &&
    bordersCard(model, source, row, source.explain && ((cells) => form.set(cells)));
  const form = source.explain && rowCard(model, source, row, () => map && map.update());
  return pair(map, form);
}
