// Work that takes a while: it shows that it is busy, and shows its failure where it happened.
import { fill, h } from "./dom.js";
import { notice } from "./parts.js";

function failure(error) {
  if (error.status === 401) dispatchEvent(new Event("pagestale")); // leads to the sign-in page
  return notice("bad", error.message);
}

/** A place for what `load` gives. Of the `update`s that arrive during a load, only the last is run. */
export function slot(load, selector = ".slot") {
  const element = h(selector);
  let [isLoading, isStale] = [false, false];
  element.update = async () => {
    isStale = true;
    if (isLoading) return;
    [isLoading, element.ariaBusy] = [true, "true"];
    while (isStale) {
      isStale = false;
      fill(element, await load().catch(failure));
    }
    [isLoading, element.ariaBusy] = [false, null];
  };
  return element;
}

export function loaded(load, selector) {
  const element = slot(load, selector);
  element.update();
  return element;
}

/** A slot that loads once it comes near the window. */
export function lazy(load, selector) {
  const element = slot(load, selector);
  const watcher = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      element.update();
    },
    { rootMargin: "300px" },
  );
  watcher.observe(element);
  return element;
}

/** Runs `work` for a control, once at a time. `outlet` shows what it returns, or its failure. */
export async function act(control, outlet, work) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  fill(outlet);
  fill(outlet, await work().catch(failure));
  control.ariaBusy = null;
  if (outlet.querySelector(".bad")) outlet.scrollIntoView({ block: "nearest" });
}

export const outlet = () => h(".outlet", { "aria-live": "polite" });

export function actionButton(selector, label, messages, work) {
  const button = h(selector, { type: "button", onclick: () => act(button, messages, work) }, label);
  return button;
}
