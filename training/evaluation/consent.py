"""Stands in for the rule of consent where the user is a recording, and cannot answer a read-back."""

from service.booking.record import Request
from service.dialogue.policy.consent import cancellations
from service.dialogue.policy.proposal import ready_proposals
from service.dialogue.situation import Situation
from service.dialogue.update import Update


def taken_as_given(update: Update, situation: Situation) -> tuple[Request, ...]:
    """Whatever the message completes is carried out."""
    ready = ready_proposals(update.state.all_drafts, update, situation)
    completed = (each.request for each in ready if each.draft.domain in update.commands.domains)
    return cancellations(update) or tuple(completed)
