// Labelled form controls.
import { h } from "./dom.js";

let nFields = 0;

export function field(label, control, hint) {
  const id = `field-${++nFields}`;
  control.id = id;
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  return h(
    ".field",
    h("label", { for: id, title: label }, label),
    control,
    hint && h("small", { id: `${id}-hint` }, hint),
  );
}

/** Each choice is a value, or [value, text]. */
export function select(choices, chosen, attributes = {}) {
  const option = ([value, text = value]) => h("option", { value, selected: value === chosen }, text);
  return h(
    "select",
    attributes,
    choices.map((choice) => option([choice].flat())),
  );
}

/** A checkbox or radio button that looks like a chip. */
export const chip = (attributes, ...text) =>
  h("label.chip", h("input", { type: "checkbox", ...attributes }), text);

export const group = (legend, ...content) => h("fieldset", h("legend", legend), content);

export const ticked = (element) => [...element.querySelectorAll(":checked")].map((input) => input.value);

export function form(selector, onSubmit, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  // A browser cannot point at an invalid control while it is folded away.
  const element = h(selector, { onsubmit }, content);
  element.addEventListener(
    "invalid",
    (event) => event.target.closest("details")?.setAttribute("open", ""),
    true,
  );
  return element;
}
