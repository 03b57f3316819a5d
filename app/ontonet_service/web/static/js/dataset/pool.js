// Chips to choose transfer functions, family by family.
import { h } from "../ui/dom.js";
import { familyColour, swatch } from "../ui/families.js";
import { chip } from "../ui/fields.js";
import { words } from "../ui/format.js";

export function functionChips(functions) {
  const family = ([name, members]) =>
    h(
      ".chips",
      { role: "group", "aria-label": name, style: { "--colour": familyColour(name) } },
      swatch(familyColour(name), words(name)),
      h(
        "div",
        members.map((member) => chip({ value: member.name }, member.name)),
      ),
    );
  return h(".pool", [...Map.groupBy(functions, (each) => each.family)].map(family));
}
