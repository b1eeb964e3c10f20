"""All that a town's values, names, fields and domains are called."""

import re
from collections.abc import Iterator

from service.database import Town
from service.schema import NO, YES, Domain, Field, Kind, Role, Shape
from service.understanding.marks.index import JOINING, IndexedPhrase
from service.understanding.marks.mark import Fit, Meaning
from service.understanding.marks.synonyms import synonyms
from service.understanding.marks.words import stems

_SAMPLED_JOURNEYS = 50
_INITIALS = 2  # letters, as of the state in "Portland, OR"


def name_entries(town: Town, domain: Domain) -> Iterator[IndexedPhrase]:
    if not (field := domain.name):
        return
    if domain.shape is Shape.TIMETABLE:  # journeys share their names, and one that is a number is no name
        codes = (str(code) for code in town.values(domain.key, field.key))
        yield from (
            IndexedPhrase(code, Meaning(domain.key, field.key, code))
            for code in codes
            if not code.isdecimal()
        )
        return
    for row in town.rows(domain.key):
        meaning = Meaning(domain.key, field.key, row.name, row.key)
        yield IndexedPhrase(row.name, meaning, has_parts=True)
        if field.aliases or field.spellings:
            yield from (
                IndexedPhrase(phrase, meaning, Fit.ALIAS, True) for phrase in _other_names(field, row.name)
            )


def value_entries(town: Town, domain: Domain) -> Iterator[IndexedPhrase]:
    yield from (IndexedPhrase(noun, Meaning(domain.key)) for noun in (domain.noun, domain.plural))
    yield from (
        IndexedPhrase(word, Meaning(domain.key), Fit.ALIAS) for word in (*domain.words, *domain.own_booked)
    )
    if domain.shape is Shape.TIMETABLE:
        yield from _home_station(town, domain)
    for field in domain.fields.values():
        yield IndexedPhrase(field.label, Meaning(domain.key, field.key))
        yield from (
            IndexedPhrase(word, Meaning(domain.key, field.key), Fit.ALIAS)
            for word in field.words
            if word not in JOINING
        )
        if field.kind is Kind.NUMBER and field.role is Role.PRICE:
            yield IndexedPhrase("free", Meaning(domain.key, field.key, 0.0), Fit.ALIAS)
        if field.kind in (Kind.CHOICE, Kind.PLACE) and domain.shape is not Shape.SERVICE:
            yield from _choices(town, domain, field)


def _choices(town: Town, domain: Domain, field: Field) -> Iterator[IndexedPhrase]:
    held = dict.fromkeys((*map(str, town.values(domain.key, field.key)), *field.ranks, *field.aliases))
    values = [value for value in held if value not in (YES, NO)]
    if field.role is not Role.CATEGORY:  # to ask for a bar is not to ask for bar food
        values = [value for value in values if stems(value) != stems(domain.noun)]
    for value in values:
        meaning = Meaning(domain.key, field.key, value)
        yield IndexedPhrase(value, meaning, has_parts=True)
        yield from (IndexedPhrase(phrase, meaning, Fit.ALIAS) for phrase in _other_names(field, value))
        fit = Fit.PARTIAL if "/" in value else Fit.ALIAS  # "France" is all its towns
        yield from (IndexedPhrase(phrase, meaning, fit) for phrase in _alternatives(value))
    for phrase, value in synonyms(field, values):
        if field.role is Role.CATEGORY or stems(phrase) != stems(domain.noun):
            yield IndexedPhrase(phrase, Meaning(domain.key, field.key, value), Fit.ALIAS)


def _alternatives(value: str) -> list[str]:
    """ "Paris, France" is found by either, and "Entire home/apt" by "entire apt"."""
    first, *others = map(str.strip, re.split("[,/]", value))
    shared = first.rpartition(" ")[0] if "/" in value else ""
    parts = (first, *others, *(f"{shared} {each}" for each in others if shared))
    return [part for part in parts if others and len(part) > _INITIALS]


def _home_station(town: Town, domain: Domain) -> Iterator[IndexedPhrase]:
    """ "The station" is the one at which every journey starts or ends, if there is just one."""
    ends = [field for field in domain.fields.values() if field.role in (Role.ORIGIN, Role.DESTINATION)]
    rows = town.rows(domain.key)
    sampled = (rows[at] for at in range(0, len(rows), len(rows) // _SAMPLED_JOURNEYS + 1))
    routes = [{row.value(end) for end in ends} for row in sampled]
    if routes and len(shared := set.intersection(*routes)) == 1:
        (home,) = shared
        phrases = (
            "the station",
            f"the {domain.noun} station",
            *(f"the {word} station" for word in domain.words),
        )
        for end in ends:
            yield from (
                IndexedPhrase(phrase, Meaning(domain.key, end.key, home), Fit.ALIAS) for phrase in phrases
            )


def _other_names(field: Field, value: str) -> tuple[str, ...]:
    spelling = (field.spellings[value],) if value in field.spellings else ()
    return (*spelling, *field.aliases.get(value, ()))
