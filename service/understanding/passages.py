"""Cuts a message that is too long to be read at once, and chooses the passages that there is time for."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from tokenizers import Encoding

PASSAGE_TOKENS = 64
MOST_PASSAGES = 3
QUOTED_WORDS = 6

_STOPS = frozenset(".!?;")
_TELLING_WORDS = 3


class Passages(NamedTuple):
    chosen: list[str]
    alarming: str | None  # a sentence to be read alone too, since small talk around it drowns it out
    unread: str  # its first words, if anything is left


def passages(text: str, encoding: Encoding, alarms: Mapping[str, float]) -> Passages:
    """The first, the last, and the one whose words sound most like an emergency, as `alarms` weighs them."""
    tokens, offsets = encoding.tokens[1:-1], encoding.offsets[1:-1]
    cuts = list(_cuts(tokens))

    def alarm(cut: range) -> float:
        return sum(
            nlargest(_TELLING_WORDS, (alarms.get(each, 0) for each in set(tokens[cut.start : cut.stop])))
        )

    def words(cut: range) -> str:
        return text[offsets[cut[0]][0] : offsets[cut[-1]][1]]

    chosen = {cuts[0], cuts[-1], *nlargest(MOST_PASSAGES - 2, cuts[1:-1], key=alarm)}
    unread = (" ".join(words(cut).split()[:QUOTED_WORDS]) + "…" for cut in cuts if cut not in chosen)
    edges = dict.fromkeys([0, *(at + 1 for at, each in enumerate(tokens) if each in _STOPS), len(tokens)])
    sentences = [range(*each) for each in pairwise(edges) if each[1] - each[0] < PASSAGE_TOKENS]
    alarming = words(max(sentences, key=alarm)) if sentences else None
    return Passages([words(cut) for cut in cuts if cut in chosen], alarming, next(unread, ""))


def _cuts(tokens: Sequence[str]) -> Iterator[range]:
    """After a sentence if one ends in time, and else between words."""
    start = 0
    while start < len(tokens):
        end = min(start + PASSAGE_TOKENS, len(tokens))
        if end < len(tokens):
            places = range(end, start + PASSAGE_TOKENS // 4, -1)
            sentences = (place for place in places if tokens[place - 1] in _STOPS)
            words = (place for place in places if not tokens[place].startswith("##"))
            end = next(sentences, None) or next(words, end)
        yield range(start, end)
        start = end
