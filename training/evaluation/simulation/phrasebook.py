"""Finds words for what the simulated user wants to say."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from training.data.ontology import BOOKING_SLOTS, DONTCARE
from training.data.spelling import NUMBER_WORDS
from training.evaluation.simulation.harvest import (
    ACCEPTS_OFFER,
    FAREWELL,
    IN_TIME,
    RECOMMEND,
    WHAT_WAS_ASKED,
    Meaning,
    Phrasing,
)

_WORD_FOR = {digits: word for word, digits in NUMBER_WORDS.items()}
_SPOKEN = {
    "swimmingpool": "swimming pool",
    "concerthall": "concert hall",
    "mutliple sports": "multiple sports",
}

# Model-written, for what nobody in the split happened to say.
_PLAIN_STATEMENTS = {
    "name": "I mean {}.",
    "area": "It should be in the {}.",
    "food": "I would like {} food.",
    "pricerange": "It should be in the {} price range.",
    "type": "The type should be {}.",
    "stars": "It should have {} stars.",
    "departure": "I am leaving from {}.",
    "destination": "I am going to {}.",
    "leaveat": "I want to leave at {}.",
    "arriveby": "I want to arrive by {}.",
    "department": "I need the {} department.",
    "day": "It is for {}.",
    "time": "Please book it for {}.",
    "people": "Please book it for {} people.",
    "stay": "Please book it for {} nights.",
}
_PLAIN_DOMAINS = {"hotel": "a place to stay", "attraction": "an attraction", "police": "the police"}
_PLAIN_LABELS = {
    **{"phone": "phone number", "fee": "entrance fee", "duration": "travel time", "trainid": "train ID"},
    **{
        "leaveat": "departure time",
        "arriveby": "arrival time",
        "pricerange": "price range",
        "car": "car type",
    },
    **{"stars": "star rating", "reference": "reference number", "food": "type of food"},
}
_PLAIN_QUESTIONS = {
    RECOMMEND: "Which one do you recommend?",
    FAREWELL: "That is all, thank you.",
    "parking": "Does it have parking?",
    "internet": "Does it have wifi?",
}


@dataclass(frozen=True, slots=True)
class Intention:
    """What a message may hold. It must state or ask at least one of `needed`, if there are any."""

    domain: str
    needed: frozenset[str]
    values: Mapping[str, str] = field(default_factory=dict)
    questions: frozenset[str] = frozenset()
    first: frozenset[str] = frozenset()  # all of these come before any question or booking detail
    opens: bool = False
    books: bool | None = False  # None leaves it open
    polarity: str = ""
    aliases: Mapping[str, str] = field(default_factory=dict)  # other ways to give a value: "the hotel"
    firm: bool = False
    plain: bool = False  # people's words have failed to get it across

    def admits(self, meaning: Meaning) -> bool:
        polarities = ("", self.polarity, "yes" if self.polarity == ACCEPTS_OFFER else "")
        if meaning.opens != self.opens or meaning.polarity not in polarities:
            return False
        if not meaning.questions <= self.questions or self.books not in (None, meaning.books):
            return False
        if meaning.tentative and self.firm:
            return False
        if not meaning.fixed <= {*self.values.items(), *self.aliases.items()}:
            return False
        if any(self.values.get(slot, DONTCARE) == DONTCARE for slot in meaning.blanks):
            return False
        slots = meaning.slots
        if not slots <= {*self.values, IN_TIME}:
            return False
        has_details = not slots.isdisjoint(BOOKING_SLOTS.get(self.domain, ()))
        if (meaning.questions or has_details) and not self.first <= slots:
            return False
        if "reference" in meaning.questions - self.needed and not (meaning.books or has_details):
            return False
        return not self.needed or not self.needed.isdisjoint(slots | meaning.questions)


@dataclass(frozen=True, slots=True)
class Utterance:
    text: str
    told: Mapping[str, str]
    asked: frozenset[str]
    books: bool
    is_human: bool


class Phrasebook:
    def __init__(self, phrasings: Iterable[Phrasing]) -> None:
        self._phrasings: dict[str | None, dict[Meaning, list[Phrasing]]] = defaultdict(dict)
        for phrasing in phrasings:
            self._phrasings[phrasing.meaning.domain].setdefault(phrasing.meaning, []).append(phrasing)

    def __len__(self) -> int:
        return sum(len(alike) for by_meaning in self._phrasings.values() for alike in by_meaning.values())

    def say(self, intention: Intention, rng: random.Random) -> Utterance:
        """Any one of the human phrasings that fit, each as likely as the next."""
        fitting = [
            phrasing
            for domain in (intention.domain, None)
            for meaning, alike in self._phrasings[domain].items()
            if intention.admits(meaning)
            for phrasing in alike
        ]
        if intention.plain or not fitting:
            return _plain(intention)
        phrasing = rng.choice(fitting)
        meaning = phrasing.meaning
        told = {slot: intention.values[slot] for slot in meaning.slots if slot in intention.values}
        return Utterance(_filled(phrasing, intention), told, meaning.questions, meaning.books, is_human=True)


def _filled(phrasing: Phrasing, intention: Intention) -> str:
    text = re.sub(r"\{\{(.*?)\}\}", r"\1", phrasing.text)
    text = text.replace("{earlier}", intention.aliases.get("earlier", ""))
    for slot, written in phrasing.written.items():
        value = _like(written, intention.values[slot])
        if not written:
            value = intention.aliases.get(slot, value)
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


def _plain(intention: Intention) -> Utterance:
    told = {slot: intention.values[slot] for slot in sorted(intention.needed) if slot in intention.values}
    asked = intention.needed - told.keys()
    sentences = (
        [f"I am looking for {_PLAIN_DOMAINS.get(intention.domain, f'a {intention.domain}')}."]
        if intention.opens
        else []
    )
    sentences += [_plain_statement(slot, value) for slot, value in told.items()]
    sentences += [
        _PLAIN_QUESTIONS.get(slot) or f"What is the {_PLAIN_LABELS.get(slot, slot)}?"
        for slot in sorted(asked)
    ]
    if intention.books:
        sentences.append("Please make the booking.")
    return Utterance(" ".join(sentences), told, asked, bool(intention.books), is_human=False)


def _plain_statement(slot: str, value: str) -> str:
    if value == DONTCARE:
        return (
            "I don't mind."
            if slot == WHAT_WAS_ASKED
            else f"The {_PLAIN_LABELS.get(slot, slot)} doesn't matter."
        )
    if slot in ("parking", "internet"):
        return f"It should have {'free' if value == 'yes' else 'no'} {slot}."
    if (slot, value) == ("type", "hotel"):
        return "It should be a hotel, not a guesthouse."
    return _PLAIN_STATEMENTS[slot].format(_SPOKEN.get(value, value))
