"""Parts a message into its requests, and finds the draft that each is about."""

from collections.abc import Sequence
from functools import reduce
from itertools import groupby

from service.booking.record import Action
from service.dialogue import commands as c
from service.dialogue.acts import Move
from service.dialogue.commands import (
    ASIDES,
    REFUSALS,
    WITHDRAWALS,
    Book,
    Change,
    Command,
    Constrain,
    Either,
    Signal,
    Then,
    Which,
)
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import MAX_PARKED, Draft, State
from service.dialogue.update.selection import is_at, select
from service.schema import Kind, NoneOf, OneOf, Role, Schema, Shape
from service.schema.calendar import DATE_KEY
from service.schema.constraints import only_value
from service.schema.details import STAY


def split(heard: Commands, state: State, situation: Situation) -> list[Commands]:
    """Never empty. An answer to the last reply comes first, wherever the message has it."""
    runs = [Commands(run) for is_then, run in groupby(heard, lambda each: each == Then()) if not is_then]
    parts = [part for run in runs for part in _alternatives(run, situation.town.schema)]
    parts = [*_way_there(parts[0], state), *parts] if parts else parts
    for position, back in enumerate(parts):
        for key in (book.domain for book in back.of(Book) if book.is_return):
            for earlier in [n for n in range(position) if key in parts[n].domains][-1:]:
                if not (parts[earlier].about(key).has(Book) or parts[earlier].orders):
                    parts[earlier] = parts[earlier].plus(Book(key))  # the way there is wanted too
    if heard.has(Book) or (state.pending and heard.has(Signal.YES)):
        parts = [_as_order(part, state, situation.town.schema) if parts[1:] else part for part in parts]
    parts.sort(key=lambda part: not (part.has(Signal.YES, *REFUSALS, Signal.START_OVER) and _is_slight(part)))
    requests: list[Commands] = []
    for part in parts:
        if requests and _belongs_with(part, requests[-1], state):
            requests[-1] = requests[-1].plus(*part)
        elif part not in requests:
            requests += _one_for_each_booking(part, state, situation)
    if len(requests) > MAX_PARKED:
        return [*requests[: MAX_PARKED - 1], requests[MAX_PARKED - 1].plus(Signal.UNCLEAR)]
    return requests or [Commands()]


def _way_there(first: Commands, state: State) -> list[Commands]:
    """ "How much is a return?" is about the journey on offer as well as the way back."""
    keys = [each.domain for each in first.of(Book) if each.is_return and first.has(c.Ask, c.Total)]
    frames = {key: state.frame(key) for key in keys if not state.draft(key)}
    return [Commands([Book(key)]) for key, frame in frames.items() if frame.focus and not frame.is_booked]


def _as_order(part: Commands, state: State, schema: Schema) -> Commands:
    """Beside another order, "and the train too" or "the 18:42 as well" orders the journey on offer."""
    match part.without(*ASIDES):
        case [c.Seek(key) | c.Pick(key)] if schema[key].shape is Shape.TIMETABLE and schema[key].details:
            frame = state.frame(key)
            is_on_offer = (frame.focus or part.has(c.Pick)) and not (frame.is_booked or state.draft(key))
            return part.plus(Book(key)) if is_on_offer else part
    return part


def _is_slight(part: Commands) -> bool:
    return not part.without(Signal, c.Alarm)


def _belongs_with(part: Commands, last: Commands, state: State) -> bool:
    """Whether it only adds to the request before it, or that was only its opening."""
    if _is_slight(last) and not last.has(Signal.YES, *WITHDRAWALS):
        return True
    exclusions = [each for each in last.of(Constrain) if isinstance(each.constraint, NoneOf)]
    if exclusions and _is_slight(last.without(*exclusions)) and part.domains == last.domains:
        return not (part.orders or last.has(Signal.YES))  # "Not that one. Show me a dearer one"
    if last.has(c.Note) and not part.without(Signal, c.Unheld) and not part.asks:
        return True  # "..., can you tell them?"
    offered = state.question.domain if state.question and state.has_asked(Move.ASK_BOOK) else None
    if offered and _is_slight(last) and last.has(Signal.YES) and Book(offered) in part and not part.searches:
        return True  # "Yes! Book it for eight"
    if part.has(c.Note) and {e.domain for e in part.of(c.Unheld) if not e.is_question} - {
        None,
        *last.domains,
    }:
        return False  # the note goes with a wish for something else
    echoes = (Book(each.domain) for each in state.pending) if last.has(Signal.YES) else ()
    own = part.without(Signal, c.Alarm, c.Note, *echoes)
    return not own or (not own.without(c.Ask, c.Unheld) and {*own.domains} <= {*last.domains} != set())


