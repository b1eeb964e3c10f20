"""What the network says of each token: where requests start, and what is no request."""

from enum import StrEnum, auto
from itertools import groupby, pairwise

from service.understanding.features import Floats
from service.understanding.marks import Number
from service.understanding.thresholds import Threshold
from service.understanding.utterance import Span, Utterance, overlap

_BRIDGED_TOKENS = 2  # so short a gap in a run of tags is part of it
SENTENCE_GAP = 6  # the same, for a note or a question, of which a part would make no sense
_SHORTEST_RUN = 3  # letters


class Tag(StrEnum):
    START = auto()  # the first token of a request, unless it is the message's
    ASIDE = auto()
    SKIPPED = auto()  # a value that is replaced, or only mentioned: the 4 of "4, sorry, 5"
    NOTE = auto()
    ONE_GUEST = auto()  # the last token of "my sister"
    TWO_GUESTS = auto()  # of "my parents"
    GUESTS = auto()  # the number of "three kids"


TAGS = tuple(Tag)


class Clauses:
    def __init__(self, utterance: Utterance, chances: Floats) -> None:
        """`chances` is (tokens, tags)."""
        self._utterance = utterance
        self._chances = dict(zip(TAGS, chances.T, strict=True))

    def requests(self, most: int) -> list[Span]:
        """Any more are read as part of the last."""
        utterance, chances = self._utterance, self._chances[Tag.START].tolist()
        # The network may spread one start over "and" and the word after it.
        starts = [
            utterance.span(token, token)[0]
            for token in range(2, len(chances) - 1)
            if chances[token - 1] < chances[token] >= chances[token + 1]
            and sum(chances[token - 1 : token + 2]) > Threshold.TAKEN
        ]
        edges = [*dict.fromkeys([0, *starts][:most]), len(utterance.text)]
        return list(pairwise(edges))

    def notes(self, request: Span) -> list[Span]:
        return runs(self._utterance, self._chances[Tag.NOTE], request, SENTENCE_GAP)

    def idleness(self, span: Span) -> float:
        """The chance that these words ask for nothing."""
        tokens = self._utterance.tokens(*span)
        idle = self._chances[Tag.ASIDE] + self._chances[Tag.SKIPPED]
        return float(idle[tokens.start : tokens.stop].mean()) if tokens else 1.0

    def has_aside(self, request: Span) -> bool:
        tokens = self._utterance.tokens(*request)
        return bool((self._chances[Tag.ASIDE][tokens.start : tokens.stop] > Threshold.TAKEN).any())

    def guests(self, request: Span) -> tuple[int, list[Span]]:
        """The size of a party that is told in parts, and the words that tell them."""
        utterance, tokens = self._utterance, self._utterance.tokens(*request)
        numbers = {
            utterance.tokens(mark.start, mark.end).start: int(mark.value)
            for mark in utterance.marks
            if isinstance(mark, Number) and overlap((mark.start, mark.end), request)
        }
        size, spans = 0, []
        for token in tokens:
            counts = {Tag.ONE_GUEST: 1, Tag.TWO_GUESTS: 2, Tag.GUESTS: numbers.get(token, 0)}
            chances = {tag: self._chances[tag][token] for tag in counts}
            if sum(chances.values()) > Threshold.TAKEN:
                size += counts[max(chances, key=chances.__getitem__)]
                spans.append(utterance.span(token, token))
        return size, spans


def runs(utterance: Utterance, chances: Floats, request: Span, bridged: int = _BRIDGED_TOKENS) -> list[Span]:
    """The runs of a request's tokens that stand out. A word is in a run whole, and a scrap is no run."""
    tokens = utterance.tokens(*request)
    least = chances[tokens.start : tokens.stop].max(initial=0) / 2
    found: list[list[int]] = []
    for is_tagged, group in groupby(tokens, key=lambda token: chances[token] >= least):
        run = list(group)
        if is_tagged and found and run[0] - found[-1][-1] <= bridged:
            found[-1] += run
        elif is_tagged:
            found.append(run)
    spans = (utterance.span(run[0], run[-1]) for run in found)
    return [span for span in spans if len(utterance.words(span)) >= _SHORTEST_RUN] or [request]
