"""What a reply owes about the one row that it offers, or answers for."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from service.database import Row
from service.database.landmarks import Landmark
from service.dialogue import commands as c
from service.dialogue.acts import Act, Ending, Move, Plan
from service.dialogue.commands import Ask, Browsing, Signal, Sort
from service.dialogue.comparison import FEW, level
from service.dialogue.policy.domain_turn import DomainTurn
from service.schema import YES, Constraint, Field, Kind, NoneOf, OneOf, OpenAt, Order, Role
from service.schema.constraints import only_value

MAX_EXTRAS = 8
MAX_DESCRIBING = 3
_DESCRIBING = (Role.CATEGORY, Role.STYLE, Role.AREA, Role.PRICE, Role.RATING)
_IN_FULL = (Role.DESCRIPTION, Role.PRICE, Role.DURATION, Role.ADDRESS, Role.PHONE)
_CONTACTS = (Role.AREA, Role.ADDRESS, Role.POSTCODE, Role.PHONE)
_ON_REQUEST = (Role.DESCRIPTION, Role.DATE, Role.EMAIL, Role.WEBSITE)


def plan_row(row: Row, turn: DomainTurn) -> Plan:
    search, says, before = turn.search, turn.says, turn.frame_before
    is_new_search = says.has(c.Either) or (
        says.has(c.Constrain) and before.constraints != turn.frame.constraints
    )
    is_new_search |= turn.is_journey and says.reorders and not before.focus  # its route is still unsaid
    is_chosen = row == search.focus and (search.is_by_name or says.has(c.Pick))
    is_chosen |= row.key == before.focus and turn.update.commands.asks and not turn.is_journey
    owed: list[Act] = []
    if Browsing.COUNT in says.browsing or (is_new_search and needs_count(turn) and not is_chosen):
        owed.append(count(turn))

    stuck = [e for e in says.of(Sort) if row.key == e.than or (e.is_relative and row.key == before.focus)]
    if row.key == before.focus and turn.frame.order == before.order and not says.has(c.Constrain, c.Compare):
        stuck = says.of(Sort)  # the same order again
    is_exhausted = Browsing.MORE in says.browsing and row.key in (*turn.frame.offered, before.focus)
    if stuck or (is_exhausted and not is_new_search):
        order = Order(stuck[0].field, stuck[0].is_descending) if stuck else None
        owed.append(turn.act(Move.NO_MORE, order=order))

    if not (is_chosen or row.key == before.focus) or (says.reorders and order_to_say(row, turn)):
        telling = (
            () if turn.is_journey or (search.order and not search.order.near) else _describing(row, turn)
        )
        owed.append(offer(row, turn, telling, is_counted=any(act.move is Move.COUNT for act in owed)))
    elif (fields := _to_inform_of(row, turn)) is not None:
        owed.append(turn.act(Move.INFORM, row, fields=fields, extras=_extras(row, turn, fields)))
    return Plan((*owed, *_further_answers(row, turn)), ask_after(row, turn))


def count(turn: DomainTurn) -> Act:
    search = turn.search
    return turn.act(
        Move.COUNT,
        wanted=as_said(turn),
        either=search.either,
        gaps=search.has_gaps,
        count=len(search.matches),
    )


def as_said(turn: DomainTurn) -> dict[str, Constraint]:
    """What is "not expensive" is "cheap or moderately priced"."""
    town, said = turn.situation.town, dict(turn.search.wanted)
    for key, wish in turn.search.wanted.items():
        if isinstance(wish, NoneOf):
            rest = OneOf(tuple(each for each in turn.domain.fields[key].ranks if each not in wish.values))
            if rest.values and len(town.find(turn.key, {key: rest})) == len(town.find(turn.key, {key: wish})):
                said[key] = rest
    return said


def needs_count(turn: DomainTurn) -> bool:
    """A row's own values show what was searched for, unless that was a route, a range or alternatives."""
    search = turn.search
    unshown = (e for e in search.wanted.values() if only_value(e) is None and not isinstance(e, NoneOf))
    is_unnamed = turn.is_one_of_several and search.order and not search.order.near  # "the cheapest one"
    return bool(turn.is_journey or search.either or any(unshown) or is_unnamed) and not has_implied_bound(
        turn
    )


