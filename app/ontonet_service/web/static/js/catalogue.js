// What never changes while a server runs, fetched once.
import { get } from "./api.js";
import { learnFamilies } from "./ui/families.js";

function once(load) {
  let loaded;
  return async () => (loaded ??= await load());
}

export const examples = once(async () => (await get("examples")).items);

export const functions = once(async () => {
  const { items } = await get("functions");
  learnFamilies(items.map(({ name, family }) => [name, family]));
  return items;
});

/** The schemas of the API, so that forms offer exactly the options that the server takes. */
export const schemas = once(async () => (await get("../../openapi.json")).components.schemas);
