// The network's scores beside those of the baselines.
import { h } from "../ui/dom.js";
import { metricName, score } from "../ui/metrics.js";
import { card } from "../ui/parts.js";
import { table } from "../ui/table.js";

const SCORED = [
  ["model", "Network"],
  ["linear_baseline", "Linear"],
  ["constant_baseline", "Constant"],
];

export function scoresCard(metrics) {
  const { test } = metrics;
  const onTest = test && [h("p.muted", test.method), scoreTable("Test scores", test)];
  return card("Scores", metrics.method, scoreTable("Scores", metrics), onTest);
}

function scoreTable(label, metrics) {
  const columns = SCORED.filter(([who]) => metrics[who]).map(([who, title]) => ({
    title,
    class: who === "model" ? "lead" : "number",
    cell: (metric) => score(metric, metrics[who][metric]),
  }));
  return table(label, [{ title: "Metric", cell: metricName }, ...columns], Object.keys(metrics.model));
}
