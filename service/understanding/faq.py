"""Finds the operator's answer to a question, by the meaning of the questions in the town's FAQ."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from service.database.faq import FaqEntry
from service.understanding.features import Floats

FITS = 0.62  # cosines, chosen on dev
FITS_WELL = 0.75  # enough to overrule the network, where it took the question for something else
MOST_ANSWERS = 3


class Faq:
    """A venue's entries are embedded when it is first asked about, so a long FAQ does not slow the start."""

    def __init__(self, entries: Iterable[FaqEntry], embed: Callable[[str], Floats]) -> None:
        self._embed = embed
        self._entries: defaultdict[str, list[FaqEntry]] = defaultdict(list)
        for entry in entries:
            self._entries[entry.name].append(entry)
        self._vectors: dict[str, list[Floats]] = {}
        self._of("")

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
            self._vectors[name] = [self._embed(_nameless(entry)) for entry in self._entries[name]]
        return self._vectors.get(name, [])


def _nameless(entry: FaqEntry) -> str:
    """A name says much to an embedding, and nothing of what is asked."""
    return (
        re.sub(re.escape(entry.name), "it", entry.question, flags=re.IGNORECASE)
        if entry.name
        else entry.question
    )
