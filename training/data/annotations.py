"""One entry of the corpus's data.json, turned into a Dialogue."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec

from training.data.dialogue import Act, Dialogue, DomainGoal, Turn
from training.data.domains import GENERAL, changed_domains, turn_domain
from training.data.ontology import BOOKING_SLOTS, DOMAINS, SEARCH_SLOTS, State
from training.data.spelling import Speller, slot_name
from training.data.tables import Database


class _Utterance(msgspec.Struct):
    text: str
    metadata: dict[str, msgspec.Raw] = {}
    dialog_act: dict[str, list[tuple[str, str]]] | str = {}  # or "No Annotation"
    span_info: list[tuple[str, str, str, int, int]] = []


class _Entry(msgspec.Struct):
    goal: dict[str, msgspec.Raw]
    log: list[_Utterance]


class _Goal(msgspec.Struct):
    info: dict[str, Any] = {}
    reqt: list[str] | dict[str, Any] = []
    book: dict[str, Any] = {}
    fail_info: dict[str, Any] = {}
    fail_book: dict[str, Any] = {}


class _Belief(msgspec.Struct):
    semi: dict[str, Any] = {}
    book: dict[str, Any] = {}


class AnnotationReader:
    def __init__(self, database: Database) -> None:
        self._speller = Speller(database)
        # Nearly every turn repeats labels that were seen before.
        self._belief = cache(self._read_belief)
        self._act = cache(self._read_act)

    def dialogue(self, name: str, encoded: msgspec.Raw) -> Dialogue:
        entry = msgspec.json.decode(encoded, type=_Entry)
        goal = self._goal(entry.goal)
        turns: list[Turn] = []
        topic = GENERAL
        for user, system in zip(entry.log[::2], entry.log[1::2], strict=False):
            beliefs = {
                domain: self._belief(domain, bytes(belief))
                for domain, belief in system.metadata.items()
                if domain in DOMAINS
            }
            state: State = {domain: dict(slots) for domain, (slots, _) in beliefs.items() if slots}
            acts = self._acts(system)
            changed = changed_domains(turns[-1].state if turns else {}, state)
            domain = turn_domain(user.text, system.text, acts, changed, topic, goal)
            topic = topic if domain == GENERAL else domain
            turns.append(
                Turn(
                    user=user.text.strip(),
                    system=system.text.strip(),
                    state=state,
                    booked={domain: booked for domain, (_, booked) in beliefs.items() if booked},
                    user_acts=self._acts(user),
                    system_acts=acts,
                    user_spans=tuple(self._act(*span[:3]) for span in user.span_info),
                    system_spans=tuple(self._act(*span[:3]) for span in system.span_info),
                    domain=domain,
                )
            )
        # A taxi joins places that were found before it; a goal that was never reached comes after the rest.
        order = [*(turn.domain for turn in turns if turn.domain != "taxi"), *DOMAINS]
        ordered = {domain: goal[domain] for domain in sorted(goal, key=order.index)}
        return Dialogue(id=name.lower().removesuffix(".json"), goal=ordered, turns=tuple(turns))

    def _goal(self, encoded: Mapping[str, msgspec.Raw]) -> dict[str, DomainGoal]:
        goals = {
            domain: msgspec.json.decode(encoded[domain], type=_Goal)
            for domain in DOMAINS
            if domain in encoded
        }
        return {
            domain: DomainGoal(
                info=self._slots(domain, goal.info),
                requests=tuple(slot_name(domain, slot) for slot in goal.reqt),
                book=self._slots(domain, goal.book),
                fail_info=self._slots(domain, goal.fail_info),
                fail_book=self._slots(domain, goal.fail_book),
            )
            for domain, goal in goals.items()
            if goal.info or goal.reqt or goal.book
        }

    def _slots(self, domain: str, labels: Mapping[str, Any]) -> dict[str, str]:
        allowed = (*SEARCH_SLOTS[domain], *BOOKING_SLOTS.get(domain, ()))
        return {
            slot: value
            for key, raw in labels.items()
            if (slot := key.lower()) in allowed and (value := self._speller.value(domain, slot, str(raw)))
        }

    def _read_belief(self, domain: str, encoded: bytes) -> tuple[dict[str, str], list[dict[str, str]]]:
        belief = msgspec.json.decode(encoded, type=_Belief)
        booked = [
            {
                slot: value
                for key, raw in booking.items()
                if (value := self._speller.value(domain, slot := slot_name(domain, key), str(raw)))
            }
            for booking in msgspec.convert(belief.book.get("booked", []), list[dict[str, Any]])
        ]
        return self._slots(domain, belief.semi | belief.book), booked

    def _acts(self, utterance: _Utterance) -> tuple[Act, ...]:
        if isinstance(utterance.dialog_act, str):
            return ()
        return tuple(self._act(name, *pair) for name, pairs in utterance.dialog_act.items() for pair in pairs)

    def _read_act(self, name: str, label: str, raw: str) -> Act:
        domain, _, intent = name.lower().partition("-")
        slot = slot_name(domain, label)
        value = self._speller.value(domain, slot, raw)
        return Act(domain, intent, slot, value, raw.strip() if value else "")
