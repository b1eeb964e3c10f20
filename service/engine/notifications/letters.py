"""The words of each notification. A visitor's own go only to the owner, and only in a message's body."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from service.booking.clock import OFFSET_KEY
from service.booking.ical import calendar_file
from service.booking.record import Action, Booking, Request
from service.booking.span import span_of
from service.contract.cards import labels
from service.database import Town
from service.schema import Domain, Field, Kind, Role, Shape
from service.schema.calendar import DATE_KEY
from service.store.records import Entry, Exchange
from service.text import printable
from service.understanding.marks.codes import find_contacts
from service.wording import spoken

QUOTED_TURNS = 12

_QUOTED_CHARACTERS = 300  # of each earlier message and reply
_HEADLINES = {
    Action.MAKE: "New booking",
    Action.CHANGE: "Booking changed",
    Action.CANCEL: "Booking cancelled",
}
_OUTCOMES = {Action.MAKE: "is confirmed", Action.CHANGE: "has been changed", Action.CANCEL: "is cancelled"}
_CLOSED_KINDS = (Kind.DATE, Kind.TIME, Kind.NUMBER)


class Letter(NamedTuple):
    title: str
    body: str
    calendar: bytes = b""


TEST = Letter("A test from Concierge", "This address works. Messages about bookings will arrive here.")


def to_owner(done: Request, entry: Entry | None, town: Town) -> Letter:
    """`entry` is the booking as it is by now, which has the personal details."""
    held = entry.booking.details if entry else {}
    personal = {key: value for key, value in held.items() if entry and key in entry.personal}
    lines = list(_particulars(done, done.details | personal, town))
    if entry and is_outdated(done, entry.booking):
        lines.append(f"It has since been {'changed' if entry.booking.stands else 'cancelled'}.")
    return Letter(f"{_HEADLINES[done.action]}: {_heading(done, town)}", "\n".join(lines))


def to_guest(done: Request, booking: Booking, town: Town, is_venue_told: bool) -> Letter:
    """Anyone can give a stranger's address, so it holds only numbers, dates and the town's own words."""
    domain, row = town.schema.get(done.domain), town.row(done.row or "")
    details = {key: value for key, value in done.details.items() if domain and _is_closed(domain, key)}
    outcome = _OUTCOMES[done.action] if is_venue_told or done.action is not Action.MAKE else "is recorded"
    lines = [f"Your booking {outcome}{'' if is_venue_told else ', but the venue has not been told'}.", ""]
    lines += _particulars(done, details, town)
    for field in (domain.field_for(role) for role in (Role.ADDRESS, Role.PHONE) if domain):
        if row and field and (value := row.value(field)):
            lines.append(f"{field.label.capitalize()}: {spoken(town, row.domain, field, value)}")
    if town.contact:
        lines += ["", f"If you have a question, or did not make this booking, please contact {town.contact}."]
    span = span_of(details, domain)
    calendar = calendar_file(replace(booking, details=details), span, town, ()) if span else b""
    return Letter(f"Your booking {outcome}: {_heading(done, town)}", "\n".join(lines), calendar)


def of_handover(exchanges: Sequence[Exchange]) -> Letter:
    """The conversation comes last, since some services take only the start of a message."""
    if not exchanges:
        return Letter("A visitor asked for a person", "The conversation has since expired or been erased.")
    *earlier, last = exchanges
    contacts = ", ".join(find_contacts(last.user))
    lines = [
        f"They can be reached at: {contacts}" if contacts else "They have left no contact details so far."
    ]
    lines += [f"They wrote: {printable(last.user)}", *(["", "Before that:"] if earlier else [])]
    for each in earlier:
        lines.append(f"Visitor: {printable(each.user)[:_QUOTED_CHARACTERS]}")
        lines.append(f"Reply: {printable(each.text)[:_QUOTED_CHARACTERS]}")
    title = "A visitor would like a person to reply" if contacts else "A visitor asked for a person"
    return Letter(title, "\n".join(lines))


def is_outdated(done: Request, booking: Booking) -> bool:
    """Whether a later notification tells of something else."""
    if booking.status == "cancelled":
        return done.action is not Action.CANCEL
    return done.name != booking.name or not done.details.items() <= booking.details.items()


def _heading(done: Request, town: Town) -> str:
    domain = town.schema.get(done.domain)
    when = [(key, done.details[key]) for key in (DATE_KEY, "time") if key in done.details]
    return ", ".join([_name(done, town), *(_value(town, domain, key, value) for key, value in when)])


def _particulars(done: Request, details: Mapping[str, str], town: Town) -> Iterator[str]:
    domain = town.schema.get(done.domain)
    known = labels(domain).details if domain else {}
    yield _name(done, town)
    for key in dict.fromkeys([*known, *details]):
        if key in details:
            label = known[key].label if key in known else key.replace("_", " ")
            yield f"{label.capitalize()}: {_value(town, domain, key, details[key])}"
    yield f"Reference: {done.reference}"


def _name(done: Request, town: Town) -> str:
    domain = town.schema.get(done.domain)
    if done.name and domain and domain.name:
        return printable(spoken(town, domain, domain.name, done.name))
    return printable(done.name or (domain.noun if domain else done.domain).capitalize())


def _field(domain: Domain, key: str) -> Field | None:
    return domain.details.get(key) or (None if domain.shape is Shape.VENUES else domain.fields.get(key))


def _value(town: Town, domain: Domain | None, key: str, value: str) -> str:
    field = _field(domain, key) if domain else None
    is_spelt = field and (field.kind in (Kind.DATE, Kind.TIME, Kind.PLACE) or field.role is Role.STAFF)
    return printable(spoken(town, domain, field, value) if domain and field and is_spelt else value)


def _is_closed(domain: Domain, key: str) -> bool:
    """Whether a visitor can only choose its value, and not write it. A taxi's ends may be any words."""
    if key in (DATE_KEY, OFFSET_KEY) or not (field := _field(domain, key)):
        return key in (DATE_KEY, OFFSET_KEY)
    is_station = field.kind is Kind.PLACE and domain.shape is Shape.TIMETABLE
    return field.kind in _CLOSED_KINDS or field.role is Role.STAFF or is_station
