"""A feed as one domain of a town."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from service.database.field_index import FieldIndex
from service.database.gtfs.journeys import ARRIVES, DAY, DEPARTS, DESTINATION, DURATION, ORIGIN, Journeys
from service.database.gtfs.network import TransitNetwork
from service.database.landmarks import Landmark
from service.database.matches import Matches
from service.database.row import Row
from service.database.table import Index, Query
from service.database.text import fold
from service.database.timetable import usual_order
from service.schema import Between, Domain, NoneOf, OneOf, OpenAt, Order, Value
from service.schema.calendar import WEEKDAYS, days_after, minutes
from service.schema.constraints import ValueConstraint

_CACHED_ROUTES = 64
_MAX_DAYS = 14


class Schedule(Index):
    def __init__(self, domain: Domain, network: TransitNetwork, of_trips: Mapping[str, FieldIndex]) -> None:
        self.domain = domain
        self._network, self._of_trips = network, of_trips
        names = network.stations.names
        busiest = (-network.call_counts).argsort(kind="stable")[: np.count_nonzero(network.call_counts)]
        self._served = tuple(names[station] for station in busiest.tolist())
        self._stations = {fold(name): station for station, name in enumerate(names)}
        self._journeys = lru_cache(_CACHED_ROUTES)(self._plan)

    @property
    def rows(self) -> Sequence[Row]:
        """Each run from end to end, with no date."""
        return self.find({}, None, None)

    def row(self, key: str) -> Row | None:
        if not key.startswith(f"{self.domain.key}/"):
            return None
        with suppress(ValueError):  # A key from before the feed took this domain's place.
            _, day, origin, destination, departs, _, _ = map(unquote, key.split("/"))
            start, end = self._numbered((origin,)), self._numbered((destination,))
            # On a loop, a run's whole length may not be the shortest ride between its ends.
            for ends in ((start, end), (start, None), (None, end)):
                journeys = self._journeys(ends, self._days(OneOf((day,))) if day else ("",))
                if (position := journeys.locate(key, departs)) is not None:
                    return journeys.at(position)
        return None

    def values(self, field: str) -> Sequence[Value]:
        if field in self._of_trips:
            return self._of_trips[field].values
        return self._served if field in (ORIGIN, DESTINATION) else ()

    def has_gaps(self, field: str) -> bool:
        if field in self._of_trips:
            return self._of_trips[field].has_gaps
        return field not in (ORIGIN, DESTINATION, DAY, DEPARTS, ARRIVES, DURATION)

    def covers(self, date: str) -> bool:
        calendar = self._network.calendar
        return date in WEEKDAYS or str(calendar.first) <= date <= str(calendar.last)

    def find(self, query: Query, order: Order | None, near: Row | Landmark | None) -> Matches:
        origins, destinations = (
            self._numbered(end.values) if isinstance(end := query.get(field), OneOf) else None
            for field in (ORIGIN, DESTINATION)
        )
        journeys = self._journeys((origins, destinations), self._days(query.get(DAY)))
        # "The first train on Sunday" is the morning's. Saturday night's are for those who name a time.
        wanted = ~journeys.is_last_nights | (DEPARTS in query or ARRIVES in query)
        for field, constraint in query.items():
            if field != DAY:
                wanted &= self._meeting(journeys, field, constraint)
        positions = np.flatnonzero(wanted)
        order = order or usual_order(self.domain, query)
        keys = journeys.numbers(order.field) if order and order.field else None
        if order is None or keys is None:
            return Matches(journeys, positions)
        keys = keys[positions]
        return Matches(journeys, positions, np.nan_to_num(-keys if order.is_descending else keys, nan=np.inf))

    def _plan(
        self, ends: tuple[tuple[int, ...] | None, tuple[int, ...] | None], days: tuple[str, ...]
    ) -> Journeys:
        return Journeys(self.domain, self._network, self._of_trips, ends, days)

    def _numbered(self, stations: Sequence[Value]) -> tuple[int, ...]:
        names = {fold(str(each)) for each in stations} & self._stations.keys()
        return tuple(sorted(self._stations[name] for name in names))

    def _days(self, constraint: ValueConstraint | OpenAt | None) -> tuple[str, ...]:
        match constraint:
            case OneOf(days):
                return tuple(day for day in map(str, days) if self.covers(day))
            case Between(str(low), str(high)) if low not in WEEKDAYS and self.covers(low):
                following = (days_after(low, days) for days in range(_MAX_DAYS))
                return tuple(day for day in following if day <= high)
        return ("",)

    def _meeting(
        self, journeys: Journeys, field: str, constraint: ValueConstraint | OpenAt
    ) -> NDArray[np.bool_]:
        numbers = journeys.numbers(field)
        if field in self._of_trips and not isinstance(constraint, OpenAt):
            column = self._of_trips[field]
            return column.has(column.meeting(constraint), journeys.trips)
        match constraint:
            case OneOf(values) | NoneOf(values) if numbers is not None:
                wanted = self._numbered(values) if field in (ORIGIN, DESTINATION) else [*map(_number, values)]
                is_listed = np.isin(numbers, wanted)
                return is_listed if isinstance(constraint, OneOf) else ~(is_listed | np.isnan(numbers))
            case Between(low, high) if numbers is not None:
                least = -np.inf if low is None else _number(low)
                most = np.inf if high is None else _number(high)
                return (least <= numbers) & (numbers <= most)
        return np.zeros(len(journeys), bool)


def _number(value: Value) -> float:
    try:
        return minutes(value) if isinstance(value, str) else value
    except ValueError:
        return np.nan
