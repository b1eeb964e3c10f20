"""Which marks could go in a slot, and the value that each would give it."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from service.schema import Kind, Role, Shape, Value
from service.understanding.decisions import BOUNDS, HALVES, Verdict, bits
from service.understanding.marks import (
    Day,
    Duration,
    Email,
    Mark,
    Money,
    Number,
    Party,
    Period,
    Phone,
    Step,
    Term,
    Time,
    Unit,
)
from service.understanding.scene import Scene
from service.understanding.slots import Part, Slot

_IS = bits([Verdict.IS])
_MOVES = bits([Verdict.PLUS, Verdict.MINUS])
_ASKED = bits([Verdict.IS, Verdict.WHETHER])
CHOSEN = _ASKED | bits([Verdict.NOT])
_NAMED = bits([Verdict.IS, Verdict.NOT, Verdict.COMPARED])
_TIMED = bits([Verdict.IS, Verdict.FROM, Verdict.UP_TO])
_MEASURED = CHOSEN | bits(BOUNDS)

_UNITS = re.compile(
    r" (?:single |double |twin |hotel )?(?:rooms|tables)\b", re.IGNORECASE
)  # each may be for several people
_SYMBOLS = {"GBP": "£", "EUR": "€", "JPY": "¥", "INR": "₹"}
_STEPPED = {
    Unit.MINUTES: (Role.TIME, Role.DEPARTS, Role.ARRIVES),
    Unit.DAYS: (Role.DATE, Role.NIGHTS),
    Unit.PEOPLE: (Role.PARTY,),
    Unit.ANY: (Role.PARTY, Role.NIGHTS),
}


class Candidate(NamedTuple):
    mark: Mark
    values: tuple[Value, ...]  # all that the words could be. For `Part.NEAR`, the keys of rows
    decisions: int


def candidates(scene: Scene, slot: Slot) -> list[Candidate]:
    if slot.part is Part.FIELD and (slot.domain.shape is Shape.SERVICE or not slot.field.is_searchable):
        return []
    found = [each for mark in scene.marks for each in _candidate(scene, slot, mark)]
    # The "two" of "two adults and a child" is spoken for.
    wholes: list[Mark] = [c.mark for c in found if isinstance(c.mark, Party | Step | Duration | Money)]
    if any(isinstance(each.mark, Period) and each.mark.is_named for each in found):  # "nine in the morning"
        wholes += [each.mark for each in found if isinstance(each.mark, Time)]
    return [each for each in found if not any(_is_part_of(each.mark, whole) for whole in wholes)]


def _is_part_of(mark: Mark, whole: Mark) -> bool:
    if not whole.start <= mark.start <= mark.end <= whole.end:
        return False
    is_lesser = isinstance(mark, Number) or (isinstance(whole, Step) and not isinstance(mark, Step))
    return is_lesser or mark.end - mark.start < whole.end - whole.start


def _candidate(scene: Scene, slot: Slot, mark: Mark) -> Iterator[Candidate]:
    kind, role, is_field = slot.field.kind, slot.field.role, slot.part is Part.FIELD
    match mark:
        case Term():
            if values := _meant(scene, slot, mark):
                yield Candidate(mark, values, _NAMED if kind is Kind.NAME else CHOSEN if is_field else _IS)
        case Number(value=value) if role is Role.PARTY and value > 1 and _UNITS.match(scene.text, mark.end):
            pass
        case Number(value=value) if kind is Kind.NUMBER:
            yield Candidate(mark, (value,), _MEASURED if is_field else _IS | _MOVES)
        case Money(amount=amount) if kind is Kind.NUMBER and is_field and _is_priced_in(slot, mark.currency):
            yield Candidate(mark, (amount,), _MEASURED)
        case Party(size=size) if role is Role.PARTY:
            yield Candidate(mark, (size,), _MEASURED if is_field else _IS | _MOVES)
        case Step() if role is Role.NIGHTS and scene.words((mark.start, mark.end)).lower().startswith("the "):
            pass  # "the night before" is a date
        case Step(amount=amount) if role in _STEPPED[mark.unit]:
            yield Candidate(mark, (abs(amount),), _MOVES)
        case Duration(amount=amount) if role in _STEPPED[mark.unit]:
            yield Candidate(mark, (amount,), _MOVES | (_IS if kind is Kind.NUMBER else 0))
        case Duration(amount=amount, unit=Unit.MINUTES) if role is Role.DURATION and kind is Kind.NUMBER:
            yield Candidate(mark, (amount,), _MEASURED)
        case Day() if kind in (Kind.DATE, Kind.HOURS):
            yield Candidate(mark, (mark.date,), _ASKED if kind is Kind.HOURS else CHOSEN if is_field else _IS)
        case Day() if role is Role.NIGHTS and (nights := _nights(scene, slot, mark)):
            yield Candidate(mark, (nights,), _IS)
        case Time() if kind in (Kind.TIME, Kind.HOURS):
            uses = _ASKED if kind is Kind.HOURS else _TIMED if is_field else _IS
            yield Candidate(mark, mark.readings, uses | bits(HALVES) if len(mark.readings) > 1 else uses)
        case Period() if kind in (Kind.TIME, Kind.HOURS) and is_field:
            yield Candidate(mark, mark.low.readings, _ASKED if kind is Kind.HOURS else _IS)
        case Phone(text=text) if role is Role.PHONE and not is_field:
            yield Candidate(mark, (text,), _IS)
        case Email(text=text) if role is Role.EMAIL and not is_field:
            yield Candidate(mark, (text,), _IS)


def _meant(scene: Scene, slot: Slot, term: Term) -> tuple[Value, ...]:
    found: list[Value | None]
    if slot.part is Part.NEAR:
        found = [each.row for each in term.meanings]
    elif slot.part is Part.FIELD:
        own = (slot.domain.key, slot.field.key)
        found = [each.value for each in term.meanings if (each.domain, each.field) == own]
        if not found and slot.field.role is Role.AREA:  # a part of town with none of this domain is still one
            found = [each.value for each in term.meanings if scene.role(each) is Role.AREA]
    elif slot.field.kind is Kind.PLACE:
        found = [each.value for each in term.meanings if scene.kind(each) in (Kind.NAME, Kind.PLACE)]
    else:
        return ()
    return tuple(dict.fromkeys(each for each in found if each is not None))


def _is_priced_in(slot: Slot, currency: str) -> bool:
    """No amount is converted, so one in another currency cannot be searched by."""
    stated = {symbol for symbol in ("$", *_SYMBOLS.values()) if symbol in slot.field.unit}
    return _SYMBOLS.get(currency, "$") in stated if stated else slot.field.role in (Role.PRICE, Role.OTHER)


def _nights(scene: Scene, slot: Slot, day: Day) -> int | None:
    """Of a span of days, or until a day from the one before it in the message or the one given earlier."""
    if day.nights is not None:
        return day.nights
    arrival = slot.domain.detail_for(Role.DATE)
    given = scene.context.details.get(slot.domain.key, {}).get(arrival.key) if arrival else None
    earlier = [mark.date for mark in scene.marks if isinstance(mark, Day) and mark.end <= day.start]
    start = earlier[-1] if earlier else given
    if not start or not start[0].isdigit():  # a session of format 1 may hold a bare weekday
        return None
    nights = (date.fromisoformat(day.date) - date.fromisoformat(start)).days
    return (nights - 1) % 7 + 1 if day.is_weekday else nights if nights > 0 else None
