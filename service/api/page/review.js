// The review page: the turns that went wrong, commonest first, each with its conversation.

import { explain } from "./client.js";
import { bubble, button, element } from "./dom.js";
import { masthead, showReloadFailure } from "./masthead.js";
import { signIn } from "./signin.js";

const NEARBY_TURNS = 2;
const REASONS = {
  not_understood: {
    title: "Not understood",
    advice: "Add the visitor's word to a domain's or a field's words in town.toml, or answer it in faq.csv.",
  },
  ignored: {
    title: "Wish ignored",
    advice: "Add a column that holds it, a word for a column that already does, or a row in faq.csv.",
  },
  no_match: {
    title: "No match",
    advice: "If the town has it under another name, add an alias in town.toml.",
  },
  handover: {
    title: "Sent to a person",
    advice: "The turns before it show what the visitor could not get.",
  },
  thumbs_down: {
    title: "Thumbs-down",
    advice: "Check the reply's facts against the town's files.",
  },
};

const main = document.querySelector("main");

signIn(main, (client) => Promise.all([client.review(), client.owner()]), show);

function show({ client, answer, signOut }) {
  let chosen = null;
  const notice = element("p.notice", { role: "alert" });
  const failure = element("p.notice", { role: "alert" });
  const count = element("p.aside", { role: "status", tabindex: "-1" });
  const groups = element("div.groups");
  const filters = Object.entries(REASONS).map(([reason, { title }]) => {
    const total = element("strong");
    const node = button(".filter", () => load(chosen === reason ? null : reason), total, " ", title);
    return { reason, node, total };
  });

  async function load(reason) {
    chosen = reason;
    try {
      const answer = await Promise.all([client.review(reason), client.owner()]);
      if (chosen === reason) draw(answer);
    } catch (error) {
      notice.textContent = explain(error);
    }
  }

  async function markDone(group) {
    try {
      await client.markDone(group);
      await load(chosen);
      count.focus();
    } catch (error) {
      notice.textContent = explain(error);
    }
  }

  function draw([review, owner]) {
    showReloadFailure(failure, owner);
    for (const { reason, node, total } of filters) {
      total.textContent = review.totals[reason].toLocaleString();
      node.ariaPressed = reason === chosen;
    }
    notice.textContent = "";
    count.textContent = summary(review);
    groups.replaceChildren(...review.groups.map((each) => group(each, client, () => markDone(each))));
  }

  draw(answer);
  main.replaceChildren(
    masthead("Review", signOut),
    element(
      "div.review",
      failure,
      element(
        "div.filters",
        { role: "group", "aria-label": "Show only" },
        ...filters.map(({ node }) => node),
      ),
      notice,
      element(
        "div.actions.tally",
        count,
        button("", () => load(chosen), "Refresh"),
      ),
      groups,
    ),
  );
}

function summary({ groups, total_groups: total, truncated }) {
  if (total === 0) return "Nothing to review.";
  const shown =
    groups.length < total ? `The commonest ${groups.length} of ${total} groups.` : "Commonest first.";
  return truncated ? `${shown} Only the latest turns are counted.` : shown;
}

function group({ reason, subject, domain, count, sessions, last_seen: lastSeen, examples }, client, onDone) {
  const { title, advice } = REASONS[reason];
  const facts = [
    title,
    domain,
    `${sessions} ${sessions === 1 ? "conversation" : "conversations"}`,
    moment(lastSeen),
  ];
  return element(
    "details.group",
    element(
      "summary",
      element("span.count", `${count}×`),
      element(
        "span",
        element("bdi.subject", subject),
        element("span.aside", facts.filter(Boolean).join(" · ")),
      ),
    ),
    element("div.advice.actions", element("p", advice), button("", onDone, "Mark as done")),
    ...examples.map((each) => example(each, client)),
  );
}

function example({ session, visitor, turn, time, conversation }, client) {
  const exchanges = (turns) =>
    turns.map((each) =>
      element(
        each.turn === turn ? "div.exchange.marked" : "div.exchange",
        { "aria-current": each.turn === turn },
        bubble("user", each.user),
        bubble("agent", each.text),
      ),
    );
  const log = element(
    "div",
    ...exchanges(conversation.filter((each) => Math.abs(each.turn - turn) <= NEARBY_TURNS)),
  );
  const caption = element("p.aside", { role: "status" }, `${moment(time)} · turn ${turn}`);
  const showAll = async () => {
    try {
      const whole = await client.session(session, visitor);
      if (whole) log.replaceChildren(...exchanges(whole.turns));
      caption.textContent = whole
        ? `${moment(time)} · turn ${turn} of ${whole.turns.length}`
        : "The rest has expired.";
    } catch (error) {
      caption.textContent = explain(error);
    }
  };
  return element(
    "div.example",
    element("div.actions", caption, button(".plain", showAll, "Whole conversation")),
    log,
  );
}

function moment(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
