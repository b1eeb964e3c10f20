"""Plays the corpus's user messages to the served agent. No label reaches it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec

from service.agent.agent import Agent
from service.agent.context import context
from service.agent.session import Session
from service.agent.summary import plain_state
from service.agent.turn import Message, Outcome
from service.booking import lifecycle
from service.booking.references import new_reference
from service.dialogue.acts import Act, Move
from service.dialogue.remember import remember
from service.dialogue.update.frames import chosen
from training.data import ontology
from training.data.delexicalise import Delexicaliser
from training.data.dialogue import Dialogue, Turn
from training.data.reply_acts import ReplyReader, acts_of
from training.data.tables import Database
from training.evaluation.consent import taken_as_given
from training.evaluation.models import with_model
from training.evaluation.predictions import PredictedTurn, Predictions
from training.evaluation.reporting import percent
from training.evaluation.responses import portable
from training.tracker.corpora.multiwoz import now

_OFFERS = (Move.OFFER, Move.LIST)


@dataclass(frozen=True, slots=True)
class Played:
    dialogue: str
    turn: Turn
    outcome: Outcome
    state: ontology.State  # the agent's, in the corpus's slots
    human_acts: tuple[Act, ...]


def play(agent: Agent, model: str, dialogues: Sequence[Dialogue], database: Database) -> Iterator[Played]:
    """The recorded replies take the place of the agent's."""
    agent, model = with_model(agent, model)
    reader = _RecordedReplies(agent, database)
    for dialogue in dialogues:
        session = Session(replace(agent, consent=taken_as_given, fixed_now=now(dialogue)), model)
        for turn in dialogue.turns:
            message = session.message(turn.user)
            outcome = session.send(turn.user)
            state = _in_slots(plain_state(outcome.decision.state, agent.town.schema))
            acts = reader.adopt(session, message, outcome, state, turn.system)
            yield Played(dialogue.id, turn, outcome, state, acts)


def predictions(played: Sequence[Played]) -> Predictions:
    predicted: dict[str, list[PredictedTurn]] = {each.dialogue: [] for each in played}
    for each in played:
        predicted[each.dialogue].append(PredictedTurn(portable(each.outcome.reply.template), each.state))
    return predicted


def agreement(played: Sequence[Played]) -> tuple[float, int]:
    """How often the next move was the human's where the policy left a choice, and in how many turns."""
    agreed = [
        next_move(each.outcome.reply.acts) == next_move(each.human_acts)
        for each in played
        if each.human_acts and any(len(plan.endings) > 1 for plan in each.outcome.decision.plans)
    ]
    return percent(sum(agreed), len(agreed)), len(agreed)


def next_move(acts: Sequence[Act]) -> tuple[bool, Move | None]:
    """Whether a reply offers something, and the kind of question that it ends with."""
    question = acts[-1].move if acts and acts[-1].move.is_question else None
    return any(act.move in _OFFERS for act in acts), question


def _in_slots(state: ontology.State) -> ontology.State:
    kept = {
        domain: {
            slot: value.lower()
            for slot, value in slots.items()
            if slot in (*ontology.SEARCH_SLOTS[domain], *ontology.BOOKING_SLOTS.get(domain, ()))
        }
        for domain, slots in state.items()
    }
    return {domain: slots for domain, slots in kept.items() if slots}


class _RecordedReplies:
    def __init__(self, agent: Agent, database: Database) -> None:
        self._delexicaliser, self._reader = Delexicaliser(database), ReplyReader(agent.town)

    def adopt(
        self, session: Session, message: Message, outcome: Outcome, slots: ontology.State, text: str
    ) -> tuple[Act, ...]:
        """Has the session go on as if the agent had said this, and returns the acts read from it."""
        agent, state = session.agent, outcome.decision.state
        situation = agent.situation(message).with_bookings(outcome.written)
        reply = self._delexicaliser.reply(text, slots, state.domain)
        acts = acts_of(self._reader.read(reply, state.domain, context(state, situation)))
        for act in acts:
            if act.move is Move.REFUSED and any(each.domain == act.domain for each in outcome.written):
                session.bookings = dict(message.bookings)
            elif act.move is Move.DONE and act.request and not situation.standing(state, act.domain):
                request = msgspec.structs.replace(act.request, reference=new_reference())
                booking = lifecycle.record(request, None, agent.town.assign(request.domain, text))
                state = state.with_references([booking.reference]).without_draft(request.domain)
                session.bookings[booking.reference] = booking
        before, state = state, remember(state, acts, agent.town)
        for key in {act.domain for act in acts if act.move is Move.REFUSED and act.domain}:
            # People ask for "another day or time" and mean either, so neither is taken back.
            state = state.with_frame(key, details=before.frame(key).details)
        for row in filter(None, (situation.row(act.rows[0]) for act in acts if act.move is Move.OFFER)):
            # To offer what does not meet the search is to have widened it.
            domain = agent.town.schema[row.domain]
            frame = state.frame(domain.key)
            kept = chosen(domain, frame, row, situation).constraints.items() & frame.constraints.items()
            state = state.with_frame(domain.key, constraints=dict(sorted(kept)))
        history = agent.writer.adopt(message.state.history, message.text, " ".join(reply.tokens))
        session.state = msgspec.structs.replace(state, history=history)
        return acts
