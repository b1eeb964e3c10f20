"""Messages that the user might send next, for buttons."""

from collections.abc import Iterator
from itertools import islice

from service.database import Row, Town
from service.dialogue.acts import Act, Move
from service.dialogue.search import look_up
from service.dialogue.situation import Situation
from service.dialogue.state import Frame, State
from service.schema import Domain, Kind, Role, Shape
from service.schema.details import TIME
from service.schema.slots import slot
from service.wording import spoken
from service.wording.english import article, is_plural

MAX_SUGGESTIONS = 4

_FOR_DETAILS = {
    Role.DATE: ("Today", "Tomorrow"),
    Role.PARTY: ("1 person", "2 people", "4 people"),
    Role.NIGHTS: ("1 night", "2 nights", "3 nights"),
    Role.ROOMS: ("2 rooms", "3 rooms", "4 rooms"),
}
_ORDINALS = ("first", "second", "third")
_SAMPLED_ROWS = 30


def suggest(state: State, situation: Situation) -> tuple[str, ...]:
    question = state.question
    domain = situation.town.schema.get((question.domain if question else None) or state.domain or "")
    if any(act.move in (Move.EMERGENCY, Move.FAREWELL) for act in state.said):
        return ()
    ideas = (
        _answers(question, domain, state, situation) if question else _next_steps(domain, state, situation)
    )
    return tuple(islice(dict.fromkeys(ideas), MAX_SUGGESTIONS))


def _answers(question: Act, domain: Domain | None, state: State, situation: Situation) -> Iterator[str]:
    town = situation.town
    match question.move, domain:
        case Move.ASK_CONSENT, _:
            yield from ("Yes", "No")
        case Move.ASK_WHICH, _:
            stated = sum(act.move is Move.STATUS for act in state.said)
            yield from (f"The {ordinal} one" for ordinal in _ORDINALS[:stated])
            yield "Never mind"
        case Move.ASK_MEANT, _ if not question.fields:
            yield from (_seeking(town.schema[key]) for key in question.texts if key in town.schema)
        case Move.ASK_MEANT, Domain():
            yield from (_said(town, domain, question.fields[0], value) for value in question.texts)
        case Move.ASK_PICK, _:
            yield from (f"Number {place + 1}" for place in range(len(state.listed)))
            yield "Show me more"
        case Move.ASK_DETAIL, Domain() if free := [
            act for act in state.said if act.move is Move.FREE_TIMES and act.texts
        ]:
            times = [each[TIME.key] for each in free[0].alternatives]
            yield from (
                _said(town, domain, TIME.key, time) for time in times[:: -(-len(times) // MAX_SUGGESTIONS)]
            )
        case Move.ASK_ALTERNATIVE, Domain():
            for alternative in question.alternatives:
                yield ", ".join(_said(town, domain, key, value) for key, value in alternative.items())
            yield "Never mind"
        case Move.ASK_DETAIL, Domain():
            yield from _FOR_DETAILS.get(domain.details[question.details[0]].role, ())
            yield "Never mind"
        case Move.ASK_FIELD | Move.ASK_RELAX, Domain() if question.fields:
            yield from _values(question, domain, state, situation)
        case Move.ASK_CONTACT, _:
            yield "No, thank you"
        case Move.ASK_CHANGE, _:
            yield "Never mind"
        case _:
            yield from _next_steps(None if question.move is Move.ASK_NEED else domain, state, situation)


def _values(question: Act, domain: Domain, state: State, situation: Situation) -> Iterator[str]:
    """Only those that would find something."""
    field, frame = domain.fields[question.fields[0]], state.frame(domain.key)
    others = {key: each for key, each in frame.constraints.items() if key != field.key}
    if field.kind is Kind.CHOICE:
        rows = look_up(domain, Frame(others), situation).matches[:_SAMPLED_ROWS]
        values = dict.fromkeys(value for row in rows for value in row.facts.get(field.key, ()))
        yield from (_said(situation.town, domain, field.key, str(value)) for value in islice(values, 3))
    if domain.shape is Shape.TIMETABLE and field.kind is not Kind.TIME:
        yield from _FOR_DETAILS.get(field.role, ())
    elif field.kind in (Kind.CHOICE, Kind.NUMBER, Kind.TIME):
        yield f"Any {field.label} is fine"


def _next_steps(domain: Domain | None, state: State, situation: Situation) -> Iterator[str]:
    if business := situation.town.business:
        yield from _of_business(business, state, situation)
        return
    frame = state.frame(domain.key) if domain else None
    row = situation.row(frame.focus) if frame else None
    if domain and frame and row:
        is_booked = any(booking.row == row.key for booking in situation.standing(state))
        if domain.details and not is_booked:
            yield "Book it"
        told = {key for act in state.said for key in act.fields}
        contact = (domain.field_for(role) for role in (Role.ADDRESS, Role.PHONE))
        untold = (field for field in contact if field and field.key in row.facts and field.key not in told)
        yield from (f"What is the {field.label}?" for field in islice(untold, 1))
        if not is_booked:
            yield "Show me another one"
    if situation.standing(state):
        yield "Show my bookings"
    yield from (_seeking(other) for other in situation.town.schema.values() if other is not domain)


def _of_business(business: Row, state: State, situation: Situation) -> Iterator[str]:
    schema = situation.town.schema
    yield from (f"Book {article(each.booked)} {each.booked}" for each in schema.values() if each.details)
    if situation.standing(state):
        yield "Show my bookings"
    domain, told = schema[business.domain], {key for act in state.said for key in act.fields}
    for field in (domain.hours, domain.field_for(Role.ADDRESS), domain.field_for(Role.PHONE)):
        if field and field.key in business.facts and field.key not in told:
            yield f"What {'are' if is_plural(field.label) else 'is'} your {field.label}?"


def _seeking(domain: Domain) -> str:
    return f"I need a {domain.noun}" if domain.shape is Shape.SERVICE else f"Find {domain.plural}"


def _said(town: Town, domain: Domain, key: str, value: str) -> str:
    field = slot(domain, key)
    words = spoken(town, domain.key, field, value) if field else value
    return words[:1].upper() + words[1:]
