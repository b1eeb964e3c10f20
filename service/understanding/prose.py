"""Search by meaning: finds the rows whose descriptions or FAQ entries are about what no field holds."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, islice

import numpy as np
from msgspec.structs import replace

from service.database import Matches, Row, Town
from service.dialogue.commands import Command, Constrain, Fit, Then, Unheld
from service.dialogue.heard import Commands
from service.schema import Constraint, Domain, Role, Shape
from service.schema.constraints import exactly
from service.understanding.context import Context
from service.understanding.features import Floats

NEAR_ENOUGH = 0.5  # a cosine with its bonus, chosen with `concierge-train measure-wishes`
WITHIN = 0.12  # of the best, for another row to fit too
BONUS = 0.2  # for having all of the wish's rarer words
MOST_FITS = 8
MOST_WISHES = 3  # in one message
READ_WHOLE = 400  # sentences. A domain that has more is first sifted by the wish's words
SIFTED = 12  # sentences that are then read for one wish
LONGEST_QUOTE = 240  # characters

_STOPS = re.compile(r"(?<=[a-z\d)][.!?])\s+(?=[A-Z])|\s*\n\s*")
_WORD = re.compile(r"[^\W\d_]{3,}")
_STEM = 5  # letters
_COMMON = 0.1  # of the sentences: a word that more of them have tells little
_SAMPLE = 50_000  # characters, by which that is judged
_MOST_HITS = 200  # that are looked at for one word

Embed = Callable[[str], Floats]


class Prose:
    """Nothing is read until the first wish, so a town's prose adds nothing to the start."""

    def __init__(self, town: Town, embed_wish: Embed, embed_sentence: Embed) -> None:
        self._town, self._embed_wish, self._embed_sentence = town, embed_wish, embed_sentence
        self._library = lru_cache(None)(lambda key: _Library(town, town.schema[key]))

    def fitted(self, commands: Sequence[Command], context: Context) -> list[Command]:
        """The same commands, with the rows that fit each `Unheld`."""
        wishes = [each for each in commands if isinstance(each, Unheld)][:MOST_WISHES]
        fitted: list[Command] = []
        for _, run in groupby(commands, lambda each: isinstance(each, Then)):
            request = Commands(run)
            fitted += (
                self._fitted(e, request, context) if e in wishes and isinstance(e, Unheld) else e
                for e in request
            )
        return fitted

    def _fitted(self, wish: Unheld, request: Commands, context: Context) -> Unheld:
        """A wish with no domain is of the one under discussion or, at the start, of whichever fits best."""
        venues = [key for key, each in self._town.schema.items() if each.shape is Shape.VENUES]
        key = wish.domain or next(iter(request.domains), None) or context.domain
        if wish.domain is None and (context.pending or request.orders):
            return wish
        found = [(self._ranked(wish, e, request, context), e) for e in venues if key in (None, e)]
        ranked, key = max(found, key=lambda each: each[0][0][0] if each[0] else 0, default=([], None))
        fits = tuple(fit for score, fit in ranked if score >= ranked[0][0] - WITHIN)
        return replace(wish, domain=key, fits=fits[:MOST_FITS]) if fits else wish

    def _ranked(self, wish: Unheld, key: str, request: Commands, context: Context) -> list[tuple[float, Fit]]:
        """Each row's nearest sentence, if that is near enough. Best first."""
        library = self._library(key)
        if not library.rows:
            return []
        rows = self._in_question(wish, self._town.schema[key], request, context)
        stems = library.telling(wish.words)
        sentences = library.sentences(rows, stems)
        if not sentences:
            return []
        vectors = np.stack([self._embed_sentence(text) for _, text in sentences])
        best: dict[str, tuple[float, Fit]] = {}
        for cosine, (row, text) in zip(
            (vectors @ self._embed_wish(wish.words)).tolist(), sentences, strict=True
        ):
            score = cosine + BONUS * _share(stems, text)
            if score >= max(NEAR_ENOUGH, best.get(row.key, (0,))[0]):
                best[row.key] = (score, Fit(row.key, text))
        return sorted(best.values(), key=lambda each: -each[0])

    def _in_question(self, wish: Unheld, domain: Domain, request: Commands, context: Context) -> Matches:
        """The rows that meet the search as this request leaves it. A question is of the row in focus."""
        name = domain.name.key if domain.name else ""
        told: dict[str, Constraint] = {e.field: e.constraint for e in request.about(domain.key).of(Constrain)}
        focus = context.focus.get(domain.key)
        if name in told:
            return self._town.find(domain.key, {name: told[name]})
        if focus and not told and (wish.is_question or context.filling == domain.key):
            return self._town.find(domain.key, {name: exactly(focus.name)})
        held = {key: each for key, each in context.constraints.get(domain.key, {}).items() if key != name}
        return self._town.find(domain.key, held | told)


class _Library:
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
        is_short = len(self.rows) <= READ_WHOLE
        self._is_short = is_short and sum(len(self._sentences(row)) for row in self.rows) <= READ_WHOLE

    def telling(self, words: str) -> dict[str, float]:
        """The stems of those that are not common here, each weighted by how rare it is."""
        stems = dict.fromkeys(word[:_STEM] for word in _WORD.findall(words.lower()))
        sample = self._all[:_SAMPLE]
        counts, most = {stem: sample.count(stem) for stem in stems}, max(_COMMON * sample.count("."), 2)
        return {stem: math.log(2 + most / (1 + count)) for stem, count in counts.items() if count <= most}

    def sentences(self, rows: Matches, stems: Mapping[str, float]) -> list[tuple[Row, str]]:
        """Of these rows: all of them if they are few, and otherwise those that have most of the stems."""
        if self._is_short:
            return [(row, text) for row in self.rows if row in rows for text in self._sentences(row)]
        having = (
            rows
            if len(rows) <= _MOST_HITS
            else (row for s in stems for row in self._having(s) if row in rows)
        )
        found = [(row, text) for row in dict.fromkeys(having) for text in self._sentences(row)]
        return sorted(found, key=lambda each: -_share(stems, each[1]))[:SIFTED]

    def _having(self, stem: str) -> Iterator[Row]:
        starts = [found.start() for found in islice(re.finditer(stem, self._all), _MOST_HITS)]
        return (self.rows[position] for position in self._ends.searchsorted(starts, "right"))

    def _text(self, row: Row) -> str:
        described = (str(text) for key in self._keys for text in row.facts.get(key, ()))
        return "\n".join((*described, *(self._answers.get(row.name, ()) if row.name else ())))

    def _sentences(self, row: Row) -> list[str]:
        """One that is too long to quote whole is passed over, since part of it might mislead."""
        return [each for each in _STOPS.split(self._text(row)) if 0 < len(each) <= LONGEST_QUOTE]


def _share(stems: Mapping[str, float], text: str) -> float:
    words = {word[:_STEM] for word in _WORD.findall(text.lower())}
    return sum(stems[stem] for stem in stems if stem in words) / sum(stems.values()) if stems else 0
