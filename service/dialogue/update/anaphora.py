"""Puts values in the place of words that point back: "the same day", "near the hotel", "and one back"."""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from service.database import Row
from service.dialogue.acts import Move
from service.dialogue.carrying import setting
from service.dialogue.carryover import carried_over
from service.dialogue.commands import Book, Command, Give, Near, Note, Refer, Seek, Unheld
from service.dialogue.heard import Commands
from service.dialogue.outing import engagements, station
from service.dialogue.search import route
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.dialogue.update.connections import day_of_journey, in_time, related_time
from service.dialogue.update.nearness import resolve_near, sources
from service.dialogue.update.shifts import keeps_day_of_leaving, unanchored
from service.schema import Domain, Field, OpenAt, Role, Shape, Value
from service.schema.calendar import DATE_KEY
from service.schema.details import NOTE
from service.schema.slots import ENDS, TIMES, counterparts, slot


def resolve_anaphora(commands: Commands, state: State, situation: Situation) -> Commands:
    commands = commands.plus(*unanchored(commands, state, situation))
    resolved: list[Command] = []
    for command in commands:
        match command:
            case Refer() if keeps_day_of_leaving(command, commands, situation.town.schema):
                resolved.append(command)  # until it is known which stay is meant
            case Refer(domain):
                says = Commands((*resolved, *commands)).about(domain)
                resolved += _referred(command, says, state, situation)
            case Near():
                resolved += resolve_near(command, commands, state, situation)
            case Book(domain, is_return=True) if (draft := state.draft(domain)) and draft.reverses:
                resolved.append(Book(domain))  # it is turned round already
            case Book(domain, is_return=True):
                # First, so that whatever the message itself gives prevails.
                resolved = [*_way_back(situation.town.schema[domain], state, situation), *resolved, command]
            case Book(domain, is_again=True):
                resolved = [*_as_before(domain, commands.about(domain), state, situation), *resolved, command]
            case Book(domain) if not state.draft(domain):
                says, kind = commands.about(domain), situation.town.schema[domain]
                resolved = [*_as_asked(kind, says, state), *resolved, command]
            case _:
                resolved.append(command)
    for key in commands.domains:
        says = commands.about(key).plus(*Commands(resolved).about(key))
        resolved = [*day_of_journey(situation.town.schema[key], says, state, situation), *resolved]
    kept = (_rest_of_ride(key, commands, Commands(resolved), state, situation) for key in commands.domains)
    return in_time(Commands((*chain(*kept), *resolved)), state, situation)


def _referred(refer: Refer, says: Commands, state: State, situation: Situation) -> list[Command]:
    domain = situation.town.schema[refer.domain]
    field = slot(domain, refer.key)
    if field is None:
        return [Seek(domain.key)]
    if field.role in TIMES and (related := list(related_time(refer, field, says, state, situation))):
        return related
    if refer.is_end and (
        day := next(filter(None, (e.last_day for e in engagements(state, situation))), None)
    ):
        return [setting(domain, field, day)]
    values = _places if field.role in ENDS else _earlier_values
    if (value := next(values(refer, field, says, state, situation), None)) is not None:
        return [setting(domain, field, value)]
    if refer.key in domain.details or domain.shape is not Shape.VENUES:
        return [Seek(domain.key)]  # it will be asked for
    return [Seek(domain.key), Unheld(domain.key, f"the same {field.label}", is_question=False)]


def _venues(command: Refer | Near, state: State, situation: Situation) -> list[Row]:
    domains = (each for each in sources(command, state, situation) if each.shape is Shape.VENUES)
    return [row for domain in domains if (row := situation.row(state.frame(domain.key).focus))]


def _earlier_values(
    refer: Refer, field: Field, _: Commands, state: State, situation: Situation
) -> Iterator[Value]:
    for source in sources(refer, state, situation):
        frame = state.frame(source.key)
        row = situation.row(frame.focus)
        for counterpart in counterparts(field, source):
            is_of_row = counterpart in source.fields.values() and field.role is not Role.DATE
            value = row.value(counterpart) if row and is_of_row else frame.held(source, counterpart)
            if value is not None:
                yield value
    for booking in reversed(situation.standing(state, refer.source)):
        yield from filter(None, [booking.latest.details.get(field.key)])


