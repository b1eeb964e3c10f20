"""Orders that the network took for a new booking, or for nothing, and that are about one which stands."""

import re
from collections.abc import Sequence

from service.booking.record import Booking
from service.schema.slots import ENDS
from service.understanding import commands as c
from service.understanding.commands import Command, Signal
from service.understanding.scene import Scene

_SOMETHING_NEW = re.compile(r"\b(?:and|also|then|book|reserve|another|second|new)\b", re.IGNORECASE)
_THE_RETURN = re.compile(r"\b(?:make|move|change|push|put) (?:the|my|our) return\b", re.IGNORECASE)
_UNABLE = re.compile(r"\b(?:i|we) (?:can['\u2019]?t|cannot|can no longer) (?:make it|come)\b", re.IGNORECASE)


def with_orders(scene: Scene, commands: Sequence[Command]) -> Sequence[Command]:
    bookings = scene.context.bookings
    is_missed = list(commands) == [Signal.UNCLEAR] and not scene.context.awaited
    if bookings and is_missed and _UNABLE.search(scene.text):
        return [c.Cancel(), Signal.UNSURE]
    booked = {each.domain for each in bookings}
    rest = [e for e in commands if not (isinstance(e, c.Book) and e.domain in booked and not e.is_instead)]
    if _SOMETHING_NEW.search(scene.text):
        return commands
    if _THE_RETURN.search(scene.text) and (back := _way_back(scene)):
        return [
            c.Change(c.Which(reference=back.reference)),
            *(e for e in rest if not isinstance(e, c.Change)),
        ]
    return rest if any(isinstance(each, c.Change) for each in commands) else commands


def _way_back(scene: Scene) -> Booking | None:
    """The latest booking that reverses an earlier one."""
    routes: list[list[str | None]] = []
    back = None
    for booking in scene.context.bookings:
        domain = scene.town.schema.get(booking.domain)
        slots = (*domain.fields.values(), *domain.details.values()) if domain else ()
        route = [booking.details.get(each.key) for role in ENDS for each in slots if each.role is role]
        back = booking if route and route[::-1] in routes else back
        routes.append(route)
    return back
