// Jobs and models know their dataset only by its id.
import { get } from "../api.js";
import { examples } from "../catalogue.js";
import { address } from "../navigation.js";
import { h } from "../ui/dom.js";

/** A function from an id to a link with the dataset's name. */
export async function datasetLinks() {
  const [bundled, { items, next_cursor }] = await Promise.all([examples(), get("datasets", { limit: 1000 })]);
  const names = new Map([...bundled.map(({ id }) => [id, id]), ...items.map(({ id, name }) => [id, name])]);
  return (id) => {
    if (!names.has(id) && !next_cursor) return h("span.muted", "A deleted dataset");
    return h("a", { href: address("datasets", id) }, names.get(id) ?? "An older dataset");
  };
}