def _alternatives(run: Commands, schema: Schema) -> list[Commands]:
    """Searches for one kind of venue become one. Any others are seen to one after the other."""
    sides = [Commands(side) for is_or, side in groupby(run, lambda each: isinstance(each, Then)) if not is_or]
    key = run.domains[0] if len(run.domains) == 1 else ""
    if len(sides) < 2 or key not in schema or schema[key].shape is not Shape.VENUES:
        return sides
    searches = [{each.field: each.constraint for each in side.of(Constrain)} for side in sides]
    shared = reduce(lambda a, b: {field: a[field] for field in a if a[field] == b.get(field)}, searches)
    own = tuple({field: each[field] for field in each if field not in shared} for each in searches)
    commands: list[Command] = [Constrain(key, *each) for each in shared.items()]
    fields = {field for each in own for field in each}
    values = [each.values for search in own for each in search.values() if isinstance(each, OneOf)]
    if len(fields) == 1 and len(values) == len(own):
        commands.append(Constrain(key, fields.pop(), OneOf(tuple(dict.fromkeys(sum(values, ()))))))
    elif all(own):
        commands.append(Either(key, own))
    return [Commands((*dict.fromkeys(run.without(Constrain, Then)), *commands))]


def _one_for_each_booking(part: Commands, state: State, situation: Situation) -> list[Commands]:
    """ "Move both to Saturday" is a change to each, as is "no, for three" after two are read back."""
    match part.without(Signal, Change()):
        case [c.Give(key, detail)] if situation.town.schema[key].details[detail].role is Role.PARTY:
            own = [each for each in state.all_drafts if each.domain == key]
            if len(own) > 1 and all(state.is_read_back(each) and not each.changes for each in own):
                return [part.without(Change).plus(Change(Which(key, position=n))) for n in range(len(own))]
    match part.without(Signal, Change(), Book):
        case [c.Give(key, detail, day)] if detail == DATE_KEY and _is_ride_of_visit(key, state, situation):
            drafts = [each.domain for each in state.all_drafts]
            changes = (Change(Which(each, position=drafts[:n].count(each))) for n, each in enumerate(drafts))
            signals = [each for each in part if isinstance(each, Signal)]
            moves = zip(changes, drafts, strict=True)
            return [Commands((*signals, change, c.Give(each, DATE_KEY, day))) for change, each in moves]
    match part.orders:
        case [Change(Which(is_all=True)) as order] if not state.pending:
            bookings = [each for each in select(order, part, state, situation).bookings if each.stands]
            rest = part.without(order).plus(*(state.choosing.amendments if state.choosing else ()))
            shifted = {each.key for each in rest.of(c.Shift)}  # each moves from its own day or time
            rest = rest.without(*(each for each in rest.of(c.Give) if each.detail in shifted))
            return [rest.plus(Change(Which(reference=each.reference))) for each in bookings] or [part]
    return [part]


def _is_ride_of_visit(key: str, state: State, situation: Situation) -> bool:
    """Whether all that is read back is one visit and its rides, which make sense only on one day."""
    schema, pending = situation.town.schema, state.pending
    rides = [each for each in pending if each.domain == key and schema[key].shape is Shape.SERVICE]
    match [each for each in pending if each not in rides]:
        case [visit] if rides and len(pending) == len(state.all_drafts) and STAY.key not in visit.details:
            is_new = all(each.action is Action.MAKE for each in pending)
            is_one_day = len({each.details.get(DATE_KEY) for each in pending}) == 1
            is_dated = visit.domain in schema and DATE_KEY in schema[visit.domain].details
            return is_new and is_one_day and is_dated and all(visit.name in e.details.values() for e in rides)
    return False


