"""The network's numbers, as the decisions that it leans to."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from service.understanding.decisions import AKIN, DECISIONS, PICKS_BOOKING, Decision, Verdict
from service.understanding.features import Floats
from service.understanding.probes import Probe
from service.understanding.scene import Scene, Span

TAGS = (Verdict.WISH, Verdict.QUESTION)
FAINT = 0.05  # a less likely decision is not worth a look
MOST_POINTED = 10  # tokens

BY_MEANING = (Verdict.ASK, Verdict.WITH, Verdict.WITHOUT)

_POINTING = (Verdict.WORDS, Verdict.NOT_WORDS, *BY_MEANING, *PICKS_BOOKING)
_KIN = [
    [DECISIONS.index(each) for each in next((kin for kin in AKIN if decision in kin), (decision,))]
    for decision in DECISIONS
]


class Scores(NamedTuple):
    chances: Floats  # (probes, decisions)
    pointers: Floats  # (probes, 2, tokens): logits of the first and the last token of a probe's words
    tags: Floats  # (tokens, tags): the chance that a token is part of something that no field holds


class Finding(NamedTuple):
    decision: Decision
    chance: float
    probe: Probe
    span: Span | None = None  # the words that it rests on, if it rests on any in particular


def findings(scene: Scene, probes: Sequence[Probe], scores: Scores) -> Iterator[Finding]:
    rows, columns = np.nonzero(scores.chances > FAINT)
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        probe, decision, kin = probes[row], DECISIONS[column], _KIN[column]
        chances = [float(scores.chances[row, each]) for each in kin]
        if kin[chances.index(max(chances))] != column:
            continue
        if decision in TAGS:
            spans = _tagged(scene, scores.tags[:, TAGS.index(decision)])
            yield from (Finding(decision, sum(chances), probe, span) for span in spans)
        elif probe.mark:
            yield Finding(decision, sum(chances), probe, (probe.mark.start, probe.mark.end))
        elif decision in _POINTING and (probe.slot or not (probe.domain or probe.values)):
            yield Finding(decision, sum(chances), probe, _pointed(scene, scores.pointers[row]))
        else:
            yield Finding(decision, sum(chances), probe)


def _pointed(scene: Scene, pointers: Floats) -> Span:
    pairs = pointers[0, 1:-1, None] + pointers[1, None, 1:-1]
    places = np.arange(len(pairs))
    lengths = places - places[:, None]
    best = np.where((lengths >= 0) & (lengths < MOST_POINTED), pairs, -np.inf).argmax()
    first, last = divmod(int(best), len(pairs))
    return scene.span(first + 1, last + 1)


def _tagged(scene: Scene, chances: Floats) -> list[Span]:
    """The runs of tokens that stand out. A word is in a run whole."""
    inner = chances[1:-1]
    spans: list[Span] = []
    for is_tagged, run in groupby(enumerate(inner >= inner.max() / 2, 1), key=lambda each: each[1]):
        if is_tagged:
            tokens = [token for token, _ in run]
            start, end = scene.span(tokens[0], tokens[-1])
            # A lone word between two runs, unless it joins them as "and" does, belongs to both.
            between = scene.text[spans[-1][1] : start].lower().split() if spans else None
            if between is not None and len(between) <= 1 and not {"and", "or", ",", "but"} & set(between):
                start = spans.pop()[0]
            spans.append((start, end))
    return [span for span in spans if scene.words(span)] or [(0, len(scene.text))]
