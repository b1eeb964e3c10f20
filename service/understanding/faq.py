"""Finds the operator's answer to a question, by the meaning of the questions in the town's FAQ."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from service.database.faq import FaqEntry
from service.schema import OneOf
from service.understanding.commands import Command, Constrain, Seek, Signal, Unheld
from service.understanding.features import Floats
from service.understanding.marks import Term
from service.understanding.network import unit
from service.understanding.scene import Scene

FITS = 0.46  # cosines, chosen on dev
FITS_WELL = 0.56  # enough to overrule the network, where it took the question for something else
MOST_ANSWERS = 3
EMBEDDED_AT_ONCE = 300  # entries, which take about a second


class Faq:
    """In a long one, a venue's entries are embedded when it is first asked about, so the start stays quick."""

    def __init__(self, entries: Iterable[FaqEntry], embed: Callable[[str], Floats]) -> None:
        self._embed = embed
        self._entries: defaultdict[str, list[FaqEntry]] = defaultdict(list)
        for entry in entries:
            self._entries[entry.name].append(entry)
        self._vectors: dict[str, list[Floats]] = {}
        is_short = sum(map(len, self._entries.values())) <= EMBEDDED_AT_ONCE
        for name in self._entries if is_short else [""]:
            self._of(name)

    def has(self, names: Sequence[str]) -> bool:
        return any(name in self._entries for name in ("", *names))

    def answers(self, question: Floats, names: Sequence[str], least: float = FITS) -> tuple[FaqEntry, ...]:
        """The entry that fits best of the town's and of each of these venues', best first."""
        best = []
        for name in dict.fromkeys([*names, ""]):
            fits = [float(question @ vector) for vector in self._of(name)]
            if fits and max(fits) >= least:
                best.append((max(fits), self._entries[name][fits.index(max(fits))]))
        return tuple(entry for _, entry in sorted(best, reverse=True)[:MOST_ANSWERS])

    def _of(self, name: str) -> list[Floats]:
        if name in self._entries and name not in self._vectors:
            self._vectors[name] = [
                unit(np.sum([*map(self._embed, nameless(entry))], 0)) for entry in self._entries[name]
            ]
        return self._vectors.get(name, [])


def answered(
    scene: Scene, commands: Sequence[Command], faq: Faq, embed: Callable[[str], Floats]
) -> list[Command]:
    """Gives the operator's answers to what no field holds, and to a message that nothing else was made of."""
    terms = [mark for mark in scene.marks if isinstance(mark, Term) and any(m.row for m in mark.meanings)]
    sought = [each.constraint for each in commands if isinstance(each, Constrain)]
    named = [
        (term, each.value) for term in terms for each in term.meanings if OneOf((each.value or "",)) in sought
    ]
    names = [str(name) for _, name in named] + [row.name for row in scene.context.focus.values()][::-1]
    if not faq.has(names := names[:MOST_ANSWERS]):
        return list(commands)

    def answers(words: str, least: float) -> tuple[FaqEntry, ...]:
        for term, _ in named:
            words = words.replace(scene.text[term.start : term.end], "it")
        return faq.answers(embed(words), names, least)

    domain = scene.context.domain
    idle = {
        Signal.OFF_TOPIC,
        Signal.UNCLEAR,
        *([Seek(domain)] if domain and domain in scene.context.focus else []),
    }
    read = set(commands) - {Signal.UNSURE, Signal.GREET}
    if read and read <= idle and (found := answers(scene.text, FITS_WELL)):
        return [Unheld(None, scene.words((0, len(scene.text))), True, found)]
    asked = [each for each in commands if isinstance(each, Unheld)][:MOST_ANSWERS]
    given = {each: answers(each.words, FITS if each.is_question else FITS_WELL) for each in asked}
    return [
        replace(each, answers=given[each]) if isinstance(each, Unheld) and each in given else each
        for each in commands
    ]


def nameless(entry: FaqEntry) -> tuple[str, str]:
    """Its question and its answer. A name says much to an embedding, and nothing of what is asked."""
    if not entry.name:
        return entry.question, entry.answer
    name = re.compile(
        rf"(?<!\w)(?:the )?{re.escape(entry.name.lower().removeprefix('the '))}(?!\w)", re.IGNORECASE
    )
    return name.sub("it", entry.question), name.sub("it", entry.answer)
