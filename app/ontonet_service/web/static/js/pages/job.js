// A job, live. A finished job replays its events.
import { follow, get, path, post } from "../api.js";
import { functions } from "../catalogue.js";
import { datasetLinks } from "../dataset/names.js";
import { growthView } from "../job/growth.js";
import { leaderboardView } from "../job/leaderboard.js";
import { isUnfinished, status } from "../job/status.js";
import { refresh } from "../navigation.js";
import { deleteButton } from "../ui/deleting.js";
import { fill, h } from "../ui/dom.js";
import { duration, moment, words } from "../ui/format.js";
import { notice, pageHead, stateBadge } from "../ui/parts.js";
import { actionButton, outlet } from "../ui/waiting.js";

export async function jobPage({ id, signal }) {
  const resource = path`jobs/${id}`;
  let [job, datasetLink] = await Promise.all([get(resource), datasetLinks(), functions()]);
  const [head, banner, board, messages] = [h("div"), h(".stack"), h(".chapter"), outlet()];
  const growth = growthView();
  const ended = new AbortController();
  const order = (verb, selector, label) =>
    actionButton(selector, label, messages, () => post(`${resource}/${verb}`).then(update));
  const controls = [order("stop", "button", "Stop and keep the best"), order("cancel", "button", "Cancel")];

  function draw() {
    const facts = [
      stateBadge(job.state),
      datasetLink(job.dataset_id),
      words(job.spec.task),
      moment(job.created_at),
      took(job),
    ];
    const actions = isUnfinished(job) ? controls : deleteButton("job", id, "Any model that it made stays.");
    const kind = job.kind === "compare" ? "Comparing settings for" : "Training to predict";
    fill(head, pageHead({ kind, title: job.target, facts, actions }));
    fill(banner, status(job));
    if (job.state === "succeeded") growth.hideFigures();
    if (job.leaderboard) fill(board, leaderboardView(job.leaderboard), h("h2.divider", "The winner, fitted again"));
  }

  // Replies may overtake each other, and a finished job never changes again.
  function update(newer) {
    if (!isUnfinished(job) || newer.state === job.state) return;
    job = newer;
    draw();
  }

  const reload = () =>
    get(resource).then(update, (error) => {
      if (error.status === 401 || error.status === 404) refresh();
      else setTimeout(() => signal.aborted || reload(), 1000);
    });

  follow(
    `${resource}/events`,
    {
      round: growth.add,
      state({ state }) {
        if (!isUnfinished({ state })) ended.abort();
        if (isUnfinished(job) && state !== job.state) reload();
      },
      run({ n_finished_runs }) {
        if (job.kind === "compare" && job.state === "running" && n_finished_runs > job.n_finished_runs) {
          fill(banner, status(Object.assign(job, { n_finished_runs })));
        }
      },
      retry: ({ cause }) =>
        isUnfinished(job) &&
        fill(messages, notice("warn", `A fit is being resumed, because ${cause}.`)),
      open: () => fill(messages),
      error() {
        fill(messages, notice("warn", "The connection was lost. Reconnecting…"));
        get(resource).catch((error) => [401, 404].includes(error.status) && refresh());
      },
    },
    AbortSignal.any([signal, ended.signal]),
  );
  draw();
  banner.ariaLive = "polite";
  return [head, banner, messages, board, growth];
}

const took = ({ started_at, finished_at }) =>
  started_at && finished_at && `Took ${duration((new Date(finished_at) - new Date(started_at)) / 1000)}`;
