"""Turns "one more person" into a number, and "an hour later" into a time."""

from collections.abc import Iterator
from datetime import date, timedelta

from service.booking.clock import OFFSET_KEY, later, local_time, written
from service.dialogue.carrying import setting
from service.dialogue.commands import Command, Constrain, Seek, Shift, Signal
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.schema import Between, Domain, Field, Kind, OpenAt, Role, Shape
from service.schema.calendar import DAY_MINUTES, WEEKDAYS, clock, minutes
from service.schema.slots import TIMES, counterparts, slot


def resolve_shifts(commands: Commands, state: State, situation: Situation) -> Commands:
    """With nothing to move from, the detail is still missing and will be asked for."""
    resolved: list[Command] = []
    for command in commands:
        if isinstance(command, Shift):
            resolved += list(_shifted(command, state, situation)) or [Seek(command.domain), Signal.UNSURE]
        else:
            resolved.append(command)
    return Commands(resolved)


def _shifted(shift: Shift, state: State, situation: Situation) -> Iterator[Command]:
    domain = situation.town.schema[shift.domain]
    named = slot(domain, shift.key)
    values = (
        ((each, _present(domain, each, state, situation)) for each in counterparts(named, domain))
        if named
        else ()
    )
    field, value = next(((field, value) for field, value in values if value), (None, ""))
    if field is None or value in WEEKDAYS:
        return
    if field.kind is Kind.DATE:
        ordinal = min(max(date.fromisoformat(value).toordinal() + shift.amount, 1), date.max.toordinal())
        yield setting(domain, field, date.fromordinal(ordinal).isoformat())
    elif field.kind is Kind.NUMBER and value.isdecimal():
        yield setting(domain, field, str(int(value) + shift.amount))
    elif field.role in TIMES and domain.shape is Shape.TIMETABLE:
        time = clock(max(minutes(value) + shift.amount, 0))
        yield Constrain(domain.key, field.key, Between(low=time) if shift.amount > 0 else Between(high=time))
    elif field.role in TIMES:
        yield from _time_shifted(domain, field, value, shift.amount, state, situation)


def _time_shifted(
    domain: Domain, field: Field, time: str, amount: int, state: State, situation: Situation
) -> Iterator[Command]:
    """By the time that passes, which differs from what the clocks show on the nights when they change."""
    dated, zone = domain.detail_for(Role.DATE), situation.town.timezone
    if not dated or (day := _present(domain, dated, state, situation)) in ("", *WEEKDAYS):
        yield setting(domain, field, clock((minutes(time) + amount) % DAY_MINUTES))
        return
    draft = state.draft(domain.key)
    booking = situation.booking(draft.changes) if draft and field.key not in draft.details else None
    offset = booking.latest.details.get(OFFSET_KEY, "") if booking else ""
    moved = later(
        local_time(day, time[:5] + offset if offset else time, zone), timedelta(minutes=amount), zone
    )
    yield setting(domain, field, written(moved, zone))
    if moved.date().isoformat() != day:
        yield setting(domain, dated, moved.date().isoformat())


def _present(domain: Domain, field: Field, state: State, situation: Situation) -> str:
    frame, draft = state.frame(domain.key), state.draft(domain.key)
    if draft and field.key in draft.details:
        return draft.details[field.key]
    refused = (each for act in state.said if act.domain == domain.key for each in act.wanted.values())
    closed = next((each for each in refused if isinstance(each, OpenAt)), None)
    if closed and field.kind is Kind.DATE and not frame.held(domain, field):
        return closed.date  # "what about the day after?"
    journey = situation.row(frame.focus) if domain.shape is Shape.TIMETABLE and field.role in TIMES else None
    return str((journey.value(field) if journey else frame.held(domain, field)) or "")
