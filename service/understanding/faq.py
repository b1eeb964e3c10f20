"""Finds the operator's answer to a question, by what the entries of the town's FAQ are about."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from service.database import Town
from service.database.faq import FaqEntry
from service.dialogue.commands import ASIDES, Ask, Command, Constrain, Seek, Signal, Unheld
from service.schema import OneOf, Role, Shape
from service.understanding.features import Floats
from service.understanding.marks import Term
from service.understanding.network import unit
from service.understanding.utterance import Utterance

FITS = 0.43  # cosines, chosen on dev
FITS_WELL = 0.52  # enough for what the network did not take for a question
FITS_ELSEWHERE = 0.6  # enough for an entry that is not of what the question is known to be about
FITS_CLOSELY = 0.75  # enough for what it took, with doubt, for a question about a field
OWN_LEAD = 0.2  # by which a venue's own entry may fit less than a wider one, and still come first
MOST_ANSWERS = 3
EMBEDDED_AT_ONCE = 300  # entries, which take about a second


Embed = Callable[[str], Floats]


class _Shelf(NamedTuple):
    """One venue's entries, the town's that ask about one domain, or the rest of the town's."""

    name: str = ""
    domain: str | None = None


class _About(NamedTuple):
    domains: Sequence[str]
    is_one_venue: bool


class Faq:
    """In a long one, a venue's entries are embedded when it is first asked about, for a quick start."""

    def __init__(self, town: Town, embed: Embed) -> None:
        self._embed = embed
        self._entries: defaultdict[_Shelf, list[tuple[FaqEntry, str]]] = defaultdict(list)
        for entry in town.faq:
            nouns = {
                _Shelf(domain=domain.key): noun
                for domain in (() if entry.name else town.schema.values())
                for noun in (*domain.own_booked, domain.plural, domain.noun)
                if entry.nameless(noun)[0] != entry.question
            }
            for shelf, noun in (nouns or {_Shelf(entry.name): ""}).items():
                self._entries[shelf].append((entry, noun))
        self._of_town = [shelf for shelf in self._entries if not shelf.name]
        self._vectors: dict[_Shelf, Floats] = {}
        for shelf in self._entries if len(town.faq) <= EMBEDDED_AT_ONCE else ():
            self._vectors_of(shelf)

    def has(self, names: Iterable[str]) -> bool:
        return bool(self._of_town) or any(_Shelf(name) in self._entries for name in names)

    def answers(
        self, question: Floats, venues: Mapping[str, str], about: _About, least: float
    ) -> tuple[FaqEntry, ...]:
        """The entry that fits best of each of these venues', of each domain's and of the town's, best first.

        A question about a domain is not answered for another, and seldom by the rest of the town's entries.
        Those never answer for one venue: the town's public toilets are not a museum's.
        """
        wider = [] if about.is_one_venue else [_Shelf()] if about.domains else self._of_town
        shelves = dict.fromkeys(wider, max(least, FITS_ELSEWHERE))
        own = [_Shelf(domain=key) for key in about.domains] or [_Shelf()]
        shelves |= dict.fromkeys([*map(_Shelf, venues), *own], least)
        best: dict[FaqEntry, float] = {}
        for shelf in (each for each in shelves if each in self._entries):
            fits = self._vectors_of(shelf) @ question
            if fits.max() >= shelves[shelf]:
                lead = OWN_LEAD * (venues.get(shelf.name) in about.domains)
                best.setdefault(self._entries[shelf][int(fits.argmax())][0], float(fits.max()) + lead)
        return tuple(sorted(best, key=lambda entry: -best[entry]))

    def _vectors_of(self, shelf: _Shelf) -> Floats:
        if shelf not in self._vectors:
            pairs = (map(self._embed, entry.nameless(noun)) for entry, noun in self._entries[shelf])
            self._vectors[shelf] = np.stack([unit(question + answer) for question, answer in pairs])
        return self._vectors[shelf]


