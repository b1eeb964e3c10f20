"""A turn as the served models learn it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from itertools import groupby

import msgspec

from service.database import Town
from service.inference import trigrams
from service.inference.mdn_rows import MemoryRow
from service.inference.vocabulary import Vocabulary
from service.wording.check import start
from service.wording.cues import fact_row, memory_facts, plan_cues, step_cues
from service.wording.fill import phrases
from service.wording.script import Script


class Source(StrEnum):
    """Where an act's words come from."""

    OWN = auto()  # the person who answered this very message
    BORROWED = auto()  # a person who had the same to say in another dialogue
    COMPLETED = auto()  # a person, with written sentences for what the act owes and the person left out
    WRITTEN = auto()  # the model-written sentences of `service.wording`


class Target(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One plan's wording. There is a step for each token, and one for the end."""

    tokens: list[str]
    spelt: list[str]  # each token as a template has it, which is how the teachers write
    plan_cues: str  # joined by spaces, like each of the next
    step_cues: list[tuple[int, str]]  # with the number of steps for which they hold
    facts: list[str]
    pointers: list[tuple[int, int]]  # a step, and the fact that it says
    sources: list[Source]  # one for each act

    @property
    def memory(self) -> list[MemoryRow]:
        return [tuple(row.split()) for row in self.facts]

    def cues(self) -> Iterator[tuple[int, list[str]]]:
        """All that the decoder is told, with the number of steps for which it holds."""
        return ((steps, f"{self.plan_cues} {cues}".split()) for steps, cues in self.step_cues)


class Turn(msgspec.Struct, frozen=True, array_like=True, gc=False):
    message: list[str]
    reply: list[str]  # what later turns see in their history
    targets: list[Target]
    domain: str | None = None  # MultiWOZ's


class Dialogue(msgspec.Struct, frozen=True, array_like=True, gc=False):
    id: str | None  # the corpus's
    turns: list[Turn]

    def histories(self) -> Iterator[tuple[list[list[str]], Turn]]:
        """Each turn, after the utterances that end with its message."""
        utterances: list[list[str]] = []
        for turn in self.turns:
            yield [*utterances, turn.message], turn
            utterances += (turn.message, turn.reply)


class Examples(msgspec.Struct, frozen=True):
    key: str
    data_fingerprint: str
    train: list[Dialogue]
    dev: list[Dialogue]

    def sources(self) -> dict[str, int]:
        """Of the acts of the training split."""
        return dict(Counter(str(source) for target in _targets(self.train) for source in target.sources))

    def files(self) -> dict[str, bytes]:
        """What a bundle holds besides its graphs and vocabularies."""
        return {trigrams.FILE: trigrams.learn_trigrams(target.tokens for target in _targets(self.train))}

    def vocabulary(self) -> tuple[Vocabulary, int]:
        """The tokens that can be written, and then the cues; and how many the former are.

        Both are closed sets, which the check and the plan define, so dev gives nothing away here.
        """
        targets = _targets([*self.train, *self.dev])
        writable = Vocabulary.build(target.tokens for target in targets)
        joined = {target.plan_cues for target in targets}
        joined |= {cues for target in targets for _, cues in target.step_cues}
        return Vocabulary((*writable.tokens, *sorted({cue for cues in joined for cue in cues.split()}))), len(
            writable
        )


def _targets(dialogues: Sequence[Dialogue]) -> list[Target]:
    return [target for dialogue in dialogues for turn in dialogue.turns for target in turn.targets]


def target_of(
    town: Town, script: Script, position: int, tokens: Sequence[str], sources: Sequence[Source]
) -> Target:
    progress = start(script)
    cues = [" ".join(step_cues(progress))]
    for token in tokens:
        before, after = progress, progress.after(token)
        if after is None:
            raise ValueError(f"the target fails the check at {token!r}: {tokens}")
        progress = after
        cues.append(cues[-1] if after.is_level_with(before) else " ".join(step_cues(after)))
    steps = progress.steps
    return Target(
        list(tokens),
        [phrase.template for phrase in phrases(steps)],
        " ".join(plan_cues(town, script, position)),
        [(len(list(run)), joined) for joined, run in groupby(cues)],
        [" ".join(row) for row in memory_facts(script)],
        [
            (index, fact_row(script, step.part, step.option.topic))
            for index, step in enumerate(steps)
            if step.option and step.token.startswith("[")
        ],
        list(sources),
    )
