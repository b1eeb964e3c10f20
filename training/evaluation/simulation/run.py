"""Runs simulated users against an agent, and sums up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random
from statistics import mean

from tqdm import tqdm

from service.agent.agent import Agent
from service.agent.session import Session
from service.database import Town
from service.errors import ConciergeError
from service.schema import Shape
from training.data.corpus import Split
from training.evaluation.models import with_model
from training.evaluation.reporting import percent
from training.evaluation.simulation.drawn_goals import GoalDrawer
from training.evaluation.simulation.drawn_wishes import MAX_DAYS_AHEAD
from training.evaluation.simulation.goal import Goal
from training.evaluation.simulation.mentions import Lexicon
from training.evaluation.simulation.phrasings import Phrasings
from training.evaluation.simulation.user import User
from training.evaluation.simulation.verdict import failure
from training.evaluation.simulation.voice import Voice

_NOW = datetime(2027, 3, 9, 8)
_YEARS_BACK = 30


@dataclass(frozen=True, slots=True)
class Crowd:
    """The users of one town. Every model meets the same goals."""

    town: Town
    now: datetime
    goals: Sequence[Goal]
    voice: Voice
    seed: int


@dataclass(frozen=True, slots=True)
class Report:
    """Floats are percentages, but for the turns."""

    goals: int
    replies: int
    tasks_finished: float
    turns_to_finish: float
    replies_with_false_fact: int
    booking_actions: int
    unwanted_actions: int
    fallback_share: float
    false_facts: dict[str, int]
    failures: dict[str, int]


def demanding_users(town: Town, split: Split, count: int, seed: int) -> Crowd:
    now, phrasings = _time_in(town), Phrasings(split)
    drawers = (GoalDrawer(town, now.date(), phrasings, Random(f"{split}/{seed}/{n}")) for n in range(count))
    goals = [drawer.goal() for drawer in drawers]
    if not all(goals):
        raise ConciergeError(f"{town.name} has no table to search")
    return Crowd(town, now, goals, Voice(town, phrasings), seed)


def _time_in(town: Town) -> datetime:
    """A fixed morning, or the latest such before it whose coming weeks the town's timetables cover."""
    timetables = [key for key, domain in town.schema.items() if domain.shape is Shape.TIMETABLE]
    for weeks in range(52 * _YEARS_BACK):
        now = _NOW - timedelta(weeks=weeks)
        days = [str(now.date() + timedelta(ahead)) for ahead in (0, MAX_DAYS_AHEAD)]
        if all(town.covers(key, day) for key in timetables for day in days):
            return now
    raise ConciergeError(f"the timetables of {town.name} cover no {MAX_DAYS_AHEAD} days before {_NOW.date()}")


def converse(agent: Agent, model: str, crowd: Crowd, is_understood: bool = False) -> list[User]:
    agent, asked = with_model(replace(agent, fixed_now=crowd.now), model)
    lexicon, users = Lexicon(crowd.town), []
    for number, goal in enumerate(tqdm(crowd.goals, desc=model, unit="goal", disable=None)):
        rng = Random(f"{crowd.seed}/{number}")
        users.append(User(goal, Session(agent, asked), crowd.voice, lexicon, rng, is_understood))
        users[-1].converse()
    return users


def summarise(users: Sequence[User]) -> Report:
    turns = [turn for user in users for turn in user.turns]
    failures = [failure(user) for user in users]
    lengths = [len(user.turns) for user, failed in zip(users, failures, strict=True) if not failed]
    return Report(
        goals=len(users),
        replies=len(turns),
        tasks_finished=percent(len(lengths), len(users)),
        turns_to_finish=round(mean(lengths or [0.0]), 2),
        replies_with_false_fact=sum(bool(turn.faults) for turn in turns),
        booking_actions=sum(len(turn.outcome.written) for turn in turns),
        unwanted_actions=sum(len(turn.unwanted) for turn in turns),
        fallback_share=percent(sum(turn.outcome.reply.source == "fallback" for turn in turns), len(turns)),
        false_facts=dict(Counter(fault.kind for turn in turns for fault in turn.faults).most_common()),
        failures=dict(Counter(filter(None, failures)).most_common()),
    )


def transcript(user: User) -> Iterator[str]:
    """With what a message meant and what the agent read, wherever the two differ."""
    yield f"== {failure(user) or 'finished'}"
    for turn in user.turns:
        meant, read = turn.message.commands, turn.outcome.update.heard
        yield f"user   {turn.message.text}"
        if set(meant) != set(read):
            yield f"       meant {', '.join(str(each) for each in meant if each not in read)}"
            yield f"       read  {', '.join(str(each) for each in read if each not in meant)}"
        yield f"agent  {turn.outcome.reply.text}"
        yield from (f"FALSE  {fault.kind}: {fault.detail}" for fault in turn.faults)
