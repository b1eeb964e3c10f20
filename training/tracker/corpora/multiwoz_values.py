"""The values that a MultiWOZ message gives.

The wizards often noted a value a turn or two late, or never. So a value is labelled in the message that says
it, provided that a state near that turn or the user's goal confirms it.
"""

import re
from collections.abc import Collection, Mapping, Sequence

from service.dialogue.acts import Move
from service.dialogue.commands import Command, Constrain, Give, Refer
from service.schema import NO, YES, Anything, Between, OneOf
from service.schema.constraints import exactly
from training.data.ontology import DONTCARE
from training.data.spelling import TIME_SLOTS
from training.tracker.corpora import cues
from training.tracker.corpora import multiwoz_words as words
from training.tracker.corpora.labels import Labels
from training.tracker.corpora.multiwoz_slots import (
    Slot,
    command_for,
    is_held,
    is_known,
    pair,
    pair_of,
    settled_in,
)
from training.tracker.corpora.multiwoz_words import Said
from training.tracker.example import Span


def _kinds(domain: str, slot: str) -> tuple[str, ...]:
    if slot in ("departure", "destination"):
        return ("station", "name", "ordinary") if domain == "taxi" else ("station",)
    if slot == "name":
        return ("name", "ordinary")
    return ("time",) if slot in TIME_SLOTS else ("number",) if slot in words.UNITS else (slot,)


