"""The diary's holds as stretches of time, by the lengths that the town now gives."""

from collections.abc import Sequence
from typing import NamedTuple

from service.booking.diary import EVERY_VENUE, Diary, Hold, Period, VenueDay, dates
from service.database import Row, Town
from service.schema.availability import Counted
from service.schema.calendar import DAY_MINUTES

WHOLE_DAY = (0, DAY_MINUTES)


class Stretch(NamedTuple):
    start: int
    end: int
    hold: Hold
    row: Row | None  # None if the town no longer has its key


class Timeline:
    """A period is counted from the midnight that begins its day, and may run on into the next."""

    def __init__(self, town: Town, diary: Diary, longest_minutes: int) -> None:
        self._town = town
        self._diary = diary
        self._longest_minutes = longest_minutes
        self._rows: dict[str, Row | None] = {}
        self._stretches: dict[tuple[str, str, str, int], list[Stretch]] = {}

    def period(self, row: Row | None, start: int | None) -> Period:
        if start is None:
            return WHOLE_DAY
        return start, start + (row.limits.minutes if row and row.limits else self._longest_minutes)

    def days(self, day: str, period: Period) -> list[tuple[str, int]]:
        """On which a booking that overlaps the period can start, each with the minutes to its midnight."""
        first = min((period[0] - self._longest_minutes + 1) // DAY_MINUTES, 0)
        offsets = range(first, (period[1] - 1) // DAY_MINUTES + 1)
        return [(each, offset * DAY_MINUTES) for offset in offsets for each in dates(day, offset, offset)]

    def during(self, domain: str, name: str, day: str, period: Period) -> list[Stretch]:
        stretches = (
            s for each, offset in self.days(day, period) for s in self._on(domain, name, each, offset)
        )
        return [each for each in stretches if each.start < period[1] and period[0] < each.end]

    def is_closed(self, row: Row, day: str, period: Period) -> bool:
        """By the owner. Only a whole day's closure stops a booking of a whole day."""
        closures = [
            (start + offset, end + offset)
            for each, offset in self.days(day, period)
            for name in (row.name, EVERY_VENUE)
            for start, end in self._diary.on(VenueDay.of(row.domain, each, name)).closures
        ]
        if period == WHOLE_DAY:
            return period in closures
        return any(start < period[1] and period[0] < end for start, end in closures)

    def _on(self, domain: str, name: str, day: str, offset: int) -> list[Stretch]:
        if (key := (domain, name, day, offset)) not in self._stretches:
            self._stretches[key] = []
            for hold in self._diary.on(VenueDay.of(domain, day, name)).holds:
                if hold.row not in self._rows:
                    self._rows[hold.row] = self._town.row(hold.row)
                start, end = self.period(row := self._rows[hold.row], hold.start)
                self._stretches[key].append(Stretch(start + offset, end + offset, hold, row))
        return self._stretches[key]


def peak(stretches: Sequence[Stretch], period: Period, counts: Counted) -> int:
    """The most at any moment of the period. The total rises only when something starts."""
    most = 0
    for moment in {max(each.start, period[0]) for each in stretches}:
        largest: dict[object, int] = {}
        for at, (start, end, hold, _) in enumerate(stretches):
            if start <= moment < end:
                group = hold.group or at
                largest[group] = max(getattr(hold, counts), largest.get(group, 0))
        most = max(most, sum(largest.values()))
    return most
