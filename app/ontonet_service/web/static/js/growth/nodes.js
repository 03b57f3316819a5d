// The network's nodes as dots, coloured by family. New ones appear after those that were there.
import { fill, h } from "../ui/dom.js";
import { functionColour, functionName } from "../ui/families.js";
import { count, number } from "../ui/format.js";

const MOST_DOTS = 400;

export function nodeField() {
  const [field, legend, note] = [h(".nodes", { "aria-hidden": "true" }), h(".legend"), h("p.muted")];
  const dots = new Map(); // by function
  const element = h(".stack", field, legend, note);

  /** `nodes` is the count of each function. */
  element.show = (nodes) => {
    const counts = new Map(Object.entries(nodes).filter(([, n]) => n));
    const total = [...counts.values()].reduce((a, b) => a + b, 0);
    const perDot = Math.max(Math.ceil(total / MOST_DOTS), 1);
    for (const name of new Set([...dots.keys(), ...counts.keys()])) {
      const [own, wanted] = [dots.get(name) ?? [], Math.ceil((counts.get(name) ?? 0) / perDot)];
      own.splice(wanted).forEach((dot) => dot.remove());
      while (own.length < wanted) {
        own.push(field.appendChild(h("span", { title: name, style: { background: functionColour(name) } })));
      }
      dots.set(name, own);
    }
    field.style.setProperty("--size", `${total > 150 ? 11 : total > 40 ? 18 : 30}px`);
    fill(legend, composition(nodes));
    if (!total) note.textContent = "No hidden nodes: only the linear path.";
    else note.textContent = perDot > 1 ? `Each dot is ${count(perDot, "node")}.` : "";
  };
  return element;
}

export const composition = (nodes) =>
  Object.entries(nodes)
    .filter(([, n]) => n)
    .sort((a, b) => b[1] - a[1])
    .map(([name, n]) => functionName(name, " ", h("b", number(n))));
