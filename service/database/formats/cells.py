"""What one cell says, as people write it."""

import html
import re
import unicodedata
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

import msgspec

from service.database.text import WORDS, any_of, fold, narrow
from service.schema import NO, YES
from service.schema.calendar import WEEKDAYS, clock

_NO_NAME = frozenset(WORDS["no_name"])
_UNKNOWN = frozenset((*map(str.lower, _NO_NAME), *WORDS["unknown"]))
_FLAGS = {word: answer for answer in (YES, NO) for word in WORDS[answer]}
_YES_AND = re.compile(rf"yes ?[-\u2013,:(](?!.*\b{any_of('reservations')}\b)")
MARKS: dict[str, str] = WORDS["marks"]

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
_AMOUNT = re.compile(r"-?(0|[1-9]\d{0,8})?(\.\d+)?")  # Zeros in front, or many digits, make a code.
_CLOCK = re.compile(r"(\d\d?)(?:[:.h]?([0-5]\d))?(?::[0-5]\d(?:\.\d+)?)? ?(?:([ap])\.?m\.?)?")
_NAMED_TIMES = {"noon": "12pm", "midday": "12pm", "midnight": "12am"}
_LATEST = 40 * 60  # A timetable's day runs on past 24:00.
_TAG = re.compile(r"</?(?:p|br|div|span|ul|ol|li|h\d|a|b|i|u|em|strong)\b[^<>]*>", re.IGNORECASE)
_TYPED = str.maketrans("\u2212", "-", "\u200b\ufeff\u00ad\x00")  # a minus sign, and what is invisible


class Quantity(NamedTuple):
    amount: float
    unit: str | None  # as in `Field.unit`
    has_decimal_comma: bool = False
    most: float | None = None  # of a range, whose least is the amount


class Clock(NamedTuple):
    minutes: int  # since midnight
    is_sure: bool  # of its half of the day


def as_text(cell: object) -> str:
    """On one line. A list is written as OpenStreetMap writes several values."""
    match cell:
        case str() if cell.startswith('["'):
            with suppress(msgspec.DecodeError):
                return as_text(msgspec.json.decode(cell, type=list[str]))
            return " ".join(cell.split())
        case str() if cell.isascii() and cell.isprintable():
            return " ".join(cell.split())
        case str():
            return " ".join(unicodedata.normalize("NFC", narrow(cell)).translate(_TYPED).split())
        case bool():
            return YES if cell else NO
        case int():
            return str(cell)
        case float():
            return f"{cell:.15g}"
        case list():
            return ";".join(filter(None, map(as_text, cell)))
    return ""


def without_markup(text: str) -> str:
    """A website's export has its names and descriptions in HTML."""
    is_html = _TAG.search(text) or re.search(r"&#?\w+;", text)
    return (is_html and " ".join(html.unescape(_TAG.sub(" ", text)).split())) or text


def is_known(text: str) -> bool:
    return text.lower() not in _UNKNOWN


def is_name(text: str) -> bool:
    """Fewer texts stand for no name than for no value: a bar may be called Unknown."""
    return text not in _NO_NAME and bool(text.strip("`-=_*. "))


def parts(text: str, separators: str = ";|") -> list[str]:
    return [part for each in re.split(f"[{separators}]", text) if is_known(part := each.strip())]


def flag(text: str, yes: Collection[str] = ()) -> str | None:
    answers = parts(fold(text))
    meanings = {YES if each in yes or _YES_AND.match(each) else _FLAGS.get(each) for each in answers}
    return meanings.pop() if len(meanings) == 1 else None


def answer(text: str, yes: Collection[str] = ()) -> str | None:
    """In a column that is known to be a flag."""
    return flag(text, yes) or MARKS.get(text)


def quantity(text: str) -> Quantity | None:
    if _EXPONENT.fullmatch(text):
        return Quantity(float(text), None)
    if not (match := _QUANTITY.fullmatch(text)) or (text[-1] in "mM." and read_clock(text)):  # "7.30pm"
        return None
    digits = match["digits"].replace(" ", "")
    is_continental = not _GROUPED.fullmatch(digits) and bool(_CONTINENTAL.fullmatch(digits))
    if is_continental:
        digits = digits.replace(".", "").replace(",", ".")
    elif _GROUPED.fullmatch(digits):
        digits = digits.replace(",", "")
    if not _AMOUNT.fullmatch(digits):
        return None
    before = re.sub(r"(?<=\W) ", "", match["before"] or "")
    unit = f"{before}{{}}{match['after']}"
    return Quantity(float(digits), None if unit == "{}" else unit, is_continental)


def _price(text: str) -> Quantity | None:
    """A price may also be "free", or a range: "£20-35", "20 to 35 €"."""
    match [quantity(end) for end in re.split(r" ?(?:-|\u2013|\bto\b) ?", text, maxsplit=2)]:
        case [Quantity() as least, Quantity() as most] if least.amount <= most.amount:
            return least._replace(unit=most.unit or least.unit, most=most.amount)
    return Quantity(0, None) if text.lower() == "free" else None


def quantities(texts: Iterable[str], is_price: bool) -> dict[str, Quantity]:
    """Of a column's cells that hold one. Beside "£1.50", "80p" is £0.80."""
    found = {text: each for text in texts if (each := quantity(text) or (_price(text) if is_price else None))}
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


def same_unit(unit: str) -> str:
    """The same for "1 pound" and "2 Pounds", and for "4*" and "4-star"."""
    return re.sub(r"[ .{}-]|s\b", "", re.sub("[*★]", "star", unit.lower()))


def read_clock(text: str) -> Clock | None:
    """Of "7", "7.30pm", "19:30:00", "19h30", "1930" or "noon"."""
    if not (match := _CLOCK.fullmatch(_NAMED_TIMES.get(text.lower(), text.lower()))):
        return None
    hour, minute = int(match[1]), int(match[2] or 0)
    if match[3] and hour <= 12:
        return Clock((hour % 12 + 12 * (match[3] == "p")) * 60 + minute, True)
    return Clock(hour * 60 + minute, hour > 12 or text.startswith("0"))


def time_of_day(text: str) -> str | None:
    """As HH:MM. A bare number may be anything."""
    found = None if text.isdecimal() else read_clock(text)
    return clock(found.minutes) if found and found.minutes < _LATEST else None


def day_of_week(text: str) -> str | None:
    start = text.lower().removesuffix(".")
    return next((day for day in WEEKDAYS if len(start) >= 3 and day.startswith(start)), None)
