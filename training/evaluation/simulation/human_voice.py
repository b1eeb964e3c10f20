"""The plain user's voice: people's messages from the corpus, refilled with the goal's values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from random import Random

from service.database import Town
from service.dialogue.commands import Ask, Book, Browse, Command, Constrain, Give, Pick, Seek, Signal
from service.schema import Anything, Domain, Kind, Shape
from service.schema.calendar import DATE_KEY, WEEKDAY_KEY, weekday
from service.schema.constraints import exactly
from service.schema.slots import plain_value
from training.data.ontology import BOOKING_SLOTS, DONTCARE
from training.data.spelling import NUMBER_WORDS
from training.evaluation.simulation.harvest import (
    ACCEPTS_OFFER,
    FAREWELL,
    IN_TIME,
    RECOMMEND,
    SAME,
    WHAT_WAS_ASKED,
    Meaning,
    Phrasing,
)
from training.evaluation.simulation.intention import Intention, Utterance, Voice

_WORD_FOR = {digits: word for word, digits in NUMBER_WORDS.items()}
_SPOKEN = {
    "swimmingpool": "swimming pool",
    "concerthall": "concert hall",
    "mutliple sports": "multiple sports",
}


@dataclass(frozen=True, slots=True)
class _Menu:
    """An intention in the corpus's slots."""

    intention: Intention
    values: Mapping[str, str]
    informs: Mapping[str, tuple[Command, ...]]
    questions: Mapping[str, Command]
    fixed: frozenset[tuple[str, str]]  # each value, and any other way to give it: "the same day"
    echoes: Mapping[str, str]

    def commands(self, meaning: Meaning) -> tuple[Command, ...] | None:
        """What the words would do, or None if the user does not mean all of that."""
        intention, key = self.intention, self.intention.domain.key
        if meaning.opens != (Seek(key) in intention.framing) or not meaning.fixed <= self.fixed:
            return None
        if any(self.values.get(slot, DONTCARE) == DONTCARE for slot in meaning.blanks):
            return None
        if (meaning.tentative and intention.is_correction) or meaning.questions - {
            "reference",
            *self.questions,
        }:
            return None
        said = [command for slot in sorted(meaning.slots) for command in self.informs[slot]]
        goes_on = not meaning.slots.isdisjoint(BOOKING_SLOTS.get(key, ())) or meaning.books
        if (goes_on or meaning.questions) and not set(intention.first) <= set(said):
            return None
        if "reference" in meaning.questions and not goes_on:
            return None
        said += [self.questions[slot] for slot in sorted(meaning.questions - {"reference"})]
        said += self._frame(meaning)
        is_allowed = set(said) <= {*intention.framing, *intention.needed, *intention.optional}
        is_enough = not intention.needed or not set(said).isdisjoint(intention.needed)
        # A correction needs no "no", and an order no "yes". A bare "yes, please" stands for the order too.
        spare: set[Command] = (
            {Signal.YES, Signal.NO} if len(intention.framing) > 1 or intention.needed else set()
        )
        spare |= {Book(key)} if meaning.polarity == ACCEPTS_OFFER else set()
        return (
            tuple(said) if is_allowed and is_enough and set(intention.framing) - spare <= set(said) else None
        )

    def _frame(self, meaning: Meaning) -> list[Command]:
        domain = self.intention.domain
        if meaning.polarity == ACCEPTS_OFFER:
            return [Signal.YES]
        books = meaning.books or (meaning.opens and domain.shape is Shape.SERVICE)
        answer = [Signal(meaning.polarity)] if meaning.polarity else []
        return [*answer, *[Seek(domain.key)] * meaning.opens, *[Book(domain.key)] * books]


