"""Settles what a message orders done to bookings that exist, in the light of what is under way."""

from msgspec.structs import replace

from service.booking.record import Action
from service.dialogue.heard import Commands
from service.dialogue.selection import select
from service.dialogue.situation import Situation
from service.dialogue.slots import TIMES, slot
from service.dialogue.state import Choosing, Draft, State
from service.schema import Role, Schema, Shape
from service.schema.constraints import only_value
from service.understanding.commands import (
    Ask,
    Book,
    Cancel,
    Change,
    Constrain,
    DomainCommand,
    Give,
    Seek,
    Shift,
    Show,
    Signal,
    Which,
)


def settle(commands: Commands, state: State, situation: Situation) -> Commands:
    """Afterwards each `Change`, `Cancel` and `Show` is about a booking that was made, and none is implied."""
    schema = situation.town.schema
    commands = _questions_of_bookings(commands, state, schema)
    if state.choosing:
        commands = _choice(commands, state.choosing, schema)
    commands = _with_named_venue(commands, state, situation)
    commands = _with_awaited_cancellations(commands, state)
    commands = _with_implied_change(commands, state, situation)
    for order in commands.orders:
        if _is_about_draft(order, state, situation):
            commands = commands.without(order)
            is_cancel = isinstance(order, Cancel)
            commands = commands.plus(Signal.NEVER_MIND if is_cancel else Seek(state.drafts[-1].domain))
        elif isinstance(order, Change) and _is_about_search(order, commands, state, situation):
            commands = commands.without(order)
    return commands


def _questions_of_bookings(commands: Commands, state: State, schema: Schema) -> Commands:
    """A taxi's car is a question for its booking. A booking that is being ordered will state all it holds."""
    for ask in commands.of(Ask):
        domain = schema[ask.domain]
        if domain.shape is Shape.SERVICE or (ask.field and ask.field not in domain.fields):
            commands = commands.without(ask).plus(Show(Which(domain.key)))
    if commands.has(Book, Give) or (state.pending and commands.has(Signal.YES)):
        return commands.without(*(show for show in commands.of(Show) if _is_vague(show.which)))
    return commands


def _choice(commands: Commands, choosing: Choosing, schema: Schema) -> Commands:
    """After "which booking?", a venue, a kind, a day or a time is an answer and no search."""
    order = Cancel if choosing.action is Action.CANCEL else Change
    if commands.has(order):
        return Commands((*choosing.amendments, *commands))
    if commands.has(Cancel, Change, Book) or commands.asks or len(commands.domains) != 1:
        return commands
    domain = schema[commands.domains[0]]
    says = [(each.field, only_value(each.constraint)) for each in commands.of(Constrain)]
    says += [(each.detail, each.value) for each in commands.of(Give)]
    which = Which(domain.key if commands.has(Seek) else None)
    for key, value in says:
        field = slot(domain, key)
        if value and field is domain.name:
            which = replace(which, name=value)
        elif value and field and (field.role is Role.DATE or field.role in TIMES):
            which = replace(which, date=value) if field.role is Role.DATE else replace(which, time=value)
        else:
            return commands
    if which == Which():
        return commands
    rest = (command for command in commands if not isinstance(command, DomainCommand))
    return Commands((*choosing.amendments, *rest, order(which)))


def _with_named_venue(commands: Commands, state: State, situation: Situation) -> Commands:
    """A venue beside an order picks out the booking, unless it is where the user would rather go."""
    orders = commands.orders
    if len(orders) != 1 or commands.has(Book, Ask):
        return commands
    order = orders[0]
    for constrain in commands.of(Constrain):
        domain, name = situation.town.schema[constrain.domain], only_value(constrain.constraint)
        if domain.fields.get(constrain.field) is not domain.name or order.which.name not in (None, name):
            continue
        is_booked = any(booking.name == name for booking in situation.standing(state))
        if name and (isinstance(order, Cancel) or is_booked):
            return commands.without(order, constrain).plus(type(order)(replace(order.which, name=name)))
    return commands


def _with_awaited_cancellations(commands: Commands, state: State) -> Commands:
    """A cancellation that was read back is still meant after a yes, a question or "cancel it"."""
    awaited = [
        Cancel(Which(reference=each.reference)) for each in state.pending if each.action is Action.CANCEL
    ]
    vague = [cancel for cancel in commands.of(Cancel) if cancel.which == Which()]
    others = commands.without(*vague)
    if others.has(Cancel, Change, Give, Shift, Signal.DECLINE, Signal.NEVER_MIND):
        return commands
    return others.plus(*awaited) if awaited and (vague or others.asks or others.has(Signal.YES)) else commands


def _with_implied_change(commands: Commands, state: State, situation: Situation) -> Commands:
    """A new detail for the venue just booked, or a booking "instead", is a change."""
    if commands.has(Change, Cancel):
        return commands
    for domain in commands.domains:
        says, frame = commands.about(domain), state.frame(domain)
        standing = situation.standing(state, domain)
        if not standing or state.draft(domain):
            continue
        if instead := [book for book in says.of(Book) if book.is_instead]:
            return commands.without(*instead).plus(Change(Which(domain)))
        in_focus = [booking for booking in standing if booking.row == frame.focus and frame.is_booked]
        if in_focus and says.has(Give, Shift) and not says.has(Book) and not says.searches:
            return commands.plus(Change(Which(domain, in_focus[0].name)))
    return commands


def _is_about_draft(order: Change | Cancel, state: State, situation: Situation) -> bool:
    if not state.drafts or order.which.reference or order.which.is_all:
        return False
    draft = state.drafts[-1]
    if draft.changes and isinstance(order, Cancel):
        return order.which == Which() and bool(state.pending)
    if _is_vague(order.which) and order.which.domain in (None, draft.domain):
        return state.domain == draft.domain or (state.question is not None and _is_asked(draft, state))
    row = situation.row(draft.row or state.frame(draft.domain).focus)
    is_booked = any(booking.stands for booking in select(order, Commands(), state, situation).bookings)
    return (
        not is_booked and row is not None and order.which.name in (None, row.name) and _is_asked(draft, state)
    )


def _is_asked(draft: Draft, state: State) -> bool:
    return state.question is not None and state.question.domain == draft.domain


def _is_about_search(change: Change, commands: Commands, state: State, situation: Situation) -> bool:
    """As in "change that to Thai", where nothing of the kind is booked."""
    searched = [domain for domain in commands.domains if commands.about(domain).searches]
    if not searched or not _is_vague(change.which):
        return False
    return not any(situation.standing(state, domain) for domain in (change.which.domain, *searched) if domain)


def _is_vague(which: Which) -> bool:
    return which == Which(which.domain)