def answered(utterance: Utterance, commands: Sequence[Command], faq: Faq, embed: Embed) -> list[Command]:
    """Gives the operator's answers to what no field holds, and to a message that nothing was made of."""
    asked = utterance.words(utterance.request)
    named = _named(utterance, commands)
    venues = {row.name: row.domain for row in reversed(list(utterance.context.focus.values()))}
    venues = dict([*((name, domain) for name, domain in named.values()), *venues.items()][:MOST_ANSWERS])
    if not faq.has(venues):
        return list(commands)

    def answer(unheld: Unheld, words: str, least: float) -> Unheld:
        about = _About(_domains(utterance, unheld, words), bool(named) or _speaks_of_focus(utterance))
        for said in named:
            words = words.replace(said, "it")
        answers = faq.answers(embed(words), venues, about, least)
        domain = unheld.domain
        if answers and domain not in (venues.get(each.name) for each in answers):
            domain = venues.get(answers[0].name, domain)
        return Unheld(domain, unheld.words, unheld.is_question, answers)

    requests = [each for each in commands if each not in ASIDES]
    domain = utterance.context.domain
    repeated = Seek(domain) if domain and domain in utterance.context.focus else None
    if requests and all(each in (Signal.OFF_TOPIC, Signal.UNCLEAR, repeated) for each in requests):
        whole = answer(Unheld(None, asked, True), asked, FITS_WELL)
        return [whole] if whole.answers else list(commands)
    asks = [each for each in requests if isinstance(each, Ask)]
    if len(asks) == 1 and Signal.UNSURE in commands and len(requests) == 1 + len(named):
        whole = answer(Unheld(asks[0].domain, asked, True), asked, FITS_CLOSELY)
        return [whole if whole.answers and each == asks[0] else each for each in commands]
    given: dict[Command, Command] = {}
    for each in [each for each in requests if isinstance(each, Unheld)][:MOST_ANSWERS]:
        # Alone in its message, it has the rest for its context: "We have a dog. Is that a problem?"
        is_alone = len(requests) == 1
        least = FITS if each.is_question or is_alone else FITS_WELL
        given[each] = answer(each, asked if is_alone else each.words, least)
    is_answered = any(
        isinstance(each, Unheld) and each.is_question and each.answers for each in given.values()
    )
    is_settled = is_answered and Signal.UNSURE in commands  # "a parking ticket" is no search for parks
    return [given.get(each, each) for each in commands if not (is_settled and isinstance(each, Seek))]


def _domains(utterance: Utterance, unheld: Unheld, words: str) -> list[str]:
    """Only these words count: in "that's the ticket, and mention the dog", no dog is to go by train."""
    start = utterance.text.find(words, utterance.request[0])
    tokens = utterance.token_set(start, start + len(words)) if start >= 0 else utterance.request_tokens
    spoken_of = [key for key in utterance.town.schema if utterance.named[key, None] & tokens]
    return [*spoken_of, *filter(None, [unheld.domain or utterance.context.domain])]


def _speaks_of_focus(utterance: Utterance) -> bool:
    """By its kind, as "the restaurant" or "the museum"."""
    return any(
        utterance.named[key, None]
        or any(utterance.valued[key, kind] for kind in utterance.town.schema[key].keys(Role.CATEGORY))
        for key in utterance.context.focus
        if utterance.town.schema[key].shape is Shape.VENUES
    )


def _named(utterance: Utterance, commands: Sequence[Command]) -> Mapping[str, tuple[str, str]]:
    """The words that name a venue, and its name and domain."""
    sought = [each.constraint for each in commands if isinstance(each, Constrain)]
    return {
        utterance.text[mark.start : mark.end]: (str(each.value), each.domain)
        for mark in utterance.marks
        if isinstance(mark, Term)
        for each in mark.meanings
        if each.row and each.value and OneOf((each.value,)) in sought
    }
