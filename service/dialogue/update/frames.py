"""How a domain's frame takes in the commands that search."""

from itertools import chain

from msgspec.structs import replace

from service.database import Row
from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.dialogue.commands import Browsing, Sort
from service.dialogue.comparison import compared
from service.dialogue.heard import Commands
from service.dialogue.search import look_up, route
from service.dialogue.situation import Situation
from service.dialogue.state import Frame, State
from service.dialogue.update.sorts import on_best_day, sorted_frame
from service.schema import Anything, Constraint, Domain, Field, NoneOf, OneOf, OpenAt, Order, Role, Shape
from service.schema.constraints import exactly
from service.schema.narrowing import merged
from service.schema.prices import main_price
from service.schema.slots import EITHER_TIME, ENDS, TIMES

MAX_WISHES = 2


def update_frame(domain: Domain, commands: Commands, state: State, situation: Situation) -> Frame:
    says, before = commands.about(domain.key), state.frame(domain.key)
    if domain.shape is Shape.SERVICE:
        return before
    frame = _let_go(domain, says, state, situation)
    frame = _with_alternatives(domain, _without_retracted(domain, frame, says), says)
    for constrain in says.of(c.Constrain):
        frame = _constrained(frame, domain.fields[constrain.field], constrain.constraint)
    if says.has(c.WrongWeekday):
        frame = frame.without(*domain.keys(Role.DATE))
    told = {each.field for each in says.of(c.Constrain)}
    frame = _turned_round(domain, frame, before, told, situation)
    # After a no, the direction was only wrong, and the times still hold.
    frame = _without_stale(domain, frame, Frame() if commands.has(c.Signal.NO) else before, told, situation)
    if not (
        domain.dates and told == {domain.dates.key} and state.draft(domain.key)
    ):  # its day, and no other event
        frame = _reconciled(domain, frame, told, situation)
    for sort in () if compared(domain, says, state, situation) else says.of(Sort):
        frame = sorted_frame(domain, frame, sort, says, state, situation)
    for near in says.of(c.Near):
        frame = frame if near.is_question else replace(frame, order=Order(near=near.row), focus=None)
    frame = on_best_day(domain, frame, situation)
    is_ranked = frame.order or domain.shape is Shape.TIMETABLE
    if is_ranked and frame.constraints != before.constraints and not says.has(c.Book):
        frame = replace(frame, focus=None)  # another may now come first
    for row in filter(None, (situation.row(pick.row) for pick in says.of(c.Pick))):
        frame = chosen(domain, frame, row, situation)

    search = look_up(domain, frame, situation)
    focus = search.matches[0] if search.is_by_name and len(search.matches) == 1 else search.focus
    if not focus and says.has(c.Constrain) and state.has_asked(Move.ASK_PICK, about=domain.key):
        fitting = [row for row in map(situation.row, state.listed) if row in search.matches]
        focus = fitting[0] if len(fitting) == 1 and not says.reorders else None  # "the one with parking"
    questions = dict.fromkeys((*frame.questions, *(ask.field for ask in says.of(c.Ask) if ask.field)))
    day = next((ask.whether.date for ask in says.of(c.Ask) if isinstance(ask.whether, OpenAt)), frame.day)
    return replace(frame, focus=focus.key if focus else None, questions=tuple(questions), day=day)


