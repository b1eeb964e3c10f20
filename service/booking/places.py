"""Whether a venue has a place for a booking. A turn, its commit and the owner's routes all ask here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import cache

from service.booking.diary import EVERY_VENUE, Diary, Hold, Period, VenueDay, holds_of, needs_of
from service.booking.record import Action, Booking, Request
from service.booking.timeline import Timeline, peak
from service.database import Row, Town
from service.schema import Domain, Role, Shape
from service.schema.availability import Counted, Limits
from service.schema.calendar import DATE_KEY, DAY_MINUTES
from service.schema.details import PEOPLE, STAY, TIME

_CLOSED = 10**9  # more than any capacity
_LONGEST_UNCERTAIN = 20 * 60  # hours that may be all day tell nothing of which times to offer

_Details = Mapping[str, str]


class Obstacle(Enum):
    """In words for the owner."""

    PARTY = "The party is larger than the venue takes."
    HOURS = "The venue is not open for the whole of that time."
    CLOSURE = "That time is closed to bookings."
    FULL = "The venue is full then."
    STAFF = "Nobody who could take it is free then."


def venue_of(town: Town, asked: Booking | Request) -> Row | None:
    """Whose places it takes. An edit such as a new address ends a row's key, and then its name tells."""
    if not (domain := town.schema.get(asked.domain)) or domain.shape is not Shape.VENUES:
        return None
    return town.row(asked.row or "") or next(iter(town.named(domain.key, asked.name or "")), None)


