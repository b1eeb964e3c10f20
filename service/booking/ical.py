"""Bookings as iCalendar files."""

from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

from service.booking.clock import OFFSET_KEY, instant, local_time
from service.booking.record import Booking
from service.booking.span import Span, span_of
from service.database import Town
from service.schema import Role
from service.schema.details import PEOPLE, PERSON

if TYPE_CHECKING:
    from icalendar import Event

MEDIA_TYPE = "text/calendar"

_STATUSES = {
    "confirmed": "CONFIRMED",
    "requested": "TENTATIVE",
    "cancelled": "CANCELLED",
    "refused": "CANCELLED",
}


def calendar_file(booking: Booking, span: Span, town: Town, left_out: Collection[str]) -> bytes:
    return _calendar([_event(booking, span, town, left_out)])


def owners_calendar(bookings: Iterable[Booking], town: Town) -> bytes:
    """With all their details, and each under the name of who is coming."""
    events = []
    for booking in bookings:
        if span := span_of(booking.details, town.schema.get(booking.domain)):
            event, party = _event(booking, span, town, ()), booking.details.get(PEOPLE.key)
            who = (booking.details.get(PERSON.key), party and f"party of {party}", event.pop("summary"))
            event.add("summary", ", ".join(filter(None, who)))
            events.append(event)
    return _calendar(events, f"Bookings: {town.name}")


def _event(booking: Booking, span: Span, town: Town, left_out: Collection[str]) -> "Event":
    """Its id and sequence let a calendar replace an earlier download."""
    from icalendar import Event  # here, so that a server's start does not wait for it

    def moment(local: datetime) -> date:
        shown = local_time(
            local.date().isoformat(), f"{local:%H:%M}{booking.details.get(OFFSET_KEY, '')}", town.timezone
        )
        return instant(shown, town.timezone) if span.has_time else local.date()

    domain, row = town.schema.get(booking.domain), town.row(booking.row or "")
    name = booking.name
    if name and domain and domain.name:
        name = domain.name.spellings.get(name, name)
    kind = (domain.noun if domain else booking.domain).capitalize()
    details = [f"{key}: {value}" for key, value in booking.details.items() if key not in left_out]

    event = Event()
    event.add("uid", f"{booking.reference}@concierge")
    event.add("sequence", booking.revision)
    event.add("dtstamp", datetime.now(UTC))
    event.add("dtstart", moment(span.start))
    if span.end:
        event.add("dtend", moment(span.end))
    event.add("summary", f"{kind}: {name}" if name else kind)
    event.add("description", "\n".join([f"reference: {booking.reference}", *details]))
    event.add("status", _STATUSES[booking.status])
    field = domain.field_for(Role.ADDRESS) if domain else None
    if row and field and (address := row.value(field)):
        event.add("location", field.spellings.get(str(address), str(address)))
    return event


def _calendar(events: Iterable["Event"], name: str | None = None) -> bytes:
    from icalendar import Calendar

    calendar = Calendar()
    calendar.add("prodid", "-//Concierge//EN")
    calendar.add("version", "2.0")
    if name:
        calendar.add("x-wr-calname", name)
    for event in events:
        calendar.add_component(event)
    return bytes(calendar.to_ical())
