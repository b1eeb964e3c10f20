// The chat, as both the widget and the chat page show it.

import { stands, titleOf } from "./bookings.js";
import { bookingCard } from "./cards.js";
import { bubble, button, element, icon, iconButton, reconcile, setText } from "./dom.js";
import { drawLog } from "./log.js";

const LOG_GAP_PX = 10; // as in chat.css
const GREETING = "Hello! What can I help you find?";
const ERASE_WARNING =
  "Erase your conversations? Any bookings will stand, but will no longer be shown here, so note their references.";

export class Chat {
  node;

  #conversation;
  #name;
  #actions;
  #draft;
  #end = "";

  #title = element("h2");
  #sample = element("p.sample", { hidden: "" }, "Sample data (invented)");
  #summary = element("span");
  #cards = element("div.cards");
  #bookings = element("details.bookings", element("summary", icon("calendar"), this.#summary), this.#cards);
  #caveat = element("p.aside");
  #resume = button(".plain", () => this.#conversation.resume(), "Back to the last chat");
  #erase = button(".plain", () => confirm(ERASE_WARNING) && this.#conversation.erase(), "Erase my chats");
  // Replies are announced one by one, or a screen reader would read out every card and all of a restored chat.
  #log = element("div.log", { role: "log", "aria-label": "Conversation", "aria-live": "off" });
  #announcer = element("p.unseen", { role: "status" });
  #scroller = element("div.scroller", { tabindex: "-1" });
  #notice = element("p.notice", { role: "alert" });
  #input = element("input", {
    "aria-label": "Your message",
    placeholder: "Type a message",
    autocomplete: "off",
    enterkeyhint: "send",
    dir: "auto",
  });

  /** `before` and `after` go at the ends of its header. `inspect(turn)` gives each reply a button. */
  constructor(conversation, { name, greeting, before, after, inspect }) {
    this.#conversation = conversation;
    this.#draft = conversation.draft;
    this.#name = name;
    this.#actions = {
      send: (text, button) => this.#send(text, button),
      retry: (message) => conversation.retry(message),
      discard: (message) => conversation.discard(message),
      edit: (message) => this.#edit(message),
      download: (reference) => this.#download(reference),
      inspect,
    };
    const restart = iconButton(".restart", () => this.#restart(), "plus", "New chat");
    restart.append(element("span", "New chat"));
    this.#scroller.append(
      element("div.preface", this.#caveat, this.#resume, this.#erase),
      element("div.greeting", bubble("agent", greeting || GREETING)),
      this.#log,
    );
    this.node = element(
      "div.chat",
      element("div.masthead", before, element("div.brand", this.#title, this.#sample), restart, after),
      this.#bookings,
      this.#scroller,
      element("div.dock", this.#notice, this.#composer()),
      this.#announcer,
    );
    this.#bookings.addEventListener("toggle", () =>
      this.#bookings.open ? conversation.refresh() : this.showEnd(),
    );
    conversation.addEventListener("change", () => this.#draw());
    conversation.addEventListener("announce", ({ detail }) => this.#announcer.replaceChildren(detail));
    this.#draw();
  }

  /** On a touch screen, a keyboard would cover half the chat unasked, unless one is in use already. */
  focus(isByKeyboard = false) {
    const isByTouch = !isByKeyboard && matchMedia("(pointer: coarse)").matches;
    (isByTouch ? (this.#last ?? this.#scroller) : this.#input).focus({ preventScroll: true });
  }

  /** As far down as leaves the start of the last reply in view. */
  showEnd() {
    this.#scroller.scrollTop = this.#last ? this.#last.offsetTop - LOG_GAP_PX : 0;
  }

  get #last() {
    return [...this.#log.querySelectorAll(".answer, .news, .sending, .unsent")].at(-1);
  }

  #composer() {
    const send = element("button.primary", { "aria-label": "Send" }, icon("send"));
    const form = element("form.composer", this.#input, send);
    this.#input.value = this.#draft.value ?? "";
    this.#input.addEventListener("input", () => (this.#draft.value = this.#input.value));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const text = this.#input.value.trim();
      this.#input.value = this.#draft.value = "";
      if (text) this.#send(text);
    });
    return form;
  }

  #send(text, button) {
    this.#bookings.open = false;
    this.#conversation.send(text, button);
  }

  async #edit(message) {
    if (!(await this.#conversation.discard(message))) return;
    this.#input.value = this.#draft.value = `${message.text} ${this.#input.value}`.trim();
    this.#input.focus();
  }

  #restart() {
    this.#bookings.open = false;
    this.#conversation.restart();
    this.focus();
  }

  async #download(reference) {
    const file = await this.#conversation.calendar(reference);
    if (!file) return;
    const href = URL.createObjectURL(file);
    element("a", { href, download: `${reference}.ics` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  #draw() {
    const { server, turns, unsent, news, notice, hasPrevious, isBlank } = this.#conversation;
    const focused = this.node.querySelector(":focus");
    const isByKeyboard = focused?.matches(":focus-visible");
    const town = server?.database;
    setText(this.#title, this.#name || (town && !town.sample ? town.name : "Concierge"));
    setText(this.#caveat, server?.notice ?? "");
    setText(this.#notice, notice);
    this.#sample.hidden = !town?.sample;
    this.#resume.hidden = !hasPrevious || turns.length + unsent.length > 0;
    this.#erase.hidden = isBlank;
    this.#drawBookings();
    drawLog(this.#log, this.#conversation, this.#actions);

    const end = JSON.stringify([turns.length, unsent, news.length, notice, Boolean(server)]);
    if (end !== this.#end) this.showEnd();
    this.#end = end;
    if (focused?.offsetParent === null) this.focus(isByKeyboard); // the button that was pressed has gone
  }

  #drawBookings() {
    const { bookings, server } = this.#conversation;
    const sorted = bookings.toSorted((a, b) => stands(b) - stands(a) || dateOf(a).localeCompare(dateOf(b)));
    const standing = sorted.filter(stands).map((booking) => titleOf(booking, server));
    this.#bookings.hidden = bookings.length === 0;
    this.#bookings.open &&= bookings.length > 0;
    this.#summary.replaceChildren(
      element("strong", `Your bookings (${standing.length})`),
      element("span", [...new Set(standing)].join(", ")),
    );
    const item = (booking) => [
      [booking, Boolean(server)],
      () => bookingCard(booking, { server, ...this.#actions }),
    ];
    reconcile(this.#cards, sorted.map(item));
  }
}

function dateOf({ details }) {
  return details.date ?? "";
}
