"""Settles what a message orders done to bookings, in the light of what is under way."""

from collections.abc import Sequence

from msgspec.structs import replace

from service.booking.record import Action, Booking
from service.dialogue import commands as c
from service.dialogue.commands import WITHDRAWALS, Cancel, Change, Show, Signal, Which
from service.dialogue.heard import Commands
from service.dialogue.situation import Situation
from service.dialogue.state import Choosing, State
from service.dialogue.update.selection import select
from service.schema import Domain, Kind, OneOf, Role, Schema, Shape
from service.schema.calendar import DATE_KEY
from service.schema.constraints import only_value
from service.schema.slots import TIMES, slot


def resolve_orders(commands: Commands, state: State, situation: Situation) -> Commands:
    """Afterwards each `Change`, `Cancel` and `Show` is about a booking that was made, and none is implied."""
    commands = _with_questions_as_shows(_with_quoted_change(commands), state, situation)
    if state.choosing:
        commands = _with_choice(commands, state.choosing, situation.town.schema)
    commands = _with_named_venue(commands, state, situation)
    commands = _with_awaited_cancellations(commands, state)
    commands = _with_implied_change(commands, state, situation)
    commands = _with_what_is_booked(commands, state, situation)
    for order in commands.orders:
        if isinstance(order, Cancel) and Change(order.which) in commands:
            commands = commands.without(order)  # "cancel it, or no, move it"
        elif _is_about_draft(order, state, situation):
            domain = state.drafts[-1].domain
            meaning: list[c.Command] = [Signal.NEVER_MIND] if isinstance(order, Cancel) else [c.Seek(domain)]
            if isinstance(order, Cancel) and order.which != Which() and len(state.pending) > 1:
                meaning.append(c.Seek(domain))  # that one alone
            # The user may have meant one that is booked, and must not think that it is cancelled.
            is_plain = state.pending or (isinstance(order, Change) and state.drafts[-1].changes)
            may_mean_other = order.which.domain and not is_plain and situation.standing(state, domain)
            commands = commands.without(order).plus(
                *meaning, *([Show(Which(domain))] if may_mean_other else [])
            )
        elif isinstance(order, Change) and _is_about_search(order, commands, state, situation):
            commands = commands.without(order)
    return commands


def _with_quoted_change(commands: Commands) -> Commands:
    """A note beside a reference is for that booking, and orders no other."""
    match commands.without(Signal, c.Note, c.Book):
        case [Show(which) as show] if which.reference and commands.has(c.Note):
            return commands.without(show, c.Book).plus(Change(which))
    return commands


def _with_questions_as_shows(commands: Commands, state: State, situation: Situation) -> Commands:
    """A taxi's car is a question for its booking. A booking that is being ordered will state all it holds."""
    for ask in commands.of(c.Ask):
        domain, booked = situation.town.schema[ask.domain], situation.standing(state, ask.domain)
        if domain.shape is Shape.SERVICE or (ask.field and ask.field not in domain.fields):
            meaning = c.Seek(domain.key) if state.draft(domain.key) else Show(Which(domain.key))
            commands, field = commands.without(ask).plus(meaning), domain.fields.get(ask.field or "")
            if field and booked and field.key not in booked[-1].details and isinstance(meaning, Show):
                commands = commands.plus(c.Unheld(domain.key, f"the {field.label}", is_question=True))
    if commands.has(c.Book, c.Give) or (state.pending and commands.has(Signal.YES)):
        return commands.without(*(show for show in commands.of(Show) if show.which.is_vague))
    return commands


def _with_choice(commands: Commands, choosing: Choosing, schema: Schema) -> Commands:
    """After "which booking?", a venue, a kind, a day or a time is an answer, and no search."""
    order = Cancel if choosing.action is Action.CANCEL else Change
    quoted = [show for show in commands.of(Show) if show.which.reference]
    if quoted and not commands.orders:
        return Commands((*choosing.amendments, *commands.without(quoted[0]), order(quoted[0].which)))
    if commands.has(order):
        return Commands((*choosing.amendments, *commands))
    if commands.orders or commands.has(c.Book) or commands.asks or len(commands.domains) != 1:
        return commands
    if not choosing.references:
        return commands
    domain = schema[commands.domains[0]]
    which = _which(domain, commands)
    if which == Which():
        return commands
    return Commands((*choosing.amendments, *commands.without(*commands.about(domain.key)), order(which)))


def _which(domain: Domain, commands: Commands) -> Which:
    says = {each.field: only_value(each.constraint) for each in commands.of(c.Constrain)}
    says |= {each.detail: each.value for each in commands.of(c.Give)}
    which = Which(domain.key if commands.has(c.Seek) else None)
    for key, value in says.items():
        field = slot(domain, key)
        if not value or not field or not (field.kind is Kind.NAME or field.role in (Role.DATE, *TIMES)):
            return Which()
        which = replace(which, **{field.kind.value: value})
    return which


def _with_named_venue(commands: Commands, state: State, situation: Situation) -> Commands:
    """A venue beside an order picks out the booking, unless it is where the user would rather go."""
    if len(commands.orders) != 1 or commands.has(c.Book, c.Ask):
        return commands
    order, booked = commands.orders[0], {booking.name for booking in situation.standing(state)}
    for constrain in commands.of(c.Constrain):
        field = situation.town.schema[constrain.domain].fields[constrain.field]
        name = only_value(constrain.constraint) if field.kind is Kind.NAME else None
        if name and order.which.name in (None, name) and (isinstance(order, Cancel) or name in booked):
            return commands.without(order, constrain).plus(type(order)(replace(order.which, name=name)))
    return commands


