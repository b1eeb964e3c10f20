"""The rule of consent. Nothing else decides that a booking is made, changed or cancelled."""

from service.booking.record import Action, Request
from service.dialogue.proposal import Proposal, propose
from service.dialogue.situation import Situation
from service.dialogue.update import Update
from service.schema import Shape
from service.schema.constraints import only_value
from service.understanding.commands import (
    Book,
    Browse,
    Cancel,
    Change,
    Constrain,
    Give,
    Near,
    Pick,
    Refer,
    Seek,
    Shift,
    Signal,
    Sort,
    WrongWeekday,
)


def agreed(update: Update, situation: Situation) -> tuple[Request, ...]:
    """What was read back, if this message says yes to just that; or a new booking that it plainly orders."""
    proposals = [
        proposal
        for draft in update.state.drafts
        if (proposal := propose(draft, update, situation)) and proposal.is_ready
    ]
    if situation.is_consent_given:
        touched = update.commands.domains
        return (*cancellations(update), *(each.request for each in proposals if each.draft.domain in touched))
    if pending := update.before.pending:
        # Worked out afresh, so that a correction, or another session's change, voids the read-back.
        wanted = cancellations(update) or tuple(each.request for each in proposals if each.request in pending)
        if wanted == pending and _says_yes(update, pending[0]):
            return pending
    return tuple(each.request for each in proposals if _is_plain_order(each, update, situation))


def cancellations(update: Update) -> tuple[Request, ...]:
    """Those that the message orders, and that are to be read back."""
    bookings = {
        booking.reference: booking
        for selection in update.selections
        if isinstance(selection.order, Cancel) and not selection.is_ambiguous
        for booking in selection.bookings
        if booking.stands
    }
    return tuple(booking.request(Action.CANCEL) for booking in bookings.values())


def _says_yes(update: Update, request: Request) -> bool:
    """To repeat the order is a yes. To begin something else as well takes nothing from it."""
    heard, commands = update.heard, update.commands
    repeats_order = {Action.MAKE: heard.about(request.domain).has(Book), Action.CANCEL: heard.has(Cancel)}
    if commands.has_doubt or not (heard.has(Signal.YES) or repeats_order.get(request.action)):
        return False
    if any(each.is_ambiguous or not each.bookings for each in update.selections):
        return False
    for domain in commands.domains:
        says = heard.about(domain)
        is_begun = says.has(Seek, Book) and (domain != request.domain or request.action is Action.CANCEL)
        could_correct = says.has(Give, Shift, Refer, WrongWeekday)
        if domain == request.domain and request.action is not Action.CANCEL:
            if says.has(Browse, Sort, Near, Shift, WrongWeekday):
                return False
        elif could_correct and not is_begun:
            return False
    return request.action is Action.CHANGE or not commands.has(Change)


def _is_plain_order(proposal: Proposal, update: Update, situation: Situation) -> bool:
    """One message orders a new booking, gives all its details itself, and holds nothing else."""
    request, heard = proposal.request, update.heard
    domain = situation.town.schema[request.domain]
    if request.action is not Action.MAKE or request.replaces or proposal.is_date_borrowed:
        return False
    if heard.of(Book) != [Book(domain.key)] or heard.domains != [domain.key] or update.commands.has_doubt:
        return False
    if heard.has(Change, Cancel, Refer, Shift, Sort, Near, Browse, WrongWeekday):
        return False
    gives = {(give.detail, give.value) for give in heard.of(Give)}
    held = update.state.frame(domain.key).details
    if gives != held.items() or not held.items() <= request.details.items():
        return False
    if domain.shape is Shape.SERVICE:
        return True
    is_read_back = any(each.domain == domain.key for each in update.before.pending)
    return _is_named(request, update, situation) or (_is_just_offered(request, update) and not is_read_back)


def _is_named(request: Request, update: Update, situation: Situation) -> bool:
    domain = situation.town.schema[request.domain]
    if Pick(domain.key, request.row or "") in update.heard:
        return True
    if (
        domain.shape is not Shape.VENUES
        or not domain.name
        or update.state.frame(domain.key).focus != request.row
    ):
        return False
    names = [each.constraint for each in update.heard.of(Constrain) if each.field == domain.name.key]
    is_unique = len(situation.town.find(domain.key, {domain.name.key: names[0]})) == 1 if names else False
    return is_unique and [only_value(name) for name in names] == [request.name]


def _is_just_offered(request: Request, update: Update) -> bool:
    """The last reply spoke of this row and no other, and the message has not searched again."""
    spoken_of = {row for act in update.before.said for row in act.rows}
    before, after = update.before.frame(request.domain), update.state.frame(request.domain)
    return spoken_of == {request.row} and before.focus == after.focus == request.row
