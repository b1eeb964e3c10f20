"""The sentences of a domain's descriptions and FAQ answers, and which of them have a wish's rarer words."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from service.database.matches import Matches
from service.database.row import Row
from service.database.town import Town
from service.schema import Domain, Role

READ_WHOLE = 400  # sentences. A domain that has more is first sifted by the wish's words
SIFTED = 12  # sentences that are then read for one wish
LONGEST_QUOTE = 240  # characters

_STOPS = re.compile(r"(?<=[a-z\d)][.!?])\s+(?=[A-Z])|\s*\n\s*")
_WORD = re.compile(r"[^\W\d_]{3,}")
_STEM = 5  # letters
_COMMON = 0.1  # of the sentences: a word that more of them have tells little
_SAMPLE = 50_000  # characters, by which that is judged
_MOST_HITS = 200  # that are looked at for one word


class ProseIndex:
    """One domain's prose. It is also one string, in which a word is found far faster than row by row."""

    def __init__(self, town: Town, domain: Domain) -> None:
        self._keys = domain.keys(Role.DESCRIPTION)
        answers: defaultdict[str, list[str]] = defaultdict(list)
        for entry in town.faq:
            answers[entry.name].append(entry.answer)
        self._answers = dict(answers)
        rows = town.rows(domain.key) if self._keys or answers.keys() - {""} else ()
        self.rows = [row for row in rows if self._text(row)]
        texts = [self._text(row).lower() for row in self.rows]
        self._ends = np.cumsum([len(text) + 1 for text in texts])
        self._all = "\n".join(texts)
        sentences = ((row, text) for row in self.rows for text in self._sentences(row))
        first = list(islice(sentences, READ_WHOLE + 1)) if len(self.rows) <= READ_WHOLE else []
        self.whole = first if len(first) <= READ_WHOLE else []  # all its sentences, if they are few

    def telling(self, words: str) -> dict[str, float]:
        """The stems of those that are not common here, each weighted by how rare it is."""
        stems = dict.fromkeys(word[:_STEM] for word in _WORD.findall(words.lower()))
        sample = self._all[:_SAMPLE]
        counts, most = {stem: sample.count(stem) for stem in stems}, max(_COMMON * sample.count("."), 2)
        return {stem: math.log(2 + most / (1 + count)) for stem, count in counts.items() if count <= most}

    def sentences(self, rows: Matches, stems: Mapping[str, float]) -> list[tuple[Row, str]]:
        """Of these rows: all of them if they are few, and otherwise those that have most of the stems."""
        if self.whole:
            return [(row, text) for row, text in self.whole if row in rows]
        having = (
            rows
            if len(rows) <= _MOST_HITS
            else (row for s in stems for row in self._having(s) if row in rows)
        )
        found = [(row, text) for row in dict.fromkeys(having) for text in self._sentences(row)]
        return sorted(found, key=lambda each: -share(stems, each[1]))[:SIFTED]

    def _having(self, stem: str) -> Iterator[Row]:
        starts = [found.start() for found in islice(re.finditer(stem, self._all), _MOST_HITS)]
        return (self.rows[position] for position in self._ends.searchsorted(starts, "right"))

    def _text(self, row: Row) -> str:
        described = (str(text) for key in self._keys for text in row.facts.get(key, ()))
        return "\n".join((*described, *(self._answers.get(row.name, ()) if row.name else ())))

    def _sentences(self, row: Row) -> list[str]:
        """One that is too long to quote whole is passed over, since part of it might mislead."""
        return [each for each in _STOPS.split(self._text(row)) if 0 < len(each) <= LONGEST_QUOTE]


def share(stems: Mapping[str, float], text: str) -> float:
    words = {word[:_STEM] for word in _WORD.findall(text.lower())}
    return sum(stems[stem] for stem in stems if stem in words) / sum(stems.values()) if stems else 0
