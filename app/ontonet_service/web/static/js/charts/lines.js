// Line charts. A series is `{ name, colour, dash, points }`, and a point `{ x, y, low, high, tip, ringed }`.
import { h, svg } from "../ui/dom.js";
import { plot } from "./plot.js";
import { extent } from "./scales.js";

const MOST_DOTS = 60;

export function lineChart({ label, series, x, y, height }) {
  const points = series.flatMap((each) => each.points);
  const xs = points.map((point) => point.x);
  const ys = points.flatMap((point) => [point.y, point.low, point.high]);
  const draw = (px, py) => series.map((each) => line(each, px, py, !x.levels));
  const axes = { x: { domain: domain(xs, x, 0.03), ...x }, y: { domain: domain(ys, y, 0.08), ...y } };
  return h("figure", plot({ label, height, draw, ...axes }), series.length > 1 && legend(series));
}

function domain(values, axis, padding) {
  if (!axis.log) return extent(values, padding);
  const [low, high] = extent(values.map(Math.log));
  return [Math.exp(low - padding * (high - low)), Math.exp(high + padding * (high - low))];
}

function line({ colour = "var(--ink)", dash, points }, px, py, isJoined) {
  const trace = (key) => points.map((point) => `${px(point.x)},${py(point[key])}`);
  const dot = (point) => {
    const centre = { cx: px(point.x), cy: py(point.y) };
    const isLone = !isJoined || points.length === 1;
    return [
      isLone &&
        point.low != null &&
        svg("path.whisker", { d: `M${centre.cx} ${py(point.low)}V${py(point.high)}` }),
      point.ringed && svg("circle.ring", { ...centre, r: 7 }),
      points.length <= MOST_DOTS && svg("circle.dot", { ...centre, r: isLone ? 4 : 2.5 }),
      point.tip && svg("circle.target", { ...centre, r: 9 }, svg("title", point.tip)),
    ];
  };
  return svg(
    "g",
    { style: { "--colour": colour } },
    points[0]?.low != null &&
      svg("polygon.band", { points: [...trace("low"), ...trace("high").reverse()].join(" ") }),
    isJoined && svg("polyline.line", { points: trace("y").join(" "), "stroke-dasharray": dash }),
    points.map(dot),
  );
}

function legend(series) {
  const key = ({ name, colour = "var(--ink)", dash }) => {
    const stroke = svg("polyline.line", { points: "1,4 23,4", "stroke-dasharray": dash });
    return h("span", svg("svg", { width: 24, height: 8, style: { "--colour": colour } }, stroke), name);
  };
  return h("figcaption.legend", series.map(key));
}
