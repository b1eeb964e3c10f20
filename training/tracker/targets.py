"""What the network is to decide about one request."""

from collections.abc import Callable, Sequence

from service.schema import Kind
from service.understanding.clauses import Tag
from service.understanding.decisions import AM_PM, UNHELD, Decision, bit, bits
from service.understanding.features import PROBE
from service.understanding.probes import Probe
from service.understanding.slots import SlotSort
from service.understanding.utterance import Span, Utterance


class Targets:
    """For each probe, the decisions to take, and those that the labels say anything about."""

    def __init__(self, utterance: Utterance, probes: Sequence[Probe]) -> None:
        self.utterance, self.probes = utterance, probes
        self.chosen = [0] * len(probes)
        self.open = [probe.decisions & ~bits(AM_PM) for probe in probes]
        self.pointers: dict[int, Span] = {}
        self.unheld_spans: list[tuple[Decision, Span]] = []
        self.tags: list[tuple[Tag, Span]] = []
        self.tagged: set[Tag] = set()  # the tags that the labels say anything about

    def choose(self, indexes: Sequence[int], *decisions: Decision) -> bool:
        """Whether any of the probes can take the first of the decisions."""
        able = [index for index in indexes if self.probes[index].decisions & bit(decisions[0])]
        for index in able:
            self.chosen[index] |= bits(decisions) & self.probes[index].decisions
            self.open[index] |= self.chosen[index] & ~bits(AM_PM)
        return bool(able)

    def close(self, indexes: Sequence[int], *decisions: Decision) -> None:
        """Leaves them out of the loss, unless they are chosen."""
        closed = bits(decisions)
        for index in indexes:
            self.open[index] &= ~closed | self.chosen[index]

    def unheld(self, span: Span, *, is_question: bool) -> bool:
        self.unheld_spans.append((UNHELD[is_question], span))
        return self.choose(self.about("rest"), UNHELD[is_question])

    def where(self, test: Callable[[Probe], object]) -> list[int]:
        return [index for index, probe in enumerate(self.probes) if test(probe)]

    def about(self, sort: str, domain: str | None = None) -> list[int]:
        flag = PROBE(f"about:{sort}")
        return [index for index, p in enumerate(self.probes) if p.flags & flag and p.domain == domain]

    def slot(self, domain: str, key: str, sort: SlotSort | None = None) -> list[int]:
        """Its probes, its own first. With no sort, a detail's if the domain has one such."""
        sort = sort or (
            SlotSort.DETAIL if key in self.utterance.town.schema[domain].details else SlotSort.FIELD
        )
        return self.where(
            lambda p: p.domain == domain and p.slot and (p.slot.field.key, p.slot.sort) == (key, sort)
        )

    def kind(self, index: int) -> Kind | None:
        slot = self.probes[index].slot
        return slot.field.kind if slot else None
