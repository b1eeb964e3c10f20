"""Turns "one more person" into a number, and "an hour later" into a time."""

from collections.abc import Iterator
from datetime import date, timedelta

from service.booking.clock import OFFSET_KEY, later, local_time, written
from service.dialogue.carrying import setting
from service.dialogue.carryover import carried_over
from service.dialogue.commands import Book, Command, Constrain, Give, Refer, Seek, Shift, Signal
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.schema import Between, Domain, Field, Kind, OpenAt, Role, Schema, Shape
from service.schema.calendar import DATE_KEY, DAY_MINUTES, clock, days_after, minutes
from service.schema.slots import TIMES, counterparts, plain_value, slot


def resolve_shifts(commands: Commands, state: State, situation: Situation) -> Commands:
    """A shift moves what its own request gives, or else what is held. With neither, that is asked for."""
    schema, given = situation.town.schema, commands.without(Shift, Refer)
    resolved = given
    for shift in commands.of(Shift):
        field = slot(schema[shift.domain], shift.key)
        is_explanation = field and field.kind is Kind.NUMBER and _told(schema[shift.domain], field, given)
        if is_explanation and not any(each.is_again for each in commands.of(Book)):
            continue  # "two more are coming, so make it six"
        if any(each in given for each in _shifted(shift, Commands(), state, situation)):
            continue  # "Saturday instead, a day later"
        moved = _shifted(shift, given, state, situation)
        resolved = resolved.plus(*(list(moved) or [Seek(shift.domain), Signal.UNSURE]))
    for refer in commands.of(Refer):
        resolved = resolved.plus(_nights_left(schema[refer.domain], resolved, state, situation))
    return resolved


def unanchored(commands: Commands, state: State, situation: Situation) -> Iterator[Refer]:
    """With no time of its own to move, "45 minutes after" counts from the rest of the outing."""
    for shift in () if commands.orders or commands.has(Refer) else commands.of(Shift):
        field = slot(situation.town.schema[shift.domain], shift.key)
        if field and field.role in TIMES and not any(_shifted(shift, commands, state, situation)):
            yield Refer(shift.domain, shift.key)


def keeps_day_of_leaving(refer: Refer, commands: Commands, schema: Schema) -> bool:
    """Whether they move a stay's first day, and its length is to end it when it ended before."""
    domain, says = schema[refer.domain], commands.about(refer.domain)
    keys = [*(each.detail for each in says.of(Give)), *(each.key for each in says.of(Shift))]
    nights = domain.detail_for(Role.NIGHTS)
    return nights is not None and refer.key == nights.key and DATE_KEY in keys and not says.has(Book)


def _nights_left(domain: Domain, commands: Commands, state: State, situation: Situation) -> Command:
    day, nights = domain.detail_for(Role.DATE), domain.detail_for(Role.NIGHTS)
    if not (day and nights):
        return Seek(domain.key)
    first, length = (_present(domain, each, Commands(), state, situation) for each in (day, nights))
    if not length.isdecimal() or not first:
        return Seek(domain.key)
    later = date.fromisoformat(_present(domain, day, commands, state, situation)) - date.fromisoformat(first)
    return Give(domain.key, nights.key, str(int(length) - later.days))


def _shifted(shift: Shift, given: Commands, state: State, situation: Situation) -> Iterator[Command]:
    domain = situation.town.schema[shift.domain]
    named = slot(domain, shift.key)
    fields = counterparts(named, domain) if named else ()
    values = ((each, _present(domain, each, given, state, situation)) for each in fields)
    field, value = next(((field, value) for field, value in values if value), (None, ""))
    if field is None:
        return
    if field.kind is Kind.DATE:
        yield setting(domain, field, days_after(value, shift.amount))
    elif field.kind is Kind.NUMBER and value.isdecimal():
        yield setting(domain, field, str(int(value) + shift.amount))
    elif field.role in TIMES and domain.shape is Shape.TIMETABLE:
        time = clock(max(minutes(value) + shift.amount, 0))
        is_earliest = field.role is Role.DEPARTS if _told(domain, field, given) else shift.amount > 0
        yield Constrain(domain.key, field.key, Between(low=time) if is_earliest else Between(high=time))
    elif field.role in TIMES:
        yield from _time_shifted(domain, field, value, shift.amount, given, state, situation)


def _time_shifted(
    domain: Domain, field: Field, time: str, amount: int, given: Commands, state: State, situation: Situation
) -> Iterator[Command]:
    """By the time that passes, which differs from what the clocks show on the nights when they change."""
    dated, zone = domain.detail_for(Role.DATE), situation.town.timezone
    if not dated or not (day := _present(domain, dated, given, state, situation)):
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


def _told(domain: Domain, field: Field, given: Commands) -> str:
    says = given.about(domain.key)
    values = [plain_value(field, each.constraint) for each in says.of(Constrain) if each.field == field.key]
    values += [each.value for each in says.of(Give) if each.detail == field.key]
    return str(values[-1] or "") if values else ""


def _present(domain: Domain, field: Field, given: Commands, state: State, situation: Situation) -> str:
    frame, draft = state.frame(domain.key), state.draft(domain.key)
    if told := _told(domain, field, given):
        return told
    if draft and field.key in draft.details:
        return draft.details[field.key]
    refused = (each for act in state.said if act.domain == domain.key for each in act.wanted.values())
    closed = next((each for each in refused if isinstance(each, OpenAt)), None)
    if closed and field.kind is Kind.DATE and not frame.held(domain, field):
        return closed.date  # "what about the day after?"
    journey = situation.row(frame.focus) if domain.shape is Shape.TIMETABLE and field.role in TIMES else None
    held = journey.value(field) if journey else frame.held(domain, field)
    return str(held or carried_over(domain, state, situation).get(field.key, ""))
