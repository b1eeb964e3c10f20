"""A column's texts as the values of a field of a given kind."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from service.database.columns.column import Counts
from service.database.formats import cells
from service.database.formats.cells import same_unit
from service.database.row import Cell
from service.database.text import fold, plain
from service.schema import YES, Kind, Role, Value
from service.schema.usual import UsualColumn, price_level, price_word

AMBIGUOUS = "a number with no mark between thousands, since it could be a decimal one"

_BANDS = ("1", "2", "3", "4")  # as guides number them
_SCIENTIFIC = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_THOUSANDS_OR_NOT = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")


class Values(NamedTuple):
    readings: Mapping[str, Cell]  # by the cell's text, for those that say something
    faults: Mapping[str, str]  # the cell's text -> what was expected
    unit: str | None = None


def read_values(counts: Counts, kind: Kind, role: Role, usual: UsualColumn) -> Values:
    match kind:
        case Kind.CHOICE:
            return _choices(counts, role)
        case Kind.PLACE:
            spelt = _commonest_spellings(counts)
            return _each(counts, lambda text: spelt[plain(text)])
        case Kind.FLAG:
            if counts.keys() <= {"x", "X"}:  # A cross is a tick only where there is nothing else.
                return _each(counts, lambda _: YES)
            return _each(counts, lambda text: cells.answer(text, usual.yes) or fold(text))
        case Kind.NUMBER:
            return _numbers(counts, role, usual.unit)
        case Kind.TIME:
            return _each(counts, cells.time_of_day, 'a time such as "17:05"')
        case Kind.DATE if usual.pattern == "date":  # An event's, which are in one form by now.
            return Values({text: tuple(text.split("/")) for text in counts}, {})
        case Kind.DATE:
            return _each(counts, cells.day_of_week, 'a day such as "monday"')
    if role is Role.PHONE:
        expected = "a phone number (have the spreadsheet keep this column as text)"
        return _each(counts, lambda text: None if _SCIENTIFIC.fullmatch(text) else text, expected)
    return _each(counts, cells.without_markup if role is Role.DESCRIPTION else str)


def price_ranks(values: Collection[str]) -> tuple[tuple[str, ...], dict[str, tuple[str, ...]]]:
    """Ranks and aliases for a price range. A level that no row has is there too, to find nothing."""
    levels = {
        value: level
        for value in values
        if (level := price_level("$" * int(value) if value in _BANDS else plain(value))) is not None
    }
    if not levels:
        return (), {}
    aliases = {value: {price_word(level)} - {value.lower()} for value, level in levels.items()}
    lowest = min(levels, key=levels.__getitem__)
    if levels[lowest] == 2 and not lowest[0].isalpha():  # Where nothing has one sign, two are the cheapest.
        aliases[lowest].add(price_word(1))
    known = {word for words in aliases.values() for word in words} | set(map(str.lower, levels))
    levels |= {price_word(level): level for level in (1, 2, 3) if price_word(level) not in known}
    ranks = tuple(sorted(levels, key=lambda value: (levels[value], value)))
    return ranks, {value: tuple(sorted(words)) for value, words in aliases.items() if words}


def _each(texts: Collection[str], read: Callable[[str], Value | None], expected: str = "") -> Values:
    readings = {text: (value,) for text in texts if (value := read(text)) is not None}
    return Values(readings, {text: expected for text in texts if text not in readings})


def _commonest_spellings(counts: Counts) -> dict[str, str]:
    """Of "Italian" and "italian" one is kept, and the same one whatever the order of the rows."""
    ranked = sorted(counts, key=lambda text: (counts[text], not text.isupper(), text.swapcase()))
    return {plain(text): text for text in ranked}


def _choices(counts: Counts, role: Role) -> Values:
    # A comma parts values if they also turn up in other company: not so "Soho, London".
    pieces = Counter(piece for text in counts for piece in set(cells.parts(fold(text), ";|,")))
    recur = any(pieces[piece] > 1 for text in counts if "," in text for piece in cells.parts(fold(text), ","))
    separators = ";|," if role is Role.STYLE or (recur and role is not Role.AREA) else ";|"
    split = {text: cells.parts(text, separators) for text in counts}
    parts: Counts = Counter()
    for text, each in split.items():
        parts.update(dict.fromkeys(each, counts[text]))
    spelt = _commonest_spellings(parts)
    readings = {text: tuple(dict.fromkeys(spelt[plain(part)] for part in split[text])) for text in split}
    return Values({text: cell for text, cell in readings.items() if cell}, {})


def _numbers(counts: Counts, role: Role, usual_unit: str | None) -> Values:
    found = cells.quantities(counts, role is Role.PRICE)
    found |= {text: cells.Quantity(len(text), "{} stars") for text in counts if re.fullmatch(r"[*★]+", text)}
    units: Counts = Counter()
    for text, each in found.items():
        if each.unit:
            units[each.unit] += counts[text] * (each.amount != 1)
    unit = max(sorted(units), key=units.__getitem__, default=None)
    is_rare = sum(counts[text] for text in found if found[text].unit) <= counts.total() / 2
    if unit and is_rare and role is not Role.PRICE:
        unit = usual_unit or "{}"  # A word after a few of the numbers says nothing of the others.
    has_commas = any(each.has_decimal_comma for each in found.values())
    # Beside "40", and with no other decimal, "1.200" may be a thousand and more.
    is_whole = {"." not in text for text in found if not _THOUSANDS_OR_NOT.fullmatch(text)} == {True}
    doubts_points = role is Role.PRICE or (is_whole and role is not Role.RATING)
    faults = {text: "a number" for text in counts if text not in found}
    for text, each in found.items():
        if unit and each.unit and same_unit(each.unit) != same_unit(unit):
            faults[text] = f'a number as the other rows write it, such as "{unit.format(5)}"'
        elif _THOUSANDS_OR_NOT.fullmatch(text) and (has_commas or (doubts_points and "." in text)):
            faults[text] = AMBIGUOUS
    if unit and same_unit(unit) == "star":
        unit = "{} stars"
    ends = ((text, (each.amount, each.most or each.amount)) for text, each in found.items())
    readings = {text: tuple(map(float, dict.fromkeys(pair))) for text, pair in ends if text not in faults}
    return Values(readings, faults, None if unit == "{}" else unit)
