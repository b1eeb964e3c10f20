"""The rule of consent. Nothing else decides that a booking is made, changed or cancelled."""

from service.booking.record import Action, Request
from service.dialogue import commands as c
from service.dialogue.commands import Book, Cancel, Change, Give, Signal
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.proposal import Proposal, propose
from service.dialogue.situation import Situation
from service.dialogue.update import Update
from service.schema import Shape
from service.schema.constraints import exactly

_INDIRECT = (c.Shift, c.Sort, c.Near, c.Browse, c.WrongWeekday)


def agreed(update: Update, situation: Situation) -> tuple[Request, ...]:
    """What was read back, if this message says yes to just that; or a new booking that it plainly orders."""
    proposals = (propose(draft, DomainTurn(draft.domain, update, situation)) for draft in update.state.drafts)
    ready = [proposal for proposal in proposals if proposal and proposal.is_ready]
    if situation.is_consent_given:
        touched = [each.request for each in ready if each.draft.domain in update.commands.domains]
        return cancellations(update) or tuple(touched)
    # Worked out afresh, so that a correction, or another session's change, voids the read-back.
    pending = update.before.pending
    wanted = cancellations(update) or tuple(each.request for each in ready if each.request in pending)
    if pending and wanted == pending and _says_yes(update, pending[0]):
        return pending
    return tuple(
        each.request
        for each in ready
        if _is_plain_order(each, DomainTurn(each.draft.domain, update, situation))
    )


def cancellations(update: Update) -> tuple[Request, ...]:
    """Those that the message orders, and that are to be read back."""
    plain = [each for each in update.selections if isinstance(each.order, Cancel) and not each.is_ambiguous]
    bookings = {booking.reference: booking for each in plain for booking in each.bookings if booking.stands}
    return tuple(booking.request(Action.CANCEL) for booking in bookings.values())


def _says_yes(update: Update, request: Request) -> bool:
    """To repeat the order is a yes. To begin something else as well takes nothing from it."""
    heard, others = update.heard, set(update.commands.domains) - {request.domain}
    wishes = [each for each in heard.of(c.Unheld) if each.domain in others and not each.is_question]
    commands = update.commands.without(*wishes)
    repeats_order = {Action.MAKE: heard.about(request.domain).has(Book), Action.CANCEL: heard.has(Cancel)}
    if commands.has_doubt or not (heard.has(Signal.YES) or repeats_order.get(request.action)):
        return False
    if any(each.is_ambiguous or not each.bookings for each in update.selections):
        return False
    if commands.has(Change) and request.action is not Action.CHANGE:
        return False
    for domain in heard.domains:
        says = heard.about(domain)
        if domain == request.domain and request.action is not Action.CANCEL:
            may_correct = says.has(*_INDIRECT)  # a direct correction has already altered the request
        else:
            may_correct = says.has(Give, c.Shift, c.Refer, c.WrongWeekday) and not says.has(c.Seek, Book)
        if may_correct:
            return False
    return True


def _is_plain_order(proposal: Proposal, turn: DomainTurn) -> bool:
    """One message orders a new booking, gives all its details itself, and holds nothing else."""
    request, heard = proposal.request, turn.update.heard
    if request.action is not Action.MAKE or request.replaces or proposal.is_date_guessed:
        return False
    if heard.of(Book) != [Book(turn.key)] or heard.domains != [turn.key]:
        return False
    if heard.orders or heard.has(c.Ask, c.Refer, *_INDIRECT) or turn.update.commands.has_doubt:
        return False
    if {(give.detail, give.value) for give in heard.of(Give)} != turn.frame.details.items():
        return False
    return turn.domain.shape is Shape.SERVICE or _is_named(request, turn) or _is_just_offered(request, turn)


def _is_named(request: Request, turn: DomainTurn) -> bool:
    """By its place in a list, or by a name that no other row has."""
    heard, name = turn.update.heard, turn.domain.name
    if c.Pick(turn.key, request.row or "") in heard:
        return True
    if turn.is_journey or not name or not request.name:
        return False
    named = exactly(request.name)
    said = [each.constraint for each in heard.of(c.Constrain) if each.field == name.key]
    return said == [named] and len(turn.situation.town.find(turn.key, {name.key: named})) == 1


def _is_just_offered(request: Request, turn: DomainTurn) -> bool:
    """The last reply spoke of this row and no other, and read nothing back."""
    before = turn.update.before
    is_still_in_focus = turn.frame_before.focus == turn.frame.focus == request.row
    return before.rows_said == {request.row} and is_still_in_focus and not before.pending
