// Phone numbers, email addresses and websites as links. A value of any other shape stays text.

import { element } from "./dom.js";

const CONTACT_ROLES = ["phone", "email", "website"];
const PHONE = /^\+?[\d ().-]+$/;
const EMAIL = /^[\w.+-]+@[\w-]+(\.[\w-]+)+$/;
const WEBSITE = /^(https?:\/\/)?[\p{L}\d-]+(\.[\p{L}\d-]+)*\.\p{L}{2,}(:\d+)?([/?#]\S*)?$/iu;

/** The contacts among `{role, value}` facts. One cell may hold several. */
export function contacts(facts) {
  return facts
    .filter(({ role }) => CONTACT_ROLES.includes(role))
    .flatMap(({ value }) => value.split(/\s*;\s*|,\s+/));
}

/** The text in pieces, with a link for each of `values` and no other: a reply may quote a user. */
export function linked(text, values) {
  const targets = values.filter((value) => value && address(value)).sort((a, b) => b.length - a.length);
  if (targets.length === 0) return [text];
  const pattern = targets.map((value) => value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  return text.split(new RegExp(`(${pattern})`)).map((piece, place) => (place % 2 ? link(piece) : piece));
}

function link(value) {
  const href = address(value);
  const elsewhere = href.startsWith("http") && { target: "_blank", rel: "noopener noreferrer" };
  return element("a", { href, ...elsewhere }, value);
}

function address(value) {
  // In "+44 (0)1632", the nought is dialled only from within the country.
  const digits = value.replace(/(?<=^\+.*)\(0\)|[^+\d]/g, "");
  if (PHONE.test(value) && digits.length >= 3) return `tel:${digits}`;
  if (EMAIL.test(value)) return `mailto:${value}`;
  const website = WEBSITE.exec(value);
  return website && (website[1] ? value.replace(/^http/i, "http") : `https://${value}`);
}
