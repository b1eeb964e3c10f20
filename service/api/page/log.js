// What has been said, what has not been sent, what has happened meanwhile, and what could be said next.

import { bookingCard, readBackCard, venueCard } from "./cards.js";
import { bubble, button, element, iconButton, reconcile } from "./dom.js";
import { contacts, linked } from "./links.js";

/** `actions` has `send`, `retry`, `edit`, `discard` and `download`, and `inspect` if there is a panel. */
export function drawLog(log, conversation, actions) {
  const { turns, unsent, pending, server } = conversation;
  const isIdle = !unsent.some(({ isSending }) => isSending);
  const unsentAfter = (number) =>
    unsent.filter(({ after }) => after === number).map((message) => unsentItem(message, actions));
  const items = newsItems(0, conversation, actions);
  for (const turn of turns) {
    items.push(...unsentAfter(turn.turn - 1));
    items.push(...turnItems(turn, isIdle && turn === turns.at(-1), conversation, actions));
  }
  if (server && turns.length + unsent.length === 0)
    items.push(suggestionItem(server.database.suggestions, actions));
  if (pending.length > 0 && isIdle) {
    const bookings = pending.map(({ reference }) => conversation.booking(reference));
    items.push([
      [pending, bookings, Boolean(server)],
      () => readBackCard(pending, { bookings, server, ...actions }),
    ]);
  }
  reconcile(log, [...items, ...unsentAfter(turns.length)]);
  for (const thumb of log.querySelectorAll(".thumb")) {
    thumb.ariaPressed = Boolean(turns[thumb.dataset.turn - 1].isUnhelpful);
  }
}

function turnItems(turn, isLastWord, conversation, actions) {
  const { turns, pending, server } = conversation;
  const cards = freshCards(turn, turns[turn.turn - 2]);
  // A journey is chosen by a message such as "Number 2", which means something else once the talk has moved on.
  const isOffered = cards.map(({ id, choice }) =>
    Boolean(id ? choice || cards.length > 1 : choice && isLastWord),
  );
  const suggestions = (turn.suggestions ?? []).filter((text) => !cards.some(({ choice }) => choice === text));
  const key = [turn.turn, turn.user, turn.text, Boolean(server)];
  return [
    [[turn.turn, turn.user], () => bubble("user", turn.user)],
    [key, () => answer(turn, conversation, actions)],
    ...turn.references.map((reference) => bookingItem(key, reference, conversation, actions)),
    cards.length > 0 && [[key, isOffered], () => venueCards(cards, isOffered, actions)],
    ...newsItems(turn.turn, conversation, actions),
    isLastWord && pending.length === 0 && suggestionItem(suggestions, actions),
  ];
}

function newsItems(number, conversation, actions) {
  return conversation.news.flatMap(({ after, reference, text }, place) => {
    if (after !== number) return [];
    const key = ["news", place, text];
    return [
      [key, () => element("div.news", { tabindex: "-1" }, bubble("agent", text))],
      bookingItem(key, reference, conversation, actions),
    ];
  });
}

function bookingItem(key, reference, conversation, actions) {
  const [booking, server] = [conversation.booking(reference), conversation.server];
  return booking && [[key, booking, Boolean(server)], () => bookingCard(booking, { server, ...actions })];
}

function answer(turn, conversation, { inspect }) {
  const facts = turn.cards?.flatMap((card) => card.facts) ?? [];
  const words = linked(turn.text, [...contacts(facts), conversation.server?.database.contact]);
  const rate = () => conversation.rate(turn.turn, thumb.ariaPressed !== "true");
  const thumb = iconButton(".plain.thumb", rate, "thumbDown", "This did not help");
  thumb.dataset.turn = turn.turn;
  const details = inspect && turn.source && iconButton(".plain", () => inspect(turn), "code", "Inspect");
  const tools = element("div.tools", thumb, details);
  return element("div.answer", { tabindex: "-1" }, bubble("agent", ...words), tools);
}

/** A venue is not shown beside its booking or its read-back, nor again in a follow-up about it. */
function freshCards({ cards = [], booked = [] }, previous) {
  const rows = (each = []) => JSON.stringify(each.map(({ name, facts, journey }) => [name, facts, journey]));
  if (cards.length === 1 && rows(cards) === rows(previous?.cards)) return [];
  return cards.filter(({ name }) => !booked.some((other) => isSameName(name, other)));
}

function isSameName(one, other) {
  return one.localeCompare(other, "en", { sensitivity: "base", ignorePunctuation: true }) === 0;
}

function venueCards(cards, isOffered, { send }) {
  const isListed = cards.length > 1;
  return element(
    "div.cards",
    ...cards.map((card, n) => venueCard(card, { isOffered: isOffered[n], isListed, send })),
  );
}

function suggestionItem(texts, { send }) {
  const group = { role: "group", "aria-label": "Suggestions" };
  const build = () =>
    element("div.suggestions", group, ...texts.map((text) => button(".outline", () => send(text), text)));
  return texts.length > 0 && [texts, build];
}

function unsentItem(message, actions) {
  return [[message.key, message.isSending, message.canRetry], () => unsentMessage(message, actions)];
}

function unsentMessage(message, { retry, edit, discard }) {
  const [attributes, words] = [{ tabindex: "-1" }, bubble("user", message.text)];
  if (message.isSending) return element("div.sending", attributes, words);
  return element(
    "div.unsent",
    attributes,
    words,
    element(
      "div.actions",
      element("span", message.canRetry ? "Not answered" : "Not sent"),
      message.canRetry && button("", () => retry(message), "Retry"),
      button("", () => edit(message), "Edit"),
      button("", () => discard(message), "Discard"),
    ),
  );
}
