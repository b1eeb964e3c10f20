"""Fine-tunes the tracker, a round of fresh examples at a time. A killed run goes on from its last round."""

import copy
import gc
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from torch.utils.data import DataLoader, IterableDataset
from tqdm import tqdm

from service.dialogue.commands import Signal
from service.errors import ConciergeError
from service.understanding.clauses import TAGS, Tag
from service.understanding.decisions import GROUPS, Decision
from service.understanding.features import Floats
from service.understanding.network import LAYOUT, Keys
from training.batching import chunks
from training.tracker.encoder import COMPUTED, by_length, quickly, sentence_of
from training.tracker.model import WIDTH, TrackerModel
from training.tracker.samples import Batch, ProbeBatch, Sample, bucket, collate, keys_in

CHECKPOINT = "checkpoint.pt"

_AVERAGED_EVERY = 8  # steps
_TAG_WEIGHTS = torch.tensor(
    [0.2 if tag in (Tag.ASIDE, Tag.NOTE) else 1.0 for tag in TAGS]
)  # those come in runs
_COSTLY: dict[Decision, float] = {Signal.YES: 4.0, Signal.EMERGENCY: 3.0}  # each is a group by itself
_GROUP_WEIGHTS = torch.tensor([_COSTLY.get(group[0], 1.0) for group in GROUPS])
_PHRASES_EVERY = 4  # steps, a batch of the keys' phrases is anchored


@dataclass(frozen=True)
class LearningConfig:
    seed: int = 1
    rounds: int = 90
    part: float = 1.0  # of the written corpus
    round_size: int = 10_000  # examples
    batch_tokens: int = 560
    batches_per_step: int = 2  # each holds one length, and so mostly one sort of message
    encoder_rate: float = 1.5e-4
    head_rate: float = 2e-3
    warm_up: float = 0.4  # rounds
    cool_down: float = 0.45  # the share of the run in which the rates fall to zero
    anchored: float = 0.12  # the share of messages whose embedding is held to the pretrained one
    anchor_weight: float = 1.5
    averaging: float = 0.95


class _Rounds(IterableDataset[Sequence[Sample]]):
    def __init__(
        self, draw: Callable[[Random], Sequence[Sample]], config: LearningConfig, rounds: range
    ) -> None:
        self._draw, self._seeds = draw, [f"{config.seed}/draw/{each}" for each in rounds]

    def __iter__(self) -> Iterator[Sequence[Sample]]:
        return (self._draw(Random(seed)) for seed in self._seeds)


