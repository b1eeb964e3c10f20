"""Leaves out of a search the venues that have no room for the booking that it is for."""

from dataclasses import replace
from itertools import islice

from service.booking.places import Places
from service.database import Row
from service.dialogue.search import Search
from service.dialogue.situation import Situation
from service.dialogue.state import Frame
from service.schema import Domain, Role
from service.schema.calendar import DATE_KEY, WEEKDAYS

_LOOKED_AT = 200  # of the first matches, for one that has room
_SHOWN = 4


def when_wanted(domain: Domain, details: dict[str, str]) -> dict[str, str]:
    """The details that decide whether there is room. None of them, until they say when."""
    time = None if domain.detail_for(Role.NIGHTS) else domain.detail_for(Role.TIME)
    if details.get(DATE_KEY, WEEKDAYS[0]) in WEEKDAYS or (time and time.key not in details):
        return {}
    roles = (Role.DATE, Role.TIME, Role.PARTY, Role.NIGHTS, Role.ROOMS, Role.STAFF)
    fields = (domain.details[key] for key in details if key in domain.details)
    return {key: details[key] for key in (DATE_KEY, *(each.key for each in fields if each.role in roles))}


def with_room(search: Search, domain: Domain, frame: Frame, situation: Situation, kept: str | None) -> Search:
    """`kept` is the row under discussion. The user must hear that it is full, as of one that they name."""
    if not domain.availability or search.is_by_name or frame.is_booked or not search.matches:
        return search
    details = when_wanted(domain, frame.details)
    if (
        not details
        or not _is_possible(domain, details)
        or details[DATE_KEY] < situation.now.date().isoformat()
    ):
        return search
    places = situation.places(domain)
    full = {row for row in places.full(details) if row in search.matches}
    full |= _first_unavailable(search, places, details, full, len(frame.offered) + _SHOWN)
    if len(full) == len(search.matches) and not any(row.key == kept for row in full):
        return replace(search, is_all_full=True)
    full = {row for row in full if row.key != kept}
    focus = None if search.focus in full else search.focus
    return (
        replace(search, matches=search.matches.without(full), focus=focus, full=len(full)) if full else search
    )


def _is_possible(domain: Domain, details: dict[str, str]) -> bool:
    """A number that cannot be booked is objected to later."""
    limits = ((value, domain.details[key].limit) for key, value in details.items())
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
