"""A timetable that lists each journey, and that repeats every week."""

from collections.abc import Mapping, Sequence

import numpy as np

from service.database.field_index import Codes
from service.database.landmarks import Landmark
from service.database.matches import Matches, Positions
from service.database.row import Cell, Row
from service.database.table import Query, Table
from service.schema import Between, Domain, Kind, NoneOf, OneOf, OpenAt, Order, Role
from service.schema.calendar import DAY_MINUTES, WEEKDAYS, clock, days_after, minutes, weekday
from service.schema.constraints import ValueConstraint


def usual_order(domain: Domain, query: Query) -> Order | None:
    """None for the earliest departure first. Who gives only a time to arrive by wants the latest arrival."""
    departs, arrives = domain.field_for(Role.DEPARTS), domain.field_for(Role.ARRIVES)
    if arrives is None or (departs and departs.key in query):
        return None
    bound = query.get(arrives.key)
    is_deadline = isinstance(bound, Between) and bound.low is None
    return Order(arrives.key, is_descending=True) if is_deadline else None


class Timetable(Table):
    def __init__(self, domain: Domain, rows: Sequence[Row]) -> None:
        self._departs, self._arrives = domain.field_for(Role.DEPARTS), domain.field_for(Role.ARRIVES)
        super().__init__(domain, sorted(rows, key=self._times))

    def find(self, query: Query, order: Order | None, near: Row | Landmark | None) -> Matches:
        return super().find(query, order or usual_order(self.domain, query), near)

    def _times(self, row: Row) -> tuple[str, str]:
        """23:59 to 01:27 arrives at 25:27, so that it never counts as early."""
        leaves, arrives = str(row.value(self._departs) or ""), str(row.value(self._arrives) or "")
        return leaves, clock(minutes(arrives) + DAY_MINUTES) if arrives and arrives < leaves else arrives

    def _cells(self, row: Row) -> Mapping[str, Cell]:
        _, arrives = self._times(row)
        return {**row.facts, self._arrives.key: (arrives,)} if self._arrives and arrives else row.facts

    def _wanted(self, field: str, constraint: ValueConstraint | OpenAt) -> Codes:
        if self.domain.fields[field].kind is not Kind.DATE:
            return super()._wanted(field, constraint)
        cells = self.columns[field].cells
        return np.array([any(_runs(str(day), constraint) for day in cell) for cell in cells])

    def _sorted(self, field: str, is_descending: bool) -> Positions:
        keys = self.columns[field].sort_keys(is_descending)
        if is_descending and self._departs and self.domain.fields[field] is self._arrives:
            return np.lexsort((self.columns[self._departs.key].sort_keys(True), keys))
        return keys.argsort(kind="stable")


def _runs(day: str, constraint: ValueConstraint | OpenAt) -> bool:
    """Whether a journey on a date, or on a day of every week, meets the constraint."""
    match constraint:
        case OneOf(values):
            return any(_is_same_day(day, str(value)) for value in values)
        case NoneOf(values):
            return not any(_is_same_day(day, str(value)) for value in values)
        case Between(low, high) if day not in WEEKDAYS:
            return str(low or day) <= day <= str(high or day)
        case Between(str(low), str(high)) if not {low, high} & {*WEEKDAYS}:
            week = (days_after(low, days) for days in range(7))
            return any(each <= high and weekday(each) == day for each in week)
    return isinstance(constraint, Between)


def _is_same_day(a: str, b: str) -> bool:
    try:
        return weekday(a) == weekday(b) if a in WEEKDAYS or b in WEEKDAYS else a == b
    except ValueError:  # The user's own words, which name no day.
        return False
