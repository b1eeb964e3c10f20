"""Judges the parts of an outcome that are about searches and rows."""

from collections.abc import Iterable
from math import isclose
from typing import Any

from service.database import Row
from service.dialogue.acts import Act, Move
from service.dialogue.search import look_up
from service.dialogue.state import Frame
from service.errors import ConciergeError
from service.schema import Anything, Between, Constraint, Domain, Field, Kind, NoneOf, OneOf, Role, Shape
from service.schema.slots import plain_value
from training.evaluation.blind.clauses import Clause, field_named
from training.evaluation.blind.turn import ADMISSIONS, Turn

_OFFERING = (Move.OFFER, Move.INFORM, Move.LIST)
_STATING = (*_OFFERING, Move.SHARED, Move.UNKNOWN, Move.OPEN, Move.CLOSED)
_PENNY = 0.011  # "under 20" may be held as 19.99


def search(part: Clause, turn: Turn) -> bool:
    domain, frame = part.subject, turn.after.frame(part.subject.key)
    held = {key: each for key, each in wishes_of(frame).items() if not _is_implied(part, key, each, turn)}
    is_raised = domain.key in turn.outcome.update.commands.domains
    return (
        (is_raised or wishes_of(frame) != wishes_of(turn.before.frame(domain.key)))
        and held.keys() == part.wishes.keys()
        and all(is_same_wish(domain, key, wish, held[key], turn) for key, wish in part.wishes.items())
        and part.details.items() <= frame.details.items()
    )


def best(part: Clause, turn: Turn) -> bool:
    """The furthest of all that match, or of those listed; or one further than those last spoken of."""
    domain, (key, end) = part.subject, part.words
    field = field_named(domain, key)
    if field is None or end not in ("low", "high"):
        raise ConciergeError(f"`best` takes a field of {domain.key}, then `low` or `high`")

    def ranks(rows: Iterable[Row | None]) -> list[Any]:
        found = (_rank(field, row, end, turn) for row in rows if row and row.domain == domain.key)
        return [rank for rank in found if rank is not None]

    booked = (turn.situation.row(each.row) for each in (*turn.read_back, *turn.carried_out))
    chosen = ranks([*turn.rows(*_OFFERING), *booked, *_in_focus(domain, turn)])[:1]
    earlier = ranks(map(turn.situation.row, _last_rows(domain, turn)))
    furthest = min if end == "low" else max
    if not chosen:
        return False
    if earlier and furthest(chosen + earlier) == chosen[0] and (len(earlier) > 1 or chosen != earlier):
        return True
    matches = ranks(_matches(domain, field, bool(earlier), turn))
    return bool(matches) and chosen == [furthest(matches)]


def about(part: Clause, turn: Turn) -> bool:
    """To be one of a list is enough only where the list answers a question or is of the venues named.

    A comparison is about its winner.
    """
    (row,), acts = part.rows, turn.outcome.reply.acts
    listed, named = turn.rows(Move.LIST), {each for other in turn.parts("about") for each in other.rows}
    if winners := turn.rows(Move.BEST):
        return list(winners) == [row]
    if row in listed:
        return bool(turn.parts("tells")) or named >= set(listed)
    spoken_of = {key for act in acts for key in (*act.rows, *([act.request.row] if act.request else ()))}
    return row.key in spoken_of if spoken_of else row in _in_focus(part.subject, turn)


def tells(part: Clause, turn: Turn) -> bool:
    (key,), schema = part.words, turn.situation.town.schema
    if not any(field_named(domain, key) or key in domain.details for domain in schema.values()):
        raise ConciergeError(f"no domain has `{key}`")
    acts = [act for act in turn.outcome.reply.acts if _is_of_the_row_meant(act, turn)]
    return any(_states(act, schema[act.domain], key, turn) for act in acts if act.domain)


def other(_: Clause, turn: Turn) -> bool:
    """Or it says that there is none, and there is none."""
    for domain in (turn.situation.town.schema[act.domain or ""] for act in turn.acts(Move.NO_MORE)):
        frame = _unnamed(domain, turn.after.frame(domain.key))
        return all(row.key in frame.offered for row in look_up(domain, frame, turn.situation).matches)
    schema = turn.situation.town.schema
    return any(row.key not in _last_rows(schema[row.domain], turn) for row in turn.rows(*_OFFERING))


def wishes_of(frame: Frame) -> dict[str, Constraint]:
    return {key: each for key, each in frame.constraints.items() if not isinstance(each, Anything)}


