"""The delexicaliser against the spans that people marked in system turns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from service.text import tokenize
from training.data.delexicalise import Delexicalised, Mention
from training.data.dialogue import Act, Turn
from training.data.lexicon import letters
from training.data.ontology import DONTCARE, PLACEHOLDER_SLOTS
from training.evaluation.reporting import percent


@dataclass(frozen=True, slots=True)
class Agreement:
    precision: float
    recall: float
    placeholders: int
    spans: int


def agrees(mention: Mention, span: Act) -> bool:
    """The same slot, and one holds the other's words: people marked "centre" or "centre of town" at will."""
    if mention.slot != span.slot:
        return False
    marked, written = letters(span.value), letters(" ".join(mention.surface))
    if span.value.lower() == mention.value.lower():
        return True
    if written.isdecimal() or marked.isdecimal():
        return mention.surface[0] in tokenize(span.value) or written == marked
    return bool(marked) and (marked in written or written in marked)


def marked_spans(turn: Turn) -> list[Act]:
    return [
        span
        for span in turn.system_spans
        if span.slot in PLACEHOLDER_SLOTS and span.value not in ("", DONTCARE)
    ]


def agreement(replies: Iterable[tuple[Turn, Delexicalised]]) -> dict[str, Agreement]:
    """Percentages for each slot, and for "all"."""
    placeholders: Counter[tuple[str, bool]] = Counter()
    spans: Counter[tuple[str, bool]] = Counter()
    for turn, reply in replies:
        marked = marked_spans(turn)
        placeholders.update(
            (found.slot, any(agrees(found, span) for span in marked)) for found in reply.mentions
        )
        spans.update((span.slot, any(agrees(found, span) for found in reply.mentions)) for span in marked)

    def over(slots: Sequence[str]) -> Agreement:
        right, wrong, found, missed = (
            sum(counts[slot, agreed] for slot in slots)
            for counts in (placeholders, spans)
            for agreed in (True, False)
        )
        return Agreement(
            percent(right, right + wrong), percent(found, found + missed), right + wrong, found + missed
        )

    return {"all": over(PLACEHOLDER_SLOTS)} | {slot: over([slot]) for slot in PLACEHOLDER_SLOTS}
