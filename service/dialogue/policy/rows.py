"""What a reply owes about the one row that it offers, or answers for."""

from collections.abc import Iterable, Iterator

from service.database import Row
from service.dialogue import commands as c
from service.dialogue.acts import Act, Ending, Move, Plan
from service.dialogue.commands import Ask, Browsing, Signal, Sort
from service.dialogue.policy.topic import Topic
from service.schema import Kind, OpenAt, Order, Role
from service.schema.constraints import only_value
from service.schema.slots import TIMES

MAX_EXTRAS = 8
MAX_DESCRIBING = 3
_DESCRIBING = (Role.CATEGORY, Role.STYLE, Role.AREA, Role.PRICE, Role.RATING)
_IN_FULL = (Role.PRICE, Role.DURATION, Role.ADDRESS, Role.PHONE)
_ON_REQUEST = (Role.DATE, Role.EMAIL, Role.WEBSITE)


def plan_row(row: Row, topic: Topic) -> Plan:
    search, says, before = topic.search, topic.says, topic.frame_before
    is_new_search = says.has(c.Constrain) and before.constraints != topic.frame.constraints
    is_new_search |= topic.is_journey and says.reorders and not before.focus  # its route is still unsaid
    is_chosen = row == search.focus and (search.is_by_name or says.has(c.Pick))
    owed: list[Act] = []
    if Browsing.COUNT in says.browsing or (is_new_search and needs_count(topic) and not is_chosen):
        owed.append(count(topic))

    stuck = [sort for sort in says.of(Sort) if sort.is_relative and row.key == before.focus]
    is_exhausted = Browsing.MORE in says.browsing and row.key in (*before.offered, before.focus)
    if stuck or (is_exhausted and not is_new_search):
        order = Order(stuck[0].field, stuck[0].is_descending) if stuck else None
        owed.append(topic.act(Move.NO_MORE, order=order))

    if not (is_chosen or row.key == before.focus) or (says.reorders and order_to_say(row, topic)):
        owed.append(offer(row, topic, is_counted=any(act.move is Move.COUNT for act in owed)))
    elif (fields := _to_inform_of(row, topic)) is not None:
        owed.append(topic.act(Move.INFORM, row, fields=fields, extras=_extras(row, topic, fields)))
    return Plan((*owed, *_further_answers(row, topic)), ask_after(row, topic))


def count(topic: Topic) -> Act:
    search = topic.search
    return topic.act(Move.COUNT, wanted=search.wanted, gaps=search.has_gaps, count=len(search.matches))


def needs_count(topic: Topic) -> bool:
    """A row's own values show what was searched for, unless that was a route, a range or an exclusion."""
    return topic.is_journey or any(only_value(each) is None for each in topic.search.wanted.values())


def offer(row: Row, topic: Topic, *, is_counted: bool) -> Act:
    searched = topic.domain.keys(*TIMES) if topic.is_journey else topic.search.wanted
    fields = [*searched, *(sort.field for sort in topic.says.of(Sort)), *_asked(row, topic)]
    # After "there are 9 museums", that it is a museum goes without saying.
    implied = topic.domain.keys(Role.CATEGORY) if is_counted and topic.wanted(Role.CATEGORY) else ()
    told, order = known(row, topic, (key for key in fields if key not in implied)), order_to_say(row, topic)
    extras, gaps = _extras(row, topic, fields), _may_tie(row, order, topic)
    return topic.act(Move.OFFER, row, fields=told, extras=extras, order=order, gaps=gaps)


def _may_tie(row: Row, order: Order | None, topic: Topic) -> bool:
    """Whether another row is as good, or does not say."""
    if not order or not order.field:
        return False
    matches, key = topic.search.matches, order.field
    return key not in matches[-1].facts or any(each.facts.get(key) == row.facts[key] for each in matches[1:2])


def order_to_say(row: Row, topic: Topic) -> Order | None:
    order = None if topic.search.is_by_name and len(topic.search.matches) == 1 else topic.search.order
    if not order or row != topic.search.matches[0] or any(sort.is_relative for sort in topic.says.of(Sort)):
        return None
    return order if (row.position if order.near else order.field in row.facts) else None


