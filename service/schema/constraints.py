"""What a field must meet. A row whose value is unknown meets nothing but `Anything`."""

from collections.abc import Sequence
from typing import Any

import msgspec

Value = str | float
"""Text as the town spells it, a number, `YES` or `NO`, a time as HH:MM, or a date as YYYY-MM-DD."""


class _Constraint(msgspec.Struct, frozen=True, tag=True, omit_defaults=True): ...


class OneOf(_Constraint, frozen=True):
    values: tuple[Value, ...]


class AllOf(_Constraint, frozen=True):
    """For a field in which a row may have several values: "both Thai and Chinese"."""

    values: tuple[Value, ...]


class NoneOf(_Constraint, frozen=True):
    values: tuple[Value, ...]


class Between(_Constraint, frozen=True):
    """Both ends are included, and either may be open."""

    low: Value | None = None
    high: Value | None = None


class Anything(_Constraint, frozen=True):
    """The user has said that it does not matter."""


class OpenAt(_Constraint, frozen=True):
    """For opening hours: at this time, or with none, at some time of the day."""

    date: str
    time: str | None = None
    until: str | None = None  # for a part of the day, such as "tonight": at any moment from `time` to this


ValueConstraint = OneOf | AllOf | NoneOf | Between
Constraint = ValueConstraint | Anything | OpenAt


class Order(msgspec.Struct, frozen=True, omit_defaults=True):
    """Which rows come first: by a field's values, or by distance from a row. Those that don't say go last."""

    field: str | None = None
    is_descending: bool = False
    near: str | None = None
    date: str | None = None  # for opening hours: the last to close on that day, or the first to open


def exactly(value: Value) -> OneOf:
    return OneOf((value,))


def only_value(constraint: Constraint | None) -> Value | None:
    return constraint.values[0] if isinstance(constraint, OneOf) and len(constraint.values) == 1 else None


def meets(values: Sequence[Any], constraint: ValueConstraint | Anything) -> bool:
    """Whether a row that has these values in a field is known to meet the constraint."""
    match constraint:
        case OneOf(wanted):
            return any(value in wanted for value in values)
        case AllOf(wanted):
            return all(value in values for value in wanted)
        case NoneOf(unwanted):
            return bool(values) and not any(value in unwanted for value in values)
        case Between(low, high):
            return any((low is None or low <= value) and (high is None or value <= high) for value in values)
        case Anything():
            return True
