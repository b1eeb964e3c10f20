"""Whether a venue has a place for a booking. A turn, its commit and the owner's routes all ask here."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from enum import Enum
from functools import cache, cached_property
from operator import attrgetter

from service.booking.diary import EVERY_VENUE, Diary, Hold, Period, VenueDay, dates, holds_of, needs_of
from service.booking.record import Action, Booking, Request
from service.database import Row, Town
from service.database.hours import Span
from service.schema import Domain, Role
from service.schema.availability import Counted, Limits
from service.schema.calendar import DATE_KEY, DAY_MINUTES
from service.schema.details import PEOPLE

WHOLE_DAY = (0, DAY_MINUTES)

_CLOSED = 10**9  # more than any capacity
_LONGEST_UNCERTAIN = 20 * 60  # hours that may be all day tell nothing of which times to offer


class Obstacle(Enum):
    """In words for the owner."""

    PARTY = "The party is larger than the venue takes."
    HOURS = "The venue is not open for the whole of that time."
    CLOSURE = "That time is closed to bookings."
    FULL = "The venue is full then."
    STAFF = "Nobody who could take it is free then."


@dataclass(frozen=True)
class Places:
    """One domain's. Each method raises `UnreadDaysError` if it needs more of the diary."""

    town: Town
    domain: Domain
    whole_diary: Diary
    changing: Booking | None = None  # its own places are no obstacle to it

    @cached_property
    def diary(self) -> Diary:
        return self.whole_diary.moved(holds_of(self.changing, self.domain), ())

    @cached_property
    def staff(self) -> Domain | None:
        detail = self.domain.detail_for(Role.STAFF)
        return self.town.schema[detail.key] if detail else None

    @property
    def is_staff(self) -> bool:
        """Whether this domain's rows are another's staff."""
        return bool(self._services) and not self.staff

    def days_to_read(self, row: Row, details: Mapping[str, str]) -> list[VenueDay]:
        """All that `obstacle` looks at."""
        return [each for day, hold in self._needs(row, details) for each in self._days(row, day, hold.start)]

    def obstacle(self, row: Row, details: Mapping[str, str]) -> Obstacle | None:
        """Of the details that there are so far. A change answers only for what it adds."""
        needs = [each for each in self._needs(row, details) if not self._is_held(row, details, *each)]
        party, largest = int(details.get(PEOPLE.key, 1)), self.largest_party(row)
        if largest and party > largest and (needs or DATE_KEY not in details):
            return Obstacle.PARTY
        self.diary.require(each for day, hold in needs for each in self._days(row, day, hold.start))
        return next((found for each in needs if (found := self._obstacle(row, details, *each))), None)

    def days_around(self, row: Row, days: Iterable[str]) -> set[VenueDay]:
        """All that any time of those days needs, so that it can be read at once."""
        return {each for day in days for time in (0, DAY_MINUTES - 1) for each in self._days(row, day, time)}

    def full(self, details: Mapping[str, str]) -> list[Row]:
        """Of the rows with bookings or closures then. Most pass on a sum that can only be too high."""
        needs = list(needs_of(Request(Action.MAKE, self.domain.key, "any", dict(details)), self.domain))
        start, need, counts = needs[0][1].start, needs[0][1], self._counts
        days = dict.fromkeys(
            each for day, _ in needs for each in self._dates(day.date, self._period(None, start))
        )
        self.diary.require(VenueDay(self.domain.key, day) for day in days)
        reach = (
            range(start - self._longest_minutes + 1, start + self._longest_minutes)
            if start and len(days) == 1
            else None
        )
        most: Counter[str] = Counter()
        for venue in (each for day in days for each in self.diary.venues(self.domain.key, day)):
            occupancy = self.diary.on(venue)
            near = (
                each for each in occupancy.holds if not reach or each.start is None or each.start in reach
            )
            most[venue.name or ""] += sum(map(attrgetter(counts), near)) + _CLOSED * bool(occupancy.closures)
        suspects = (
            row
            for name, taken in most.items()
            for row in self.town.named(self.domain.key, name)
            if taken + getattr(need, counts) > (self.capacity(row) or _CLOSED)
        )
        return [row for row in suspects if self.obstacle(row, details)]

    def capacity(self, row: Row) -> int | None:
        return 1 if self.is_staff else row.limits.capacity if row.limits else None

    def largest_party(self, row: Row) -> int | None:
        if not (row.limits and self.domain.availability):
            return None
        seats = row.limits.capacity if self.domain.availability.counts == "people" else None
        return min(filter(None, (row.limits.largest_party, seats)), default=None)

    def staffed(self, row: Row, details: Mapping[str, str], preferred: str | None = None) -> dict[str, str]:
        """With whoever is free, if nobody is named."""
        needs = self._needs(row, details)
        if not self.staff or self.staff.key in details or not needs or (start := needs[0][1].start) is None:
            return dict(details)
        self.diary.require(self._days(row, needs[0][0], start))
        free = [person.name for person in self._free_staff(needs[0][0], self._period(row, start))]
        return (
            {**details, self.staff.key: preferred if preferred in free else free[0]}
            if free
            else dict(details)
        )

    def step(self, row: Row) -> int:
        return (row.limits or Limits()).every

    def starts(self, row: Row, day: str) -> list[int] | None:
        """The times of a day to offer, free or not, by the row's hours or its staff's. None if not known."""
        known = [hours for hours in [self._hours(row, day)] if hours is not None]
        if not known and self.staff:
            people = (self._hours(person, day) for person in self.town.rows(self.staff.key))
            known = [hours for hours in people if hours is not None]
        periods = (period for hours in known for period in hours)
        times = {
            time for start, end in periods for time in range(start, min(end, DAY_MINUTES), self.step(row))
        }
        return sorted(times) if known else None

    def taken(self, row: Row, day: str, period: Period) -> int:
        """The most at any moment of it, in whatever the domain counts."""
        held = self._overlapping(self.domain, row.name, day, period)
        return _peak(
            [each for each in held if self.is_staff or self._is_at(each[0], row)], period, self._counts
        )

    def is_closed(self, row: Row, day: str, period: Period) -> bool:
        """By the owner. Only a whole day's closure stops a booking of a whole day."""
        offsets = range((period[1] - 1) // DAY_MINUTES + 1)
        closures = (
            (start + offset * DAY_MINUTES, end + offset * DAY_MINUTES)
            for offset, each in zip(offsets, dates(day, 0, offsets[-1]), strict=False)
            for name in (row.name, EVERY_VENUE)
            for start, end in self.diary.on(VenueDay.of(row.domain, each, name)).closures
        )
        return any(each == period if period == WHOLE_DAY else _overlap(each, period) for each in closures)

    def _needs(self, row: Row, details: Mapping[str, str]) -> list[tuple[str, Hold]]:
        needs = needs_of(Request(Action.MAKE, row.domain, row.name, dict(details), row.key), self.domain)
        return [(day.date, hold) for day, hold in needs if day.domain == row.domain]

    def _is_held(self, row: Row, details: Mapping[str, str], day: str, need: Hold) -> bool:
        if not (held := self.changing and self.changing.latest) or held.name != row.name:
            return False
        if self.staff and details.get(self.staff.key) != held.details.get(self.staff.key):
            return False
        return any(
            (day, need.start) == (other, hold.start)
            and need.people <= hold.people
            and need.rooms <= hold.rooms
            for other, hold in self._needs(row, held.details)
        )

    def _days(self, row: Row, day: str, start: int | None) -> Iterator[VenueDay]:
        for each in self._dates(day, self._period(row, start)):
            yield from (VenueDay.of(row.domain, each, name) for name in (row.name, EVERY_VENUE))
            if self.staff:
                names = (EVERY_VENUE, *(person.name for person in self.town.rows(self.staff.key)))
                yield from (VenueDay.of(self.staff.key, each, name) for name in names)
                yield from (VenueDay(service.key, each) for service in self._services)

    def _obstacle(self, row: Row, details: Mapping[str, str], day: str, need: Hold) -> Obstacle | None:
        period, capacity = self._period(row, need.start), self.capacity(row)
        if need.start is not None and not self._is_open(row, day, period):
            return Obstacle.HOURS
        if self.is_closed(row, day, period):
            return Obstacle.CLOSURE
        if (
            need.start is None
            and self.domain.detail_for(Role.TIME)
            and not self.domain.detail_for(Role.NIGHTS)
        ):
            return None  # the time has yet to be given
        if capacity is not None and self.taken(row, day, period) + getattr(need, self._counts) > capacity:
            return Obstacle.FULL
        if self.staff:
            free = {person.name.casefold() for person in self._free_staff(day, period)}
            named = details.get(self.staff.key)
            return None if (named.casefold() in free if named else free) else Obstacle.STAFF
        return None

    def _free_staff(self, day: str, period: Period) -> list[Row]:
        """A booking from before there was staff names nobody, and needs someone all the same."""
        assert self.staff is not None
        free = [
            person
            for person in self.town.rows(self.staff.key)
            if self._is_open(person, day, period)
            and not self.is_closed(person, day, period)
            and not self._overlapping(self.staff, person.name, day, period)
        ]
        names = {
            (service, venue.name or "")
            for service in self._services
            for each in self._dates(day, period)
            for venue in self.diary.venues(service.key, each)
        }
        held = (each for service, name in names for each in self._overlapping(service, name, day, period))
        return (
            free
            if len(free) > _peak([each for each in held if not each[0].has_staff], period, "bookings")
            else []
        )

    def _overlapping(self, domain: Domain, name: str, day: str, period: Period) -> list[tuple[Hold, Period]]:
        """Each with its time, counted from that day's midnight."""
        found = []
        for each in self._dates(day, period):
            offset = (date.fromisoformat(each) - date.fromisoformat(day)).days * DAY_MINUTES
            for hold in self.diary.on(VenueDay.of(domain.key, each, name)).holds:
                start, end = self._period(self._row(hold.row), hold.start)
                if start + offset < period[1] and period[0] < end + offset:
                    found.append((hold, (start + offset, end + offset)))
        return found

    def _is_at(self, hold: Hold, row: Row) -> bool:
        """Branches of a chain share a name. A key that has gone was this row's before an edit, or may be."""
        return hold.row == row.key or not self._row(hold.row)

    def _is_open(self, row: Row, day: str, period: Period) -> bool:
        """Or may be."""
        spans = self._spans(row, day)
        return spans is None or any(span.start <= period[0] and period[1] <= span.end for span in spans)

    def _hours(self, row: Row, day: str) -> list[Period] | None:
        if (spans := self._spans(row, day)) is None:
            return None
        spans = [span for span in spans if not span.is_last_nights]
        usable = [span for span in spans if span.is_certain] or [
            span for span in spans if span.start > 0 and span.end - span.start < _LONGEST_UNCERTAIN
        ]
        return [(max(span.start, 0), span.end) for span in usable] if usable or not spans else None

    def _period(self, row: Row | None, start: int | None) -> Period:
        if start is None:
            return WHOLE_DAY
        return start, start + (row.limits.minutes if row and row.limits else self._longest_minutes)

    def _dates(self, day: str, period: Period) -> list[str]:
        """On which a booking that overlaps the period can start."""
        if period == WHOLE_DAY and self.domain.detail_for(Role.NIGHTS):
            return [day]
        first = (period[0] - self._longest_minutes + 1) // DAY_MINUTES
        return dates(day, min(first, 0), (period[1] - 1) // DAY_MINUTES)

    @cached_property
    def _row(self) -> Callable[[str], Row | None]:
        return cache(self.town.row)

    @cached_property
    def _spans(self) -> Callable[[Row, str], list[Span] | None]:
        return cache(self.town.spans)

    @property
    def _counts(self) -> Counted:
        return self.domain.availability.counts if self.domain.availability else "bookings"

    @cached_property
    def _services(self) -> list[Domain]:
        """Those that the same staff do, or that this domain's rows do as staff."""
        key = self.staff.key if self.staff else self.domain.key
        return [
            each for each in self.town.schema.values() if (d := each.detail_for(Role.STAFF)) and d.key == key
        ]

    @cached_property
    def _longest_minutes(self) -> int:
        """With no limits, a booking is only a moment."""
        domains = (self.domain, *self._services)
        return max((each.availability.longest_minutes for each in domains if each.availability), default=1)


def _overlap(a: Period, b: Period) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def _peak(held: Iterable[tuple[Hold, Period]], period: Period, counts: Counted) -> int:
    """The total rises only when something starts."""
    amounts = [(hold.group or at, getattr(hold, counts), *times) for at, (hold, times) in enumerate(held)]
    peak = 0
    for moment in {max(start, period[0]) for _, _, start, _ in amounts}:
        largest: dict[object, int] = {}
        for group, amount, start, end in amounts:
            if start <= moment < end:
                largest[group] = max(amount, largest.get(group, 0))
        peak = max(peak, sum(largest.values()))
    return peak