def ask_after(row: Row, topic: Topic) -> tuple[Ending, ...]:
    """The ways to go on from a row. The fixed rule does not offer to book it twice running."""
    update = topic.update
    is_new = row.key not in (topic.frame_before.focus, topic.frame.focus)
    is_booked = any(booking.row == row.key for booking in topic.situation.standing(update.state))
    book, suits, more = (topic.act(Move.ASK_BOOK),), (topic.act(Move.ASK_SUITS),), (Act(Move.ASK_MORE),)
    if not topic.domain.details or is_booked or (topic.frame.is_declined and not is_new):
        return (suits, more, ()) if is_new else (more, ())
    if topic.says.has(c.Pick, c.Give) or update.says_yes_to(Move.ASK_BOOK):
        return (book,)
    if update.before.has_asked(Move.ASK_BOOK) and row.key == topic.frame_before.focus:
        return (more, book, ())
    return (book, suits if is_new else more, ())


def known(row: Row, topic: Topic, keys: Iterable[str]) -> tuple[str, ...]:
    """Those of the fields that can be stated of the row. Its name goes without saying."""
    fields, name = topic.domain.fields, topic.domain.name
    return tuple(key for key in dict.fromkeys(keys) if key in row.facts and fields[key] is not name)


def _to_inform_of(row: Row, topic: Topic) -> tuple[str, ...] | None:
    """None if the row need not be spoken of. It must be if it is news, so that a misreading shows."""
    says, commands = topic.says, topic.update.commands
    if (
        topic.update.state.draft(topic.key)
        and not commands.asks
        and (says.has(c.Book, c.Give) or not says.searches)
    ):
        return None  # the question or the read-back that follows names it
    told = [each.field for each in says.of(c.Constrain) if each.field in topic.search.wanted]
    if fields := known(row, topic, [*([] if topic.is_journey else told), *_asked(row, topic)]):
        return fields
    is_about_it = says.has(c.Pick, c.Give, c.Book) or commands.has(c.Unheld, Signal.DECLINE, Signal.THANK)
    if says.has(Ask, c.Near) or (is_about_it and topic.update.before.rows_said == {row.key}):
        return None
    return () if commands.has(c.Unheld) or says.has(c.Book) else _describing(row, topic)


def _further_answers(row: Row, topic: Topic) -> Iterator[Act]:
    town = topic.situation.town
    for hours, when in list(_moments_asked(row, topic).items())[:1]:
        move = Move.OPEN if town.is_open(row, when) else Move.CLOSED
        yield topic.act(move, row, fields=(hours,), wanted={hours: when})
    wanted = dict.fromkeys([*_asked(row, topic), *(sort.field for sort in topic.says.of(Sort))])
    if unknown := tuple(key for key in wanted if key not in row.facts):
        yield topic.act(Move.UNKNOWN, row, fields=unknown)
    for anchor in filter(None, [town.row(near.row or "") for near in topic.says.of(c.Near)][:1]):
        unplaced = [each for each in (row, anchor) if not each.position]
        if not unplaced:
            yield topic.act(Move.DISTANCE, row, anchor)
        elif not unknown:
            yield Act(Move.UNKNOWN, unplaced[0].domain, (unplaced[0].key,))


def _moments_asked(row: Row, topic: Topic) -> dict[str, OpenAt]:
    """By the field that holds the hours. Hours that cannot be read are only stated."""
    asked = {
        ask.field: ask.whether for ask in topic.says.of(Ask) if ask.field and isinstance(ask.whether, OpenAt)
    }
    return {key: when for key, when in asked.items() if topic.situation.town.is_open(row, when) is not None}


def _asked(row: Row, topic: Topic) -> list[str]:
    answerable = topic.domain.fields.keys() - _moments_asked(row, topic).keys()
    asked = [key for key in topic.frame.questions if key in answerable]
    if Ask(topic.key) in topic.says:
        asked += known(row, topic, [*_describing(row, topic), *topic.domain.keys(*_IN_FULL)])
    return asked


def _describing(row: Row, topic: Topic) -> tuple[str, ...]:
    keys = topic.domain.keys(*(TIMES if topic.is_journey else _DESCRIBING))
    return known(row, topic, keys)[:MAX_DESCRIBING] or _extras(row, topic, ())[:2]


def _extras(row: Row, topic: Topic, fields: Iterable[str]) -> tuple[str, ...]:
    """Codes and notes, like a website, are told only to those who ask. Hours fill a reply by themselves."""
    left_out = {*fields, *topic.domain.keys(*_ON_REQUEST)}
    telling = (
        each for each in topic.domain.fields.values() if each.is_searchable or each.role is not Role.OTHER
    )
    is_full = any(topic.domain.fields[key].kind is Kind.HOURS for key in topic.frame.questions)
    return known(row, topic, (e.key for e in telling if e.key not in left_out and not is_full))[:MAX_EXTRAS]
