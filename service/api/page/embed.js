// The widget: a button on someone else's page, which opens the chat. Until it is pressed, the chat's code
// is not loaded, the API is not called and nothing is stored.
//
// A shadow root keeps styles from crossing either way, and the top layer keeps the site's own from covering or
// moving it. Its style sheets are constructed, which needs nothing of the site's `style-src`.

import { palette } from "./colours.js";
import { button, element, iconButton } from "./dom.js";

const FULL_SCREEN = "(max-width: 30em), (max-height: 30em)"; // as in widget.css
const RETRY_MS = 3_000;
const KEY_EVENTS = ["keydown", "keypress", "keyup"];

export async function embed({ siteKey, name, colour, greeting }) {
  const host = element("concierge-chat");
  const shadow = host.attachShadow({ mode: "open" });
  const title = name ? `Chat with ${name}` : "Chat";
  const dialog = element("dialog", { "aria-label": title });
  const launcher = iconButton(".launcher", () => (dialog.open ? dialog.close() : open()), "chat", title);
  const root = element("div.concierge", { popover: "manual", lang: "en" }, launcher, dialog);
  launcher.ariaHasPopup = "dialog";
  launcher.ariaExpanded = false;
  shadow.append(root);
  let loading, retry;

  /** Resolves to nothing if the server is out of reach, and then tries again while the dialog is open. */
  async function fill() {
    try {
      return await (loading ??= load(shadow, dialog, { siteKey, name, greeting }));
    } catch {
      loading = null;
      if (!dialog.firstChild) dialog.append(apology(dialog));
      clearTimeout(retry);
      retry = setTimeout(async () => dialog.open && begin(await fill()), RETRY_MS);
    }
  }

  function begin(loaded) {
    loaded?.chat.showEnd();
    loaded?.chat.focus();
    loaded?.conversation.refresh();
  }

  async function open() {
    const loaded = await fill();
    if (dialog.open) return;
    fitToScreen(dialog);
    // Where it covers the site, the site is out of reach. Elsewhere both can be used.
    if (matchMedia(FULL_SCREEN).matches) dialog.showModal();
    else dialog.show();
    launcher.ariaExpanded = true;
    begin(loaded);
  }

  dialog.addEventListener("close", () => {
    launcher.ariaExpanded = false;
    launcher.focus();
  });
  dialog.addEventListener(
    "keydown",
    (event) => event.key === "Escape" && !event.isComposing && dialog.close(),
  );
  for (const type of ["resize", "scroll"]) {
    visualViewport.addEventListener(type, () => dialog.open && fitToScreen(dialog));
  }
  // The site cannot see that these go to a text field, and would take them for its shortcuts.
  for (const type of KEY_EVENTS) dialog.addEventListener(type, (event) => event.stopPropagation());

  shadow.adoptedStyleSheets = await styleSheets("theme.css", "widget.css");
  if (document.readyState === "loading") {
    await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
  }
  if (document.querySelector(host.localName)) return; // the tag is on the page twice
  document.body.append(host);
  for (const [property, value] of Object.entries(palette(colour, root)))
    root.style.setProperty(property, value);
  root.showPopover();
}

async function load(shadow, dialog, { siteKey, name, greeting }) {
  // First, since a browser never asks again for a module that it failed to get.
  const sheets = await styleSheets("chat.css", "cards.css");
  const [{ Chat }, { Conversation }, { Client, VisitorClient }] = await Promise.all([
    import("./chat.js"),
    import("./conversation.js"),
    import("./client.js"),
  ]);
  shadow.adoptedStyleSheets = shadow.adoptedStyleSheets.toSpliced(1, 0, ...sheets); // between theme and widget
  const client = siteKey ? await VisitorClient.open(siteKey) : new Client();
  const conversation = new Conversation(client, `site.${client.scope ?? ""}`);
  const close = iconButton("", () => dialog.close(), "close", "Close the chat");
  const chat = new Chat(conversation, { name, greeting, after: close });
  dialog.replaceChildren(chat.node);
  return { chat, conversation };
}

function apology(dialog) {
  const words = element(
    "p",
    { role: "alert" },
    "Sorry, the chat cannot be reached just now. It will open when it can.",
  );
  return element(
    "div.apology",
    words,
    button("", () => dialog.close(), "Close"),
  );
}

/** A phone's keyboard, or too wide a site, hides part of the page. A reader's zoom is left alone. */
function fitToScreen(dialog) {
  const { offsetTop: top, offsetLeft: left, width, height, scale } = visualViewport;
  if (scale > 1) return;
  for (const [name, pixels] of Object.entries({ top, left, width, height })) {
    dialog.style.setProperty(`--${name}`, `${pixels}px`);
  }
}

function styleSheets(...names) {
  return Promise.all(
    names.map(async (name) => {
      const response = await fetch(new URL(name, import.meta.url));
      if (!response.ok) throw new Error(`Concierge could not load ${name} (HTTP ${response.status}).`);
      return new CSSStyleSheet().replace(await response.text());
    }),
  );
}
