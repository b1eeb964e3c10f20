"""What a booking comes to, with the working."""

import math
from collections.abc import Mapping

import msgspec

from service.database import Row
from service.schema import Domain, Role
from service.schema.calendar import DAY_MINUTES
from service.schema.prices import basis_of, is_of_a_meal, main_price


class Cost(msgspec.Struct, frozen=True, omit_defaults=True):
    row: str
    field: str
    price: float
    factors: tuple[tuple[float, str], ...]  # each a number, and a noun for what it counts: (2, "night")
    is_for_one: bool = False  # there is a party, and the data does not say whether each of them pays it
    is_estimate: bool = False  # the price is of a meal, and each is taken to have one

    @property
    def is_sure(self) -> bool:
        return not (self.is_for_one or self.is_estimate)

    @property
    def amount(self) -> float:
        return round(self.price * math.prod(number for number, _ in self.factors), 2)


def cost_of(domain: Domain, row: Row, counts: Mapping[Role, str], minutes: int | None = None) -> Cost | None:
    """None if the row has no one price, or it is not known what that is for, or for how many or how long."""
    field = main_price(domain)
    basis, prices = (basis_of(domain, field), row.facts.get(field.key, ())) if field else (None, ())
    if not field or len(prices) != 1 or isinstance(prices[0], str):
        return None
    party, rooms, nights = (_number(counts.get(role, "")) for role in (Role.PARTY, Role.ROOMS, Role.NIGHTS))
    if not basis:
        estimate = Cost(row.key, field.key, prices[0], ((party, "person"),), is_estimate=True)
        return estimate if party and is_of_a_meal(field) else None
    if domain.is_one_each:  # it is booked for one date
        party, minutes = party or 1, minutes or DAY_MINUTES * (basis.period == "day")
    lengths = {"night": nights, "hour": (minutes or 0) / 60, "day": math.ceil((minutes or 0) / DAY_MINUTES)}
    factors: list[tuple[float, str]] = []
    if basis.is_each:
        factors.append((party, "person"))
    elif basis.period == "night" and (rooms or party > 2):  # a larger party may not expect to share one room
        factors.append((rooms or 1, "room"))
    if basis.period:
        factors.append((lengths[basis.period], basis.period))
    if not all(number for number, _ in factors):
        return None
    return Cost(row.key, field.key, prices[0], tuple(factors), basis.is_each is None and party != 1)


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 6 else 0
