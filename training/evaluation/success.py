"""Inform and Success for one dialogue, as Nekvinda and Dušek (2021) define them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from training.data.dialogue import Dialogue, DomainGoal
from training.data.domains import changed_domains
from training.data.ontology import State
from training.evaluation.venues import SEARCHED_DOMAINS, Venues, standard_value

_REQUESTABLE = {"phone": "PHONE", "address": "ADDRESS", "postcode": "POST", "trainid": "TRAINID"}


@dataclass(frozen=True, slots=True)
class ScoredTurn:
    classes: frozenset[str]  # the placeholders in the reply
    state: State
    active: Collection[str]


@dataclass(frozen=True, slots=True)
class Verdict:
    informed: bool
    succeeded: bool


def estimate_domains(states: Iterable[State]) -> Iterator[list[str]]:
    """The active domain of each turn, from how the state changes."""
    current: str | None = None
    before: State = {}
    changed_before: list[str] = []
    for state in states:
        changed = changed_domains(before, state)
        if changed and current not in changed:
            current = changed[0] if len(changed) == 1 else _fullest(changed, state)
        elif not changed and len(changed_before) > 1:
            current = next(
                (other for other in changed_before if other != current and other in state), current
            )
        before, changed_before = state, changed
        yield [current] if current else []


def _fullest(domains: Sequence[str], state: State) -> str:
    return max(domains, key=lambda domain: len(state[domain]))


def judge(dialogue: Dialogue, turns: Sequence[ScoredTurn], venues: Venues) -> dict[str, Verdict]:
    """A verdict for each domain of the goal. None succeeds unless all are informed."""
    informed = {domain: _informed(domain, goal, turns, venues) for domain, goal in dialogue.goal.items()}
    return {
        domain: Verdict(
            informed[domain],
            all(informed.values()) and _requested(goal) <= _provided(domain, dialogue, turns),
        )
        for domain, goal in dialogue.goal.items()
    }


def _informed(domain: str, goal: DomainGoal, turns: Sequence[ScoredTurn], venues: Venues) -> bool:
    if domain not in SEARCHED_DOMAINS or "name" in goal.info:
        return True
    identifier = "TRAINID" if domain == "train" else "NAME"
    offered: frozenset[str] = frozenset()
    for turn in turns:
        if domain in turn.active and identifier in turn.classes:
            matching = venues.query(domain, turn.state[domain]) if domain in turn.state else frozenset()
            if not offered or not offered <= matching:
                offered = matching
    if not offered:
        return domain == "train" and "trainid" not in goal.requests
    return offered <= venues.query(domain, {slot: standard_value(slot, v) for slot, v in goal.info.items()})


def _requested(goal: DomainGoal) -> set[str]:
    requested = {_REQUESTABLE[slot] for slot in goal.requests if slot in _REQUESTABLE}
    return requested | {"REFERENCE"} if goal.book else requested


def _provided(domain: str, dialogue: Dialogue, turns: Sequence[ScoredTurn]) -> set[str]:
    provided: set[str] = set()
    for turn, recorded in zip(turns, dialogue.turns, strict=False):
        if domain in turn.active:
            # A reference counts only once the recorded dialogue has a booking for it to refer to.
            provided |= turn.classes if domain in recorded.booked else turn.classes - {"REFERENCE"}
    return provided