def with_wishes(
    domain: Domain, frame: Frame, commands: Commands, state: State, situation: Situation
) -> Frame:
    """Wishes that rows' prose fits replace the last. They do not displace a row that the user has chosen."""
    is_chosen = bool(frame.focus) and (domain.name is not None and domain.name.key in frame.constraints)
    wishes = tuple(
        replace(each, answers=tuple(answer for answer in each.answers if not answer.name)[:1])
        for each in commands.of(c.Unheld)
        if each.domain == domain.key
        and each.fits
        and (not frame.focus or is_a_search(each, state, situation))
    )
    if not wishes or (is_chosen and (state.draft(domain.key) or commands.about(domain.key).searches)):
        return frame
    if is_chosen and (frame.is_booked or len(situation.town.rows(domain.key)) == 1):
        return frame
    frame = frame.without(domain.name.key) if is_chosen and domain.name else frame
    still_fits = all(any(fit.row == frame.focus for fit in each.fits) for each in wishes)
    frame = replace(frame, wishes=wishes[:MAX_WISHES], focus=frame.focus if still_fits else None)
    told = (each.field for each in commands.about(domain.key).of(c.Constrain))
    # Sights are of many kinds, and a new wish that only another kind meets has moved on from the last.
    is_met = (
        domain.details
        or still_fits
        or any(row.key not in frame.offered for row in look_up(domain, frame, situation).fitting)
    )
    return frame if is_met else frame.without(*{*domain.keys(Role.CATEGORY)}.difference(told))


def is_a_search(unheld: c.Unheld, state: State, situation: Situation) -> bool:
    """A question is one only where nothing is booked, and if another row than the one in focus fits it."""
    key = unheld.domain or ""
    is_elsewhere = all(fit.row != state.frame(key).focus for fit in unheld.fits)
    return not unheld.is_question or (is_elsewhere and not (unheld.answers or situation.is_bookable(key)))


def with_total(domain: Domain, frame: Frame, commands: Commands) -> Frame:
    """Until there is a row to work out a total for, it waits as a question about the price."""
    price = main_price(domain) if commands.has(c.Total) and not frame.focus else None
    return replace(frame, questions=tuple(dict.fromkeys((*frame.questions, price.key)))) if price else frame


def chosen(domain: Domain, frame: Frame, row: Row, situation: Situation) -> Frame:
    """The user's choice of a row outranks what they searched by."""
    # A feed's journey is found only by its whole search, and so would seem to meet no single part of it.
    wanted = () if row in look_up(domain, frame, situation).matches else frame.constraints.items()
    frame = replace(frame, either=()).without(
        *(key for key, each in wanted if row not in look_up(domain, Frame({key: each}), situation).matches)
    )
    if domain.shape is Shape.VENUES and domain.name:
        frame = frame.constrained(domain.name.key, exactly(row.name))
    return replace(frame, focus=row.key)


def _let_go(domain: Domain, says: Commands, state: State, situation: Situation) -> Frame:
    """Asking for others gives up the named row and, after no match, what was in the way."""
    frame = state.frame(domain.key)
    if any(book.is_return for book in says.of(c.Book)):
        return replace(frame.without(*domain.keys(*TIMES, *ENDS)), order=None, focus=None)
    if (
        frame.is_booked
        and not says.without(c.Seek)
        and state.domain != domain.key
        and not state.draft(domain.key)
        and len(situation.town.rows(domain.key)) > 1
    ):
        return replace(
            frame, constraints={}, either=(), wishes=(), order=None, focus=None
        )  # "I need a restaurant", once more
    is_relaxing = state.has_asked(Move.ASK_RELAX, about=domain.key)
    if is_relaxing and not says.searches and (nearest := situation.row(frame.focus)):
        return chosen(domain, frame, nearest, situation)  # "it" is the one that was offered instead
    if state.question and is_relaxing and says.searches:
        alone = {
            key: Frame({key: frame.constraints[key]})
            for key in state.question.fields
            if key in frame.constraints
        }
        hopeless = [key for key in alone if not look_up(domain, alone[key], situation).matches]
        frame = frame.without(*(hopeless if says.has(c.Constrain) else state.question.fields[:1]))
    # With no row in focus the name may be a chain's, and the others are its branches.
    wants_others = says.reorders or says.browsing - {Browsing.RECOMMEND}
    is_named = domain.name and frame.focus and isinstance(frame.constraints.get(domain.name.key), OneOf)
    if domain.name and is_named and wants_others and not says.has(c.Compare):
        frame = frame.without(domain.name.key)
        # With no new row left, "another" goes back to the rest of the list that this one was picked from.
        is_last = frame.focus in state.listed and len(look_up(domain, frame, situation).matches) <= len(
            frame.offered
        )
        return replace(frame, offered=()) if is_last else frame
    return frame


