"""The eight domain teachers: how they are trained, and the guidance that they give a student."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from service.inference.vocabulary import Vocabulary
from training.batching import chunks
from training.data.domains import TURN_DOMAINS
from training.loop import LoopConfig, train
from training.mtss.dataset import Dataset, LabelledTurn
from training.mtss.layers import Sizes
from training.mtss.teacher import INFERENCE_TURNS, Teacher, TeacherTask, force, new_teacher, teacher_replies

GUIDANCE_TOKENS = 16  # of the teacher's distribution at each step; the whole would take a gigabyte
_HELD_OUT_EVERY = 10
_UNIVERSAL_LOOP = LoopConfig(min_gain=0.005)
_FINE_TUNING_LOOP = LoopConfig(learning_rate=0.001, max_epochs=10)


@dataclass(frozen=True)
class TeacherConfig:
    sizes: Sizes = field(default_factory=Sizes)
    universal: LoopConfig = _UNIVERSAL_LOOP
    fine_tuning: LoopConfig = _FINE_TUNING_LOOP


class Guidance(NamedTuple):
    """What a teacher makes of one turn. There is a step for each token of the reply, and for its end."""

    action: Tensor  # (teacher's hidden size,)
    tokens: Tensor  # (steps, GUIDANCE_TOKENS), as ids of the student's vocabulary
    probabilities: Tensor  # (steps, GUIDANCE_TOKENS)


@dataclass(frozen=True)
class DomainTeachers:
    dataset: Dataset
    universal: Teacher
    by_domain: dict[str, Teacher]

    @torch.no_grad()
    def guide(self, turns: Sequence[LabelledTurn], vocabulary: Vocabulary) -> list[Guidance]:
        """Each turn's guidance from the teacher of its domain, over the tokens that a student can write."""
        taught = self.dataset.output_vocabulary.tokens
        shared = torch.tensor([index for index, token in enumerate(taught) if token in vocabulary])
        student_ids = torch.tensor(vocabulary.encode(taught), dtype=torch.int32)[shared]
        guidance: dict[int, Guidance] = {}
        for teacher, indices in self._assign(turns):
            forced = force(teacher, self.dataset, [turns[index] for index in indices])
            best = forced.logits.cpu()[:, shared].topk(min(GUIDANCE_TOKENS, len(shared)))
            steps = [len(turns[index].reply) + 1 for index in indices]
            tokens = torch.split(student_ids[best.indices], steps)
            probabilities = torch.split(best.values.softmax(1), steps)
            guidance.update(
                zip(indices, map(Guidance, forced.actions.cpu(), tokens, probabilities), strict=True)
            )
        return [guidance[index] for index in range(len(turns))]

    def replies(self, turns: Sequence[LabelledTurn]) -> list[list[str]]:
        """Each turn's reply from the teacher of its domain."""
        replies: dict[int, list[str]] = {}
        for teacher, indices in self._assign(turns):
            written = teacher_replies(teacher, self.dataset, [turns[index] for index in indices])
            replies.update(zip(indices, written, strict=True))
        return [replies[index] for index in range(len(turns))]

    def _assign(self, turns: Sequence[LabelledTurn]) -> Iterator[tuple[Teacher, Sequence[int]]]:
        for domain, teacher in self.by_domain.items():
            for indices in chunks(
                [i for i, turn in enumerate(turns) if turn.domain == domain], INFERENCE_TURNS
            ):
                yield teacher, indices


def train_teachers(
    dataset: Dataset, config: TeacherConfig, runs: Path, device: str = "auto"
) -> DomainTeachers:
    """Train the universal teacher, and fine-tune a copy for each domain. Finished runs are only loaded."""
    parts = {domain: _train_and_dev(dataset, domain) for domain in TURN_DOMAINS}
    torch.manual_seed(config.universal.seed)
    universal = new_teacher(dataset, config.sizes)
    everything = [turn for turns, _ in parts.values() for turn in turns]
    task = TeacherTask(dataset, everything, dataset.turns("dev"), recall=False)
    train(universal, task, config.universal, runs / "teacher-universal", device)

    teachers = {domain: copy.deepcopy(universal) for domain in TURN_DOMAINS}
    for domain, (turns, dev) in parts.items():
        if turns and dev:
            recall = domain != "general"  # whose replies name no entities
            loop = replace(config.fine_tuning, monitor="entity_recall" if recall else "loss", maximise=recall)
            task = TeacherTask(dataset, turns, dev, recall=recall)
            train(teachers[domain], task, loop, runs / f"teacher-{domain}", device)
    return DomainTeachers(dataset, universal, teachers)


def train_seq2seq(dataset: Dataset, config: TeacherConfig, runs: Path, device: str = "auto") -> Teacher:
    """The baseline: a universal teacher that is given no labels."""
    torch.manual_seed(config.universal.seed)
    model = new_teacher(dataset, config.sizes, manual_states=False)
    task = TeacherTask(dataset, dataset.turns("train"), dataset.turns("dev"), recall=False)
    train(model, task, config.universal, runs / "seq2seq", device)
    return model


def _train_and_dev(dataset: Dataset, domain: str) -> tuple[list[LabelledTurn], list[LabelledTurn]]:
    """Dev has no police or hospital dialogues, so for those a slice of training is held out."""
    turns = [turn for turn in dataset.turns("train") if turn.domain == domain]
    if domain not in ("police", "hospital"):
        return turns, [turn for turn in dataset.turns("dev") if turn.domain == domain]
    held_out = len(turns) // _HELD_OUT_EVERY
    return turns[held_out:], turns[:held_out]
