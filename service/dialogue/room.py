"""Leaves out of a search the venues that have no room for the booking that it is for."""

from dataclasses import replace
from datetime import datetime
from itertools import islice

from service.booking.places import Places
from service.database import Row
from service.dialogue.search import Search
from service.dialogue.situation import Situation
from service.dialogue.state import Frame
from service.schema import Between, Domain, OneOf, Role
from service.schema.calendar import DATE_KEY
from service.schema.details import PEOPLE, TIME

_LOOKED_AT = 200  # of the first matches, for one that has room
_SHOWN = 4


def occasion(row: Row | None, domain: Domain, frame: Frame, now: datetime) -> dict[str, str]:
    """An event's date and time. Of a longer run, the date is missing until the search leaves one day."""
    field = domain.dates
    if not (row and field and (days := row.facts.get(field.key))):
        return {}
    first, last = str(days[0]), str(days[-1])
    first = min(max(first, now.date().isoformat()), last)
    match frame.constraints.get(field.key):
        case OneOf([str(day)]) if first <= day <= last:
            first = last = day
        case Between(low, high) if str(low or first) <= last and first <= str(high or last):
            first, last = max(first, str(low or first)), min(last, str(high or last))
    time = row.value(domain.field_for(Role.TIME))
    return ({DATE_KEY: first} if first == last else {}) | ({TIME.key: str(time)} if time else {})


def when_wanted(domain: Domain, details: dict[str, str]) -> dict[str, str]:
    """The details that decide whether there is room. Until they say when: none, or an event's party."""
    time = None if domain.detail_for(Role.NIGHTS) else domain.detail_for(Role.TIME)
    if DATE_KEY not in details or (time and time.key not in details):
        return {key: details[key] for key in [PEOPLE.key] if domain.dates and key in details}
    roles = (Role.DATE, Role.TIME, Role.PARTY, Role.NIGHTS, Role.ROOMS, Role.STAFF)
    fields = (domain.details[key] for key in details if key in domain.details)
    return {key: details[key] for key in (DATE_KEY, *(each.key for each in fields if each.role in roles))}


def with_room(search: Search, domain: Domain, frame: Frame, situation: Situation, kept: str | None) -> Search:
    """`kept` is the row under discussion. The user must hear that it is full, as of one that they name."""
    if not domain.availability or search.is_by_name or frame.is_booked or not search.matches:
        return search
    details = when_wanted(domain, frame.details)
    if not _is_possible(domain, details):
        return search
    if domain.dates:
        full = _sold_out(search, details, frame, situation.places(domain), situation.now)
        kept = search.focus.key if search.focus else kept
    elif details and details[DATE_KEY] >= situation.now.date().isoformat():
        places = situation.places(domain)
        full = {row for row in places.full(details) if row in search.matches}
        full |= _first_unavailable(search, places, details, full, len(frame.offered) + _SHOWN)
    else:
        return search
    if len(full) == len(search.matches) and not any(row.key == kept for row in full):
        return replace(search, is_all_full=True)
    full = {row for row in full if row.key != kept}
    focus = None if search.focus in full else search.focus
    return (
        replace(search, matches=search.matches.without(full), focus=focus, full=len(full)) if full else search
    )


def _sold_out(search: Search, party: dict[str, str], frame: Frame, places: Places, now: datetime) -> set[Row]:
    """A run of several days is not judged until the search leaves one of them."""
    whens = ((row, occasion(row, places.domain, frame, now)) for row in islice(search.matches, _LOOKED_AT))
    wanted = {row: party | when for row, when in whens if DATE_KEY in when}
    places.diary.require(day for row, details in wanted.items() for day in places.days_to_read(row, details))
    return {row for row, details in wanted.items() if places.obstacle(row, details)}


def _is_possible(domain: Domain, details: dict[str, str]) -> bool:
    """A number that cannot be booked is objected to later."""
    limits = ((value, domain.details[key].limit) for key, value in details.items() if key in domain.details)
    return all(
        value.isdecimal() and len(value) < 5 and 0 < int(value) <= most for value, most in limits if most
    )


def _first_unavailable(
    search: Search, places: Places, details: dict[str, str], full: set[Row], count: int
) -> set[Row]:
    """A venue with no bookings may be too small, or shut too soon. That is checked only where it shows."""
    found = set()
    for row in islice((each for each in search.matches if each not in full), _LOOKED_AT):
        if places.obstacle(row, details):
            found.add(row)
        elif not (count := count - 1):
            break
    return found
