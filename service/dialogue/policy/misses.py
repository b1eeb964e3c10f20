"""What a reply owes about a search that finds nothing: what is in the way, and what there is instead."""

from collections.abc import Iterable
from dataclasses import replace

from service.database.landmarks import area_key
from service.dialogue.acts import Ending, Move, Plan
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.hints import hint
from service.dialogue.policy.lists import shortlist
from service.dialogue.policy.rows import as_said, count, has_implied_bound, known
from service.dialogue.search import look_up
from service.dialogue.state import Frame
from service.schema import Between, Kind, OneOf, OpenAt, Order, Role
from service.schema.slots import TIMES

MAX_TOLD = 2


def plan_no_match(turn: DomainTurn) -> Plan:
    """A name or a station that the town lacks is the whole reason, and is said alone."""
    search = turn.search
    naming = [key for key in search.wanted if turn.domain.fields[key].kind in (Kind.NAME, Kind.PLACE)]
    unknown = {key: search.wanted[key] for key in naming if not _finds(turn, [key])}
    act = turn.act(
        Move.NO_MATCH,
        wanted=unknown or as_said(turn),
        either=() if unknown else search.either,
        gaps=search.has_gaps and not unknown,
    )
    relaxable = _in_the_way(turn, [key for key in turn.domain.fields if key in act.wanted])
    if not relaxable:
        return Plan.telling(act)
    # A need, such as a ramp, is the last thing to give up, and the hour of a visit the first.
    relaxable = tuple(sorted(relaxable, key=lambda key: turn.domain.fields[key].kind is Kind.FLAG))
    for key in () if turn.is_journey or naming else (*_timed(turn), relaxable[0]):
        if instead := _nearest_miss(turn, key):
            return Plan.asking(
                act, *instead, turn.act(Move.ASK_RELAX, fields=tuple(dict.fromkeys((key, *relaxable)))[:2])
            )
    question = turn.act(Move.ASK_RELAX, fields=relaxable[:2])
    stations = hint(question, turn.situation) if unknown and turn.is_journey else None
    return Plan.asking(act, *filter(None, [stations]), question)


def _timed(turn: DomainTurn) -> list[str]:
    return [key for key, each in turn.search.wanted.items() if isinstance(each, OpenAt) and each.time]


def _nearest_miss(turn: DomainTurn, key: str) -> Ending:
    """The rows that meet all but one constraint, nearest to it first, and each with its own value for it."""
    frame, order = turn.frame.without(key), turn.frame.order
    match turn.search.wanted[key]:
        case OpenAt(day, str()):
            frame = frame.constrained(key, OpenAt(day))
        case Between(_, high) if turn.domain.fields[key].kind is Kind.NUMBER:
            order = Order(key, is_descending=high is None)
        case OneOf([str(area), *_]) if turn.domain.fields[key].role is Role.AREA:
            order = order or Order(near=area_key(area))
    state = turn.update.state.with_frame(turn.key, constraints=frame.constraints, order=order)
    looser = replace(turn, update=replace(turn.update, state=state))
    search = looser.search
    if not search.matches or search.is_all_full or search.full or not (search.wanted or order):
        return ()
    first, listed = search.matches[0], shortlist(looser)
    rows = search.matches[: len(listed.rows)]
    keys = [key, *(each for each in listed.fields if each != key)][:MAX_TOLD]
    fields = tuple(each for each in known(first, turn, keys) if all(each in row.facts for row in rows))
    shown = (
        turn.act(Move.LIST, *rows, fields=fields, count=listed.count)
        if rows[1:]
        else turn.act(Move.OFFER, first, fields=fields)
    )
    return (count(looser), shown) if search.wanted and not has_implied_bound(looser) else (shown,)


def _in_the_way(turn: DomainTurn, keys: list[str]) -> tuple[str, ...]:
    """The constraints that cannot be met at all or, failing that, whose removal would find something."""
    if hopeless := [key for key in keys if not _finds(turn, [key])]:
        return tuple(hopeless)
    blocking = [key for key in keys if _finds(turn, set(keys) - {key})]
    # People move their times most readily, and often say "hotel" of any place to stay.
    loosest = [key for key in blocking if key in turn.domain.keys(*TIMES, Role.CATEGORY)]
    return tuple(loosest or reversed(blocking or keys))


def _finds(turn: DomainTurn, keys: Iterable[str]) -> bool:
    frame = Frame({key: turn.search.wanted[key] for key in keys})
    return bool(look_up(turn.domain, frame, turn.situation).matches)