class Places:
    """One domain's. A method raises `UnreadDaysError` if it needs more of the diary."""

    def __init__(self, town: Town, domain: Domain, diary: Diary, changing: Booking | None = None) -> None:
        """The places of the booking that is `changing` are no obstacle to it."""
        self.domain = domain
        self.diary = diary.moved(holds_of(changing, domain), ())
        self.staff = town.schema[detail.key] if (detail := domain.detail_for(Role.STAFF)) else None
        self.counts: Counted = domain.availability.counts if domain.availability else "bookings"
        self.is_timed = TIME.key in domain.details and STAY.key not in domain.details
        # Those that the same staff do, or that this domain's rows do as staff.
        people = (self.staff or domain).key
        self._services = [each for each in town.schema.values() if _is_done_by(each, people)]
        self.is_staff = bool(self._services) and not self.staff
        lengths = (
            each.availability.longest_minutes for each in (domain, *self._services) if each.availability
        )
        # With no limits a booking is only a moment, and a stay keeps to its nights.
        self._longest_minutes = 1 if STAY.key in domain.details else max(lengths, default=1)
        self.timeline = Timeline(town, self.diary, self._longest_minutes)
        self._town, self._changing, self._spans = town, changing, cache(town.spans)
        self._obstacles: dict[object, Obstacle | None] = {}
        self._full: dict[object, list[Row]] = {}

    def obstacle(self, row: Row, details: _Details) -> Obstacle | None:
        """Of the details that there are so far. A change answers only for what it adds."""
        if (key := (row.key, *details.items())) not in self._obstacles:
            self._obstacles[key] = self._find_obstacle(row, details)
        return self._obstacles[key]

    def free(self, row: Row, details: _Details, day: str, starts: Sequence[int]) -> Iterator[int]:
        """Those of the times at which the booking could start that day."""
        self.diary.require(self.days_for(row, day, starts))
        ((_, need),) = self._needs(row, {**details, DATE_KEY: day})
        return (start for start in starts if not self._obstacle(row, details, day, start, need))

    def full(self, details: _Details) -> list[Row]:
        """Of the rows that have bookings or closures then."""
        if (key := tuple(details.items())) not in self._full:
            self._full[key] = [row for row in self._nearly_full(details) if self.obstacle(row, details)]
        return self._full[key]

    def staffed(self, row: Row, details: _Details, preferred: str | None = None) -> dict[str, str]:
        """With whoever is free, if nobody is named."""
        if not self.staff or self.staff.key in details or not {DATE_KEY, TIME.key} <= details.keys():
            return dict(details)
        day, need = self._needs(row, details)[0]
        self.diary.require(self._days(row, day, need.start))
        free = [person.name for person in self._free_staff(day, self.timeline.period(row, need.start))]
        chosen = preferred if preferred in free else next(iter(free), None)
        return {**details, self.staff.key: chosen} if chosen else dict(details)

    def days_to_read(self, row: Row, details: _Details) -> list[VenueDay]:
        """All that `obstacle` looks at."""
        return [each for day, hold in self._needs(row, details) for each in self._days(row, day, hold.start)]

    def days_for(self, row: Row, day: str, starts: Sequence[int]) -> set[VenueDay]:
        """All that any of those times needs, so that it can be read at once."""
        ends = (min(starts), max(starts)) if starts else ()
        return {each for start in ends for each in self._days(row, day, start)}

    def starts(self, row: Row, day: str) -> list[int] | None:
        """The times of a day to offer, free or not, by the row's hours or its staff's. None if not known."""
        known = [hours for hours in [self._hours(row, day)] if hours is not None]
        if not known and self.staff:
            people = (self._hours(person, day) for person in self._town.rows(self.staff.key))
            known = [hours for hours in people if hours is not None]
        ranges = (
            range(start, min(end, DAY_MINUTES), self.step(row)) for hours in known for start, end in hours
        )
        return sorted({time for times in ranges for time in times}) if known else None

    def step(self, row: Row) -> int:
        return (row.limits or Limits()).every

    def capacity(self, row: Row) -> int | None:
        return 1 if self.is_staff else row.limits.capacity if row.limits else None

    def largest_party(self, row: Row) -> int | None:
        seats = self.capacity(row) if self.counts == "people" else None
        return min(filter(None, ((row.limits or Limits()).largest_party, seats)), default=None)

    def taken(self, row: Row, day: str, period: Period) -> int:
        """Branches of a chain share a name. A key that has gone was this row's before an edit, or may be."""
        stretches = self.timeline.during(row.domain, row.name, day, period)
        own = [each for each in stretches if self.is_staff or not each.row or each.row.key == row.key]
        return peak(own, period, self.counts)

    def _find_obstacle(self, row: Row, details: _Details) -> Obstacle | None:
        needs = [each for each in self._needs(row, details) if not self._is_held(row, details, *each)]
        party, largest = int(details.get(PEOPLE.key, 1)), self.largest_party(row)
        if largest and party > largest and (needs or DATE_KEY not in details):
            return Obstacle.PARTY
        self.diary.require(each for day, need in needs for each in self._days(row, day, need.start))
        found = (self._obstacle(row, details, day, need.start, need) for day, need in needs)
        return next(filter(None, found), None)

    def _obstacle(
        self, row: Row, details: _Details, day: str, start: int | None, need: Hold
    ) -> Obstacle | None:
        period, capacity = self.timeline.period(row, start), self.capacity(row)
        if start is not None and not self._is_open(row, day, period):
            return Obstacle.HOURS
        if self.timeline.is_closed(row, day, period):
            return Obstacle.CLOSURE
        if start is None and self.is_timed:
            return None  # the time has yet to be given
        if capacity is not None and self.taken(row, day, period) + getattr(need, self.counts) > capacity:
            return Obstacle.FULL
        if self.staff:
            free = {person.name.casefold() for person in self._free_staff(day, period)}
            named = details.get(self.staff.key)
            return None if (named.casefold() in free if named else free) else Obstacle.STAFF
        return None

    def _nearly_full(self, details: _Details) -> Iterator[Row]:
        """By a quick sum that can only be too high, which most venues pass."""
        needs = list(needs_of(Request(Action.MAKE, self.domain.key, "any", dict(details)), self.domain))
        need, counts = needs[0][1], self.counts
        period = self.timeline.period(None, need.start)
        days = [each for day, _ in needs for each in self.timeline.days(day.date, period)]
        self.diary.require(VenueDay(self.domain.key, day) for day, _ in days)
        most: Counter[str] = Counter()
        for day, offset in days:
            after, before = period[0] - self._longest_minutes - offset, period[1] - offset
            for venue in self.diary.venues(self.domain.key, day):
                occupancy = self.diary.on(venue)
                near = [each for each in occupancy.holds if each.start is None or after < each.start < before]
                taken = _CLOSED if occupancy.closures else sum([getattr(each, counts) for each in near])
                most[venue.name or ""] += taken
        for name, taken in most.items():
            rows = self._town.named(self.domain.key, name)
            yield from (
                row for row in rows if taken + getattr(need, counts) > (self.capacity(row) or _CLOSED)
            )

    def _free_staff(self, day: str, period: Period) -> list[Row]:
        """A booking that names nobody, or someone whom the town no longer has, needs someone all the same."""
        assert self.staff is not None
        free = [
            person
            for person in self._town.rows(self.staff.key)
            if self._is_open(person, day, period)
            and not self.timeline.is_closed(person, day, period)
            and not self.timeline.during(person.domain, person.name, day, period)
        ]
        unstaffed = [
            each
            for service in self._services
            for name in self._busy(service, day, period)
            for each in self.timeline.during(service.key, name, day, period)
            if not each.hold.has_staff
        ]
        for name in self._busy(self.staff, day, period):
            if not self._town.named(self.staff.key, name):
                unstaffed += self.timeline.during(self.staff.key, name, day, period)
        return free if len(free) > peak(unstaffed, period, "bookings") else []

    def _busy(self, domain: Domain, day: str, period: Period) -> set[str]:
        """The names under which the diary has anything that may overlap the period."""
        days = (each for each, _ in self.timeline.days(day, period))
        return {venue.name or "" for each in days for venue in self.diary.venues(domain.key, each)}

    def _needs(self, row: Row, details: _Details) -> list[tuple[str, Hold]]:
        needs = needs_of(Request(Action.MAKE, row.domain, row.name, dict(details), row.key), self.domain)
        return [(day.date, hold) for day, hold in needs if day.domain == row.domain]

    def _is_held(self, row: Row, details: _Details, day: str, need: Hold) -> bool:
        if not (held := self._changing and self._changing.latest) or venue_of(self._town, held) != row:
            return False
        if self.staff and details.get(self.staff.key) != held.details.get(self.staff.key):
            return False
        alike = (hold for on, hold in self._needs(row, held.details) if (on, hold.start) == (day, need.start))
        return any(need.people <= hold.people and need.rooms <= hold.rooms for hold in alike)

    def _days(self, row: Row, day: str, start: int | None) -> Iterator[VenueDay]:
        for each, _ in self.timeline.days(day, self.timeline.period(row, start)):
            yield from (VenueDay.of(row.domain, each, name) for name in (row.name, EVERY_VENUE))
            if self.staff:
                names = (EVERY_VENUE, *(person.name for person in self._town.rows(self.staff.key)))
                yield from (VenueDay.of(self.staff.key, each, name) for name in names)
                yield from (VenueDay(domain.key, each) for domain in (self.staff, *self._services))

    def _is_open(self, row: Row, day: str, period: Period) -> bool:
        """Or may be."""
        spans = self._spans(row, day)
        return spans is None or any(span.start <= period[0] and period[1] <= span.end for span in spans)

    def _hours(self, row: Row, day: str) -> Iterable[Period] | None:
        if (spans := self._spans(row, day)) is None:
            return None
        spans = [span for span in spans if not span.is_last_nights]
        usable = [span for span in spans if span.is_certain] or [
            span for span in spans if span.start > 0 and span.end - span.start < _LONGEST_UNCERTAIN
        ]
        return [(max(span.start, 0), span.end) for span in usable] if usable or not spans else None


def _is_done_by(domain: Domain, staff: str) -> bool:
    return staff in domain.details and domain.details[staff].role is Role.STAFF
