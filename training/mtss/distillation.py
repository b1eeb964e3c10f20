"""What a student learns from: the recorded replies, and the teachers' guidance (equations 2 to 4)."""

import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from service.inference.hred_encoder import utterance_ids
from service.inference.vocabulary import END, PAD, Vocabulary
from service.text import is_placeholder
from training.balancing import fit_bias
from training.batching import bucket, chunks, pad
from training.loop import LoopConfig, device_of, train
from training.mtss.domain_teachers import Guidance
from training.mtss.layers import Cue
from training.mtss.student import Student, StudentConfig

_INFERENCE_DIALOGUES = 32
_BALANCING_DIALOGUES = 500


@dataclass(frozen=True, slots=True)
class StudentTurn:
    """One turn of a student's example."""

    message: Sequence[str]
    reply: Sequence[str]  # what later turns see in their history
    target: Sequence[str] | None  # what to learn to write; None if nothing
    guidance: Guidance | None = None  # a teacher's reading of `target`


Example = Sequence[StudentTurn]


class _Encoded(NamedTuple):
    utterances: list[list[int]]
    answered: list[int]  # of the utterances, the messages that have a target
    turns: list[StudentTurn]  # one for each of those


class StudentTask:
    def __init__(
        self,
        config: StudentConfig,
        input_vocabulary: Vocabulary,
        output_vocabulary: Vocabulary,
        train: Sequence[Example],
        dev: Sequence[Example],
    ) -> None:
        self.config, self.input_vocabulary, self.output_vocabulary = (
            config,
            input_vocabulary,
            output_vocabulary,
        )
        self.dev = dev
        self._train, self._dev = self._encode(train), self._encode(dev)

    def new_student(self) -> Student:
        return Student(len(self.input_vocabulary), len(self.output_vocabulary), self.config)

    def batches(self, rng: random.Random) -> Sequence[Sequence[_Encoded]]:
        return bucket(self._train, self.config.batch_dialogues, lambda d: len(d.utterances) // 8, rng)

    def loss(self, model: Student, batch: Sequence[_Encoded]) -> Tensor:
        guidance = [turn.guidance for dialogue in batch for turn in dialogue.turns]
        return distillation_loss(
            model, self.config, _cue(model, batch), self._targets(model, batch), guidance
        )

    @torch.no_grad()
    def evaluate(self, model: Student) -> dict[str, float]:
        """The negative log-likelihood of a dev token, with no distillation."""
        total, count = 0.0, 0
        for batch in chunks(self._dev, _INFERENCE_DIALOGUES):
            targets = self._targets(model, batch)
            logits = model.decoder(_cue(model, batch), targets)
            total += nn.functional.cross_entropy(logits, targets[targets != PAD], reduction="sum").item()
            count += len(logits)
        return {"loss": total / count}

    @torch.no_grad()
    def replies(self, model: Student, examples: Sequence[Example]) -> list[list[str]]:
        """The greedy reply at each turn that has a target, given the examples' own history."""
        return [
            self.output_vocabulary.decode(reply)
            for batch in chunks(self._encode(examples), _INFERENCE_DIALOGUES)
            for reply in model.decoder.generate(_cue(model, batch))
        ]

    @torch.no_grad()
    def balanced(self, model: Student) -> Student:
        """A copy whose greedy replies to training dialogues hold each placeholder as often as people's."""
        sample = random.Random(0).sample(self._train, min(_BALANCING_DIALOGUES, len(self._train)))
        cues = [_cue(model.eval(), batch) for batch in chunks(sample, _INFERENCE_DIALOGUES)]
        vocabulary, device = self.output_vocabulary, device_of(model)

        def write(bias: Tensor) -> list[list[int]]:
            biases = (bias.to(device).expand(len(cue.action), 1, -1) for cue in cues)
            return [reply for replies in map(model.decoder.generate, cues, biases) for reply in replies]

        human = [vocabulary.encode(e.target or ()) for dialogue in sample for e in dialogue.turns]
        slots = vocabulary.encode(filter(is_placeholder, vocabulary.tokens))
        balanced = copy.deepcopy(model)
        balanced.decoder.output.bias.add_(fit_bias(write, human, slots, len(vocabulary)).to(device))
        return balanced

    def _encode(self, examples: Sequence[Example]) -> list[_Encoded]:
        encoded = []
        for example in examples:
            if answered := [index for index, turn in enumerate(example) if turn.target is not None]:
                texts = [text for turn in example for text in (turn.message, turn.reply)]
                ids = [utterance_ids(self.input_vocabulary, text) for text in texts[: 2 * answered[-1] + 1]]
                encoded.append(_Encoded(ids, [2 * i for i in answered], [example[i] for i in answered]))
        return encoded

    def _targets(self, model: Student, batch: Sequence[_Encoded]) -> Tensor:
        targets = (turn.target or () for dialogue in batch for turn in dialogue.turns)
        return pad([[*self.output_vocabulary.encode(target), END] for target in targets], device_of(model))


def distillation_loss(
    model: Student,
    config: StudentConfig,
    cue: Cue,
    targets: Tensor,
    guidance: Sequence[Guidance | None],
) -> Tensor:
    """Equation 4. Its weights presume the paper's sums, so all three terms share one divisor."""
    log_probabilities = model.decoder(cue, targets).log_softmax(1)
    loss = nn.functional.nll_loss(log_probabilities, targets[targets != PAD], reduction="sum")

    if given := [turn for turn in guidance if turn]:
        guided = torch.tensor([turn is not None for turn in guidance], device=loss.device)
        steps = guided.repeat_interleave((targets != PAD).sum(1)).nonzero()
        tokens = torch.cat([turn.tokens for turn in given]).to(loss.device)
        probabilities = torch.cat([turn.probabilities for turn in given]).to(loss.device)
        text = -(probabilities * log_probabilities[steps, tokens]).sum()
        actions = torch.stack([turn.action for turn in given]).to(loss.device)
        # A student of another width than its teachers is held to the units that they have in common.
        width = min(cue.action.size(1), actions.size(1))
        policy = (cue.action[guided, :width] - actions[:, :width]).square().sum()
        loss = loss + config.text_weight * text + config.policy_weight * policy
    return loss / len(guidance)


def train_student(task: StudentTask, loop: LoopConfig, folder: Path, device: str = "auto") -> Student:
    torch.manual_seed(loop.seed)
    student = task.new_student()
    train(student, task, loop, folder, device)
    return student


def _cue(model: Student, batch: Sequence[_Encoded]) -> Cue:
    device = device_of(model)
    utterances: list[list[int]] = []
    answered: list[int] = []
    for dialogue in batch:
        answered += [len(utterances) + index for index in dialogue.answered]
        utterances += dialogue.utterances
    cue: Cue = model(
        pad(utterances, device),
        [len(dialogue.utterances) for dialogue in batch],
        torch.tensor(answered, device=device),
    )
    return cue
