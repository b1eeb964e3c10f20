// Elements. Nothing here parses HTML, so whatever a user, a town or a booking system says stays text.

const SVG = "http://www.w3.org/2000/svg";
const ICONS = {
  back: "M15 5l-7 7 7 7",
  calendar: "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4",
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3zM8 9h8M8 12.5h5",
  close: "M6 6l12 12M18 6L6 18",
  code: "M9 7l-5 5 5 5M15 7l5 5-5 5",
  forward: "M9 5l7 7-7 7",
  plus: "M12 5v14M5 12h14",
  send: "M12 19V5M6 11l6-6 6 6",
  thumbDown: "M16 4H7.5L4 13v2h6l-1 4.5 2 1.5 5-7zM16 4h4v10h-4",
};

/** `element("p.note", { title: "optional attributes" }, "text", child)`. What is false or null is left out. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean));
  return node;
}

export function button(classes, onClick, ...children) {
  const node = element(`button${classes}`, ...children);
  node.type = "button";
  // A reply can come between the halves of a double click, and put a "Yes" under the pointer.
  node.addEventListener("click", (event) => (event.detail < 2 || node.matches(".repeats")) && onClick());
  return node;
}

export function iconButton(classes, onClick, name, label) {
  return button(classes, onClick, { "aria-label": label, title: label }, icon(name));
}

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** For screen readers alone. */
export function unseen(text) {
  return element("span.unseen", text);
}

export function bubble(speaker, ...words) {
  const label = unseen(speaker === "user" ? "User: " : "Reply: ");
  return element(`p.bubble.${speaker}`, label, element("span.said", { dir: "auto" }, ...words));
}

export function pair(label, ...value) {
  return element("div", element("dt", label), element("dd", ...value));
}

/** Writes only a change, since a screen reader repeats whatever is written to a live region. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const signatures = new WeakMap();

/**
 * Gives `parent` a child for each `[data, build]`. A child whose data is as before stays in place, and so keeps
 * its focus, its selection and a screen reader's position.
 */
export function reconcile(parent, items) {
  const old = new Map([...parent.children].map((node) => [signatures.get(node), node]));
  const nodes = items.filter(Boolean).map(([data, build]) => {
    const signature = JSON.stringify(data);
    const node = old.get(signature) ?? build();
    old.delete(signature);
    signatures.set(node, signature);
    return node;
  });
  const kept = new Set(nodes);
  for (const node of [...parent.children]) if (!kept.has(node)) node.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}
