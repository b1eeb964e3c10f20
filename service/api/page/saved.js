// What the browser keeps of a conversation, under a scope that stands for whose it is.

import { Memory } from "./memory.js";
import * as transcript from "./transcript.js";

const OWNER_SCOPE = "key-";

export class Saved {
  /** What has been typed in this tab and not sent. */
  draft;

  #memory;

  constructor(scope) {
    this.#memory = new Memory("localStorage", `conversation.${scope}`);
    this.draft = new Memory("sessionStorage", `draft.${scope}`);
  }

  /** `doubts` has the sessions in which a message may have been taken without its answer being seen. */
  get state() {
    const { chat, previous, sessions = [], bookings = {}, doubts = {} } = this.#memory.value ?? {};
    return {
      chat: transcript.restored(chat ?? transcript.newChat()),
      previous: previous ? transcript.restored(previous) : null,
      sessions,
      bookings: Object.fromEntries(Object.entries(bookings).filter(([, booking]) => booking)),
      doubts,
    };
  }

  set state(state) {
    this.#memory.value = state && { ...state, chat: transcript.abridged(state.chat) };
  }

  watch(onChange, signal) {
    this.#memory.watch(onChange, signal);
  }
}

/** Each key has a conversation of its own. Twenty bits tell keys apart, and are too few to give one away. */
export function scopeOf(key) {
  const hash = [...(key ?? "")].reduce((sum, letter) => (sum * 131 + letter.charCodeAt(0)) % 1_048_573, 0);
  return OWNER_SCOPE + hash;
}

/** Of owners' conversations, only their sessions' random names stay. With the key, the server gives the rest. */
export function wipeConversations() {
  for (const memory of Memory.all("localStorage", `conversation.${OWNER_SCOPE}`)) {
    const { chat, sessions } = memory.value ?? {};
    memory.value = chat && { chat: transcript.newChat(chat.session), sessions };
  }
}

export function wipeDrafts() {
  for (const memory of Memory.all("sessionStorage", `draft.${OWNER_SCOPE}`)) memory.value = null;
}
