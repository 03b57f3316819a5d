// One transfer function, with a slider for each of its parameters.
import { functions } from "../catalogue.js";
import { plot } from "../charts/plot.js";
import { contours, surface } from "../gallery/surface.js";
import { address } from "../navigation.js";
import { h } from "../ui/dom.js";
import { familyColour, swatch } from "../ui/families.js";
import { fixed, number, words } from "../ui/format.js";
import { card, pageHead } from "../ui/parts.js";
import { loaded } from "../ui/waiting.js";

const GRID = 141;
const SYMBOLS = { theta: "θ", omega: "ω", alpha: "α", beta: "β", s_upper: "s′" };
const SUBSCRIPTS = ["₁", "₂"];

export async function functionPage({ id: name }) {
  const catalogue = await functions();
  const position = catalogue.findIndex((each) => each.name === name);
  if (position < 0)
    throw Object.assign(new Error(`No transfer function is called ${name}.`), { status: 404 });
  const { family, formula, parameter_count, local, equation } = catalogue[position];
  const { parameters } = await surface(name, 2);
  const sliders = parameters.map((parameter) => slider(parameter, () => map.update()));
  const load = async () => picture(name, family, await surface(name, GRID, sliders.map((s) => s.value())));
  const map = loaded(load, ".slot.for-contours");
  const reset = () => sliders.forEach((each) => each.reset());
  const neighbour = (step, text) =>
    h(
      "a.button",
      { href: address("functions", catalogue.at((position + step) % catalogue.length).name) },
      text,
    );
  const facts = [
    swatch(familyColour(family), words(family)),
    local ? "Local" : "Not local",
    `${parameter_count} parameters for N inputs`,
    equation && `Equation ${equation} of Duch and Jankowski (2001)`,
  ];
  return [
    pageHead({
      kind: "Transfer function",
      title: name,
      facts,
      actions: [neighbour(-1, "Previous"), neighbour(1, "Next")],
    }),
    h(
      ".pair.function",
      { style: { "--colour": familyColour(family) } },
      h(".card", map),
      card(
        "Parameters",
        null,
        h("p.formula", formula),
        h(".sliders", sliders),
        h("div", h("button", { onclick: reset }, "Reset")),
      ),
    ),
  ];
}

function slider({ name, input, value, low, high }, onMove) {
  const shown = h("span.value", fixed(value, 2));
  const oninput = () => {
    shown.textContent = fixed(range.valueAsNumber, 2);
    onMove();
  };
  const symbol = (SYMBOLS[name] ?? name) + (SUBSCRIPTS[input] ?? "");
  const range = h("input", {
    type: "range",
    min: low,
    max: high,
    step: 0.05,
    value,
    "aria-label": symbol,
    oninput,
  });
  const reset = () => {
    range.value = value;
    oninput();
  };
  return Object.assign(h("label.slider", h("var", symbol), range, shown), {
    value: () => range.value,
    reset,
  });
}

function picture(name, family, { values, extent }) {
  const axis = (label) => ({ label, domain: [-extent, extent] });
  const [low, high] = [Math.min, Math.max].map((pick) => number(pick(...values.flat())));
  return h(
    "figure",
    plot({
      label: `Contours of ${name}`,
      x: axis("x₁"),
      y: axis("x₂"),
      height: Math.min(innerWidth, 580) - 40, // about square
      backdrop: contours(name, values, 800),
    }),
    h(
      "figcaption.legend",
      "Output",
      h("span", low, h("span.ramp", { style: { "--colour": familyColour(family) } }), high),
    ),
  );
}
