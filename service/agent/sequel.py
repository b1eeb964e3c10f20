"""A yes that goes on to a second booking of the same kind, as in "yes, and now the return".

A domain holds one draft, so the second is begun as a turn of its own once the first is made.
"""

from dataclasses import replace

import msgspec

from service.dialogue.acts import Act, Move, Plan
from service.dialogue.commands import Afterwards
from service.dialogue.policy import Decision, report
from service.dialogue.situation import Situation
from service.dialogue.update import Update, update


def with_sequel(first: Update, decision: Decision, situation: Situation) -> Decision:
    """Consent is not consulted for the second, so it can only be asked about or read back."""
    sequel = next(iter(first.heard.of(Afterwards)), None)
    if sequel is None:
        return decision
    if not decision.requests or any(booking.refusal for booking in decision.written):
        admission = Plan((Act(Move.CANNOT_CHECK, texts=(sequel.words,)),))
        return replace(decision, plans=(admission, *decision.plans))
    situation = situation.with_bookings(decision.written)
    state = msgspec.structs.replace(decision.state, said=(), turn=first.before.turn)
    second = report(update(state, sequel.commands, situation), (), (), situation)
    told = (Plan(plan.owed) for plan in decision.plans if plan.owed)
    return replace(decision, state=second.state, plans=(*told, *second.plans))
