"""Trains and exports the served MDN, and checks that its graphs write what the network writes."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from service.dialogue.grounding import FEATURES
from torch import Tensor

from service.errors import ConciergeError
from service.inference import mdn
from service.inference.bundle import Bundle
from service.inference.generator import Draft, Generator
from service.inference.hred import MAX_REPLY_TOKENS
from service.inference.loading import load_generator
from service.inference.mdn_rows import encode_rows, turn_memory
from service.inference.vocabulary import END, Vocabulary
from service.text import is_placeholder
from training.batching import bucket, chunks
from training.data.ontology import DOMAINS
from training.export import record_scores, write_bundle
from training.loop import LoopConfig, device_of, train
from training.mdn.config import MdnConfig
from training.mdn.graphs import mdn_graphs
from training.mdn.learning import NO_DOMAIN, Example, as_turns, losses, total_loss
from training.mdn.model import Mdn
from training.mdn.served_turns import ServedTurn, ServedTurns

# Eight BiGRUs of the paper's width would take several times as long as all the rest of a turn.
SERVED = MdnConfig(encoder_size=32, dropout=0.1, word_dropout=0.05)
LOOP = LoopConfig(
    learning_rate=0.004, weight_decay=0.02, clip_norm=2.0, max_epochs=4, patience=1, min_gain=0.01
)
BATCH_SIZE = 64
PARITY_TURNS = 500

_MIN_OUTPUT_COUNT = 3
_MIN_INPUT_COUNT = 20
_TIE_ALLOWANCE = 0.005  # the share of replies that may differ, for two tokens can tie to within rounding


class ServedTask:
    def __init__(self, turns: ServedTurns) -> None:
        # Only verified replies are targets, so the decoder has no literal value to write.
        writable = Vocabulary.build((turn.target for turn in turns.train), min_count=_MIN_OUTPUT_COUNT)
        self.vocabulary = Vocabulary.build(
            map(_readable, turns.train), min_count=_MIN_INPUT_COUNT, keep=(*writable.tokens, *FEATURES)
        )
        self._writable = len(writable)
        self._train, self._dev = (
            [self._example(turn) for turn in split if all(map(writable.__contains__, turn.target))]
            for split in (turns.train, turns.dev)
        )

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

    def drafts(self, model: Mdn, turns: Sequence[ServedTurn]) -> list[Draft]:
        """What the service should write, as PyTorch computes it on a padded batch."""
        device, examples = device_of(model), [self._example(turn) for turn in turns]
        writable = self.vocabulary.tokens[: model.writable]
        banned = torch.tensor([[token in turn.banned for token in writable] for turn in turns], device=device)
        bias = torch.where(banned, -torch.inf, 0.0)
        sketches, pointers = model.write(as_turns(examples, device), bias, MAX_REPLY_TOKENS + 1)
        drafts = []
        for turn, example, ids, pointer in zip(turns, examples, sketches.tolist(), pointers, strict=True):
            tokens = self.vocabulary.decode(ids[: ids.index(END)]) if END in ids else []
            at_facts = pointer[:, example.history_length :][:, : len(turn.facts)]
            copied = [turn.facts[int(at_facts[step].argmax())] for step in _tag_steps(tokens)]
            drafts.append(Draft(tokens, copied=copied))
        return drafts

    def _example(self, turn: ServedTurn) -> Example:
        rows, history_length = turn_memory(turn.utterances, turn.knowledge)
        sources = np.zeros((len(turn.sources), len(rows)), bool)
        for row, facts in zip(sources, turn.sources, strict=True):
            row[history_length:][facts] = True
        relevant = np.asarray(sources.any(0))
        relevant[:history_length] = [row[0] in turn.target for row in rows[:history_length]]
        relevant[history_length + len(turn.facts) :] = True
        return Example(
            rows=encode_rows(rows, self.vocabulary),
            history_length=history_length,
            brief=self.vocabulary.encode(turn.notes),
            domain=DOMAINS.index(turn.domain) if turn.domain else NO_DOMAIN,
            sketch=[*self.vocabulary.encode(turn.target), END],
            tag_steps=_tag_steps(turn.target),
            sources=sources,
            relevant=relevant,
        )


def train_served(
    turns: ServedTurns, config: MdnConfig, loop: LoopConfig, runs: Path, folder: Path, device: str
) -> Bundle:
    task = ServedTask(turns)
    torch.manual_seed(loop.seed)
    model = task.build_model(config)
    scores = train(model, task, loop, runs, device)
    bundle = write_bundle(
        folder,
        architecture=mdn.ARCHITECTURE,
        graphs=mdn_graphs(model),
        vocabularies={"vocabulary": task.vocabulary},
        config={"model": config, "loop": loop},
        seed=loop.seed,
        data_fingerprint=turns.data_fingerprint,
        scores={"dev_loss": round(scores["sketch"], 4)},
    )
    share = parity(task, model, load_generator(bundle, "cpu"), turns.dev[:PARITY_TURNS])
    if share < 1 - _TIE_ALLOWANCE:
        raise ConciergeError(f"Do not serve {folder}: only {share:.1%} of its replies equal PyTorch's.")
    return record_scores(bundle, {"parity": round(100 * share, 2)})


def parity(task: ServedTask, model: Mdn, generator: Generator, turns: Sequence[ServedTurn]) -> float:
    """The share of turns on which the generator writes PyTorch's tokens and copies PyTorch's facts."""
    expected = [draft for batch in chunks(turns, BATCH_SIZE) for draft in task.drafts(model, batch)]
    served = generator.draft([turn.prompt for turn in turns])
    return sum(map(Draft.__eq__, served, expected)) / len(turns)


def _readable(turn: ServedTurn) -> list[str]:
    """All of a memory but its facts' values, so that the model learns no town's names or addresses."""
    rows, history_length = turn_memory(turn.utterances, turn.knowledge)
    return [
        token
        for index, row in enumerate(rows)
        for token in row[0 <= index - history_length < len(turn.facts) :]
    ]


def _tag_steps(tokens: Sequence[str]) -> list[int]:
    return [step for step, token in enumerate(tokens) if is_placeholder(token)]


def _size_class(example: Example) -> tuple[int, int]:
    """Turns are batched by the length of the history roughly, and then by that of the reply."""
    return example.history_length // 10, len(example.sketch)
