// Venues, journeys, read-backs and bookings as cards. The server supplies the labels, so any town's will do.

import { stands } from "./conversation.js";
import { button, element, icon, pair, unseen } from "./dom.js";
import { contacts, linked } from "./links.js";

const STATUSES = {
  confirmed: "Confirmed",
  requested: "Not yet confirmed",
  refused: "Refused",
  cancelled: "Cancelled",
};
const ACTIONS = {
  make: { question: "Book this?", yes: "Yes, book it", no: "No" },
  change: { question: "Make this change?", yes: "Yes, change it", no: "No", asked: "A change" },
  cancel: {
    question: "Cancel this booking?",
    yes: "Yes, cancel it",
    no: "No, keep it",
    asked: "Its cancellation",
  },
};
const TIME_ROLES = ["time", "departs", "arrives"];

/** `choice` is the message that chooses it, if any does. In a list, its facts are folded away. */
export function venueCard({ name, tags, facts, journey }, { choice, isListed, send }) {
  const list = factList(facts);
  const label = choice === "Book it" ? "Book" : "Choose";
  return element(
    "article.card",
    element("h3", name),
    journey && element("div.journey", ...journey.map(stop)),
    tags.length > 0 && element("ul.tags", ...tags.map((tag) => element("li", tag))),
    isListed && !journey && list
      ? element("details", element("summary", "Details", unseen(` of ${name}`)), list)
      : list,
    choice &&
      element(
        "div.actions",
        button(".outline", () => send(choice), label, unseen(` ${name}`)),
      ),
  );
}

/** `booking` is the one that the request would alter, if there is one. */
export function readBackCard(request, { booking, server, send }) {
  const { question, yes, no } = ACTIONS[request.action];
  const before = request.action === "change" && booking ? detailsOf(booking, server) : [];
  return element(
    "article.card.read-back",
    { "aria-label": question },
    heading(question, request, server),
    factList(detailsOf(request, server), before),
    request.action === "make" && server?.notice && element("p.aside", server.notice),
    element(
      "div.actions",
      button(".primary", () => send("Yes"), yes),
      button("", () => send("No"), no),
    ),
  );
}

export function bookingCard(booking, { server, send, download }) {
  const { reference, status, details, unsettled } = booking;
  const asked = unsettled?.requests.at(-1);
  const isOpen = stands(booking) && asked?.action !== "cancel";
  const action = (onClick, ...words) => button("", onClick, ...words, unseen(` ${reference}`));
  const awaited = ACTIONS[asked?.action]?.asked;
  return element(
    "article.card.booking",
    { "data-status": status },
    heading(STATUSES[status], booking, server),
    factList(detailsOf(booking, server)),
    awaited && element("p.aside", `${awaited} has been asked for, and awaits an answer.`),
    asked?.action === "change" && factList(detailsOf(asked, server), detailsOf(booking, server)),
    isOpen && server?.notice && element("p.aside", server.notice),
    isOpen &&
      element(
        "div.actions",
        details.date && action(() => download(reference), icon("calendar"), "Add to calendar"),
        action(() => send(`Change booking ${reference}`), "Change"),
        action(() => send(`Cancel booking ${reference}`), "Cancel"),
      ),
  );
}

/** A taxi has no name, and goes by its domain's noun. Some towns' files have no capitals. */
export function titleOf({ name, domain }, server) {
  const title = name ?? server?.database.labels[domain]?.noun ?? domain;
  if (title !== title.toLowerCase()) return title;
  return title.replace(/^.|\s(?!(?:and|at|in|of|the)\s)./gu, (initial) => initial.toUpperCase());
}

function heading(status, booking, server) {
  return element(
    "div.heading",
    element("div", element("p.status", status), element("h3", titleOf(booking, server))),
    booking.reference && element("p.reference", unseen("Reference "), booking.reference),
  );
}

function stop({ place, time }, end) {
  return element("p", unseen(end ? " to " : "From "), element("strong", time), " ", place);
}

/** A value that differs from its like in `before` is shown beside it. */
function factList(facts, before = []) {
  const rows = facts.map((fact) => {
    const old = before.find(({ label, value }) => label === fact.label && value !== fact.value);
    const was = old && element("s", unseen("instead of "), old.value);
    const row = pair(fact.label, ...linked(fact.value, contacts([fact])), was && " ", was);
    row.dataset.role = fact.role;
    return row;
  });
  return rows.length > 0 && element("dl.facts", ...rows);
}

/** In the schema's order, and then whatever the operator's system has added. A date tells its own weekday. */
function detailsOf({ domain, details }, server) {
  const labels = new Map(Object.entries(server?.database.labels[domain]?.details ?? {}));
  const keys = new Set([...labels.keys(), ...Object.keys(details)]);
  return [...keys]
    .filter((key) => Object.hasOwn(details, key) && !(key === "day" && details.date))
    .map((key) => {
      const { label, role } = labels.get(key) ?? { label: key.replaceAll("_", " "), role: "other" };
      const value = details[key];
      if (key === "date") return { label, role, value: spellDate(value, server?.database.locale) };
      return { label, role, value: TIME_ROLES.includes(role) ? spellTime(value) : value };
    });
}

/** In English like the replies, in the order of the town's country. */
function spellDate(text, locale = "en_GB") {
  const date = new Date(text);
  if (Number.isNaN(date.getTime())) return text;
  const country = /_([A-Z]{2})/.exec(locale)?.[1] ?? "GB";
  return date.toLocaleDateString(`en-${country}`, { dateStyle: "full", timeZone: "UTC" });
}

/** A timetable's day runs past 24:00. */
function spellTime(text) {
  const [hours, minutes] = text.split(":");
  return hours >= 24 ? `${String(hours - 24).padStart(2, "0")}:${minutes} the next day` : text;
}
