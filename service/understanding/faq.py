"""Finds the operator's answer to a question, by what the entries of the town's FAQ are about."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from service.database.faq import FaqEntry
from service.dialogue.commands import Ask, Command, Constrain, Seek, Signal, Unheld
from service.schema import OneOf
from service.understanding.features import Floats
from service.understanding.marks import Term
from service.understanding.network import unit
from service.understanding.utterance import Utterance

FITS = 0.43  # cosines, chosen on dev
FITS_WELL = 0.52  # enough for what the network did not take for a question
FITS_CLOSELY = 0.75  # enough for what it took, with doubt, for a question about a field
MOST_ANSWERS = 3
EMBEDDED_AT_ONCE = 300  # entries, which take about a second

_ASIDES = (Signal.UNSURE, Signal.GREET, Signal.THANK)

Embed = Callable[[str], Floats]


class Faq:
    """In a long one, a venue's entries are embedded when it is first asked about, for a quick start."""

    def __init__(self, entries: Iterable[FaqEntry], embed: Embed) -> None:
        self._embed = embed
        self._entries: defaultdict[str, list[FaqEntry]] = defaultdict(list)
        for entry in entries:
            self._entries[entry.name].append(entry)
        self._vectors: dict[str, Floats] = {}
        is_short = sum(map(len, self._entries.values())) <= EMBEDDED_AT_ONCE
        for name in self._having(self._entries if is_short else ()):
            self._vectors_of(name)

    def has(self, names: Iterable[str]) -> bool:
        return bool(self._having(names))

    def answers(self, question: Floats, names: Iterable[str], least: float) -> tuple[FaqEntry, ...]:
        """The entry that fits best of the town's and of each of these venues', best first."""
        best = []
        for name in self._having(names):
            fits = self._vectors_of(name) @ question
            if fits.max() >= least:
                best.append((float(fits.max()), self._entries[name][int(fits.argmax())]))
        return tuple(entry for _, entry in sorted(best, reverse=True))

    def _having(self, names: Iterable[str]) -> list[str]:
        return [name for name in dict.fromkeys([*names, ""]) if name in self._entries]

    def _vectors_of(self, name: str) -> Floats:
        if name not in self._vectors:
            pairs = ([self._embed(text) for text in entry.nameless()] for entry in self._entries[name])
            self._vectors[name] = np.stack([unit(question + answer) for question, answer in pairs])
        return self._vectors[name]


def answered(utterance: Utterance, commands: Sequence[Command], faq: Faq, embed: Embed) -> list[Command]:
    """Gives the operator's answers to what no field holds, and to a message that nothing was made of."""
    asked = utterance.words(utterance.request)
    named = _named(utterance, commands)
    venues = {row.name: row.domain for row in reversed(list(utterance.context.focus.values()))}
    venues = dict([*((name, domain) for name, domain in named.values()), *venues.items()][:MOST_ANSWERS])
    if not faq.has(venues):
        return list(commands)

    def answer(unheld: Unheld, words: str, least: float) -> Unheld:
        for said in named:
            words = words.replace(said, "it")
        answers = faq.answers(embed(words), venues, least)
        domain = unheld.domain
        if answers and domain not in (venues.get(each.name) for each in answers):
            domain = venues.get(answers[0].name, domain)
        return Unheld(domain, unheld.words, unheld.is_question, answers)

    requests = [each for each in commands if each not in _ASIDES]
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
