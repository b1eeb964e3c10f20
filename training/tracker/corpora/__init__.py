"""Public corpora, as examples for the tracker."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from random import Random
from typing import Literal

from training.data.corpus import Corpus
from training.data.outside import Outside
from training.tracker.corpora import clinc, faq, restaurants8k, sgd, snips, woz2
from training.tracker.corpora.multiwoz import MultiWoz
from training.tracker.example import Example

Source = Callable[[Corpus, Outside, Literal["train", "dev"], Random], Iterator[Example]]
"""One pass over a split, lazily and in a random order. A dialogue's turns stay together."""


@cache
def _multiwoz(corpus: Corpus) -> MultiWoz:
    return MultiWoz(corpus, corpus.town)


SOURCES: Mapping[str, Source] = {
    "multiwoz": lambda corpus, _, split, random: _multiwoz(corpus).examples(split, random),
    "sgd": lambda _, outside, split, random: sgd.examples(outside, split, random),
    "woz2": lambda corpus, outside, *rest: woz2.examples(outside, _multiwoz(corpus), *rest),
    "restaurants8k": lambda corpus, outside, *rest: restaurants8k.examples(outside, corpus.town, *rest),
    "snips": lambda corpus, outside, *rest: snips.examples(outside, corpus.town, *rest),
    "clinc": lambda corpus, outside, *rest: clinc.examples(outside, corpus.town, *rest),
    "faq": lambda corpus, outside, *rest: faq.examples(outside, corpus.town, *rest),
}
