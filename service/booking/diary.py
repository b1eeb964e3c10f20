"""What is taken at each venue on each day.

It holds only facts of the bookings. Capacities and lengths are the town's, so they can change at any time.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, Self

import msgspec

from service.booking.record import Action, Booking, Request
from service.schema import Domain, Role, Shape
from service.schema.calendar import DATE_KEY, minutes
from service.schema.details import PEOPLE, ROOMS, STAY, TIME

EVERY_VENUE = ""  # the name under which a whole domain is closed

Period = tuple[int, int]  # in minutes since midnight, up to and not including the second


class VenueDay(NamedTuple):
    """By name, which outlasts a row's key when its address is edited. With no name: all that day's."""

    domain: str
    date: str
    name: str | None = None

    @classmethod
    def of(cls, domain: str, date: str, name: str) -> Self:
        return cls(domain, date, name.casefold())


class Hold(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What the bookings that start together take."""

    row: str
    start: int | None  # in minutes since midnight; None for the whole day, or the night
    has_staff: bool
    # The reference of a booking whose change is unsettled. Of its holds, only the largest at a time counts.
    group: str
    bookings: int
    people: int
    rooms: int

    @property
    def kind(self) -> tuple[str, int | None, bool, str]:
        return self.row, self.start, self.has_staff, self.group

    def plus(self, other: "Hold", sign: int = 1) -> "Hold":
        return msgspec.structs.replace(
            self,
            bookings=self.bookings + sign * other.bookings,
            people=self.people + sign * other.people,
            rooms=self.rooms + sign * other.rooms,
        )


Holds = tuple[tuple[VenueDay, Hold], ...]


class Occupancy(msgspec.Struct, frozen=True, omit_defaults=True):
    """One venue's on one day. Its size follows the different times that are booked, and not the bookings."""

    holds: tuple[Hold, ...] = ()
    closures: tuple[Period, ...] = ()  # by the owner, in order

    def plus(self, hold: Hold, sign: int) -> "Occupancy":
        holds = {each.kind: each for each in self.holds}
        holds[hold.kind] = holds.get(hold.kind, hold.plus(hold, -1)).plus(hold, sign)
        return Occupancy(tuple(each for each in holds.values() if each.bookings > 0), self.closures)

    def opened(self, period: Period) -> "Occupancy":
        start, end = period
        parts = (part for a, b in self.closures for part in ((a, min(b, start)), (max(a, end), b)))
        return Occupancy(self.holds, tuple((a, b) for a, b in parts if a < b))

    def closed(self, period: Period) -> "Occupancy":
        touching = [period, *((a, b) for a, b in self.closures if a <= period[1] and period[0] <= b)]
        whole = min(a for a, _ in touching), max(b for _, b in touching)
        return Occupancy(self.holds, tuple(sorted((*self.opened(whole).closures, whole))))


_EMPTY = Occupancy()


class UnreadDaysError(Exception):
    """A step needs more of the diary. Its caller reads that, and runs the step again."""

    def __init__(self, days: Iterable[VenueDay]) -> None:
        self.days = frozenset(days)
        self.progress: Any = None  # what the step had worked out before, and need not work out again


@dataclass(frozen=True, slots=True)
class Diary:
    """As much as was read from the store, with the changes that have yet to be written."""

    stored: Mapping[VenueDay, Occupancy] = field(default_factory=dict)
    read: frozenset[VenueDay] | None = None  # None if there is no store, and so nothing more to read
    changes: tuple[tuple[VenueDay, Hold, int], ...] = ()

    def require(self, days: Iterable[VenueDay]) -> None:
        if (read := self.read) is None:
            return
        if unread := [each for each in days if each not in read and VenueDay(*each[:2]) not in read]:
            raise UnreadDaysError(unread)

    def on(self, day: VenueDay) -> Occupancy:
        occupancy = self.stored.get(day, _EMPTY)
        for other, hold, sign in self.changes:
            if other == day:
                occupancy = occupancy.plus(hold, sign)
        return occupancy

    def venues(self, domain: str, date: str) -> list[VenueDay]:
        """Those that have anything on that day."""
        days = dict.fromkeys((*self.stored, *(day for day, _, _ in self.changes)))
        return [day for day in days if day.date == date and day.domain == domain and day.name]

    def moved(self, old: Holds, new: Holds) -> "Diary":
        changes = (*((*each, -1) for each in old), *((*each, 1) for each in new))
        return replace(self, changes=(*self.changes, *changes)) if old != new else self


def holds_of(booking: Booking | None, domain: Domain | None) -> Holds:
    """Until the operator has answered, a booking holds both what it has and what it asks for."""
    if booking is None or booking.status in ("cancelled", "refused"):
        return ()
    asked = [each for each in booking.unsettled if each.action is Action.CHANGE]
    group = booking.reference if asked else ""
    versions: list[Booking | Request] = [booking, *asked]
    largest: dict[object, tuple[VenueDay, Hold]] = {}
    for day, hold in (each for version in versions for each in needs_of(version, domain, group)):
        _, other = largest.get((day, hold.kind), (day, hold))
        amounts = {"people": max(hold.people, other.people), "rooms": max(hold.rooms, other.rooms)}
        largest[day, hold.kind] = day, msgspec.structs.replace(hold, **amounts)
    return tuple(largest.values())


def needs_of(
    asked: Booking | Request, domain: Domain | None, group: str = ""
) -> Iterator[tuple[VenueDay, Hold]]:
    """With no date, it needs nothing."""
    details, first = asked.details, asked.details.get(DATE_KEY)
    if not (asked.name and first) or (domain and domain.shape is not Shape.VENUES):
        return
    staff = domain.detail_for(Role.STAFF) if domain else None
    person = details.get(staff.key) if staff else None
    # The operator's system may add a detail under any key that the domain does not ask for.
    given = {key: value for key, value in details.items() if not domain or key in domain.details}
    people, rooms, nights = (int(given.get(each.key, 1)) for each in (PEOPLE, ROOMS, STAY))
    start = minutes(given[TIME.key]) if TIME.key in given and STAY.key not in given else None
    hold = Hold(asked.row or "", start, bool(person), group, 1, people, rooms)
    for day in dates(first, 0, nights - 1):
        yield VenueDay.of(asked.domain, day, asked.name), hold
        if staff and person:
            yield VenueDay.of(staff.key, day, person), hold


@lru_cache(1024)
def dates(day: str, first: int, last: int) -> tuple[str, ...]:
    """From so many days after one to so many, as far as the calendar goes."""
    origin = date.fromisoformat(day)
    offsets = range(max(first, (date.min - origin).days), min(last, (date.max - origin).days) + 1)
    return tuple((origin + timedelta(offset)).isoformat() for offset in offsets)
