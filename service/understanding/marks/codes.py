"""Email addresses, phone numbers and booking references."""

import re
from collections.abc import Iterator

from service.booking.references import quoted_references
from service.understanding.marks.mark import Email, Mark, Phone, Reference

# Whatever is meant for one, whole, so that a slip is objected to and no part of it passes for an address.
_EMAIL = re.compile(
    r"(?<![\w.+%&=#@-])(?<!\w')[\w.+%&=#-][\w.+%&=#'-]{0,79}@(?!\d\d?(?:[:.]\d\d)?(?:[ap]m)?\b(?![.-]\w))[\w.@-]{0,253}\w"
)
_PHONE = re.compile(
    r"(?<![\w:/.+-])(?:\+ ?|\()?[0-9](?:[0-9]|(?:[ .-]|\) ?| \()(?=[0-9])){5,22}(?<=[0-9])(?![\w:/])"
)
_DATE = re.compile(
    r"20\d\d ?[01]\d ?[0-3]\d$|(?:\d{4}([.-])\d\d?\1\d\d?|\d\d?([.-])\d\d?\2\d{2,4})(?!\S)|\d{4}-\d\d[03]0$"
)
_LONG_GROUP = re.compile(r"\d{3}|^\+|^0\d(?:[ .]\d\d){4}")
_PHONE_DIGITS = range(7, 16)  # E.164 allows fifteen
_POSTCODE = re.compile(r"\b(?!AT|BY|ON|TO)[A-Z]{1,2}\d[A-Z\d]? ?\d(?![AP]M)[A-Z]{2}\b", re.IGNORECASE)
_CODE = re.compile(r"\b[a-zA-Z0-9]{8}\b")


def find_codes(text: str) -> Iterator[Mark]:
    emails = [Email(*found.span(), found[0]) for found in _EMAIL.finditer(text)] if "@" in text else []
    yield from emails
    for found in _PHONE.finditer(text):
        if sum(map(str.isdecimal, found[0])) in _PHONE_DIGITS and _is_phone(found[0]):
            yield Phone(*found.span(), found[0])
    if references := quoted_references(text):
        for found in _CODE.finditer(text):
            if found[0].upper() in references and not any(e.start <= found.start() < e.end for e in emails):
                yield Reference(*found.span(), found[0].upper())


def find_contacts(text: str) -> tuple[str, ...]:
    """The email addresses and phone numbers, as they were written."""
    return tuple(dict.fromkeys(mark.text for mark in find_codes(text) if isinstance(mark, Email | Phone)))


def find_postcodes(text: str) -> Iterator[tuple[int, int]]:
    """They are no marks, but the end of "M33 4ND" is no day of the month either."""
    return (found.span() for found in _POSTCODE.finditer(text))


def _is_phone(digits: str) -> bool:
    """Not a date, a range of times such as "1800-2000", or a few numbers in a row such as "9 2027 7"."""
    groups = re.findall(r"\d+", digits)
    has_lone_digit = any(len(group) == 1 for group in groups[1:]) and not digits.startswith("+")
    has_year = (
        len(groups[0]) < 3 and len(groups[1]) == 4 and groups[1].startswith("20") if groups[1:] else False
    )
    return bool(_LONG_GROUP.search(digits)) and not (_DATE.match(digits) or has_lone_digit or has_year)
