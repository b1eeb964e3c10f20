"""What a booking takes from the rest of the outing, and how a ride follows what it is for."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import product

from service.booking.record import Booking
from service.booking.span import span_of
from service.dialogue.outing import TO_ALIGHT, TO_BOARD, Engagement, by_role, engagements
from service.dialogue.situation import Situation
from service.dialogue.state import Draft, Frame, State
from service.schema import Domain, OpenAt, Role, Shape
from service.schema.calendar import DATE_KEY, DAY_MINUTES, NIGHT_ENDS, clock, days_after, minutes
from service.schema.slots import EITHER_TIME, ENDS, TIMES

SOON = range(-10, 120)  # minutes from now. A ride for such a time is today's, whatever day the outing is
EARLY = range(46)  # minutes before a booking. A ride that arrives then is bound for it
AFTERWARDS = range(45, 241)  # minutes after a booking begins. A ride that leaves then is from there
LINKED = timedelta(hours=4)  # a ride that is so near a booking, and goes to or from it, moves with it

_OF_THE_PARTY = (Role.PARTY, Role.PERSON, Role.PHONE, Role.EMAIL)
# A ride's end and time, the journey's that they go with, and the margin.
_CONNECTIONS = (
    (Role.ORIGIN, Role.DEPARTS, Role.DESTINATION, Role.ARRIVES, TO_ALIGHT),
    (Role.DESTINATION, Role.ARRIVES, Role.ORIGIN, Role.DEPARTS, -TO_BOARD),
)


def carried_over(domain: Domain, state: State, situation: Situation) -> dict[str, str]:
    """The details that a new booking lacks, and that the rest of the outing supplies. They are read back."""
    frame, draft = state.frame(domain.key), state.draft(domain.key)
    given = by_role(domain, frame.details)
    others = list(engagements(state.with_frame(domain.key, is_booked=True), situation))
    known = {
        role: each.values[role] for each in others[::-1] for role in _OF_THE_PARTY if role in each.values
    }
    if domain.shape is Shape.SERVICE:
        known |= _ride(given, others, situation, is_beside=bool(draft and draft.is_queued))
    elif domain.detail_for(Role.NIGHTS) and (stay := _between_journeys(given, others)):
        known |= stay
    elif day := next(_days(domain, frame, others, situation), None):
        known[Role.DATE] = day
    lacking = (each for each in domain.details.values() if each.role not in given and each.role in known)
    return {each.key: known[each.role] for each in lacking if not (draft and each.key in draft.retracted)}


def _between_journeys(given: dict[Role, str], others: list[Engagement]) -> dict[Role, str]:
    """A stay lasts from the way there to the way back."""
    journeys = (each.values for each in others if each.domain.shape is Shape.TIMETABLE and each.is_firm)
    days = sorted({each[Role.DATE] for each in journeys if Role.DATE in each})
    if len(days) != 2 or given.get(Role.DATE, days[0]) != days[0]:
        return {}
    there, back = map(date.fromisoformat, days)
    return {Role.DATE: days[0], Role.NIGHTS: str((back - there).days)}


def _days(domain: Domain, frame: Frame, others: list[Engagement], situation: Situation) -> Iterator[str]:
    """The day on which the venue was to be open, or else the outing's. Few want two of a kind in a day."""
    days = [each.date for each in frame.constraints.values() if isinstance(each, OpenAt)]
    days += (e.values[Role.DATE] for e in others if Role.DATE in e.values and e.domain is not domain)
    return (day for day in days if day >= situation.now.date().isoformat())


def _ride(
    given: dict[Role, str], others: list[Engagement], situation: Situation, *, is_beside: bool
) -> dict[Role, str]:
    """A ride runs between the place to stay and what else is booked, on that day and in time for it.

    One that `is_beside` another booking, in the same order, goes there.
    """
    today = situation.now.date().isoformat()
    named = [each for each in others if each.domain.shape is Shape.VENUES and each.name]
    named = [e for e in named if e.is_stay or given.get(Role.DATE) in (None, e.values.get(Role.DATE))]
    venues = [each for each in named if each.is_firm]
    visit = next((each for each in venues if not each.is_stay), None)
    ride = dict(given)
    if visit and visit.name and ride.keys().isdisjoint(ENDS):
        is_after = given.get(Role.DEPARTS, "") > visit.values.get(Role.TIME, "99") or _is_late(given, visit)
        ride[Role.ORIGIN if is_after else Role.DESTINATION] = visit.name
    elif Role.DESTINATION not in ride and all(each.name != ride.get(Role.ORIGIN) for each in venues):
        for each in [visit] if visit else venues[:1]:
            met = _from_station(given, each, others, situation) if each.is_stay else {}
            if met or is_beside or _gap(given.get(Role.ARRIVES), each.values.get(Role.TIME)) in EARLY:
                ride = met | ride | {Role.DESTINATION: each.name or ""}
    elif Role.ORIGIN not in ride and visit and visit.name not in (None, ride[Role.DESTINATION]):
        is_after = _gap(visit.values.get(Role.TIME), given.get(Role.DEPARTS)) in AFTERWARDS
        ride |= (
            {Role.ORIGIN: visit.name} if visit.name and is_after and not _is_soon(ride, situation.now) else {}
        )
    places = [ride[end] for end in reversed(ENDS) if end in ride]
    at_ends = [each for place in places for each in venues if each.name == place]
    dated = [*at_ends, *(each for each in named if each.name in places)]
    for each in sorted(dated, key=lambda each: each.is_stay):
        if (day := each.values.get(Role.DATE, "")) >= today:
            ride.setdefault(Role.DATE, days_after(day, _is_late(ride, each)))
    ride = _with_journey(ride, others) | ride
    if Role.DATE not in ride and not _is_soon(ride, situation.now):
        dated = [e for e in others if (e.is_firm or e.name in places) and e.values.get(Role.DATE, "") > today]
        ride |= {Role.DATE: days_after(dated[0].values[Role.DATE], _is_late(ride, dated[0]))} if dated else {}
    stay = next((each for each in venues if each.covers(ride.get(Role.DATE, today))), None)
    if stay and stay.name and len(places) == 1 and stay.name not in places and at_ends:
        ride = dict.fromkeys(ENDS, stay.name) | ride
    goal = next((each for each in at_ends if each.name == ride.get(Role.DESTINATION)), None)
    if goal and Role.TIME in goal.values and ride.keys().isdisjoint(EITHER_TIME):
        ride[Role.ARRIVES] = goal.values[Role.TIME]
    return ride


