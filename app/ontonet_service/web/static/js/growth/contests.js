// Each round's contest: the functions that won places, and those that they beat.
import { bar } from "../charts/bars.js";
import { h } from "../ui/dom.js";
import { functionColour, functionName } from "../ui/families.js";
import { count, number } from "../ui/format.js";

export function contest({ round, n_nodes, held_out_loss, contenders }) {
  const ranked = contenders.toSorted((a, b) => b.won - a.won || b.gain - a.gain);
  const gains = ranked.map((each) => each.gain); // net of a charge for size, so all may be negative
  const [least, best] = [Math.min(0, ...gains), Math.max(...gains)];
  const entry = ({ function: name, candidates, gain, won }) =>
    h(
      "li",
      {
        class: won ? "won" : "beaten",
        title: `${count(candidates, "candidate")}; best gain ${number(gain)}`,
      },
      h("span", functionName(name), h("b", won ? `+${won}` : "")),
      bar(best > least ? (gain - least) / (best - least) : 1, functionColour(name)),
    );
  const loss = held_out_loss == null ? "" : ` · loss ${number(held_out_loss)}`;
  const none = round ? "No candidates competed." : "The start, before any candidate competes.";
  return h(
    "li.contest",
    h("div", h("strong", `Round ${round}`), h("small", count(n_nodes, "node"), loss)),
    ranked.length ? h("ul", ranked.map(entry)) : h("p.muted", none),
  );
}
