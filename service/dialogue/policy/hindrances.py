"""What the row itself says of a booking: when it is, that it cannot be made, or what to know first."""

from collections.abc import Iterator

from service.booking.record import Request
from service.database import Row
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.policy.domain_turn import DomainTurn
from service.schema import OpenAt, Role
from service.schema.calendar import DATE_KEY
from service.schema.details import TIME
from service.schema.slots import visit


def hindrance(row: Row | None, request: Request, turn: DomainTurn) -> Plan | None:
    """What is said in place of going on with a booking."""
    if row is None:
        return None
    if not row.is_bookable and not request.reference:
        phones = tuple(key for key in turn.domain.keys(Role.PHONE) if key in row.facts)
        contact = [turn.act(Move.INFORM, row, fields=phones)] if phones else []
        return Plan.telling(turn.act(Move.NOT_BOOKABLE, row), *contact)
    if not (field := turn.domain.dates) or field.key not in row.facts:
        return None
    day, time, now = request.details.get(DATE_KEY), request.details.get(TIME.key), turn.situation.now
    which_day = turn.act(Move.ASK_FIELD, fields=(field.key,))
    if day is None:
        return Plan.asking(turn.act(Move.INFORM, row, fields=(field.key,)), which_day)
    if f"{day} {time or '24:00'}" < f"{now:%Y-%m-%d %H:%M}":
        reason = turn.act(Move.PAST, texts=(day, time) if time and day == f"{now:%Y-%m-%d}" else (day,))
    elif (hours := turn.domain.hours) and turn.situation.town.is_open(row, OpenAt(day)) is False:
        reason = turn.act(Move.CLOSED, row, fields=(hours.key,), wanted={hours.key: OpenAt(day)})
    else:
        return None
    return Plan.asking(reason, which_day) if day < str(row.facts[field.key][-1]) else Plan.telling(reason)


def caveats(row: Row | None, request: Request, turn: DomainTurn) -> Iterator[Act]:
    """A read-back gives these too: a journey's caveat, and hours that may or may not fit the booking."""
    domain, when = turn.domain, visit(turn.domain, request.details)
    doubtful = domain.keys(Role.CAVEAT)
    if row and domain.hours and when and turn.situation.town.is_open(row, when) is None:
        doubtful.append(domain.hours.key)
    if row and (fields := tuple(key for key in doubtful if key in row.facts)):
        yield turn.act(Move.INFORM, row, fields=fields)
