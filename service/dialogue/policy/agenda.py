"""Which of the bookings under way a reply reads back, which it asks about, and which must wait."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from service.booking.record import Action, Booking, Request
from service.dialogue.acts import Move
from service.dialogue.commands import Ambiguous, Change, Constrain, Seek, Signal
from service.dialogue.policy.consent import cancellations
from service.dialogue.policy.domain_turn import DomainTurn
from service.dialogue.policy.proposal import Proposal, propose, ready_proposals
from service.dialogue.situation import Situation
from service.dialogue.state import MAX_REMINDERS, Draft
from service.dialogue.update import Update
from service.dialogue.update.drafts import is_aside
from service.schema.slots import ENDS

_OF_DRAFT = (Move.ASK_DETAIL, Move.ASK_CONSENT, Move.ASK_CHANGE, Move.ASK_ALTERNATIVE)


@dataclass(frozen=True, slots=True)
class Agenda:
    """A reply either reads back all that is complete, or asks about one draft that is not."""

    to_cancel: Sequence[Request] = ()
    ready: Sequence[Proposal] = ()
    current: Draft | None = None
    waiting: Sequence[Draft] = ()
    needless: Sequence[Proposal] = ()  # booked already, and so holding up none of the others

    @property
    def drafts(self) -> list[Draft]:
        proposed = (each.draft for each in (*self.ready, *self.needless))
        return [*proposed, *filter(None, [self.current]), *self.waiting]


def draw_up(
    update: Update,
    done: Sequence[Request],
    replaced: Sequence[Booking],
    situation: Situation,
    *,
    is_refused: bool,
) -> Agenda:
    """`replaced` are bookings whose replacements are now confirmed. A refusal is seen to before any draft."""
    state, acted_on = update.state, {request.reference for request in done}
    ordered = [*cancellations(update), *(booking.request(Action.CANCEL) for booking in replaced)]
    to_cancel = list({each.reference: each for each in ordered if each.reference not in acted_on}.values())
    queued = [draft for draft in state.all_drafts if draft.is_queued]
    if state.is_choosing or is_refused or (update.commands.has(Ambiguous) and not to_cancel):
        return Agenda(to_cancel, waiting=queued)
    draft = None if to_cancel else _draft_to_go_on_with(update, bool(done))
    due = queued if to_cancel or (draft and draft.is_queued) else [draft] if draft else []
    ready = ready_proposals(due, update, situation)
    unready = [each for each in due if all(each is not proposal.draft for proposal in ready)]
    is_alone = len(update.parts) == 1 and draft is not None and update.commands.domains == [draft.domain]
    is_unsaid = update.heard.has(Change) and not update.heard.without(
        Change, Seek, Signal
    )  # "can I change that?"
    if is_alone and not done and (draft in unready or (is_unsaid and bool(update.before.pending))):
        return Agenda(current=draft, waiting=[each for each in due if each is not draft])
    if ready or to_cancel:
        return Agenda(to_cancel, ready, waiting=unready)
    proposals = (propose(e, DomainTurn(e.domain, update.about(e), situation)) for e in unready if unready[1:])
    needless = [each for each in proposals if each and each.is_needless]
    rest = [each for each in unready if all(each is not proposal.draft for proposal in needless)]
    return Agenda(current=next(iter(rest), None), waiting=rest[1:], needless=needless)


def with_journeys_put_off(agenda: Agenda, update: Update, situation: Situation) -> tuple[Agenda, Update]:
    """A search that could only ask for its route waits its turn, since a booking has the reply's question."""
    for key in update.commands.domains if agenda.to_cancel or agenda.ready or agenda.current else ():
        turn, state = DomainTurn(key, update, situation), update.state
        # A time alone is only the reason for something else: "my train goes at ten".
        told = {each.field for each in turn.says.of(Constrain)}
        is_sought = told & {*turn.domain.keys(*ENDS)} if told else turn.says.has(Seek)
        if is_sought and not state.draft(key) and turn.missing_route and situation.is_bookable(key):
            state = state.with_draft(Draft(key, is_queued=True))
            agenda = replace(agenda, waiting=[*agenda.waiting, state.drafts[-1]])
            update = replace(update, state=state.queuing(agenda.drafts))
    return agenda, update


def _draft_to_go_on_with(update: Update, has_acted: bool) -> Draft | None:
    """The one that the message is about. After an aside, the one that the agent was asking about."""
    commands, before, state = update.commands, update.before, update.state
    if not state.all_drafts or commands.has(Signal.PERSON):
        return None
    if before.pending and not has_acted and (commands.has(Signal.YES) or is_aside(commands, before)):
        return state.draft_of(before.pending[-1]) or state.all_drafts[-1]  # the user may think it is done
    draft = (*state.parked, *state.drafts)[-1]
    if draft.domain in commands.domains and (draft.frame is None or len(update.parts) > 1):
        return draft
    has_moved_on = (
        has_acted or len(state.all_drafts) < len(before.all_drafts) or before.has_asked(Move.ASK_MEANT)
    )
    if draft.is_queued and (has_moved_on or len(update.parts) > 1) and not commands.has(Signal.BYE):
        return draft
    is_nagging = before.repeats >= MAX_REMINDERS and commands.asks and not before.pending
    was_asked = before.has_asked(*_OF_DRAFT, about=None if draft.is_queued else draft.domain)
    is_due = has_acted or (was_asked and not is_nagging)
    return draft if is_due and (commands.asks or not commands.domains) else None
