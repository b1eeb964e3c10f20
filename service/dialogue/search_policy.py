"""What a reply owes about a search, and what it leaves to the model: to narrow, to offer or to list."""

from collections.abc import Iterable, Iterator
from itertools import islice

from service.database import Row
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.row_policy import (
    Ending,
    about_row,
    ask_after,
    compare,
    count,
    listing,
    needs_count,
    offer,
)
from service.dialogue.search import Search, look_up
from service.dialogue.situation import Situation
from service.dialogue.slots import TIMES
from service.dialogue.state import Frame
from service.dialogue.update import Update
from service.schema import Kind, Role, Shape
from service.schema.calendar import WEEKDAYS
from service.understanding.commands import Browse, Browsing, Compare, Sort, WrongWeekday

FEW = 3
MAX_NARROWING = 4


def subject(search: Search, update: Update) -> Row | None:
    """The one row that the reply is about. None if it lists some, or if the model may narrow first."""
    domain, frame = search.domain, update.state.frame(search.domain.key)
    ways = _ways(search, update)
    if search.missing_route or not search.matches or _rows_to_list(search, update):
        return None
    if Browsing.MORE in ways:
        return next(_not_yet_offered(search, frame), search.focus or search.matches[0])
    if Browsing.COUNT in ways and len(search.matches) > 1:
        return None
    if search.focus:
        return search.focus
    is_after_answer = bool(frame.questions or update.state.draft(domain.key))
    is_narrow_enough = (
        _has_time(search, frame) if domain.shape is Shape.TIMETABLE else bool(frame.constraints)
    )
    is_left_to_agent = Browsing.RECOMMEND in ways or search.order or _was_passed_over(search, update)
    if len(search.matches) == 1 or is_left_to_agent or (is_after_answer and is_narrow_enough):
        return search.matches[0]
    return None if _narrowing(search, frame) else search.matches[0]


def plan_search(search: Search, update: Update, situation: Situation) -> list[Plan]:
    domain, frame = search.domain, update.state.frame(search.domain.key)
    says = update.commands.about(domain.key)
    if says.has(Compare) and len(rows := _compared(search, update, situation)) > 1:
        return compare(rows, search, update)
    if impossible := _impossible_journey(search, update, situation):
        return [impossible]
    if not search.matches:
        return [_no_match(search, situation)]
    if search.missing_route:
        return [_ask_route(search, frame)]
    if rows := _rows_to_list(search, update):
        return listing(rows, search, update)
    if row := subject(search, update):
        return [about_row(row, search, update, situation)]
    return [_narrow_or_offer(search, update, situation)]


def _ways(search: Search, update: Update) -> set[Browsing]:
    return {browse.how for browse in update.commands.about(search.domain.key).of(Browse)}


def _not_yet_offered(search: Search, frame: Frame) -> Iterator[Row]:
    seen = {*frame.offered, frame.focus}
    return (row for row in islice(search.matches, len(seen) + FEW) if row.key not in seen)


def _listed(search: Search, update: Update) -> list[Row]:
    """Those of the matches among which the user has yet to choose."""
    nearest = islice(search.matches, len(update.state.frame(search.domain.key).offered) + FEW)
    rows = {row.key: row for row in nearest if row.key in update.state.listed}
    return [rows[key] for key in update.state.listed if key in rows] if len(rows) > 1 else []


def _rows_to_list(search: Search, update: Update) -> list[Row]:
    frame, says = update.state.frame(search.domain.key), update.commands.about(search.domain.key)
    ways, listed = _ways(search, update), _listed(search, update)
    was_listing = any(act.move is Move.LIST for act in update.before.said)
    if Browsing.MORE in ways:
        rows = (
            list(islice(_not_yet_offered(search, frame), FEW)) if was_listing or Browsing.LIST in ways else []
        )
    elif Browsing.LIST in ways or says.has(Compare):
        rows = list(islice(search.matches, FEW))
    elif search.focus or ways or says.has(Sort):
        rows = []
    elif search.is_by_name:
        rows = list(islice(search.matches, FEW))  # namesakes, or venues that were named together
    else:
        rows = [] if says.searches else listed
    return rows if len(rows) > 1 else []


def _compared(search: Search, update: Update, situation: Situation) -> list[Row]:
    named = update.commands.about(search.domain.key).of(Compare)[0].rows
    offered = update.state.frame(search.domain.key).offered[-2:]
    if len(named) == 1:
        named = (*(key for key in offered if key not in named), *named)[-2:]
    keys = named or (update.state.listed if len(update.state.listed) > 1 else offered)
    return [row for key in keys[:FEW] if (row := situation.row(key)) and row.domain == search.domain.key]


def _has_time(search: Search, frame: Frame) -> bool:
    return any(
        field.role in TIMES and field.key in frame.constraints for field in search.domain.fields.values()
    )


def _was_passed_over(search: Search, update: Update) -> bool:
    """The user was asked to narrow the search and did not, so asking again would only annoy."""
    question, domain = update.before.question, search.domain.key
    is_unchanged = update.before.frame(domain).constraints == update.state.frame(domain).constraints
    return bool(question and (question.move, question.domain) == (Move.ASK_FIELD, domain) and is_unchanged)


def _narrowing(search: Search, frame: Frame) -> tuple[str, ...]:
    """The fields that are worth asking about, most telling first."""
    fields = [field for field in search.domain.fields.values() if field.key not in frame.constraints]
    if search.domain.shape is Shape.TIMETABLE:
        return () if _has_time(search, frame) else tuple(field.key for field in fields if field.role in TIMES)
    choices = (field for field in fields if field.kind is Kind.CHOICE or field.role is Role.RATING)
    return tuple(
        islice((field.key for field in choices if search.matches.distinct(field.key) > 1), MAX_NARROWING)
    )


