"""How much of each source the tracker learns from."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from heapq import nsmallest
from itertools import count, islice
from pathlib import Path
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
from training.tracker.samples import Labelled, Sample, label, sample_of
from training.tracker.written.corpus import LINES, one_pass, part_of, read_lines
from training.tracker.written.notation import Line
from training.tracker.written.variants import with_variants

WRITTEN, GRAMMAR = "written", "grammar"
SHARES: Mapping[str, float] = {
    WRITTEN: 0.64,
    GRAMMAR: 0.15,
    "multiwoz": 0.065,
    "sgd": 0.06,
    "clinc": 0.025,
    "restaurants8k": 0.02,
    "faq": 0.02,
    "woz2": 0.01,
    "snips": 0.01,
}
POOLS: Mapping[str, int] = {GRAMMAR: 2, "sgd": 2}  # so many are made for each that is kept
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


Source = tuple[float, Callable[[int, Random], Iterable[Labelled | None]]]
"""Its share of a round, and a way to draw so many of its messages."""


def draw(sources: Iterable[Source], size: int, rng: Random) -> list[Sample]:
    """Examples are made as they are needed and never stored, so none outlives the code that made it."""
    return [sample_of(each) for share, source in sources for each in source(round(size * share), rng) if each]


def all_sources(
    corpus: Corpus, outside: Outside, tokenizer: Tokenizer, seed: int, part: float
) -> list[Source]:
    public = {name: examples(name, corpus, outside, "train", seed) for name in SHARES if name != WRITTEN}
    return [
        written(SHARES[WRITTEN], LINES, outside, tokenizer, seed, part),
        *(labelled(SHARES[name], own, POOLS.get(name, 1), tokenizer) for name, own in public.items()),
    ]


def written(
    share: float, folder: Path, outside: Outside | None, tokenizer: Tokenizer, seed: int, part: float = 1
) -> Source:
    """The files are read again for each pass, so a run learns lines that are added while it goes on."""
    rng = Random(seed)

    def endless() -> Iterator[Labelled]:
        while True:
            read = read_lines(sorted(folder.glob("*.txt")), outside)
            lines = part_of([each for each in read if isinstance(each, Line)], part)
            for _, requests in one_pass(with_variants(lines, rng), tokenizer, rng):
                yield from requests if isinstance(requests, list) else ()

    requests = endless()
    return share, lambda wanted, _: islice(requests, wanted)


def labelled(share: float, source: Iterator[Example], pool: int, tokenizer: Tokenizer) -> Source:
    def drawn(wanted: int, rng: Random) -> Iterator[Labelled | None]:
        kept = _varied(list(islice(source, wanted * pool)), wanted, rng)
        return (label(_retyped(example, rng), tokenizer, rng) for example in kept)

    return share, drawn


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
