"""How a domain's frame takes in the commands that search."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from service.database import Row
from service.dialogue.acts import Move
from service.dialogue.heard import Commands
from service.dialogue.search import look_up
from service.dialogue.situation import Situation
from service.dialogue.slots import TIMES
from service.dialogue.state import Frame, State
from service.schema import Between, Constraint, Domain, Field, Kind, NoneOf, OneOf, Order, Role, Shape
from service.schema.calendar import clock, minutes
from service.schema.constraints import exactly
from service.understanding.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Compare,
    Constrain,
    Near,
    Pick,
    Seek,
    Sort,
    WrongWeekday,
)


def update_frame(domain: Domain, says: Commands, state: State, situation: Situation) -> Frame:
    before = state.frame(domain.key)
    frame = _let_go(domain, before, says, state)
    told = {each.field for each in says.of(Constrain)}
    for constrain in says.of(Constrain):
        frame = _constrained(domain, frame, constrain)
    if says.has(WrongWeekday) and (day := domain.field_for(Role.DATE)):
        frame = _without(frame, day.key)
    frame = _reconciled(domain, frame, told, situation)
    for sort in () if says.has(Compare) else says.of(Sort):
        frame = _sorted(domain, frame, sort, _yardsticks(before, state, domain, situation), situation)
    for near in says.of(Near):
        frame = frame if near.is_question else replace(frame, order=Order(near=near.row), focus=None)
    for pick in says.of(Pick):
        if row := situation.row(pick.row):
            frame = chosen(domain, frame, row, situation)
    asked = [ask.field for ask in says.of(Ask) if ask.field]
    frame = replace(frame, questions=tuple(dict.fromkeys((*frame.questions, *asked))))
    return _refocused(domain, frame, before, says, situation)


def chosen(domain: Domain, frame: Frame, row: Row, situation: Situation) -> Frame:
    """The user's choice of a row outranks what they searched by."""
    constraints = {
        key: constraint
        for key, constraint in frame.constraints.items()
        if row in look_up(domain, Frame({key: constraint}), situation).matches
    }
    if domain.shape is Shape.VENUES and domain.name:
        constraints[domain.name.key] = exactly(row.name)
    return replace(frame, constraints=constraints, focus=row.key)


def _let_go(domain: Domain, frame: Frame, says: Commands, state: State) -> Frame:
    """Asking for others gives up the named row and, after no match, what was in the way."""
    ways = {browse.how for browse in says.of(Browse)}
    if frame.is_booked and says.has(Seek) and not says.without(Seek) and not state.draft(domain.key):
        return replace(frame, constraints={}, order=None, focus=None)
    question = state.question
    if ways and not says.has(Constrain) and question and question.move is Move.ASK_RELAX:
        frame = _without(frame, *question.fields[:1]) if question.domain == domain.key else frame
    reorders = says.has(Sort) or any(not near.is_question for near in says.of(Near))
    is_named = domain.name and isinstance(frame.constraints.get(domain.name.key), OneOf)
    is_among_namesakes = frame.focus is None and ways <= {Browsing.MORE, Browsing.RECOMMEND}
    wants_others = reorders or ways - {Browsing.RECOMMEND}
    if domain.name and is_named and wants_others and not is_among_namesakes and not says.has(Compare):
        return _without(frame, domain.name.key)
    return frame


def _constrained(domain: Domain, frame: Frame, constrain: Constrain) -> Frame:
    field = domain.fields.get(constrain.field)
    if field is None or not field.is_searchable:
        return frame
    merged = _merged(field, frame.constraints.get(field.key), constrain.constraint)
    is_reordered = frame.order and (frame.order.field == field.key or field.role in TIMES)
    order = None if is_reordered else frame.order
    return replace(frame, constraints=frame.constraints | {field.key: merged}, order=order)


