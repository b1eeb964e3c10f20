// The owner's key, for all the server's own pages. It is kept in this tab, and goes when the tab closes.
//
// A key counts only for the visit in which it was entered. All tabs share the visit, so to end it signs out of
// each, also of one that is asleep or in the back/forward cache.

import { Client, explain } from "./client.js";
import { button, element } from "./dom.js";
import { Memory } from "./memory.js";
import { wipeConversations, wipeDrafts } from "./saved.js";
import { randomId } from "./transcript.js";

const kept = new Memory("sessionStorage", "key");
const visit = new Memory("localStorage", "visit");

const REVOKED = "That key no longer works.";

/**
 * Calls `show({client, key, answer, signal, signOut})` to fill `place`, once `probe(client)` has an answer.
 * Asks for a key whenever the server wants another. `signOut` is null without a key. `signal` is aborted once
 * the key no longer counts.
 */
export async function signIn(place, probe, show) {
  const shut = () => {
    const reopen = button(".primary", () => ask(probe, enter), "Sign in");
    kept.value = null;
    place.replaceChildren(element("div.gate", element("p", "This server needs a key."), reopen));
    reopen.focus();
  };
  const enter = (key, answer) => {
    kept.value = { key, visit: (visit.value ??= randomId()) };
    open(key, answer);
  };
  const open = (key, answer) => {
    const access = new AbortController();
    const { signal } = access;
    const signOut = () => {
      access.abort();
      visit.value = null;
      keyOfVisit();
      shut();
    };
    const onRefused = () => {
      if (signal.aborted) return;
      access.abort();
      shut();
      ask(probe, enter, REVOKED);
    };
    visit.watch(() => {
      if (keyOfVisit() === key) return;
      access.abort();
      place.replaceChildren();
      signIn(place, probe, show);
    }, signal);
    show({ client: new Client(key, onRefused), key, answer, signal, signOut: key && signOut });
  };

  const key = keyOfVisit();
  try {
    const answer = await probe(new Client(key));
    if (keyOfVisit() === key) open(key, answer);
    else signIn(place, probe, show);
  } catch (error) {
    if (error.status === 401 || (key && error.status === 403)) {
      shut();
      ask(probe, enter, key && REVOKED);
    } else {
      place.replaceChildren(element("p.gate", { role: "alert" }, explain(error)));
    }
  }
}

/** If this tab's key is of a visit that has ended, it goes, with all that was said under it. */
function keyOfVisit() {
  if (kept.value && kept.value.visit !== visit.value) {
    kept.value = null;
    wipeDrafts();
    if (!visit.value) wipeConversations(); // or else they are the next visit's
  }
  return kept.value?.key ?? null;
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
