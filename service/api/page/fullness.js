// How full each time of a day is, and what has been closed.

import { titleOf } from "./bookings.js";
import { button, element, unseen } from "./dom.js";

const FEW_VENUES = 8; // with more, only those that have a booking are shown

export function fullnessSection({ date, venues, truncated }, { server, reopen }) {
  const isBusy = ({ times }) => times.some(({ taken }) => taken > 0);
  // A service with no limit of its own is as full as its staff are.
  const isStaffed = ({ domain }) =>
    Object.values(server.database.labels[domain]?.details ?? {}).some(({ role }) => role === "staff");
  const telling = venues.filter((venue) => venue.capacity || !isStaffed(venue));
  const shown = telling.length > FEW_VENUES ? telling.filter(isBusy) : telling;
  const closure = ({ label, ...which }) =>
    element(
      "p.closure",
      element("span", label),
      button("", () => reopen({ date, ...which }), "Open again", unseen(`: ${label}`)),
    );
  return element(
    "section.fullness",
    element("h2", "How full it is"),
    ...closuresOf(venues, server).map(closure),
    ...shown.map((venue) => venueTimes(venue, server)),
    (truncated || shown.length < telling.length) &&
      element(
        "p.aside",
        truncated && venues.every(isBusy)
          ? "Only the first venues are shown."
          : "Venues with no booking are left out.",
      ),
  );
}

function venueTimes(venue, server) {
  const { counts, capacity, times } = venue;
  const slot = ({ time, taken, closed }) => {
    const meter = capacity > 1 && element("meter", { max: capacity, value: taken, "aria-hidden": "true" });
    const state = closed ? "closed" : capacity && taken >= capacity ? "full" : taken ? "busy" : "empty";
    const words =
      (capacity === 1 && ["Free", "Booked"][taken]) || (capacity ? `${taken} of ${capacity}` : `${taken}`);
    return element(
      "li",
      { "data-state": state },
      element("strong", time ?? "All day"),
      " ",
      element("span", closed && !taken ? "Closed" : words),
      meter,
    );
  };
  return element(
    "div.venue",
    element(
      "h3",
      titleOf(venue, server),
      capacity !== 1 && element("span.aside", ` ${counts}${capacity ? "" : ", with no limit"}`),
    ),
    times.length > 0 ? element("ul.slots", ...times.map(slot)) : element("p.aside", "No times on this day."),
  );
}

/** Each once. One that every domain has is of everything. */
function closuresOf(venues, server) {
  const all = venues.flatMap(({ domain, closures }) => closures.map((each) => ({ ...each, domain })));
  const isShared = ({ name, from, to }) =>
    !name &&
    venues.every(({ closures }) =>
      closures.some((each) => !each.name && each.from === from && each.to === to),
    );
  const described = all.map((closure) => {
    const { name, domain, from, to } = closure;
    const what = isShared(closure)
      ? "Closed"
      : `${name ? titleOf(closure, server) : `Each ${domain}`} is closed`;
    const label = `${what} ${from === "00:00" && to === "24:00" ? "all day" : `from ${from} to ${to}`}`;
    return [label, { label, from, to, ...(!isShared(closure) && { domain }), ...(name && { name }) }];
  });
  return [...new Map(described).values()];
}
