"""What in a turn its owner should see: where the agent failed, or may have."""

import time
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from service.agent.turn import Reply
from service.dialogue.acts import Move
from service.reasons import Reason
from service.schema import AllOf, Between, Constraint, NoneOf, OneOf, OpenAt
from service.store.records import Exchange, Incident, SessionKey

KEPT_CHARACTERS = 300  # of each text, so that a review of thousands stays small
_MAX_WISHES = 4


def incidents_of(reply: Reply, session: SessionKey, exchange: Exchange) -> tuple[Incident, ...]:
    faults = dict.fromkeys(_faults(reply, exchange.user))
    return tuple(_incident(session, exchange, number, *fault) for number, fault in enumerate(faults, start=1))


def thumbs_down(session: SessionKey, exchange: Exchange) -> Incident:
    return _incident(session, exchange, 0, Reason.THUMBS_DOWN, exchange.user, None)


def _faults(reply: Reply, message: str) -> Iterator[tuple[Reason, str, str | None]]:
    """Each with its subject and its domain."""
    if not reply.understood:
        yield Reason.NOT_UNDERSTOOD, message, None
    for wish in reply.ignored[:_MAX_WISHES]:
        yield Reason.IGNORED, wish, None
    for act in reply.acts:
        if act.move is Move.NO_MATCH:
            yield Reason.NO_MATCH, _search(act.wanted), act.domain
        elif act.move is Move.BEYOND_TIMETABLE:
            yield Reason.NO_MATCH, "a date beyond the timetable", act.domain
    if reply.handover:
        yield Reason.HANDOVER, message, None


def _incident(
    session: SessionKey, exchange: Exchange, number: int, reason: Reason, subject: str, domain: str | None
) -> Incident:
    kept = replace(exchange, user=exchange.user[:KEPT_CHARACTERS], text=exchange.text[:KEPT_CHARACTERS])
    return Incident(reason, subject[:KEPT_CHARACTERS], domain, session.path, kept, number, time.time())


def _search(wanted: Mapping[str, Constraint]) -> str:
    """By the fields' keys, which are what `town.toml` knows them by."""
    return ", ".join(f"{key}: {_condition(wanted[key])}" for key in sorted(wanted))


def _condition(constraint: Constraint) -> str:
    match constraint:
        case OneOf(values):
            return " or ".join(sorted(map(_value, values)))
        case AllOf(values):
            return " and ".join(sorted(map(_value, values)))
        case NoneOf(values):
            return "not " + " or ".join(sorted(map(_value, values)))
        case Between(low, high):
            ends = (("from", low), ("up to", high))
            return " ".join(f"{word} {_value(end)}" for word, end in ends if end is not None)
        case OpenAt(date, clock):
            return f"open {date} {clock or ''}".rstrip()
    return "any"


def _value(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"
