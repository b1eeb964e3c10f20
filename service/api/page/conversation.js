// One browser's conversation and bookings, kept in step with the server and between tabs. It draws nothing.
//
// A message is stored, with its idempotency key and the turn that it follows, before it is sent. So whether the
// request, the answer or the page is lost, it is neither dropped nor counted twice. A booking is held once, as
// the server last gave it, and all that shows it is drawn from there.

import { differs, isUnsettled, newsOf, stands } from "./bookings.js";
import { explain, RequestError } from "./client.js";
import { Saved } from "./saved.js";
import * as transcript from "./transcript.js";

const MAX_REFERENCES = 50;
const MAX_ATTEMPTS = 3;
const PRECONDITION_FAILED = 412;
const DOUBT_MS = 120_000; // for which a request that got no answer may still reach the server
const [SHORTEST_WAIT_MS, LONGEST_WAIT_MS] = [2_000, 30_000];
const NO_SESSION = { turns: [], bookings: [], pending_actions: [] };

const EXPIRED = "The earlier conversation has expired, so this is a new one.";
const OVERTAKEN =
  "An earlier answer has just arrived, so your last message was not sent. Please read it first.";
const ERASING = "Your chats are being erased. Please keep this page open until they have gone.";
const ARRIVED = "That message did arrive. Its answer is above.";

/** Fires "change" whenever there is something new to draw, and "announce" with each reply or piece of news. */
export class Conversation extends EventTarget {
  /** The answer of `GET /models`, once there is one. */
  server = null;
  notice = "";
  model;

  #client;
  #saved;
  #signal;
  #state;
  #sending = new Set(); // the keys of the messages that this tab has on their way
  #queue = Promise.resolve();
  #outage = null; // the notice of the last refresh, if it failed
  #lastUsed = Date.now();

