// Files on their way in and out.
import { h } from "./dom.js";
import { percent } from "./format.js";
import { act, outlet } from "./waiting.js";

const KEEP_URL_MS = 60_000;

/** Takes a dropped or chosen file to `send(file, onProgress)`, and shows what that returns. */
export function dropZone(title, hint, send) {
  const [messages, status] = [outlet(), h("span.muted", hint)];
  const input = h("input", { type: "file", onchange: () => take(input.files) });
  const zone = h(
    "label.drop",
    {
      ondragover(event) {
        event.preventDefault();
        zone.classList.add("over");
      },
      ondragleave: () => zone.classList.remove("over"),
      ondrop(event) {
        event.preventDefault();
        zone.classList.remove("over");
        take(event.dataTransfer.files);
      },
    },
    input,
    h("strong", title),
    status,
  );

  function take([file, ...others]) {
    input.value = ""; // so that the same file can be chosen again
    if (!file) return;
    const onProgress = (share) => {
      status.textContent = share < 1 ? `Sending ${file.name}: ${percent(share, 0)}` : `Reading ${file.name}…`;
    };
    act(zone, messages, async () => {
      if (others.length) throw new Error("Drop one file at a time.");
      return send(file, onProgress).finally(() => (status.textContent = hint));
    });
  }

  return h(".stack", zone, messages);
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, KEEP_URL_MS, href);
}