def _gap(first: str | None, second: str | None) -> int | None:
    return minutes(second) - minutes(first) if first and second else None


def _is_late(ride: dict[Role, str], visit: Engagement) -> bool:
    """Whether it is in the small hours, and so on the date after the visit's."""
    time = ride.get(Role.DEPARTS) or ride.get(Role.ARRIVES) or NIGHT_ENDS
    return not visit.is_stay and time < NIGHT_ENDS <= visit.values.get(Role.TIME, NIGHT_ENDS)


def _is_soon(ride: dict[Role, str], now: datetime) -> bool:
    ahead = (minutes(ride[role]) - now.hour * 60 - now.minute for role in EITHER_TIME if role in ride)
    return any(each in SOON or each + DAY_MINUTES in SOON for each in ahead)


def _from_station(
    given: dict[Role, str], stay: Engagement, others: list[Engagement], situation: Situation
) -> dict[Role, str]:
    """The ride that meets a journey to the town's busiest stop, on the day when a stay begins."""
    day = stay.values.get(Role.DATE)
    for journey in others if day and given.get(Role.DATE, day) == day else ():
        stops, origin = journey.domain.keys(Role.DESTINATION), journey.place(Role.DESTINATION)
        homes = [stop for key in stops for stop in situation.town.values(journey.domain.key, key)[:1]]
        is_home = journey.values.get(Role.DESTINATION) in homes and journey.values.get(Role.DATE) == day
        if origin and is_home and given.get(Role.ORIGIN, origin).casefold() == origin.casefold():
            return {Role.ORIGIN: origin, Role.DATE: day or ""}
    return {}


def _with_journey(ride: dict[Role, str], others: list[Engagement]) -> dict[Role, str]:
    """A ride from a journey's station meets it, and a ride to its station is in time for it."""
    for journey, (end, own, stop, its, margin) in product(others, _CONNECTIONS):
        day, place = journey.values.get(Role.DATE), journey.place(stop)
        if journey.domain.shape is not Shape.TIMETABLE or not (day and place and its in journey.values):
            continue
        if ride.get(Role.DATE, day) == day and ride.get(end, "").casefold() == place.casefold():
            time = minutes(journey.values[its]) + margin
            is_timed = 0 <= time < DAY_MINUTES and ride.keys().isdisjoint(EITHER_TIME)
            return {Role.DATE: day} | ({own: clock(time)} if is_timed else {})
    return {}


def rides_to_move(before: Booking, after: Booking, state: State, situation: Situation) -> Iterator[Draft]:
    """The rides to and from a booking follow it, by as much as it has moved."""
    schema, domain = situation.town.schema, situation.town.schema[before.domain]
    old, new = (span_of(each.details, domain) for each in (before, after))
    if not (old and new and old.start != new.start) or domain.shape is Shape.SERVICE:
        return
    moved = Engagement(domain, before.name, by_role(domain, before.details), True)
    places = {place.casefold() for end in ENDS if (place := moved.place(end))}
    for ride in situation.standing(state):
        kind = schema.get(ride.domain)
        span = span_of(ride.details, kind) if kind and kind.shape is Shape.SERVICE else None
        if not (kind and span) or places.isdisjoint(each.casefold() for each in ride.details.values()):
            continue
        if abs(span.start - old.start) <= LINKED if old.has_time else span.start.date() == old.start.date():
            day, time = f"{span.start + (new.start - old.start):%Y-%m-%d %H:%M}".split()
            times = (key for key, each in kind.details.items() if each.role in TIMES and key in ride.details)
            details = {DATE_KEY: day} | dict.fromkeys(times, time)
            yield Draft(kind.key, changes=ride.reference, details=details, is_queued=True)
