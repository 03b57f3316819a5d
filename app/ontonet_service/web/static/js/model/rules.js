// What each node says, the linear path, and the exact formula.
import { h } from "../ui/dom.js";
import { functionName } from "../ui/families.js";
import { count, percent } from "../ui/format.js";
import { card, fold } from "../ui/parts.js";
import { table } from "../ui/table.js";
import { loaded } from "../ui/waiting.js";

const LONGEST_FORMULA = 200_000; // characters; laying out more would freeze the page
const FORMULA_HEADING = "\nEXACT FORMULAS\n";

const EFFECT = { title: "Effect", class: "effect", cell: (part) => part.effect_text };
const LINEAR_COLUMNS = [{ title: "Change", class: "wide", cell: (term) => term.text }, EFFECT];
const NODE_COLUMNS = [
  { title: "Node", class: "index", cell: (node) => node.node },
  {
    title: "Where it acts",
    class: "wide",
    cell: (node) => [h("div", node.text), h("small", functionName(node.function))],
  },
  { title: "Rows", class: "number", minor: true, cell: (node) => percent(node.share, 0) },
  { title: "Rule agrees", class: "number", minor: true, cell: (node) => percent(node.agreement, 0) },
  EFFECT,
];

export function rulesCard({ description, n_described }, source) {
  const { nodes, linear, crisp, scale, measured_on } = description;
  const crispness = crisp ? ` With every rule crisp, ${crisp.measure} is ${percent(crisp.value)}.` : "";
  const linearTable = () => table("Linear path", LINEAR_COLUMNS, linear, { first: 8 });
  const isFolded = nodes.length > 0 && linear.length > 0;
  return card(
    "Rules and formula",
    `The most important first, measured on ${measured_on}. Effects are in ${scale}.${crispness}`,
    nodes.length > 0 ? table("Nodes", NODE_COLUMNS, nodes, { first: 8 }) : linear.length > 0 && linearTable(),
    n_described > nodes.length &&
      h("p.muted", `The text export describes all ${count(n_described, "node")}.`),
    h(
      "div",
      isFolded && fold(`The linear path (${count(linear.length, "term")})`, linearTable),
      fold("The exact formula", () => loaded(() => formula(source))),
    ),
  );
}

async function formula(source) {
  const whole = await (await source.export("text")).text();
  const text = whole.slice(whole.indexOf(FORMULA_HEADING) + FORMULA_HEADING.length).trim();
  return [
    h("pre", { tabindex: 0 }, text.slice(0, LONGEST_FORMULA)),
    text.length > LONGEST_FORMULA && h("p.muted", "This is the beginning. The text export has all of it."),
  ];
}
