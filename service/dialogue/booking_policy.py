"""What a reply owes about bookings: outcomes, the next step of a draft, and those that the user picks out."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from service.booking.record import Action, Booking, Refusal, Request
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.proposal import Proposal, stated
from service.dialogue.selection import Selection
from service.dialogue.situation import Situation
from service.dialogue.slots import TIMES
from service.dialogue.update import Update
from service.schema import Role, Shape
from service.understanding.commands import Book, Cancel, Change, Give, Shift, Show, WrongWeekday

MAX_STATED = 10
MAX_ALTERNATIVES = 3
DETAILS_AT_A_TIME = 3

CLOSING = ((Act(Move.ASK_MORE),), ())


def plan_outcome(request: Request, booking: Booking, situation: Situation) -> list[Plan]:
    """Of a request that the user agreed to, now or in an earlier turn."""
    domain = request.domain
    if booking.unsettled:
        return [Plan((Act(Move.REQUESTED, domain, request=request),), CLOSING)]
    if booking.refusal and booking.refusal.request.revision == request.revision:
        return [_plan_refusal(booking.refusal, situation)]
    is_as_asked = booking.stands != (request.action is Action.CANCEL) and booking.status != "refused"
    if not is_as_asked or not request.details.items() <= booking.details.items():
        return [Plan((stated(Move.STATUS, booking),), CLOSING)]  # others have acted on it since
    done = Plan((Act(Move.DONE, domain, request=replace(request, details=booking.details)),), CLOSING)
    replaced = situation.bookings.get(request.replaces or "")
    return [done, *plan_read_back([replaced.request(Action.CANCEL)] if replaced and replaced.stands else [])]


def _plan_refusal(refusal: Refusal, situation: Situation) -> Plan:
    request = refusal.request
    owed = (Act(Move.REFUSED, request.domain, request=request),)
    domain = situation.town.schema.get(request.domain)
    if domain is None or request.action is Action.CANCEL:
        return Plan(owed, CLOSING)
    if alternatives := refusal.alternatives[:MAX_ALTERNATIVES]:
        return Plan(owed, ((Act(Move.ASK_ALTERNATIVE, domain.key, alternatives=alternatives),),))
    held = [field for field in domain.details.values() if field.key in request.details]
    when = [field.key for role in (*TIMES, Role.DATE) for field in held if field.role is role]
    return Plan(owed, ((Act(Move.ASK_DETAIL, domain.key, details=(when[0],)),),) if when else CLOSING)


def plan_read_back(requests: Sequence[Request]) -> list[Plan]:
    plans = [Plan((Act(Move.READ_BACK, request.domain, request=request),)) for request in requests]
    if not plans:
        return []
    return [*plans[:-1], Plan(plans[-1].owed, ((Act(Move.ASK_CONSENT, requests[-1].domain),),))]


def plan_proposal(proposal: Proposal, update: Update, situation: Situation) -> list[Plan]:
    request, draft = proposal.request, proposal.draft
    domain, says = request.domain, update.commands.about(request.domain)
    replaced = situation.bookings.get(draft.replaces or "")
    notes = [Plan((stated(Move.REPLACING, replaced),))] if replaced and replaced.stands else []

    if wrong := says.of(WrongWeekday):
        act = Act(Move.WRONG_WEEKDAY, domain, texts=(wrong[0].date,))
        day = situation.town.schema[domain].detail_for(Role.DATE)
        return [Plan((act,), ((_ask([day.key], proposal, update),),) if day else CLOSING)]
    if proposal.objection:
        return [Plan((proposal.objection.act,), ((_ask([proposal.objection.detail], proposal, update),),))]
    if proposal.twin and draft.changes and not draft.details:
        return [Plan((stated(Move.STATUS, proposal.twin),), ((Act(Move.ASK_CHANGE, domain),),))]
    if proposal.twin:
        return [Plan((stated(Move.ALREADY_BOOKED, proposal.twin),), CLOSING)]
    if not proposal.missing:
        return [*notes, *plan_read_back([request])]

    # "Book it", of a venue that is booked, may be an echo or a wish for another.
    same_row = [
        each for each in situation.standing(update.state, domain) if each.row and each.row == request.row
    ]
    is_echo = same_row and says.has(Book) and not says.has(Give, Shift)
    owed = (stated(Move.ALREADY_BOOKED, same_row[-1]),) if is_echo else ()
    groups = dict.fromkeys((proposal.missing[:DETAILS_AT_A_TIME], _first_alike(proposal, situation)))
    return [*notes, Plan(owed, tuple((_ask(group, proposal, update),) for group in groups))]


def _first_alike(proposal: Proposal, situation: Situation) -> tuple[str, ...]:
    """The first missing detail, or the pair that it belongs to: from and to, or leaving and arriving."""
    details = situation.town.schema[proposal.draft.domain].details
    kind = details[proposal.missing[0]].kind
    is_ride = situation.town.schema[proposal.draft.domain].shape is Shape.SERVICE
    return (
        tuple(key for key in proposal.missing if details[key].kind is kind)
        if is_ride
        else proposal.missing[:1]
    )


def _ask(details: Sequence[str], proposal: Proposal, update: Update) -> Act:
    """After talk of something else, the question names the venue that it is about."""
    domain, row = proposal.request.domain, proposal.request.row
    has_strayed = update.commands.domains != [domain] or update.state.frame(domain).focus not in (None, row)
    return Act(Move.ASK_DETAIL, domain, (row,) if row and has_strayed else (), details=tuple(details))


def plan_selection(selection: Selection, situation: Situation) -> Iterator[Plan]:
    """All but the bookings that are to be read back, and the one that a draft is to change."""
    order, bookings = selection.order, selection.bookings
    if not bookings:
        yield Plan((_no_booking(selection, situation),), CLOSING)
    elif selection.is_ambiguous:
        action = Action.CANCEL if isinstance(order, Cancel) else Action.CHANGE
        yield from (Plan((stated(Move.STATUS, booking),)) for booking in bookings[-MAX_STATED:])
        yield Plan(endings=((Act(Move.ASK_WHICH, texts=(action,)),),))
    else:
        told = [booking for booking in bookings if isinstance(order, Show) or not booking.stands]
        yield from (Plan((stated(Move.STATUS, booking),), CLOSING) for booking in told[-MAX_STATED:])
        domain = situation.town.schema.get(bookings[0].domain)
        if isinstance(order, Change) and not told and not (domain and domain.details):
            yield Plan(
                (stated(Move.STATUS, bookings[0]), Act(Move.NOT_BOOKABLE, bookings[0].domain)), CLOSING
            )


def _no_booking(selection: Selection, situation: Situation) -> Act:
    which = selection.order.which
    if which.reference and not situation.may_quote:
        return Act(Move.TOO_MANY_GUESSES)
    domain = situation.town.schema.get(which.domain or "")
    position = None if which.position is None else f"number {abs(which.position + (which.position >= 0))}"
    named = (which.reference, which.name, which.date, which.time, position, domain.noun if domain else None)
    return Act(Move.NO_BOOKING, texts=tuple(text for text in named if text)[:1])