def _narrow_or_offer(search: Search, update: Update, situation: Situation) -> Plan:
    domain, frame = search.domain, update.state.frame(search.domain.key)
    is_count_asked = Browsing.COUNT in _ways(search, update)
    shared = tuple(key for key in frame.questions if search.matches.shared(key))
    counted = (count(search),)
    owed: Ending = counted if is_count_asked else ()
    owed += (Act(Move.SHARED, domain.key, (search.matches[0].key,), shared),) if shared else ()
    opening = () if is_count_asked else counted

    asking: list[Ending] = []
    if fields := _narrowing(search, frame):
        is_journey = domain.shape is Shape.TIMETABLE
        ask = Act(
            Move.ASK_FIELD,
            domain.key,
            fields=fields if is_journey else (),
            extras=() if is_journey else fields,
        )
        asking = [(*opening, ask), *([] if search.wanted and not is_journey and opening else [(ask,)])]
    row = search.focus or search.matches[0]
    offered = offer(row, search, update, situation)
    starts = (
        [(*opening, offered)]
        if needs_count(search)
        else [(offered,), (*opening, offered)][: len(opening) + 1]
    )
    offering = [(*start, *end) for start in starts for end in ask_after(row, update, situation)]
    choosing: list[Ending] = []
    if len(search.matches) <= FEW and domain.shape is Shape.VENUES:
        keys = tuple(each.key for each in search.matches)
        choosing = [(*opening, Act(Move.LIST, domain.key, keys), Act(Move.ASK_PICK, domain.key))]

    is_open = not search.wanted or domain.shape is Shape.TIMETABLE
    if asking and (frame.questions or update.state.draft(domain.key)) and len(search.matches) > FEW:
        endings = asking  # an answer about, or a booking of, a row that was picked at random helps nobody
    elif is_open and asking:
        endings = [*asking, *choosing, *offering]
    else:
        endings = [*offering, *choosing, *(asking if len(search.matches) > FEW else ())]
    return Plan(owed, tuple(endings), len(search.matches))


def _ask_route(search: Search, frame: Frame) -> Plan:
    """A route's fare and travel time are often the same whatever the day."""
    domain, missing = search.domain.key, search.missing_route
    shared = tuple(key for key in frame.questions if len(missing) == 1 and search.matches.shared(key))
    owed = (Act(Move.SHARED, domain, (search.matches[0].key,), shared),) if shared else ()
    asks = [
        Act(Move.ASK_FIELD, domain, fields=fields)
        for fields in dict.fromkeys((missing, missing[:2], missing[:1]))
    ]
    counting = [(count(search), ask) for ask in asks] if search.wanted and not shared else []
    return Plan(owed, (*((ask,) for ask in asks), *counting), len(search.matches))


def _impossible_journey(search: Search, update: Update, situation: Situation) -> Plan | None:
    domain, day = search.domain, search.value(Role.DATE)
    wrong = update.commands.about(domain.key).of(WrongWeekday)
    if domain.shape is not Shape.TIMETABLE:
        return None
    if wrong:
        act, role = Act(Move.WRONG_WEEKDAY, domain.key, texts=(wrong[0].date,)), Role.DATE
    elif search.value(Role.ORIGIN) and search.value(Role.ORIGIN) == search.value(Role.DESTINATION):
        act, role = Act(Move.SAME_PLACE, domain.key), Role.DESTINATION
    elif day is None or day in WEEKDAYS:
        return None
    elif day < situation.now.date().isoformat():
        act, role = Act(Move.PAST, domain.key, texts=(day,)), Role.DATE
    elif not situation.town.covers(domain.key, day):
        act, role = Act(Move.BEYOND_TIMETABLE, domain.key, texts=(day,)), Role.DATE
    else:
        return None
    fields = tuple(field.key for field in domain.fields.values() if field.role is role)
    return Plan((act,), ((Act(Move.ASK_FIELD, domain.key, fields=fields),),), len(search.matches))


def _no_match(search: Search, situation: Situation) -> Plan:
    domain = search.domain
    if domain.name and search.is_by_name and not _finds(search, [name := domain.name.key], situation):
        act = Act(Move.NO_MATCH, domain.key, wanted={name: search.wanted[name]})
        return Plan((act,), ((Act(Move.ASK_RELAX, domain.key, fields=(name,)),),), 0)
    relaxable = _in_the_way(search, situation)
    act = Act(Move.NO_MATCH, domain.key, wanted=search.wanted, gaps=search.has_gaps)
    ask = Act(Move.ASK_RELAX, domain.key, fields=relaxable[:2]) if relaxable else Act(Move.ASK_MORE)
    return Plan((act,), ((ask,),), 0)


def _in_the_way(search: Search, situation: Situation) -> tuple[str, ...]:
    """The constraints that cannot be met at all or, failing that, whose removal would find something."""
    domain, keys = search.domain, [key for key in search.domain.fields if key in search.wanted]
    hopeless = [key for key in keys if not _finds(search, [key], situation)]
    blocking = [key for key in keys if not hopeless and _finds(search, set(keys) - {key}, situation)]
    loosest = [key for key in blocking if domain.fields[key].role in (*TIMES, Role.CATEGORY)]
    return tuple(hopeless or loosest or reversed(blocking or keys))


def _finds(search: Search, keys: Iterable[str], situation: Situation) -> bool:
    return bool(look_up(search.domain, Frame({key: search.wanted[key] for key in keys}), situation).matches)
