"""Turns an order to change a booking into a draft, and "an hour later" into a time."""

from collections.abc import Iterator
from datetime import date, timedelta

from service.booking.record import Action, Booking
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.slots import ENDS, TIMES, counterparts, held, plain_value, setting, slot
from service.dialogue.state import Amendment, Draft, State
from service.schema import Between, Domain, Field, Kind, Role, Schema, Shape
from service.schema.calendar import DATE_KEY, DAY_MINUTES, WEEKDAY_KEY, WEEKDAYS, clock, minutes
from service.schema.constraints import exactly
from service.understanding.commands import Book, Command, Constrain, Give, Seek, Shift, Signal


def amendments(commands: Commands) -> tuple[Amendment, ...]:
    """Those of a message's commands that say what a change is to be. The rest begin something else."""
    begun = {command.domain for command in commands.of(Book)}
    return tuple(each for each in commands if isinstance(each, Amendment) and each.domain not in begun)


def aim_at(booking: Booking, commands: Commands, schema: Schema) -> Commands:
    """The tracker gives a change's details in the likeliest domain, which may not be the booking's."""
    target, sought = schema[booking.domain], {seek.domain for seek in commands.of(Seek)}
    strays = [
        each for each in amendments(commands) if each.domain != target.key and each.domain not in sought
    ]
    aimed = [_aimed(each, schema[each.domain], target, booking) for each in strays if each.domain in schema]
    return commands.without(*strays).plus(*aimed, Seek(target.key))


def _aimed(command: Amendment, source: Domain, target: Domain, booking: Booking) -> Command:
    if not isinstance(command, Give | Shift | Constrain):
        return command
    key = command.detail if isinstance(command, Give) else command.key if isinstance(command, Shift) else None
    field = source.fields.get(command.field) if isinstance(command, Constrain) else slot(source, key or "")
    fitting = counterparts(field, target) if field else []
    if not field or not fitting:
        return command if isinstance(command, Constrain) else Signal.UNSURE
    counterpart = next((each for each in fitting if each.key in booking.details), fitting[0])
    if isinstance(command, Shift):
        return Shift(target.key, counterpart.key, command.amount)
    value = command.value if isinstance(command, Give) else plain_value(field, command.constraint)
    return command if value is None else setting(target, counterpart, value)


def open_change(state: State, booking: Booking, situation: Situation) -> State:
    """The talk turns to the booking. A journey's search starts again from its route, to find another by."""
    domain, draft = situation.town.schema[booking.domain], state.draft(booking.domain)
    if draft and draft.changes == booking.reference:
        return state.with_draft(draft)
    request = booking.request(Action.CHANGE)
    constraints = dict(state.frame(domain.key).constraints)
    if domain.shape is Shape.TIMETABLE:
        route = {
            field.key: request.details.get(field.key)
            for field in domain.fields.values()
            if field.role in ENDS
        }
        if day := domain.field_for(Role.DATE):
            route[day.key] = request.details.get(DATE_KEY) or request.details.get(WEEKDAY_KEY)
        constraints = {key: exactly(value) for key, value in route.items() if value}
        if (departs := domain.field_for(Role.DEPARTS)) and departs.key in request.details:
            constraints[departs.key] = Between(low=request.details[departs.key])
    elif domain.name and request.name and state.frame(domain.key).focus != request.row:
        constraints = {domain.name.key: exactly(request.name)}
    details = {key: value for key, value in request.details.items() if key in domain.details}
    focus = request.row if situation.row(request.row) else None
    state = state.with_frame(
        domain.key, constraints=constraints, order=None, focus=focus, details=details, is_booked=True
    )
    return state.with_draft(Draft(domain.key, request.row, changes=booking.reference))


def resolve_shifts(commands: Commands, state: State, situation: Situation) -> Commands:
    resolved: list[Command] = []
    for command in commands:
        if isinstance(command, Shift):
            # With nothing to move from, the detail is still missing and will be asked for.
            resolved += list(_shifted(command, state, situation)) or [Seek(command.domain), Signal.UNSURE]
        else:
            resolved.append(command)
    return Commands(resolved)


def _shifted(shift: Shift, state: State, situation: Situation) -> Iterator[Command]:
    domain = situation.town.schema[shift.domain]
    given = slot(domain, shift.key)
    for field in counterparts(given, domain) if given else ():
        value = _present_value(domain, field, state, situation)
        if value is None or value in WEEKDAYS:
            continue
        if field.kind is Kind.DATE:
            yield setting(domain, field, _days_on(value, shift.amount))
        elif field.kind is Kind.NUMBER and value.isdecimal():
            yield setting(domain, field, str(int(value) + shift.amount))
        elif field.role in TIMES:
            yield from _shifted_time(domain, field, minutes(value) + shift.amount, shift, state, situation)
        return


def _shifted_time(
    domain: Domain, field: Field, moved: int, shift: Shift, state: State, situation: Situation
) -> Iterator[Command]:
    if domain.shape is Shape.TIMETABLE:
        time = clock(max(moved, 0))
        yield Constrain(domain.key, field.key, Between(low=time) if shift.amount > 0 else Between(high=time))
        return
    days, time_of_day = divmod(moved, DAY_MINUTES)
    yield setting(domain, field, clock(time_of_day))
    if days and (day := domain.detail_for(Role.DATE)):
        yield from _shifted(Shift(domain.key, day.key, days), state, situation)


def _present_value(domain: Domain, field: Field, state: State, situation: Situation) -> str | None:
    frame, draft = state.frame(domain.key), state.draft(domain.key)
    row = situation.row(frame.focus)
    if draft and field.key in draft.details:
        return draft.details[field.key]
    is_of_row = domain.shape is Shape.TIMETABLE and field.role in TIMES
    value = row.value(field) if row and is_of_row else held(domain, frame, field)
    return None if value is None else str(value)


def _days_on(day: str, days: int) -> str:
    ordinal = min(max(date.fromisoformat(day).toordinal() + days, 1), date.max.toordinal())
    return (date.min + timedelta(ordinal - 1)).isoformat()