def has_implied_bound(turn: DomainTurn) -> bool:
    """A count would have to state it, and the user would hear a limit that they never gave."""
    return not turn.search.wanted.keys().isdisjoint(turn.frame.implied)


def offer(row: Row, turn: DomainTurn, telling: Iterable[str] = (), *, is_counted: bool) -> Act:
    """`telling` are fields that set it apart from the other matches."""
    searched = () if turn.is_journey else chain(turn.search.wanted, *turn.search.either)
    order = order_to_say(row, turn)
    sorted_by = filter(None, (*(sort.field for sort in turn.says.of(Sort)), order.field if order else None))
    where = () if turn.domain.timing or turn.situation.town.business else turn.domain.keys(Role.AREA)[:1]
    fields = [*turn.domain.timing, *searched, *telling, *where, *sorted_by, *_asked(row, turn)]
    if not (turn.domain.details or turn.situation.town.business or turn.is_one_of_several):
        fields += turn.domain.keys(Role.ADDRESS)  # with nothing to book, the next step is to go there
    # After "there are 9 museums in the west", that it is a museum in the west goes without saying.
    counted = turn.search.wanted if is_counted and not turn.is_journey else {}
    implied = [key for key, each in counted.items() if only_value(each) is not None]
    implied = [key for key in implied if key not in (*turn.domain.timing, *turn.frame.questions)]
    styles, repeating = turn.domain.keys(Role.STYLE), [key for key in _implied(row, turn) if key in fields]
    if repeating:  # of a style and the flag that says the same, the one that was searched by is told
        implied = [*implied, *(repeating if turn.search.wanted.keys() & styles else styles)]
    told, extras = known(row, turn, (key for key in fields if key not in implied)), _extras(row, turn, fields)
    gaps, ties = _rivals(row, order, turn)
    return turn.act(Move.OFFER, row, fields=told, extras=extras, order=order, gaps=gaps, count=ties or None)


def _rivals(row: Row, order: Order | None, turn: DomainTurn) -> tuple[bool, int]:
    """Whether some rows do not say, and how many of the next few are as good."""
    if not order or not order.field:
        return False, 0
    matches = turn.search.matches
    first, *others = (level(each, order, turn.situation) for each in (row, *matches[1:FEW]))
    return level(matches[-1], order, turn.situation) is None, others.count(first)


def order_to_say(row: Row, turn: DomainTurn) -> Order | None:
    order = None if turn.search.is_by_name and len(turn.search.matches) == 1 else turn.search.order
    is_relative = (
        order and not order.date and any(sort.is_relative or sort.than for sort in turn.says.of(Sort))
    )
    if not order or row != turn.search.matches[0] or is_relative or turn.search.fitting:
        return None
    return order if (row.position if order.near else level(row, order, turn.situation) is not None) else None


def ask_after(row: Row, turn: DomainTurn) -> tuple[Ending, ...]:
    """The ways to go on from a row. The fixed rule does not offer to book it twice running."""
    update = turn.update
    is_new = row.key not in (turn.frame_before.focus, turn.frame.focus)
    is_booked = any(booking.row == row.key for booking in turn.situation.standing(update.state))
    book, suits, more = (turn.act(Move.ASK_BOOK),), (turn.act(Move.ASK_SUITS),), (Act(Move.ASK_MORE),)
    if not turn.is_bookable(row) or is_booked or (turn.frame.is_declined and not is_new):
        return (suits, more, ()) if is_new else (more, ())
    if turn.says.has(c.Pick, c.Give) or update.says_yes_to(Move.ASK_BOOK):
        return (book,)
    if not is_new and any(e.is_question and not _is_answered(e, row) for e in update.commands.of(c.Unheld)):
        return (more, ())
    if update.before.has_asked(Move.ASK_BOOK) and row.key == turn.frame_before.focus:
        return (more, book, ())
    return (book, suits) if is_new else (book, more, ())


