// The owner's page: the bookings of a day or a week, how full each time is, and a search.

import { daySection, foundSection } from "./agenda.js";
import { outcomeOf } from "./bookings.js";
import { explain, SERVER } from "./client.js";
import { addForm, cancelForm, changeForm, closeForm } from "./desk.js";
import { button, element, iconButton, reconcile, setText } from "./dom.js";
import { fullnessSection } from "./fullness.js";
import { masthead, showReloadFailure } from "./masthead.js";
import { signIn } from "./signin.js";

const REFRESH_MS = 20_000;
const TYPING_MS = 250;
const DAY_MS = 24 * 60 * 60 * 1000;
const SPANS = { Day: 1, Week: 7 };

const main = document.querySelector("main");

signIn(main, (client) => Promise.all([client.owner(), client.models()]), show);

function show({ client, answer: [owner, server], signal, signOut }) {
  const view = { date: owner.today, days: SPANS.Day };
  let [latest, venues, typing] = [0, [], null];

  const failure = element("p.notice", { role: "alert" });
  const notice = element("p.notice", { role: "alert" });
  const status = element("p.outcome", { role: "status", tabindex: "-1" });
  const sections = element("div.sections");
  const date = element("input", { type: "date", "aria-label": "Date", required: "" });
  const search = element("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search",
  });
  const spans = Object.entries(SPANS).map(([name, days]) => button("", () => go({ days }), name));

  const ask = (form, ...subject) =>
    main.append(form({ client, server, venues, date: view.date, done }, ...subject));
  const actions = {
    open: (day) => go({ date: day, days: SPANS.Day }),
    change: (booking) => ask(changeForm, booking),
    cancel: (booking) => ask(cancelForm, booking),
    reopen: (closure) => client.reopen(closure).then(() => done("That time is open again."), complain),
  };

  function go(changes) {
    Object.assign(view, changes);
    search.value = status.textContent = "";
    load();
  }

  /** `outcome` is a booking as the server has left it, or else words. */
  async function done(outcome) {
    status.textContent = outcome.reference ? outcomeOf(outcome, server) : outcome;
    status.focus();
    if (view.days === SPANS.Day) view.date = outcome.details?.date ?? view.date;
    await load();
  }

  function complain(error) {
    setText(notice, explain(error));
  }

  async function load() {
    const own = ++latest;
    if (document.activeElement !== date) date.value = view.date;
    spans.forEach((node) => (node.ariaPressed = SPANS[node.textContent] === view.days));
    try {
      const [now, items] = await Promise.all([client.owner(), search.value.trim() ? found() : agenda()]);
      if (own !== latest) return;
      owner = now;
      showReloadFailure(failure, owner);
      setText(notice, "");
      reconcile(sections, items);
    } catch (error) {
      if (own !== latest) return;
      complain(error);
      if (sections.dataset.view !== JSON.stringify([view, search.value])) sections.replaceChildren(); // another day's
      return;
    }
    sections.dataset.view = JSON.stringify([view, search.value]);
  }

  async function agenda() {
    const days = Array.from({ length: view.days }, (_, n) => later(view.date, n));
    const [bookings, availability] = await Promise.all([
      client.list({ from: days[0], to: days.at(-1) }),
      client.availability(days[0]),
    ]);
    ({ venues } = availability);
    const section = (day) => {
      const own = bookings.filter(({ details }) => details.date === day);
      const options = { server, isToday: day === owner.today, isAlone: days.length === 1, ...actions };
      return [[day, own, options], () => daySection(day, own, options)];
    };
    const fullness = [availability, () => fullnessSection(availability, { server, ...actions })];
    return [...days.map(section), days.length === 1 && venues.length > 0 && fullness];
  }

  async function found() {
    const ranges = { "From today": { from: owner.today }, Earlier: { to: later(owner.today, -1) } };
    const section = async ([title, range]) => {
      const page = await client.search(search.value.trim(), range);
      return [[title, page], () => foundSection(title, page, { server, ...actions })];
    };
    return Promise.all(Object.entries(ranges).map(section));
  }

  date.addEventListener("change", () => date.value && go({ date: date.value }));
  search.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => signal.aborted || load(), TYPING_MS);
  });
  const timer = setInterval(() => document.hidden || load(), REFRESH_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  document.addEventListener("visibilitychange", () => document.hidden || load(), { signal });

  const step = (sign) => () => go({ date: later(view.date, sign * view.days) });
  main.replaceChildren(
    masthead("Bookings", signOut),
    element(
      "div.desk",
      failure,
      element(
        "div.toolbar",
        element(
          "div.actions.dates",
          iconButton(".repeats", step(-1), "back", "Earlier"),
          date,
          iconButton(".repeats", step(1), "forward", "Later"),
          button("", () => go({ date: owner.today }), "Today"),
        ),
        element("div.actions.spans", { role: "group", "aria-label": "Show" }, ...spans),
        search,
      ),
      element(
        "div.actions",
        button(".primary", () => ask(addForm), "Add a booking"),
        button("", () => ask(closeForm), "Close a day or time"),
      ),
      notice,
      status,
      sections,
      subscription(new URL(owner.calendar, SERVER).href),
    ),
  );
  load();
}

function subscription(address) {
  const input = element("input", { readonly: "", "aria-label": "Calendar address", value: address });
  input.addEventListener("focus", () => input.select());
  return element(
    "details.subscription",
    element("summary", "See these bookings in your own calendar"),
    element(
      "p.aside",
      "Subscribe to this address in your calendar app. Keep it private: it shows names and phone numbers to anyone " +
        "who has it. It stops working when you replace your key.",
    ),
    input,
  );
}

function later(day, days) {
  return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
}
