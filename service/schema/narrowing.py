"""Constraints that follow from what a search already holds."""

from collections.abc import Sequence
from typing import Any

from service.schema.calendar import clock, minutes
from service.schema.constraints import Between, Constraint, NoneOf, OneOf
from service.schema.field import Field, Kind

MAX_EXCLUDED = 20


def merged(field: Field, old: Constraint | None, new: Constraint) -> Constraint:
    """Exclusions add up, and a bound joins the opposite one. Anything else replaces what was there."""
    match old, new:
        case NoneOf(earlier), NoneOf(values):
            return NoneOf(tuple(dict.fromkeys((*earlier, *values)))[-MAX_EXCLUDED:])
        case OneOf(wanted), NoneOf(values) if field.kind is not Kind.NAME and set(wanted) - set(values):
            return OneOf(tuple(value for value in wanted if value not in values))
        case (Between(low, _), Between(None, high)) | (Between(_, high), Between(low, None)):
            ends: tuple[Any, Any] = (low, high)
            return (
                Between(*ends) if low is not None and type(low) is type(high) and ends[0] < ends[1] else new
            )
    return new


def beyond(field: Field, values: Sequence[Any], is_higher: bool, known: Sequence[Any]) -> Constraint:
    """What is higher, or lower, than all of `values`. `known` are all that the field has."""
    if field.ranks:
        places = [field.ranks.index(value) for value in values if value in field.ranks] or [0]
        return OneOf(field.ranks[max(places) + 1 :] if is_higher else field.ranks[: min(places)])
    most, least = max(values), min(values)
    if field.kind is Kind.TIME:
        return Between(low=clock(minutes(most) + 1)) if is_higher else Between(high=clock(minutes(least) - 1))
    if is_higher:
        return Between(low=min((value for value in known if value > most), default=most + 1))
    return Between(high=max((value for value in known if value < least), default=least - 1))
