// The chat page: the chat, beside a panel for developers.

import { Chat } from "./chat.js";
import { Conversation } from "./conversation.js";
import { button, element } from "./dom.js";
import { insight } from "./insight.js";
import { Memory } from "./memory.js";
import { scopeOf } from "./saved.js";
import { signIn } from "./signin.js";

const main = document.querySelector("main");
const chosenModel = new Memory("localStorage", "model");
const lastScope = new Memory("localStorage", "scope");

signIn(main, (client) => client.models(), show);

function show({ client, key, answer, signal, signOut }) {
  const scope = scopeOf(key);
  const conversation = new Conversation(client, scope, signal);
  conversation.server = answer;
  if (lastScope.value && lastScope.value !== scope && conversation.isBlank) {
    conversation.notice = "The last conversation here was held with another key, and is kept for that key.";
  }

  const details = element("div.insight");
  const panel = element(
    "section.panel",
    { "aria-label": "Developer's panel", tabindex: "0" },
    element("div.actions", modelChooser(conversation), signOut && button("", signOut, "Sign out")),
    details,
    element(
      "p.colophon",
      link("owner.html", "Bookings"),
      " · ",
      link("review.html", "Review"),
      " · ",
      link("docs", "API reference"),
    ),
  );
  const inspect = (turn) => {
    details.replaceChildren(...insight(turn));
    panel.scrollIntoView();
  };
  let latest = null;
  const follow = () => {
    if (!conversation.isBlank) lastScope.value = scope;
    const turn = conversation.turns.at(-1);
    if (turn !== latest) details.replaceChildren(...insight(turn));
    latest = turn;
  };
  conversation.addEventListener("change", follow);
  follow();

  const chat = new Chat(conversation, { before: element("img", { src: "page/icon.svg", alt: "" }), inspect });
  main.replaceChildren(element("h1.unseen", "Concierge"), chat.node, panel);
  chat.showEnd();
  chat.focus();
  conversation.refresh();
}

function modelChooser(conversation) {
  const { models, default: usual } = conversation.server;
  const names = [...new Set([...models.map(({ name }) => name), usual])];
  const select = element("select", { "aria-label": "Model" }, ...names.map((name) => new Option(name)));
  select.value = conversation.model = names.includes(chosenModel.value) ? chosenModel.value : usual;
  select.addEventListener("change", () => (chosenModel.value = conversation.model = select.value));
  return select;
}

function link(href, text) {
  return element("a", { href }, text);
}
