// Builds elements. A string is always a text node: nothing in this app parses markup.

function build(element, classes, [first, ...rest]) {
  const hasProperties = first?.constructor === Object;
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(hasProperties ? first : {})) {
    if (name.startsWith("on")) element[name] = value;
    else if (name === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (name === "class") value && element.classList.add(value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, hasProperties ? rest : [first, rest]);
}

/** `h("a.button", { href }, "Open")`. The attributes are optional, and children may be nested lists. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

/** Calls `draw(width)` once the element is shown, and whenever it is resized. */
export function onWidth(element, draw) {
  new ResizeObserver(([{ contentRect }]) => contentRect.width && draw(contentRect.width)).observe(element);
  return element;
}

/** Replaces an element's children, leaving out null and false. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}
