"""Trains and exports `hred`. On the corpus's turns it is distilled from the domain teachers."""

import random
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from service.inference import hred
from service.inference.bundle import Bundle
from service.inference.hred_encoder import utterance_ids
from service.inference.vocabulary import END, PAD, Vocabulary
from service.text import shape
from service.wording.cues import LAYOUT
from training.batching import bucket, chunks, pad
from training.export import write_bundle
from training.loop import LoopConfig, device_of, train
from training.mtss.dataset import LabelledTurn
from training.mtss.distillation import distillation_loss
from training.mtss.domain_teachers import DomainTeachers, Guidance
from training.mtss.layers import Cue, Sizes
from training.mtss.student import StudentConfig
from training.wording.examples import Dialogue, Examples, Target
from training.wording.graphs import served_graphs
from training.wording.parity import certified, sample_of
from training.wording.student import PlanningStudent, Plans

SERVED = StudentConfig(Sizes(embedding=48, hidden=96))
LOOP = LoopConfig(max_epochs=5, patience=2, min_gain=0.004)
_MIN_INPUT_COUNT = 10
_INFERENCE_DIALOGUES = 32


class _Reply(NamedTuple):
    message: int  # among its dialogue's utterances
    ids: list[int]  # with the end
    plan_cues: list[int]
    stretches: list[tuple[int, list[int]]]  # a number of steps, and their cues
    guidance: Guidance | None


class _Encoded(NamedTuple):
    utterances: list[list[int]]
    replies: list[_Reply]


