"""Decides what is done and what the reply owes, and puts the reply's parts in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from service.booking import lifecycle
from service.booking.record import Action, Booking, Request
from service.dialogue import courtesy
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.booking_policy import (
    CLOSING,
    plan_outcome,
    plan_proposal,
    plan_read_back,
    plan_selection,
)
from service.dialogue.composition import compose
from service.dialogue.consent import agreed, cancellations
from service.dialogue.proposal import propose, stated
from service.dialogue.remember import remember_requests
from service.dialogue.search import look_up
from service.dialogue.search_policy import plan_search
from service.dialogue.situation import Situation
from service.dialogue.state import Draft, State
from service.dialogue.update import Update
from service.schema import Domain, Shape
from service.understanding.commands import Ask, Book, Signal, WrongWeekday

MAX_REMINDERS = 3
_OF_DRAFT = (Move.ASK_DETAIL, Move.ASK_CONSENT, Move.ASK_CHANGE, Move.ASK_ALTERNATIVE)
_AWAITING = (Move.ASK_FIELD, Move.ASK_PICK, Move.ASK_MEANT, Move.ASK_WHICH, Move.ASK_RELAX, Move.ASK_BOOK)


@dataclass(frozen=True, slots=True)
class Decision:
    state: State  # has taken in what was done, and awaits the reply
    plans: tuple[Plan, ...]
    requests: tuple[Request, ...]  # agreed in this turn, each with its reference
    written: tuple[Booking, ...]  # as those requests leave them


def decide(update: Update, situation: Situation) -> Decision:
    requests = [
        replace(request, reference=request.reference or situation.new_reference())
        for request in agreed(update, situation)
    ]
    return report(update, requests, [_carry_out(request, situation) for request in requests], situation)


def report(
    update: Update, requests: Sequence[Request], written: Sequence[Booking], situation: Situation
) -> Decision:
    """Plans the reply. Called again once the operator has answered, it plans what to say instead."""
    situation = situation.with_bookings(written)
    update = update.with_state(remember_requests(update.state, requests, situation))
    awaited = [(each, situation.bookings.get(each.reference or "")) for each in update.state.awaited]
    news = [
        plan
        for request, booking in awaited
        if booking and (request in requests or not booking.unsettled)
        for plan in plan_outcome(request, booking, situation)
    ]
    if update.commands.has(Signal.EMERGENCY):
        return Decision(update.state, (Plan((Act(Move.EMERGENCY),)),), (), ())
    state = replace(
        update.state, awaited=tuple(request for request, each in awaited if each and each.unsettled)
    )
    if update.commands == (Signal.REPEAT,) and update.before.said and not update.before.pending and not news:
        return Decision(state, tuple(_repeat(update.before.said, situation)), (), ())
    business = [*news, *_business(update, requests, situation)]
    return Decision(state, compose(business, update, situation), tuple(requests), tuple(written))


def _carry_out(request: Request, situation: Situation) -> Booking:
    assert request.reference is not None
    booking = situation.bookings.get(request.reference)
    if situation.has_operator:
        return lifecycle.submit(request, booking)
    assigned = (
        situation.town.assign(request.domain, request.reference) if request.action is Action.MAKE else {}
    )
    return lifecycle.record(request, booking, assigned)


def _business(update: Update, done: Sequence[Request], situation: Situation) -> Iterator[Plan]:
    schema, commands = situation.town.schema, update.commands
    acted_on = {request.reference for request in done}
    to_cancel = [request for request in cancellations(update) if request.reference not in acted_on]
    is_held_up = to_cancel or any(selection.is_ambiguous for selection in update.selections)
    draft = None if is_held_up else _draft_to_go_on_with(update, bool(done))

    if not done and _has_dropped(update, to_cancel):
        yield Plan((Act(Move.DROPPED),), CLOSING)
    for selection in update.selections:
        if acted_on.isdisjoint(booking.reference for booking in selection.bookings):
            yield from plan_selection(selection, situation)
    for key in dict.fromkeys([*commands.domains, *([draft.domain] if draft else [])]):
        is_just_booked = any(each.domain == key and each.action is not Action.CANCEL for each in done)
        if not is_just_booked or commands.about(key).has(Ask):
            yield from _plan_domain(
                schema[key], draft if draft and draft.domain == key else None, update, situation
            )
    yield from plan_read_back(to_cancel)
    yield from courtesy.clarification(update)
    question = update.before.question
    is_unanswered = commands.is_missed or not commands.without(Signal.UNSURE, Signal.REMARK)
    if is_unanswered and question and question.move in _AWAITING and not draft:
        yield Plan(endings=((question,),))


def _plan_domain(domain: Domain, draft: Draft | None, update: Update, situation: Situation) -> Iterator[Plan]:
    says = update.commands.about(domain.key)
    if domain.key in update.lost:
        yield Plan((Act(Move.GONE, domain.key),))
    if says.has(Book) and not domain.details:
        yield Plan((Act(Move.NOT_BOOKABLE, domain.key),))
    proposal = propose(draft, update, situation) if draft else None
    if not proposal and domain.shape is not Shape.TIMETABLE:
        yield from (
            Plan((Act(Move.WRONG_WEEKDAY, domain.key, texts=(each.date,)),)) for each in says.of(WrongWeekday)
        )
    is_pinned = proposal and proposal.draft.row and not update.commands.asks
    if domain.shape is not Shape.SERVICE and (says or not proposal) and not is_pinned:
        plans = plan_search(look_up(domain, update.state.frame(domain.key), situation), update, situation)
        yield from (Plan(plan.owed, matches=plan.matches) for plan in plans) if proposal else plans
    if proposal:
        yield from plan_proposal(proposal, update, situation)


def _draft_to_go_on_with(update: Update, has_acted: bool) -> Draft | None:
    """The one that the message is about. After an aside, the one that the agent was asking about."""
    commands, question = update.commands, update.before.question
    drafts = update.state.drafts
    if not drafts or commands.has(Signal.PERSON):
        return None
    if drafts[-1].domain in commands.domains:
        return drafts[-1]
    is_aside = commands.asks or not commands.domains
    was_asking = question and question.move in _OF_DRAFT and question.domain == drafts[-1].domain
    is_due = has_acted or (
        was_asking and (update.before.pending or update.before.repeats < MAX_REMINDERS or not commands.asks)
    )
    return drafts[-1] if is_aside and is_due else None


def _has_dropped(update: Update, to_cancel: Sequence[Request]) -> bool:
    """Whether the user might still think that something they began is going ahead."""
    before, state = update.before, update.state
    if update.commands.has(Signal.START_OVER):
        return False
    is_cancel_dropped = any(each.action is Action.CANCEL for each in before.pending) and not update.selections
    is_choice_dropped = before.choosing and not state.choosing and not update.selections
    is_draft_dropped = any(not state.draft(draft.domain) for draft in before.drafts) and not update.lost
    return bool(is_cancel_dropped or is_choice_dropped or is_draft_dropped) and not to_cancel


def _repeat(said: Sequence[Act], situation: Situation) -> Iterator[Plan]:
    """A booking may have changed since, and a row may be gone."""
    for act in said:
        booking = situation.bookings.get(act.request.reference or "") if act.request else None
        if booking and act.move is not Move.REFUSED:
            yield Plan((stated(Move.STATUS, booking),))
        elif all(map(situation.row, act.rows)) and act.domain in (None, *situation.town.schema):
            yield Plan(endings=((act,),)) if act.move.is_question else Plan((act,))
