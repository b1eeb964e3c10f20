// What the agent made of one turn, for the developer's panel.

import { element, pair } from "./dom.js";

export function insight(turn) {
  if (!turn?.source)
    return [element("p.aside", "The state, matches and template of each reply appear here.")];
  const keys = new Set([...Object.keys(turn.state), ...Object.keys(turn.constraints)]);
  const domains = [...keys].map((key) => domain(key, turn));
  const missed = [!turn.understood && "The whole message", ...turn.ignored].filter(Boolean);
  const pieces = turn.template
    .split(/(\[[^\]]+\])/)
    .map((piece, n) => (n % 2 ? element("mark", piece) : piece));
  return [
    element(
      "dl.figures",
      pair("matches", String(turn.matches ?? "–")),
      pair("reply by", turn.source === "model" ? turn.model : "fallback"),
      pair("latency", turn.milliseconds === null ? "–" : `${turn.milliseconds.toFixed(1)} ms`),
    ),
    element("h2", `State after turn ${turn.turn}`),
    ...(domains.length > 0 ? domains : [element("p.aside", "Nothing asked for yet.")]),
    ...(missed.length > 0
      ? [element("h2", "Not applied"), ...missed.map((text) => element("p.box", text))]
      : []),
    element("h2", "Template"),
    element("p.box.template", ...pieces),
  ];
}

function domain(key, turn) {
  const constraints = (turn.constraints[key] ?? []).map((constraint) => [
    constraint.field,
    spell(constraint),
  ]);
  const values = new Map([...Object.entries(turn.state[key] ?? {}), ...constraints]);
  return element(
    key === turn.domain ? "div.box.domain.active" : "div.box.domain",
    element("h3", key),
    element("dl.facts", ...[...values].map(([field, value]) => pair(field, value))),
  );
}

function spell({ one_of, all_of, none_of, min, max }) {
  if (one_of) return one_of.join(" or ");
  if (all_of) return all_of.join(" and ");
  if (none_of) return `not ${none_of.join(" or ")}`;
  return [min !== undefined && `from ${min}`, max !== undefined && `up to ${max}`].filter(Boolean).join(" ");
}
