// The model page, with the API as the source of its answers.
import { get, path, post, request, upload } from "../api.js";
import { datasetLinks } from "../dataset/names.js";
import { modelView } from "../model/view.js";
import { address, go } from "../navigation.js";
import { deleteButton } from "../ui/deleting.js";
import { h } from "../ui/dom.js";
import { moment } from "../ui/format.js";

const COVERAGE = 0.9;

export async function modelPage({ id }) {
  const [model, datasetLink] = await Promise.all([get(path`models/${id}/overview`), datasetLinks()]);
  const facts = [
    model.dataset_id ? datasetLink(model.dataset_id) : "Uploaded",
    model.job_id && h("a", { href: address("jobs", model.job_id) }, "Its job"),
    moment(model.created_at),
    h("code", model.id),
  ];
  return modelView(model, served(model), {
    facts,
    actions: deleteButton("model", model.id, "Its job and dataset stay."),
  });
}

function served({ id, job_id, has_intervals }) {
  const model = path`models/${id}`;
  const coverage = has_intervals ? COVERAGE : null;
  const file = async (resource, query) => (await request("GET", `${model}/${resource}`, { query })).blob();
  return {
    dependence: (column) => get(`${model}/partial-dependence`, { column }),
    borders: (x, y, row) => post(`${model}/borders`, { x, y, at: Object.fromEntries(row) }),
    export: (format, options) => file("export", { format, ...options }),
    report: () => file("report"),
    takeSize:
      job_id && (async (index) => go("models", (await post(path`jobs/${job_id}/sizes/${index}/model`)).id)),

    async explain(row) {
      const body = { rows: [Object.fromEntries(row)] };
      const [answer, reasons] = await Promise.all([
        post(`${model}/predict`, body, { coverage }),
        post(`${model}/explain`, body),
      ]);
      return { answer, coverage, reasons };
    },

    async score(table, keep, onProgress) {
      const reply = await upload(`${model}/predict`, table, {
        query: { keep },
        accept: "text/csv",
        onProgress,
      });
      return { table: await reply.blob(), notes: JSON.parse(reply.headers.get("X-Warnings")) };
    },
  };
}
