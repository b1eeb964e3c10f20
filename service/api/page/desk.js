// The owner's forms. Each is a dialog that calls `done` with what the server made of it.

import { titleOf } from "./bookings.js";
import { spellDate } from "./cards.js";
import { explain } from "./client.js";
import { button, element } from "./dom.js";
import { randomId } from "./transcript.js";

const CONFLICT = 409;
const TYPES = {
  date: "date",
  time: "time",
  departs: "time",
  arrives: "time",
  party: "number",
  nights: "number",
  rooms: "number",
  phone: "tel",
  email: "email",
};
const NEEDED = ["date", "time", "party", "nights"];

export function addForm({ client, server, venues, date, done }) {
  const isVenue = ({ details }) =>
    Object.keys(details).length > 0 && !Object.values(details).some(({ role }) => role === "origin");
  const kinds = Object.entries(server.database.labels).filter(([, labels]) => isVenue(labels));
  const kind = element(
    "select",
    { name: "domain" },
    ...kinds.map(([key, { noun }]) => new Option(noun, key)),
  );
  const fields = element("div.fields");
  const fill = () => {
    const names = venues.filter(({ domain }) => domain === kind.value).map((each) => titleOf(each, server));
    const { noun = "venue" } = server.database.labels[kind.value] ?? {};
    fields.replaceChildren(
      field(noun, { name: "name", required: "", value: names.length === 1 ? names[0] : "" }, names),
      ...detailFields(kind.value, { date }, server, venues),
    );
  };
  kind.addEventListener("change", fill);
  fill();
  const key = randomId(); // so that a second try, after a lost answer, adds no second booking
  const submit = ({ domain, name, force, ...details }) =>
    client.add({ domain, name, details: givenIn(details, {}), force: Boolean(force) }, key);
  const choice = element("label", { ...(kinds.length < 2 && { hidden: "" }) }, "Kind", kind);
  return dialog("Add a booking", "Add", [choice, fields], submit, done);
}

export function changeForm({ client, server, venues, done }, booking) {
  const { details } = booking.unsettled?.requests.at(-1) ?? booking;
  const fields = element("div.fields", ...detailFields(booking.domain, details, server, venues));
  const submit = ({ force, ...edited }) =>
    client.change(booking.reference, { details: givenIn(edited, details), force: Boolean(force) });
  return dialog(`Change ${booking.reference}`, "Save", [summary(booking, server), fields], submit, done);
}

export function cancelForm({ client, server, done }, booking) {
  const submit = () => client.cancel(booking.reference);
  return dialog(`Cancel ${booking.reference}?`, "Yes, cancel it", [summary(booking, server)], submit, done);
}

export function closeForm({ client, server, venues, date, done }) {
  const names = venues.map((each) => titleOf(each, server));
  const fields = element(
    "div.fields",
    field("date", { name: "date", type: "date", value: date, required: "" }),
    names.length > 1 && field("only for", { name: "name", placeholder: "Everything" }, names),
    field("from", { name: "from", type: "time" }),
    field("until", { name: "to", type: "time" }),
  );
  const advice = "Leave the times empty to close the whole day. Bookings that stand are not cancelled.";
  const submit = async ({ force, ...closing }) => {
    await client.close(givenIn({ ...closing, to: closing.to === "00:00" ? "" : closing.to }, {}));
    return `That time on ${spellDate(closing.date, server.database.locale)} takes no more bookings.`;
  };
  return dialog("Close a day or time", "Close it", [element("p.aside", advice), fields], submit, done);
}

/** The inputs are named `details.KEY`, since a town may have a detail called `name`. */
function detailFields(domain, values, server, venues) {
  const labels = Object.entries(server.database.labels[domain]?.details ?? {});
  return labels.map(([key, { label, role }]) => {
    const staff = venues.filter((each) => role === "staff" && each.domain === key);
    const attributes = {
      name: `details.${key}`,
      type: TYPES[role] ?? "text",
      value: values[key] ?? "",
      "data-role": role,
      ...(TYPES[role] === "number" && { min: 1 }),
      ...(NEEDED.includes(role) && { required: "" }),
      ...(role === "staff" && { placeholder: "Whoever is free" }),
    };
    return field(
      label,
      attributes,
      staff.map((each) => titleOf(each, server)),
    );
  });
}

/** Only what differs is sent, so that a guest's own change in the meantime is not undone. */
function givenIn(values, before) {
  const entries = Object.entries(values).map(([name, value]) => [
    name.replace(/^details\./, ""),
    value.trim(),
  ]);
  return Object.fromEntries(entries.filter(([key, value]) => value !== (before[key] ?? "")));
}

function field(label, attributes, choices = []) {
  const list =
    choices.length > 0 && element("datalist", { id: randomId() }, ...choices.map((each) => new Option(each)));
  const input = element("input", { autocomplete: "off", ...attributes, ...(list && { list: list.id }) });
  return element("div.field", element("label", element("span", label), input), list);
}

function summary(booking, server) {
  const { person, date, time } = booking.details;
  const parts = [person, titleOf(booking, server), date && spellDate(date, server.database.locale), time];
  return element("p", parts.filter(Boolean).join(" · "));
}

/** If the time is full or closed, the owner is told, and may then insist. */
function dialog(title, verb, content, submit, done) {
  const fault = element("p.notice", { role: "alert" });
  const force = element("input", { type: "checkbox", name: "force" });
  const insist = element("label.insist", { hidden: "" }, force, "Take it anyway");
  const confirm = element("button.primary", verb);
  const actions = element(
    "div.actions",
    confirm,
    button("", () => node.close(), "Back"),
  );
  const form = element("form", element("h2", title), ...content, fault, insist, actions);
  const node = element("dialog", { "aria-label": title }, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      const outcome = await submit(Object.fromEntries(new FormData(form)));
      node.close();
      done(outcome);
    } catch (error) {
      fault.textContent = explain(error);
      insist.hidden &&= error.status !== CONFLICT;
      confirm.disabled = false;
      confirm.focus();
    }
  });
  node.addEventListener("close", () => node.remove());
  queueMicrotask(() => node.showModal()); // once the caller has put it on the page
  return node;
}