def _is_answered(unheld: c.Unheld, row: Row) -> bool:
    return any(each.name in ("", row.name) for each in unheld.answers) or any(
        e.row == row.key for e in unheld.fits
    )


def known(row: Row, turn: DomainTurn, keys: Iterable[str]) -> tuple[str, ...]:
    """Those of the fields that can be stated of the row. Its name goes without saying."""
    fields, name = turn.domain.fields, turn.domain.name
    return tuple(key for key in dict.fromkeys(keys) if key in row.facts and fields[key] is not name)


def _to_inform_of(row: Row, turn: DomainTurn) -> tuple[str, ...] | None:
    """None if the row need not be spoken of. It must be if it is news, so that a misreading shows."""
    says, commands = turn.says, turn.update.commands
    if (
        turn.update.state.draft(turn.key)
        and not commands.asks
        and (says.has(c.Book, c.Give) or not says.searches)
    ):
        return None  # the question or the read-back that follows names it
    told = [each.field for each in says.of(c.Constrain) if each.field in turn.search.wanted]
    kinds = [key for key in told if key in turn.domain.keys(Role.CATEGORY, Role.STYLE)]
    is_in_passing = commands.asks or len(commands.domains) > 1
    if is_in_passing and row.key == turn.frame_before.focus:  # "the museum" only names it
        told = [key for key in told if key not in kinds]
    elif told and told == turn.domain.keys(Role.CATEGORY) and not commands.asks:
        told = _beyond_a_listing(turn)  # that a museum is a museum is no news
    elif told[1:]:
        told = [key for key in told if key not in kinds or str(row.facts.get(key, "?")[0]) not in row.name]
    if fields := known(row, turn, [*([] if turn.is_journey else told), *_asked(row, turn)]):
        return fields
    if turn.domain.name and turn.domain.name.key in turn.frame.questions:
        return ()  # "what is the train's ID?"
    is_about_it = says.has(c.Pick, c.Give, c.Book, c.Note) or commands.has(
        c.Unheld, Signal.DECLINE, Signal.THANK
    )
    if (
        says.has(Ask, c.Near)
        or commands.has(c.Total)
        or (is_about_it and turn.update.before.rows_said == {row.key})
    ):
        return None
    if commands.has(c.Unheld) or says.has(c.Book):
        return None if commands.asks and row.key == turn.frame_before.focus else ()
    is_known = row.key in turn.frame_before.offered
    if is_known and turn.update.state.draft(turn.key):
        return None
    more = known(row, turn, _beyond_a_listing(turn)) if says.searches else ()
    return (*(() if is_known and more else _describing(row, turn)), *more)


def _beyond_a_listing(turn: DomainTurn) -> list[str]:
    """Where nothing is booked, the next step is to go there."""
    visiting = [*turn.domain.keys(Role.ADDRESS), *([turn.domain.hours.key] if turn.domain.hours else [])]
    return [*turn.domain.keys(Role.DESCRIPTION), *(() if turn.domain.details else visiting)]


def _further_answers(row: Row, turn: DomainTurn) -> Iterator[Act]:
    town = turn.situation.town
    for hours, when in list(_moments_asked(row, turn).items())[:1]:
        move = Move.OPEN if town.is_open(row, when) else Move.CLOSED
        yield turn.act(move, row, fields=(hours,), wanted={hours: when})
    wanted = dict.fromkeys([*_asked(row, turn), *(sort.field for sort in turn.says.of(Sort))])
    if unknown := tuple(key for key in wanted if key not in row.facts):
        yield turn.act(Move.UNKNOWN, row, fields=unknown)
    order = turn.search.order if row.key != turn.frame_before.focus else None
    anchor = town.place(next((near.row for near in turn.says.of(c.Near)), order.near if order else None))
    unplaced = [each for each in (row, anchor) if isinstance(each, Row) and not each.position]
    if anchor and not unplaced and (anchor != row or turn.says.has(c.Near)):
        yield distance(row, anchor, turn)
    elif unplaced and turn.says.has(c.Near) and not unknown:
        yield Act(Move.UNKNOWN, unplaced[0].domain, (unplaced[0].key,))


