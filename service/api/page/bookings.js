// What a booking, as the server gives it, means to the person who holds it.

const REFUSALS = {
  make: (it) => `Sorry, ${it} was refused.`,
  change: (it) => `Sorry, the change to ${it} was refused. The booking stays as it was.`,
  cancel: (it) => `Sorry, ${it} could not be cancelled. It still stands.`,
};

export function stands({ status }) {
  return status === "confirmed" || status === "requested";
}

export function isUnsettled({ status }) {
  return status === "requested";
}

/** In an operator's own town, a booking that nobody has heard of is not called confirmed. */
export function statusOf({ status }, server) {
  if (status === "requested") return "Not yet confirmed";
  if (status === "confirmed" && server?.notice && !server.database.demonstration) return "Recorded";
  return capitalised(status);
}

/** A taxi has no name, and goes by its domain's noun. Some towns' files have no capitals. */
export function titleOf({ name, domain }, server) {
  const title = name ?? server?.database.labels[domain]?.noun ?? domain;
  if (title !== title.toLowerCase()) return title;
  return title.replace(/^.|\s(?!(?:and|at|in|of|the)\s)./gu, (initial) => initial.toUpperCase());
}

export function differs(booking, before) {
  const gist = ({ status, name, details }) => JSON.stringify([status, name, Object.entries(details).sort()]);
  return gist(booking) !== gist(before);
}

/** What has become of it outside the chat. `before` is how the page last knew it, if it did. */
export function newsOf(booking, before, server) {
  const it = `your booking ${booking.reference} (${titleOf(booking, server)})`;
  if (booking.refused && !isUnsettled(booking)) return REFUSALS[booking.refused.action](it);
  const isChanged = booking.status === before?.status && differs(booking, before);
  return `${capitalised(it)} ${isChanged ? "has been changed" : `is ${statusOf(booking, server).toLowerCase()}`}.`;
}

/** For its owner, who has just acted on it. */
export function outcomeOf(booking, server) {
  const it = `booking ${booking.reference} (${titleOf(booking, server)})`;
  if (isUnsettled(booking)) return `${capitalised(it)} awaits an answer from your booking system.`;
  if (booking.refused) return REFUSALS[booking.refused.action](it);
  return `${capitalised(it)} is ${booking.status === "confirmed" ? "saved" : booking.status}.`;
}

function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}
