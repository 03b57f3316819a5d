// The pieces that pages are made of.
import { h } from "./dom.js";
import { count, words } from "./format.js";

const SHOWN_WARNINGS = 3;

export function pageHead({ kind, title, facts = [], actions = [] }) {
  const details = facts.filter(Boolean).map((fact) => h("li", fact));
  const titles = h(
    "div",
    kind && h("p.kind", kind),
    h("h1", title),
    details.length > 0 && h("ul.facts", details),
  );
  return h("header.page-head", titles, h(".actions", actions));
}

export const card = (title, note, ...content) =>
  h(
    "section.card",
    { "aria-label": title },
    h("header", h("h2", title), note && h("p.muted", note)),
    content,
  );

/** Headline figures, each as [label, value, note]. */
export function tiles(...figures) {
  const tile = ([label, value, note]) => h("div", h("dt", label), h("dd", value), note && h("dd.note", note));
  return h("dl.tiles", figures.map(tile));
}

export const emptyState = (title, text, action) =>
  h(".empty", title instanceof Node ? title : h("h2", title), h("p.muted", text), action);

export const notice = (tone, ...content) =>
  h(`.notice.${tone}`, { role: tone === "bad" ? "alert" : null }, content);

export function warnings(messages) {
  if (!messages.length) return null;
  const list = (items) =>
    h(
      "ul",
      items.map((item) => h("li", item)),
    );
  const rest = messages.slice(SHOWN_WARNINGS);
  const more = rest.length > 0 && h("details", h("summary", count(rest.length, "more note")), list(rest));
  return notice("warn", list(messages.slice(0, SHOWN_WARNINGS)), more);
}

export const stateBadge = (state) => h(`span.badge.${state}`, words(state));

/** A fold whose content is built when it is first opened. */
export function fold(title, build) {
  const details = h("details.fold", h("summary", title));
  details.addEventListener("toggle", () => details.append(build()), { once: true });
  return details;
}
