"""The served model's training turns: the grounded lessons, each with its plan as a knowledge base."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
from service.dialogue.grounding import unfillable
from service.dialogue.knowledge import knowledge
from service.dialogue.verify import copy_fault

from service.inference.bundle import Bundle
from service.inference.generator import Prompt
from service.inference.mdn_rows import Fact, Knowledge
from service.text import is_placeholder
from training.cache import prepare_once
from training.data.corpus import Corpus, Split
from training.grounded.curriculum import course
from training.grounded.lessons import Lesson


class ServedTurn(msgspec.Struct, frozen=True, array_like=True, gc=False):
    utterances: list[list[str]]  # the last reply, if there was one, and the message
    facts: list[Fact]
    notes: list[str]
    banned: frozenset[str]
    domain: str | None
    target: list[str]
    sources: list[list[int]]  # for each of the target's placeholders, the facts that the verifier accepts

    @property
    def knowledge(self) -> Knowledge:
        return Knowledge(self.facts, self.notes)

    @property
    def prompt(self) -> Prompt:
        return Prompt(self.utterances, b"", np.zeros(0, np.float32), self.banned, lambda: self.knowledge)


class ServedTurns(msgspec.Struct, frozen=True):
    data_fingerprint: str
    train: list[ServedTurn]
    dev: list[ServedTurn]


def prepare_turns(corpus: Corpus, tracker: Bundle, seed: int, runs: Path) -> ServedTurns:
    """Replays the corpus once and keeps the result in `runs`, so that a resumed run sees the same data."""

    def replay(split: Split) -> list[ServedTurn]:
        return [
            turn
            for lessons in course(corpus, split, tracker, seed).dialogues
            for turn in served_turns(lessons)
        ]

    def prepare() -> ServedTurns:
        return ServedTurns(corpus.fingerprint, replay("train"), replay("dev"))

    return prepare_once(runs / "turns.msgpack", ServedTurns, corpus.fingerprint, prepare)


def served_turns(lessons: Sequence[Lesson]) -> Iterator[ServedTurn]:
    """A turn for each lesson of a dialogue that has a target."""
    last_reply: list[list[str]] = []
    for lesson in lessons:
        if lesson.target:
            plan = lesson.plan
            facts, notes = knowledge(plan)
            sources = [
                [index for index, fact in enumerate(facts) if copy_fault(tag, fact, plan) is None]
                for tag in filter(is_placeholder, lesson.target)
            ]
            utterances = [*last_reply, lesson.message]
            yield ServedTurn(
                utterances, list(facts), list(notes), unfillable(plan), plan.domain, lesson.target, sources
            )
        last_reply = [lesson.target or lesson.reply]  # a live history holds verified replies only
