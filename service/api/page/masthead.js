// What the owner's pages have in common: the way between them, and word of a town that failed to reload.

import { button, element, setText } from "./dom.js";

const PAGES = { Bookings: "owner.html", Review: "review.html", Chat: "./" };

export function masthead(current, signOut) {
  const link = ([name, href]) =>
    element("a", { href, ...(name === current && { "aria-current": "page" }) }, name);
  return element(
    "header.masthead",
    element("img", { src: "page/icon.svg", alt: "" }),
    element("h1.unseen", current),
    element("nav", ...Object.entries(PAGES).map(link)),
    signOut && button("", signOut, "Sign out"),
  );
}

/** `owner` is the answer of `GET /owner`. */
export function showReloadFailure(node, { reload_failure: failure }) {
  const lead = "Your latest changes to the town's files were not loaded, so visitors still see the old ones.";
  setText(node, failure ? `${lead} ${failure}` : "");
}
