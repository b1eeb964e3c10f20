"""Which kind of field a column makes, by what its heading usually means and by what its cells hold."""

import re
from collections import Counter
from collections.abc import Callable

from service.database.columns.column import SAMPLE, Column, Counts, share
from service.database.formats import cells
from service.database.plain_hours import to_notation
from service.database.text import WORDS
from service.schema import Kind, Role
from service.schema.config import ColumnKind
from service.schema.usual import UsualColumn, price_level, usual_column

_ANY_KIND: tuple[ColumnKind, ...] = ("flag", "number", "hours", "choice")
_MOST = 0.8
_FEW_ROWS = 12
_MAX_CHOICES = 500
_NOTATION = re.compile(r"(Mo|Tu|We|Th|Fr|Sa|Su)\b.*\d\d:\d\d ?- ?\d\d:\d\d.*|24/7")
_CODE = re.compile(r"[$£€]\d.*|[^ ]*\d[^ ]*\d[^ ]*|[\d +()./-]+|\S+@\S+|(https?://|www\.).*")
_PHRASE = re.compile(r"\S{1,30}( \S{1,30}){0,3}")
_SERIAL = re.compile(r"\d{4,}[1-9]")  # Amounts so large are round, or differ in length.
_SENTENCE = re.compile(r"\w [a-z']+ [a-z']+\b|\w \w+[.!?]$")
# Five words or more that start in lower case, which an address or a list of names does not have.
_PROSE = re.compile(r"(?>.*? [a-z][a-z'-]+\b){5}.*")
_ROLES = {
    Role.WEBSITE: re.compile(r"(https?://|www\.)\S+"),
    Role.EMAIL: re.compile(r"[^@\s]+@[^@\s]+"),
    Role.PHONE: re.compile(r"(\+|\(?0)[\d ()-]{9,18}"),
    Role.DESCRIPTION: _PROSE,
}


def recognise(column: Column, counts: Counts, is_exact: bool = False) -> tuple[Kind, Role, UsualColumn]:
    """With `is_exact`, a column is one of numbers only if that loses no cell."""
    if column.is_name:
        return Kind.NAME, column.config.role or Role.OTHER, column.usual
    usual = _meaning(column, counts)
    named = column.config.kind or _kind(counts, usual, 1 if is_exact else _MOST)
    kind = Kind.TEXT if named == "unused" else Kind(named)
    role = Role.OTHER if kind is Kind.FLAG else usual.role
    if kind is Kind.TEXT and (not usual.kinds or usual.use == "position"):
        role = next((r for r, form in _ROLES.items() if share(counts, form.fullmatch) >= _MOST), Role.OTHER)
    return kind, column.config.role or role, usual


def odd_among_numbers(counts: Counts, usual: UsualColumn) -> set[str]:
    """The cells that keep a column from being one of numbers, if most of it is."""
    units = _units(counts, usual) if "number" in (usual.kinds or _ANY_KIND) else {}
    commonest = Counter(unit for text, unit in units.items() if unit for _ in range(counts[text]))
    fitting = {"", *dict(commonest.most_common(1))}
    odd = {text for text, _ in counts.most_common(SAMPLE) if units.get(text) not in fitting}
    return odd if share(counts, odd.__contains__) < 0.5 else set()


def _meaning(column: Column, counts: Counts) -> UsualColumn:
    """A column of money is a price, whatever its heading. "Pay by phone", over yes and no, is no number."""
    usual = column.usual
    if usual.kinds == ("text",) and not usual.use and counts and all(map(cells.flag, counts)):
        return UsualColumn()
    if usual.pattern or not _is_money(counts, column.unit):
        return usual
    price, bought = usual_column("price"), re.sub(r" (from|per .+)$", "", column.words)
    return UsualColumn(kinds=("number", "text"), role=price.role, words=(bought, *price.words))


def _kind(counts: Counts, usual: UsualColumn, least_numbers: float) -> ColumnKind:
    kinds = usual.kinds or _ANY_KIND
    if usual.role is Role.PRICE and share(counts, lambda text: price_level(text.lower())) > 0.5:
        return "choice"
    if kinds == ("choice",) and share(counts, cells.flag) == 1:
        return "flag"  # On a map, `food` says only whether a pub serves any.
    if len(kinds) == 1:
        return kinds[0]
    fits: dict[ColumnKind, Callable[[], bool]] = {
        "flag": lambda: _is_flag(counts, usual),
        "number": lambda: _is_number(counts, usual, least_numbers),
        "hours": lambda: share(counts, lambda text: _NOTATION.fullmatch(text) or to_notation(text)) > 0.5,
        "choice": lambda: _is_places(counts) if usual.role is Role.AREA else _is_choice(counts),
    }
    return next((kind for kind in kinds if counts and kind in fits and fits[kind]()), "text")


def _is_flag(counts: Counts, usual: UsualColumn) -> bool:
    if counts.keys() <= cells.MARKS.keys() or counts.keys() <= {"x", "X"}:
        return True
    answers = share(counts, lambda text: cells.flag(text, usual.yes) or text.lower() in WORDS["partly"])
    return answers > (0 if usual.kinds[:1] == ("flag",) else 0.5)


def _units(counts: Counts, usual: UsualColumn) -> dict[str, str]:
    """Of the cells that hold a number."""
    found = cells.quantities(dict(counts.most_common(SAMPLE)), usual.role is Role.PRICE)
    return {text: cells.same_unit(each.unit or "") for text, each in found.items()}


def _is_number(counts: Counts, usual: UsualColumn, least: float) -> bool:
    """Not so "12 High Street" and "3 Mill Lane", whose words differ from cell to cell."""
    units = _units(counts, usual)
    if not usual.pattern and len(set(map(len, units))) == 1 and share(counts, _SERIAL.fullmatch) > 0.5:
        return False
    return len(set(units.values()) - {""}) <= 1 and share(counts, units.__contains__) >= least


def _is_money(counts: Counts, heading_unit: str | None) -> bool:
    amounts = cells.quantities(dict(counts.most_common(SAMPLE)), is_price=False)
    money = {text for text, each in amounts.items() if cells.is_currency(each.unit or heading_unit or "")}
    return share(counts, money.__contains__) > share(counts, lambda text: text.lower() != "free") / 2


def _is_places(counts: Counts) -> bool:
    """Such as "Paris, France", but no addresses, positions or sentences."""
    return share(counts, lambda text: not (re.match(r"\W?\d", text) or _PROSE.match(text))) >= _MOST


def _is_choice(counts: Counts) -> bool:
    """Short phrases that recur. Codes, addresses and sentences are stated and never searched."""

    def is_phrases(text: str) -> bool:
        return all(_PHRASE.fullmatch(part) and not _CODE.fullmatch(part) for part in cells.parts(text, ";|,"))

    rows = counts.total()
    if share(counts, is_phrases) < _MOST or (len(counts) == rows and share(counts, _SENTENCE.search) >= 0.5):
        return False
    values = {part.lower() for text in counts for part in cells.parts(text, ";|,")}
    return rows <= _FEW_ROWS or len(values) <= min(_MAX_CHOICES, max(_FEW_ROWS, 0.6 * rows))
