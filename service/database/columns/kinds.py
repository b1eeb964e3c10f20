"""Which kind of field a column makes, judged by its name and by what its cells hold."""

import re
from collections import Counter
from collections.abc import Callable

from service.database.formats import cells
from service.database.plain_hours import to_notation
from service.schema import Role
from service.schema.config import ColumnKind
from service.schema.usual import UsualColumn, price_level

Counts = Counter[str]
"""How many cells of a column hold each text."""

_ANY_KIND: tuple[ColumnKind, ...] = ("flag", "number", "hours", "choice")
_MOST = 0.8
_SAMPLE = 2_000
_FEW_ROWS = 12
_MAX_CHOICES = 500
_PARTLY = frozenset(("limited", "partial", "partly", "some", "sometimes", "maybe", "on request", "seasonal"))
_NOTATION = re.compile(r"(Mo|Tu|We|Th|Fr|Sa|Su)\b.*\d\d:\d\d ?- ?\d\d:\d\d.*|24/7")
_CODE = re.compile(r"[$£€]\d.*|[^ ]*\d[^ ]*\d[^ ]*|[\d +()./-]+|\S+@\S+|(https?://|www\.).*")
_PHRASE = re.compile(r"\S{1,30}( \S{1,30}){0,3}")
_SERIAL = re.compile(r"\d{4,}[1-9]")  # Amounts so large are round, or differ in length.
_SENTENCE = re.compile(r"\w [a-z']+ [a-z']+\b|\w \w+[.!?]$")
_ROLES = {
    Role.WEBSITE: re.compile(r"(https?://|www\.)\S+"),
    Role.EMAIL: re.compile(r"[^@\s]+@[^@\s]+"),
    Role.PHONE: re.compile(r"(\+|\(?0)[\d ()-]{9,18}"),
    # Five words or more that start in lower case, which an address or a list of names does not have.
    Role.DESCRIPTION: re.compile(r"(?>.*? [a-z][a-z'-]+\b){5}.*"),
}


def infer_kind(counts: Counts, usual: UsualColumn, *, is_exact: bool) -> ColumnKind:
    """With `is_exact`, a column is one of numbers only if that loses no cell."""
    kinds = usual.kinds or _ANY_KIND
    if not counts:
        return kinds[0] if len(kinds) == 1 else "text"
    if usual.role is Role.PRICE and _share(counts, lambda text: price_level(text.lower())) > 0.5:
        return "choice"
    if kinds == ("choice",) and _share(counts, cells.flag) == 1:
        return "flag"  # On a map, `food` says only whether a pub serves any.
    if len(kinds) == 1:
        return kinds[0]
    fits: dict[ColumnKind, Callable[[], bool]] = {
        "flag": lambda: _is_flag(counts, usual),
        "number": lambda: _is_number(counts, usual, 1 if is_exact else _MOST),
        "hours": lambda: _share(counts, _is_hours) > 0.5,
        "choice": lambda: _is_place_names(counts) if usual.role is Role.AREA else _is_choice(counts),
    }
    return next((kind for kind in kinds if kind in fits and fits[kind]()), "text")


def infer_role(counts: Counts) -> Role:
    """Of a column of text whose name says nothing."""
    fitting = (role for role, form in _ROLES.items() if _share(counts, form.fullmatch) >= _MOST)
    return next(fitting, Role.OTHER)


def is_money(counts: Counts, heading_unit: str | None) -> bool:
    amounts = cells.quantities(dict(counts.most_common(_SAMPLE)), is_price=False)

    def is_amount(text: str) -> bool:
        found = amounts.get(text)
        return bool(found and cells.is_currency(found.unit or heading_unit or ""))

    return _share(counts, is_amount) > _share(counts, lambda text: text.lower() != "free") / 2


def odd_among_numbers(counts: Counts, usual: UsualColumn) -> set[str]:
    """The cells that keep a column from being one of numbers, if most of it is."""
    if "number" not in (usual.kinds or _ANY_KIND):
        return set()
    is_price, common = usual.role is Role.PRICE, dict(counts.most_common(_SAMPLE))
    units = {text: same_unit(each.unit or "") for text, each in cells.quantities(common, is_price).items()}
    commonest = Counter(
        unit for text, unit in units.items() if unit for _ in range(common[text])
    ).most_common(1)
    fitting = {"", *dict(commonest)}
    odd = {t for t in common if units.get(t) not in fitting and not (is_price and t.lower() == "free")}
    return odd if units and _share(counts, odd.__contains__) < 0.5 else set()


def _share(counts: Counts, fits: Callable[[str], object]) -> float:
    common = counts.most_common(_SAMPLE)
    return sum(count for text, count in common if fits(text)) / max(1, sum(count for _, count in common))


def _is_flag(counts: Counts, usual: UsualColumn) -> bool:
    if counts.keys() <= cells.BITS.keys() or counts.keys() <= {"x", "X"}:
        return True
    share = _share(counts, lambda text: cells.flag(text, usual.yes) or text.lower() in _PARTLY)
    return share > (0 if usual.kinds[:1] == ("flag",) else 0.5)


def _is_number(counts: Counts, usual: UsualColumn, least: float) -> bool:
    """Not so "12 High Street" and "3 Mill Lane", whose words differ from cell to cell."""
    is_price = usual.role is Role.PRICE
    found = cells.quantities(dict(counts.most_common(_SAMPLE)), is_price)
    if len({same_unit(each.unit) for each in found.values() if each.unit}) > 1:
        return False
    if not usual.pattern and len(set(map(len, found))) == 1 and _share(counts, _SERIAL.fullmatch) > 0.5:
        return False
    share = _share(counts, lambda text: text in found or (is_price and text.lower() == "free"))
    return share >= least and (bool(found) or is_price)


def _is_place_names(counts: Counts) -> bool:
    """ "Paris, France", but no address, position or sentence."""
    return (
        _share(counts, lambda text: not re.match(r"\W?\d", text) and not _ROLES[Role.DESCRIPTION].match(text))
        >= _MOST
    )


def same_unit(unit: str) -> str:
    """The same for "1 pound" and "2 Pounds", and for "4*" and "4-star"."""
    return re.sub(r"[ .{}-]|s\b", "", re.sub("[*★]", "star", unit.lower()))


def _is_hours(text: str) -> bool:
    return bool(_NOTATION.fullmatch(text) or to_notation(text))


def _is_choice(counts: Counts) -> bool:
    """Short phrases that recur. Codes, addresses and sentences are stated and never searched."""

    def is_phrases(text: str) -> bool:
        return all(_PHRASE.fullmatch(part) and not _CODE.fullmatch(part) for part in cells.parts(text, ";|,"))

    if _share(counts, is_phrases) < _MOST:
        return False
    if len(counts) == counts.total() and _share(counts, _SENTENCE.search) >= 0.5:
        return False
    values = {part.lower() for text in counts for part in cells.parts(text, ";|,")}
    return counts.total() <= _FEW_ROWS or len(values) <= min(
        _MAX_CHOICES, max(_FEW_ROWS, 0.6 * counts.total())
    )
