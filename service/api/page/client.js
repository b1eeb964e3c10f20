// The HTTP API. Addresses are relative to this file, so they hold on any site and under a proxy's prefix.

import { Memory } from "./memory.js";

export const SERVER = new URL("..", import.meta.url);

const TIMEOUT_MS = 15_000;
const MAX_BOOKINGS = 500;
const MAX_GROUPS = 100;

const NOT_SET_UP = "Sorry, this chat has not been set up yet. (If this is your site, check its site key.)";
const UNAVAILABLE = "Sorry, the service is busy or unavailable just now. Please try again shortly.";

/** A failure whose message is fit to show. `status` is absent when no answer came. A rate limit has `waitMs`. */
export class RequestError extends Error {
  constructor(message, status, waitMs) {
    super(message);
    this.status = status;
    this.waitMs = waitMs;
  }
}

/** Calls with an owner's secret key, or with none. */
export class Client {
  #key;
  #onRefused;

  constructor(key, onRefused) {
    this.#key = key;
    this.#onRefused = onRefused;
  }

  async models() {
    return (await this.request("GET", "models")).body;
  }

  /** Null if the server no longer has the session. An owner names the `visitor` whose it is. */
  session(name, visitor) {
    return this.#find(
      `dialog/${encodeURIComponent(name)}${visitor ? `?${new URLSearchParams({ visitor })}` : ""}`,
    );
  }

  async erase(session) {
    await this.request("DELETE", `dialog/${session}`);
  }

  /** `references` are the user's bookings, which the session may not know of. A stored answer may be old. */
  async turn(session, { text, button, model, after, key }, references) {
    const options = { json: { text, button, model, after, references }, headers: { "Idempotency-Key": key } };
    const { body, headers } = await this.request("POST", `dialog/${session}/turn`, options);
    const {
      entities,
      booking,
      bookings: acted,
      stated = [],
      pending: first,
      pending_actions: all,
      ...rest
    } = body;
    const [bookings, pending] = [[...acted, ...stated], all ?? [first].filter(Boolean)];
    const timing = /turn;dur=([\d.]+)/.exec(headers.get("Server-Timing"));
    const turn = {
      ...rest,
      user: text,
      references: bookings.map(({ reference }) => reference),
      booked: [...bookings, ...pending].flatMap(({ name }) => name ?? []),
      milliseconds: timing && Number(timing[1]),
    };
    return { turn, pending, bookings };
  }

  async rate(session, turn, isUnhelpful) {
    await this.request("POST", `dialog/${session}/feedback`, {
      json: { turn, helpful: isUnhelpful ? false : null },
    });
  }

  async review(reason) {
    const query = new URLSearchParams({ limit: MAX_GROUPS, ...(reason && { reason }) });
    return (await this.request("GET", `review?${query}`)).body;
  }

  async markDone({ reason, subject, domain }) {
    await this.request("POST", "review/done", { json: { reason, subject, domain } });
  }

  async owner() {
    return (await this.request("GET", "owner")).body;
  }

  async availability(date) {
    return (await this.request("GET", `availability?date=${date}`)).body;
  }

  async search(search, filters) {
    return (await this.request("GET", `bookings?${new URLSearchParams({ search, ...filters })}`)).body;
  }

  async add(json, key) {
    return (await this.request("POST", "bookings", { json, headers: { "Idempotency-Key": key } })).body;
  }

  async change(reference, json) {
    return (await this.request("POST", `bookings/${reference}/change`, { json })).body;
  }

  async cancel(reference) {
    return (await this.request("POST", `bookings/${reference}/cancel`)).body;
  }

  async close(json) {
    await this.request("POST", "closures", { json });
  }

  async reopen(closure) {
    await this.request("DELETE", `closures?${new URLSearchParams(closure)}`);
  }

  /** All that the caller may see and that meet the filters, however many pages they fill. */
  async list(filters) {
    const bookings = [];
    for (let after = ""; after !== null;) {
      const query = new URLSearchParams({ ...filters, limit: MAX_BOOKINGS, after });
      const { body } = await this.request("GET", `bookings?${query}`);
      bookings.push(...body.bookings);
      after = body.next;
    }
    return bookings;
  }

  /** An owner's list holds everyone's bookings, so these are read one by one. */
  async bookings(references) {
    const found = await Promise.all(references.map((reference) => this.#find(`bookings/${reference}`)));
    return found.filter(Boolean);
  }

  async calendar(reference) {
    return (await this.request("GET", `bookings/${reference}.ics`)).body;
  }

  forget() {}

  async request(method, path, options) {
    try {
      return await exchange(method, path, this.#key, options);
    } catch (error) {
      if (error.status !== 401) throw error;
      this.#onRefused?.();
      throw new RequestError(this.#key ? "The key was not accepted." : NOT_SET_UP, 401);
    }
  }

  async #find(path) {
    try {
      return (await this.request("GET", path)).body;
    } catch (error) {
      if (error.status === 404) return null;
      throw error;
    }
  }
}

/**
 * Calls with a visitor's token, which it gets with a site key and keeps in this browser.
 *
 * An owner may change its site key, and two owners may share a site. So what the browser keeps goes under
 * the first key that it met of each owner's.
 */
export class VisitorClient extends Client {
  /** That first key. */
  scope;

  #siteKey;
  #token;
  #owners = new Memory("localStorage", `owners.${SERVER}`); // each one's site keys, by the tag in its tokens

  /** Only the server can say whether a key that is new here is of an owner that is known. */
  static async open(siteKey) {
    const client = new VisitorClient(siteKey);
    // A failure is met again, and shown, at the first request.
    if (client.#owners.value && !client.#token.value) await client.#enrol().catch(() => {});
    return client;
  }

  constructor(siteKey) {
    super();
    this.#siteKey = siteKey;
    const known = Object.values(this.#owners.value ?? {}).find((keys) => keys.includes(siteKey));
    this.#keepUnder(known?.[0] ?? siteKey);
  }

  bookings() {
    return this.list();
  }

  forget() {
    const others = Object.entries(this.#owners.value ?? {}).filter(
      ([, keys]) => !keys.includes(this.#siteKey),
    );
    this.#owners.value = others.length > 0 ? Object.fromEntries(others) : null;
    this.#token.value = null;
  }

  async request(method, path, options) {
    try {
      if (this.#token.value) return await exchange(method, path, this.#token.value, options);
    } catch (error) {
      if (error.status !== 401) throw error;
      this.#token.value = null;
    }
    await this.#enrol();
    return exchange(method, path, this.#token.value, options);
  }

  async #enrol() {
    const { body } = await exchange("POST", "visitors", this.#siteKey).catch((error) => {
      if (![401, 403].includes(error.status)) throw error;
      console.warn(`Concierge: ${error.message}`);
      throw new RequestError(NOT_SET_UP, error.status);
    });
    const { token } = body;
    const [, owner] = token.split("_");
    const keys = [...new Set([...(this.#owners.value?.[owner] ?? [this.scope]), this.#siteKey])];
    this.#owners.value = { ...this.#owners.value, [owner]: keys };
    this.#keepUnder(keys[0]);
    this.#token.value ??= token; // there may be one from an earlier key, or from a quicker tab
  }

  #keepUnder(scope) {
    if (scope !== this.scope) this.#token = new Memory("localStorage", `token.${scope}`);
    this.scope = scope;
  }
}

async function exchange(method, path, key, { json, headers } = {}) {
  let response, body;
  try {
    response = await fetch(new URL(path, SERVER), {
      method,
      headers: {
        ...headers,
        ...(key && { Authorization: `Bearer ${key}` }),
        ...(json && { "Content-Type": "application/json" }),
      },
      body: json && JSON.stringify(json),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    body = await (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.blob());
  } catch {
    throw new RequestError("The server did not answer. Please check your connection and try again.");
  }
  if (response.ok) return { body, headers: response.headers };
  // A proxy's error page is not a problem document, and has only its status to offer.
  const { status } = response;
  if (status === 503) throw new RequestError(UNAVAILABLE, status);
  throw new RequestError(
    body?.detail ?? `The server could not answer (HTTP ${status}). Please try again.`,
    status,
    status === 429 && response.headers.get("Retry-After") * 1000,
  );
}

/** What to tell the user. A fault of the page's own also goes to the console. */
export function explain(error) {
  if (error instanceof RequestError) return error.message;
  reportError(error);
  return "Something went wrong. Please reload the page.";
}
