"""Settles am or pm for a time that was given without either."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from service.schema import Role
from service.schema.calendar import clock, minutes
from service.understanding.marks.mark import Mark, Period, Time

IsOpen = Callable[[str], bool | None]

_NEARBY_MINUTES = 3 * 60
_EARLIEST_BOOKING = "10:00"  # a table "at 9" is for the evening, and one at 10 for the morning
_EARLIEST_APPOINTMENT = "08:00"
_VISITING = ("08:00", "22:00")  # "open in the morning" is not asked of five o'clock
_EARLIEST_JOURNEY = "07:00"  # "the train at 6" is in the evening, but "the 6:15" is as a timetable has it


def choose_time(
    time: Time,
    role: Role,
    marks: Sequence[Mark] = (),
    *,
    near: str | None = None,
    is_open: IsOpen | None = None,
    is_daytime: bool = False,
) -> str:
    """By the message's parts of the day, the venue's hours, a related time, and last by custom."""
    if len(time.readings) == 1:
        return time.exact or time.readings[0]
    parts = [mark for mark in marks if isinstance(mark, Period) and mark.is_named]
    clues: tuple[IsOpen, ...] = (
        lambda reading: any(part.low.readings[0] <= reading <= part.high.readings[0] for part in parts),
        lambda reading: is_open is not None and is_open(reading),
        lambda reading: near is not None and abs(minutes(reading) - minutes(near)) <= _NEARBY_MINUTES,
    )
    for clue in clues:
        if len(fitting := [reading for reading in time.readings if clue(reading)]) == 1:
            return fitting[0]
    early, late = time.readings
    if role not in (Role.DEPARTS, Role.ARRIVES):
        return late if early < (_EARLIEST_APPOINTMENT if is_daytime else _EARLIEST_BOOKING) else early
    return late if early < ("01:00" if time.is_figures else _EARLIEST_JOURNEY) else early


def choose_period(
    period: Period,
    role: Role,
    marks: Sequence[Mark] = (),
    *,
    near: str | None = None,
    is_open: IsOpen | None = None,
) -> tuple[str, str]:
    """The start is chosen as a time is, unless the end would then come before it."""
    low = choose_time(replace(period.low, exact=""), role, marks, near=near, is_open=is_open)
    if low >= period.high.readings[-1]:
        low = period.low.readings[0]
    # A period that runs past midnight ends with the day.
    return low, next((high for high in period.high.readings if high > low), "23:59")


def typical_time(period: Period, marks: Sequence[Mark] = ()) -> str:
    """One round time that stands for it, as 19:00 does for the evening."""
    low, high = choose_period(period, Role.OTHER, marks)
    if period.is_named:
        low, high = max(low, _VISITING[0]), min(high, _VISITING[1])
    return max(low, clock((minutes(low) + minutes(high)) // 120 * 60))