def _merged(field: Field, old: Constraint | None, new: Constraint) -> Constraint:
    """Exclusions add up, and a bound joins the opposite one. Anything else replaces what was there."""
    match old, new:
        case NoneOf(earlier), NoneOf(values):
            return NoneOf(tuple(dict.fromkeys((*earlier, *values)))[-20:])
        case OneOf(wanted), NoneOf(values) if field.kind is not Kind.NAME and set(wanted) - set(values):
            return OneOf(tuple(value for value in wanted if value not in values))
        case (Between(low, _), Between(None, high)) | (Between(_, high), Between(low, None)):
            ends: tuple[Any, Any] = (low, high)
            if type(low) is type(high) and low is not None and ends[0] < ends[1]:
                return Between(low, high)
    return new


def _reconciled(domain: Domain, frame: Frame, told: set[str], situation: Situation) -> Frame:
    """Where a name and the other constraints cannot both hold, the older gives way."""
    name = frame.constraints.get(domain.name.key) if domain.name else None
    if (
        not domain.name
        or not isinstance(name, OneOf)
        or not told
        or look_up(domain, frame, situation).matches
    ):
        return frame
    if domain.name.key not in told:
        return _without(frame, domain.name.key)
    named = Frame({domain.name.key: name})
    if not look_up(domain, named, situation).matches:
        return frame
    unmet = [
        key
        for key, constraint in frame.constraints.items()
        if key not in told
        and not look_up(domain, Frame({key: constraint} | named.constraints), situation).matches
    ]
    return _without(frame, *unmet)


def _yardsticks(frame: Frame, state: State, domain: Domain, situation: Situation) -> list[Row]:
    """What "a cheaper one" is cheaper than."""
    keys = [frame.focus] if frame.focus else state.listed
    return [row for key in keys if (row := situation.row(key)) and row.domain == domain.key]


def _sorted(domain: Domain, frame: Frame, sort: Sort, rows: Sequence[Row], situation: Situation) -> Frame:
    field = domain.fields[sort.field]
    values = [value for row in rows if (value := row.value(field)) is not None]
    if not sort.is_relative or not values:
        is_descending = sort.is_descending and not (sort.is_relative and field.kind is Kind.TIME)
        return replace(frame, order=Order(field.key, is_descending), focus=None)
    beyond = _beyond(domain, field, values, sort.is_descending, situation)
    further = replace(frame, constraints=frame.constraints | {field.key: beyond}, order=None, focus=None)
    return further if look_up(domain, further, situation).matches else frame


def _beyond(
    domain: Domain, field: Field, values: list[Any], is_higher: bool, situation: Situation
) -> Constraint:
    if field.ranks:
        places = [field.ranks.index(value) for value in values if value in field.ranks]
        return OneOf(
            field.ranks[max(places, default=0) + 1 :] if is_higher else field.ranks[: min(places, default=0)]
        )
    if field.kind is Kind.TIME:
        time = clock(minutes(max(values)) + 1 if is_higher else max(minutes(min(values)) - 1, 0))
        return Between(low=time) if is_higher else Between(high=time)
    known: Sequence[Any] = situation.town.values(domain.key, field.key)
    if is_higher:
        return Between(low=min((value for value in known if value > max(values)), default=max(values) + 1))
    return Between(high=max((value for value in known if value < min(values)), default=min(values) - 1))


def _refocused(domain: Domain, frame: Frame, before: Frame, says: Commands, situation: Situation) -> Frame:
    """A venue stays in focus while it matches. A new search for a journey may find a better one."""
    search = look_up(domain, frame, situation)
    is_new_journey = domain.shape is Shape.TIMETABLE and frame.constraints != before.constraints
    focus = (
        None
        if is_new_journey and not says.has(Pick) and not _is_booking_it(says, search.focus)
        else search.focus
    )
    if focus is None and search.is_by_name and len(search.matches) == 1:
        focus = search.matches[0]
    return replace(frame, focus=focus.key if focus else None)


def _is_booking_it(says: Commands, focus: Row | None) -> bool:
    return focus is not None and says.has(Book) and not says.has(Sort)


def _without(frame: Frame, *fields: str) -> Frame:
    return replace(
        frame, constraints={key: each for key, each in frame.constraints.items() if key not in fields}
    )
