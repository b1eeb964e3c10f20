"""An order to change one booking opens a draft. An order that fits several is held while the agent asks."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from service.booking.record import Action, Booking
from service.dialogue.carrying import carried
from service.dialogue.commands import Book, Change, Seek, Show, Signal
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import Amendment, Choosing, Draft, Frame, State
from service.dialogue.update.selection import Selection
from service.schema import Between, Constraint, Domain, Role, Schema, Shape
from service.schema.calendar import DATE_KEY, WEEKDAY_KEY, next_weekday
from service.schema.constraints import exactly
from service.schema.slots import ENDS, details_of


def take_selections(
    selections: Sequence[Selection], state: State, commands: Commands, situation: Situation
) -> tuple[State, Commands]:
    state = state.with_references(each.reference for selection in selections for each in selection.bookings)
    if selections or not (commands.is_missed or commands.has(Signal.REPEAT)):
        state = replace(state, choosing=None)
    for selection in selections:
        is_change = isinstance(selection.order, Change)
        amendments = _amendments(commands) if is_change else ()
        references = tuple(booking.reference for booking in selection.bookings)
        standing = [each for each in selection.bookings if each.stands and situation.is_bookable(each.domain)]
        is_unknown = not (references or isinstance(selection.order, Show))  # its reference may follow
        if selection.is_ambiguous or is_unknown:
            choosing = Choosing(Action.CHANGE if is_change else Action.CANCEL, references, amendments)
            state = replace(state, choosing=choosing)
        elif is_change and standing:
            aimed = _aimed_at(standing[0], commands, situation.town.schema)
            return _opened(standing[0], state, situation), aimed
        # Nothing is changed, and "cancel the hotel" raises no search for one.
        kinds = {selection.order.which.domain, *(booking.domain for booking in selection.bookings)}
        commands = commands.without(*amendments, *(Seek(kind) for kind in kinds if kind))
    return state, commands


def _amendments(commands: Commands) -> tuple[Amendment, ...]:
    begun = {book.domain for book in commands.of(Book)}
    return tuple(each for each in commands if isinstance(each, Amendment) and each.domain not in begun)


def _opened(booking: Booking, state: State, situation: Situation) -> State:
    domain, draft = situation.town.schema[booking.domain], state.draft(booking.domain)
    if begun := next((each for each in state.all_drafts if each.changes == booking.reference), None):
        return state.resuming(begun) if begun.frame else state.with_draft(begun)
    if draft and draft.is_queued:
        state = state.parking(domain.key)
    latest, before = booking.latest, state.frame(domain.key)
    constraints = before.constraints
    if domain.shape is Shape.TIMETABLE:
        constraints = _route(domain, latest.details, situation.now.date())
    elif domain.name and latest.name and before.focus != latest.row:
        constraints = {domain.name.key: exactly(latest.name)}
    if domain.dates and DATE_KEY in latest.details:
        constraints = constraints | {domain.dates.key: exactly(latest.details[DATE_KEY])}
    details = details_of(domain, latest.details)
    frame = Frame(constraints, focus=latest.row, offered=before.offered, details=details, is_booked=True)
    return state.turned_to(domain.key, frame).with_draft(
        Draft(domain.key, latest.row, changes=booking.reference)
    )


def _route(domain: Domain, details: dict[str, str], today: date) -> dict[str, Constraint]:
    """The search that finds a booked journey, from which to find another."""
    values = {key: details.get(key) for key in domain.keys(*ENDS)}
    undated = details.get(WEEKDAY_KEY)  # a booking of format 1 has nothing more
    day = details.get(DATE_KEY) or (undated and next_weekday(undated, today).isoformat())
    values |= dict.fromkeys(domain.keys(Role.DATE), day)
    route: dict[str, Constraint] = {key: exactly(value) for key, value in values.items() if value}
    return route | {key: Between(low=details[key]) for key in domain.keys(Role.DEPARTS) if key in details}


def _aimed_at(booking: Booking, commands: Commands, schema: Schema) -> Commands:
    """The tracker gives a change's details in the likeliest domain, which may not be the booking's."""
    at_home = {booking.domain, *(seek.domain for seek in commands.of(Seek))}
    strays = [each for each in _amendments(commands) if each.domain not in at_home]
    target = schema[booking.domain]
    aimed = [
        carried(each, schema.get(each.domain or "", target), target, booking.details)
        for each in strays
        if each.domain in (None, *schema)
    ]
    return commands.without(*strays).plus(*aimed, Seek(booking.domain))
