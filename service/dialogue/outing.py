"""The user's plans as one outing: what is planned, and what clashes."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from service.booking.record import Booking, Request
from service.booking.span import span_of
from service.dialogue.search import look_up
from service.dialogue.situation import Situation
from service.dialogue.state import Frame, State
from service.schema import Domain, Field, Kind, OpenAt, Role, Shape
from service.schema.calendar import DATE_KEY, days_after
from service.schema.slots import ENDS, TIMES

VISIT = timedelta(hours=1)  # the least that a booking with only a time to start is taken to last
TO_ALIGHT, TO_BOARD = 5, 15  # minutes
MOST_IN_ONE = 4  # people who can be expected to share a room or a car


@dataclass(frozen=True, slots=True)
class Engagement:
    """Something that the user has booked, is booking or is looking for."""

    domain: Domain
    name: str | None
    values: dict[Role, str]
    is_firm: bool  # booked, or ordered

    @property
    def is_stay(self) -> bool:
        return self.domain.detail_for(Role.NIGHTS) is not None

    @property
    def last_day(self) -> str | None:
        """Of a stay: the day of leaving."""
        first, nights = self.values.get(Role.DATE), self.values.get(Role.NIGHTS, "")
        return days_after(first, int(nights)) if first and nights.isdecimal() else None

    def place(self, end: Role) -> str | None:
        """As a driver is told it: a venue's name, or the station at that end of a journey."""
        stops = self.domain.field_for(end)
        return station(stops, self.values[end]) if stops and end in self.values else self.name

    def covers(self, day: str) -> bool:
        return self.last_day is not None and self.values[Role.DATE] <= day <= self.last_day


def engagements(state: State, situation: Situation) -> Iterator[Engagement]:
    """Most recently spoken of first. Those that are over are left out."""
    schema, today = situation.town.schema, situation.now.date().isoformat()
    booked = [
        Engagement(
            schema[each.domain], each.latest.name, by_role(schema[each.domain], each.latest.details), True
        )
        for each in reversed(situation.standing(state))
        if each.domain in schema
    ]
    found: list[Engagement] = []
    for key, frame in reversed(state.frames.items()):
        if key in schema and not frame.is_booked:
            found.append(_of_frame(schema[key], frame, state.draft(key) is not None, situation))
        parked = (each.frame for each in reversed(state.parked) if each.domain == key and not each.changes)
        found += (_of_frame(schema[key], each, True, situation) for each in parked if each)
        found += (each for each in booked if each.domain.key == key)
    for each in (*found, *(each for each in booked if each.domain.key not in state.frames)):
        if (each.last_day or each.values.get(Role.DATE, today)) >= today:
            yield each


def party_of(state: State, situation: Situation) -> int:
    """As it was last given, or 0."""
    party = next((e.values[Role.PARTY] for e in engagements(state, situation) if Role.PARTY in e.values), "")
    return int(party) if party.isdecimal() and len(party) < 6 else 0


def clash_with(request: Request, state: State, situation: Situation) -> Booking | None:
    """A stay clashes only with another stay, and a ride, which only leads to something, with nothing."""
    schema, own = situation.town.schema, _occupied(request.domain, request.details, situation)
    for booking in situation.standing(state) if own else ():
        other = _occupied(booking.domain, booking.latest.details, situation)
        if own and other and booking.reference not in (request.reference, request.replaces):
            stays = {schema[each.domain].detail_for(Role.NIGHTS) is None for each in (request, booking)}
            if len(stays) == 1 and own[0] < other[1] and other[0] < own[1]:
                return booking
    return None


def ride_like(request: Request, state: State, situation: Situation) -> Booking | None:
    """One that stands, between the same places at about the same time. Few mean to have both."""
    domain = situation.town.schema[request.domain]
    own = span_of(request.details, domain) if domain.shape is Shape.SERVICE else None
    for booking in reversed(situation.standing(state, domain.key)) if own else ():
        other = span_of(booking.latest.details, domain)
        mine, its = (by_role(domain, each.details) for each in (request, booking.latest))
        is_same_way = all(_is_same_place(mine.get(end, ""), its.get(end, "")) for end in ENDS)
        if own and other and is_same_way and abs(own.start - other.start) <= VISIT:
            return booking
    return None


def _is_same_place(one: str, other: str) -> bool:
    """Either may say more than the other: "station" and "Cambridge station"."""
    fewer, more = sorted(({*each.casefold().split()} for each in (one, other)), key=len)
    return fewer <= more


def _occupied(key: str, details: dict[str, str], situation: Situation) -> tuple[datetime, datetime] | None:
    domain = situation.town.schema.get(key)
    span = span_of(details, domain) if domain and domain.shape is not Shape.SERVICE else None
    return (span.start, span.end or span.start + VISIT) if span and (span.end or span.has_time) else None


def station(stops: Field, stop: str) -> str:
    """As a driver is told it."""
    name = stops.spellings.get(stop, stop)
    return name if "station" in name.lower() else f"{name} station"


def _of_frame(domain: Domain, frame: Frame, is_firm: bool, situation: Situation) -> Engagement:
    row, values = situation.row(frame.focus), by_role(domain, frame.details)
    for when in (each for each in frame.constraints.values() if isinstance(each, OpenAt)):
        values.setdefault(Role.DATE, when.date)
    if frame.day:
        values.setdefault(Role.DATE, frame.day)
    if domain.shape is Shape.TIMETABLE:
        if not row and all(frame.constraints.keys() & domain.keys(*each) for each in (ENDS, TIMES)):
            row = next(iter(look_up(domain, frame, situation).matches), None)  # it is about to be offered
        for field in (each for each in domain.fields.values() if each.role in (*ENDS, *TIMES, Role.DATE)):
            value = row.value(field) if row and field.kind is not Kind.DATE else frame.held(domain, field)
            values |= {field.role: str(value)} if value else {}
    return Engagement(domain, row.name if row else None, values, is_firm)


def by_role(domain: Domain, details: dict[str, str]) -> dict[Role, str]:
    """A ride's own phone is a field and not a detail, and so is nobody's to carry."""
    route = (each for each in domain.fields.values() if each.role in (*ENDS, *TIMES))
    values = {
        each.role: details[each.key] for each in (*route, *domain.details.values()) if each.key in details
    }
    day = details.get(DATE_KEY)
    values.pop(Role.DATE, None)
    return values | ({Role.DATE: day} if day else {})
