// The settings of a comparison: every combination of the chosen functions, strategies and sizes.
import { functions, schemas } from "../catalogue.js";
import { h } from "../ui/dom.js";
import { chip, field, group, ticked } from "../ui/fields.js";
import { functionChips } from "./pool.js";

// The study of activation functions in extreme learning machines, whose sizes are shares of the rows.
const STUDY = {
  ticks: ["logistic", "sine", "heaviside", "tanh", "elm", "no linear path"],
  shares: [0.1, 0.2, 0.4, 0.6, 0.8, 1, 1.2, 1.4, 1.6, 1.8, 2],
  mostRows: 1000, // beyond this, its largest networks take too long to be worth one click
  folds: 10,
};

/** Its `values` are its part of the job's spec. */
export async function comparisonFields({ n_rows }) {
  const [{ JobSpec }, catalogue] = await Promise.all([schemas(), functions()]);
  const pools = functionChips(catalogue);
  const mix = h(".chips", h("span"), h("div", chip({ value: "" }, "the default mix")));
  const strategies = h(
    "div",
    JobSpec.properties.strategy.enum.map((value) => chip({ value }, value)),
  );
  const alone = h("div", chip({ value: "no linear path" }, "no linear path"));
  const sizes = h("input", {
    placeholder: "5 10 20",
    pattern: "[0-9, ]*",
    title: "Whole numbers, with spaces between",
  });
  const folds = h("input", { type: "number", min: 2, max: 100, value: 5, required: true });
  pools.prepend(mix);

  function fillInStudy() {
    for (const box of element.querySelectorAll(".chip input")) box.checked = STUDY.ticks.includes(box.value);
    sizes.value = STUDY.shares.map((share) => Math.ceil(share * Math.min(n_rows, STUDY.mostRows))).join(" ");
    folds.value = STUDY.folds;
  }

  const element = h(
    ".stack",
    h(
      "p.muted",
      "Every combination is cross-validated on the same folds. With nothing chosen, the default mix meets each of its own functions.",
    ),
    group("Functions, each on its own", pools),
    group("Strategies", h(".chips", strategies)),
    group("To see what the nodes do unaided", h(".chips", alone)),
    h(
      ".fields",
      field("Sizes", sizes, "Limits on the nodes. Two or more give curves."),
      field("Folds", folds),
    ),
    h(
      "div",
      h("button", { type: "button", onclick: fillInStudy }, "Fill in the extreme learning machine study"),
    ),
  );
  const listed = (values) => (values.length ? values : null);
  element.values = () => ({
    ...(ticked(alone).length > 0 && { linear_path: false }),
    comparison: {
      pools: listed(ticked(pools).map((name) => (name ? [name] : null))),
      strategies: listed(ticked(strategies)),
      sizes: listed((sizes.value.match(/\d+/g) ?? []).map(Number)),
      folds: folds.valueAsNumber,
    },
  });
  return element;
}
