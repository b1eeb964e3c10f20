"""Decides what is done, and what the reply owes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from service.booking import lifecycle
from service.booking.record import Action, Booking, Request
from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import Ask, Book, Constrain, Give, Note, Seek, Signal, WrongWeekday
from service.dialogue.policy import bookings, courtesy, notes
from service.dialogue.policy.agenda import Agenda, draw_up, with_journeys_put_off
from service.dialogue.policy.availability import plan_confirmation
from service.dialogue.policy.composition import as_aside, compose, without_question
from service.dialogue.policy.consent import Consent, agreed
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.proposal import Proposal, propose, ready_proposals
from service.dialogue.policy.searches import plan_search
from service.dialogue.policy.totals import plan_totals, priced
from service.dialogue.remember import remember_moves, remember_requests
from service.dialogue.situation import Situation
from service.dialogue.state import Draft, State
from service.dialogue.update import Update
from service.schema import Shape


@dataclass(frozen=True, slots=True)
class Decision:
    state: State  # has taken in what was done, and awaits the reply
    plans: tuple[Plan, ...]
    requests: tuple[Request, ...] = ()  # agreed in this turn, each with its reference
    written: tuple[Booking, ...] = ()  # as those requests leave them


def decide(update: Update, situation: Situation, consent: Consent = agreed) -> Decision:
    was_emergency = update.before.said == (Act(Move.EMERGENCY),)
    if update.commands.has(Signal.EMERGENCY) or (was_emergency and update.commands.is_unanswerable):
        return Decision(update.state, (Plan((Act(Move.EMERGENCY),)),))
    requests = [
        msgspec.structs.replace(request, reference=request.reference or situation.new_reference())
        for request in consent(update, situation)
    ]
    return report(update, requests, [_carry_out(request, situation) for request in requests], situation)


def report(
    update: Update, requests: Sequence[Request], written: Sequence[Booking], situation: Situation
) -> Decision:
    """Plans the reply. Called again once the operator has answered, it plans what to say instead."""
    held, situation = situation.bookings, situation.with_bookings(written)
    state = remember_requests(update.state, requests, situation)
    state = remember_moves(state, requests, held, situation)
    awaited = [
        (each, booking) for each in state.awaited if (booking := situation.bookings.get(each.reference or ""))
    ]
    news = [
        (request, booking) for request, booking in awaited if request in requests or not booking.unsettled
    ]
    unsettled = tuple(each for each, booking in awaited if booking.unsettled)
    state = msgspec.structs.replace(state, awaited=unsettled)
    told = {booking.reference for _, booking in news}
    untold = tuple(filter(None, (each.without_shown(told) for each in update.selections)))
    update = replace(update, state=state, selections=untold)

    outcomes = [bookings.plan_outcome(request, booking, situation) for request, booking in news]
    replaced = [situation.booking(each.replaces) for each, booking in news if booking.status == "confirmed"]
    is_refused = any(act.move is Move.REFUSED for plan in outcomes for act in plan.owed)
    agenda = draw_up(update, requests, [each for each in replaced if each], situation, is_refused=is_refused)
    agenda, update = with_journeys_put_off(agenda, update, situation)
    if agenda.current:
        update = replace(update, state=update.state.resuming(agenda.current))
    business = [*outcomes, *_business(update, requests, agenda, situation)]
    business = priced(business, situation)
    if (draft := agenda.current) and (
        requests or (draft.is_queued and update.commands.domains != [draft.domain]) or update.parts[1:]
    ):
        turn = DomainTurn(draft.domain, update.about(draft), situation)
        business = [bookings.with_subject(plan, turn) for plan in business]
    if not situation.is_venue_told:
        business = list(map(bookings.as_untold, business))
    state = update.state.keeping(lambda each: not each.is_among(e.draft for e in agenda.needless))
    for proposal in agenda.ready:
        state = state.focusing(proposal.draft, proposal.request.row)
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
    update: Update, done: Sequence[Request], agenda: Agenda, situation: Situation
) -> Iterator[Plan]:
    """First what each request asks to know, and then what is to become of bookings."""
    acted_on = {request.reference for request in done}
    gone = [situation.bookings.get(each.reference or "") for each in update.before.pending]
    if not done and gone and all(each and not each.stands for each in gone):
        # Someone else has cancelled what was read back, and that is all there is to say of it.
        selected = {booking.reference for each in update.selections for booking in each.bookings}
        untold = (each for each in gone if each and each.reference not in selected)
        yield from (Plan.telling(bookings.stated(Move.STATUS, each)) for each in untold)
    elif not done and _has_dropped(update, agenda):
        yield Plan.telling(Act(Move.DROPPED))
        untouched = [
            situation.booking(each.reference) for each in update.before.pending if not update.selections
        ]
        yield from (Plan.telling(bookings.stated(Move.STATUS, each)) for each in untouched if each)
    for selection in update.selections:
        if acted_on.isdisjoint(booking.reference for booking in selection.bookings):
            yield from bookings.plan_selection(selection, situation)
    for part in update.parts:
        for key in part.commands.domains:
            yield from _plan_request(
                DomainTurn(key, part, situation, len(update.commands.domains) > 1), update, agenda
            )
    yield from plan_totals(update, agenda, situation)
    yield from notes.plan_notes(update, agenda)
    yield from _plan_agenda(agenda, update, situation)
    if not (agenda.drafts or agenda.to_cancel):
        yield from courtesy.plan_repeat(update, situation)
    yield from courtesy.plan_clarification(update)


def _plan_request(turn: DomainTurn, update: Update, agenda: Agenda) -> list[Plan]:
    """What one request owes about one domain, from the frame as that request left it."""
    part, draft = turn.update, turn.update.state.draft(turn.key)
    is_spent = draft is not None and not draft.is_among(update.state.all_drafts)
    is_called_off = part.commands.has(Signal.NEVER_MIND) and not turn.says.without(Seek)
    if is_called_off or (is_spent and not turn.says.has(Ask)) or (not draft and _is_refined(turn, update)):
        return []
    seen = part.state.with_references(update.state.references)
    turn = replace(turn, update=replace(part, state=seen.without_draft(turn.key) if is_spent else seen))
    proposal = propose(draft, turn) if draft and draft.is_among(agenda.drafts) else None
    is_waiting = draft is not None and draft.is_among(agenda.waiting)
    if is_waiting and not (proposal or part.commands.asks):
        return []  # its rows are shown when its turn comes
    plans = _plan_domain(turn, proposal)
    if _is_followed(part, None if is_spent else draft, turn.key, update):
        return list(map(as_aside, plans))
    return list(map(without_question, plans) if is_waiting else plans)


def _is_refined(turn: DomainTurn, update: Update) -> bool:
    """Whether it is only a search for venues, and a later request of the message adds to it."""
    later = update.parts[update.parts.index(turn.update) + 1 :]
    frame, last = turn.frame, update.state.frame(turn.key)
    is_kept = frame.constraints.items() <= last.constraints.items() and frame.order in (None, last.order)
    is_plain = not (
        turn.is_journey or turn.says.without(Seek, Constrain, Give, Note) or turn.search.is_by_name
    )
    return is_plain and is_kept and any(each.commands.about(turn.key).searches for each in later)


def _is_followed(part: Update, draft: Draft | None, domain: str, update: Update) -> bool:
    """Whether the domain's frame has gone on to another request or another draft."""
    if draft:
        return not draft.is_same(update.state.draft(domain))
    last = next(each for each in reversed(update.parts) if domain in each.commands.domains)
    return last is not part or update.state.draft(domain) is not None


