// What has been said, what has not been sent, and what could be said next.

import { bookingCard, readBackCard, venueCard } from "./cards.js";
import { bubble, button, element, iconButton, reconcile } from "./dom.js";
import { contacts, linked } from "./links.js";

/** `actions` has `send`, `edit` and `download`, and `inspect` if there is a developer's panel. */
export function drawLog(log, conversation, actions) {
  const { turns, unsent, pending, server } = conversation;
  const isIdle = !unsent.some(({ isSending }) => isSending);
  const items = turns.flatMap((turn) =>
    turnItems(turn, isIdle && turn === turns.at(-1), conversation, actions),
  );
  if (server && turns.length + unsent.length === 0)
    items.push(suggestionItem(server.database.suggestions, actions));
  if (pending && isIdle) {
    const booking = conversation.booking(pending.reference);
    items.push([
      [pending, booking, Boolean(server)],
      () => readBackCard(pending, { booking, server, ...actions }),
    ]);
  }
  for (const message of unsent)
    items.push([[message.key, message.isSending], () => unsentMessage(message, actions)]);
  reconcile(log, items);
  for (const thumb of log.querySelectorAll(".thumb")) {
    thumb.ariaPressed = Boolean(turns[thumb.dataset.turn - 1].isUnhelpful);
  }
}

function turnItems(turn, isLastWord, conversation, actions) {
  const { turns, pending, server } = conversation;
  const bookings = turn.references.map((reference) => conversation.booking(reference)).filter(Boolean);
  const cards = bookings.length > 0 || turn.isReadBack ? [] : freshCards(turn, turns[turn.turn - 2]);
  // Once the conversation has moved on, "Number 2" and "Book it" mean something else.
  const choices = cards.map((card) => (isLastWord ? card.choice : !card.journey && card.name));
  const suggestions = (turn.suggestions ?? []).filter((text) => !choices.includes(text));
  const key = [turn.turn, turn.user, turn.text, Boolean(server)];
  return [
    [[turn.turn, turn.user], () => bubble("user", turn.user)],
    [key, () => answer(turn, conversation, actions)],
    cards.length > 0 && [[key, choices], () => venueCards(cards, choices, actions)],
    ...bookings.map((booking) => [[key, booking], () => bookingCard(booking, { server, ...actions })]),
    isLastWord && !pending && suggestionItem(suggestions, actions),
  ];
}

function answer(turn, conversation, { inspect }) {
  const facts = turn.cards?.flatMap((card) => card.facts) ?? [];
  const words = linked(turn.text, [...contacts(facts), conversation.server?.database.contact]);
  const rate = () => conversation.rate(turn.turn, thumb.ariaPressed !== "true");
  const thumb = iconButton(".plain.thumb", rate, "thumbDown", "This did not help");
  thumb.dataset.turn = turn.turn;
  const details = inspect && turn.source && iconButton(".plain", () => inspect(turn), "code", "Inspect");
  return element("div.answer", bubble("agent", ...words), element("div.tools", thumb, details));
}

/** A follow-up about the venue just shown does not show it again. */
function freshCards({ cards = [] }, previous) {
  const rows = (each = []) => JSON.stringify(each.map(({ name, facts, journey }) => [name, facts, journey]));
  return cards.length === 1 && rows(cards) === rows(previous?.cards) ? [] : cards;
}

function venueCards(cards, choices, { send }) {
  const isListed = cards.length > 1;
  return element(
    "div.cards",
    ...cards.map((card, n) => venueCard(card, { choice: choices[n], isListed, send })),
  );
}

function suggestionItem(texts, { send }) {
  const group = { role: "group", "aria-label": "Suggestions" };
  const build = () =>
    element("div.suggestions", group, ...texts.map((text) => button(".outline", () => send(text), text)));
  return texts.length > 0 && [texts, build];
}

function unsentMessage(message, { send, edit }) {
  if (message.isSending) return element("div.sending", bubble("user", message.text));
  return element(
    "div.unsent",
    bubble("user", message.text),
    element(
      "div.actions",
      element("span", "Not answered"),
      button("", () => send(message.text), "Retry"),
      button("", () => edit(message), "Edit"),
    ),
  );
}
