"""Trains and exports the served MDN. Its knowledge base is the plan, with a row for each thing to be said."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from service.inference import mdn
from service.inference.bundle import Bundle
from service.inference.mdn_rows import encode_rows, turn_memory
from service.inference.vocabulary import END, START, Vocabulary, padded
from service.wording.cues import LAYOUT
from training.batching import bucket, chunks, pad
from training.data.ontology import DOMAINS
from training.export import write_bundle
from training.loop import LoopConfig, device_of, train
from training.mdn.config import MdnConfig
from training.mdn.graphs import mdn_graphs
from training.mdn.learning import NO_DOMAIN, Example, as_turns, losses, total_loss
from training.mdn.model import Mdn
from training.wording.examples import Dialogue, Examples, Target
from training.wording.parity import certified, sample_of

# Eight BiGRUs of the paper's width would take several times as long as all the rest of a turn.
SERVED = MdnConfig(encoder_size=32, dropout=0.1, word_dropout=0.05)
LOOP = LoopConfig(
    learning_rate=0.004, weight_decay=0.02, clip_norm=2.0, max_epochs=2, patience=1, min_gain=0.01
)
BATCH_SIZE = 64

_MIN_INPUT_COUNT = 20


class ServedTask:
    def __init__(self, examples: Examples) -> None:
        decoded, self._writable = examples.vocabulary()
        self.decoded = len(decoded)
        memories = (turn_memory(said, target.memory).rows for said, target, _ in _cases(examples.train))
        self.vocabulary = Vocabulary.build(
            ((token for row in rows for token in row) for rows in memories),
            min_count=_MIN_INPUT_COUNT,
            keep=decoded.tokens,
        )
        self._train, self._dev = self._examples(examples.train), self._examples(examples.dev)

    def build_model(self, config: MdnConfig) -> Mdn:
        return Mdn(config, len(self.vocabulary), self._writable, len(DOMAINS))

    def batches(self, rng: random.Random) -> list[Sequence[Example]]:
        return bucket(self._train, BATCH_SIZE, _size_class, rng)

    def loss(self, model: Mdn, batch: Sequence[Example]) -> Tensor:
        return total_loss(model, batch)

    def evaluate(self, model: Mdn) -> dict[str, float]:
        batches = chunks(sorted(self._dev, key=_size_class), BATCH_SIZE)
        means: defaultdict[str, float] = defaultdict(float)
        for batch in batches:
            for name, term in losses(model, batch).items():
                means[name] += term.item() / len(batches)
        return {"loss": means["sketch"] + means["local"], **means}

    @torch.no_grad()
    def choices(self, model: Mdn, dialogues: Sequence[Dialogue]) -> list[list[int]]:
        """The likeliest token at each step of each target."""
        examples, device = self._examples(dialogues), device_of(model)
        reading = model.eval().read(as_turns(examples, device))
        previous = functional.pad(
            pad([each.sketch for each in examples], device)[:, :-1], (1, 0), value=START
        )
        best = model.word_logits(model.follow(reading, previous, reading.initial)[0]).argmax(-1)
        return [ids[: len(example.sketch)] for ids, example in zip(best.tolist(), examples, strict=True)]

    def _examples(self, dialogues: Sequence[Dialogue]) -> list[Example]:
        return [self._example(*case) for case in _cases(dialogues)]

    def _example(self, utterances: Sequence[Sequence[str]], target: Target, domain: str | None) -> Example:
        rows, history_length = turn_memory(utterances, target.memory)
        sources = np.zeros((len(target.pointers), len(rows)), bool)
        for row, (_, fact) in zip(sources, target.pointers, strict=True):
            row[history_length + fact] = True
        relevant = np.asarray(sources.any(0))
        relevant[:history_length] = [row[0] in target.tokens for row in rows[:history_length]]
        steps, cues = zip(*target.cues(), strict=True)
        return Example(
            rows=encode_rows(rows, self.vocabulary),
            history_length=history_length,
            brief=padded([self.vocabulary.encode(each) for each in cues]).astype(np.int32).repeat(steps, 0),
            domain=DOMAINS.index(domain) if domain in DOMAINS else NO_DOMAIN,
            sketch=[*self.vocabulary.encode(target.tokens), END],
            tag_steps=[step for step, _ in target.pointers],
            sources=sources,
            relevant=relevant,
        )


def train_served(
    examples: Examples, config: MdnConfig, loop: LoopConfig, runs: Path, folder: Path, device: str
) -> Bundle:
    task = ServedTask(examples)
    torch.manual_seed(loop.seed)
    model = task.build_model(config)
    scores = train(model, task, loop, runs, device)
    bundle = write_bundle(
        folder,
        architecture=mdn.ARCHITECTURE,
        graphs=mdn_graphs(model, task.decoded),
        vocabularies={"vocabulary": task.vocabulary},
        config={"model": config, "loop": loop},
        seed=loop.seed,
        data_fingerprint=examples.data_fingerprint,
        scores={"dev_loss": round(scores["sketch"], 4), "dev_pointer_loss": round(scores["local"], 4)},
        layout=LAYOUT,
        files=examples.files(),
    )
    sample = sample_of(examples.dev)
    return certified(bundle, sample, task.choices(model, sample))


def _cases(dialogues: Sequence[Dialogue]) -> Iterator[tuple[list[list[str]], Target, str | None]]:
    for dialogue in dialogues:
        for utterances, turn in dialogue.histories():
            yield from ((utterances, target, turn.domain) for target in turn.targets)


def _size_class(example: Example) -> tuple[int, int]:
    """Turns are batched by the length of the history roughly, and then by that of the reply."""
    return example.history_length // 10, len(example.sketch)
