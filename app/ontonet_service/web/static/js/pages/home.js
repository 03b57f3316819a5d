// The first page: bring a table, or pick an example.
import { functions } from "../catalogue.js";
import { exampleCards } from "../dataset/examples.js";
import { tableDropZone } from "../dataset/uploading.js";
import { thumbnail } from "../gallery/surface.js";
import { h } from "../ui/dom.js";

const SHOWCASE = ["tanh", "gaussian", "bicentral_two_slope", "conic", "gaussian_bar", "ramp"];

export async function homePage() {
  const [cards] = await Promise.all([exampleCards(), functions()]);
  const lead =
    "Nodes of many shapes compete for each place in the network. What remains is small enough to read, " +
    "and exports to Python, C, SQL and ONNX.";
  return [
    h(
      ".hero",
      h(
        ".stack",
        h("h1", "Grow a small, readable network from a table"),
        h("p.lead-in", lead),
        tableDropZone(),
      ),
      h(".thumbnails", SHOWCASE.map(thumbnail)),
    ),
    h("h2.divider", "Or start from an example"),
    cards,
  ];
}
