"""What a reply owes about a row that it offers or answers for, or about a few that it lists."""

from collections.abc import Iterator, Sequence
from itertools import islice

from service.database import Row
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.heard import Commands
from service.dialogue.search import Search
from service.dialogue.situation import Situation
from service.dialogue.slots import TIMES
from service.dialogue.update import Update
from service.schema import Domain, Kind, OpenAt, Order, Role, Shape
from service.schema.constraints import only_value
from service.understanding.commands import (
    Ask,
    Book,
    Browse,
    Browsing,
    Constrain,
    Give,
    Near,
    Pick,
    Sort,
    Unheld,
)

Ending = tuple[Act, ...]

MAX_EXTRAS = 8
MAX_DESCRIBING = 3
_DESCRIBING = (Role.CATEGORY, Role.STYLE, Role.AREA, Role.PRICE, Role.RATING)
_ON_REQUEST = (Role.DATE, Role.EMAIL, Role.WEBSITE)


def count(search: Search) -> Act:
    domain = search.domain.key
    return Act(Move.COUNT, domain, wanted=search.wanted, gaps=search.has_gaps, count=len(search.matches))


def needs_count(search: Search) -> bool:
    """A row's own values show what was searched for, unless that was a route, a range or an exclusion."""
    is_plain = all(only_value(constraint) is not None for constraint in search.wanted.values())
    return search.domain.shape is Shape.TIMETABLE or not is_plain


def offer(row: Row, search: Search, update: Update, situation: Situation) -> Act:
    domain, says = search.domain, update.commands.about(search.domain.key)
    order = _order_to_say(row, search, says)
    searched = _times(domain) if domain.shape is Shape.TIMETABLE else list(search.wanted)
    sorted_by = [sort.field for sort in says.of(Sort)]
    fields = _known(row, domain, [*searched, *sorted_by, *_asked(row, domain, update, situation)])
    has_gaps = bool(
        order and order.field and not all(order.field in each.facts for each in search.matches[-1:])
    )
    return Act(
        Move.OFFER, domain.key, (row.key,), fields, _extras(row, domain, fields), order=order, gaps=has_gaps
    )


def about_row(row: Row, search: Search, update: Update, situation: Situation) -> Plan:
    domain, says = search.domain, update.commands.about(search.domain.key)
    before = update.before.frame(domain.key)
    is_new_search = says.has(Constrain) and before.constraints != update.state.frame(domain.key).constraints
    is_chosen = search.focus == row and (search.is_by_name or says.has(Pick))
    is_known = is_chosen or row.key == before.focus
    ways = {browse.how for browse in says.of(Browse)}
    is_exhausted = Browsing.MORE in ways and row.key in (*before.offered, before.focus) and not is_new_search
    stuck = [sort for sort in says.of(Sort) if sort.is_relative and row.key == before.focus]

    owed: list[Act] = []
    if Browsing.COUNT in ways or (is_new_search and needs_count(search) and not is_chosen):
        owed.append(count(search))
    if is_exhausted or stuck:
        order = Order(stuck[0].field, stuck[0].is_descending) if stuck else None
        owed.append(Act(Move.NO_MORE, domain.key, order=order))
    if not is_known or (says.has(Sort, Near) and _order_to_say(row, search, says)):
        owed.append(offer(row, search, update, situation))
    elif informing := _inform(row, search, update, situation):
        owed.append(informing)
    owed += _further_answers(row, search, update, situation)
    return Plan(tuple(owed), ask_after(row, update, situation), len(search.matches))


def _inform(row: Row, search: Search, update: Update, situation: Situation) -> Act | None:
    """The row is named if the last reply was about anything else, so that a misreading shows."""
    domain, says = search.domain, update.commands.about(search.domain.key)
    told = [each.field for each in says.of(Constrain) if each.field in search.wanted]
    is_same_row = {key for act in update.before.said for key in act.rows} == {row.key}
    is_booking = update.state.draft(domain.key) is not None and not update.commands.asks
    if is_booking and (says.has(Book, Give) or not says.searches):
        return None  # the question or the read-back that follows names it
    fields = _known(
        row,
        domain,
        [*(told if domain.shape is Shape.VENUES else []), *_asked(row, domain, update, situation)],
    )
    if fields:
        return Act(Move.INFORM, domain.key, (row.key,), fields, _extras(row, domain, fields))
    if says.has(Ask, Near) or (is_same_row and not says.has(Browse)):
        return None
    fields = () if update.commands.has(Unheld) or says.has(Book) else _describing(row, domain)
    return Act(Move.INFORM, domain.key, (row.key,), fields, _extras(row, domain, fields))