class ValueLabeller:
    """For one message. `changes` are what the wizard noted, and `confirmed` what the user wanted."""

    def __init__(self, labels: Labels, said: Sequence[Said], asked: Collection[Slot]) -> None:
        self._labels, self._said, self._asked = labels, said, asked
        self._text = cues.lowered(labels.text)
        self._taken: dict[Span, str] = {}  # -> slot

    def label(self, changes: Mapping[Slot, str], confirmed: Mapping[Slot, Collection[str]]) -> None:
        settled = {*self._asked, *self._labelled()}
        slots = [slot for slot in confirmed if slot not in settled and is_held(self._labels.town, *slot)]
        # What the wizard noted has first claim to the words.
        for slot in sorted(slots, key=lambda slot: slot not in changes):
            noted = changes.get(slot)
            if slot[1] in words.AMENITIES:
                self._amenity(slot, noted)
            elif slot == ("hotel", "type") and not self._mentions(slot, ["guesthouse"]):
                self._hotel_type(noted, confirmed[slot])
            elif not (noted and self._spoken(slot, [noted], is_noted=True)):
                is_spoken = self._spoken(slot, confirmed[slot], is_noted=False)
                if noted and not is_spoken:
                    self._unspoken(slot, noted)
        self._shrug()
        self._labels.doubt(*(self._pair(slot) for slot in slots if self._is_left_open(slot)))

    def _labelled(self) -> set[Slot]:
        return {pair_of(each) for each in self._labels.commands if isinstance(each, Constrain | Give | Refer)}

    def _shrug(self) -> None:
        """ "It doesn't matter" answers a question about one field, though the wizards seldom noted it."""
        for act in self._labels.context.said[-1:]:
            if (
                act.move is Move.ASK_FIELD
                and act.domain
                and len(act.fields) == 1
                and words.SHRUG.search(self._text)
            ):
                slot = (act.domain, act.fields[0])
                if slot not in self._labelled() and not self._mentions(slot):
                    self._labels.add(Constrain(*slot, Anything()), at=0)

    def _pair(self, slot: Slot) -> Slot:
        return pair(self._labels.town, slot)

    def _command(self, slot: Slot, value: str) -> Command | None:
        return command_for(self._labels.town, self._labels.context.now.date(), slot, value)

    def _mentions(self, slot: Slot, values: Collection[str] | None = None) -> list[Said]:
        return [
            said
            for said in self._said
            if said.kind in _kinds(*slot)
            and (values is None or any(value in values for value in said.values))
        ]

    def _is_free(self, said: Said, slot: Slot) -> bool:
        """Two domains may share a day or an area. Nothing else serves twice."""
        return said.span not in self._taken or self._taken[said.span] == slot[1] in ("day", "area")

    def _fits(self, said: Said, name: str, is_noted: bool) -> bool:
        before, after = self._text[: said.span[0]], self._text[said.span[1] :]
        if name in words.UNITS:
            units = {unit for unit in words.UNITS if words.UNITS[unit].match(after)}
            units = units or {unit for unit in words.UNITS if words.LEADS[unit].search(before)}
            return name in units or (is_noted and not units)
        if said.values == ("cambridge",) and not is_noted:
            return bool(words.TOWARDS.search(before))
        return is_noted or said.kind != "ordinary"

    def _spoken(self, slot: Slot, values: Collection[str], is_noted: bool) -> bool:
        for said in self._mentions(slot, values):
            if self._is_free(said, slot) and self._fits(said, slot[1], is_noted):
                self._taken[said.span] = slot[1]
                self._say(slot, next(value for value in said.values if value in values), said)
                return True
        # A value that the town lacks.
        for value in values if slot[1] in ("food", "name", "departure", "destination", "department") else ():
            found = re.search(rf"\b{re.escape(value)}\b", self._text)
            if found and not any(
                each.span[0] < found.end() and found.start() < each.span[1] for each in self._said
            ):
                if slot[0] == "taxi" and any(
                    noun.fullmatch(value.removeprefix("the ")) for noun in words.NOUNS.values()
                ):
                    return False
                self._add(slot, value, found.span())
                if slot[1] != "food" and not is_noted:
                    self._labels.doubt(self._pair(slot))
                return True
        return False

    def _say(self, slot: Slot, value: str, said: Said) -> None:
        before = self._text[: said.span[0]]
        is_other_bound = (
            slot[0] == "train" and slot[1] in words.OTHER_BOUND and words.OTHER_BOUND[slot[1]].search(before)
        )
        # With no a.m. or p.m., the wizard's reading of "at 5:30" is only his own.
        if cues.NEGATED.search(before) or is_other_bound or value != said.values[0]:
            self._labels.doubt(self._pair(slot))
        joined = [
            other
            for other in self._mentions(slot)
            if words.OR.fullmatch(
                self._text[min(said.span[1], other.span[1]) : max(said.span[0], other.span[0])]
            )
        ]
        if joined and slot[1] in ("food", "area", "pricerange", "type"):
            both = sorted([said, *joined], key=lambda each: each.span)
            self._taken |= {each.span: slot[1] for each in both}
            wish = OneOf(tuple(dict.fromkeys(each.values[0] for each in both)))
            self._labels.add(Constrain(*slot, wish), *(each.span for each in both))
        elif slot[1] == "stars" and words.AT_LEAST.search(self._text):
            self._labels.add(Constrain(*slot, Between(float(value))), said.span)
        else:
            self._add(slot, value, said.span)

    def _add(self, slot: Slot, value: str, *spans: Span) -> None:
        if command := self._command(slot, value):
            self._labels.add(command, *spans)
        else:
            self._labels.doubt(self._pair(slot))

    def _unspoken(self, slot: Slot, value: str) -> None:
        """The wizard noted a value that the message does not spell out."""
        labels, text, command = self._labels, self._text, self._command(slot, value)
        if slot[1] == "name" or command is None:  # A name comes from an offer that the user took.
            if slot[1] == "name" and value not in self._row_names() and value != DONTCARE:
                labels.doubt(slot)
        elif is_known(labels.context, command):
            return
        elif value == DONTCARE:
            labels.add(command)
            if not cues.INDIFFERENT.search(text) and not cues.NO.search(text):
                labels.doubt(slot)
        elif value in words.PARAPHRASES and (found := words.PARAPHRASES[value].search(text)):
            labels.add(command, found.span())
        elif slot[1] == "people" and value == "1" and (alone := words.ALONE.search(text)):
            labels.add(command, alone.span())
        elif sources := list(settled_in(labels.context, slot, value)):
            named = [
                (found.start(), source) for source in sources if (found := words.NOUNS[source].search(text))
            ]
            at, source = named[0] if named else (len(text), None)
            labels.add(Refer(*self._pair(slot), source), at=at, meaning=command)
            is_place = slot[1] in ("departure", "destination")
            if not ((named or words.BETWEEN.search(text)) if is_place else words.REFERS_BACK.search(text)):
                labels.doubt(self._pair(slot))
        else:
            labels.add(command)
            labels.doubt(self._pair(slot))

    def _row_names(self) -> set[str]:
        return {row.name for row in (*self._labels.context.focus.values(), *self._labels.context.listed)}

    def _amenity(self, slot: Slot, noted: str | None) -> None:
        labels, found = self._labels, words.AMENITIES[slot[1]].search(self._text)
        if not found:
            if noted and (command := self._command(slot, noted)) and not is_known(labels.context, command):
                labels.add(command)
                labels.doubt(slot)
            return
        start, end = cues.sentence_around(self._text, found.start())
        clauses = re.split(
            r"\bbut\b|\bthough\b|as long as|so long as|however|, and|and (?=i |it )", self._text[start:end]
        )
        clause = next((each for each in clauses if found[0] in each), "")
        if words.NO_NEED.search(clause) and not re.search(
            r"\bwith\b|just|only|,", clause.partition(found[0])[0][4:]
        ):
            # The corpus has this as "no", which would rule out every hotel that has it.
            labels.add(Constrain(*slot, Anything()), found.span())
        elif not words.ANY_NEGATION.search(clause):
            labels.add(Constrain(*slot, exactly(YES)), found.span())
        else:
            if noted in (YES, NO, DONTCARE):
                self._add(slot, noted, found.span())
            labels.doubt(slot)

    def _hotel_type(self, noted: str | None, confirmed: Collection[str]) -> None:
        """Wizards noted the type whenever they heard "hotel", or never."""
        slot, said = ("hotel", "type"), self._mentions(("hotel", "type"), ["hotel"])
        if said and "hotel" in confirmed and words.TRUE_HOTEL.search(self._text):
            self._add(slot, "hotel", said[-1].span)
        elif noted and noted != "hotel":
            self._unspoken(slot, noted)

    def _is_left_open(self, slot: Slot) -> bool:
        """Whether the words may give this slot something that no label accounts for."""
        for said in self._mentions(slot):
            is_domain_word = said.values == ("hotel",) or said.kind == "ordinary"
            is_town = said.values == ("cambridge",) and not words.TOWARDS.search(self._text[: said.span[0]])
            if said.span not in self._taken and not is_domain_word and not is_town:
                return True
        key = self._pair(slot)
        cue = words.HINTS.get(slot[1])
        is_asked = any(
            key[1] in (*act.fields, *act.details)
            for act in self._labels.context.said[-1:]
            if act.move.is_question
        )
        is_vague = (
            cues.INDIFFERENT.search(self._text) or cues.NO.search(self._text) or cues.YES.search(self._text)
        )
        return key not in self._labelled() and bool(
            (cue and cue.search(self._text)) or (is_asked and is_vague)
        )