def _places(refer: Refer, end: Field, says: Commands, state: State, situation: Situation) -> Iterator[Value]:
    """A journey between the two venues under discussion runs from the earlier to the later."""
    domain, frame = situation.town.schema[refer.domain], state.frame(refer.domain)
    taken = {give.value for give in says.of(Give)}
    taken |= {value for key, value in frame.details.items() if key != end.key and not frame.is_booked}
    ends = [each for each in says.of(Refer) if (field := slot(domain, each.key)) and field.role in ENDS]
    if len(ends) > 1 and refer == ends[-1] and refer.source == ends[0].source:
        refer = replace(refer, source=None)  # nobody goes from the hotel to the hotel
    names = [row.name for row in _venues(refer, state, situation) if refer.source or row.name not in taken]
    yield from reversed(names[:2]) if end.role is Role.ORIGIN and len(ends) > 1 else names
    kind = situation.town.schema.get(refer.source or "")
    if kind and kind.shape is Shape.VENUES and kind.key not in state.frames:  # only its booking is left
        yield from filter(None, (each.latest.name for each in reversed(situation.standing(state, kind.key))))
    for source in sources(refer, state, situation) if refer.source else ():
        # A venue that the town lacks, or a train's station: a ride from a train starts where that ends.
        stop = Role.DESTINATION if end.role is Role.ORIGIN and domain.shape is Shape.SERVICE else Role.ORIGIN
        named = source.name if source.shape is Shape.VENUES else source.field_for(stop)
        if named and (name := state.frame(source.key).held(source, named)):
            yield (
                station(named, str(name))
                if source.shape is Shape.TIMETABLE and source is not domain
                else name
            )


def _way_back(domain: Domain, state: State, situation: Situation) -> Iterator[Command]:
    """On the same day or, for a journey to a stay, on the day of leaving."""
    frame = state.frame(domain.key)
    frame = replace(
        frame,
        constraints=frame.constraints | route(domain, frame.constraints, situation.town),
        details=carried_over(domain, state, situation) | frame.details,
    )
    slots = {field.role: field for field in (*domain.fields.values(), *domain.details.values())}
    held = {role: frame.held(domain, field) for role, field in slots.items()}
    for stay in engagements(state, situation) if domain.shape is Shape.TIMETABLE else ():
        if stay.is_firm and stay.last_day and stay.values[Role.DATE] == held.get(Role.DATE):
            held[Role.DATE] = stay.last_day
    for role, source in (ENDS, ENDS[::-1], (Role.DATE, Role.DATE), (Role.PARTY, Role.PARTY)):
        if role in slots and (value := held.get(source)) is not None:
            yield setting(domain, slots[role], value)
    if NOTE.key in frame.details:
        yield Note(frame.details[NOTE.key])


def _rest_of_ride(
    key: str, heard: Commands, resolved: Commands, state: State, situation: Situation
) -> Iterator[Give | Book]:
    """A ride instead of the last, or at the same time, is like it in all that the message leaves unsaid."""
    domain, frame, says = situation.town.schema[key], state.frame(key), heard.about(key)
    if domain.shape is not Shape.SERVICE or not frame.is_booked or state.draft(key):
        return
    given = {each.detail: each.value for each in resolved.about(key).of(Give)}
    times = {each.key for each in domain.details.values() if each.role in TIMES}
    is_same_time = any(
        each.key in times and each.source in (None, key) and given.get(each.key) in frame.details.values()
        for each in says.of(Refer)
    )
    if is_same_time and Book(key) in says:
        yield Book(key, is_again=True)
    if is_same_time or (
        any(book.is_instead for book in says.of(Book)) and not situation.standing(state, key)
    ):
        told = {*given, NOTE.key, *(times if times & given.keys() else ())}
        rest = (each for each in frame.details.items() if each[0] not in told)
        yield from (Give(key, detail, value) for detail, value in rest if value not in given.values())


def _as_asked(domain: Domain, says: Commands, state: State) -> Iterator[Command]:
    """ "Book it", just after hearing that it is open on Tuesday at 12:30, is for then."""
    opened = (act for act in state.said if act.move is Move.OPEN and act.domain == domain.key)
    for when in () if says.searches else (each for act in opened for each in act.wanted.values()):
        values = {Role.DATE: when.date, Role.TIME: when.time} if isinstance(when, OpenAt) else {}
        if isinstance(when, OpenAt) and when.until:
            del values[Role.TIME]  # "lunchtime" is no time to book
        details = ((domain.detail_for(role), value) for role, value in values.items())
        yield from (setting(domain, field, value) for field, value in details if field and value)


def _as_before(key: str, says: Commands, state: State, situation: Situation) -> Iterator[Command]:
    """All of the last booking of its kind, or of the last at the venue that the message names."""
    domain = situation.town.schema[key]
    own = [each.latest for each in situation.own_bookings(state) if each.domain == key]
    named = [each for each in own if domain.name and setting(domain, domain.name, each.name or "") in says]
    for last in (named or own)[-1:]:
        if domain.shape is Shape.VENUES and domain.name and last.name and not says.searches:
            yield setting(domain, domain.name, last.name)
        route = [domain.fields[each] for each in domain.keys(*ENDS, Role.DATE, Role.DEPARTS)]
        for field in (*(route if domain.shape is Shape.TIMETABLE else ()), *domain.details.values()):
            if value := last.details.get(DATE_KEY if field.role is Role.DATE else field.key):
                yield setting(domain, field, value)
        if NOTE.key in last.details:
            yield Note(last.details[NOTE.key])