  /** Conversations of one `scope` are one conversation. Once `signal` is aborted, it asks and stores nothing. */
  constructor(client, scope, signal) {
    super();
    this.#client = client;
    this.#signal = signal;
    this.#saved = new Saved(scope);
    this.#load();
    this.#saved.watch(() => this.#load(), signal);
    document.addEventListener("visibilitychange", () => this.#look(), { signal });
    this.#keepLooking();
  }

  get turns() {
    return this.#state.chat.turns;
  }

  /** All that a yes would do. */
  get pending() {
    return this.#state.chat.pending;
  }

  get unsent() {
    const { chat } = this.#state;
    return chat.unsent.map((message) => ({
      ...message,
      isSending: this.#sending.has(message.key),
      canRetry: transcript.canSend(chat, message),
    }));
  }

  get news() {
    return this.#state.chat.news;
  }

  get bookings() {
    return Object.values(this.#state.bookings);
  }

  get draft() {
    return this.#saved.draft;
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

  /** Brings everything up to date. If that fails, it is tried again until it works. */
  refresh() {
    return this.#enqueue(async () => {
      try {
        await this.#connect();
        if (this.#hasBegun) await this.#catchUp();
        await this.#resolveDoubts();
        if (!this.isBlank) await this.#readBookings();
        if (this.notice === this.#outage) this.notice = "";
        this.#outage = null;
      } catch (error) {
        this.notice = this.#outage = explain(error);
      }
    });
  }

  /** `button` is that of a venue's card. A message that failed keeps its key if it is typed again. */
  send(text, button) {
    const isSame = (other) => other.text === text && other.canRetry && !other.isSending;
    const failed = this.unsent.find(isSame);
    if (failed) return this.retry(failed);
    const { chat, sessions } = this.#state;
    this.#save({
      chat: transcript.queued(chat, { text, button, model: this.model }),
      sessions: [...sessions.filter((other) => other !== chat.session), chat.session],
    });
    return this.retry(this.unsent.at(-1));
  }

  retry({ key }) {
    this.notice = "";
    this.#lastUsed = Date.now();
    this.#sending.add(key);
    this.#tell();
    return this.#enqueue(() => this.#deliver(key));
  }

  /** Resolves to true, unless the message turns out to have arrived. */
  discard(message) {
    return this.#enqueue(async () => {
      // If the server is out of reach, the doubt stays, and the next message cannot overtake this one.
      if (message.isTried) await this.#catchUp().catch(explain);
      const isUnsent = this.unsent.some(({ key }) => key === message.key);
      this.notice = isUnsent ? "" : ARRIVED;
      this.#save({ chat: transcript.without(this.#state.chat, message) });
      return isUnsent;
    });
  }

  restart() {
    const { chat, previous } = this.#state;
    this.notice = "";
    this.#save({ chat: transcript.newChat(), previous: this.#hasBegun ? chat : previous });
    this.#look();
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
      // A failure may cut this short, and the next try goes on from there.
      for (const session of this.#state.sessions) {
        await this.#erasePatiently(session);
        this.#save({ sessions: this.#state.sessions.filter((other) => other !== session) });
      }
      this.#client.forget();
      this.#saved.state = null;
      this.notice = "";
      this.#load();
    });
  }

  /** A visitor may erase only a few sessions a minute. */
  async #erasePatiently(session) {
    try {
      await this.#client.erase(session);
    } catch (error) {
      if (!error.waitMs) throw error;
      this.notice = ERASING;
      this.#tell();
      await new Promise((resolve) => setTimeout(resolve, error.waitMs));
      if (this.#signal?.aborted) throw error;
      await this.#erasePatiently(session);
    }
  }

  get #hasBegun() {
    return this.#state.sessions.includes(this.#state.chat.session);
  }

  /** Requests go one at a time, so a quick typist's messages arrive in order. */
  #enqueue(task) {
    this.#queue = this.#queue
      .then(() => !this.#signal?.aborted && task())
      .catch((error) => void (this.notice = explain(error)))
      .finally(() => this.#tell());
    return this.#queue;
  }

  /** Often while something is awaited, and less so the longer the visitor has been idle. */
  async #keepLooking() {
    for (let last = Date.now(); !this.#signal?.aborted;) {
      await new Promise((resolve) => setTimeout(resolve, SHORTEST_WAIT_MS));
      const isAwaiting = this.#outage || this.#hiddenDoubts.length > 0 || this.bookings.some(isUnsettled);
      const wait = Math.min(isAwaiting ? (Date.now() - this.#lastUsed) / 10 : Infinity, LONGEST_WAIT_MS);
      if (Date.now() - last < wait) continue;
      await this.#look();
      last = Date.now();
    }
  }

  /** For what has happened with no message from here. A failure is not worth a notice. */
  #look() {
    if (document.hidden) return;
    if (this.#outage) return this.refresh();
    const look = async () => {
      await this.#resolveDoubts();
      if (this.bookings.some(stands)) await this.#readBookings();
    };
    return this.#enqueue(() => look().catch(explain));
  }

  async #connect() {
    this.server ??= await this.#client.models();
    this.#tell();
  }

  async #deliver(key) {
    try {
      await this.#connect();
      await this.#resolveDoubts();
      for (let attempt = 1; ; attempt++) {
        const message = this.unsent.find((each) => each.key === key && each.isSending);
        if (!message) return;
        if (!message.canRetry) throw new RequestError(OVERTAKEN);
        try {
          return await this.#post(message);
        } catch (error) {
          if (error.status !== PRECONDITION_FAILED || attempt === MAX_ATTEMPTS) throw error;
          await this.#catchUp();
        }
      }
    } catch (error) {
      this.notice = explain(error);
      this.#sending.clear(); // those behind it may depend on it
    } finally {
      this.#sending.delete(key);
    }
  }

  async #post(message) {
    const { session } = this.#state.chat;
    const references = this.bookings.filter(stands).map(({ reference }) => reference);
    this.#revise(session, (chat) =>
      transcript.marked(chat, ({ key }) => key === message.key, { isTried: true }),
    );
    this.#doubt(session, { after: message.after, until: Date.now() + DOUBT_MS });
    const { turn, pending, bookings } = await this.#client.turn(
      session,
      message,
      references.slice(-MAX_REFERENCES),
    );
    if (session !== this.#state.chat.session) return; // the doubt stays, so the new chat hears of it

    this.#doubt(session, null);
    this.#note(bookings, { told: turn.references });
    this.#revise(session, (chat) => transcript.answered(chat, message, turn, pending));
    this.#announce(turn.text);
    // A second try may have got a stored answer, which is of the bookings as they then were.
    const isOutdated = ({ reference }) => message.isTried || !turn.references.includes(reference);
    if (this.bookings.filter(stands).some(isOutdated)) this.#look();
  }

  async #catchUp() {
    const { session } = this.#state.chat;
    const stored = (await this.#client.session(session)) ?? NO_SESSION;
    // The transcript has no cards, but the server still has the lost answer under the message's key.
    const lost = transcript.arrived(this.#state.chat, stored);
    const found = lost && (await this.#client.turn(session, lost)).turn;
    if (session !== this.#state.chat.session) return;

    if (!transcript.continues(this.#state.chat, stored)) {
      this.notice = EXPIRED;
      this.#revise(session, transcript.expired);
    }
    const unseen = transcript
      .unseenTurns(stored, this.turns.length)
      .map((turn) => (turn.turn === found?.turn ? found : turn));
    const isSending = ({ key }) => this.#sending.has(key);
    this.#revise(session, (chat) => transcript.caughtUp(chat, stored, unseen, isSending));
    if (unseen.length > 0) this.#doubt(session, null);
    if (found) this.#announce(found.text);
    this.#note(stored.bookings, { told: unseen.flatMap(({ references }) => references) });
  }

  /** Those that no unsent message stands for: it was discarded, or its chat was left. */
  get #hiddenDoubts() {
    const { chat, doubts } = this.#state;
    const isShown = chat.unsent.some(({ isTried, after }) => isTried && after === chat.turns.length);
    return Object.entries(doubts).filter(([session]) => session !== chat.session || !isShown);
  }

  async #resolveDoubts() {
    for (const [session, { after, until }] of this.#hiddenDoubts) {
      const isLastLook = Date.now() > until;
      if (session === this.#state.chat.session) await this.#catchUp();
      else await this.#hearFrom(session, after);
      if (isLastLook) this.#doubt(session, null);
    }
  }

  /** What a lost message did in a chat that has been left is told in this one, before anything else is sent. */
  async #hearFrom(session, after) {
    const stored = (await this.#client.session(session)) ?? NO_SESSION;
    const unseen = transcript.unseenTurns(stored, after);
    const untold = unseen.flatMap(({ references }) => references);
    if (unseen.length > 0) this.#doubt(session, null);
    if (untold.length === 0) return;
    this.#note(stored.bookings, { untold });
    this.#save({
      chat: transcript.marked(this.#state.chat, ({ key }) => this.#sending.has(key), { isHeld: true }),
    });
  }

  #doubt(session, doubt) {
    const { [session]: _, ...others } = this.#state.doubts;
    this.#save({ doubts: doubt ? { ...others, [session]: doubt } : others });
  }

  /** One that is cancelled or refused stays so. One that the server no longer keeps is dropped. */
  async #readBookings() {
    const asked = this.bookings.filter(stands).map(({ reference }) => reference);
    const found = await this.#client.bookings(asked);
    const isGone = ([reference]) =>
      asked.includes(reference) && !found.some((each) => each.reference === reference);
    this.#save({
      bookings: Object.fromEntries(Object.entries(this.#state.bookings).filter((each) => !isGone(each))),
    });
    this.#note(found);
  }

  /** A change is news unless a reply has `told` it. Those in `untold` are news in any case. */
  #note(bookings, { told = [], untold = [] } = {}) {
    const known = this.#state.bookings;
    const hasChanged = (booking) => known[booking.reference] && differs(booking, known[booking.reference]);
    const news = bookings
      .filter(
        (each) => untold.includes(each.reference) || (hasChanged(each) && !told.includes(each.reference)),
      )
      .map((each) => ({ reference: each.reference, text: newsOf(each, known[each.reference], this.server) }));
    this.#save({
      bookings: { ...known, ...Object.fromEntries(bookings.map((each) => [each.reference, each])) },
      chat: transcript.withNews(this.#state.chat, news),
    });
    if (news.length > 0) this.#announce(news.map(({ text }) => text).join(" "));
  }

  /** Does nothing if another chat has been opened in the meantime. */
  #revise(session, step) {
    const { chat } = this.#state;
    if (chat.session === session) this.#save({ chat: step(chat) });
  }

  #load() {
    this.#state = this.#saved.state;
    this.#tell();
  }

  #save(changes) {
    if (this.#signal?.aborted) return; // an answer that comes after signing out
    this.#saved.state = this.#state = { ...this.#state, ...changes };
    this.#tell();
  }

  #tell() {
    this.dispatchEvent(new Event("change"));
  }

  #announce(text) {
    this.dispatchEvent(new CustomEvent("announce", { detail: text }));
  }
}
