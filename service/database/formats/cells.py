"""What one cell says, as people write it."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

from service.database.text import fold
from service.schema import NO, YES
from service.schema.calendar import WEEKDAYS, clock

_NO_NAME = frozenset(("", "?", "-", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan"))
_UNKNOWN = frozenset(
    {
        *map(str.lower, _NO_NAME),
        *("--", "\u2013", "\u2014", ".", "??", "???", "n.a.", "<na>", "\\n", "none", "nil"),
        *("unknown", "not known", "not available", "not applicable", "no data", "not rated", "unrated"),
        *("tbc", "tbd", "tba", "#div/0!", "#num!", "#ref!", "#value!", "#name?"),
    }
)  # fmt: skip
_FLAGS = dict.fromkeys(("yes", "y", "true", "only", "✓", "✔", "sí", "sì", "si", "oui", "ja"), YES)
_FLAGS |= dict.fromkeys(("no", "n", "false", "✗", "✘", "non", "nein", "nee"), NO)
BITS = {"1": YES, "1.0": YES, "t": YES, "0": NO, "0.0": NO, "f": NO}

SIGN = re.compile(r"[A-Z]{0,2}[$£€¥₹₩]")
_CURRENCY = rf"(?:{SIGN.pattern}|GBP|USD|EUR|CHF|CAD|AUD)"
_QUANTITY = re.compile(
    rf"(?P<before>{_CURRENCY} ?)?(?P<digits>-?(?:\d[\d.,]{{0,20}}| ?\.\d+)(?<![.,])(?: \d{{3}}(?:[.,]\d+)?)*)"
    rf"(?P<after> ?(?:{_CURRENCY}|[%*★¢])?(?: ?/ ?(?:5|10|100)|[ /-]*[^\W\d]+\.?){{0,3}})"
)
_SMALL_CHANGE = re.compile(r"\{\} ?(?:(?P<pence>p|pence)|c|¢|cents?)(?P<rest>[ /].*|)")
_STERLING = re.compile(r"£|GBP|pounds?\b")
_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE][-+]0?\d")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_CONTINENTAL = re.compile(r"-?\d+,\d+|-?[1-9]\d{0,2}(\.\d{3})+,\d+")
_TIME = re.compile(r"([0-3]?\d)[:.]([0-5]\d)(?::[0-5]\d)?(?: ?([ap])\.?m\.?)?")
_TYPED = str.maketrans("\u2212", "-", "\u200b\ufeff\u00ad\x00")  # a minus sign, and what is invisible


class Quantity(NamedTuple):
    amount: float
    unit: str | None  # as in `Field.unit`
    has_decimal_comma: bool = False
    most: float | None = None  # of a range, whose least is the amount


def as_text(cell: object) -> str:
    """On one line. A list is written as OpenStreetMap writes several values."""
    match cell:
        case str() if cell.isascii() and cell.isprintable():
            return " ".join(cell.split())
        case str():
            return " ".join(unicodedata.normalize("NFC", cell).translate(_TYPED).split())
        case bool():
            return YES if cell else NO
        case int():
            return str(cell)
        case float():
            return f"{cell:.15g}"
        case list():
            return ";".join(filter(None, map(as_text, cell)))
    return ""


def is_known(text: str) -> bool:
    return text.lower() not in _UNKNOWN


def is_name(text: str) -> bool:
    """Fewer texts stand for no name than for no value: a bar may be called Unknown."""
    return text not in _NO_NAME and bool(text.strip("`-=_*. "))


def parts(text: str, separators: str = ";|") -> list[str]:
    return [part for each in re.split(f"[{separators}]", text) if is_known(part := each.strip())]


def flag(text: str, yes: Collection[str] = ()) -> str | None:
    meanings = {YES if part in yes else _FLAGS.get(part) for part in parts(fold(text))}
    return meanings.pop() if len(meanings) == 1 else None


def is_no(text: str) -> bool:
    return (flag(text) or BITS.get(text)) == NO


def quantity(text: str) -> Quantity | None:
    if _EXPONENT.fullmatch(text):
        return Quantity(float(text), None)
    if not (match := _QUANTITY.fullmatch(text)):
        return None
    digits = match["digits"].replace(" ", "")
    is_continental = not _GROUPED.fullmatch(digits) and bool(_CONTINENTAL.fullmatch(digits))
    if is_continental:
        digits = digits.replace(".", "").replace(",", ".")
    elif _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    if not re.fullmatch(
        r"-?(0|[1-9]\d{0,8})?(\.\d+)?", digits
    ):  # Zeros in front, or many digits, make a code.
        return None
    before = re.sub(r"(?<=\W) ", "", match["before"] or "")
    unit = f"{before}{{}}{match['after']}"
    return Quantity(float(digits), None if unit == "{}" else unit, is_continental)


def _range(text: str) -> Quantity | None:
    """ "£20-35", "20 to 35 €"."""
    match [quantity(end) for end in re.split(r" ?(?:-|\u2013|\bto\b) ?", text, maxsplit=2)]:
        case [Quantity() as least, Quantity() as most] if least.amount <= most.amount:
            return least._replace(unit=most.unit or least.unit, most=most.amount)
    return None


def quantities(texts: Iterable[str], is_price: bool) -> dict[str, Quantity]:
    """Of a column's cells that hold one. Beside "£1.50", "80p" is £0.80."""
    found = {text: each for text in texts if (each := quantity(text) or (_range(text) if is_price else None))}
    units = sorted({each.unit for each in found.values() if each.unit})
    money = [unit for unit in units if is_currency(unit) or _STERLING.search(unit)]
    has_bare_decimals = any(not each.unit and each.amount % 1 for each in found.values())
    for text, each in found.items():
        if not (change := _SMALL_CHANGE.fullmatch(each.unit or "")):
            continue
        is_pence, amount = bool(change["pence"]), round(each.amount / 100, 6)
        larger = [u for u in money if bool(_STERLING.search(u)) == is_pence and u.endswith(change["rest"])]
        if larger:
            found[text] = Quantity(amount, larger[0])
        elif is_price and has_bare_decimals and not money:
            found[text] = Quantity(amount, "£{}" if is_pence else None)
    return found


def is_currency(unit: str) -> bool:
    """Not "pounds", which may be a weight."""
    return bool(re.search(rf"{_CURRENCY}|\b(?:euro|dollar)s?\b", unit))


def time_of_day(text: str) -> str | None:
    """A timetable's day runs on past 24:00."""
    if not (match := _TIME.fullmatch(text.lower())):
        return None
    hour = int(match[1]) % 12 + 12 * (match[3] == "p") if match[3] else int(match[1])
    return clock(hour * 60 + int(match[2]))


def day_of_week(text: str) -> str | None:
    return next((day for day in WEEKDAYS if len(text) >= 3 and day.startswith(text.lower())), None)
