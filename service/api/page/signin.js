// The owner's key, for the chat page and the review page. It is kept in this tab, and goes when the tab closes.

import { Client, explain } from "./client.js";
import { button, element } from "./dom.js";
import { Memory } from "./memory.js";

const kept = new Memory("sessionStorage", "key");

const REVOKED = "That key no longer works.";

/**
 * Calls `show({client, key, answer, signal, signOut})` to fill `place`, once `probe(client)` has an answer.
 * Asks for a key whenever the server wants another. `signOut` is null without a key, and aborts `signal`.
 */
export async function signIn(place, probe, show) {
  const open = (key, answer) => {
    const visit = new AbortController();
    const signOut = () => {
      visit.abort();
      shut();
    };
    const onRefused = () => {
      if (visit.signal.aborted) return;
      signOut();
      ask(probe, open, REVOKED);
    };
    kept.value = key;
    show({ client: new Client(key, onRefused), key, answer, signal: visit.signal, signOut: key && signOut });
  };
  const shut = () => {
    const reopen = button(".primary", () => ask(probe, open), "Sign in");
    kept.value = null;
    place.replaceChildren(element("div.gate", element("p", "This server needs a key."), reopen));
    reopen.focus();
  };

  const key = kept.value;
  try {
    open(key, await probe(new Client(key)));
  } catch (error) {
    if (error.status === 401 || (key && error.status === 403)) {
      shut();
      ask(probe, open, key && REVOKED);
    } else {
      place.replaceChildren(element("p.gate", { role: "alert" }, explain(error)));
    }
  }
}

function ask(probe, open, reason) {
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
      const key = input.value.trim();
      const answer = await probe(new Client(key));
      if (!dialog.open) return; // cancelled, or submitted twice
      dialog.close();
      open(key, answer);
    } catch (error) {
      fault.textContent = explain(error);
      input.select();
    }
  });
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
