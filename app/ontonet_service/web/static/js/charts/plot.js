// A pair of axes that fills its container's width, and is drawn again when that changes.
import { fill, h, onWidth, svg } from "../ui/dom.js";
import { shortened } from "../ui/format.js";
import { scale } from "./scales.js";

export const CHARACTER = 6.6; // the width of one in a label, in pixels

/** `draw(x, y)` gets functions from values to pixels. `backdrop` is an element to lay under the marks. */
export function plot({ label, x, y, height = 260, draw, backdrop }) {
  const picture = svg("svg", { role: "img", "aria-label": label, width: "100%", height });
  const underlay = backdrop && h(".backdrop", backdrop);
  const element = h(".plot", underlay, picture);

  function render(width) {
    const [top, bottom] = [26, height - 42];
    const up = scale(y, Math.round((bottom - top) / 30));
    const [left, right] = [
      12 + CHARACTER * Math.max(2, ...up.ticks.map(([, text]) => text.length)),
      width - 12,
    ];
    const across = scale(x, Math.max(Math.round((right - left) / 64), 3));
    const px = (value) => left + across.at(value) * (right - left);
    const py = (value) => bottom - up.at(value) * (bottom - top);
    const room = x.levels ? Math.max(Math.floor((right - left) / x.levels.length / CHARACTER), 2) : Infinity;
    underlay?.style.setProperty("inset", `${top}px 12px ${height - bottom}px ${left}px`);
    fill(
      picture,
      up.ticks.map(([value, text]) => [
        !backdrop && svg("line.grid", { x1: left, x2: right, y1: py(value), y2: py(value) }),
        svg("text.end", { x: left - 8, y: py(value) + 4 }, text),
      ]),
      across.ticks.map(([value, text]) =>
        svg("text.middle", { x: px(value), y: bottom + 18 }, shortened(text, room)),
      ),
      svg("line.axis", { x1: left, x2: right, y1: bottom, y2: bottom }),
      svg("text.title", { x: 0, y: 12 }, y.label),
      svg("text.title.middle", { x: (left + right) / 2, y: height - 4 }, x.label),
      draw?.(px, py),
    );
  }

  return onWidth(element, render);
}
