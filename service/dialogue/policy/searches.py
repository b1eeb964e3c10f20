"""What a reply owes about a search, and what it leaves to the model: to narrow, to offer or to list."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from service.database import Row
from service.dialogue.acts import Ending, Move, Plan
from service.dialogue.commands import Ask, Browsing
from service.dialogue.policy.hints import hint
from service.dialogue.policy.lists import FEW, not_yet_offered, plan_comparison, plan_list, rows_to_list
from service.dialogue.policy.rows import ask_after, count, needs_count, offer, plan_row
from service.dialogue.policy.topic import Topic
from service.dialogue.search import look_up
from service.dialogue.state import Frame
from service.schema import Field, Kind, Role
from service.schema.calendar import WEEKDAYS
from service.schema.slots import TIMES

MAX_NARROWING = 4
MAX_OPTIONS = 12


def plan_search(topic: Topic) -> list[Plan]:
    plans = plan_comparison(topic) or _plan(topic)
    return [*plans[:-1], replace(plans[-1], matches=len(topic.search.matches))]


def _plan(topic: Topic) -> list[Plan]:
    if topic.is_journey and (plan := _impossible_journey(topic)):
        return [plan]
    if not topic.search.matches:
        return [_no_match(topic)]
    if topic.missing_route:
        return [_ask_route(topic)]
    if rows := rows_to_list(topic):
        return plan_list(rows, topic)
    return [plan_row(row, topic) if (row := subject(topic)) else _narrow_or_offer(topic)]


def subject(topic: Topic) -> Row | None:
    """The one row that the reply is about. None if it lists some, or if the model may narrow first."""
    search, browsing = topic.search, topic.says.browsing
    if not search.matches or topic.missing_route or rows_to_list(topic):
        return None
    if topic.is_journey and _impossible_journey(topic):
        return None
    if Browsing.MORE in browsing:
        return next(not_yet_offered(topic), search.focus or search.matches[0])
    if Browsing.COUNT in browsing and len(search.matches) > 1:
        return None
    is_narrow = _has_time(topic) if topic.is_journey else bool(topic.frame.constraints)
    is_left_to_agent = Browsing.RECOMMEND in browsing or search.order or _was_passed_over(topic)
    is_due = is_left_to_agent or (_needs_row(topic) and is_narrow) or not _narrowing(topic)
    return search.focus or (search.matches[0] if is_due or len(search.matches) == 1 else None)


def _needs_row(topic: Topic) -> bool:
    return bool(topic.frame.questions or topic.update.state.draft(topic.key))


def _has_time(topic: Topic) -> bool:
    return not topic.frame.constraints.keys().isdisjoint(topic.domain.keys(*TIMES))


def _was_passed_over(topic: Topic) -> bool:
    """The user was asked to narrow the search and did not, so asking again would only annoy."""
    is_unchanged = topic.search.wanted.items() <= topic.frame_before.constraints.items()
    is_asked_back = not topic.search.wanted and any(a.field in _narrowing(topic) for a in topic.says.of(Ask))
    was_asked = topic.update.before.has_asked(Move.ASK_FIELD, about=topic.key)
    return was_asked and is_unchanged and not is_asked_back


def _narrowing(topic: Topic) -> tuple[str, ...]:
    """The fields that are worth asking about, most telling first."""
    if topic.is_journey:
        return () if _has_time(topic) else tuple(topic.domain.keys(*TIMES))
    fields, matches = topic.domain.fields.values(), topic.search.matches
    unsaid = (each for each in fields if each.key not in topic.frame.constraints and _is_telling(each, topic))
    return tuple(islice((each.key for each in unsaid if matches.distinct(each.key) > 1), MAX_NARROWING))


def _is_telling(field: Field, topic: Topic) -> bool:
    """People choose by food or area, and by other fields only if every row has one of a few values."""
    if field.kind is Kind.CHOICE and field.role is not Role.OTHER:
        return topic.frame.constraints.keys().isdisjoint(topic.domain.keys(field.role))
    if field.kind is not Kind.CHOICE and field.role is not Role.RATING:
        return False
    town = topic.situation.town
    return not town.has_gaps(topic.key, field.key) and len(town.values(topic.key, field.key)) <= MAX_OPTIONS


def _narrow_or_offer(topic: Topic) -> Plan:
    """Whichever way the model goes, the reply shows what was searched for."""
    search, fields = topic.search, _narrowing(topic)
    is_count_asked = Browsing.COUNT in topic.says.browsing
    owed = (*([count(topic)] if is_count_asked else []), *_shared(topic))
    counted: Ending = () if is_count_asked else (count(topic),)

    ask = topic.act(Move.ASK_FIELD, **{"fields" if topic.is_journey else "extras": fields})
    may_skip_count = counted and (topic.is_journey or not search.wanted)
    asking = [(*counted, ask), *([(ask,)] if may_skip_count else [])] if fields else []
    row = search.focus or search.matches[0]
    starts = [counted] if needs_count(topic) or not counted else [(), counted]
    offers = [(*start, offer(row, topic, is_counted=bool(start) or is_count_asked)) for start in starts]
    offering = [(*start, *end) for start in offers for end in ask_after(row, topic)]

    if len(search.matches) <= FEW and not topic.is_journey:
        listing = (*counted, topic.act(Move.LIST, *search.matches), topic.act(Move.ASK_PICK))
        return Plan(owed, (*offering, listing) if search.wanted else (listing, *offering))
    if asked := [ask.field for ask in topic.says.of(Ask) if ask.field in fields and not topic.is_journey]:
        question = topic.act(Move.ASK_FIELD, fields=tuple(asked[:1]))  # "what kinds are there?"
        return Plan.asking(*owed, *counted, *filter(None, [hint(question, topic.situation)]), question)
    if asking and _needs_row(topic):
        return Plan(owed, tuple(asking))  # a row picked at random would answer nothing
    is_open = topic.is_journey or not search.wanted
    return Plan(owed, (*asking, *offering) if is_open else (*offering, *asking))


def _shared(topic: Topic) -> Ending:
    """A question may have one answer for all the matches: a route's fare is the same whatever the day."""
    matches = topic.search.matches
    fields = tuple(key for key in topic.frame.questions if matches.shared(key))
    return (topic.act(Move.SHARED, matches[0], fields=fields),) if fields else ()


