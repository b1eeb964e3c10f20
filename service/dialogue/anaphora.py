"""Puts values in the place of words that point back: "the same day", "near the hotel", "and one back"."""

from collections.abc import Iterator

from msgspec.structs import replace

from service.database import Row
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.slots import ENDS, TIMES, counterparts, held, setting, slot
from service.dialogue.state import State
from service.schema import Anything, Domain, Field, Role, Shape, Value
from service.understanding.commands import Book, Command, Constrain, Give, Near, Refer, Seek, Unheld


def resolve(commands: Commands, state: State, situation: Situation) -> Commands:
    resolved: list[Command] = []
    for command in commands:
        match command:
            case Refer():
                resolved += _referred(command, Commands((*resolved, *commands)), state, situation)
            case Near():
                resolved += _anchored(command, state, situation)
            case Book(domain, is_return=True):
                # First, so that whatever the message itself gives prevails.
                resolved = [*_way_back(situation.town.schema[domain], state), *resolved, command]
            case _:
                resolved.append(command)
    return Commands(resolved)


def _referred(refer: Refer, commands: Commands, state: State, situation: Situation) -> list[Command]:
    domain = situation.town.schema[refer.domain]
    field = slot(domain, refer.key)
    if field is None:
        return [Seek(domain.key)]
    if field.role in ENDS:
        value = _place(refer, field, commands.about(domain.key), state, situation)
    else:
        value = next(_earlier_values(refer, field, state, situation), None)
    if value is not None:
        return [setting(domain, field, value)]
    if refer.key in domain.details or domain.shape is not Shape.VENUES:
        return [Seek(domain.key)]  # it will be asked for
    return [Seek(domain.key), Unheld(domain.key, f"the same {field.label}", is_question=False)]


def _earlier_values(refer: Refer, field: Field, state: State, situation: Situation) -> Iterator[Value]:
    """Most recently discussed first, though the domain's own comes last unless it has just been booked."""
    schema = situation.town.schema
    sources = [refer.source] if refer.source else list(reversed(state.frames))
    sources.sort(key=lambda key: key == refer.domain and not state.frame(key).is_booked)
    for source in (schema[key] for key in sources if key in schema):
        frame = state.frame(source.key)
        row = situation.row(frame.focus)
        for counterpart in counterparts(field, source):
            given = held(source, frame, counterpart)
            is_of_row = source.fields.get(counterpart.key) is counterpart and field.role is not Role.DATE
            value = row.value(counterpart) if row and is_of_row else given
            if value is not None:
                yield value


def _place(refer: Refer, end: Field, says: Commands, state: State, situation: Situation) -> Value | None:
    """A journey between the venues under discussion runs from the earlier to the later."""
    domain = situation.town.schema[refer.domain]
    if refer.source:
        source = situation.town.schema[refer.source]
        frame = state.frame(source.key)
        if row := _venue(source.key, state, situation):
            return row.name
        named = source.name if source.shape is Shape.VENUES else source.field_for(Role.ORIGIN)
        return held(source, frame, named) if named else None
    frame = state.frame(domain.key)
    taken = {give.value for give in says.of(Give)}
    taken |= {value for key, value in frame.details.items() if key != end.key and not frame.is_booked}
    names = [row.name for key in state.frames if (row := _venue(key, state, situation))]
    names = [name for name in names if name not in taken][-2:]
    if not names:
        return None
    both_ends = sum(getattr(slot(domain, each.key), "role", None) in ENDS for each in says.of(Refer)) > 1
    return names[0] if end.role is Role.ORIGIN and both_ends else names[-1]


def _venue(domain: str, state: State, situation: Situation) -> Row | None:
    row = situation.row(state.frame(domain).focus)
    return row if row and situation.town.schema[row.domain].shape is Shape.VENUES else None


def _anchored(near: Near, state: State, situation: Situation) -> list[Command]:
    """With no positions to go by, the same area is the nearest thing, and the reply says as much."""
    town, domain = situation.town, situation.town.schema[near.domain]
    sources = [near.source] if near.source else list(reversed(state.frames))
    sources.sort(key=lambda key: key == near.domain)
    venues = (row for key in sources if (row := _venue(key, state, situation)))
    anchor = situation.row(near.row) or next(venues, None)
    if near.is_question and anchor and anchor.key != state.frame(domain.key).focus:
        return [replace(near, row=anchor.key)]
    if near.is_question:
        return [Unheld(domain.key, "how far it is", is_question=True)]
    if anchor is None:
        return [Seek(domain.key), Unheld(domain.key, "nearby", is_question=False)]
    if anchor.position and any(row.position for row in town.rows(domain.key)[:100]):
        return [replace(near, row=anchor.key)]
    unheld = Unheld(domain.key, "nearby", is_question=False)
    area, field = anchor.value(town.schema[anchor.domain].field_for(Role.AREA)), domain.field_for(Role.AREA)
    return [setting(domain, field, area) if area and field else Seek(domain.key), unheld]


def _way_back(domain: Domain, state: State) -> Iterator[Command]:
    frame = state.frame(domain.key)
    slots = {field.role: field for field in (*domain.fields.values(), *domain.details.values())}
    taken_from = {Role.ORIGIN: Role.DESTINATION, Role.DESTINATION: Role.ORIGIN}
    for role in (*ENDS, Role.DATE, Role.PARTY):
        source = slots.get(taken_from.get(role, role))
        if role in slots and source and (value := held(domain, frame, source)) is not None:
            yield setting(domain, slots[role], value)
    for field in domain.fields.values():
        if field.role in TIMES and field.key in frame.constraints:
            yield Constrain(domain.key, field.key, Anything())
