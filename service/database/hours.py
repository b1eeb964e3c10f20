"""When a venue is open, from its hours in OpenStreetMap's notation or in plain English."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from service.database.holidays import Holidays
from service.database.plain_hours import CODES, bare_times, to_notation
from service.schema.calendar import DAY_MINUTES, clock, minutes

if TYPE_CHECKING:
    from opening_hours import OpeningHours

_CACHED_HOURS = 2**15
_YEARS = ("1901", "9999")  # that the library knows. A bare weekday is outside them too.
_NIGHT_ENDS = 6 * 60
# The library would put a fixed time for the sun's and for an open end, and knows no school holidays.
_UNKNOWABLE = re.compile(r"dawn|dusk|sunrise|sunset|\d\+|\bSH\b")
# By the letter, days with no times are open all night. Those who write them mean only the days.
_BARE_DAYS = re.compile(r"\b(?:Mo|Tu|We|Th|Fr|Sa|Su|PH)(?= ?(?:;|\|\||$))")
_BARE_TIMES = re.compile(r"(?:^|; ?)\d\d?:")
_CLOCK_FIRST = re.compile(r"\d\d:\d\d ?-")  # as the notation gives times that hold on every day
_HOLIDAY = re.compile(r"\bPH\b")
_DAY = timedelta(1)


class Opening(NamedTuple):
    """Minutes since midnight. It may begin the evening before, below 0, or end after 24:00."""

    start: int
    end: int
    is_certain: bool = True

    @property
    def is_last_nights(self) -> bool:
        """A club that closes at 03:00 on Sunday is not what people call open on Sunday."""
        return self.start < 0 and self.end <= _NIGHT_ENDS

    @property
    def times(self) -> tuple[str, str]:
        """One that runs on through the next day has no closing time worth the name, and ends at 24:00."""
        return clock(max(self.start, 0)), clock(self.end if self.end < DAY_MINUTES * 3 // 2 else DAY_MINUTES)


def spans_on(text: str, day: str, holidays: Holidays) -> list[Opening] | None:
    """The times of a day when a venue is open, or may be. None if its hours cannot be read."""
    if not _YEARS[0] < day < _YEARS[1] or (notation := _notation(text)) is None:
        return None
    midnight = datetime.fromisoformat(day)
    if not _HOLIDAY.search(notation):
        return _spans(notation, midnight)
    # The days around this one have different weekdays, so a holiday among them can go by its weekday.
    around = {each: holidays.has(each) for each in (midnight.date() + step * _DAY for step in (-1, 0, 1))}
    readings = []
    for counted in ((True,), (True, None)):
        days = [each for each in around if around[each] in counted] or [midnight.date() + 3 * _DAY]
        readings.append(_spans(_HOLIDAY.sub(",".join(CODES[d.weekday()] for d in days), notation), midnight))
    fewest, most = readings
    if fewest is None or most is None:
        return None
    agreed = set(fewest) & set(most)
    return [each if each in agreed else each._replace(is_certain=False) for each in sorted({*fewest, *most})]


def _spans(notation: str, midnight: datetime) -> list[Opening] | None:
    """What follows `||` holds when all before it are closed. The library leaves it out of its intervals."""
    from opening_hours import State

    found, minute = [], timedelta(minutes=1)
    for hours in map(_parse, notation.split("||")):
        if hours is None:
            return None
        found += [
            Opening(
                (start - midnight) // minute, (end - midnight) // minute, state == State.OPEN and not note
            )
            for start, end, state, note in hours.intervals(midnight - _DAY, midnight + 2 * _DAY)
            if state != State.CLOSED and end
        ]
    return [span for span in found if span.end > 0 and span.start < DAY_MINUTES]


def has_no_days(text: str) -> bool:
    """Outside such hours a venue is closed. Within them it meets a search for a time, but not for a day."""
    return not _CLOCK_FIRST.match(text) and bare_times(text) is not None


def is_understood(text: str) -> bool:
    """In full, so that the venue is known to be open or closed at any time."""
    notation = _notation(text)
    return notation is not None and "unknown" not in notation and '"' not in notation


def has_holidays(text: str) -> bool:
    return _HOLIDAY.search(_notation(text) or "") is not None


def is_open(day: Sequence[Opening] | None, time: str | None, until: str | None = None) -> bool | None:
    if day is None:
        return None
    if time is None:
        found = [span for span in day if not span.is_last_nights]
    else:
        found = [span for span in day if span.start <= _last_minute(time, until) and minutes(time) < span.end]
    return (any(span.is_certain for span in found) or None) if found else False


def _last_minute(time: str, until: str | None) -> int:
    return max(minutes(time), minutes(until) - 1 if until else 0)


class Openings:
    """Many venues' hours on one date."""

    def __init__(self, texts: Sequence[str], date: str, holidays: Holidays) -> None:
        self._length = len(texts)
        found = [
            (index, span.start, span.end, span.is_last_nights or not span.is_certain)
            for index, text in enumerate(texts)
            for span in spans_on(text, date, holidays) or ()
            if span.is_certain or has_no_days(text)
        ]
        self._indices, self._starts, self._ends, self._need_times = np.array(found, np.intp).reshape(-1, 4).T

    def sort_keys(self, is_last_first: bool) -> NDArray[np.float64]:
        """For each text: by when it last closes, or by when it first opens. The unknown go last."""
        keys, own = np.full(self._length, np.inf), self._need_times == 0
        np.minimum.at(keys, self._indices[own], -self._ends[own] if is_last_first else self._starts[own])
        return keys

    def open_at(self, time: str | None, until: str | None = None) -> NDArray[np.bool_]:
        """For each text, whether it is known to be open."""
        if time is None:
            found = self._need_times == 0
        else:
            found = (self._starts <= _last_minute(time, until)) & (minutes(time) < self._ends)
        opened = np.zeros(self._length, bool)
        opened[self._indices[found]] = True
        return opened


@lru_cache(_CACHED_HOURS)
def _notation(text: str) -> str | None:
    notation = f"{bare_times(text)} unknown" if has_no_days(text) else to_notation(text) or text.rstrip("; ")
    if not re.search(r"\d:\d|24/7", notation) or _UNKNOWABLE.search(notation):
        return None
    notation, bare_days = _BARE_DAYS.subn(r"\g<0> unknown", notation)
    if bare_days and _BARE_TIMES.search(notation):  # "Mo-Sa; 12:00-15:00" would be open on Sunday
        return None
    return notation if all(_parse(each) is not None for each in notation.split("||")) else None


@lru_cache(_CACHED_HOURS)
def _parse(notation: str) -> "OpeningHours | None":
    # The library's stubs leave out its errors.
    from opening_hours import OpeningHours, ParserError  # type: ignore[attr-defined]

    try:
        return OpeningHours(notation.strip())
    except ParserError:
        return None
