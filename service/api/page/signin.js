// The owner's key, for the chat page and the review page. It is kept in this tab, and goes when the tab closes.

import { Client, explain } from "./client.js";
import { button, element } from "./dom.js";
import { Memory } from "./memory.js";

const kept = new Memory("sessionStorage", "key");

/**
 * Fills `place` with `show({client, key, answer, signal, signOut})` once `probe(client)` has an answer, and asks for
 * a key whenever the server wants another. `signOut` is null without a key, and aborts `signal`.
 */
export async function signIn(place, probe, show) {
  const attempt = async (key) => {
    const visit = new AbortController();
    let isShown = false;
    const signOut = (reason) => {
      visit.abort();
      kept.value = null;
      place.replaceChildren(gate(attempt));
      if (reason) ask(attempt, reason);
      else place.querySelector("button").focus();
    };
    const client = new Client(
      key,
      () => isShown && !visit.signal.aborted && signOut("That key no longer works."),
    );
    const answer = await probe(client);
    kept.value = key;
    isShown = true;
    return () => show({ client, key, answer, signal: visit.signal, signOut: key && (() => signOut()) });
  };
  try {
    (await attempt(kept.value))();
  } catch (error) {
    const needsKey = error.status === 401 || (error.status === 403 && kept.value);
    if (!needsKey) return place.replaceChildren(element("p.gate", { role: "alert" }, explain(error)));
    place.replaceChildren(gate(attempt));
    ask(attempt, kept.value && "That key no longer works.");
  }
}

function gate(attempt) {
  return element(
    "div.gate",
    element("p", "This server needs a key."),
    button(".primary", () => ask(attempt), "Sign in"),
  );
}

function ask(attempt, reason) {
  const input = element("input", {
    type: "password",
    "aria-label": "API key",
    autocomplete: "off",
    required: "",
    pattern: String.raw`\s*[!-~]+\s*`,
    title: "Letters, digits and punctuation, with no spaces",
  });
  const fault = element("p.notice", { role: "alert" }, reason);
  const form = element(
    "form",
    element("h2", "Enter your API key"),
    element("p.aside", "It is kept in this tab until you close it or sign out."),
    input,
    fault,
    element(
      "div.actions",
      element("button.primary", "Continue"),
      button("", () => dialog.close(), "Cancel"),
    ),
  );
  const dialog = element("dialog", { "aria-label": "Enter your API key" }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      const show = await attempt(input.value.trim());
      dialog.close();
      show();
    } catch (error) {
      fault.textContent = explain(error);
      input.select();
    }
  });
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
