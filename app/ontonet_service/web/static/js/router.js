// Shows the page of the address `#/section/id`. A page is `async ({ id, signal }) => elements`.
import { signInPage } from "./pages/sign-in.js";
import { fill, h } from "./ui/dom.js";
import { emptyState } from "./ui/parts.js";

const main = document.querySelector("main");

export function startRouter(pages, identify) {
  let visit = null;
  let identified = false;

  async function show() {
    const isFirst = !visit;
    visit?.abort();
    const { signal } = (visit = new AbortController());
    const [section = "", id] = location.hash.split("/").slice(1).filter(Boolean);
    main.ariaBusy = "true";
    const view = await open(pages.get(id ? `${section}/` : section), id, signal).catch(failure);
    if (signal.aborted) return;
    fill(main, view);
    main.ariaBusy = null;
    announce(section, isFirst);
  }

  async function open(page, id, signal) {
    if (!identified) await identify();
    identified = true;
    if (!page) throw Object.assign(new Error("No page has this address."), { status: 404 });
    return page({ id: id && decodeURIComponent(id), signal });
  }

  function failure(error) {
    if (error.status === 401) {
      identified = false;
      return signInPage(show);
    }
    const isMissing = error.status === 404;
    const way = isMissing
      ? h("a.button", { href: "#/" }, "Go to the start")
      : h("button", { onclick: show }, "Try again");
    return emptyState(h("h1", isMissing ? "Not found" : "This page could not be shown"), error.message, way);
  }

  addEventListener("hashchange", show);
  addEventListener("pagestale", show);
  show();
}

// Does what a real navigation would: the title, the scroll position and the keyboard's focus.
function announce(section, isFirst) {
  const heading = main.querySelector("h1");
  document.title = section ? `${heading.textContent} · Ontonet` : "Ontonet";
  for (const link of document.querySelectorAll(".bar nav a")) {
    link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  }
  scrollTo(0, 0);
  heading.tabIndex = -1;
  (main.querySelector("[autofocus]") ?? (isFirst ? null : heading))?.focus({ preventScroll: true });
}
