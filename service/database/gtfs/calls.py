"""Every call of every trip at a stop, as arrays."""

import re
from array import array
from collections.abc import Mapping
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from service.database.budget import CALL
from service.database.gtfs.feed import Feed
from service.errors import ConciergeError

Numbers = NDArray[np.int32]


class Door(IntEnum):
    """Whether passengers may get on, or off: `pickup_type` and `drop_off_type`."""

    OPEN = 0
    SHUT = 1
    BY_PHONE = 2
    BY_DRIVER = 3


_NO_TIME = -1
_DOORS = {"1": Door.SHUT, "2": Door.BY_PHONE, "3": Door.BY_DRIVER}
_WINDOW = "start_pickup_drop_off_window"
_TIME = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?")


class Calls(NamedTuple):
    """A run's calls lie together and in order. A trip is one run, or with frequencies, many."""

    run: Numbers
    trip: Numbers
    stop: Numbers
    arrives: Numbers  # seconds into the day of service
    departs: Numbers
    pickup: NDArray[np.int8]  # a `Door`
    drop_off: NDArray[np.int8]
    is_estimate: NDArray[np.bool_]


def read_calls(feed: Feed, trips: Mapping[str, int | None], stops: Mapping[str, int]) -> tuple[Calls, int]:
    """A trip that maps to None is left out. Also gives how many trips have calls on demand."""
    seconds = cache(_seconds)
    numbers, on_demand = array("i"), set()
    optional = ("stop_id", "arrival_time", "departure_time", "pickup_type", "drop_off_type", "timepoint")
    with feed.rows("stop_times", ("trip_id", "stop_sequence"), (*optional, _WINDOW)) as rows:
        for trip_id, sequence, stop_id, arrival, departure, pickup, drop_off, timepoint, window in rows:
            if (trip := trips[trip_id]) is None:
                continue
            if window or not stop_id:  # It serves an area, or comes at any time within a window.
                on_demand.add(trip)
                continue
            feed.budget.spend(feed.path, CALL, "stop_times.txt")
            times = seconds(arrival or departure), seconds(departure or arrival)
            doors = _DOORS.get(pickup, 0), _DOORS.get(drop_off, 0)
            numbers.extend((trip, int(sequence), stops[stop_id], *times, *doors, timepoint == "0"))
    if not numbers:
        raise ConciergeError(f"{feed.path}, stop_times.txt: no trip calls at a stop at a set time")
    table = np.frombuffer(numbers, np.int32).reshape(-1, 8)  # (calls, the columns above)
    order = np.lexsort((table[:, 1], table[:, 0]))
    trip_of, stop, arrives, departs = (table[order, column] for column in (0, 2, 3, 4))
    pickups, drop_offs = (table[order, column].astype(np.int8) for column in (5, 6))
    is_estimate = (table[order, 7] > 0) | (departs == _NO_TIME)
    calls = Calls(trip_of, trip_of, stop, arrives, departs, pickups, drop_offs, is_estimate)
    if (bad := _fill_times(calls)) is not None:
        name = next(name for name, number in trips.items() if number == bad)
        raise ConciergeError(
            f'{feed.path}, stop_times.txt: the trip "{name}" needs a first and a last time, in order'
        )
    return _repeat(feed, calls, trips) if "frequencies" in feed else calls, len(on_demand)


def _seconds(text: str) -> int:
    if not text.strip():
        return _NO_TIME
    if not (match := _TIME.fullmatch(text.strip())):
        raise ValueError(f'expected a time such as 17:05:00, found "{text}"')
    return int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3] or 0)


def _fill_times(calls: Calls) -> int | None:
    """Spaces untimed stops evenly between timed ones. Gives any trip whose times make no sense."""
    is_boundary = np.diff(calls.run, prepend=-1, append=-1) != 0
    is_blank = calls.departs == _NO_TIME
    is_bad = is_blank & (is_boundary[:-1] | is_boundary[1:])
    if is_blank.any() and not is_bad.any():
        blank, timed = np.flatnonzero(is_blank), np.flatnonzero(~is_blank)
        after = timed[timed.searchsorted(blank)]
        before = timed[timed.searchsorted(blank) - 1]
        start, length = calls.departs[before], calls.arrives[after] - calls.departs[before]
        calls.arrives[blank] = calls.departs[blank] = start + length * (blank - before) // (after - before)
    # Some feeds start again at 00:00 after midnight, which would make a late train an early one.
    is_bad[1:] |= (calls.arrives[1:] < calls.departs[:-1] - 12 * 3600) & ~is_boundary[1:-1]
    return int(calls.trip[is_bad][0]) if is_bad.any() else None


def _repeat(feed: Feed, calls: Calls, trips: Mapping[str, int | None]) -> Calls:
    """A trip with frequencies gives only the gaps between its stops. No run starts at `end_time`."""
    lengths = np.bincount(calls.trip, minlength=len(trips))
    firsts = lengths.cumsum() - lengths
    repeated: list[int] = []
    starts: list[int] = []
    are_loose: list[bool] = []
    with feed.rows(
        "frequencies", ("trip_id", "start_time", "end_time", "headway_secs"), ("exact_times",)
    ) as rows:
        for trip_id, start, end, headway, exact in rows:
            if int(headway) <= 0 or not start.strip():
                raise ValueError("expected a start_time, and headway_secs above 0")
            if (trip := trips[trip_id]) is not None and lengths[trip]:
                times = range(_seconds(start), _seconds(end), int(headway))
                feed.budget.spend(feed.path, CALL * len(times) * int(lengths[trip]), "frequencies.txt")
                repeated += [trip] * len(times)
                starts += times
                are_loose += [exact.strip() != "1"] * len(times)
    if not repeated:
        return calls
    once = np.setdiff1d(np.flatnonzero(lengths), repeated)
    runs = np.concatenate([once, repeated])
    shifts = np.concatenate([np.zeros_like(once), starts - calls.departs[firsts[repeated]]]).astype(np.int32)
    run = np.repeat(np.arange(len(runs), dtype=np.int32), lengths[runs])
    source = np.arange(len(run)) + (firsts[runs] - (lengths[runs].cumsum() - lengths[runs]))[run]
    each = Calls(*(column[source] for column in calls))
    return each._replace(
        run=run,
        arrives=each.arrives + shifts[run],
        departs=each.departs + shifts[run],
        is_estimate=each.is_estimate | np.concatenate([np.zeros(len(once), bool), are_loose])[run],
    )
