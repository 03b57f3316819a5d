// The prediction over a plane of two columns.
import { classMap, contourMap } from "../charts/maps.js";
import { plot } from "../charts/plot.js";
import { extent, instant } from "../charts/scales.js";
import { h, svg } from "../ui/dom.js";
import { classColour, swatch } from "../ui/families.js";
import { field, select } from "../ui/fields.js";
import { number } from "../ui/format.js";
import { card } from "../ui/parts.js";
import { lazy } from "../ui/waiting.js";
import { drawable } from "./columns.js";

const PIXELS = { width: 800, height: 560 };
const NUMBER_COLOUR = "var(--class-0)";

/** `row` maps each column to its value. With `onPick`, a click on the map offers the values there. */
export function bordersCard(model, source, row, onPick) {
  const names = drawable(model, source);
  let chosen = names.slice(0, 2);
  const map = lazy(
    async () => picture(await source.borders(...chosen, row), model.target, row, onPick),
    ".slot.for-map",
  );
  const choices = [0, 1].map((axis) => select(names, chosen[axis], { onchange: () => choose(axis) }));

  function choose(axis) {
    if (choices[0].value === choices[1].value) choices[1 - axis].value = chosen[axis]; // swap the axes
    chosen = choices.map((choice) => choice.value);
    map.update();
  }

  const note = onPick
    ? "The other columns are as in the row that you try. Click the map to move that row."
    : `Over any two of the ${names.length} most important columns, with the others at their typical values.`;
  const fields = h(".fields.two", field("Across", choices[0]), field("Up", choices[1]));
  return Object.assign(card(model.classes ? "Decision borders" : "Prediction map", note, fields, map), {
    update: map.update,
  });
}

function picture({ x, y, classes, predictions, margins }, target, row, onPick) {
  const [across, up] = [axisOf(x), axisOf(y)];
  const options = { ...PIXELS, stepped: [across, up].map((axis) => Boolean(axis.levels)) };
  const backdrop = classes
    ? classMap(
        predictions,
        margins,
        classes.map((_, k) => classColour(k)),
        options,
      )
    : contourMap(predictions, NUMBER_COLOUR, options);
  if (onPick) {
    backdrop.classList.add("pickable");
    backdrop.onclick = ({ offsetX, offsetY }) => {
      const [u, v] = [offsetX / backdrop.clientWidth, 1 - offsetY / backdrop.clientHeight];
      onPick([
        [x.column, across.cellAt(u)],
        [y.column, up.cellAt(v)],
      ]);
    };
  }
  const at = [across.place(row.get(x.column)), up.place(row.get(y.column))];
  const draw = (px, py) =>
    onPick && !at.includes(null) && svg("circle.marker", { cx: px(at[0]), cy: py(at[1]), r: 6 });
  const label = `The predicted ${target} over ${x.column} and ${y.column}`;
  return h(
    "figure",
    plot({ label, x: across, y: up, height: 400, backdrop, draw }),
    legend(classes, predictions.flat(), target),
  );
}

// `place` gives a cell's position on the axis, or null if it has none. `cellAt` takes a share of the axis.
function axisOf({ column, kind, values }) {
  if (kind === "categorical") {
    const place = (value) => (values.includes(value) ? values.indexOf(value) : null);
    const cellAt = (share) => values[Math.min(Math.floor(share * values.length), values.length - 1)];
    return { label: column, levels: values, place, cellAt };
  }
  const dates = kind === "date";
  const read = dates ? instant : Number;
  const [low, high] = [values[0], values.at(-1)].map(read);
  const place = (value) => (value != null && read(value) >= low && read(value) <= high ? read(value) : null);
  const places = Math.min(Math.max(2 - Math.floor(Math.log10(high - low)), 0), 100);
  const written = (value) =>
    dates ? new Date(value).toISOString().slice(0, 19) : Number(value.toFixed(places));
  return {
    label: column,
    dates,
    domain: [low, high],
    place,
    cellAt: (share) => written(low + share * (high - low)),
  };
}

function legend(classes, predictions, target) {
  if (classes) {
    const present = [...new Set(predictions)].sort((a, b) => a - b);
    return h(
      "figcaption.legend",
      present.map((k) => swatch(classColour(k), String(classes[k]))),
    );
  }
  const isFlat = predictions.every((value) => value === predictions[0]);
  const [low, high] = extent(predictions);
  const ramp = h("span.ramp", { style: { "--colour": NUMBER_COLOUR } });
  return h(
    "figcaption.legend",
    target,
    h("span", isFlat ? number(predictions[0], 4) : [number(low, 4), ramp, number(high, 4)]),
  );
}
