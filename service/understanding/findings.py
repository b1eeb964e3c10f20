"""The network's numbers, as the decisions that it leans to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from service.understanding.clauses import SENTENCE_GAP, runs
from service.understanding.decisions import (
    AKIN,
    DECISIONS,
    PICKS_BOOKING,
    SORTS,
    UNHELD,
    UNMARKED,
    Decision,
    Verdict,
)
from service.understanding.features import Floats
from service.understanding.probes import Probe
from service.understanding.thresholds import Threshold
from service.understanding.utterance import Span, Utterance

MOST_POINTED = 14  # tokens

BY_MEANING = (Verdict.ASK, Verdict.WITH, Verdict.WITHOUT)

_POINTING = (*UNMARKED, *SORTS, *PICKS_BOOKING, Verdict.ASK, Verdict.REFER, Verdict.RETRACT)
_KIN = [
    [DECISIONS.index(each) for each in next((kin for kin in AKIN if decision in kin), (decision,))]
    for decision in DECISIONS
]


class Scores(NamedTuple):
    chances: Floats  # (probes, decisions)
    pointers: Floats  # (probes, 2, tokens): logits of the first and the last token of a probe's words
    unheld: (
        Floats  # (tokens, 2): the chance that a token is part of a wish, or a question, that no field holds
    )


class Finding(NamedTuple):
    decision: Decision
    chance: float
    probe: Probe
    span: Span | None = None  # the words that it rests on, if it rests on any in particular


def findings(utterance: Utterance, probes: Sequence[Probe], scores: Scores) -> Iterator[Finding]:
    rows, columns = np.nonzero(scores.chances > Threshold.FAINT)
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        probe, decision, kin = probes[row], DECISIONS[column], _KIN[column]
        chances = [float(scores.chances[row, each]) for each in kin]
        if kin[chances.index(max(chances))] != column:
            continue
        if decision in UNHELD:
            gap = {"bridged": SENTENCE_GAP} if decision is Verdict.QUESTION else {}
            spans = runs(utterance, scores.unheld[:, UNHELD.index(decision)], utterance.request, **gap)
            yield from (Finding(decision, sum(chances), probe, span) for span in spans)
        elif probe.mark:
            yield Finding(decision, sum(chances), probe, (probe.mark.start, probe.mark.end))
        elif (
            decision in _POINTING
            and decision is not Verdict.GUESTS
            and (probe.slot or not (probe.domain or probe.values))
        ):
            yield Finding(decision, sum(chances), probe, _pointed(utterance, scores.pointers[row]))
        else:
            yield Finding(decision, sum(chances), probe)


def _pointed(utterance: Utterance, pointers: Floats) -> Span:
    tokens = utterance.tokens(*utterance.request)
    starts, ends = pointers[:, tokens.start : tokens.stop]
    pairs = starts[:, None] + ends
    places = np.arange(len(pairs))
    lengths = places - places[:, None]
    best = np.where((lengths >= 0) & (lengths < MOST_POINTED), pairs, -np.inf).argmax()
    first, last = divmod(int(best), len(pairs))
    return utterance.span(tokens[first], tokens[last])
