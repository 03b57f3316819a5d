// Sends a table and opens its page. The latest file is remembered, so that it can be read again.
import { upload } from "../api.js";
import { go } from "../navigation.js";
import { dropZone } from "../ui/files.js";

let latest = {};

export async function sendTable(file, onProgress, query = {}) {
  const { id } = await (await upload("datasets", file, { query, onProgress })).json();
  latest = { id, file, query };
  go("datasets", id);
}

export const uploadOf = (id) => (latest.id === id ? latest : null);

export const tableDropZone = () =>
  dropZone("Drop a table here, or choose a file", "CSV, Excel, Parquet, ARFF or JSON", sendTable);
