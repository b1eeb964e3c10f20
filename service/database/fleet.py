"""Taxis. They have no rows: a booking draws a colour, a make and a phone number."""

import random
import re
import string
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from service.database.text import fold, quote, squash
from service.schema import Domain, Role

_ANY_DIGITS = re.compile(r"(?:\[0-9\]|\\d)(?:\{([0-9]{1,2})\})?")
_DIGIT = "#"
_PHONE_FORM = re.compile(r"\+?[0-9#][0-9# -]*")


@dataclass(frozen=True, slots=True)
class Fleet:
    cars: tuple[str, ...]
    phone_forms: tuple[str, ...]
    """Numbers with `#` for each digit that is drawn."""

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """Raises a ValueError that names the column at fault."""
        cells = {squash(column): value for column, value in record.items()}
        colours, makes = _texts(cells, "taxi_colors"), _texts(cells, "taxi_types")
        cars = tuple(f"{colour} {make}" for colour in colours for make in makes)
        return cls(cars, tuple(map(_phone_form, _texts(cells, "taxi_phone"))))

    def assign(self, domain: Domain, seed: str) -> dict[str, str]:
        draw = random.Random(seed)
        form = draw.choice(self.phone_forms)
        phone = "".join(draw.choice(string.digits) if mark == _DIGIT else mark for mark in form)
        drawn = {Role.VEHICLE: draw.choice(self.cars), Role.PHONE: phone}
        return {key: drawn[field.role] for key, field in domain.fields.items() if field.role in drawn}


def _texts(cells: Mapping[str, Any], column: str) -> tuple[str, ...]:
    values = cells.get(squash(column))
    if not (isinstance(values, list) and values and all(isinstance(v, str) and v.strip() for v in values)):
        raise ValueError(f'column "{column}": expected a list of one or more texts, found {quote(values)}')
    return tuple(map(fold, values))


def _phone_form(pattern: str) -> str:
    """MultiWOZ gives the number as a regular expression. Digits, fixed or free, are all that it needs."""
    body = pattern.removeprefix("^").removesuffix("$")
    form = _ANY_DIGITS.sub(lambda match: _DIGIT * int(match[1] or 1), body)
    if not _PHONE_FORM.fullmatch(form):
        expected = 'a number, or a pattern such as "^07700900[0-9]{3}$"'
        raise ValueError(f'column "taxi_phone": expected {expected}, found {quote(pattern)}')
    return form
