// A fit as it happens: its figures, loss curves, nodes and contests.
import { contest } from "../growth/contests.js";
import { lossChart } from "../growth/loss.js";
import { nodeField } from "../growth/nodes.js";
import { fill, h } from "../ui/dom.js";
import { number } from "../ui/format.js";
import { card, tiles } from "../ui/parts.js";

/** Hidden until its `add` is given a round. A finished model's own figures replace those of the last round. */
export function growthView() {
  const [figures, chart, nodes, contests] = [h("div"), h("div"), nodeField(), h("ol.contests")];
  const note = "Each round, the functions compete for new places. A longer bar promised more gain for its size.";
  const contestsCard = card("Contests", note, contests);
  const element = h(
    ".chapter",
    { hidden: true },
    figures,
    h(
      ".pair",
      card("Loss", "Lower is better. Where rows are held out, they choose the size.", chart),
      card("Nodes", "The latest round's network. The final model may have another size.", nodes),
    ),
    contestsCard,
  );
  const rounds = [];
  let frame = null;

  function draw() {
    const { round, n_nodes, n_parameters, held_out_loss, train_loss, nodes: counts } = rounds.at(-1);
    const loss =
      held_out_loss == null
        ? ["Training loss", number(train_loss, 4)]
        : ["Held-out loss", number(held_out_loss, 4)];
    element.hidden = false;
    fill(
      figures,
      tiles(
        ["Round", number(round)],
        ["Hidden nodes", number(n_nodes)],
        ["Parameters", number(n_parameters)],
        loss,
      ),
    );
    fill(chart, lossChart(rounds));
    nodes.show(counts);
    contestsCard.hidden = !rounds.some((each) => each.contenders.length);
  }

  element.add = (round) => {
    // A fit that is taken over by another worker may repeat rounds.
    while (rounds.at(-1)?.round >= round.round) {
      rounds.pop();
      contests.firstChild.remove();
    }
    rounds.push(round);
    contests.prepend(contest(round));
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  };
  element.hideFigures = () => (figures.hidden = true);
  return element;
}
