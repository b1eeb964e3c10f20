"""MDN on one of the paper's benchmarks: its labels, its copying and its scores."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from service.inference.mdn_rows import NULL_ROW, MemoryRow, encode_rows, history_rows
from service.inference.vocabulary import END, Vocabulary
from training.batching import chunks
from training.loop import device_of
from training.mdn.benchmarks import Benchmark, BenchmarkTurn
from training.mdn.config import MdnConfig
from training.mdn.learning import NO_DOMAIN, Example, as_turns, draw_batches, total_loss
from training.mdn.metrics import bleu, entity_f1
from training.mdn.model import Mdn

BATCH_SIZE = 32
MAX_REPLY_TOKENS = 60
TAG = "@"

_WEATHER_RELATIONS = ("low", "high", "today")  # with the days of the week; they do not name a type
_MIN_DIALOGUES = 2  # a word of one dialogue, such as a booking reference, teaches the model the unknown word


class BenchmarkTask:
    def __init__(self, benchmark: Benchmark, *, bf16: bool = False) -> None:
        """`bf16` lowers the precision of training's products. Weights and scoring keep theirs."""
        self.benchmark, self._domains, self.bf16 = benchmark, benchmark.domains, bf16
        sketches = [self.sketch(turn) for turn in benchmark.train]
        writable = Vocabulary.build(sketches)
        words: defaultdict[int, set[str]] = defaultdict(set)
        for turn in benchmark.train:
            words[turn.dialogue].update(*self.as_read(turn), self.brief(turn))
        self.vocabulary = Vocabulary.build(words.values(), min_count=_MIN_DIALOGUES, keep=writable.tokens)
        self._writable = len(writable)
        self._train = list(map(self._example, benchmark.train, sketches))

    def build_model(self, config: MdnConfig) -> Mdn:
        return Mdn(config, len(self.vocabulary), self._writable, len(self._domains))

    def batches(self, rng: random.Random) -> list[Sequence[Example]]:
        return draw_batches(self._train, BATCH_SIZE, rng)

    def loss(self, model: Mdn, batch: Sequence[Example]) -> Tensor:
        with torch.autocast(device_of(model).type, torch.bfloat16, enabled=self.bf16):
            return total_loss(model, batch)

    def evaluate(self, model: Mdn) -> dict[str, float]:
        dev = self.benchmark.dev
        replies = self.replies(model, dev)
        scores = {"bleu": bleu(replies, dev), "f1": entity_f1(replies, dev, self.benchmark.entity_types)}
        return {**scores, "bleu_plus_f1": sum(scores.values())}

    def as_read(self, turn: BenchmarkTurn) -> list[MemoryRow]:
        """The memory as the network reads it. What a pointer copies is still the head of the row itself."""
        return memory(turn)

    def brief(self, turn: BenchmarkTurn) -> list[str]:
        """Tokens that the decoder reads at every step."""
        return []

    def tags(self, turn: BenchmarkTurn) -> dict[str, str]:
        """The tag of each word that heads a row: its row's relation, or else its listed category."""
        listed = self.benchmark.entity_types
        types = {word: listed.get(word, "entity") for utterance in turn.history for word in utterance}
        for head, relation, *_ in (row for row in reversed(turn.knowledge) if len(row) > 1):
            is_weather = listed.get(relation) == "date" or relation in _WEATHER_RELATIONS
            types[head] = listed.get(head, "entity") if is_weather else relation
        return {word: TAG + kind for word, kind in types.items()}

    def sketch(self, turn: BenchmarkTurn) -> list[str]:
        """The response with a tag for each entity that can be copied. The decoder must write the others."""
        tags = self.tags(turn)
        return [tags.get(word, word) if word in turn.entities else word for word in turn.response]

    def replies(
        self, model: Mdn, turns: Sequence[BenchmarkTurn], end_penalty: float = 0.0
    ) -> list[list[str]]:
        """Written from the history and the knowledge base alone."""
        device = device_of(model)
        bias = torch.zeros(model.writable, device=device)
        bias[END] = -end_penalty
        examples = [self._example(turn, []) for turn in turns]
        by_length = sorted(range(len(examples)), key=lambda index: examples[index].history_length)
        replies = {}
        for batch in chunks(by_length, BATCH_SIZE):
            inputs = as_turns([examples[index] for index in batch], device)
            sketches, pointers = model.write(inputs, bias, MAX_REPLY_TOKENS)
            for index, ids, pointer in zip(batch, sketches.tolist(), pointers, strict=True):
                sketch = self.vocabulary.decode(token for token in ids if token > END)
                heads = [row[0] for row in memory(turns[index])[:-1]]
                tags = self.tags(turns[index])
                replies[index] = copy_values(sketch, pointer.exp().numpy(force=True), heads, tags)
        return [replies[index] for index in range(len(turns))]

    def _example(self, turn: BenchmarkTurn, sketch: list[str]) -> Example:
        rows = memory(turn)
        heads = np.array([row[0] for row in rows])
        steps = [step for step, token in enumerate(sketch) if token != turn.response[step]]
        return Example(
            rows=encode_rows(self.as_read(turn), self.vocabulary),
            history_length=len(rows) - len(turn.knowledge) - 1,
            brief=np.array(self.vocabulary.encode(self.brief(turn)), np.int32),
            domain=self._domains.index(turn.domain) if sketch else NO_DOMAIN,
            sketch=[*self.vocabulary.encode(sketch), END],
            tag_steps=steps,
            sources=np.array([turn.response[step] for step in steps], str)[:, None] == heads,
            relevant=np.isin(heads, [*turn.entities, *turn.response, *NULL_ROW]),
        )


def memory(turn: BenchmarkTurn) -> list[MemoryRow]:
    """A row of the knowledge base also says which of its tokens the dialogue holds, and how lately."""
    marks: dict[str, str] = {}
    for utterances, mark in ((turn.history, "$said"), (turn.history[-2:], "$just_said")):
        marks |= {word: mark for utterance in utterances for word in utterance}
    knowledge = [
        (*row, *(f"{marks[token]}{place}/{len(row)}" for place, token in enumerate(row) if token in marks))
        for row in turn.knowledge
    ]
    return [*history_rows(turn.history), *knowledge, NULL_ROW]


def copy_values(
    sketch: Sequence[str], pointer: NDArray[np.float32], heads: Sequence[str], tags: Mapping[str, str]
) -> list[str]:
    """Fill each tag with the likeliest head over all its rows; if possible, an uncopied one of its type."""
    distinct, head_of_row = np.unique(heads, return_inverse=True)
    values: list[str] = distinct.tolist()
    reply: list[str] = []
    for token, probabilities in zip(sketch, pointer, strict=False):
        if token.startswith(TAG) and token != TAG:
            masses = np.bincount(head_of_row, probabilities[: len(heads)])
            ranks = (
                (tags.get(v) == token, v not in reply, mass, v)
                for v, mass in zip(values, masses, strict=True)
            )
            token = max(ranks)[-1]
        reply.append(token)
    return reply