def _further_answers(row: Row, search: Search, update: Update, situation: Situation) -> Iterator[Act]:
    domain, says = search.domain, update.commands.about(search.domain.key)
    wanted = [*_asked(row, domain, update, situation), *(sort.field for sort in says.of(Sort))]
    unknown = [key for key in dict.fromkeys(wanted) if key not in row.facts]
    for hours, when in _moments_asked(row, says, situation).items():
        move = Move.OPEN if situation.town.is_open(row, when) else Move.CLOSED
        yield Act(move, domain.key, (row.key,), (hours,), wanted={hours: when})
    for anchor in [situation.row(near.row) for near in says.of(Near)][:1]:
        unplaced = [each for each in (row, anchor) if each and not each.position]
        if anchor and not unplaced:
            yield Act(Move.DISTANCE, domain.key, (row.key, anchor.key))
        elif unplaced and not unknown:
            yield Act(Move.UNKNOWN, unplaced[0].domain, (unplaced[0].key,))
    if unknown:
        yield Act(Move.UNKNOWN, domain.key, (row.key,), tuple(unknown))


def ask_after(row: Row, update: Update, situation: Situation) -> tuple[Ending, ...]:
    """The ways to go on from a row. The fixed rule does not ask the same thing twice running."""
    domain, frame = situation.town.schema[row.domain], update.state.frame(row.domain)
    is_booked = any(booking.row == row.key for booking in situation.standing(update.state, domain.key))
    is_new = row.key != update.before.frame(domain.key).focus and row.key != frame.focus
    may_book = domain.details and not is_booked and (is_new or not frame.is_declined)
    book: list[Ending] = [(Act(Move.ASK_BOOK, domain.key),)] if may_book else []
    suits: list[Ending] = [(Act(Move.ASK_SUITS, domain.key),)] if is_new else []
    more: list[Ending] = [(Act(Move.ASK_MORE),)]
    says, question = update.commands.about(domain.key), update.before.question
    if book and (says.has(Pick, Give) or update.has_said_yes_to(Move.ASK_BOOK)):
        return tuple(book)
    if question and question.move is Move.ASK_BOOK and row.key == update.before.frame(domain.key).focus:
        return (*more, *book, ())
    return (*book, *suits, *([] if book and is_new else more), ())


def listing(rows: Sequence[Row], search: Search, update: Update) -> list[Plan]:
    domain, says = search.domain, update.commands.about(search.domain.key)
    is_first = rows[0] == search.matches[0] and not says.has(Ask)
    order = search.order if is_first and _order_to_say(rows[0], search, says) else None
    fields = list(update.state.frame(domain.key).questions) + ([order.field] if order and order.field else [])
    if domain.shape is Shape.TIMETABLE:
        fields = [*_times(domain), *fields]
    elif len({row.name for row in rows}) < len(rows):
        places = [field.key for field in domain.fields.values() if field.role in (Role.ADDRESS, Role.AREA)]
        fields += _differing(rows, [*places, *domain.fields], domain)[:1]
    is_recount = is_first and (says.searches or not update.before.frame(domain.key).offered)
    return _plan_list((count(search),) if is_recount else (), rows, fields, order, search)


def compare(rows: Sequence[Row], search: Search, update: Update) -> list[Plan]:
    """By what was asked, or else by what tells them apart."""
    domain, says = search.domain, update.commands.about(search.domain.key)
    fields = [*update.state.frame(domain.key).questions, *(sort.field for sort in says.of(Sort))]
    telling = [
        field.key for field in domain.fields.values() if field.is_searchable and field.kind is not Kind.HOURS
    ]
    fields = fields or _differing(rows, [*telling, *domain.fields], domain)[:MAX_DESCRIBING]
    return _plan_list((), rows, fields, None, search)