class HumanVoice:
    def __init__(self, town: Town, phrasings: Iterable[Phrasing], fallback: Voice) -> None:
        """`fallback` words what nobody in the split happened to say."""
        self._town, self._fallback = town, fallback
        self._phrasings: dict[str | None, dict[Meaning, list[Phrasing]]] = defaultdict(dict)
        for phrasing in phrasings:
            self._phrasings[phrasing.meaning.domain].setdefault(phrasing.meaning, []).append(phrasing)

    def say(self, intention: Intention, rng: Random) -> Utterance:
        """Any one of the human phrasings that fit, each as likely as the next."""
        menu, domain = self._menu(intention), intention.domain
        fitting = [
            (phrasing, commands)
            for key in (domain.key, None)
            for meaning, alike in self._phrasings[key].items()
            if (commands := menu.commands(meaning))
            for phrasing in alike
        ]
        # People's "a hotel" may mean any place to stay, so one who was offered a guesthouse spells it out.
        is_spelt_out = (
            intention.is_correction and Constrain(domain.key, "type", exactly("hotel")) in intention.needed
        )
        if is_spelt_out or not fitting:
            return self._fallback.say(intention, rng)
        phrasing, commands = rng.choice(fitting)
        return Utterance(_filled(phrasing, menu), commands, is_human=True)

    def _menu(self, intention: Intention) -> _Menu:
        values: dict[str, str] = {}
        informs: dict[str, tuple[Command, ...]] = {}
        questions: dict[str, Command] = {}
        for command in (*intention.optional, *intention.framing, *intention.needed):
            if slot_value := self._slot_value(intention.domain, command):
                values[slot_value[0]], informs[slot_value[0]] = slot_value[1], (command,)
            elif isinstance(command, Ask | Browse) or command is Signal.BYE:
                name = (
                    command.field
                    if isinstance(command, Ask)
                    else FAREWELL
                    if command is Signal.BYE
                    else RECOMMEND
                )
                questions[name or ""] = command
        wishes = [getattr(each, "constraint", None) for each in intention.needed]
        if wishes and not intention.first and all(isinstance(wish, Anything) for wish in wishes):
            values[WHAT_WAS_ASKED], informs[WHAT_WAS_ASKED] = DONTCARE, intention.needed
        echoes = {WEEKDAY_KEY if key == DATE_KEY else key: source for key, source in intention.echoes.items()}
        fixed = {
            *values.items(),
            *((slot, SAME) for slot in echoes if values.get(slot, DONTCARE) != DONTCARE),
        }
        if intention.domain.shape is Shape.SERVICE and "arriveby" in echoes.keys() & values.keys():
            informs[IN_TIME] = informs["arriveby"]
            fixed.add((IN_TIME, "yes"))
        return _Menu(intention, values, informs, questions, frozenset(fixed), echoes)

    def _slot_value(self, domain: Domain, command: Command) -> tuple[str, str] | None:
        match command:
            case Give(_, detail, text):
                return (WEEKDAY_KEY, weekday(text)) if detail == DATE_KEY else (detail, text)
            case Constrain(_, key, Anything()):
                return key, DONTCARE
            case Constrain(_, key, wish):
                value = plain_value(domain.fields[key], wish)
                text = f"{value:g}" if isinstance(value, float) else str(value)
                return key, weekday(text) if domain.fields[key].kind is Kind.DATE else text
            case Pick(_, key) if domain.shape is Shape.VENUES and (row := self._town.row(key)):
                return "name", row.name
        return None


def _filled(phrasing: Phrasing, menu: _Menu) -> str:
    text = re.sub(r"\{\{(.*?)\}\}", r"\1", phrasing.text)
    text = text.replace("{earlier}", next(iter(menu.echoes.values()), ""))
    for slot, written in phrasing.written.items():
        value = _like(written, menu.values[slot])
        if not written and slot in menu.echoes:
            value = f"the {menu.echoes[slot]}"
        if value.lower().startswith("the "):
            text = re.sub(rf"\b[Tt]he (?=\{{{slot}\}})", "", text)
        text = re.sub(
            rf"\b([Aa])n? (?=\{{{slot}\}})", r"\1n " if value[0].lower() in "aeiou" else r"\1 ", text
        )
        text = text.replace(f"{{{slot}}}", value)
    return text


def _like(written: str, value: str) -> str:
    """The value in the manner of the author: in words or digits, with or without capitals."""
    value = _SPOKEN.get(value, value)
    if written.lower() in NUMBER_WORDS:
        value = _WORD_FOR.get(value, value)
    elif re.fullmatch(r"\d:\d\d", written):
        value = value.removeprefix("0")
    return " ".join(map(str.capitalize, value.split())) if written[:1].isupper() else value