class ServedTask:
    def __init__(
        self, examples: Examples, config: StudentConfig, teachers: DomainTeachers | None = None
    ) -> None:
        texts = (map(shape, (*turn.message, *turn.reply)) for each in examples.train for turn in each.turns)
        self.config, self.input_vocabulary = config, Vocabulary.build(texts, min_count=_MIN_INPUT_COUNT)
        self.output_vocabulary, self._writable = examples.vocabulary()
        self._guidance = self._guide(examples.train, teachers) if teachers else {}
        self._cue_ids = cache(lambda cues: self.output_vocabulary.encode(cues.split()))
        self._train, self._dev = (list(map(self._encode, split)) for split in (examples.train, examples.dev))

    def new_student(self) -> PlanningStudent:
        return PlanningStudent(
            len(self.input_vocabulary), len(self.output_vocabulary), self._writable, self.config
        )

    def batches(self, rng: random.Random) -> Sequence[Sequence[_Encoded]]:
        return bucket(self._train, self.config.batch_dialogues, lambda each: len(each.utterances) // 8, rng)

    def loss(self, model: PlanningStudent, batch: Sequence[_Encoded]) -> Tensor:
        guidance = [reply.guidance for dialogue in batch for reply in dialogue.replies]
        return distillation_loss(model, self.config, *_forced(model, batch), guidance)

    @torch.no_grad()
    def evaluate(self, model: PlanningStudent) -> dict[str, float]:
        """The negative log-likelihood of a dev token, with no distillation."""
        total, count = 0.0, 0
        for batch in chunks(self._dev, _INFERENCE_DIALOGUES):
            cue, targets = _forced(model, batch)
            logits = model.decoder(cue, targets)
            total += nn.functional.cross_entropy(logits, targets[targets != PAD], reduction="sum").item()
            count += len(logits)
        return {"loss": total / count}

    @torch.no_grad()
    def choices(self, model: PlanningStudent, dialogues: Sequence[Dialogue]) -> list[list[int]]:
        """The likeliest token at each step of each target."""
        cue, targets = _forced(model.eval(), list(map(self._encode, dialogues)))
        best = torch.split(model.decoder(cue, targets).argmax(1), (targets != PAD).sum(1).tolist())
        return [ids.tolist() for ids in best]

    def _encode(self, dialogue: Dialogue) -> _Encoded:
        texts = [text for turn in dialogue.turns for text in (turn.message, turn.reply)]
        replies = [
            _Reply(
                2 * position,
                [*self.output_vocabulary.encode(target.tokens), END],
                whole := self._cue_ids(target.plan_cues),
                [(steps, whole + self._cue_ids(cues)) for steps, cues in target.step_cues],
                self._guidance.get(id(target)),
            )
            for position, turn in enumerate(dialogue.turns)
            for target in turn.targets
        ]
        return _Encoded(
            [utterance_ids(self.input_vocabulary, text) for text in texts[: replies[-1].message + 1]], replies
        )

    def _guide(self, dialogues: Sequence[Dialogue], teachers: DomainTeachers) -> dict[int, Guidance]:
        """By the identity of each turn's first target, which the teachers read as its template spells it."""
        labelled = teachers.dataset.splits["train"]
        taught: list[tuple[Target, LabelledTurn]] = [
            (
                turn.targets[0],
                LabelledTurn(own.message, " ".join(turn.targets[0].spelt).split(), own.domain, own.labels),
            )
            for dialogue in dialogues
            if dialogue.id
            for turn, own in zip(dialogue.turns, labelled[dialogue.id], strict=True)
            if turn.targets
        ]
        # The teachers' placeholders are not the student's, so only words carry over.
        words = (
            token if token[0] != "[" else f"_{token}"
            for token in self.output_vocabulary.tokens[: self._writable]
        )
        guidance = teachers.guide([turn for _, turn in taught], Vocabulary(words))
        return {
            id(target): _aligned(target, each) for (target, _), each in zip(taught, guidance, strict=True)
        }


def train_hred(
    examples: Examples,
    teachers: DomainTeachers,
    config: StudentConfig,
    loop: LoopConfig,
    runs: Path,
    folder: Path,
    device: str,
) -> Bundle:
    task = ServedTask(examples, config, teachers)
    torch.manual_seed(loop.seed)
    student = task.new_student()
    scores = train(student, task, loop, runs, device)
    bundle = write_bundle(
        folder,
        architecture=hred.ARCHITECTURE,
        graphs=served_graphs(student),
        vocabularies={"input": task.input_vocabulary, "output": task.output_vocabulary},
        config={"student": config, "loop": loop},
        seed=loop.seed,
        data_fingerprint=examples.data_fingerprint,
        scores={"dev_loss": round(scores["loss"], 4)},
        layout=LAYOUT,
        files=examples.files(),
    )
    sample = sample_of(examples.dev)
    return certified(bundle, sample, task.choices(student, sample))


def _aligned(target: Target, guidance: Guidance) -> Guidance:
    """A teacher's step for each of the student's. It counts only where both are to write the same word."""
    steps = [0, *accumulate(len(words.split()) for words in target.spelt)]
    is_shared = torch.tensor([*map(str.__eq__, target.tokens, target.spelt), False])
    is_shared &= torch.tensor([*(token.isalpha() for token in target.tokens), False])
    return Guidance(
        guidance.action, guidance.tokens[steps], guidance.probabilities[steps] * is_shared[:, None]
    )


def _forced(model: PlanningStudent, batch: Sequence[_Encoded]) -> tuple[Cue, Tensor]:
    """What the decoder is given, and what it should write."""
    device = device_of(model)
    utterances: list[list[int]] = []
    answered: list[int] = []
    for dialogue in batch:
        answered += [len(utterances) + reply.message for reply in dialogue.replies]
        utterances += dialogue.utterances
    replies = [reply for dialogue in batch for reply in dialogue.replies]
    stretches: list[list[int]] = []
    steps: list[list[int]] = [[] for _ in replies]
    for row, reply in zip(steps, replies, strict=True):
        for count, cues in reply.stretches:
            row += [len(stretches)] * count
            stretches.append(cues)
    plans = Plans(
        pad([reply.plan_cues for reply in replies], device), pad(stretches, device), pad(steps, device)
    )
    counts = [len(dialogue.utterances) for dialogue in batch]
    cue = model(pad(utterances, device), counts, torch.tensor(answered, device=device))
    return model.planned(cue, plans), pad([reply.ids for reply in replies], device)
