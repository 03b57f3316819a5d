// A transfer function's contours. The server computes the values, with the formula that training uses.
import { get, path } from "../api.js";
import { contourMap } from "../charts/maps.js";
import { address } from "../navigation.js";
import { h } from "../ui/dom.js";
import { functionColour } from "../ui/families.js";
import { lazy } from "../ui/waiting.js";

export const surface = (name, size, value) => get(path`functions/${name}/surface`, { size, value });

export const contours = (name, values, width) => contourMap(values, functionColour(name), { width });

export function thumbnail(name) {
  const picture = lazy(async () => contours(name, (await surface(name, 81)).values, 280), ".picture");
  return h(
    "a.thumbnail",
    { href: address("functions", name) },
    picture,
    h(
      "span",
      name.split(/(?<=_)/).map((part) => [part, h("wbr")]),
    ),
  );
}
