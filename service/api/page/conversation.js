// One browser's conversation and bookings, kept in step with the server and between tabs. It draws nothing.
//
// A message is stored, with its session and its idempotency key, before it is sent. So whichever of the request,
// the answer or the page is lost, the message is neither dropped nor counted twice.

import { explain, RequestError } from "./client.js";
import { Memory } from "./memory.js";

const DETAILED_TURNS = 50; // older ones keep their words, and lose their cards
const ERASABLE_SESSIONS = 20;
const RECHECK_MS = 10_000;

const EXPIRED = "The earlier conversation has expired, so this is a new one.";
const OVERTAKEN = "An earlier answer has just arrived. Please read it before you send this.";

/** Fires "change" whenever there is something new to draw, and "reply" with each answer to this tab. */
export class Conversation extends EventTarget {
  /** The answer of `GET /models`, once there is one. */
  server = null;
  notice = "";
  model;

  #client;
  #memory;
  #state;
  #sending = new Set(); // the keys of the messages that this tab has on their way
  #queue = Promise.resolve();

  /** Conversations of one `scope` are one conversation. `signal` ends its listening. */
  constructor(client, scope, signal) {
    super();
    this.#client = client;
    this.#memory = new Memory("localStorage", `conversation.${scope}`);
    this.#load();
    this.#memory.watch(() => this.#load(), signal);

    const recheck = () => document.hidden || this.#enqueue(() => this.#readBookings(), { isQuiet: true });
    const timer = setInterval(() => this.bookings.some(isUnsettled) && recheck(), RECHECK_MS);
    signal?.addEventListener("abort", () => clearInterval(timer));
    document.addEventListener("visibilitychange", () => this.bookings.length > 0 && recheck(), { signal });
  }

  get turns() {
    return this.#state.chat.turns;
  }

  /** The read-back that awaits a yes. */
  get pending() {
    return this.#state.chat.pending;
  }

