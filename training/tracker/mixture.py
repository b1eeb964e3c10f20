"""How much of each source the tracker learns from."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, islice
from random import Random
from typing import Literal

from tokenizers import Tokenizer

from training.data.corpus import Corpus
from training.data.outside import Outside
from training.tracker.corpora import SOURCES
from training.tracker.example import Example
from training.tracker.grammar import generate
from training.tracker.samples import Sample, label, sample_of

GRAMMAR = "grammar"
SHARES: Mapping[str, float] = {
    GRAMMAR: 0.50,
    "multiwoz": 0.16,
    "sgd": 0.17,
    "clinc": 0.06,
    "restaurants8k": 0.04,
    "faq": 0.035,
    "woz2": 0.02,
    "snips": 0.015,
}
UNPUNCTUATED = 0.35  # people often leave off the last stop, and the corpora seldom do


def examples(
    name: str, corpus: Corpus, outside: Outside, split: Literal["train", "dev"], seed: int
) -> Iterator[Example]:
    """With no end: a source that runs out starts again, in another order."""
    for lap in count():
        rng = Random(f"{name}/{seed}/{lap}")
        if name == GRAMMAR:
            yield from generate(1_000_000, rng.getrandbits(32), split)
        else:
            yield from SOURCES[name](corpus, outside, split, rng)


class Mixture:
    """Examples are made as they are needed and never stored, so none outlives the code that made it."""

    def __init__(self, corpus: Corpus, outside: Outside, tokenizer: Tokenizer, seed: int) -> None:
        self._tokenizer = tokenizer
        self._sources = {name: examples(name, corpus, outside, "train", seed) for name in SHARES}

    def draw(self, size: int, rng: Random) -> list[Sample]:
        drawn = (
            each
            for name, share in SHARES.items()
            for each in islice(self._sources[name], round(size * share))
        )
        labelled = (label(_retyped(example, rng), self._tokenizer, rng) for example in drawn)
        return [sample_of(each) for each in labelled if each]


def _retyped(example: Example, rng: Random) -> Example:
    return replace(example, text=example.text.rstrip(" .?!")) if rng.random() < UNPUNCTUATED else example