def distance(row: Row, anchor: Row | Landmark, turn: DomainTurn) -> Act:
    if isinstance(anchor, Row):
        return turn.act(Move.DISTANCE, row, anchor)
    return turn.act(Move.DISTANCE, row, order=Order(near=anchor.key))


def _moments_asked(row: Row, turn: DomainTurn) -> dict[str, OpenAt]:
    """By the field that holds the hours. Hours that cannot be read are only stated."""
    asked = {
        ask.field: ask.whether for ask in turn.says.of(Ask) if ask.field and isinstance(ask.whether, OpenAt)
    }
    return {key: when for key, when in asked.items() if turn.situation.town.is_open(row, when) is not None}


def _asked(row: Row, turn: DomainTurn) -> list[str]:
    answerable = turn.domain.fields.keys() - _moments_asked(row, turn).keys()
    asked = [key for key in turn.frame.questions if key in answerable]
    # "How much is it?" may mean any of several prices.
    amounts = [key for key in turn.domain.keys(Role.PRICE) if turn.domain.fields[key].kind is Kind.NUMBER]
    if row.key == turn.frame_before.focus and known(row, turn, (key for key in amounts if key in asked)):
        asked = [key for key in asked if key in amounts or key not in turn.domain.keys(Role.PRICE)]
    if {*asked} & {*turn.domain.keys(Role.PRICE)}:
        asked += known(row, turn, (key for key in amounts[:MAX_DESCRIBING] if key not in asked))
    if Ask(turn.key) in turn.says:
        asked += known(
            row, turn, [*_describing(row, turn), *turn.domain.keys(*_IN_FULL), *_beyond_a_listing(turn)]
        )
    return asked


def _describing(row: Row, turn: DomainTurn) -> tuple[str, ...]:
    keys = [*turn.domain.timing, *(() if turn.is_journey else turn.domain.keys(*_DESCRIBING))]
    return known(row, turn, keys)[:MAX_DESCRIBING] or _extras(row, turn, ())[:2]


def _implied(row: Row, turn: DomainTurn) -> list[str]:
    """Flags that only repeat the row's style: a vegetarian restaurant has vegetarian food."""
    styles = {str(each).lower() for key in turn.domain.keys(Role.STYLE) for each in row.facts.get(key, ())}
    flags = (
        each for each in turn.domain.fields.values() if each.kind is Kind.FLAG and row.value(each) == YES
    )
    return [each.key for each in flags if each.label.lower().removesuffix(" food") in styles]


def _is_beside_the_point(field: Field, row: Row, turn: DomainTurn) -> bool:
    """Nobody is told unasked what a row lacks, and an answer may only add more of the same sort."""
    if row.key == turn.frame_before.focus and turn.says.has(Ask) and not turn.is_journey:
        return field.role not in _CONTACTS or {*turn.frame.questions}.isdisjoint(turn.domain.keys(*_CONTACTS))
    return field.kind is Kind.FLAG and row.value(field) != YES


def _extras(row: Row, turn: DomainTurn, fields: Sequence[str]) -> tuple[str, ...]:
    """Codes and notes, like a website, are told only to those who ask. Hours fill a reply by themselves."""
    left_out = {*fields, *turn.domain.keys(*_ON_REQUEST), *_implied(row, turn)}
    left_out.update(each.key for each in turn.domain.fields.values() if _is_beside_the_point(each, row, turn))
    if left_out.intersection(fields, _implied(row, turn)):
        left_out.update(turn.domain.keys(Role.STYLE))
    telling = (
        each for each in turn.domain.fields.values() if each.is_searchable or each.role is not Role.OTHER
    )
    is_full = any(turn.domain.fields[key].kind is Kind.HOURS for key in turn.frame.questions)
    is_full |= turn.is_one_of_several and bool(fields)
    return known(row, turn, (e.key for e in telling if e.key not in left_out and not is_full))[:MAX_EXTRAS]
