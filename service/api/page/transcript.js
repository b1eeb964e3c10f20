// One chat as the browser holds it, and pure steps from one such value to the next.

const DETAILED_TURNS = 50; // older ones keep their words, and lose their cards

/** `awaited` is a message's key, for as long as the server may hold a turn of it that is not among `turns`. */
export function newChat() {
  return { session: randomId(), turns: [], pending: null, unsent: [], awaited: null };
}

export function hasBegun({ turns, unsent, awaited }) {
  return Boolean(turns.length || unsent.length || awaited);
}

/** With `message` last among the unsent. */
export function queued(chat, message) {
  return { ...chat, unsent: [...without(chat, message).unsent, message] };
}

export function without(chat, { key }) {
  return { ...chat, unsent: chat.unsent.filter((message) => message.key !== key) };
}

/** Notes the turn that a message first followed, by which it can be found in the server's transcript. */
export function tried(chat, { key }) {
  const noted = (message) => (message.key === key ? { after: chat.turns.length, ...message } : message);
  return { ...chat, unsent: chat.unsent.map(noted), awaited: key };
}

export function answered(chat, message, turn, pending) {
  return { ...without(chat, message), turns: [...chat.turns, turn], pending, awaited: null };
}

export function rated(chat, number, isUnhelpful) {
  return {
    ...chat,
    turns: chat.turns.map((turn) => (turn.turn === number ? { ...turn, isUnhelpful } : turn)),
  };
}

/** False if the session has expired, whether or not it has been begun again. */
export function continues(chat, stored) {
  return chat.turns.every((turn, place) => turn.user === stored.turns[place]?.user);
}

/** Takes the server's word for what was said. It keeps only the words, so the rest comes from `known` turns. */
export function caughtUp(chat, stored, known) {
  const details = new Map(known.map((turn) => [turn.turn, turn]));
  const references = stored.bookings.map(({ reference }) => reference);
  const detailed = (turn) => {
    const isReadBack = stored.pending && turn.turn === stored.turns.length;
    const quoted = isReadBack ? [] : references.filter((reference) => turn.text.includes(reference));
    return { references: quoted, ...details.get(turn.turn), ...turn };
  };
  const hasArrived = ({ text, after }) =>
    stored.turns.some(({ turn, user }) => turn > after && user === text);
  return {
    ...chat,
    turns: stored.turns.map(detailed),
    pending: stored.pending,
    unsent: chat.unsent.filter((message) => !hasArrived(message)),
    awaited: null,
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
