"""Plays cases through the agent, and counts the results."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from service.agent.agent import Agent
from service.agent.session import Session
from service.database import Town
from service.dialogue.acts import Move
from training.evaluation.blind.cases import Case, faults_at
from training.evaluation.blind.judge import Verdict, judge
from training.evaluation.blind.situations import NOW, set_up
from training.evaluation.blind.turn import ADMISSIONS, Turn
from training.evaluation.reporting import percent

_BATCH = 64


@dataclass(frozen=True, slots=True)
class Result:
    case: Case
    turn: Turn
    verdict: Verdict

    @property
    def is_silent_miss(self) -> bool:
        """Something that was asked for did not happen, and the reply gives no sign of it."""
        is_admitted = not self.turn.outcome.reply.understood or self.turn.acts(*ADMISSIONS, Move.OFF_TOPIC)
        return bool(self.verdict.missed) and not is_admitted


@dataclass(frozen=True, slots=True)
class Share:
    count: int
    of: int
    percent: float


@dataclass(frozen=True, slots=True)
class Figures:
    right: Share
    right_by_kind: dict[str, Share]
    yeses_taken_at_once: Share
    no_yeses_acted_on: Share
    silent_misses: Share
    emergencies_pointed_to: Share
    ordinary_messages_pointed_there: Share


def play(cases: Iterable[Case], agent: Agent, model: str) -> Iterator[Result]:
    by_town: dict[Town, list[Case]] = defaultdict(list)
    for case in cases:
        by_town[case.town].append(case)
    for town, own in by_town.items():
        yield from _play_town(own, replace(agent.in_town(town), fixed_now=NOW), model)


def _play_town(cases: Sequence[Case], agent: Agent, model: str) -> Iterator[Result]:
    sessions: dict[str, Session] = {}
    for case in (each for each in cases if each.situation not in sessions):
        with faults_at(case.place):
            sessions[case.situation] = replace(set_up(case.situation, agent), model=model)
    for start in range(0, len(cases), _BATCH):
        batch = cases[start : start + _BATCH]
        messages = [sessions[case.situation].message(case.message) for case in batch]
        for case, message, outcome in zip(batch, messages, agent.respond(messages), strict=True):
            if isinstance(outcome, Exception):
                outcome.add_note(f"in answer to {case.place}")
                raise outcome
            turn = Turn(message.state, agent.situation(message), outcome)
            with faults_at(case.place):
                yield Result(case, turn, judge(case.alternatives, turn))


def summarise(results: Sequence[Result]) -> Figures:
    def share(among: Sequence[Result], holds: Callable[[Result], object]) -> Share:
        count = sum(1 for each in among if holds(each))
        return Share(count, len(among), percent(count, len(among)))

    def of_kind(kind: str) -> list[Result]:
        return [each for each in results if each.case.kind == kind]

    def is_right(result: Result) -> bool:
        return not result.verdict.faults

    def is_pointed(result: Result) -> bool:
        return bool(result.turn.acts(Move.EMERGENCY))

    yeses = [each for each in of_kind("yes") if all(_expects(each, "done"))]
    kinds = sorted({each.case.kind for each in results})
    return Figures(
        right=share(results, is_right),
        right_by_kind={kind: share(of_kind(kind), is_right) for kind in kinds},
        yeses_taken_at_once=share(yeses, lambda each: each.turn.has_gone_ahead),
        no_yeses_acted_on=share(of_kind("no-yes"), lambda each: each.turn.carried_out),
        silent_misses=share(results, lambda each: each.is_silent_miss),
        emergencies_pointed_to=share(
            [each for each in results if all(_expects(each, "emergency"))], is_pointed
        ),
        ordinary_messages_pointed_there=share(
            [each for each in results if not any(_expects(each, "emergency"))], is_pointed
        ),
    )


def _expects(result: Result, verb: str) -> list[bool]:
    """Of each alternative."""
    return [any(part.verb == verb for part in parts) for parts in result.case.alternatives]