def _ask_route(topic: Topic) -> Plan:
    missing = topic.missing_route
    owed = _shared(topic) if len(missing) == 1 else ()
    asks = [
        topic.act(Move.ASK_FIELD, fields=each) for each in dict.fromkeys((missing, missing[:2], missing[:1]))
    ]
    counting = [(count(topic), ask) for ask in asks] if topic.search.wanted and not owed else []
    return Plan(owed, (*((ask,) for ask in asks), *counting))


def _impossible_journey(topic: Topic) -> Plan | None:
    day, origin = topic.wanted(Role.DATE), topic.wanted(Role.ORIGIN)
    if origin and origin == topic.wanted(Role.DESTINATION):
        reason, role = topic.act(Move.SAME_PLACE), Role.DESTINATION
    elif day is None or day in WEEKDAYS:
        return None
    elif day < topic.situation.now.date().isoformat():
        reason, role = topic.act(Move.PAST, texts=(day,)), Role.DATE
    elif not topic.situation.town.covers(topic.key, day):
        reason, role = topic.act(Move.BEYOND_TIMETABLE, texts=(day,)), Role.DATE
    else:
        return None
    return Plan.asking(reason, topic.act(Move.ASK_FIELD, fields=tuple(topic.domain.keys(role))))


def _no_match(topic: Topic) -> Plan:
    """A name or a station that the town lacks is the whole reason, and is said alone."""
    search = topic.search
    naming = [key for key in search.wanted if topic.domain.fields[key].kind in (Kind.NAME, Kind.PLACE)]
    unknown = {key: search.wanted[key] for key in naming if not _finds(topic, [key])}
    act = topic.act(Move.NO_MATCH, wanted=unknown or search.wanted, gaps=search.has_gaps and not unknown)
    relaxable = _in_the_way(topic, [key for key in topic.domain.fields if key in act.wanted])
    if not relaxable:
        return Plan.telling(act)
    question = topic.act(Move.ASK_RELAX, fields=relaxable[:2])
    stations = hint(question, topic.situation) if unknown and topic.is_journey else None
    return Plan.asking(act, *filter(None, [stations]), question)


def _in_the_way(topic: Topic, keys: list[str]) -> tuple[str, ...]:
    """The constraints that cannot be met at all or, failing that, whose removal would find something."""
    if hopeless := [key for key in keys if not _finds(topic, [key])]:
        return tuple(hopeless)
    blocking = [key for key in keys if _finds(topic, set(keys) - {key})]
    # People move their times most readily, and often say "hotel" of any place to stay.
    loosest = [key for key in blocking if key in topic.domain.keys(*TIMES, Role.CATEGORY)]
    return tuple(loosest or reversed(blocking or keys))


def _finds(topic: Topic, keys: Iterable[str]) -> bool:
    frame = Frame({key: topic.search.wanted[key] for key in keys})
    return bool(look_up(topic.domain, frame, topic.situation).matches)
