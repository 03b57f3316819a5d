// How each score, and each reason to stop, is named and written.
import { fixed, number, percent, words } from "./format.js";

const decimals = (value) => fixed(value, 3);
const METRICS = new Map([
  ["accuracy", ["Accuracy", percent]],
  ["balanced_accuracy", ["Balanced accuracy", percent]],
  ["f1", ["F1", decimals]],
  ["roc_auc", ["ROC AUC", decimals]],
  ["log_loss", ["Log loss", decimals]],
  ["r2", ["R²", decimals]],
  ["rmse", ["RMSE"]],
  ["mae", ["MAE"]],
]);
const STOPS = new Map([
  ["no_gain", "More nodes no longer helped."],
  ["node_limit", "Growth reached the limit on nodes."],
  ["parameter_limit", "Growth reached the limit on parameters."],
  ["time_limit", "Growth reached the time limit."],
  ["stopped", "Growth was stopped early."],
]);

export const metricName = (metric) => METRICS.get(metric)?.[0] ?? words(metric);
export const score = (metric, value) => (METRICS.get(metric)?.[1] ?? ((v) => number(v, 4)))(value);
export const mainMetric = (metrics) => ("accuracy" in metrics.model ? "accuracy" : "rmse");
export const stopReason = (reason) => STOPS.get(reason) ?? "Training ran to its end.";

export function mainScore(metrics) {
  const metric = mainMetric(metrics);
  return `${score(metric, metrics.model[metric])} ${metric === "rmse" ? "RMSE" : metric}`;
}
