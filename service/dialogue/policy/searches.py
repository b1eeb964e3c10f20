"""What a reply owes about a search, and what it leaves to the model: to narrow, to offer or to list."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from service.database import Row
from service.dialogue.acts import Act, Ending, Move, Plan
from service.dialogue.commands import Ask, Browsing, Seek, Signal
from service.dialogue.comparison import FEW
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.hints import hint
from service.dialogue.policy.lists import not_yet_offered, plan_comparison, plan_list, rows_to_list, shortlist
from service.dialogue.policy.misses import plan_no_match
from service.dialogue.policy.rows import (
    as_said,
    ask_after,
    count,
    has_implied_bound,
    needs_count,
    offer,
    plan_row,
)
from service.dialogue.room import when_wanted
from service.dialogue.search import on_each_day
from service.schema import Field, Kind, NoneOf, OneOf, Role
from service.schema.calendar import DATE_KEY
from service.schema.slots import ENDS, TIMES

MAX_NARROWING = 4
MAX_OPTIONS = 12
_LOOKED_AT = 200


def plan_search(turn: DomainTurn) -> list[Plan]:
    plans = plan_comparison(turn) or _plan(turn)
    return [*_left_out(turn), *plans[:-1], replace(plans[-1], matches=len(turn.search.matches))]


def _plan(turn: DomainTurn) -> list[Plan]:
    if turn.is_journey and (plan := _impossible_journey(turn)):
        return [plan]
    if not turn.search.matches:
        return [plan_no_match(turn)]
    if turn.search.is_all_full:
        return [_all_full(turn)]
    if turn.missing_route:
        return [*_answers_by_day(turn), _ask_route(turn)]
    if plan := _unchanged(turn):
        return [plan]
    if rows := rows_to_list(turn):
        return plan_list(rows, turn)
    return [plan_row(row, turn) if (row := subject(turn)) else _narrow_or_offer(turn)]


def _unchanged(turn: DomainTurn) -> Plan | None:
    """A message that only raises the domain again would get the last reply again."""
    update, focus = turn.update, turn.search.focus
    is_idle = update.heard.without(Signal.UNSURE) == (Seek(turn.key),) and update.before.domain == turn.key
    if not (is_idle and focus and update.before.rows_said == {focus.key}) or update.state.draft(turn.key):
        return None
    if update.heard.has(Signal.UNSURE):
        return Plan.asking(Act(Move.NOT_UNDERSTOOD), Act(Move.ASK_NEED))
    fields = () if turn.search.is_by_name else _narrowing(turn)[:1]
    return Plan.asking(turn.act(Move.ASK_FIELD, fields=fields) if fields else Act(Move.ASK_NEED))


def _answers_by_day(turn: DomainTurn) -> Iterator[Plan]:
    """ "How much is it on Friday, and on Saturday?", unless one answer does for both."""
    asked = [key for key in turn.frame.questions if not turn.search.matches.shared(key)]
    for _, search in on_each_day(turn.domain, turn.frame, turn.situation)[:FEW] if asked else ():
        if fields := tuple(key for key in asked if search.matches.shared(key)):
            counted = turn.act(Move.COUNT, wanted=search.wanted, count=len(search.matches))
            yield Plan((counted, turn.act(Move.SHARED, search.matches[0], fields=fields)))


def subject(turn: DomainTurn) -> Row | None:
    """The one row that the reply is about. None if it lists some, or if the model may narrow first."""
    search, browsing = turn.search, turn.says.browsing
    if not search.matches or search.is_all_full or turn.missing_route or rows_to_list(turn):
        return None
    if turn.is_journey and _impossible_journey(turn):
        return None
    if Browsing.MORE in browsing:
        return next(not_yet_offered(turn), search.focus or search.matches[0])
    if Browsing.COUNT in browsing and not search.fitting and len(search.matches) > 1:
        return None
    is_narrow = _has_time(turn) if turn.is_journey else bool(turn.frame.constraints or search.either)
    is_left_to_agent = (
        Browsing.RECOMMEND in browsing
        or search.order
        or turn.frame.wishes
        or has_implied_bound(turn)
        or _was_passed_over(turn)
    )
    is_due = is_left_to_agent or (_needs_row(turn) and is_narrow) or not _narrowing(turn)
    return search.focus or (_first(turn) if is_due or len(search.matches) == 1 else None)


def _first(turn: DomainTurn) -> Row:
    """For a booking, one that takes bookings. Of alternatives, the one that was said first is preferred."""
    search = turn.search
    is_free = not (search.order or search.fitting or turn.is_journey)
    firsts = {
        key: each.values[0] for key, each in search.wanted.items() if is_free and isinstance(each, OneOf)
    }
    likely = islice(search.matches, _LOOKED_AT) if turn.update.state.draft(turn.key) else ()
    bookable = (row for row in likely if row.is_bookable)
    first = next(bookable, search.matches[0])
    preferred = (
        row
        for row in chain([first], bookable)
        if all(firsts[key] in row.facts.get(key, ()) for key in firsts)
    )
    return next(preferred, first)


def _needs_row(turn: DomainTurn) -> bool:
    return bool(turn.frame.questions or turn.update.state.draft(turn.key))


def _has_time(turn: DomainTurn) -> bool:
    return not turn.frame.constraints.keys().isdisjoint(turn.domain.keys(*TIMES))


def _was_passed_over(turn: DomainTurn) -> bool:
    """The user was asked to narrow the search and did not, so asking again would only annoy."""
    is_unchanged = all(
        turn.frame_before.constraints.get(key) == each
        for key, each in turn.search.wanted.items()
        if key in turn.frame.constraints or key not in turn.domain.keys(*ENDS)
    )
    is_asked_back = not turn.search.wanted and any(a.field in _narrowing(turn) for a in turn.says.of(Ask))
    was_asked = turn.update.before.has_asked(Move.ASK_FIELD, about=turn.key)
    return was_asked and is_unchanged and not is_asked_back


def _narrowing(turn: DomainTurn) -> tuple[str, ...]:
    """The fields that are worth asking about, most telling first."""
    if turn.is_journey:
        return () if _has_time(turn) else tuple(turn.domain.keys(*TIMES))
    fields, matches = turn.domain.fields.values(), turn.search.matches
    unsaid = (each for each in fields if each.key not in turn.frame.constraints and _is_telling(each, turn))
    return tuple(islice((each.key for each in unsaid if matches.distinct(each.key) > 1), MAX_NARROWING))


def _is_telling(field: Field, turn: DomainTurn) -> bool:
    """People choose by food or area, and by other fields only if every row has one of a few values."""
    if field.kind is Kind.CHOICE and field.role is not Role.OTHER:
        return turn.frame.constraints.keys().isdisjoint(turn.domain.keys(field.role))
    if field.kind is not Kind.CHOICE and field.role is not Role.RATING:
        return False
    town = turn.situation.town
    return not town.has_gaps(turn.key, field.key) and len(town.values(turn.key, field.key)) <= MAX_OPTIONS


def _narrow_or_offer(turn: DomainTurn) -> Plan:
    """Whichever way the model goes, the reply shows what was searched for."""
    search, fields = turn.search, _narrowing(turn)
    is_count_asked = Browsing.COUNT in turn.says.browsing
    owed = (*([count(turn)] if is_count_asked else []), *_shared(turn))
    counted: Ending = () if is_count_asked else (count(turn),)

    ask = turn.act(Move.ASK_FIELD, **{"fields" if turn.is_journey else "extras": fields})
    shown = shortlist(turn)
    may_skip_count = counted and not (
        turn.is_journey or turn.is_one_of_several or search.wanted or search.either
    )
    asking = [(*counted, shown, ask), *([(shown, ask)] if may_skip_count else [])] if fields else []
    row = search.focus or search.matches[0]
    starts = [counted] if needs_count(turn) or not counted else [(), counted]
    if not needs_count(turn) and any(isinstance(each, NoneOf) for each in as_said(turn).values()):
        starts = [()]  # nobody needs to hear how many restaurants are not Chinese
    offers = [
        (*start, offer(row, turn, fields[:2], is_counted=bool(start) or is_count_asked)) for start in starts
    ]
    offering = [(*start, *end) for start in offers for end in ask_after(row, turn)]

    if len(search.matches) <= FEW and not turn.is_journey:
        return Plan(owed, ((*counted, shown, turn.act(Move.ASK_PICK)),))
    if asked := [ask.field for ask in turn.says.of(Ask) if ask.field in fields and not turn.is_journey]:
        question = turn.act(Move.ASK_FIELD, fields=tuple(asked[:1]))  # "what kinds are there?"
        return Plan.asking(*owed, *counted, *filter(None, [hint(question, turn.situation)]), question)
    is_open = turn.is_journey or not (search.wanted or search.either)
    if asking and (is_open or _needs_row(turn)):
        return Plan(owed, tuple(asking))  # a row picked at random would answer nothing
    return Plan(owed, (*offering, *asking))


def _shared(turn: DomainTurn) -> Ending:
    """A question may have one answer for all the matches: a route's fare is the same whatever the day."""
    matches = turn.search.matches
    fields = tuple(key for key in turn.frame.questions if matches.shared(key))
    return (turn.act(Move.SHARED, matches[0], fields=fields),) if fields else ()


