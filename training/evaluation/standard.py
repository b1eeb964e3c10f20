"""The standardised MultiWOZ evaluation (Nekvinda and Dušek 2021): Inform, Success and BLEU."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from sacrebleu import BLEU

from service.errors import ConciergeError
from service.text import placeholder
from training.data.dialogue import Dialogue, Turn
from training.data.domains import TURN_DOMAINS
from training.data.ontology import DONTCARE, State
from training.data.spelling import Speller
from training.data.tables import Database
from training.evaluation.entities import entity_recall
from training.evaluation.joint_goal import joint_goal_accuracy
from training.evaluation.predictions import PredictedTurn, Predictions
from training.evaluation.reporting import percent
from training.evaluation.responses import classes, reference, standardise
from training.evaluation.success import ScoredTurn, Verdict, estimate_domains, judge
from training.evaluation.venues import Venues, standard_slot, standard_value


@dataclass(frozen=True, slots=True)
class DomainScores:
    """Inform and Success are over the goals that have the domain, the rest over the domain's turns."""

    inform: float | None
    success: float | None
    bleu: float | None
    entity_recall: float | None
    goals: int
    turns: int


@dataclass(frozen=True, slots=True)
class Scores:
    """Scores and coverage are percentages."""

    inform: float
    success: float
    bleu: float
    combined: float
    entity_recall: float
    joint_goal_accuracy: float | None
    states: Literal["gold", "predicted"]
    active_domains: Literal["given", "estimated"]
    dialogues: int
    turns: int
    coverage: float
    turn_coverage: float
    domains: dict[str, DomainScores]


@dataclass(frozen=True, slots=True)
class _Pair:
    domain: str
    reply: str
    reference: str


class Evaluator:
    """Scores predictions for one split. Keep it to score several: it remembers the references."""

    def __init__(self, dialogues: Sequence[Dialogue], database: Database) -> None:
        self._dialogues = {dialogue.id: dialogue for dialogue in dialogues}
        self._venues = Venues(database)
        self._speller = Speller(database)
        self._standardise = cache(standardise)

    def score(self, predictions: Predictions) -> Scores:
        self._check(predictions)
        turns = [turn for dialogue in predictions.values() for turn in dialogue]
        has_domains = all(turn.active_domains is not None for turn in turns)
        verdicts = [
            self._judge(self._dialogues[name], said, has_domains) for name, said in predictions.items()
        ]
        aligned = [
            pair
            for name, said in predictions.items()
            for pair in zip(said, self._dialogues[name].turns, strict=False)
        ]
        pairs = [self._pair(turn, recorded) for turn, recorded in aligned]
        states = [
            (self._respelt(turn.state), recorded.state)
            for turn, recorded in aligned
            if turn.state is not None
        ]

        inform = percent(sum(all(v.informed for v in each.values()) for each in verdicts), len(verdicts))
        success = percent(sum(all(v.succeeded for v in each.values()) for each in verdicts), len(verdicts))
        bleu = _bleu(pairs)
        return Scores(
            inform=inform,
            success=success,
            bleu=bleu,
            combined=round((inform + success) / 2 + bleu, 2),
            entity_recall=_entity_recall(pairs),
            joint_goal_accuracy=joint_goal_accuracy(states) if states else None,
            states="predicted" if states else "gold",
            active_domains="given" if has_domains else "estimated",
            dialogues=len(predictions),
            turns=len(turns),
            coverage=percent(len(predictions), len(self._dialogues)),
            turn_coverage=percent(len(turns), sum(len(each.turns) for each in self._dialogues.values())),
            domains={
                domain: _domain_scores(
                    [each[domain] for each in verdicts if domain in each],
                    [pair for pair in pairs if pair.domain == domain],
                )
                for domain in TURN_DOMAINS
            },
        )

    def _check(self, predictions: Predictions) -> None:
        for name, turns in predictions.items():
            if name not in self._dialogues:
                raise ConciergeError(
                    f"the split has no dialogue {name!r}; ids are lowercase, with no extension"
                )
            if len(turns) > (recorded := len(self._dialogues[name].turns)):
                raise ConciergeError(f"{name} has {recorded} system turns, but {len(turns)} are predicted")
        stateless = [name for name, turns in predictions.items() for turn in turns if turn.state is None]
        total = sum(map(len, predictions.values()))
        if not total:
            raise ConciergeError("there are no predicted turns to score")
        if 0 < len(stateless) < total:
            raise ConciergeError(
                f"predicted and gold states are mixed: {len(stateless)} of {total} turns have no state, "
                f"the first in {stateless[0]}; give a state for every turn or for none"
            )

    def _judge(
        self, dialogue: Dialogue, said: Sequence[PredictedTurn], has_domains: bool
    ) -> dict[str, Verdict]:
        states = [
            _standard_state(_without_dontcare(recorded.state) if turn.state is None else turn.state)
            for turn, recorded in zip(said, dialogue.turns, strict=False)
        ]
        active = [turn.active_domains or [] for turn in said] if has_domains else estimate_domains(states)
        turns = [
            ScoredTurn(classes(self._standardise(turn.response)), state, domains)
            for turn, state, domains in zip(said, states, active, strict=True)
        ]
        return judge(dialogue, turns, self._venues)

    def _pair(self, turn: PredictedTurn, recorded: Turn) -> _Pair:
        human = reference(recorded.system, recorded.system_spans)
        return _Pair(recorded.domain, self._standardise(turn.response), self._standardise(human))

    def _respelt(self, state: State) -> State:
        """Spelt as the loader spells the gold states, so that neither side loses by its spelling."""
        return {
            domain: {
                (slot := standard_slot(key).removeprefix("book")): self._speller.value(domain, slot, value)
                for key, value in slots.items()
            }
            for domain, slots in state.items()
        }


def _without_dontcare(state: State) -> State:
    kept = {domain: {s: v for s, v in slots.items() if v != DONTCARE} for domain, slots in state.items()}
    return {domain: slots for domain, slots in kept.items() if slots}


def _standard_state(state: State) -> State:
    return {
        domain: {(slot := standard_slot(key)): standard_value(slot, value) for key, value in slots.items()}
        for domain, slots in state.items()
    }


def _bleu(pairs: Sequence[_Pair]) -> float:
    # `force` only silences a warning about replies that look tokenised.
    score = BLEU(force=True).corpus_score(
        [pair.reply for pair in pairs], [[pair.reference for pair in pairs]]
    )
    return round(float(score.score), 2)


def _entity_recall(pairs: Sequence[_Pair]) -> float:
    replies = [[*map(placeholder, classes(pair.reply))] for pair in pairs]
    references = [[*map(placeholder, classes(pair.reference))] for pair in pairs]
    return round(entity_recall(replies, references), 2)


def _domain_scores(verdicts: Sequence[Verdict], pairs: Sequence[_Pair]) -> DomainScores:
    return DomainScores(
        inform=percent(sum(v.informed for v in verdicts), len(verdicts)) if verdicts else None,
        success=percent(sum(v.succeeded for v in verdicts), len(verdicts)) if verdicts else None,
        bleu=_bleu(pairs) if pairs else None,
        entity_recall=_entity_recall(pairs) if any(classes(pair.reference) for pair in pairs) else None,
        goals=len(verdicts),
        turns=len(pairs),
    )