class _WithoutBfloat16(TorchFunctionMode):
    """Muon always asks for it, which doubles a step's time on a processor that has none."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        return (Tensor.clone if func is Tensor.bfloat16 else func)(*args, **kwargs or {})


class Learner:
    def __init__(
        self,
        model: TrackerModel,
        config: LearningConfig,
        tokenizer: Tokenizer,
        folder: Path,
        device: str = "cpu",
    ) -> None:
        self._config, self._tokenizer, self._path = config, tokenizer, folder / CHECKPOINT
        self._model, self._device = model.to(device), device
        # What is never trained is kept ready in the type that is computed with.
        computed = COMPUTED if device == "cpu" else torch.float32
        self._frozen = copy.deepcopy(model.frozen).to(computed)
        self._anchor = copy.deepcopy(model.tuned).requires_grad_(False).to(computed)
        self.average = copy.deepcopy(self._model).requires_grad_(False).eval()
        self._weights = [each for each in self._model.parameters() if each.requires_grad]
        self._optimizers = _optimizers(self._model, config)
        self.round, self.cpu_seconds = 0, 0.0
        if self._path.exists():
            self._restore()

    def learn(self, draw: Callable[[Random], Sequence[Sample]]) -> Iterator[float]:
        """Yields the mean loss of each round, once that round is saved."""
        torch.set_flush_denormal(True)
        gc.set_threshold(100_000)  # a round makes millions of small tuples, and no cycles
        # The next round is drawn in another process, while this one is learnt.
        rounds = _Rounds(draw, self._config, range(self.round, self._config.rounds))
        for samples in DataLoader(rounds, batch_size=None, num_workers=1, collate_fn=list, prefetch_factor=1):
            started = time.process_time()
            rng = Random(f"{self._config.seed}/{self.round}")
            torch.manual_seed(rng.getrandbits(32))
            loss = self._learn_round(samples, rng)
            self.round += 1
            self.cpu_seconds += time.process_time() - started
            self._save()
            yield loss

    def _learn_round(self, samples: Sequence[Sample], rng: Random) -> float:
        config, total = self._config, 0.0
        wanted = dict.fromkeys(keys_in(samples))
        phrases = by_length(self._tokenizer, dict.fromkeys(phrase for key in wanted for phrase in key))
        phrases = [(texts, ids.to(self._device)) for texts, ids in phrases]
        keys = Keys(wanted, dict(self._embedded(phrases)))
        vectors = torch.from_numpy(keys.vectors).to(self._device)
        steps = chunks(bucket(samples, config.batch_tokens, rng), config.batches_per_step)
        per_step = len(samples) / len(steps)
        for index, step in enumerate(tqdm(steps, f"round {self.round + 1}", leave=False, disable=None)):
            with quickly():
                loss = torch.stack(
                    [self._loss(collate(each, keys.rows, self._device), vectors) for each in step]
                ).sum()
                total += loss.item()
                if index % _PHRASES_EVERY == 0:
                    lower = self._frozen(rng.choice(phrases)[1])
                    loss = loss + self._drift(lower, sentence_of(self._model.tuned(lower)[1]))
            self._update(loss / per_step, self.round + (index + 1) / len(steps))
            if index % _AVERAGED_EVERY == 0 or index == len(steps) - 1:
                self._average()
        return total / len(samples)

    def _loss(self, batch: Batch, vectors: Tensor) -> Tensor:
        model = self._model
        lower = self._frozen(batch.ids)
        meanings, sentence, states, context, tags = model.read(lower, batch.marks, batch.situation)

        def answer(probes: ProbeBatch) -> tuple[Tensor, Tensor]:
            keys = functional.embedding(probes.keys, vectors)
            logits, pointers, unheld = model.probes(
                meanings, states, context, batch.request, probes.flags, keys, probes.links
            )
            with torch.autocast("cpu", enabled=False):
                _, totals = model.probes.odds(logits, probes.open)
                pointing = functional.cross_entropy(
                    pointers.flatten(0, 2), probes.pointers.flatten(), reduction="sum"
                )
                deciding = totals.log() - (logits * probes.chosen) @ model.probes.groups
                return (deciding * _GROUP_WEIGHTS.to(self._device)).sum() + pointing / 2, unheld

        (first, _), (second, unheld) = answer(batch.first), answer(batch.second)
        errors = partial(functional.binary_cross_entropy_with_logits, reduction="none")
        tagging = (errors(unheld, batch.unheld) * batch.is_unheld_known).sum() / 4
        tagging += (errors(tags, batch.tags) * batch.is_tagged * _TAG_WEIGHTS.to(self._device)).sum()
        anchored = max(1, round(len(lower) * self._config.anchored))
        drift = self._drift(lower[:anchored], sentence[:anchored]) / self._config.anchored
        return first + second + tagging + drift

    def _drift(self, lower: Tensor, sentence: Tensor) -> Tensor:
        """From the embeddings that the run began with, by which an unseen field or an FAQ is matched."""
        anchor = sentence_of(self._anchor(lower)[1])
        return (sentence.float() - anchor.float()).square().sum() / 2 * self._config.anchor_weight

    def _update(self, loss: Tensor, rounds_done: float) -> None:
        config = self._config
        left = 1 - rounds_done / config.rounds
        scale = min(1, rounds_done / config.warm_up, left / config.cool_down)
        self._model.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._weights, 2.0, error_if_nonfinite=True, foreach=True)
        for optimizer, rate in self._optimizers:
            optimizer.param_groups[0]["lr"] = rate * scale
            with _WithoutBfloat16() if COMPUTED is torch.float32 else nullcontext():
                optimizer.step()

    @torch.no_grad()
    def _average(self) -> None:
        decay = self._config.averaging if self.round else 0.5
        for mean, weight in zip(self.average.parameters(), self._model.parameters(), strict=True):
            if weight.requires_grad:
                mean.lerp_(weight, 1 - decay)

    def _embedded(self, phrases: Iterable[tuple[Sequence[str], Tensor]]) -> Iterator[tuple[str, Floats]]:
        with torch.no_grad(), quickly():
            for texts, ids in phrases:
                sentences = sentence_of(self._model.tuned(self._frozen(ids))[1])
                yield from zip(texts, sentences.float().numpy(force=True), strict=True)

    def _save(self) -> None:
        state = {
            "layout": LAYOUT,
            "round": self.round,
            "cpu_seconds": self.cpu_seconds,
            "model": self._model.state_dict(),
            "average": self.average.state_dict(),
            "optimizers": [each.state_dict() for each, _ in self._optimizers],
        }
        self._path.parent.mkdir(parents=True, exist_ok=True)
        staged = self._path.with_suffix(".partial")
        torch.save(state, staged)
        staged.replace(self._path)

    def _restore(self) -> None:
        state = torch.load(self._path, self._device)
        if state.get("layout", LAYOUT) != LAYOUT:
            raise ConciergeError(f"{self._path} is of another network; remove it, or give another --run")
        self.round, self.cpu_seconds = state["round"], state["cpu_seconds"]
        self._model.load_state_dict(state["model"])
        self.average.load_state_dict(state["average"])
        for (optimizer, _), saved in zip(self._optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)


def _optimizers(model: TrackerModel, config: LearningConfig) -> list[tuple[torch.optim.Optimizer, float]]:
    """Each with its rate. The head starts from nothing, and Muon teaches its hidden layers sooner."""
    head = [*model.reading.parameters(), *model.probes.parameters()]
    hidden = [each for each in head if each.ndim == 2 and min(each.shape) >= WIDTH]
    rest = [each for each in head if each.ndim < 2 or min(each.shape) < WIDTH]
    adam = partial(torch.optim.AdamW, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    return [
        (adam(model.tuned.parameters()), config.encoder_rate),
        (adam(rest), config.head_rate),
        (torch.optim.Muon(hidden, weight_decay=0.02, adjust_lr_fn="match_rms_adamw"), config.head_rate),
    ]
