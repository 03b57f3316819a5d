// Every transfer function's contours, family by family.
import { functions } from "../catalogue.js";
import { thumbnail } from "../gallery/surface.js";
import { h } from "../ui/dom.js";
import { familyColour, swatch } from "../ui/families.js";
import { words } from "../ui/format.js";
import { pageHead } from "../ui/parts.js";

export async function galleryPage() {
  const catalogue = await functions();
  const family = ([name, members]) =>
    h(
      "section.family",
      h("h2", swatch(familyColour(name), words(name))),
      h(
        ".thumbnails",
        members.map((member) => thumbnail(member.name)),
      ),
    );
  const lead = `The ${catalogue.length} shapes that a node can take, each drawn over two inputs. Open one to move its parameters.`;
  return [
    pageHead({ title: "Transfer functions", facts: [lead] }),
    h(".families", [...Map.groupBy(catalogue, (each) => each.family)].map(family)),
  ];
}
