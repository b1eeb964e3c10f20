"""Taxis. They have no rows: a booking draws a colour, a make and a phone number."""

import random
import re
import string
from dataclasses import dataclass
from itertools import product

from service.database.formats.sheet import Sheet
from service.database.text import fold, quote
from service.errors import ConciergeError
from service.schema import Domain, Role

_ANY_DIGITS = re.compile(r"(?:\[0-9\]|\\d)(?:\{([0-9]{1,2})\})?")
_DIGIT = "#"
_PHONE_FORM = re.compile(r"\+?[0-9#][0-9# -]*")


@dataclass(frozen=True, slots=True)
class Fleet:
    cars: tuple[str, ...]
    phone_forms: tuple[str, ...]
    """Numbers with `#` for each digit that is drawn."""

    def assign(self, domain: Domain, seed: str) -> dict[str, str]:
        draw = random.Random(seed)
        form = draw.choice(self.phone_forms)
        phone = "".join(draw.choice(string.digits) if mark == _DIGIT else mark for mark in form)
        drawn = {Role.VEHICLE: draw.choice(self.cars), Role.PHONE: phone}
        return {key: drawn[field.role] for key, field in domain.fields.items() if field.role in drawn}


def read_fleet(sheet: Sheet) -> Fleet:
    if len(sheet.entries) > 1:
        raise ConciergeError(f"{sheet.path}, row 2: expected one row, of all colours, makes and phones")
    cars = product(_texts(sheet, "taxi_colors"), _texts(sheet, "taxi_types"))
    phones = (_phone_form(sheet, pattern) for pattern in _texts(sheet, "taxi_phone"))
    return Fleet(tuple(map(" ".join, cars)), tuple(phones))


def _texts(sheet: Sheet, column: str) -> list[str]:
    values = sheet.entries[0].record[sheet.column(column)]
    if not (isinstance(values, list) and values and all(isinstance(v, str) and v.strip() for v in values)):
        raise sheet.fault(0, column, f"expected a list of one or more texts, found {quote(values)}")
    return list(map(fold, values))


def _phone_form(sheet: Sheet, pattern: str) -> str:
    """MultiWOZ gives the number as a regular expression. Digits, fixed or free, are all that it needs."""
    body = pattern.removeprefix("^").removesuffix("$")
    form = _ANY_DIGITS.sub(lambda match: _DIGIT * int(match[1] or 1), body)
    if not _PHONE_FORM.fullmatch(form):
        expected = 'a number, or a pattern such as "^07700900[0-9]{3}$"'
        raise sheet.fault(0, "taxi_phone", f"expected {expected}, found {quote(pattern)}")
    return form
