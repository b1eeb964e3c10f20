// One chat as the browser holds it, and pure steps from one such value to the next.
//
// An unsent message and a piece of news each belong to the turn that they came `after`. The server takes a
// message only while that turn is the last, so one that is late can never answer a later question.

const DETAILED_TURNS = 50; // older ones keep their words, and lose their cards

export function newChat(session = randomId()) {
  return { session, turns: [], pending: [], unsent: [], news: [] };
}

/** A chat that release 0.2.0 stored has no news and one `pending`, and only its tried messages have `after`. */
export function restored({ session, turns, pending, unsent, news = [] }) {
  const placed = (message) => ({ after: turns.length, isTried: "after" in message, ...message });
  return { session, turns, pending: [pending ?? []].flat(), unsent: unsent.map(placed), news };
}

export function canSend(chat, { after, isHeld }) {
  return after === chat.turns.length && !isHeld;
}

export function queued(chat, message) {
  const placed = { ...message, key: randomId(), after: chat.turns.length, isTried: false };
  return { ...chat, unsent: [...chat.unsent, placed] };
}

export function without(chat, { key }) {
  return { ...chat, unsent: chat.unsent.filter((message) => message.key !== key) };
}

/** The messages for which `isMeant` holds take on `changes`. */
export function marked(chat, isMeant, changes) {
  const mark = (message, place) => (isMeant(message, place) ? { ...message, ...changes } : message);
  return { ...chat, unsent: chat.unsent.map(mark) };
}

/** Messages that were written behind this one follow it. Those before it stay with their turn. */
export function answered(chat, message, turn, pending) {
  const own = chat.unsent.findIndex(({ key }) => key === message.key);
  const follows = (other, place) => place > own && other.after === message.after;
  return {
    ...without(marked(chat, follows, { after: turn.turn }), message),
    turns: chat.turns.toSpliced(turn.turn - 1, 1, turn),
    pending: turn.turn < chat.turns.length ? chat.pending : pending,
  };
}

export function rated(chat, number, isUnhelpful) {
  return {
    ...chat,
    turns: chat.turns.map((turn) => (turn.turn === number ? { ...turn, isUnhelpful } : turn)),
  };
}

export function withNews(chat, news) {
  return { ...chat, news: [...chat.news, ...news.map((each) => ({ ...each, after: chat.turns.length }))] };
}

/** False if the session has expired, whether or not it has been begun again. */
export function continues(chat, stored) {
  return chat.turns.every((turn, place) => turn.user === stored.turns[place]?.user);
}

export function expired(chat) {
  const moved = (message) => ({ ...message, after: 0, isTried: false, isHeld: !canSend(chat, message) });
  return { ...newChat(chat.session), unsent: chat.unsent.map(moved) };
}

/** The message that the server took, although its answer never came. */
export function arrived(chat, stored) {
  const hasArrived = ({ isTried, after, text }) => isTried && stored.turns[after]?.user === text;
  return chat.unsent.find((message) => message.after === chat.turns.length && hasArrived(message));
}

/** The server's turns after the first `seen`. It keeps only their words, which quote their bookings. */
export function unseenTurns(stored, seen) {
  const references = stored.bookings.map(({ reference }) => reference);
  return stored.turns.slice(seen).map((turn) => {
    const isReadBack = stored.pending_actions.length > 0 && turn.turn === stored.turns.length;
    return { ...turn, references: isReadBack ? [] : references.filter((each) => turn.text.includes(each)) };
  });
}

/**
 * Takes in the turns that were missed. A message on its way follows them. If they told of a booking or read one
 * back, it is held: its writer has not seen them, and it could book again or pass for a yes.
 */
export function caughtUp(chat, stored, unseen, isSending) {
  if (unseen.length === 0) return { ...chat, pending: stored.pending_actions };
  const lost = arrived(chat, stored);
  const isBehind = (place) => lost && place > chat.unsent.indexOf(lost);
  const follows = (message, place) => canSend(chat, message) && (isSending(message) || isBehind(place));
  const isHeld = stored.pending_actions.length > 0 || unseen.some(({ references }) => references.length > 0);
  return {
    ...without(marked(chat, follows, { after: stored.turns.length, isHeld }), lost ?? {}),
    turns: [...chat.turns, ...unseen],
    pending: stored.pending_actions,
  };
}

/** Small enough to store. */
export function abridged(chat) {
  const brief = ({ turn, user, text, references, isUnhelpful }) => ({
    turn,
    user,
    text,
    references,
    isUnhelpful,
  });
  const [older, latest] = [chat.turns.slice(0, -DETAILED_TURNS), chat.turns.slice(-DETAILED_TURNS)];
  return { ...chat, turns: [...older.map(brief), ...latest] };
}

// crypto.randomUUID is missing on plain HTTP, which is how a phone reaches a laptop.
export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
