// One browser's conversation and bookings, kept in step with the server and between tabs. It draws nothing.
//
// A message is stored, with its session and its idempotency key, before it is sent. So whether the
// request, the answer or the page is lost, the message is neither dropped nor counted twice.

import { explain, RequestError } from "./client.js";
import { Memory } from "./memory.js";
import * as transcript from "./transcript.js";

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
      if (transcript.hasBegun(this.#state.chat)) await this.#catchUp();
      await this.#readBookings();
    });
  }

  /** A message that failed keeps its key, whether it is retried or typed again. */
  send(text) {
    const { chat, sessions } = this.#state;
    const failed = chat.unsent.find((message) => message.text === text && !this.#sending.has(message.key));
    const message = failed ?? { text, model: this.model, key: transcript.randomId() };
    this.notice = "";
    this.#sending.add(message.key);
    this.#save({
      chat: transcript.queued(chat, message),
      sessions: [...new Set([...sessions, chat.session])].slice(-ERASABLE_SESSIONS),
    });
    return this.#enqueue(() => this.#deliver(chat.session, message.key));
  }

  discard(message) {
    this.#revise(this.#state.chat.session, (chat) => transcript.without(chat, message));
  }

  restart() {
    const { chat, previous } = this.#state;
    this.notice = "";
    this.#save({ chat: transcript.newChat(), previous: transcript.hasBegun(chat) ? chat : previous });
  }

  resume() {
    this.#save({ chat: this.#state.previous, previous: null });
    return this.refresh();
  }

  rate(number, isUnhelpful) {
    const { session } = this.#state.chat;
    return this.#enqueue(async () => {
      await this.#client.rate(session, number, isUnhelpful);
      this.#revise(session, (chat) => transcript.rated(chat, number, isUnhelpful));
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

  /** Leaves in the browser only what it takes to ask the server again, and what the server lacks. */
  lock() {
    const { chat, bookings } = this.#state;
    this.#save({
      chat: {
        ...transcript.newChat(),
        session: chat.session,
        unsent: chat.unsent,
        awaited: transcript.hasBegun(chat),
      },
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
    this.#revise(session, (chat) => transcript.tried(chat, message));
    const { entities, booking, bookings, pending, ...rest } = await this.#client.turn(session, message);
    const references = bookings.map(({ reference }) => reference);
    const turn = { ...rest, references, isReadBack: Boolean(pending) };
    this.#note(bookings);
    if (session !== this.#state.chat.session) return;

    if (turn.turn === this.turns.length + 1) {
      this.#revise(session, (chat) => transcript.answered(chat, message, turn, pending));
    } else {
      await this.#catchUp(turn);
      this.discard(message);
    }
    this.dispatchEvent(new CustomEvent("reply", { detail: turn }));
  }

  /** `fresh` is a turn that did not follow on from those here. */
  async #catchUp(...fresh) {
    const { session } = this.#state.chat;
    const stored = (await this.#client.session(session)) ?? { turns: [], bookings: [], pending: null };
    this.#note(stored.bookings);
    this.#revise(session, (chat) => {
      if (transcript.continues(chat, stored))
        return transcript.caughtUp(chat, stored, [...chat.turns, ...fresh]);
      this.notice = EXPIRED;
      return transcript.caughtUp(chat, stored, fresh);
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
  #revise(session, step) {
    const { chat } = this.#state;
    if (chat.session === session) this.#save({ chat: step(chat) });
  }

  #load() {
    this.#state = this.#memory.value ?? {
      chat: transcript.newChat(),
      previous: null,
      sessions: [],
      bookings: {},
    };
    this.#tell();
  }

  #save(changes) {
    this.#state = { ...this.#state, ...changes };
    this.#memory.value = { ...this.#state, chat: transcript.abridged(this.#state.chat) };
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
