// What a job's state means, and what can be done next.
import { get } from "../api.js";
import { bar } from "../charts/bars.js";
import { address } from "../navigation.js";
import { h } from "../ui/dom.js";
import { count, number } from "../ui/format.js";
import { mainScore, stopReason } from "../ui/metrics.js";
import { notice, warnings } from "../ui/parts.js";
import { loaded } from "../ui/waiting.js";

export const isUnfinished = ({ state }) => state === "queued" || state === "running";

export function status(job) {
  const banner = (tone, title, text, action) =>
    notice(tone, h(".banner", h("div", h("strong", title), h("div", text)), action));
  const back = h("a.button", { href: address("datasets", job.dataset_id) }, "Back to the dataset");
  switch (job.state) {
    case "queued":
      return banner("plain", "Waiting to start", loaded(whyWaiting));
    case "running":
      return job.kind === "compare"
        ? banner("plain", "Comparing", [
            `${number(job.n_finished_runs)} of ${count(job.n_runs, "fit")} done`,
            bar(job.n_finished_runs / job.n_runs),
          ])
        : banner("plain", "Growing the network", "You can leave this page; the job goes on.");
    case "failed":
      return banner("bad", "The job failed", job.error, back);
    case "cancelled":
      return banner("plain", "The job was cancelled", "It made no model.", back);
    default: {
      const size = `${count(job.n_nodes, "node")} and ${count(job.n_parameters, "parameter")}`;
      const open = job.model_id
        ? h("a.button.primary", { href: address("models", job.model_id) }, "Open the model")
        : "Its model was deleted.";
      const text = `${stopReason(job.stop_reason)} ${job.metrics.method}`;
      return [banner("good", `${mainScore(job.metrics)}, from ${size}`, text, open), warnings(job.warnings)];
    }
  }
}

async function whyWaiting() {
  const { items } = await get("workers");
  return items.length
    ? "It starts as soon as a worker has a free slot."
    : "No worker is ready. One may still be starting; if the server has no slots, run “ontonet worker”.";
}
