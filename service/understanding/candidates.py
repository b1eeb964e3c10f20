"""Which marks could go in a slot, and the value that each would give it."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from service.schema import Kind, Role, Shape, Value
from service.schema.calendar import DAY_MINUTES, clock, minutes
from service.understanding.decisions import AM_PM, BOUNDS, Verdict, bits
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
from service.understanding.slots import Slot, SlotSort
from service.understanding.utterance import Utterance

_IS = bits([Verdict.IS])
_MOVES = bits([Verdict.PLUS, Verdict.MINUS])
_ASKED = bits([Verdict.IS, Verdict.WHETHER])
CHOSEN = _ASKED | bits([Verdict.NOT])
_NAMED = bits([Verdict.IS, Verdict.NOT, Verdict.COMPARED])
_TIMED = bits([Verdict.IS, Verdict.FROM, Verdict.UP_TO])
_DATED = CHOSEN | bits([Verdict.FROM, Verdict.UP_TO])
_MEASURED = CHOSEN | bits(BOUNDS)

_SYMBOLS = {"GBP": "£", "EUR": "€", "JPY": "¥", "INR": "₹"}
_STEPPED = {
    Unit.MINUTES: (Role.TIME, Role.DEPARTS, Role.ARRIVES),
    Unit.DAYS: (Role.DATE, Role.NIGHTS),
    Unit.PEOPLE: (Role.PARTY,),
    Unit.ANY: (Role.PARTY, Role.NIGHTS, Role.ROOMS),
}


class Candidate(NamedTuple):
    mark: Mark
    values: tuple[Value, ...]  # all that the words could be. For `SlotSort.NEAR`, the keys of rows
    decisions: int


def candidates(utterance: Utterance, slot: Slot) -> list[Candidate]:
    if slot.sort is SlotSort.FIELD and (slot.domain.shape is Shape.SERVICE or not slot.field.is_searchable):
        return []
    # Requests may share a detail, as in "both for two", but not a wish.
    is_shared = slot.sort is SlotSort.DETAIL or slot.field.kind in (Kind.DATE, Kind.PLACE, Kind.NAME)
    marks = (mark for mark in utterance.marks if is_shared or utterance.is_own(mark))
    found = [each for mark in marks for each in _candidate(utterance, slot, mark)]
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


def _candidate(utterance: Utterance, slot: Slot, mark: Mark) -> Iterator[Candidate]:
    kind, role, is_field = slot.field.kind, slot.field.role, slot.sort is SlotSort.FIELD
    match mark:
        case Term():
            if values := _meant(utterance, slot, mark):
                yield Candidate(mark, values, (_NAMED if kind is Kind.NAME else CHOSEN) if is_field else _IS)
        case Number(value=value) if kind is Kind.NUMBER:
            yield Candidate(mark, (value,), _MEASURED if is_field else _IS | _MOVES)
        case Money(amount=amount) if kind is Kind.NUMBER and is_field and _is_priced_in(slot, mark.currency):
            yield Candidate(mark, (amount,), _MEASURED)
        case Party(size=size) if role is Role.PARTY:
            yield Candidate(mark, (size,), _MEASURED if is_field else _IS | _MOVES)
        case Step(amount=amount) if role in _STEPPED[mark.unit]:
            yield Candidate(mark, (abs(amount),), _MOVES)
        case Duration(amount=amount) if role in _STEPPED[mark.unit]:
            yield Candidate(mark, (amount,), _MOVES | (_IS if kind is Kind.NUMBER else 0))
        case Duration(amount=amount, unit=Unit.MINUTES) if role is Role.DURATION and kind is Kind.NUMBER:
            yield Candidate(mark, (amount,), _MEASURED)
        case Day() if kind in (Kind.DATE, Kind.HOURS):
            yield Candidate(mark, (mark.date,), _ASKED if kind is Kind.HOURS else _DATED if is_field else _IS)
        case Day() if role is Role.NIGHTS and (nights := _nights(utterance, slot, mark)):
            yield Candidate(mark, (nights,), _IS)
        case Time() if kind in (Kind.TIME, Kind.HOURS):
            uses = _ASKED if kind is Kind.HOURS else _TIMED if is_field else _IS
            yield Candidate(mark, mark.readings, uses | bits(AM_PM) if len(mark.readings) > 1 else uses)
        case Period() if kind in (Kind.TIME, Kind.HOURS) and is_field:
            yield Candidate(mark, mark.low.readings, _ASKED if kind is Kind.HOURS else _IS)
        case Period() if kind is Kind.TIME and (time := _other_half(utterance, slot, mark)):
            yield Candidate(mark, (time,), _IS)
        case Phone(text=text) if role is Role.PHONE and not is_field:
            yield Candidate(mark, (text,), _IS)
        case Email(text=text) if role is Role.EMAIL and not is_field:
            yield Candidate(mark, (text,), _IS)


def _other_half(utterance: Utterance, slot: Slot, period: Period) -> str | None:
    """After 08:00 is read back, "in the evening" means 20:00."""
    held = utterance.context.details.get(slot.domain.key, {}).get(slot.field.key)
    other = clock((minutes(held) + DAY_MINUTES // 2) % DAY_MINUTES) if held and period.is_named else None
    return other if other and period.low.readings[0] <= other <= period.high.readings[0] else None


def _meant(utterance: Utterance, slot: Slot, term: Term) -> tuple[Value, ...]:
    found: list[Value | None]
    if slot.sort is SlotSort.NEAR:
        found = [each.row for each in term.meanings]
    elif slot.sort is SlotSort.FIELD:
        own = (slot.domain.key, slot.field.key)
        found = [each.value for each in term.meanings if (each.domain, each.field) == own]
        if not found and slot.field.role is Role.AREA:  # a part of town with none of this domain is still one
            found = [each.value for each in term.meanings if utterance.role(each) is Role.AREA]
    elif slot.field.role is Role.STAFF:
        found = [each.value for each in term.meanings if each.domain == slot.field.key and each.row]
    elif slot.field.kind is Kind.PLACE:
        found = [each.value for each in term.meanings if utterance.kind(each) in (Kind.NAME, Kind.PLACE)]
    else:
        return ()
    return tuple(dict.fromkeys(each for each in found if each is not None))


def _is_priced_in(slot: Slot, currency: str) -> bool:
    """No amount is converted, so one in another currency cannot be searched by."""
    stated = {symbol for symbol in ("$", *_SYMBOLS.values()) if symbol in slot.field.unit}
    return _SYMBOLS.get(currency, "$") in stated if stated else slot.field.role in (Role.PRICE, Role.OTHER)


def _nights(utterance: Utterance, slot: Slot, day: Day) -> int | None:
    """Of a span of days, or until a day from the one before it in the message or the one given earlier."""
    if day.nights is not None:
        return day.nights
    arrival = slot.domain.detail_for(Role.DATE)
    given = utterance.context.details.get(slot.domain.key, {}).get(arrival.key) if arrival else None
    earlier = [mark.date for mark in utterance.marks if isinstance(mark, Day) and mark.end <= day.start]
    start = earlier[-1] if earlier else given
    if not start or not start[0].isdigit():  # a session of format 1 may hold a bare weekday
        return None
    nights = (date.fromisoformat(day.date) - date.fromisoformat(start)).days
    return (nights - 1) % 7 + 1 if day.is_weekday else nights if nights > 0 else None
