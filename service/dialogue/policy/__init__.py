"""Decides what is done, and what the reply owes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from service.booking import lifecycle
from service.booking.record import Action, Booking, Request
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import Ambiguous, Ask, Book, Signal, WrongWeekday
from service.dialogue.policy import bookings, courtesy
from service.dialogue.policy.composition import compose
from service.dialogue.policy.consent import agreed, cancellations
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.proposal import propose
from service.dialogue.policy.searches import plan_search
from service.dialogue.remember import remember_requests
from service.dialogue.situation import Situation
from service.dialogue.state import Draft, State
from service.dialogue.update import Update
from service.schema import Shape

MAX_REMINDERS = 3
_OF_DRAFT = (Move.ASK_DETAIL, Move.ASK_CONSENT, Move.ASK_CHANGE, Move.ASK_ALTERNATIVE)


@dataclass(frozen=True, slots=True)
class Decision:
    state: State  # has taken in what was done, and awaits the reply
    plans: tuple[Plan, ...]
    requests: tuple[Request, ...] = ()  # agreed in this turn, each with its reference
    written: tuple[Booking, ...] = ()  # as those requests leave them


def decide(update: Update, situation: Situation) -> Decision:
    was_emergency = any(act.move is Move.EMERGENCY for act in update.before.said)
    if update.commands.has(Signal.EMERGENCY) or (was_emergency and update.commands.is_unanswerable):
        return Decision(update.state, (Plan((Act(Move.EMERGENCY),)),))
    requests = [
        msgspec.structs.replace(request, reference=request.reference or situation.new_reference())
        for request in agreed(update, situation)
    ]
    return report(update, requests, [_carry_out(request, situation) for request in requests], situation)


def report(
    update: Update, requests: Sequence[Request], written: Sequence[Booking], situation: Situation
) -> Decision:
    """Plans the reply. Called again once the operator has answered, it plans what to say instead."""
    situation = situation.with_bookings(written)
    state = remember_requests(update.state, requests, situation)
    awaited = [
        (each, booking) for each in state.awaited if (booking := situation.bookings.get(each.reference or ""))
    ]
    news = [
        (request, booking) for request, booking in awaited if request in requests or not booking.unsettled
    ]
    unsettled = tuple(each for each, booking in awaited if booking.unsettled)
    state = msgspec.structs.replace(state, awaited=unsettled)
    told = {booking.reference for _, booking in news}
    untold = tuple(each for each in update.selections if not each.shows_only(told))
    update = replace(update, state=state, selections=untold)

    outcomes = [bookings.plan_outcome(request, booking, situation) for request, booking in news]
    replaced = [situation.booking(each.replaces) for each, booking in news if booking.status == "confirmed"]
    business = [*outcomes, *_business(update, requests, [each for each in replaced if each], situation)]
    if not situation.is_venue_told:
        business = list(map(bookings.as_untold, business))
    return Decision(state, compose(business, update, situation), tuple(requests), tuple(written))


def _carry_out(request: Request, situation: Situation) -> Booking:
    reference = request.reference or ""
    booking = situation.bookings.get(reference)
    if situation.has_operator:
        return lifecycle.submit(request, booking)
    may_invent = situation.town.is_demonstration and not booking
    invented = situation.town.assign(request.domain, reference) if may_invent else {}
    return lifecycle.record(request, booking, invented)


def _business(
    update: Update, done: Sequence[Request], replaced: Sequence[Booking], situation: Situation
) -> Iterator[Plan]:
    """One yes is for one thing, so a draft waits while a cancellation is read back."""
    acted_on = {request.reference for request in done}
    to_cancel = [*cancellations(update), *(booking.request(Action.CANCEL) for booking in replaced)]
    to_cancel = list({each.reference: each for each in to_cancel if each.reference not in acted_on}.values())
    draft = None if to_cancel or update.state.choosing else _draft_to_go_on_with(update, bool(done))

    if not done and _has_dropped(update, draft, to_cancel):
        yield Plan.telling(Act(Move.DROPPED))
        untouched = [
            situation.booking(each.reference) for each in update.before.pending if not update.selections
        ]
        yield from (Plan.telling(bookings.stated(Move.STATUS, each)) for each in untouched if each)
    for selection in update.selections:
        if acted_on.isdisjoint(booking.reference for booking in selection.bookings):
            yield from bookings.plan_selection(selection, situation)
    just_booked = {request.domain for request in done if request.action is not Action.CANCEL}
    for key in dict.fromkeys([*update.commands.domains, *([draft.domain] if draft else [])]):
        if key not in just_booked or update.commands.about(key).has(Ask):
            yield from _plan_domain(
                DomainTurn(key, update, situation), draft if draft and draft.domain == key else None
            )
    yield from bookings.plan_read_back(to_cancel)
    if not draft and not to_cancel:
        yield from courtesy.plan_repeat(update, situation)
    yield from courtesy.plan_clarification(update)


def _plan_domain(turn: DomainTurn, draft: Draft | None) -> Iterator[Plan]:
    domain, says = turn.domain, turn.says
    if domain.key in turn.update.lost:
        yield Plan((turn.act(Move.GONE),))
    if says.has(Book) and not domain.details:
        yield Plan((turn.act(Move.NOT_BOOKABLE),))
    for wrong in says.of(WrongWeekday)[:1]:
        yield Plan((turn.act(Move.WRONG_WEEKDAY, texts=(wrong.date,)),))
    proposal = propose(draft, turn) if draft else None
    if proposal is None:
        yield from plan_search(turn) if domain.shape is not Shape.SERVICE else ()
        return
    if says and domain.shape is not Shape.SERVICE and (turn.update.commands.asks or not proposal.draft.row):
        yield from (Plan(plan.owed) for plan in plan_search(turn))
    yield from bookings.plan_proposal(proposal, turn)


def _draft_to_go_on_with(update: Update, has_acted: bool) -> Draft | None:
    """The one that the message is about. After an aside, the one that the agent was asking about."""
    commands, before = update.commands, update.before
    if not update.state.drafts or commands.has(Signal.PERSON, Ambiguous):
        return None
    if before.pending and commands.has(Signal.YES) and not has_acted:
        return update.state.draft(before.pending[0].domain)  # the user may think that it is done
    draft = update.state.drafts[-1]
    if draft.domain in commands.domains:
        return draft
    is_nagging = before.repeats >= MAX_REMINDERS and commands.asks and not before.pending
    is_due = has_acted or (before.has_asked(*_OF_DRAFT, about=draft.domain) and not is_nagging)
    return draft if is_due and (commands.asks or not commands.domains) else None


def _has_dropped(update: Update, draft: Draft | None, to_cancel: Sequence[Request]) -> bool:
    """Whether the user might still think that something they began is going ahead."""
    before, state = update.before, update.state
    if update.lost or update.commands.has(Signal.START_OVER):
        return False
    if before.awaits_cancelling:
        return not to_cancel
    if before.pending:
        return not draft or draft.domain != before.pending[0].domain
    is_choice_dropped = before.choosing and not state.choosing and not update.selections
    return bool(is_choice_dropped) or any(not state.draft(each.domain) for each in before.drafts)
