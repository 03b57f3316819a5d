// Starts the report: the model page, with its answers taken from the file instead of a server.
import { modelView } from "./model/view.js";
import { fill } from "./ui/dom.js";

const { model, dependences, planes, exports } = JSON.parse(document.getElementById("contents").textContent);
const transposed = (rows) => rows && rows[0].map((_, i) => rows.map((row) => row[i]));

const source = {
  columns: dependences.map((dependence) => dependence.column),

  dependence: async (column) => dependences.find((each) => each.column === column),

  async borders(x, y) {
    const find = (a, b) => planes.find((each) => each.x.column === a && each.y.column === b);
    if (find(x, y)) return find(x, y);
    const { x: up, y: across, classes, predictions, margins } = find(y, x);
    return { x: across, y: up, classes, predictions: transposed(predictions), margins: transposed(margins) };
  },

  async export(format, { dialect = null } = {}) {
    const file = exports.find((each) => each.format === format && each.dialect === dialect);
    if (!file)
      throw new Error("This model is too large to carry in every form. Export it from its model file.");
    if (file.error) throw new Error(file.error);
    return new Blob([Uint8Array.from(atob(file.base64), (character) => character.charCodeAt(0))]);
  },
};

fill(document.querySelector("main"), modelView(model, source));
