"""A second opinion on words that were taken for a flag which they do not name.

The probes know a field by how like its words are to the message's, and "high chairs" are rather like "outdoor
seating". The network that matches questions to an FAQ was trained to tell such neighbours apart.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from service.schema import Kind
from service.understanding.decisions import Verdict
from service.understanding.features import PROBE, Floats
from service.understanding.findings import BY_MEANING, Finding
from service.understanding.network import Encoded, TrackerNetwork
from service.understanding.probes import REST, Probe
from service.understanding.slots import Slot
from service.understanding.thresholds import Threshold
from service.understanding.utterance import Utterance

# Cosines, chosen on dev.
ALIKE = 0.35
VERY_ALIKE = 0.6  # another flag takes the words if it is this like them,
LEAD = 0.15  # and this much more so


class Likeness:
    def __init__(self, network: TrackerNetwork, slots: Iterable[Slot]) -> None:
        self._network = network
        self._subjects = {
            slot: np.stack([network.embed_entry(f"do you have {words}?") for words in slot.keys[0]])
            for slot in slots
            if slot.field.kind is Kind.FLAG
        }

    def reviewed(
        self, utterance: Utterance, encoded: Encoded, probes: Sequence[Probe], found: Iterable[Finding]
    ) -> Iterator[Finding]:
        for each in found:
            is_guess = each.decision in BY_MEANING and not each.probe.flags & PROBE("field_named")
            is_checked = is_guess and each.chance > Threshold.POSSIBLE and each.probe.slot in self._subjects
            yield self._reviewed(utterance, encoded, probes, each) if is_checked else each

    def _reviewed(
        self, utterance: Utterance, encoded: Encoded, probes: Sequence[Probe], guess: Finding
    ) -> Finding:
        """With no flag that is like them, the words are a wish or a question that no field holds."""
        everything = utterance.tokens(*utterance.request)
        pointed = self._network.subject_of(
            encoded, utterance.tokens(*guess.span) if guess.span else everything
        )

        def likeness(probe: Probe, subject: Floats = pointed) -> float:
            return float((self._subjects[probe.slot] @ subject).max()) if probe.slot in self._subjects else 0

        best = max((each for each in probes if each.domain == guess.probe.domain), key=likeness)
        if likeness(best) > max(VERY_ALIKE, likeness(guess.probe) + LEAD):
            return guess._replace(probe=best)
        whole = self._network.subject_of(encoded, everything)  # the pointer may have missed
        if max(likeness(guess.probe), likeness(guess.probe, whole)) >= ALIKE:
            return guess
        unheld = Verdict.QUESTION if guess.decision is Verdict.ASK else Verdict.WISH
        return Finding(unheld, guess.chance, REST, guess.span)