def make_room(part: Commands, state: State, settled: Sequence[Draft], situation: Situation) -> State:
    """Brings forward the draft that a request is about, or parks the one that it must leave alone.

    `settled` are those that the message has already ordered or said yes to.
    """
    returning = {book.domain for book in part.of(Book) if book.is_return}
    if back := next((each for each in state.all_drafts if each.reverses and each.domain in returning), None):
        return state.resuming(back)
    is_new = any(not book.is_instead for book in part.of(Book)) or (
        part.has(c.Vacancies) and part.has(c.Give)
    )
    open_ones = [each for each in state.all_drafts if not (is_new and each.is_among(settled))]
    if len(state.all_drafts) > 1 and (meant := _meant(part, open_ones, state, situation)):
        state = state.resuming(meant)
        return state.turned_to(meant.domain, state.frame(meant.domain)).with_draft(
            state.draft(meant.domain) or meant
        )
    for key in part.domains:
        says, draft = part.about(key), state.draft(key)
        is_other_search = says.has(c.Seek, c.Browse, Either) and not part.orders and not says.has(c.Ask)
        is_other_search |= not part.orders and _goes_on(says, key, state, situation)
        if (
            draft
            and draft.is_among(settled)
            and not _is_restated(says, draft, state, situation)
            and ((is_new and says.has(Book, c.Vacancies)) or is_other_search)
        ):
            state = state.parking(key)
        elif not draft and not says.searches and not says.has(Book, c.Seek) and not part.orders:
            state = reduce(State.resuming, [each for each in state.parked if each.domain == key][-1:], state)
    return state


def _goes_on(says: Commands, key: str, state: State, situation: Situation) -> bool:
    """Whether a journey starts where the one in focus ends, and so is no correction of it."""
    domain, row = situation.town.schema[key], situation.row(state.frame(key).focus)
    origin, end = domain.field_for(Role.ORIGIN), row and row.value(domain.field_for(Role.DESTINATION))
    return bool(origin and end and Constrain(key, origin.key, OneOf((end,))) in says)


def _is_restated(says: Commands, draft: Draft, state: State, situation: Situation) -> bool:
    """Whether an order only repeats the draft's details, or names its venue and differs from it in none."""
    domain, frame = situation.town.schema[draft.domain], state.frame_of(draft)
    row = situation.row(draft.row or frame.focus)
    names = [Constrain(domain.key, domain.name.key, OneOf((row.name,)))] if row and domain.name else []
    given, is_named = {each.detail: each.value for each in says.of(c.Give)}, any(e in says for e in names)
    if draft.changes or says.without(Book(domain.key), c.Give, *names) or not (given or is_named):
        return False
    return given.items() <= ((given if is_named else {}) | frame.details).items()


def _meant(part: Commands, drafts: Sequence[Draft], state: State, situation: Situation) -> Draft | None:
    """The only one that the request's words for a booking, or its venue, fit."""
    schema = situation.town.schema
    which = part.orders[0].which if part.orders else Which()
    names = [
        only_value(each.constraint)
        for each in part.of(Constrain)
        if schema[each.domain].fields[each.field].kind is Kind.NAME and not part.asks
    ]
    name = which.name or next(iter(names), None)

    def fits(draft: Draft) -> bool:
        domain, frame = schema[draft.domain], state.frame_of(draft)
        row, day = situation.row(draft.row or frame.focus), domain.field_for(Role.DATE)
        days = (draft.details.get(DATE_KEY), frame.details.get(DATE_KEY), day and frame.held(domain, day))
        return (
            which.domain in (None, draft.domain)
            and which.reference in (None, draft.changes)
            and name in (None, row and row.name)
            and which.date in (None, *days)
            and (which.time is None or is_at(domain, frame.details | draft.details, which.time))
        )

    fitting = list(filter(fits, drafts)) if name or which != Which() else []
    is_numbered = all(each.is_queued for each in fitting)
    if which.position is not None and is_numbered and -len(fitting) <= which.position < len(fitting):
        return fitting[which.position]
    return fitting[0] if len(fitting) == 1 and which.position is None else None
