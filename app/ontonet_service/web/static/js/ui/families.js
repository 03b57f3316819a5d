// One colour for each family of transfer functions, wherever a function appears.
import { h } from "./dom.js";

const families = new Map();

export function learnFamilies(pairs) {
  for (const [name, family] of pairs) families.set(name, family);
}

export const familyColour = (family) => `var(--${family}, var(--pair))`;
export const functionColour = (name) => familyColour(families.get(name) ?? "pair");
export const classColour = (position) => `var(--class-${position % 10})`;

/** Text behind a coloured dot. */
export const swatch = (colour, ...text) => h("span.swatch", { style: { "--colour": colour } }, text);
export const functionName = (name, ...more) => swatch(functionColour(name), name, more);