def _without_retracted(domain: Domain, frame: Frame, says: Commands) -> Frame:
    """Either of a journey's times stands for both."""
    for key in (each.key for each in says.of(c.Retract) if each.key in domain.fields.keys() - domain.details):
        keys = domain.keys(*TIMES) if domain.fields[key].role in TIMES else [key]
        frame = replace(frame.without(*keys), order=None, focus=None)
    return frame


def _with_alternatives(domain: Domain, frame: Frame, says: Commands) -> Frame:
    """Alternatives replace the constraints on their fields, and give way to a later one, or to a name."""
    for either in says.of(c.Either):
        frame = replace(frame.without(*chain(*either.searches)), either=either.searches, focus=None)
    fields = {*chain(*frame.either), domain.name.key if domain.name else None}
    is_replaced = any(
        e.field in fields and not isinstance(e.constraint, NoneOf) for e in says.of(c.Constrain)
    )
    return replace(frame, either=()) if is_replaced else frame


def _constrained(frame: Frame, field: Field, constraint: Constraint) -> Frame:
    """A time ends an order only once that has found its journey: "the last train", and then "tonight"."""
    if frame.order and frame.order.near and field.role is Role.AREA and isinstance(constraint, OneOf):
        frame = replace(frame, order=None)  # a new area is instead of what it was to be near
    if frame.order and (frame.focus if field.role in TIMES else frame.order.field == field.key):
        frame = replace(frame, order=None)
    return frame.constrained(field.key, merged(field, frame.constraints.get(field.key), constraint))


def _turned_round(domain: Domain, frame: Frame, before: Frame, told: set[str], situation: Situation) -> Frame:
    """After a journey from Norwich, one "to Norwich" is the way back."""
    ends, held = domain.keys(*ENDS), route(domain, before.constraints, situation.town)
    for end, other in zip(ends, ends[::-1], strict=True):
        if told & {*ends} == {end} and end in held and frame.constraints.get(end) == held.get(other):
            return frame.constrained(other, held[end])
    return frame


def _without_stale(
    domain: Domain, frame: Frame, before: Frame, told: set[str], situation: Situation
) -> Frame:
    """An older time or price gives way to a newer one, or a time to a new day or route, if both find nothing.

    "Any time" and a change of direction leave no older time at all.
    """
    times, ends = {*domain.keys(*EITHER_TIME)}, domain.keys(*ENDS)
    is_turned = any(
        frame.constraints.get(end) == before.constraints.get(other)
        for end, other in zip(ends, ends[::-1], strict=True)
        if end in told
    )
    if is_turned or any(frame.constraints.get(key) == Anything() for key in told & times):
        return frame.without(*times - told)
    prices = {*domain.keys(Role.PRICE)}
    for rivals, newer in (prices, prices), (times, {*times, *ends, *domain.keys(Role.DATE)}):
        fresh = frame.without(*rivals - told)
        if told & newer and fresh != frame and not look_up(domain, frame, situation).matches:
            frame = fresh if look_up(domain, fresh, situation).matches else frame
    return frame


def _reconciled(domain: Domain, frame: Frame, told: set[str], situation: Situation) -> Frame:
    """Where a name and the other constraints cannot both hold, the older gives way."""

    def finds(*keys: str) -> bool:
        return bool(look_up(domain, Frame({key: frame.constraints[key] for key in keys}), situation).matches)

    name = domain.name.key if domain.name else ""
    if not told or not isinstance(frame.constraints.get(name), OneOf) or finds(*frame.constraints):
        return frame
    if name not in told:
        return frame.without(name)
    unmet = [key for key in frame.constraints.keys() - told if finds(name) and not finds(name, key)]
    return frame.without(*unmet)