def _ask_route(turn: DomainTurn) -> Plan:
    missing = turn.missing_route
    owed = _shared(turn) if len(missing) == 1 else ()
    asks = [
        turn.act(Move.ASK_FIELD, fields=each) for each in dict.fromkeys((missing, missing[:2], missing[:1]))
    ]
    return Plan(owed, tuple((ask,) for ask in asks))


def _impossible_journey(turn: DomainTurn) -> Plan | None:
    day, origin = turn.wanted(Role.DATE), turn.wanted(Role.ORIGIN)
    if origin and origin == turn.wanted(Role.DESTINATION):
        reason, role = turn.act(Move.SAME_PLACE), Role.DESTINATION
    elif day is None:
        return None
    elif day < turn.situation.now.date().isoformat():
        reason, role = turn.act(Move.PAST, texts=(day,)), Role.DATE
    elif not turn.situation.town.covers(turn.key, day):
        reason, role = turn.act(Move.BEYOND_TIMETABLE, texts=(day,)), Role.DATE
    else:
        return None
    return Plan.asking(reason, turn.act(Move.ASK_FIELD, fields=tuple(turn.domain.keys(role))))


def _left_out(turn: DomainTurn) -> list[Plan]:
    """So that a count is true. It is said when the search or its time is new."""
    when = when_wanted(turn.domain, turn.frame.details)
    is_due = turn.search.full and (turn.says.searches or turn.says.has(Seek) or turn.given)
    return [Plan((turn.act(Move.LEFT_OUT, alternatives=(when,)),))] if is_due else []


def _all_full(turn: DomainTurn) -> Plan:
    when, time = when_wanted(turn.domain, turn.frame.details), turn.domain.detail_for(Role.TIME)
    refusal = turn.act(Move.NO_ROOM, alternatives=(when,), count=len(turn.search.matches))
    if turn.domain.dates:
        return Plan.telling(count(turn), refusal)
    question = turn.act(Move.ASK_DETAIL, details=(time.key if time and time.key in when else DATE_KEY,))
    return Plan.asking(count(turn), refusal, question)
