// The network from left to right: columns, layers of hidden nodes, outputs. A large one shows its main parts.
import { CHARACTER } from "../charts/plot.js";
import { composition } from "../growth/nodes.js";
import { fill, h, onWidth, svg } from "../ui/dom.js";
import { functionColour, functionName } from "../ui/families.js";
import { count, shortened } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { byImportance } from "./columns.js";

const MOST = { columns: 14, nodes: 14, outputs: 12 };
const ROW = 34;
const LABEL_SHARE = 0.3; // the most of the width that the names on one side may take
const HINT = "Point at a node, or reach it with Tab, to read it.";

export function diagramCard(model) {
  const layout = layOut(model);
  const caption = h("p.caption", { "aria-live": "polite" }, HINT);
  const picture = svg("svg.diagram", { width: "100%", height: layout.height });
  const figure = onWidth(h("div", picture), (width) => fill(picture, drawing(layout, width, caption)));
  return card("Network", note(model, layout), h(".legend", composition(model.nodes)), figure, caption);
}

function drawing({ columns, hidden, outputs, links }, width, caption) {
  const longest = Math.floor((LABEL_SHARE * width) / CHARACTER) - 2;
  const margin = (ends) =>
    Math.max(width / 8, 20 + CHARACTER * Math.min(longest, Math.max(...ends.map(({ name }) => name.length))));
  const [left, right] = [margin(columns), width - margin(outputs)];
  const px = ({ x }) => left + x * (right - left);
  const wires = links.map((link) => [link, wire(link, px)]);

  function highlight(node) {
    for (const [{ from, to }, path] of wires)
      path.classList.toggle("dim", Boolean(node) && from !== node && to !== node);
    fill(caption, node ? [node.function ? functionName(node.function, " · ") : "", node.text] : HINT);
  }

  function circle(node) {
    const [show, hide] = [() => highlight(node), () => highlight(null)];
    const events = { onpointerenter: show, onpointerleave: hide, onfocus: show, onblur: hide };
    const label = node.node ? `Node ${node.node}: ${node.text}` : node.text;
    const transform = `translate(${px(node)} ${node.y})`;
    return svg(
      "g.node",
      { ...events, transform, tabindex: 0, role: "img", "aria-label": label },
      svg("circle", { r: 13, style: { fill: node.colour } }),
      svg("text.middle", { y: 4, class: node.node > 999 ? "tiny" : null }, node.node ?? "Σ"),
    );
  }

  const end = (item, anchor, gap) => [
    svg("circle.end-point", { cx: px(item), cy: item.y, r: 4 }),
    svg(anchor, { x: px(item) + gap, y: item.y + 4 }, shortened(item.name, longest), svg("title", item.name)),
  ];
  return [
    wires.map(([, path]) => path),
    columns.map((column) => end(column, "text.end", -10)),
    outputs.map((output) => end(output, "text", 10)),
    hidden.map(circle),
  ];
}

function note({ n_described, columns, description }, { columns: shownColumns, outputs: shownOutputs }) {
  const parts = [
    n_described > MOST.nodes && `the ${MOST.nodes} most important of ${count(n_described, "node")}`,
    columns.length > shownColumns.length && `${shownColumns.length} of ${count(columns.length, "column")}`,
    description.outputs.length > shownOutputs.length &&
      `${shownOutputs.length} of ${description.outputs.length} classes`,
  ].filter(Boolean);
  const key =
    "Each node is joined to its main columns. A thicker line to an output is a larger effect; a dashed one lowers it.";
  return parts.length ? `${key} Shown: ${parts.join(", ")}.` : key;
}

// Each item gets `y` in pixels, and `x` from 0 at the columns to 1 at the outputs.
function layOut(model) {
  const { nodes, linear, outputs: outputNames } = model.description;
  const hidden = nodes
    .slice(0, MOST.nodes)
    .map((node) => ({ ...node, colour: functionColour(node.function) }));
  const read = new Set([
    ...hidden.flatMap((node) => node.columns),
    ...byImportance(model).map((c) => c.name),
  ]);
  const shown = new Set([...read].slice(0, MOST.columns));
  const columns = model.columns.filter(({ name }) => shown.has(name)).map(({ name }) => ({ name, x: 0 }));
  const isYesOrNo = model.classes?.length === 2; // its one output would be a bare "1" or "yes"
  const outputs = outputNames
    .slice(0, MOST.outputs)
    .map((name) => ({ name: isYesOrNo ? `${model.target} is ${name}` : String(name), x: 1 }));
  placeInLayers(hidden);
  // Nodes stand level with their columns, so that fewer lines cross.
  const level = (node) =>
    node.columns.reduce((sum, name) => sum + columns.findIndex((c) => c.name === name), 0) /
    (node.columns.length || 1);
  hidden.sort((a, b) => level(a) - level(b));
  if (linear.length) {
    const text = "The linear path: the columns, weighted and added straight to the outputs.";
    hidden.push({ text, colour: "var(--pair)", columns: linear.map((term) => term.column), x: 0.5 });
  }
  const height = ROW * Math.max(columns.length, hidden.length, outputs.length, 4);
  for (const layer of [columns, hidden, outputs]) {
    const gap = Math.min(height / layer.length, 2 * ROW);
    layer.forEach((item, i) => (item.y = height / 2 + gap * (i - (layer.length - 1) / 2)));
  }
  const largest = Math.max(...hidden.flatMap((node) => node.effect ?? []).map(Math.abs)) || 1;
  const links = hidden.flatMap((node) => [
    ...columns.filter(({ name }) => node.columns.includes(name)).map((from) => ({ from, to: node, node })),
    ...hidden.filter((other) => node.reads?.includes(other.node)).map((from) => ({ from, to: node, node })),
    ...outputs.map((to, i) => ({ from: node, to, node, effect: node.effect && node.effect[i] / largest })),
  ]);
  return { columns, hidden, outputs, links, height };
}

// A node stands to the right of every node that it reads.
function placeInLayers(nodes) {
  const depths = new Map();
  for (const { node, reads } of nodes.toSorted((a, b) => a.node - b.node)) {
    depths.set(node, 1 + Math.max(0, ...reads.map((earlier) => depths.get(earlier) ?? 0)));
  }
  const deepest = Math.max(...depths.values());
  for (const node of nodes) node.x = depths.get(node.node) / (deepest + 1);
}

function wire({ from, to, node, effect }, px) {
  const middle = (px(from) + px(to)) / 2;
  const size = Math.abs(effect ?? 0);
  return svg("path.wire", {
    d: `M${px(from)} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${px(to)} ${to.y}`,
    stroke: node.colour,
    "stroke-width": 1 + 4 * size,
    "stroke-opacity": effect == null ? 0.45 : 0.12 + 0.7 * Math.sqrt(size),
    "stroke-dasharray": effect < 0 ? "6 4" : null,
  });
}
