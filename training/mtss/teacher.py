"""A teacher: Seq2Seq over the user's message, with a policy layer that reads the human labels."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from service.inference.hred_encoder import utterance_ids
from service.inference.vocabulary import END, PAD
from training.batching import bucket, chunks, pad
from training.evaluation.entities import entity_recall
from training.loop import device_of
from training.mtss.dataset import Dataset, LabelledTurn
from training.mtss.layers import Cue, Decoder, Encoder, Sizes

BATCH_TURNS = 64
INFERENCE_TURNS = 256


class Teacher(nn.Module):
    """With a `labels_size` of 0 this is the paper's plain Seq2Seq baseline."""

    def __init__(self, input_size: int, output_size: int, labels_size: int, sizes: Sizes) -> None:
        super().__init__()
        self.labels_size = labels_size
        self.encoder = Encoder(input_size, sizes)
        self.policy = nn.Linear(sizes.hidden + labels_size, sizes.hidden, bias=False)
        self.decoder = Decoder(output_size, sizes)

    def forward(self, messages: Tensor, labels: Tensor) -> Cue:
        encoded = self.encoder(messages)
        action = self.policy(torch.cat([encoded.summaries(), labels[:, : self.labels_size]], 1)).tanh()
        message, mask = encoded.padded(torch.arange(len(messages), device=messages.device))
        return Cue(action, message, mask, facts=action[:, None, :0])


class Forced(NamedTuple):
    """A teacher's reading of the recorded replies."""

    actions: Tensor  # (turns, hidden)
    logits: Tensor  # (tokens, vocabulary), one reply after another
    targets: Tensor  # (tokens,)


def new_teacher(dataset: Dataset, sizes: Sizes, *, manual_states: bool = True) -> Teacher:
    labels_size = len(dataset.turns("dev")[0].labels) if manual_states else 0
    return Teacher(len(dataset.input_vocabulary), len(dataset.output_vocabulary), labels_size, sizes)


def force(teacher: Teacher, dataset: Dataset, turns: Sequence[LabelledTurn]) -> Forced:
    cue = _cue(teacher, dataset, turns)
    replies = pad(
        [[*dataset.output_vocabulary.encode(turn.reply), END] for turn in turns], device_of(teacher)
    )
    return Forced(cue.action, teacher.decoder(cue, replies), replies[replies != PAD])


@torch.no_grad()
def teacher_replies(teacher: Teacher, dataset: Dataset, turns: Sequence[LabelledTurn]) -> list[list[str]]:
    return [
        dataset.output_vocabulary.decode(reply)
        for batch in chunks(turns, INFERENCE_TURNS)
        for reply in teacher.decoder.generate(_cue(teacher, dataset, batch))
    ]


class TeacherTask:
    """Equation 1: the likelihood of the recorded reply."""

    def __init__(
        self, dataset: Dataset, train: Sequence[LabelledTurn], dev: Sequence[LabelledTurn], *, recall: bool
    ) -> None:
        self._dataset, self._train, self._dev, self._recall = dataset, train, dev, recall

    def batches(self, rng: random.Random) -> Sequence[Sequence[LabelledTurn]]:
        return bucket(self._train, BATCH_TURNS, lambda turn: (len(turn.reply) // 8, len(turn.message)), rng)

    def loss(self, model: Teacher, batch: Sequence[LabelledTurn]) -> Tensor:
        # A fixed divisor, or a token would count for more in a batch of short replies.
        return self._summed_loss(model, batch) / BATCH_TURNS

    def evaluate(self, model: Teacher) -> dict[str, float]:
        total = sum(self._summed_loss(model, batch).item() for batch in chunks(self._dev, INFERENCE_TURNS))
        scores = {"loss": total / sum(len(turn.reply) + 1 for turn in self._dev)}
        if self._recall:
            replies = teacher_replies(model, self._dataset, self._dev)
            scores["entity_recall"] = entity_recall(replies, [turn.reply for turn in self._dev])
        return scores

    def _summed_loss(self, model: Teacher, turns: Sequence[LabelledTurn]) -> Tensor:
        forced = force(model, self._dataset, turns)
        return nn.functional.cross_entropy(forced.logits, forced.targets, reduction="sum")


def _cue(teacher: Teacher, dataset: Dataset, turns: Sequence[LabelledTurn]) -> Cue:
    device = device_of(teacher)
    messages = pad([utterance_ids(dataset.input_vocabulary, turn.message) for turn in turns], device)
    labels = np.stack([np.frombuffer(turn.labels, np.uint8) for turn in turns])
    cue: Cue = teacher(messages, torch.from_numpy(labels).to(device, torch.float32))
    return cue
