"""What every measure is given, and what it gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Literal, NamedTuple, TypeVar

from service.agent.context import context
from service.database import Row, Town
from service.dialogue.acts import Act, Move
from service.dialogue.commands import Command
from service.dialogue.policy import decide
from service.dialogue.remember import remember
from service.dialogue.situation import Situation
from service.dialogue.state import State
from service.dialogue.update import update
from service.understanding.tracker import Reader, Tracker
from training.data.corpus import Corpus
from training.data.outside import Outside
from training.tracker.corpora.contexts import NOW

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Trial:
    tracker: Tracker
    corpus: Corpus
    outside: Outside
    split: Literal["dev", "test"] = "dev"  # of the reworded questions
    limit: int | None = None

    def sample(self, cases: Iterable[T]) -> list[T]:
        """The same on every run."""
        listed = list(cases)
        return list(islice(Random(0).sample(listed, len(listed)), self.limit))


class Failure(NamedTuple):
    text: str
    expected: str
    got: str


class Result(NamedTuple):
    figures: dict[str, float]  # percentages, and the counts that they are of
    failures: Sequence[Failure] = ()


class Answer(NamedTuple):
    commands: Sequence[Command]
    state: State
    acts: Sequence[Act]  # that the reply owes


def answer(reader: Reader, town: Town, text: str, about: Row | None = None) -> Answer:
    """One turn of the agent: a conversation's first, or the one after it has offered a row."""
    state, situation = State(), Situation(town, NOW)
    if about:
        state = remember(state.with_frame(about.domain), [Act(Move.OFFER, about.domain, (about.key,))], town)
    commands = reader.read(text, context(state, situation))
    decision = decide(update(state, commands, situation), situation)
    return Answer(commands, decision.state, [act for plan in decision.plans for act in plan.owed])