def _with_awaited_cancellations(commands: Commands, state: State) -> Commands:
    """A cancellation that was read back is still meant after a yes, a question or "cancel it", and after a
    correction to something else that was read back with it."""
    awaited = [Cancel(Which(reference=e.reference)) for e in state.pending if e.action is Action.CANCEL]
    if not awaited or commands.has(*WITHDRAWALS):
        return commands
    is_affirmed = commands.asks or commands.has(Signal.YES)
    if not state.awaits_cancelling:
        is_amended = commands.has(c.Note) or any(each.domain in commands.domains for each in state.pending)
        return (
            commands.plus(*awaited) if (is_affirmed or is_amended) and not commands.has(Cancel) else commands
        )
    others = commands.without(Cancel())
    is_overruled = others.orders or others.has(c.Give, c.Shift, c.Retract, c.Note)
    return others.plus(*awaited) if (is_affirmed or Cancel() in commands) and not is_overruled else commands


def _with_what_is_booked(commands: Commands, state: State, situation: Situation) -> Commands:
    """In "my train is late, push it back", with no train booked, the train is only the reason."""
    booked = {booking.domain for booking in situation.standing(state)}
    altered = {each.domain for each in commands if isinstance(each, c.Give | c.Shift)}
    if state.domain and not altered & booked and _only_retimes(commands, state, situation.town.schema):
        altered = {state.domain}
    match commands.orders, [*altered & booked]:
        case [Change(Which(str(kind)) as which) as order], [meant] if which.is_vague and kind not in booked:
            return commands if state.draft(kind) else commands.without(order).plus(Change(Which(meant)))
    return commands


def _only_retimes(commands: Commands, state: State, schema: Schema) -> bool:
    """Whether all that they give is a time, for a journey of which nothing is known."""
    match commands.without(Signal, Change, c.Seek):
        case [c.Constrain(key, field) | c.Shift(key, field)] if key not in state.frames:
            return schema[key].shape is Shape.TIMETABLE and field in schema[key].keys(*TIMES)
    return False


def _with_implied_change(commands: Commands, state: State, situation: Situation) -> Commands:
    """A new detail for the venue just booked, or a booking "instead", is a change."""
    for domain in () if commands.orders else commands.domains:
        says, frame = commands.about(domain), state.frame(domain)
        standing = situation.standing(state, domain)
        if moved := _retimed(standing, says, state, situation):
            return commands.without(*says.of(c.Constrain)).plus(Change(Which(reference=moved.reference)))
        if not standing or state.draft(domain):
            continue
        if instead := [book for book in says.of(c.Book) if book.is_instead]:
            return commands.without(*instead).plus(Change(Which(domain)))
        in_focus = [booking for booking in standing if booking.row == frame.focus and frame.is_booked]
        if says.has(c.Book, c.Vacancies) or says.searches:
            continue
        if in_focus and says.has(c.Give, c.Shift, c.Retract):
            return commands.plus(Change(Which(domain, in_focus[0].name)))
        if says.has(c.Retract) and not frame.details:
            return commands.plus(Change(Which(domain)))
    return commands


def _retimed(
    standing: Sequence[Booking], says: Commands, state: State, situation: Situation
) -> Booking | None:
    """ "Chez Odile at 20:30", with no order and no other day, is about the one booking that it has."""
    match says.without(c.Give, c.Shift):
        case [c.Constrain(key, field, OneOf([name]))] if says.has(c.Give, c.Shift):
            draft, frame = state.draft(key), state.frame(key)
            given = ({} if frame.is_booked else frame.details) | {e.detail: e.value for e in says.of(c.Give)}
            own = [
                each
                for each in standing
                if each.name == name and given.get(DATE_KEY) in (None, each.latest.details.get(DATE_KEY))
            ]
            is_named = situation.town.schema[key].fields[field].kind is Kind.NAME
            return own[0] if is_named and len(own) == 1 and not (draft and frame.focus) else None
    return None


def _is_about_draft(order: Change | Cancel, state: State, situation: Situation) -> bool:
    which, draft = order.which, state.drafts[-1] if state.drafts else None
    if draft is None or which.reference or which.is_all or state.is_choosing:
        return False
    if which.position is not None and len(state.all_drafts) > 1 and draft.is_queued and not draft.changes:
        return True  # of those that were read back
    if draft.changes and isinstance(order, Cancel):
        return which == Which() and bool(state.pending)
    if draft.domain not in (state.domain, state.question and state.question.domain):
        return False
    if which.is_vague:
        return which.domain in (None, draft.domain)
    row = situation.row(draft.row or state.frame(draft.domain).focus)
    fits_another = any(booking.stands for booking in select(order, Commands(), state, situation).bookings)
    return (
        which.name in (None, row and row.name) and which.domain in (None, draft.domain) and not fits_another
    )


def _is_about_search(change: Change, commands: Commands, state: State, situation: Situation) -> bool:
    """As in "change that to Thai", where nothing of the kind is booked."""
    searched = {domain for domain in commands.domains if commands.about(domain).searches}
    booked = {booking.domain for booking in situation.standing(state)}
    return bool(searched) and change.which.is_vague and booked.isdisjoint({*searched, change.which.domain})
