"""What a draft amounts to: a request, and whatever still stands in its way."""

from dataclasses import dataclass
from datetime import timedelta

from msgspec.structs import replace

from service.booking.record import Action, Booking, Request
from service.database import Row
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.objections import Objection, objection_to
from service.dialogue.policy.searches import subject
from service.dialogue.state import Draft
from service.schema import Domain, Role, Shape
from service.schema.calendar import DATE_KEY, WEEKDAYS, next_weekday
from service.schema.slots import EITHER_TIME, ENDS, TIMES, details_of, overlaid


@dataclass(frozen=True, slots=True)
class Proposal:
    draft: Draft
    request: Request
    objection: Objection | None
    twin: Booking | None  # a booking that already is just this
    missing: tuple[str, ...] = ()
    is_date_guessed: bool = False  # a ride's, which the user did not give and which is not today

    @property
    def is_ready(self) -> bool:
        return not (self.missing or self.objection or self.twin)


def propose(draft: Draft, turn: DomainTurn) -> Proposal | None:
    """None until there is a row to book, or if the booking to change no longer stands."""
    row = turn.situation.row(draft.row)
    if turn.domain.shape is not Shape.SERVICE and not draft.row and not (row := subject(turn)):
        return None
    if not draft.changes:
        return _new(draft, row, turn)
    booking = turn.situation.booking(draft.changes)
    return _change(draft, booking, None if draft.row else row, turn) if booking else None


def _new(draft: Draft, row: Row | None, turn: DomainTurn) -> Proposal:
    domain, situation = turn.domain, turn.situation
    details = _dated(details_of(domain, turn.frame.details) | _journey(row, turn), turn)
    missing = _missing(domain, details)
    is_undated = not missing and DATE_KEY in domain.details and DATE_KEY not in details
    if is_undated:
        details[DATE_KEY] = _likely_date(details, turn)
    request = _at(row, Request(Action.MAKE, domain.key, None, details, replaces=draft.replaces), turn)
    twin = None if missing else _twin(request, turn)
    is_guessed = is_undated and details[DATE_KEY] != situation.now.date().isoformat()
    return Proposal(draft, request, objection_to(request, details, turn), twin, missing, is_guessed)


def _change(draft: Draft, booking: Booking, new_row: Row | None, turn: DomainTurn) -> Proposal:
    present, altered = booking.request(Action.CHANGE), _dated(draft.details | _journey(new_row, turn), turn)
    request = _at(new_row, replace(present, details=overlaid(turn.domain, present.details, altered)), turn)
    return Proposal(
        draft, request, objection_to(request, altered, turn), booking if request == present else None
    )


def _at(row: Row | None, request: Request, turn: DomainTurn) -> Request:
    """A journey goes by its id as it is printed, and a venue by its name as the town's file has it."""
    spellings = turn.domain.name.spellings if turn.is_journey and turn.domain.name else {}
    return replace(request, name=spellings.get(row.name, row.name), row=row.key) if row else request


def _journey(row: Row | None, turn: DomainTurn) -> dict[str, str]:
    if row is None or not turn.is_journey:
        return {}
    details = {key: str(row.facts[key][0]) for key in turn.domain.keys(*ENDS, *TIMES) if key in row.facts}
    return details | ({DATE_KEY: day} if (day := turn.wanted(Role.DATE)) else {})


def _dated(details: dict[str, str], turn: DomainTurn) -> dict[str, str]:
    """A session of format 1 holds a bare weekday. Nothing is booked for it until its date is read back."""
    if details.get(DATE_KEY) not in WEEKDAYS:
        return details
    return details | {DATE_KEY: next_weekday(details[DATE_KEY], turn.situation.now.date()).isoformat()}


def _missing(domain: Domain, details: dict[str, str]) -> tuple[str, ...]:
    has_time = any(domain.details[key].role in EITHER_TIME for key in details_of(domain, details))
    needed = [field for field in domain.details.values() if not (has_time and field.role in EITHER_TIME)]
    return tuple(field.key for field in needed if field.key not in details and not field.is_optional)


def _likely_date(details: dict[str, str], turn: DomainTurn) -> str:
    """That of a booking at one end of the ride, or else the next day on which its time comes."""
    given = {turn.domain.details[key].role: value for key, value in details.items()}
    now, standing = turn.earliest, turn.situation.standing(turn.update.state)
    dates = {each.name: each.details[DATE_KEY] for each in standing if each.name and DATE_KEY in each.details}
    for end in reversed(ENDS):
        if (day := dates.get(given.get(end, ""), "")) >= now.date().isoformat():
            return day
    has_passed = any(given[role] < f"{now:%H:%M}" for role in TIMES if role in given)
    return (now.date() + timedelta(has_passed)).isoformat()


def _twin(request: Request, turn: DomainTurn) -> Booking | None:
    """A journey is the same by its id, ends and date, even if it has been retimed since."""
    keys = request.details.keys() - set(turn.domain.keys(*TIMES))
    for booking in turn.situation.standing(turn.update.state, turn.key):
        held = booking.latest
        is_same_row = held.name == request.name and (
            held.row == request.row or not turn.situation.row(held.row)
        )
        if is_same_row and all(held.details.get(key) == request.details[key] for key in keys):
            return booking
    return None
