// Bookings as their owner reads them: who is coming and when, how to reach them, and what they asked for.

import { stands, titleOf } from "./bookings.js";
import { detailsOf, spellDate } from "./cards.js";
import { button, element, unseen } from "./dom.js";
import { contacts, linked } from "./links.js";

const STATUSES = { requested: "Awaits your booking system", cancelled: "Cancelled", refused: "Refused" };

export function daySection(day, bookings, options) {
  const [standing, over] = [bookings.filter(stands), bookings.filter((booking) => !stands(booking))];
  const people = standing.reduce((sum, { details }) => sum + Number(details.people ?? 0), 0);
  const counts = [
    counted(standing.length, "booking", "bookings"),
    people && counted(people, "person", "people"),
  ];
  const title = `${options.isToday ? "Today, " : ""}${spellDate(day, options.server.database.locale)}`;
  return element(
    "section.day",
    element(
      "div.day-heading",
      element("h2", options.isAlone ? title : button(".plain", () => options.open(day), title)),
      element("p.aside", counts.filter(Boolean).join(" · ")),
    ),
    ...standing.map((booking) => entry(booking, options)),
    over.length > 0 &&
      element(
        "details.over",
        element("summary", `${over.length} cancelled or refused`),
        ...over.map((booking) => entry(booking, options)),
      ),
  );
}

export function foundSection(title, { bookings, next }, options) {
  const count = counted(bookings.length, "booking", "bookings");
  return element(
    "section.day",
    element(
      "div.day-heading",
      element("h2", title),
      element("p.aside", next ? `The first ${count}. Type more to find the others.` : count),
    ),
    ...bookings.map((booking) => entry(booking, { ...options, hasDate: true })),
  );
}

function entry(booking, { server, hasDate, change, cancel }) {
  const facts = detailsOf(booking, server);
  const take = (...roles) => {
    const place = facts.findIndex(({ role }) => roles.includes(role));
    return place < 0 ? null : facts.splice(place, 1)[0].value;
  };
  const [date, time, person, party, note] = [
    ["date"],
    ["time", "departs"],
    ["person"],
    ["party"],
    ["note"],
  ].map((roles) => take(...roles));
  const venue = titleOf(booking, server);
  const { reference, status } = booking;
  const fact = (each) =>
    element("span", `${each.label} `, element("bdi", ...linked(each.value, contacts([each]))));
  const action = (onClick, label) => button("", () => onClick(booking), label, unseen(` ${reference}`));
  return element(
    "article.entry",
    { "data-status": status },
    element("p.time", time ?? "–"),
    element(
      "div.who",
      element(
        "h3",
        element("bdi", person ?? venue),
        party && ` · ${counted(Number(party), "person", "people")}`,
      ),
      element(
        "p.particulars",
        hasDate && date && element("span", date),
        person && element("span", venue),
        ...facts.map(fact),
        element("span.code", reference),
      ),
      note && element("p.note", unseen("Note: "), element("bdi", note)),
      STATUSES[status] && element("p.status", STATUSES[status]),
    ),
    stands(booking) && element("div.actions", action(change, "Move or change"), action(cancel, "Cancel")),
  );
}

function counted(count, one, many) {
  return `${count || "No"} ${count === 1 ? one : many}`;
}
