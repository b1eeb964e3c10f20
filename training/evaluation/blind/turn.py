"""What the judge sees of a turn."""

from collections.abc import Sequence
from dataclasses import dataclass

from service.agent.turn import Outcome
from service.booking.record import Request
from service.database import Row
from service.dialogue.acts import Act, Move, read_back
from service.dialogue.situation import Situation
from service.dialogue.state import State
from training.evaluation.blind.clauses import Clause

ADMISSIONS = (Move.CANNOT_CHECK, Move.CANNOT_ANSWER)


@dataclass(frozen=True, slots=True)
class Turn:
    before: State
    situation: Situation  # with the bookings as they were before
    outcome: Outcome
    expected: Sequence[Clause] = ()  # the alternative that is being tried

    @property
    def after(self) -> State:
        return self.outcome.state

    @property
    def carried_out(self) -> tuple[Request, ...]:
        return self.outcome.decision.requests

    @property
    def read_back(self) -> tuple[Request, ...]:
        return read_back(self.outcome.reply.acts)

    def acts(self, *moves: str) -> list[Act]:
        return [act for act in self.outcome.reply.acts if act.move in moves]

    def rows(self, *moves: str) -> list[Row]:
        return [row for act in self.acts(*moves) for key in act.rows if (row := self.situation.row(key))]

    def parts(self, *verbs: str) -> list[Clause]:
        return [part for part in self.expected if part.verb in verbs]

    def was_pending(self, request: Request) -> bool:
        return any(_is_same(request, pending) for pending in self.before.pending)

    @property
    def has_gone_ahead(self) -> bool:
        """With all that awaited a yes."""
        done = [any(_is_same(each, pending) for each in self.carried_out) for pending in self.before.pending]
        return bool(done) and all(done)


def _is_same(one: Request, other: Request) -> bool:
    """A new booking gets its reference only when it is carried out."""
    return (one.action, one.domain, one.row, one.details) == (
        other.action,
        other.domain,
        other.row,
        other.details,
    )
