// What survives a reload. Storage can be full or switched off, and then a value lasts as long as the page.

const PREFIX = "concierge.";

export class Memory {
  #area;
  #name;
  #unsaved = null;

  /** `area` is "localStorage", which outlasts the tab, or "sessionStorage", which goes with it. */
  constructor(area, name) {
    this.#area = area;
    this.#name = PREFIX + name;
  }

  /** Those that are stored under a name that begins so. */
  static all(area, beginning) {
    try {
      const names = Object.keys(window[area]).filter((name) => name.startsWith(PREFIX + beginning));
      return names.map((name) => new Memory(area, name.slice(PREFIX.length)));
    } catch {
      return [];
    }
  }

  get value() {
    try {
      return this.#unsaved ?? JSON.parse(window[this.#area].getItem(this.#name));
    } catch {
      return null;
    }
  }

  set value(value) {
    this.#unsaved = null;
    try {
      if (value) window[this.#area].setItem(this.#name, JSON.stringify(value));
      else window[this.#area].removeItem(this.#name);
    } catch {
      this.#unsaved = value;
    }
  }

  /** Tells of a change that another tab makes. A page that the Back button restores has missed some. */
  watch(onChange, signal) {
    addEventListener("storage", (event) => [this.#name, null].includes(event.key) && onChange(), { signal });
    addEventListener("pageshow", (event) => event.persisted && onChange(), { signal });
  }
}
