// Signing in and out. The key is traded for a cookie that scripts cannot read, and is kept nowhere.
import { get, request } from "../api.js";
import { refresh } from "../navigation.js";
import { fill, h } from "../ui/dom.js";
import { field, form } from "../ui/fields.js";
import { act, outlet } from "../ui/waiting.js";

const account = document.getElementById("account");

/** Shows whose key is in use, while keys are on. It throws if nobody is signed in. */
export async function showAccount() {
  const { key } = await get("session");
  const signOut = () => request("DELETE", "session").then(() => location.reload(), refresh);
  fill(account, key && [h("span.muted", key), h("button.quiet", { onclick: signOut }, "Sign out")]);
}

export function signInPage(onSignedIn) {
  const key = h("input", {
    type: "password",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
  });
  const [button, messages] = [h("button.primary", "Sign in"), outlet()];

  async function signIn() {
    const secret = key.value.trim();
    if (/[^ -~]/.test(secret)) throw new Error("A key has only plain letters, digits and signs.");
    const options = { headers: { Authorization: `Bearer ${secret}` } };
    const caller = await request("GET", "session", options).catch((error) => {
      throw error.status === 401 ? new Error("That key is unknown or revoked.") : error;
    });
    if ((await caller.json()).predict_only)
      throw new Error("That key may only predict. This app needs a full key.");
    await request("POST", "session", options);
    onSignedIn();
  }

  fill(account);
  return form(
    "form.card.sign-in",
    () => act(button, messages, signIn),
    h("h1", "Sign in"),
    h(
      "p.muted",
      "This server needs a key. Whoever runs it can make one with ",
      h("code", "ontonet keys create NAME"),
      ".",
    ),
    field("Key", key),
    messages,
    button,
  );
}