def _plan_list(
    opening: Ending, rows: Sequence[Row], fields: Sequence[str], order: Order | None, search: Search
) -> list[Plan]:
    """A field that some rows lack is stated, or admitted to be unknown, row by row."""
    domain, keys = search.domain, tuple(row.key for row in rows)
    fields = [
        key for key in dict.fromkeys(fields) if key in domain.fields and domain.fields[key] is not domain.name
    ]
    common = tuple(key for key in fields if all(key in row.facts for row in rows))
    parts = [(*opening, Act(Move.LIST, domain.key, keys, common, order=order))]
    for row in rows if len(common) < len(fields) else ():
        known = tuple(key for key in fields if key in row.facts and key not in common)
        unknown = tuple(key for key in fields if key not in row.facts)
        said = ((Move.INFORM, known), (Move.UNKNOWN, unknown))
        parts.append(tuple(Act(move, domain.key, (row.key,), each) for move, each in said if each))
    last = Plan(parts[-1], ((Act(Move.ASK_PICK, domain.key),),), len(search.matches))
    return [*(Plan(part) for part in parts[:-1]), last]


def _order_to_say(row: Row, search: Search, says: Commands) -> Order | None:
    order = search.order
    if order is None or row != search.matches[0] or any(sort.is_relative for sort in says.of(Sort)):
        return None
    return order if (row.position if order.near else order.field in row.facts) else None


def _moments_asked(row: Row, says: Commands, situation: Situation) -> dict[str, OpenAt]:
    """By the field that holds the hours. Hours that cannot be read are only stated."""
    asked = {ask.field: ask.whether for ask in says.of(Ask) if ask.field and isinstance(ask.whether, OpenAt)}
    return {key: when for key, when in asked.items() if situation.town.is_open(row, when) is not None}


def _asked(row: Row, domain: Domain, update: Update, situation: Situation) -> list[str]:
    """Whether it is open at some time is answered apart."""
    asks = update.commands.about(domain.key).of(Ask)
    apart = _moments_asked(row, Commands(asks), situation)
    asked = [
        key for key in update.state.frame(domain.key).questions if key in domain.fields and key not in apart
    ]
    if any(ask.field is None for ask in asks):
        contact = [field.key for field in domain.fields.values() if field.role in (Role.ADDRESS, Role.PHONE)]
        more = [field.key for field in domain.fields.values() if field.role in (Role.PRICE, Role.DURATION)]
        asked += _known(row, domain, [*_describing(row, domain), *more, *contact])
    return asked


def _known(row: Row, domain: Domain, keys: Sequence[str]) -> tuple[str, ...]:
    """The row's name goes without saying."""
    return tuple(
        key for key in dict.fromkeys(keys) if key in row.facts and domain.fields[key] is not domain.name
    )


def _describing(row: Row, domain: Domain) -> tuple[str, ...]:
    usual = [field.key for field in domain.fields.values() if field.role in _DESCRIBING]
    keys = _times(domain) if domain.shape is Shape.TIMETABLE else usual
    return _known(row, domain, keys)[:MAX_DESCRIBING] or _extras(row, domain, ())[:2]


def _extras(row: Row, domain: Domain, fields: Sequence[str]) -> tuple[str, ...]:
    others = (field.key for field in domain.fields.values() if field.role not in _ON_REQUEST)
    return tuple(islice((key for key in _known(row, domain, list(others)) if key not in fields), MAX_EXTRAS))


def _differing(rows: Sequence[Row], keys: Sequence[str], domain: Domain) -> list[str]:
    known = [key for key in _known(rows[0], domain, keys) if all(key in row.facts for row in rows)]
    return [key for key in known if len({row.facts[key] for row in rows}) > 1]


def _times(domain: Domain) -> list[str]:
    return [field.key for field in domain.fields.values() if field.role in TIMES]
