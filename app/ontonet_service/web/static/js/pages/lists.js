// The lists of datasets, jobs and models, newest first.
import { get, upload } from "../api.js";
import { exampleCards } from "../dataset/examples.js";
import { datasetLinks } from "../dataset/names.js";
import { tableDropZone } from "../dataset/uploading.js";
import { isUnfinished } from "../job/status.js";
import { address, go } from "../navigation.js";
import { fill, h } from "../ui/dom.js";
import { dropZone } from "../ui/files.js";
import { bytes, moment, number, words } from "../ui/format.js";
import { mainScore } from "../ui/metrics.js";
import { emptyState, pageHead, stateBadge } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { actionButton, outlet } from "../ui/waiting.js";

const REFRESH_MS = 2000;

const opener = (section, title, key) => ({
  title,
  class: "name",
  cell: (item) => h("a.strong", { href: address(section, item.id) }, item[key]),
});
const figure = (title, key, write = number) => ({ title, class: "number", cell: (item) => write(item[key]) });
const SCORE = figure("Score", "metrics", (metrics) => (metrics ? mainScore(metrics) : "–"));
const minor = (column) => ({ ...column, minor: true });
const CREATED = minor(figure("Created", "created_at", moment));
const start = () => h("a.button.primary", { href: "#/" }, "Start with a table");

export async function datasetsPage() {
  const columns = [
    opener("datasets", "Name", "name"),
    figure("Rows", "n_rows"),
    figure("Columns", "n_columns"),
    minor(figure("Size", "n_bytes", bytes)),
    CREATED,
  ];
  const [list, cards] = await Promise.all([listing("datasets", columns), exampleCards()]);
  return [pageHead({ title: "Datasets" }), tableDropZone(), list, h("h2.divider", "Examples"), cards];
}

export async function jobsPage({ signal }) {
  const datasetLink = await datasetLinks();
  const columns = [
    opener("jobs", "Target", "target"),
    { title: "State", cell: (job) => stateBadge(job.state) },
    { title: "Dataset", class: "name", minor: true, cell: (job) => datasetLink(job.dataset_id) },
    { title: "Kind", minor: true, cell: (job) => words(job.kind) },
    SCORE,
    minor(figure("Nodes", "n_nodes")),
    CREATED,
  ];
  const list = await listing("jobs", columns);
  const timer = setInterval(
    () => list?.items().some(isUnfinished) && list.renew().catch(() => {}),
    REFRESH_MS,
  );
  if (signal.aborted) clearInterval(timer);
  signal.onabort = () => clearInterval(timer);
  const none = emptyState(
    "No jobs yet",
    "A job trains a model, or compares settings, on a dataset.",
    start(),
  );
  return [pageHead({ title: "Jobs" }), list ?? none];
}

export async function modelsPage() {
  const datasetLink = await datasetLinks();
  const columns = [
    opener("models", "Target", "target"),
    {
      title: "Dataset",
      class: "name",
      minor: true,
      cell: (model) => (model.dataset_id ? datasetLink(model.dataset_id) : "Uploaded"),
    },
    SCORE,
    figure("Nodes", "n_nodes"),
    minor(figure("Parameters", "n_parameters")),
    CREATED,
  ];
  const send = async (file, onProgress) =>
    go("models", (await (await upload("models", file, { onProgress })).json()).id);
  return [
    pageHead({ title: "Models" }),
    (await listing("models", columns)) ??
      emptyState("No models yet", "Each job that succeeds leaves one here.", start()),
    dropZone("Drop a model file, or choose one", "The JSON file that Python or the command line saved", send),
  ];
}

// A table that fetches older pages on request, or null if there is nothing to list.
async function listing(section, columns) {
  let { items, next_cursor: cursor } = await get(section);
  const [element, messages] = [h(".card.list"), outlet()];
  const older = actionButton("button.quiet.more", "Show older", messages, async () => {
    const page = await get(section, { cursor });
    cursor = page.next_cursor;
    draw([...items, ...page.items]);
  });

  function draw(shown) {
    items = shown;
    const focused = element.contains(document.activeElement) && document.activeElement.href;
    fill(element, table(words(section), columns, items, { first: items.length }), cursor && older, messages);
    [...element.querySelectorAll("a")].find((link) => link.href === focused)?.focus();
  }

  async function renew() {
    const newest = new Map((await get(section)).items.map((item) => [item.id, item]));
    if (items.some(({ id, state }) => newest.has(id) && newest.get(id).state !== state)) {
      draw(items.map((item) => newest.get(item.id) ?? item));
    }
  }

  draw(items);
  return items.length ? Object.assign(element, { items: () => items, renew }) : null;
}
