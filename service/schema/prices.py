"""What a price is for, as far as its heading says."""

import re
from typing import NamedTuple

from service.schema.domain import Domain, Shape
from service.schema.field import Field, Kind, Role

_EACH = re.compile(r"\b(?:person|adult|head|guest|pp|ticket|seat|fare|entry|entrance|admission)\b")
_WHOLE = re.compile(r"\b(?:room|booking|group|boat|table|court|vehicle|pitch|session)\b")
_PERIOD = re.compile(r"\b(night|hour|da[yi])(?:ly)?\b")
_EXTRA = re.compile(
    r"\b(?:deposit|child|children|kids?|junior|senior|student|concession|extra|cleaning|parking)\b"
)
_MEAL = re.compile(r"\b(?:mains?|course|meal|menu|lunch|dinner)\b")
_PLAIN = re.compile(rf"(?:price|cost|fee|rate)(?: per {_WHOLE.pattern})?")


class Basis(NamedTuple):
    period: str | None  # "night", "hour" or "day"
    is_each: bool | None  # for each person, or for the whole party; None if the heading does not say


def main_price(domain: Domain) -> Field | None:
    """The amount that a booking or a visit costs, or failing that any amount."""
    amounts = [
        each for each in domain.fields.values() if each.role is Role.PRICE and each.kind is Kind.NUMBER
    ]
    return min(amounts, key=lambda each: basis_of(domain, each) is None, default=None)


def is_of_a_meal(price: Field) -> bool:
    """Each of a party is likely to spend about that."""
    return bool(_MEAL.search(price.label.lower())) and not _EXTRA.search(price.label.lower())


def basis_of(domain: Domain, price: Field) -> Basis | None:
    """None if it is the price of something else, such as a main course."""
    words = f"{price.label} {price.unit}".lower()
    found = _PERIOD.search(words)
    period = found[1].replace("dai", "day") if found else None
    if _EXTRA.search(words):
        return None
    if _EACH.search(words) or domain.shape is Shape.TIMETABLE:
        return Basis(period, True)
    if not (period or _PLAIN.fullmatch(price.label.lower())):
        return None
    if not period and domain.detail_for(Role.NIGHTS):
        return None  # it may be for a night or for the stay
    if domain.is_one_each and not _WHOLE.search(words):
        return Basis(period, True)
    is_for_one = bool(domain.details) and not domain.detail_for(Role.PARTY)
    return Basis(period, False if period == "night" or is_for_one or _WHOLE.search(words) else None)
