"""Finds the town's own words in a message: its values, its names, and what it calls fields and domains."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from service.database import Town
from service.schema import NO, YES, Domain, Field, Kind, Role, Shape
from service.understanding.context import Context
from service.understanding.marks.index import JOINING, Entry, Index, Part
from service.understanding.marks.mark import Fit, Meaning, Term
from service.understanding.marks.synonyms import synonyms
from service.understanding.marks.words import EVERYDAY, Speller, Word, stem, stems

MAX_ROWS = 8
_MOST_CORRECTED = 24  # words of one message
_CACHED_CONTEXTS = 256
_SHORTEST_SLIP_OF_A_PART = 6  # letters

# Words that say what sort of thing a name belongs to. People add and drop them freely.
_SORTS = frozenset(
    stems(
        "restaurant cafe bar bistro kitchen grill food cuisine takeaway pub hotel guest house guesthouse bed "
        "breakfast b inn lodge museum gallery college church theatre cinema park pool club nightclub train "
        "railway station street road town city centre department unit ward shop store library school"
    )
)
_POINTERS = frozenset(("the", "at", "to", "from", "called", "named", "about", "book", "near"))

_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][a-z]")  # and not first in its sentence

_Found = tuple[int, int, Fit, Meaning]  # from one word to before another


class Terms:
    def __init__(self, town: Town) -> None:
        self._schema = town.schema
        # Names have an index of their own, so that a common one cannot crowd out a value.
        self._values = Index(entry for domain in town.schema.values() for entry in _values(town, domain))
        self._names = Index(entry for domain in town.schema.values() for entry in _names(town, domain))
        self._speller = Speller((*self._values.words, *self._names.words))
        nouns = (noun for domain in town.schema.values() for noun in stems(domain.noun))
        self._generic = _SORTS.union(JOINING, nouns)

    def find(self, text: str, words: Sequence[Word], context: Context) -> list[Term]:
        words = [word for word in words if stem(word.text)]
        typed = [stem(word.text) for word in words]
        known = _index_of(self._in_context(context))
        strange = dict.fromkeys(word for word in typed if word not in EVERYDAY and word not in known.words)
        slips = {word: self._speller.correct(word) for word in islice(strange, _MOST_CORRECTED)}
        mended = [slips.get(word, word) for word in typed]
        found = list(self._wholes(typed, mended, known))
        found += self._parts(text, words, typed, mended, known, found)
        meanings: dict[tuple[int, int, Fit], dict[Meaning, None]] = defaultdict(dict)
        seen = set()
        for start, end, fit, meaning in found:
            if (start, end, meaning) not in seen:
                seen.add((start, end, meaning))
                meanings[start, end, fit][meaning] = None
        return [
            Term(words[start].start, words[end - 1].end, _fewest(list(each)), fit)
            for (start, end, fit), each in meanings.items()
        ]

    def _in_context(self, context: Context) -> tuple[Meaning, ...]:
        """The names that were spoken of or booked, some of which the town may have lost since."""
        named: list[tuple[str, str, str | None]] = [
            (row.domain, row.name, row.key) for row in (*context.listed, *context.focus.values())
        ]
        named += [(each.domain, each.name, each.row) for each in context.bookings if each.name]
        return tuple(Meaning(domain, self._name_key(domain), name, row) for domain, name, row in named)

    def _name_key(self, domain: str) -> str:
        field = self._schema[domain].name if domain in self._schema else None
        return field.key if field else "name"

    def _wholes(self, typed: Sequence[str], mended: Sequence[str], known: Index) -> Iterator[_Found]:
        for words in (typed,) if typed == mended else (typed, mended):
            for index in (known, self._values, self._names) if known.words else (self._values, self._names):
                for start in range(len(words)):
                    for end, fit, meaning in index.wholes(words, start):
                        yield (
                            start,
                            end,
                            fit if words[start:end] == typed[start:end] else Fit.MISSPELT,
                            meaning,
                        )

    def _parts(
        self,
        text: str,
        words: Sequence[Word],
        typed: Sequence[str],
        mended: Sequence[str],
        known: Index,
        wholes: Sequence[_Found],
    ) -> list[_Found]:
        """Shortened names and values. Words that are all of one thing are not also part of another."""
        reach = [0] * len(words)  # for each word, where the furthest whole name or value that holds it ends
        is_value = [False] * len(words)
        for start, end, _, meaning in wholes:
            for at in range(start, end):
                is_value[at] |= meaning.row is None
                if meaning.value is not None:
                    reach[at] = max(reach[at], end)
        found: list[_Found] = []
        for index in (known, self._values, self._names):
            reached = 0
            for start, word in enumerate(mended):
                if word not in index.words or word in JOINING:
                    continue
                end, parts = index.parts(mended, start)
                run = mended[start:end]
                if end <= max(reached, reach[start]) or self._generic.issuperset(run):
                    continue
                if run != typed[start:end] and len(run) == 1 and len(word) < _SHORTEST_SLIP_OF_A_PART:
                    continue
                is_pointed = start > 0 and mended[start - 1] in _POINTERS
                is_pointed |= _CAPITALISED.match(text, words[start].start) is not None
                is_plain = all(is_value[at] or mended[at] in self._generic for at in range(start, end))
                parts = [
                    part for part in parts if index is known or self._tells(run, part, is_pointed, is_plain)
                ]
                if parts and not all(map(str.isdecimal, run)):
                    reached = end
                    found += [(start, end, Fit.PARTIAL, part.meaning) for part in parts]
        return found

    def _tells(self, run: Sequence[str], part: Part, is_pointed: bool, is_plain: bool) -> bool:
        """Whether these words of a name or value would be taken to mean it."""
        whole = part.whole.split()
        is_all_that_tells = all(word in run or word in self._generic for word in whole)
        if is_plain:  # "chinese restaurant"
            return is_all_that_tells and len(run) > 1
        if len(run) > 1 or (run[0] not in EVERYDAY and len(run[0]) > 2):
            return True
        if part.meaning.row is None:  # "modern" for "modern european"
            return run[0] in (whole[0], whole[-1])
        return is_pointed and (is_all_that_tells or whole[: 1 + (whole[0] == "the")][-1] == run[0])


def _fewest(meanings: Sequence[Meaning]) -> tuple[Meaning, ...]:
    rows = [meaning for meaning in meanings if meaning.row]
    return (*(meaning for meaning in meanings if not meaning.row), *rows[:MAX_ROWS])


@lru_cache(_CACHED_CONTEXTS)
def _index_of(names: tuple[Meaning, ...]) -> Index:
    return Index(Entry(str(name.value), name, has_parts=True) for name in names)


def _names(town: Town, domain: Domain) -> Iterator[Entry]:
    if not (field := domain.name):
        return
    if domain.shape is Shape.TIMETABLE:  # journeys share their names, and one that is a number is no name
        codes = (str(code) for code in town.values(domain.key, field.key))
        yield from (
            Entry(code, Meaning(domain.key, field.key, code)) for code in codes if not code.isdecimal()
        )
        return
    for row in town.rows(domain.key):
        meaning = Meaning(domain.key, field.key, row.name, row.key)
        yield Entry(row.name, meaning, has_parts=True)
        if field.aliases or field.spellings:
            yield from (Entry(phrase, meaning, Fit.ALIAS, True) for phrase in _other_names(field, row.name))


def _values(town: Town, domain: Domain) -> Iterator[Entry]:
    yield from (Entry(noun, Meaning(domain.key)) for noun in (domain.noun, domain.plural))
    yield from (Entry(word, Meaning(domain.key), Fit.ALIAS) for word in domain.words)
    for field in domain.fields.values():
        yield Entry(field.label, Meaning(domain.key, field.key))
        yield from (
            Entry(word, Meaning(domain.key, field.key), Fit.ALIAS)
            for word in field.words
            if word not in JOINING
        )
        if field.kind is Kind.NUMBER and field.role is Role.PRICE:
            yield Entry("free", Meaning(domain.key, field.key, 0.0), Fit.ALIAS)
        if field.kind in (Kind.CHOICE, Kind.PLACE) and domain.shape is not Shape.SERVICE:
            yield from _choices(town, domain, field)


def _choices(town: Town, domain: Domain, field: Field) -> Iterator[Entry]:
    held = dict.fromkeys((*map(str, town.values(domain.key, field.key)), *field.ranks, *field.aliases))
    values = [value for value in held if value not in (YES, NO)]
    for value in values:
        meaning = Meaning(domain.key, field.key, value)
        yield Entry(value, meaning, has_parts=True)
        yield from (Entry(phrase, meaning, Fit.ALIAS) for phrase in _other_names(field, value))
    for phrase, value in synonyms(field, values):
        yield Entry(phrase, Meaning(domain.key, field.key, value), Fit.ALIAS)


def _other_names(field: Field, value: str) -> tuple[str, ...]:
    spelling = (field.spellings[value],) if value in field.spellings else ()
    return (*spelling, *field.aliases.get(value, ()))
