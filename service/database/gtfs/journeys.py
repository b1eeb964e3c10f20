"""The direct journeys between some stations on some days. Each becomes a row only when it is read."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from service.database.field_index import FieldIndex
from service.database.gtfs.network import TransitNetwork
from service.database.matches import NOWHERE, Positions, Tally
from service.database.row import Row
from service.schema import Domain, Value
from service.schema.calendar import DAY_MINUTES, WEEKDAYS, clock, days_after, minutes, weekday

# The keys are those of MultiWOZ's trains, which clients know.
NAME, ORIGIN, DESTINATION, DAY = "trainid", "departure", "destination", "day"
DEPARTS, ARRIVES, DURATION, PRICE = "leaveat", "arriveby", "duration", "price"
KEYS = (ORIGIN, DESTINATION, DAY, DEPARTS, ARRIVES, DURATION, PRICE)
CAVEAT = "caveat"

_NIGHT_MINUTES = 4 * 60

_RECORD_KEYS = {NAME: "trainID", DEPARTS: "leaveAt", ARRIVES: "arriveBy"}


class Journeys:
    """By day, and then by time of departure."""

    def __init__(
        self,
        domain: Domain,
        network: TransitNetwork,
        of_trips: Mapping[str, FieldIndex],
        ends: tuple[Sequence[int] | None, Sequence[int] | None],
        days: Sequence[str],
    ) -> None:
        self._domain, self._network, self._of_trips, self._days = domain, network, of_trips, days
        self._is_routed = None not in ends
        calls = network.calls
        parts: list[tuple[Positions, ...]] = [(NOWHERE,) * 6]
        for number, day in enumerate(days):
            for back in network.clocks.days_back if day else (0,):
                boards, alights = network.legs(*ends, _before(day, back))
                departs, arrives = (
                    network.clocks.local(seconds[at], calls.stop[at], _before(day, back)) - back * DAY_MINUTES
                    for seconds, at in ((calls.departs, boards), (calls.arrives, alights))
                )
                # What leaves at 24:30 is that day's last, and leaves on the next at 00:30 too.
                end = DAY_MINUTES + _NIGHT_MINUTES * (back >= 0)
                kept = (departs >= 0) & (departs < end) if day else slice(None)
                labels = np.full_like(boards, number), np.full_like(boards, back)
                found = (boards, alights, departs, arrives, *labels)
                parts.append(tuple(each[kept] for each in found))
        boards, alights, departs, arrives, day_of, backs = map(np.concatenate, zip(*parts, strict=True))
        arrives = np.where(arrives < 0, arrives + DAY_MINUTES, arrives)  # It gained on the clock, going west.
        lengths = np.maximum(calls.arrives[alights] // 60 - calls.departs[boards] // 60, 0)
        order = np.lexsort((arrives, departs, day_of))
        self._boards, self._alights = boards[order], alights[order]
        self.trips = calls.trip[self._boards]
        self.is_last_nights = ((backs > 0) & (departs < _NIGHT_MINUTES))[order]
        self._numbers: dict[str, NDArray[Any]] = {
            ORIGIN: network.station[self._boards],
            DESTINATION: network.station[self._alights],
            DAY: day_of[order],
            DEPARTS: departs[order],
            ARRIVES: arrives[order],
            DURATION: lengths[order],
        }

    def __len__(self) -> int:
        return len(self._boards)

    def numbers(self, field: str) -> NDArray[Any] | None:
        """For each journey: minutes, a price or NaN, or the number of a station or of a day."""
        return self._prices if field == PRICE else self._numbers.get(field)

    def at(self, position: int) -> Row:
        number = {field: int(numbers[position]) for field, numbers in self._numbers.items()}
        names, trip = self._network.stations.names, int(self.trips[position])
        known: dict[str, Value | None] = {
            **{field: next(iter(column.cell(trip)), None) for field, column in self._of_trips.items()},
            DAY: self._days[number[DAY]] or None,
            ORIGIN: names[number[ORIGIN]],
            DESTINATION: names[number[DESTINATION]],
            DEPARTS: clock(number[DEPARTS]),
            ARRIVES: clock(number[ARRIVES]),
            DURATION: float(number[DURATION]),
            PRICE: self._network.fare(self._boards[position], self._alights[position]),
            CAVEAT: self._network.caveat(self._boards[position], self._alights[position]),
        }
        facts = {key: value for key, value in known.items() if value is not None}
        parts = (str(known[field] or "") for field in (DAY, ORIGIN, DESTINATION, DEPARTS, ARRIVES, NAME))
        key = "/".join((self._domain.key, *(quote(part, " :") for part in parts)))
        cells = {field: (value,) for field, value in facts.items()}
        return Row(self._domain.key, key, str(known[NAME]), self._record(facts, trip), cells)

    def position(self, row: Row) -> int | None:
        return self.locate(row.key, str(row.facts[DEPARTS][0])) if row.domain == self._domain.key else None

    def locate(self, key: str, departs: str) -> int | None:
        alike = np.flatnonzero(self._numbers[DEPARTS] == minutes(departs))
        return next((position for position in alike.tolist() if self.at(position).key == key), None)

    def tally(self, field: str, positions: Positions) -> Tally:
        if field in self._of_trips:
            return self._of_trips[field].tally(np.unique(self.trips[positions]).astype(np.intp))
        numbers = self.numbers(field)
        if numbers is None or (field == DAY and not any(self._days)):
            return Tally(0, False)
        values = np.unique(numbers[positions])
        known = int(np.count_nonzero(~np.isnan(values)))
        # Until both ends are given, these are not the journeys that the user may make.
        is_settled = self._is_routed or field in (DAY, ORIGIN, DESTINATION)
        return Tally(known, len(values) == known == 1 and is_settled)

    @cached_property
    def _prices(self) -> NDArray[np.float64]:
        """Many journeys share a route and both stops, so each such fare is looked up once."""
        stop, trips = self._network.calls.stop, self._network.trips
        routes = (trips[trip].route for trip in self.trips.tolist())
        alike = list(zip(routes, stop[self._boards].tolist(), stop[self._alights].tolist(), strict=True))
        examples = {each: position for position, each in enumerate(alike)}
        fares = {
            each: self._network.fare(self._boards[at], self._alights[at]) for each, at in examples.items()
        }
        return np.array([fares[each] for each in alike], float)

    def _record(self, facts: Mapping[str, Value], trip: int) -> dict[str, Value]:
        record = {_RECORD_KEYS.get(field, field): value for field, value in facts.items()}
        for field, digits in ((DURATION, 0), (PRICE, 2)):
            if field in facts:
                record[field] = self._domain.fields[field].unit.format(f"{facts[field]:.{digits}f}")
        if DAY in facts and facts[DAY] not in WEEKDAYS:
            record |= {DAY: weekday(str(facts[DAY])), "date": facts[DAY]}
        return record | {"trip_id": self._network.trips[trip].id}


def _before(day: str, days: int) -> str:
    if day in WEEKDAYS:
        return WEEKDAYS[(WEEKDAYS.index(day) - days) % len(WEEKDAYS)]
    return day and days_after(day, -days)
