"""A feed's runs, indexed by station."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from service.database.gtfs.calendar import Calendar
from service.database.gtfs.calls import Calls, Door
from service.database.gtfs.clocks import Clocks
from service.database.gtfs.fares import Fares
from service.database.gtfs.stations import Stations
from service.database.matches import NOWHERE, Positions

_CACHED_DAYS = 64
_ARRANGEMENTS = {
    Door.BY_PHONE: "{} only if you phone the operator",
    Door.BY_DRIVER: "{} only if you ask the driver",
}


class Trip(NamedTuple):
    id: str
    service: int
    agency: str
    route: str
    name: str
    headsign: str
    wheelchair: str  # `YES`, `NO` or ""
    bikes: str


class TransitNetwork:
    def __init__(
        self,
        calendar: Calendar,
        stations: Stations,
        trips: Sequence[Trip],
        calls: Calls,
        fares: Fares | None,
        clocks: Clocks,
    ) -> None:
        self.calendar, self.stations, self.trips = calendar, stations, trips
        self.calls, self.fares, self.clocks = calls, fares, clocks
        self._can_board, self._can_alight = calls.pickup != Door.SHUT, calls.drop_off != Door.SHUT
        self.station = np.array(stations.of_stop, np.int32)[calls.stop]  # of each call
        self.call_counts = np.bincount(self.station, minlength=len(stations.names))
        self._ends = np.append(0, self.call_counts.cumsum())
        self._by_station = self.station.argsort(kind="stable").astype(np.int32)
        self._service = np.array([trip.service for trip in trips], np.int32)
        self._running = lru_cache(_CACHED_DAYS)(calendar.running)
        boards, alights = np.flatnonzero(self._can_board), np.flatnonzero(self._can_alight)
        self._starts = boards[np.diff(calls.run[boards], prepend=-1) != 0]
        self._termini = alights[np.diff(calls.run[alights], append=-1) != 0]

    def legs(
        self, origins: Sequence[int] | None, destinations: Sequence[int] | None, day: str
    ) -> tuple[Positions, Positions]:
        """The calls at which to board and to alight. For a missing end, each run's own stands in."""
        calls = self.calls
        boards = self._starts if origins is None else self._calls_at(origins)
        boards = boards[self._can_board[boards] & self._running(day)[self._service[calls.trip[boards]]]]
        alights = self._termini if destinations is None else self._calls_at(destinations)
        if destinations is not None:
            alights = alights[self._can_alight[alights]]
        if not len(boards) or not len(alights):
            return NOWHERE, NOWHERE
        alights = alights.take(alights.searchsorted(boards, "right"), mode="clip")
        is_direct = (boards < alights) & (calls.run[boards] == calls.run[alights])
        if origins is not None and destinations is not None:
            is_direct &= self.station[boards] != self.station[alights]
        boards, alights = boards[is_direct], alights[is_direct]
        # Where a run passes the origin twice before it gets there, the second time is the one to catch.
        is_last = np.diff(alights, append=-1) != 0
        return boards[is_last], alights[is_last]

    def fare(self, board: int, alight: int) -> float | None:
        if self.fares is None:
            return None
        trip, zones, stop = self.trips[self.calls.trip[board]], self.stations.zones, self.calls.stop
        return self.fares.price(trip.agency, trip.route, zones[stop[board]], zones[stop[alight]])

    def caveat(self, board: int, alight: int) -> str | None:
        """What a passenger must know besides the times."""
        calls = self.calls
        said = ["estimated times"] if calls.is_estimate[[board, alight]].any() else []
        doors = ((calls.pickup[board], "a pick-up"), (calls.drop_off[alight], "a drop-off"))
        said += [_ARRANGEMENTS[door].format(what) for door, what in doors if door in _ARRANGEMENTS]
        return " and ".join(said) or None

    def _calls_at(self, stations: Sequence[int]) -> Positions:
        groups = [self._by_station[self._ends[each] : self._ends[each + 1]] for each in stations]
        calls = np.concatenate([NOWHERE, *groups])
        return np.sort(calls) if len(groups) > 1 else calls
