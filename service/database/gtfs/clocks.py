"""A feed's times, as the clock at each stop shows them.

The specification counts every time from twelve hours before noon, in the agency's zone. That is midnight,
except on the days when clocks change.
"""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from service.database.gtfs.calls import Numbers
from service.schema.calendar import WEEKDAYS, next_weekday

_STEP = timedelta(minutes=30)  # Clocks change on the hour or the half hour.
_CACHED_DAYS = 64
_DAY_SECONDS = 24 * 3600


class Clocks:
    def __init__(self, agency: str, of_stops: Sequence[str], first: date, latest_seconds: int) -> None:
        """Times with no date are shown as in the week of the feed's `first` day."""
        names, self._zone_of_stop = np.unique(of_stops, return_inverse=True)
        self._agency, self._zones = ZoneInfo(agency), [ZoneInfo(name) for name in names.tolist()]
        self._first, self._steps = first, latest_seconds // _STEP.seconds + 1
        self._shifts = lru_cache(_CACHED_DAYS)(self._work_out_shifts)
        is_abroad = names.tolist() != [agency]
        self.days_back = range(-1, latest_seconds // _DAY_SECONDS + is_abroad + 1)
        """How many days before a date the service may have begun, for a call to fall on it."""

    def local(self, seconds: Numbers, stops: Numbers, day: str) -> NDArray[np.intp]:
        """Minutes since the midnight that begins the day of service."""
        if not len(seconds):  # The day may be far outside the feed.
            return seconds.astype(np.intp)
        steps = np.clip(seconds // _STEP.seconds, 0, self._steps - 1)
        minutes: NDArray[np.intp] = seconds // 60 + self._shifts(day)[self._zone_of_stop[stops], steps]
        return minutes

    def _work_out_shifts(self, day: str) -> NDArray[np.intp]:
        """(zones, steps): the minutes by which a clock is ahead of the feed's time."""
        on = (
            next_weekday(day, self._first) if day in WEEKDAYS else date.fromisoformat(day or str(self._first))
        )
        start = datetime.combine(on, time(12), self._agency).astimezone(UTC) - timedelta(hours=12)
        lead = start - datetime.combine(on, time(), UTC)
        moments = [start + step * _STEP for step in range(self._steps)]
        offsets = [
            [each.astimezone(zone).utcoffset() or timedelta() for each in moments] for zone in self._zones
        ]
        return np.array([[(lead + each) // timedelta(minutes=1) for each in row] for row in offsets], np.intp)
