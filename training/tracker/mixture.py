"""How much of each source the tracker learns from."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from heapq import nsmallest
from itertools import count, islice
from random import Random
from typing import Literal

from tokenizers import Tokenizer

from service.dialogue.commands import (
    Ask,
    Book,
    Cancel,
    Change,
    Command,
    Constrain,
    Give,
    Show,
    Signal,
    Sort,
    Unheld,
)
from service.schema import NO, Between, OneOf
from training.data.corpus import Corpus
from training.data.outside import Outside
from training.tracker.corpora import SOURCES
from training.tracker.example import Example
from training.tracker.grammar import generate
from training.tracker.samples import Sample, label, sample_of

GRAMMAR = "grammar"
SHARES: Mapping[str, float] = {
    GRAMMAR: 0.62,
    "multiwoz": 0.15,
    "sgd": 0.10,
    "clinc": 0.045,
    "restaurants8k": 0.03,
    "faq": 0.03,
    "woz2": 0.015,
    "snips": 0.01,
}
POOLS: Mapping[str, int] = {GRAMMAR: 3, "sgd": 2}  # so many are made for each that is kept
UNPUNCTUATED = 0.35  # people often leave off the last stop, and the corpora seldom do

_RARE = 0.012  # of a pool. What is rarer is favoured no more
_BALANCE = 0.7


def examples(
    name: str, corpus: Corpus, outside: Outside, split: Literal["train", "dev"], seed: int
) -> Iterator[Example]:
    """With no end: a source that runs out starts again, in another order."""
    for lap in count():
        rng = Random(f"{name}/{seed}/{lap}")
        if name == GRAMMAR:
            yield from generate(1_000_000, rng.getrandbits(32), split, per_town=150)
        else:
            yield from SOURCES[name](corpus, outside, split, rng)


class Mixture:
    """Examples are made as they are needed and never stored, so none outlives the code that made it."""

    def __init__(self, corpus: Corpus, outside: Outside, tokenizer: Tokenizer, seed: int) -> None:
        self._tokenizer = tokenizer
        self._sources = {name: examples(name, corpus, outside, "train", seed) for name in SHARES}

    def draw(self, size: int, rng: Random) -> list[Sample]:
        drawn: list[Example] = []
        for name, share in SHARES.items():
            wanted = round(size * share)
            drawn += _varied(list(islice(self._sources[name], wanted * POOLS.get(name, 1))), wanted, rng)
        labelled = (label(_retyped(example, rng), self._tokenizer, rng) for example in drawn)
        return [sample_of(each) for each in labelled if each]


def _varied(pool: Sequence[Example], wanted: int, rng: Random) -> list[Example]:
    """Some of the examples, in their order. One with a rare sort of command is likelier to be kept."""
    sorts = [{_sort_of(example, command) for command in example.commands} for example in pool]
    counts = Counter(each for own in sorts for each in own)
    rarest = (min((counts[each] for each in own), default=len(pool)) for own in sorts)
    draws = [rng.expovariate(max(count, len(pool) * _RARE) ** -_BALANCE) for count in rarest]
    return [pool[index] for index in sorted(nsmallest(wanted, range(len(pool)), key=draws.__getitem__))]


def _sort_of(example: Example, command: Command) -> Hashable:
    """Courtesy is easy, and so counts as one sort."""
    match command:
        case Signal.GREET | Signal.THANK | Signal.BYE | Signal.YES | Signal.NO | Signal.REPEAT | Signal.HELP:
            return Signal
        case Signal():
            return command
        case Constrain(domain, key, Between(low, high)):
            return Between, example.town.schema[domain].fields[key].kind, low is None, high is None
        case Constrain(domain, key, OneOf([value])) if value == NO:
            return NO
        case Give(domain, key):
            return Give, example.town.schema[domain].details[key].role
        case Constrain(domain, key, constraint) | Ask(domain, str(key), constraint):
            return type(command), example.town.schema[domain].fields[key].kind, type(constraint).__name__
        case Book(_, is_instead, is_return):
            return Book, is_instead, is_return
        case Change(which) | Cancel(which) | Show(which):
            return type(command), which.is_all, which.position is None
        case Sort(is_relative=manner) | Unheld(is_question=manner):
            return type(command), manner
    return type(command)


def _retyped(example: Example, rng: Random) -> Example:
    return replace(example, text=example.text.rstrip(" .?!")) if rng.random() < UNPUNCTUATED else example
