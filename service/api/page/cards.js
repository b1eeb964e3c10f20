// Venues, journeys, read-backs and bookings as cards. The server supplies the labels, so any town's will do.

import { stands, statusOf, titleOf } from "./bookings.js";
import { button, element, icon, pair, unseen } from "./dom.js";
import { contacts, linked } from "./links.js";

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
const SEVERAL = { question: "Do all of this?", yes: "Yes to all", no: "No" };
const TIME_ROLES = ["time", "departs", "arrives"];

/** `isOffered` gives it a button. In a list, its facts are folded away. */
export function venueCard({ id, name, tags, facts, journey, choice }, { isOffered, isListed, send }) {
  const list = factList(facts);
  const label = choice === "Book it" ? "Book" : "Choose";
  const press = () =>
    id ? send(`${label} ${name}`, { card: id, action: label.toLowerCase() }) : send(choice);
  return element(
    "article.card",
    element("h3", name),
    journey && element("div.journey", ...journey.map(stop)),
    tags.length > 0 && element("ul.tags", ...tags.map((tag) => element("li", tag))),
    isListed && !journey && list
      ? element("details", element("summary", "Details", unseen(` of ${name}`)), list)
      : list,
    isOffered && element("div.actions", button(".outline", press, label, unseen(` ${name}`))),
  );
}

/** One card, since one yes does them all. `bookings` has, for each request, the one that it would alter. */
export function readBackCard(requests, { bookings, server, send }) {
  const { question, yes, no } = requests.length > 1 ? SEVERAL : ACTIONS[requests[0].action];
  const part = (request, n) => [
    heading(ACTIONS[request.action].question, request, server),
    factList(
      detailsOf(request, server),
      request.action === "change" && bookings[n] ? detailsOf(bookings[n], server) : [],
    ),
  ];
  return element(
    "article.card.read-back",
    { "aria-label": question },
    ...requests.flatMap(part),
    requests.some(({ action }) => action === "make") && server?.notice && element("p.aside", server.notice),
    element(
      "div.actions",
      button(".primary", () => send("Yes"), yes),
      button("", () => send("No"), no),
    ),
  );
}

export function bookingCard(booking, { server, send, download }) {
  const { reference, status, details, unsettled, refused } = booking;
  const asked = unsettled?.requests.at(-1);
  const isOpen = stands(booking) && asked?.action !== "cancel";
  const action = (onClick, ...words) => button("", onClick, ...words, unseen(` ${reference}`));
  const [awaited, declined] = [asked, refused].map((request) => ACTIONS[request?.action]?.asked);
  return element(
    "article.card.booking",
    { "data-status": status },
    heading(statusOf(booking, server), booking, server),
    factList(detailsOf(booking, server)),
    awaited && element("p.aside", `${awaited} has been asked for, and awaits an answer.`),
    asked?.action === "change" && factList(detailsOf(asked, server), detailsOf(booking, server)),
    declined && !asked && element("p.aside", `${declined} was refused, so it stays as shown.`),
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
export function detailsOf({ domain, details }, server) {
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
export function spellDate(text, locale = "en_GB") {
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
