// Where the model is wrong: a confusion matrix for classes, residuals for numbers.
import { lineChart } from "../charts/lines.js";
import { h } from "../ui/dom.js";
import { count, number, shortened } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { scroller, table } from "../ui/table.js";

const MOST_CLASSES = 15; // in a matrix; with more, a list of the commonest mistakes says more

export function errorsCard({ confusion, residuals, target }) {
  if (confusion?.labels.length > MOST_CLASSES) {
    return card("Confusion", "The commonest mistakes.", mistakes(confusion));
  }
  if (confusion) {
    return card(
      "Confusion",
      "A row for each true class, a column for each predicted one.",
      matrix(confusion),
    );
  }
  const note = "Actual less predicted: the median, and a band that holds eight rows in ten.";
  return residuals?.length > 1 && card("Residuals", note, residualChart(residuals, target));
}

function matrix({ labels, counts }) {
  const name = (scope, most) => (label) =>
    h("th", { scope, title: String(label) }, shortened(String(label), most));
  const line = (row, i) => {
    const total = row.reduce((a, b) => a + b, 0);
    const box = (n, j) =>
      h(
        "td",
        { class: n ? (i === j ? "right" : "wrong") : "none", style: { "--share": n / (total || 1) } },
        number(n),
      );
    return h("tr", name("row", 16)(labels[i]), row.map(box));
  };
  const head = h("tr", h("td"), labels.map(name("col", Math.max(Math.floor(54 / labels.length), 4))));
  const style = { "--classes": labels.length };
  return scroller(
    "Confusion matrix",
    h("table.confusion", { style }, h("thead", head), h("tbody", counts.map(line))),
  );
}

function mistakes({ labels, counts }) {
  const cells = counts.flatMap((row, i) => row.map((n, j) => ({ n, i, j })));
  const wrong = cells.filter(({ n, i, j }) => n && i !== j).sort((a, b) => b.n - a.n);
  const columns = [
    { title: "True class", cell: ({ i }) => String(labels[i]) },
    { title: "Predicted", cell: ({ j }) => String(labels[j]) },
    { title: "Rows", class: "number", cell: ({ n }) => number(n) },
  ];
  return wrong.length ? table("Mistakes", columns, wrong, { first: 6 }) : h("p", "It made none.");
}

function residualChart(bins, target) {
  const points = bins.map(({ predicted, median, low, high, n_rows }) => {
    const tip = `${count(n_rows, "row")} near ${number(predicted)}: ${number(low)} to ${number(high)}`;
    return { x: predicted, y: median, low, high, tip };
  });
  return lineChart({
    label: "Residuals against predictions",
    series: [{ points }],
    x: { label: `Predicted ${target}` },
    y: { label: "Residual" },
  });
}
