// The outcome of a comparison: its ranking, and each setting's score against its nodes.
import { lineChart } from "../charts/lines.js";
import { h } from "../ui/dom.js";
import { functionColour, swatch } from "../ui/families.js";
import { count, duration, number } from "../ui/format.js";
import { metricName, score } from "../ui/metrics.js";
import { card } from "../ui/parts.js";
import { table } from "../ui/table.js";

const DASHES = [null, "7 4", "2 3", "10 3 2 3"]; // tell apart the curves that share a family's colour

const poolName = ({ pool }) => pool?.join(" + ") ?? "the default mix";
const detail = (title, cell) => ({ title, cell, class: "number", minor: true });
const colourOf = ({ pool }) => (pool?.length === 1 ? functionColour(pool[0]) : "var(--ink)");

export function leaderboardView({ metric, method, entries, winner }) {
  const wins = (entry) => entry.setting === winner.setting;
  const columns = [
    { title: "Rank", class: "index", cell: (entry) => entries.indexOf(entry) + 1 },
    {
      title: "Functions",
      class: "wide",
      cell: (e) => [swatch(colourOf(e), poolName(e)), wins(e) && h("span.badge.succeeded", "Winner")],
    },
    { title: "Strategy", minor: true, cell: (entry) => entry.strategy },
    detail("Limit", (entry) => number(entry.max_nodes)),
    { title: metricName(metric), class: "lead", cell: (entry) => score(metric, entry.mean) },
    detail("Standard error", (entry) => `± ${score(metric, entry.standard_error)}`),
    { title: "Nodes", class: "number", cell: (entry) => number(entry.n_nodes) },
    detail("Parameters", (entry) => number(entry.n_parameters)),
    detail("Time", (entry) => duration(entry.seconds)),
  ];
  const options = {
    first: Math.max(12, entries.findIndex(wins) + 1),
    rowClass: (entry) => (wins(entry) ? "winner" : null),
  };
  return [
    card(
      `${metricName(metric)} against nodes`,
      "Bands are one standard error. The ring marks the winner.",
      curves(metric, entries, wins),
    ),
    card(
      "Leaderboard",
      `${method} The winner is the smallest within one standard error of the best.`,
      table("Leaderboard", columns, entries, options),
    ),
  ];
}

function curves(metric, entries, wins) {
  const hasStrategies = new Set(entries.map((entry) => entry.strategy)).size > 1;
  const nameOf = (entry) => poolName(entry) + (hasStrategies ? `, ${entry.strategy}` : "");
  const point = (entry) => ({
    x: entry.n_nodes,
    y: entry.mean,
    low: entry.mean - entry.standard_error,
    high: entry.mean + entry.standard_error,
    ringed: wins(entry),
    tip: `${nameOf(entry)}, ${count(entry.n_nodes, "node")}: ${score(metric, entry.mean)}`,
  });
  const nUses = new Map();
  const inOrder = entries.toSorted((a, b) => a.setting - b.setting);
  const series = [...Map.groupBy(inOrder, nameOf)].map(([name, own]) => {
    const colour = colourOf(own[0]);
    nUses.set(colour, (nUses.get(colour) ?? -1) + 1);
    const points = own.map(point).sort((a, b) => a.x - b.x);
    return { name, colour, dash: DASHES[nUses.get(colour) % DASHES.length], points };
  });
  const y = {
    label: metricName(metric),
    format: metric.endsWith("accuracy") ? (share) => `${number(100 * share)}%` : null,
  };
  return lineChart({
    label: `${metricName(metric)} against nodes`,
    series,
    x: { label: "Nodes", whole: true },
    y,
    height: 340,
  });
}
