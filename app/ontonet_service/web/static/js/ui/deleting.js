// A Delete button that asks first.
import { path, request } from "../api.js";
import { go } from "../navigation.js";
import { h } from "./dom.js";
import { actionButton, outlet } from "./waiting.js";

export function deleteButton(noun, id, consequence) {
  function ask() {
    const messages = outlet();
    const remove = async () => {
      await request("DELETE", path`${noun}s/${id}`);
      dialog.close();
      go(`${noun}s`);
    };
    const dialog = h(
      "dialog",
      { "aria-label": `Delete this ${noun}?`, onclose: () => dialog.remove() },
      h("h2", `Delete this ${noun}?`),
      h("p.muted", `${consequence} This cannot be undone.`),
      messages,
      h(
        ".actions",
        h("button", { onclick: () => dialog.close() }, "Keep it"),
        actionButton("button.danger", `Delete ${noun}`, messages, remove),
      ),
    );
    document.querySelector("main").append(dialog);
    dialog.showModal();
  }

  return h("button.quiet", { onclick: ask }, "Delete");
}
