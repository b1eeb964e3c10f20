"""What the row itself says of a booking: when it is, that it cannot be made, or what to know first."""

from collections.abc import Iterator

from service.booking.record import Request
from service.database import Row
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.outing import MOST_IN_ONE, by_role, party_of
from service.dialogue.policy.domain_turn import DomainTurn
from service.schema import OpenAt, Role, Shape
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
    counts = by_role(domain, request.details)
    is_said = request.reference or any(each.domain == domain.key for each in turn.update.before.pending)
    if domain.shape is Shape.SERVICE and not is_said:
        yield from crowding(str(party_of(turn.update.state, turn.situation)), domain.noun)
    elif counts.get(Role.ROOMS) == "1":
        yield from crowding(counts.get(Role.PARTY, ""), domain.booked)


def crowding(party: str, noun: str) -> list[Act]:
    """No file says how many a room or a car holds, so the agent admits that a large party may not fit."""
    is_large = party.isdecimal() and float(party) > MOST_IN_ONE
    return [Act(Move.CANNOT_CHECK, texts=(f"a large party in one {noun}",))] if is_large else []