def is_same_wish(domain: Domain, key: str, wish: Constraint, held: Constraint | None, turn: Turn) -> bool:
    """Two ways to put one wish, as "cheap or moderate" and "not expensive", find the same rows."""
    field = domain.fields[key]
    if held is None or wish == held:
        return held is not None
    if field.kind is Kind.TIME:
        return isinstance(wish, OneOf) and plain_value(field, held) == wish.values[0]
    match wish, held:
        case (OneOf(wanted), OneOf(got)) | (NoneOf(wanted), NoneOf(got)):
            return {str(each).lower() for each in wanted} == {str(each).lower() for each in got}
        case Between(), Between() if _is_near(wish.low, held.low) and _is_near(wish.high, held.high):
            return True
    if field.kind not in (Kind.CHOICE, Kind.NUMBER, Kind.FLAG):
        return False
    meant, found = (set(turn.situation.town.find(domain.key, {key: each})) for each in (wish, held))
    return bool(meant) and meant == found


def _is_near(one: Any, other: Any) -> bool:
    return one == other or (None not in (one, other) and isclose(one, other, abs_tol=_PENNY))


def _is_implied(part: Clause, key: str, held: Constraint, turn: Turn) -> bool:
    """By another part: a venue that is picked or passed over, or the bound of "a cheaper one"."""
    if key in part.wishes:
        return False
    if part.subject.fields[key].kind is Kind.NAME:
        return isinstance(held, NoneOf) or bool(turn.parts("about", "book", "done"))
    return any(each.domain is part.domain and each.words[0] == key for each in turn.parts("best"))


def _last_rows(domain: Domain, turn: Turn) -> tuple[str, ...]:
    focus = turn.before.frame(domain.key).focus
    return (focus,) if focus else turn.before.listed


def _in_focus(domain: Domain, turn: Turn) -> list[Row]:
    """The row that a reply is about without naming it, as when it asks for a detail or quotes a FAQ."""
    row = turn.situation.row(turn.after.frame(domain.key).focus)
    is_current = turn.after.domain == domain.key and turn.acts(*ADMISSIONS, Move.QUOTE)
    return [row] if row and (is_current or turn.outcome.reply.domain == domain.key) else []


def _unnamed(domain: Domain, frame: Frame) -> Frame:
    is_named = domain.name and isinstance(frame.constraints.get(domain.name.key), OneOf)
    return frame.without(domain.name.key) if domain.name and is_named else frame


def _matches(domain: Domain, field: Field, is_follow_up: bool, turn: Turn) -> Iterable[Row]:
    """A follow-up's own bound is left out, or a dearer one could pass for the cheapest of the dearer."""
    frame = _unnamed(domain, turn.after.frame(domain.key))
    if is_follow_up and not turn.parts("search"):
        earlier = turn.before.frame(domain.key).constraints.get(field.key, Anything())
        frame = frame.constrained(field.key, earlier)
    return look_up(domain, frame, turn.situation).matches


def _rank(field: Field, row: Row, end: str, turn: Turn) -> Any:
    """Opening hours rank by today's first opening, or last closing."""
    if field.kind is Kind.HOURS:
        spans = turn.situation.town.hours(row, turn.situation.now.date().isoformat())
        return (spans[0][0] if end == "low" else spans[-1][1]) if spans else None
    value = row.value(field)
    return field.ranks.index(str(value)) if value in field.ranks else value


def _is_of_the_row_meant(act: Act, turn: Turn) -> bool:
    """The one that the outcome names. Otherwise, none that is offered unasked in place of the focus."""
    own = [part for part in turn.expected if part.domain and part.domain.key == act.domain]
    if named := {row.key for part in own if part.verb == "about" for row in part.rows}:
        return not act.rows or not named.isdisjoint(act.rows)
    focus = turn.before.frame(act.domain or "").focus
    return bool(own or turn.parts("other")) or act.move is not Move.OFFER or focus in (None, *act.rows)


def _states(act: Act, domain: Domain, key: str, turn: Turn) -> bool:
    field = field_named(domain, key)
    if field and act.request and domain.shape is Shape.SERVICE:  # A taxi may have no car assigned yet.
        return key in act.request.details or bool(turn.acts(Move.CANNOT_ANSWER))
    if field and field is domain.name:
        return bool(act.request or (act.rows and act.move is not Move.SHARED))
    if act.request:  # A guest's phone number is not the venue's.
        return key in act.request.details and not (field and key in domain.details)
    if field is None or act.move not in _STATING:
        return False
    return not {field.key, *(domain.keys(Role.PRICE) if field.role is Role.PRICE else ())}.isdisjoint(
        act.fields
    )