def _plan_domain(turn: DomainTurn, proposal: Proposal | None) -> Iterator[Plan]:
    domain, says = turn.domain, turn.says
    if domain.key in turn.update.lost:
        yield Plan((turn.act(Move.GONE),))
    if says.has(Book) and not domain.details:
        yield Plan((turn.act(Move.NOT_BOOKABLE),))
    for wrong in says.of(WrongWeekday)[:1]:
        yield Plan((turn.act(Move.WRONG_WEEKDAY, texts=(wrong.date,)),))
    if domain.shape is Shape.SERVICE:
        return
    if proposal is None:
        yield from plan_search(turn)
    elif turn.update.commands.asks or not proposal.draft.row:
        yield from (Plan(plan.owed) for plan in plan_search(turn))
    if proposal:
        yield from plan_confirmation(proposal, turn)


def _plan_agenda(agenda: Agenda, update: Update, situation: Situation) -> Iterator[Plan]:
    def turn_of(draft: Draft) -> DomainTurn:
        return DomainTurn(draft.domain, update.about(draft), situation)

    for twin in filter(None, (each.twin for each in agenda.needless)):
        yield as_aside(Plan((bookings.stated(Move.ALREADY_BOOKED, twin),)))
    before = update.before
    known = [each for each in before.all_drafts if each.is_queued and not before.is_read_back(each)]
    is_held_up = not (agenda.current or agenda.ready or agenda.to_cancel)
    news = (e for e in agenda.waiting if is_held_up or not e.is_among(known) or turn_of(e).says)
    yield from (bookings.plan_queued(each, turn_of(each), n) for n, each in enumerate(news))
    if not (agenda.current and (draft := update.state.draft(agenda.current.domain))):
        yield from bookings.plan_read_back(agenda.to_cancel, agenda.ready, situation)
        return
    for earlier in ready_proposals((e for e in agenda.waiting if e.place < draft.place), update, situation):
        situation = situation.holding(earlier.request)
    turn = turn_of(draft)
    proposal = propose(draft, turn)
    if not turn.says and not turn.frame.focus and turn.domain.shape is not Shape.SERVICE:
        yield from _plan_domain(turn, proposal)  # it has had to wait, and has no row yet
    if proposal:
        yield from bookings.plan_proposal(proposal, turn)


def _has_dropped(update: Update, agenda: Agenda) -> bool:
    """Whether the user might still think that something they began is going ahead."""
    before, state = update.before, update.state
    if update.lost or update.commands.has(Signal.START_OVER):
        return False
    if before.awaits_cancelling:
        return not agenda.to_cancel
    if before.pending:
        read_back = [before.draft_of(each) for each in before.pending if each.action is not Action.CANCEL]
        has_cancelling_gone = len(read_back) < len(before.pending) and not agenda.to_cancel
        return has_cancelling_gone or not all(e and e.is_among(agenda.drafts) for e in read_back)
    is_choice_dropped = before.is_choosing and not state.choosing and not update.selections
    return bool(is_choice_dropped) or not all(e.is_among(state.all_drafts) for e in before.all_drafts)