  get unsent() {
    return this.#state.chat.unsent.map((message) => ({
      ...message,
      isSending: this.#sending.has(message.key),
    }));
  }

  get bookings() {
    return Object.values(this.#state.bookings).filter(Boolean);
  }

  get hasPrevious() {
    return this.#state.previous !== null;
  }

  get isBlank() {
    return this.#state.sessions.length === 0;
  }

  booking(reference) {
    return this.#state.bookings[reference];
  }

  /** Brings everything up to date. */
  refresh() {
    return this.#enqueue(async () => {
      await this.#connect();
      if (this.isBlank) return;
      if (hasBegun(this.#state.chat)) await this.#catchUp();
      await this.#readBookings();
    });
  }

  /** A message that failed keeps its key, whether it is retried or typed again. */
  send(text) {
    const { chat, sessions } = this.#state;
    const failed = chat.unsent.find((message) => message.text === text && !this.#sending.has(message.key));
    const message = failed ?? { text, model: this.model, key: randomId() };
    this.notice = "";
    this.#sending.add(message.key);
    this.#save({
      chat: { ...chat, unsent: [...without(chat.unsent, message), message] },
      sessions: [...new Set([...sessions, chat.session])].slice(-ERASABLE_SESSIONS),
    });
    return this.#enqueue(() => this.#deliver(chat.session, message.key));
  }

  discard(message) {
    this.#revise(this.#state.chat.session, ({ unsent }) => ({ unsent: without(unsent, message) }));
  }

  restart() {
    const { chat, previous } = this.#state;
    this.notice = "";
    this.#save({ chat: newChat(), previous: hasBegun(chat) ? chat : previous });
  }

  resume() {
    this.#save({ chat: this.#state.previous, previous: null });
    return this.refresh();
  }

  rate(number, isUnhelpful) {
    const { session } = this.#state.chat;
    return this.#enqueue(async () => {
      await this.#client.rate(session, number, isUnhelpful);
      const rated = (turn) => (turn.turn === number ? { ...turn, isUnhelpful } : turn);
      this.#revise(session, ({ turns }) => ({ turns: turns.map(rated) }));
    });
  }

  /** Resolves to an iCalendar file, or to nothing if there is a notice instead. */
  calendar(reference) {
    return this.#enqueue(() => this.#client.calendar(reference));
  }

  /** Erases the conversations from the server, and all that this browser holds. Bookings stand. */
  erase() {
    return this.#enqueue(async () => {
      // A rate limit may cut this short, and the next try goes on from there.
      for (const session of this.#state.sessions) {
        await this.#client.erase(session);
        this.#save({ sessions: this.#state.sessions.filter((other) => other !== session) });
      }
      this.#client.forget();
      this.#memory.value = null;
      this.notice = "";
      this.#load();
    });
  }

  /** Leaves in the browser only what it takes to ask the server again. */
  lock() {
    const { chat, bookings } = this.#state;
    this.#save({
      chat: { ...newChat(), session: chat.session, awaited: hasBegun(chat) },
      previous: null,
      bookings: Object.fromEntries(Object.keys(bookings).map((reference) => [reference, null])),
    });
  }

  /** Requests go one at a time, so a quick typist's messages arrive in order. */
  #enqueue(task, { isQuiet } = {}) {
    this.#queue = this.#queue
      .then(task)
      .catch((error) => {
        const notice = explain(error);
        if (!isQuiet) this.notice = notice;
      })
      .finally(() => this.#tell());
    return this.#queue;
  }

  async #connect() {
    this.server ??= await this.#client.models();
    this.#tell();
  }

  async #deliver(session, key) {
    const current = () => this.#sending.has(key) && this.#state.chat.unsent.find((each) => each.key === key);
    try {
      await this.#connect();
      const { awaited, turns } = this.#state.chat;
      if (current() && awaited && awaited !== key) {
        await this.#catchUp();
        // This message could pass for a yes to a read-back that its writer has not seen.
        if (this.pending && this.turns.length > turns.length) throw new RequestError(OVERTAKEN);
      }
      if (current()) await this.#post(session, current());
    } catch (error) {
      this.notice = explain(error);
      this.#sending.clear(); // those behind it may depend on it
    } finally {
      this.#sending.delete(key);
    }
  }

  async #post(session, message) {
    const tried = { after: this.turns.length, ...message };
    this.#revise(session, ({ unsent }) => ({
      awaited: message.key,
      unsent: unsent.map((each) => (each.key === message.key ? tried : each)),
    }));
    const { entities, booking, bookings, pending, ...rest } = await this.#client.turn(session, message);
    const turn = {
      ...rest,
      references: bookings.map(({ reference }) => reference),
      isReadBack: Boolean(pending),
    };
    if (session !== this.#state.chat.session) return this.#note(bookings);

    if (turn.turn === this.turns.length + 1) {
      this.#note(bookings);
      this.#revise(session, ({ turns, unsent }) => ({
        turns: [...turns, turn],
        pending,
        unsent: without(unsent, message),
        awaited: null,
      }));
    } else {
      await this.#catchUp(turn);
      this.discard(message);
    }
    this.dispatchEvent(new CustomEvent("reply", { detail: turn }));
  }

  /** Takes the server's word for what was said. `fresh` is a turn that did not follow on from those here. */
  async #catchUp(fresh) {
    const { session } = this.#state.chat;
    const stored = (await this.#client.session(session)) ?? { turns: [], bookings: [], pending: null };
    const references = stored.bookings.map(({ reference }) => reference);
    this.#note(stored.bookings);
    this.#revise(session, ({ turns, unsent }) => {
      const isSame = turns.every((turn, place) => turn.user === stored.turns[place]?.user);
      if (!isSame) this.notice = EXPIRED;
      const isReadBack = ({ turn }) => stored.pending && turn === stored.turns.length;
      const detailed = (turn) => ({
        references: isReadBack(turn) ? [] : references.filter((reference) => turn.text.includes(reference)),
        ...(isSame && turns[turn.turn - 1]),
        ...(turn.turn === fresh?.turn && fresh),
        ...turn,
      });
      const hasArrived = ({ text, after }) =>
        stored.turns.some(({ turn, user }) => turn > after && user === text);
      return {
        turns: stored.turns.map(detailed),
        pending: stored.pending,
        unsent: unsent.filter((message) => !hasArrived(message)),
        awaited: null,
      };
    });
  }

  /** One that is cancelled or refused stays so. One that the server no longer keeps is dropped. */
  async #readBookings() {
    const [over, open] = [{}, []];
    for (const [reference, booking] of Object.entries(this.#state.bookings)) {
      if (booking && !stands(booking)) over[reference] = booking;
      else open.push(reference);
    }
    this.#note(await this.#client.bookings(open), over);
  }

  #note(bookings, others = this.#state.bookings) {
    this.#save({
      bookings: { ...others, ...Object.fromEntries(bookings.map((each) => [each.reference, each])) },
    });
  }

  /** Does nothing if another chat has been opened in the meantime. */
  #revise(session, changes) {
    const { chat } = this.#state;
    if (chat.session === session) this.#save({ chat: { ...chat, ...changes(chat) } });
  }

  #load() {
    this.#state = this.#memory.value ?? { chat: newChat(), previous: null, sessions: [], bookings: {} };
    this.#tell();
  }

  #save(changes) {
    this.#state = { ...this.#state, ...changes };
    this.#memory.value = { ...this.#state, chat: abridged(this.#state.chat) };
    this.#tell();
  }

  #tell() {
    this.dispatchEvent(new Event("change"));
  }
}

export function stands({ status }) {
  return status === "confirmed" || status === "requested";
}

function isUnsettled({ status }) {
  return status === "requested";
}

/** `awaited` is set, to its key, while the server may hold a turn that is not among these. */
function newChat() {
  return { session: randomId(), turns: [], pending: null, unsent: [], awaited: null };
}

function hasBegun({ turns, unsent, awaited }) {
  return Boolean(turns.length || unsent.length || awaited);
}

function abridged(chat) {
  const brief = ({ turn, user, text, references, isUnhelpful }) => ({
    turn,
    user,
    text,
    references,
    isUnhelpful,
  });
  return {
    ...chat,
    turns: [...chat.turns.slice(0, -DETAILED_TURNS).map(brief), ...chat.turns.slice(-DETAILED_TURNS)],
  };
}

function without(messages, { key }) {
  return messages.filter((message) => message.key !== key);
}

// crypto.randomUUID is missing on plain HTTP, which is how a phone reaches a laptop.
function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
