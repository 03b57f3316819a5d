// The bundled datasets, as cards.
import { examples } from "../catalogue.js";
import { address } from "../navigation.js";
import { h } from "../ui/dom.js";
import { words } from "../ui/format.js";

export async function exampleCards() {
  const link = ({ id, title }) =>
    h("a.card", { href: address("datasets", id) }, h("strong", words(id)), h("small", title));
  return h(".examples", (await examples()).map(link));
}
