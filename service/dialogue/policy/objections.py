"""Why a booking's details cannot be accepted as they are."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from service.booking.clock import exists, time_of
from service.booking.personal import is_email_address
from service.booking.record import Request
from service.dialogue.acts import Act, Move
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.times import LATEST_TIME, has_passed
from service.schema import Field, Kind, OpenAt, Role
from service.schema.calendar import DATE_KEY
from service.schema.slots import TIMES

MAX_TEXT_CHARACTERS = 254  # the longest email address


class Objection(NamedTuple):
    act: Act
    detail: str  # to be asked for again


def objection_to(request: Request, keys: Collection[str], turn: DomainTurn) -> Objection | None:
    """Only `keys` are held against it: a change answers for what it alters."""
    domain, latest = turn.domain, turn.given
    given = {field.role: field for field in domain.details.values() if field.key in request.details}
    for field in domain.details.values():
        if field.key in keys and not _is_possible(field, request.details[field.key]):
            return Objection(Act(Move.OUT_OF_RANGE, domain.key, details=(field.key,)), field.key)
    origin, destination = given.get(Role.ORIGIN), given.get(Role.DESTINATION)
    if origin and destination and request.details[origin.key] == request.details[destination.key]:
        older = origin if destination.key in latest and origin.key not in latest else destination
        return Objection(Act(Move.SAME_PLACE, domain.key), older.key)
    time = next((given[role] for role in TIMES if role in given), None)
    if Role.DATE in given and (DATE_KEY in keys or (time and time.key in keys)):
        return next(_untimely(request, time, turn), None)
    return None


def _is_possible(field: Field, value: str) -> bool:
    if field.kind is Kind.NUMBER:
        return value.isdecimal() and len(value) < 10 and 1 <= int(value) <= (field.limit or int(value))
    if field.role is Role.EMAIL:
        return is_email_address(value)
    return value <= LATEST_TIME if field.kind is Kind.TIME else 0 < len(value) <= MAX_TEXT_CHARACTERS


def _untimely(request: Request, field: Field | None, turn: DomainTurn) -> Iterator[Objection]:
    domain, situation = turn.domain, turn.situation
    day, today = request.details[DATE_KEY], turn.earliest.date().isoformat()
    time = request.details[field.key] if field else None
    if day < today:
        yield Objection(Act(Move.PAST, domain.key, texts=(day,)), DATE_KEY)
    if field and time:
        local = time_of(request.details, field.key, situation.town.timezone)
        if not exists(local, situation.town.timezone):
            yield Objection(Act(Move.NO_SUCH_TIME, domain.key, texts=(day, time)), field.key)
        if has_passed(local, turn):
            yield Objection(Act(Move.PAST, domain.key, texts=(day, time)), field.key)

    row = situation.row(request.row)
    if row is None or domain.hours is None or domain.detail_for(Role.NIGHTS):
        return
    if situation.town.is_open(row, OpenAt(day, time)):
        return  # after midnight, a venue may be open on a day when it does not open
    hours = domain.hours.key
    for when, detail in (OpenAt(day), DATE_KEY), *([(OpenAt(day, time), field.key)] if field else []):
        if situation.town.is_open(row, when) is False:
            yield Objection(Act(Move.CLOSED, domain.key, (row.key,), (hours,), wanted={hours: when}), detail)
