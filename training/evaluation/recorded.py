"""Plays the corpus's user messages to the served agent."""

from collections.abc import Iterator, Sequence

from service.dialogue.agent import Agent
from service.dialogue.conversation import Conversation
from tqdm import tqdm

from service.dialogue.turn import Message, Outcome
from training.data.delexicalise import Delexicaliser
from training.data.dialogue import Dialogue, Turn
from training.evaluation.predictions import PredictedTurn, Predictions
from training.evaluation.responses import portable

BATCH_SIZE = 32


def predict(agent: Agent, model: str, dialogues: Sequence[Dialogue]) -> Predictions:
    """After each of the agent's replies the recorded one takes its place. The agent keeps its own state."""
    predictions: dict[str, list[PredictedTurn]] = {dialogue.id: [] for dialogue in dialogues}
    for name, _, outcome in play(agent, model, dialogues, Delexicaliser(agent.database)):
        predictions[name].append(PredictedTurn(portable(outcome.reply.template), outcome.conversation.state))
    return predictions


def play(
    agent: Agent, model: str, dialogues: Sequence[Dialogue], delexicaliser: Delexicaliser | None = None
) -> Iterator[tuple[str, Turn, Outcome]]:
    """Without a delexicaliser to read the recorded replies, the history holds the agent's own."""
    for start in tqdm(range(0, len(dialogues), BATCH_SIZE), desc=model, unit="batch", disable=None):
        batch = dialogues[start : start + BATCH_SIZE]
        conversations = {dialogue.id: Conversation() for dialogue in batch}
        for position in range(max(len(dialogue.turns) for dialogue in batch)):
            turns = {each.id: each.turns[position] for each in batch if position < len(each.turns)}
            messages = [Message(conversations[name], turn.user, model) for name, turn in turns.items()]
            outcomes = agent.answer(messages) if delexicaliser else agent.respond(messages)
            for (name, turn), outcome in zip(turns.items(), outcomes, strict=True):
                if isinstance(outcome, Exception):
                    outcome.add_note(f"in turn {position + 1} of dialogue {name}")
                    raise outcome
                yield name, turn, outcome
                conversation = outcome.conversation
                if delexicaliser:
                    recorded = delexicaliser.reply(turn.system, conversation.state, conversation.domain)
                    mentions = [(mention.slot, mention.value) for mention in recorded.mentions]
                    conversation = agent.adopt(conversation, recorded.tokens, mentions)
                conversations[name] = conversation
