"""A second opinion on words that were taken for a flag which they do not name.

The probes know a field by how like its words are to the message's, and "high chairs" are rather like "outdoor
seating". The network that matches questions to an FAQ was trained to tell such neighbours apart.
"""

from collections.abc import Iterator, Sequence

from service.schema import Kind
from service.understanding.choosing import POSSIBLE
from service.understanding.decisions import Verdict
from service.understanding.features import PROBE
from service.understanding.findings import BY_MEANING, Finding
from service.understanding.network import Encoded, Network
from service.understanding.probes import REST
from service.understanding.scene import Scene

ALIKE = 0.3  # a cosine, chosen on dev


def confirmed(
    network: Network, scene: Scene, encoded: Encoded, found: Sequence[Finding]
) -> Iterator[Finding]:
    """One that is not confirmed becomes a wish or a question that no field holds."""
    for each in found:
        slot, is_named = each.probe.slot, each.probe.flags & PROBE("field_named")
        is_guess = each.decision in BY_MEANING and each.chance > POSSIBLE and not is_named
        if not (is_guess and each.span and slot and slot.field.kind is Kind.FLAG):
            yield each
            continue
        spans = (scene.tokens(*each.span), range(len(scene.ids)))  # the pointer may have missed
        said = [network.subject_of(encoded, tokens) for tokens in spans]
        asked = [network.embed_entry(f"do you have {words}?") for words in slot.keys[0]]
        if max(float(a @ b) for a in said for b in asked) >= ALIKE:
            yield each
        else:
            unheld = Verdict.QUESTION if each.decision is Verdict.ASK else Verdict.WISH
            yield Finding(unheld, each.chance, REST, each.span)
