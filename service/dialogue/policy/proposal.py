"""What a draft amounts to: a request, and whatever still stands in its way."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from service.booking.places import Obstacle, venue_of
from service.booking.record import Action, Booking, Request
from service.booking.span import span_of
from service.database import Row
from service.dialogue.acts import Act, Plan
from service.dialogue.carryover import carried_over
from service.dialogue.costs import cost_of
from service.dialogue.outing import MOST_IN_ONE, by_role, clash_with, ride_like
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.hindrances import caveats, hindrance
from service.dialogue.policy.objections import Objection, objection_to
from service.dialogue.policy.searches import subject
from service.dialogue.policy.times import is_in_the_night, next_date, settled, time_key
from service.dialogue.room import occasion
from service.dialogue.situation import Situation
from service.dialogue.state import Draft
from service.dialogue.update import Update
from service.schema import Domain, Role, Shape
from service.schema.calendar import DATE_KEY
from service.schema.details import PEOPLE
from service.schema.slots import EITHER_TIME, ENDS, TIMES, details_of, overlaid


@dataclass(frozen=True, slots=True)
class Proposal:
    draft: Draft
    request: Request
    objection: Objection | None
    twin: Booking | None  # a booking that already is just this
    missing: tuple[str, ...] = ()
    is_inferred: bool = False  # it has a detail that the user did not give for it
    clash: Booking | None = None  # one that stands, at the same time
    obstacle: Obstacle | None = None
    is_over_limit: bool = False  # the visitor's
    hindrance: Plan | None = None
    caveats: tuple[Act, ...] = ()

    @property
    def is_ready(self) -> bool:
        return not (self.missing or self.objection or self.twin or self.is_held_up or self.hindrance)

    @property
    def is_needless(self) -> bool:
        """Whether it has all its details, and they are booked already."""
        is_unsaid = self.draft.changes and not any(self.draft.details.values())
        return bool(self.twin) and not (is_unsaid or self.missing or self.is_held_up)

    @property
    def is_held_up(self) -> bool:
        """For want of room, or by a question about it."""
        return bool(self.obstacle or self.is_over_limit or self.draft.vacancies)


def ready_proposals(drafts: Iterable[Draft], update: Update, situation: Situation) -> list[Proposal]:
    """Of two that come to the same, the second waits, and is then found to be booked already.

    Each must find room beside those before it.
    """
    ready: list[Proposal] = []
    for draft in drafts:
        proposal = propose(draft, DomainTurn(draft.domain, update.about(draft), situation))
        if proposal and proposal.is_ready and all(each.request != proposal.request for each in ready):
            ready.append(proposal)
            situation = situation.holding(proposal.request)
    return ready


def propose(draft: Draft, turn: DomainTurn) -> Proposal | None:
    """None until there is a row to book, or if the booking to change no longer stands."""
    row = turn.situation.row(draft.row)
    if turn.domain.shape is not Shape.SERVICE and not draft.row and not (row := subject(turn)):
        return None
    booking = turn.situation.booking(draft.changes)
    if draft.changes and not booking:
        return None
    proposal = _change(draft, booking, row, turn) if booking else _new(draft, row, turn)
    if plan := hindrance(row, proposal.request, turn):
        return dataclasses.replace(proposal, hindrance=plan)
    proposal = dataclasses.replace(proposal, caveats=tuple(caveats(row, proposal.request, turn)))
    return _placed(proposal, booking, turn)


def _placed(proposal: Proposal, changing: Booking | None, turn: DomainTurn) -> Proposal:
    """With whoever is free, or with what keeps it from having a place. Who was read back is kept if free."""
    request, situation, staff = proposal.request, turn.situation, turn.domain.detail_for(Role.STAFF)
    if proposal.objection or (proposal.twin and not proposal.draft.vacancies):
        return proposal
    if not changing and situation.allowance is not None and situation.allowance < 1:
        return dataclasses.replace(proposal, is_over_limit=True)
    if not (row := venue_of(situation.town, request)):
        return proposal
    places, details = situation.places(turn.domain, changing), request.details
    obstacle = places.obstacle(row, details)
    if staff and not (obstacle or proposal.draft.vacancies):
        alike = (each for each in turn.update.before.pending if each.row == row.key)
        earlier = (each.details for each in alike if details.items() <= each.details.items())
        details = places.staffed(row, details, next(earlier, {}).get(staff.key))
    request = replace(request, details=details)
    return dataclasses.replace(proposal, request=request, obstacle=obstacle)


def _new(draft: Draft, row: Row | None, turn: DomainTurn) -> Proposal:
    domain, state, situation = turn.domain, turn.update.state, turn.situation
    given, inferred = details_of(domain, turn.frame.details), carried_over(domain, state, situation)
    inferred |= occasion(row, domain, turn.frame, situation.now)
    details = given | inferred | _journey(row, turn)
    missing = draft.retracted or _missing(domain, details) or _rooms(domain, row, details)
    if not missing and DATE_KEY in domain.details and DATE_KEY not in details:
        details[DATE_KEY] = next_date(details, turn)
        inferred |= {DATE_KEY: details[DATE_KEY]} if details[DATE_KEY] != f"{situation.now:%Y-%m-%d}" else {}
    is_inferred, details = bool(inferred) or is_in_the_night(details, turn), settled(details, turn)
    request = _at(row, Request(Action.MAKE, domain.key, None, details, replaces=draft.replaces), turn)
    objection = objection_to(request, details, turn)
    twin = None if missing or draft.is_another else _twin(request, turn)
    clash = None if missing or objection else clash_with(request, state, situation)
    if not (missing or twin or draft.is_another) and (earlier := ride_like(request, state, situation)):
        request = replace(request, replaces=earlier.reference)
    return Proposal(draft, request, objection, twin, missing, is_inferred, clash)


def _change(draft: Draft, booking: Booking, row: Row | None, turn: DomainTurn) -> Proposal:
    """A detail that the draft leaves empty is taken off the booking."""
    present, new_row = booking.request(Action.CHANGE), None if draft.row else row
    when = occasion(row, turn.domain, turn.frame, turn.situation.now)
    altered = draft.details | _journey(new_row, turn) | when
    details = {key: value for key, value in overlaid(turn.domain, present.details, altered).items() if value}
    if altered.keys() & {DATE_KEY, time_key(details, turn)}:
        details = settled(details, turn)
    request = _at(new_row, replace(present, details=details), turn)
    objection = objection_to(request, altered.keys() & details.keys(), turn)
    is_moved = not objection and span_of(details, turn.domain) != span_of(present.details, turn.domain)
    clash = clash_with(request, turn.update.state, turn.situation) if is_moved else None
    return Proposal(
        draft, request, objection, booking if request == present else None, draft.retracted, clash=clash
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


def _missing(domain: Domain, details: dict[str, str]) -> tuple[str, ...]:
    has_time = any(field.role in EITHER_TIME and key in details for key, field in domain.details.items())
    needed = [field for field in domain.details.values() if not (has_time and field.role in EITHER_TIME)]
    return tuple(field.key for field in needed if field.key not in details and not field.is_optional)


def _rooms(domain: Domain, row: Row | None, details: dict[str, str]) -> tuple[str, ...]:
    """A party that cannot share one room is asked how many it needs, where each room is paid for."""
    party, rooms = details.get(PEOPLE.key, ""), domain.detail_for(Role.ROOMS)
    if not (row and rooms and domain.booked == "room" and rooms.key not in details and party.isdecimal()):
        return ()
    cost = cost_of(domain, row, by_role(domain, details))
    return (rooms.key,) if cost and (1, "room") in cost.factors and int(party) > MOST_IN_ONE else ()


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
