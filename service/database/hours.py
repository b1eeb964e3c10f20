"""When a venue is open, from its hours in OpenStreetMap's notation or in plain English."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from service.database.plain_hours import to_notation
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
# Times with no days, as columns of opening and closing times give them. Outside them a venue is closed.
# Within them it meets a search for a time, but is never said to be open on a day.
NO_DAYS = re.compile(r"(\d\d:\d\d) to (\d\d:\d\d)")


class Span(NamedTuple):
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


def spans_on(text: str, date: str, country: str | None) -> list[Span] | None:
    """The times of a day when a venue is open, or may be. None if its hours cannot be read."""
    from opening_hours import State

    if not _YEARS[0] < date < _YEARS[1] or (hours := _parse(text, country)) is None:
        return None
    midnight, minute, day = datetime.fromisoformat(date), timedelta(minutes=1), timedelta(1)
    found = (
        Span((start - midnight) // minute, (end - midnight) // minute, state == State.OPEN and not note)
        for start, end, state, note in hours.intervals(midnight - day, midnight + 2 * day)
        if state != State.CLOSED and end
    )
    return [span for span in found if span.end > 0 and span.start < DAY_MINUTES]


def is_open(day: Sequence[Span] | None, time: str | None) -> bool | None:
    if day is None:
        return None
    if time is None:
        found = [span for span in day if not span.is_last_nights]
    else:
        found = [span for span in day if span.start <= minutes(time) < span.end]
    return (any(span.is_certain for span in found) or None) if found else False


class Openings:
    """Many venues' hours on one date."""

    def __init__(self, texts: Sequence[str], date: str, country: str | None) -> None:
        self._length = len(texts)
        found = [
            (index, span.start, span.end, span.is_last_nights or not span.is_certain)
            for index, text in enumerate(texts)
            for span in spans_on(text, date, country) or ()
            if span.is_certain or NO_DAYS.fullmatch(text)
        ]
        self._indices, self._starts, self._ends, self._need_times = np.array(found, np.intp).reshape(-1, 4).T

    @staticmethod
    def can_read(texts: Iterable[str], country: str | None) -> bool:
        return all(
            _parse(text, country) is not None and not (_BARE_DAYS.search(text) or NO_DAYS.fullmatch(text))
            for text in texts
        )

    def open_at(self, time: str | None) -> NDArray[np.bool_]:
        """For each text, whether it is known to be open."""
        if time is None:
            found = self._need_times == 0
        else:
            found = (self._starts <= minutes(time)) & (minutes(time) < self._ends)
        opened = np.zeros(self._length, bool)
        opened[self._indices[found]] = True
        return opened


@lru_cache(_CACHED_HOURS)
def _parse(text: str, country: str | None) -> "OpeningHours | None":
    # The library's stubs leave out its errors.
    from opening_hours import OpeningHours, ParserError, UnknownCountryError  # type: ignore[attr-defined]

    times = NO_DAYS.fullmatch(text)
    notation = times.expand(r"\1-\2 unknown") if times else to_notation(text) or text.rstrip("; ")
    if not re.search(r"\d:\d|24/7", notation) or _UNKNOWABLE.search(notation):
        return None
    notation, bare_days = _BARE_DAYS.subn(r"\g<0> unknown", notation)
    if bare_days and _BARE_TIMES.search(notation):  # "Mo-Sa; 12:00-15:00" would be open on Sunday
        return None
    try:
        return OpeningHours(notation, country=country if "PH" in notation else None)
    except UnknownCountryError:
        return OpeningHours(notation)
    except ParserError:
        return None
