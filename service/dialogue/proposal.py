"""What a draft amounts to: a request, and whatever still stands in its way."""

from dataclasses import dataclass
from datetime import timedelta

from msgspec.structs import replace

from service.booking.record import Action, Booking, Request
from service.database import Row
from service.dialogue.acts import Act, Move
from service.dialogue.drafts import EITHER_TIME
from service.dialogue.objections import Objection, objection_to
from service.dialogue.search import Search, look_up
from service.dialogue.search_policy import subject
from service.dialogue.situation import Situation
from service.dialogue.slots import ENDS, TIMES
from service.dialogue.state import Draft, State
from service.dialogue.update import Update
from service.schema import Domain, Role, Shape
from service.schema.calendar import DATE_KEY, WEEKDAY_KEY, WEEKDAYS, next_weekday


@dataclass(frozen=True, slots=True)
class Proposal:
    draft: Draft
    request: Request
    missing: tuple[str, ...] = ()
    objection: Objection | None = None
    twin: Booking | None = None  # a booking that already is just this
    is_date_borrowed: bool = False  # a ride's date, which the user neither gave nor could take for today

    @property
    def is_ready(self) -> bool:
        return not self.missing and not self.objection and not self.twin


def propose(draft: Draft, update: Update, situation: Situation) -> Proposal | None:
    """None until there is a row to book, or if the booking to change no longer stands."""
    domain, state = situation.town.schema[draft.domain], update.state
    search = None if domain.shape is Shape.SERVICE else look_up(domain, state.frame(domain.key), situation)
    row = situation.row(draft.row) if draft.row or not search else subject(search, update)
    found = _journey(row, search) if row and search and not draft.row else {}
    if draft.changes:
        booking = situation.bookings.get(draft.changes)
        if not booking or not booking.stands or (search and not row and not draft.row):
            return None
        return _change(draft, booking, row, found, state, situation)
    if search and not row:
        return None

    given = {key: value for key, value in state.frame(domain.key).details.items() if key in domain.details}
    details = _dated(given | found, situation)
    missing = _missing(domain, details)
    is_undated = not missing and DATE_KEY in domain.details and DATE_KEY not in details
    if is_undated:
        details[DATE_KEY] = _likely_date(domain, details, state, situation)
    name, key = (_name(row, domain), row.key) if row else (None, None)
    request = Request(Action.MAKE, domain.key, name, details, key, replaces=draft.replaces)
    return Proposal(
        draft,
        request,
        missing,
        objection_to(request, details.keys(), situation),
        None if missing else _twin(request, state, situation),
        is_undated and details[DATE_KEY] != situation.now.date().isoformat(),
    )


def _change(
    draft: Draft, booking: Booking, row: Row | None, found: dict[str, str], state: State, situation: Situation
) -> Proposal:
    domain, present = situation.town.schema[draft.domain], booking.request(Action.CHANGE)
    altered = draft.details | found
    void = {WEEKDAY_KEY} if DATE_KEY in altered else set()
    either_time = {field.key for field in domain.details.values() if field.role in EITHER_TIME}
    void |= either_time if either_time & altered.keys() else set()
    kept = {key: value for key, value in present.details.items() if key not in void}
    request = replace(present, details=kept | _dated(altered, situation))
    if row and row.key != present.row:
        request = replace(request, name=_name(row, domain), row=row.key)
    objection = objection_to(request, altered.keys(), situation)
    return Proposal(draft, request, objection=objection, twin=booking if request == present else None)


def _name(row: Row, domain: Domain) -> str:
    """A journey goes by its id as printed; a venue by its name as the town's file has it."""
    is_printed = domain.shape is Shape.TIMETABLE and domain.name
    return domain.name.spellings.get(row.name, row.name) if domain.name and is_printed else row.name


def _journey(row: Row, search: Search) -> dict[str, str]:
    if search.domain.shape is not Shape.TIMETABLE:
        return {}
    fields = [field for field in search.domain.fields.values() if field.role in (*ENDS, *TIMES)]
    details = {field.key: str(value) for field in fields if (value := row.value(field)) is not None}
    return details | ({DATE_KEY: day} if (day := search.value(Role.DATE)) else {})


def _dated(details: dict[str, str], situation: Situation) -> dict[str, str]:
    """A session of format 1 holds a bare weekday. Nothing is booked for it before its date is read back."""
    if details.get(DATE_KEY) in WEEKDAYS:
        return details | {DATE_KEY: next_weekday(details[DATE_KEY], situation.now.date()).isoformat()}
    return details


def _missing(domain: Domain, details: dict[str, str]) -> tuple[str, ...]:
    has_time = any(field.role in EITHER_TIME and field.key in details for field in domain.details.values())
    return tuple(
        field.key
        for field in domain.details.values()
        if field.key not in details and not field.is_optional and not (has_time and field.role in EITHER_TIME)
    )


def _likely_date(domain: Domain, details: dict[str, str], state: State, situation: Situation) -> str:
    """That of a booking at one end of the ride, or else the next day on which its time comes."""
    by_role = {domain.details[key].role: value for key, value in details.items()}
    today = situation.now.date()
    for end in (by_role.get(Role.DESTINATION), by_role.get(Role.ORIGIN)):
        for booking in reversed(situation.standing(state)):
            if end and booking.name == end and booking.details.get(DATE_KEY, "") >= today.isoformat():
                return booking.details[DATE_KEY]
    time = next((by_role[role] for role in TIMES if role in by_role), "24:00")
    return (today + timedelta(time < f"{situation.now:%H:%M}")).isoformat()


def _twin(request: Request, state: State, situation: Situation) -> Booking | None:
    """A journey is the same by its name and date, even if it has been retimed since."""
    domain = situation.town.schema[request.domain]
    keys = request.details.keys() & {
        DATE_KEY,
        *domain.details,
        *(f.key for f in domain.fields.values() if f.role in ENDS),
    }
    for booking in situation.standing(state, request.domain):
        held = booking.request(Action.CHANGE)
        is_same_row = held.name == request.name and (held.row == request.row or not situation.row(held.row))
        if is_same_row and all(held.details.get(key) == request.details[key] for key in keys):
            return booking
    return None


def stated(move: Move, booking: Booking) -> Act:
    """An act that states a booking as it now is."""
    return Act(move, booking.domain, request=booking.request(Action.MAKE), status=booking.status)
