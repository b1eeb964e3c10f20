"""Taxis. They have no rows: a booking draws a colour, a make and a phone number."""

import random
import re
import string
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from training.data.tables.fields import FieldError, normalise, quote, slot_of

_ANY_DIGITS = re.compile(r"(?:\[0-9\]|\\d)(?:\{([0-9]{1,2})\})?")
_DIGIT = "#"
_PHONE_FORM = re.compile(r"[0-9#][0-9# -]*")


@dataclass(frozen=True, slots=True)
class Fleet:
    colours: tuple[str, ...]
    makes: tuple[str, ...]
    phone_forms: tuple[str, ...]
    """Numbers with `#` for each digit that is drawn."""

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        fields = {slot_of(field): value for field, value in record.items()}
        return cls(
            colours=_texts(fields, "taxi_colors"),
            makes=_texts(fields, "taxi_types"),
            phone_forms=tuple(map(_phone_form, _texts(fields, "taxi_phone"))),
        )

    def phone(self) -> str:
        form = random.choice(self.phone_forms)
        return "".join(random.choice(string.digits) if mark == _DIGIT else mark for mark in form)


def _texts(fields: Mapping[str, Any], field: str) -> tuple[str, ...]:
    values = fields.get(slot_of(field))
    if not (isinstance(values, list) and values and all(isinstance(v, str) and v.strip() for v in values)):
        raise FieldError(field, f"expected a list of one or more texts, found {quote(values)}")
    return tuple(map(normalise, values))


def _phone_form(pattern: str) -> str:
    """MultiWOZ gives the number as a regular expression. Digits, fixed or free, are all that it needs."""
    body = pattern.removeprefix("^").removesuffix("$")
    form = _ANY_DIGITS.sub(lambda match: _DIGIT * int(match[1] or 1), body)
    if not _PHONE_FORM.fullmatch(form):
        expected = 'a number, or a pattern such as "^07700900[0-9]{3}$"'
        raise FieldError("taxi_phone", f"expected {expected}, found {quote(pattern)}")
    return form
