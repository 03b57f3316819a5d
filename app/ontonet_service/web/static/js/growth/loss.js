// The training and held-out loss, round by round.
import { lineChart } from "../charts/lines.js";
import { count, number } from "../ui/format.js";

const LOG_FROM_RATIO = 8;

export function lossChart(rounds) {
  const points = (key) =>
    rounds
      .filter((round) => round[key] != null)
      .map((round) => ({
        x: round.round,
        y: round[key],
        tip: `Round ${round.round}, ${count(round.n_nodes, "node")}: ${number(round[key], 4)}`,
      }));
  const series = [
    { name: "Training rows", colour: "var(--faint)", dash: "4 4", points: points("train_loss") },
    { name: "Held-out rows", points: points("held_out_loss") },
  ].filter((each) => each.points.length);
  const losses = series.flatMap((each) => each.points.map((point) => point.y));
  const least = Math.min(...losses);
  return lineChart({
    label: "The loss in each round of growth",
    series,
    x: { label: "Round", whole: true, domain: [0, Math.max(rounds.at(-1).round, 4)] },
    y: { label: "Loss", log: least > 0 && Math.max(...losses) > LOG_FROM_RATIO * least },
  });
}
