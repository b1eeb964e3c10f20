"""Reads a message into commands."""

from collections.abc import Sequence
from dataclasses import replace

from tokenizers import Encoding

from service.database import Town
from service.dialogue.commands import Command, DomainCommand, Signal, Unheld
from service.dialogue.heard import Commands
from service.inference.bundle import Bundle
from service.understanding.assent import is_warm_assent
from service.understanding.candidates import candidates
from service.understanding.chances import CLEAR, LIKELY, ORDERED, POSSIBLE
from service.understanding.context import Context
from service.understanding.decisions import DECISIONS, ORDERS, Verdict
from service.understanding.decoding import decode
from service.understanding.evidence import (
    overlooked,
    overlooked_names,
    rehomed,
    with_known_places,
    with_services,
)
from service.understanding.faq import Faq, answered
from service.understanding.findings import Finding, Scores, findings
from service.understanding.halves import read_in_halves, read_past_opening
from service.understanding.likeness import Likeness
from service.understanding.marks import Marker
from service.understanding.network import Encoded, Keys, Network
from service.understanding.passages import passages
from service.understanding.plain import with_plain_meanings
from service.understanding.probes import Probe, first_probes, second_probes
from service.understanding.prose import Prose
from service.understanding.scene import MOST_TOKENS, Scene
from service.understanding.sides import with_sides
from service.understanding.slots import Part, Slot, Topic, keys_of, topics_of

MOST_DOMAINS = 3  # that one passage is searched for
MOST_FIELDS = 20  # of each; those that the words come closest to

_ORDERS = [order for order, _ in ORDERS.values()]
_IDLE = (Signal.REMARK, Signal.UNCLEAR, Signal.OFF_TOPIC)


class Tracker:
    def __init__(self, bundle: Bundle, device: str = "auto") -> None:
        self._network = Network(bundle, device)

    def reader(self, town: Town) -> "Reader":
        return Reader(self._network, town)


class Reader:
    """For one town. It keeps nothing of a message, so threads may share it."""

    def __init__(self, network: Network, town: Town) -> None:
        self._network, self._town = network, town
        self._marker = Marker(town)
        self._topics = topics_of(town)
        keys = [key for topic in self._topics.values() for key in keys_of(topic)]
        self._keys = Keys(keys, {phrase: network.embed_phrase(phrase) for key in keys for phrase in key})
        self._likeness = Likeness(network, (slot for each in self._topics.values() for slot in each.slots))
        self._faq = Faq(town.faq, network.embed_entry)
        self.prose = Prose(town, network.subject, network.embed_entry)

    def read(self, text: str, context: Context) -> list[Command]:
        """Never empty."""
        return self.prose.fitted(self._commands(text, context), context)

    def _commands(self, text: str, context: Context) -> list[Command]:
        encoding = self._network.tokenizer.encode(text)
        if len(encoding) > MOST_TOKENS:
            return self._read_long(text, encoding, context)

        def read_half(half: str) -> list[Command]:
            return self._read(half, self._network.tokenizer.encode(half), context)

        if halved := read_in_halves(text, self._town.schema, context, read_half):
            return halved
        whole = self._read(text, encoding, context)
        return read_past_opening(text, Commands(whole), context, read_half) or whole

    def _read(self, text: str, encoding: Encoding, context: Context) -> list[Command]:
        if not any(map(str.isalnum, text)) or len(encoding) <= 2:
            is_nod = context.awaited and is_warm_assent(text, context.awaited)  # a thumbs-up
            return [Signal.YES if is_nod else Signal.UNCLEAR]
        scene = Scene(self._town, context, text, encoding, self._marker.mark(text, context))
        commands = with_plain_meanings(scene, decode(scene, self.weigh(scene)))
        return answered(scene, commands, self._faq, self._network.subject)

    def _read_long(self, text: str, encoding: Encoding, context: Context) -> list[Command]:
        """Passage by passage, and so with less than the whole in view: nothing is then booked at once."""
        commands: list[Command] = []
        chosen, unread = passages(text, encoding, self._network.alarms)
        for passage in chosen:
            own = self._network.tokenizer.encode(passage)
            read = self._read(passage, own, context) if len(own) <= MOST_TOKENS else [Signal.UNCLEAR]
            domains = [each.domain for each in read if isinstance(each, DomainCommand)]
            context = replace(context, domain=domains[-1]) if domains else context
            commands += read
        commands = [each for each in commands if each not in _IDLE] or commands[:1]
        left = [Unheld(None, unread, is_question=False)] if unread else []
        return list(dict.fromkeys([*commands, *left, Signal.UNSURE]))

    def weigh(self, scene: Scene) -> list[Finding]:
        """All the decisions that the network leans to."""
        network, topics = self._network, self._topics
        encoded = network.encode(scene)
        probes = first_probes(scene, topics)
        scores = network.score(encoded, probes, self._keys)
        found = rehomed(scene, probes, sorted(findings(scene, probes, scores), key=lambda each: -each.chance))
        possible = [each for each in found if each.chance > POSSIBLE]
        domains = [each.probe.domain for each in possible if each.decision is Verdict.RAISED][:MOST_DOMAINS]
        is_change = any(each.decision is Verdict.CHANGE and each.chance > ORDERED for each in found)
        is_placed = any(each.decision is Verdict.RAISED and each.chance > LIKELY for each in found)
        if is_change and not is_placed and (probe := self._likeliest_changed(scene, probes, scores)):
            domains = [probe.domain]
            found = [
                Finding(Verdict.RAISED, CLEAR, probe),
                *(f for f in found if f.decision is not Verdict.RAISED),
            ]
        slots = {key: self._slots(scene, encoded, topics[key]) for key in domains if key}
        probes = second_probes(scene, topics, slots, has_order=any(f.decision in _ORDERS for f in possible))
        further = findings(scene, probes, network.score(encoded, probes, self._keys))
        found += self._likeness.reviewed(scene, encoded, probes, further)
        found = with_services(scene, probes, with_known_places(found))
        missed = (*overlooked(scene, probes, found), *overlooked_names(scene, probes, found))
        return [*with_sides(scene, probes, found), *missed]

    def _likeliest_changed(self, scene: Scene, probes: Sequence[Probe], scores: Scores) -> Probe | None:
        """A reference does not say what was booked, so new details go to a domain that has them."""

        def fit(index: int) -> tuple[int, float]:
            slots = self._topics[probes[index].domain or ""].slots
            marks = {
                each.mark for slot in slots if slot.part is Part.DETAIL for each in candidates(scene, slot)
            }
            return len(marks), float(scores.chances[index, DECISIONS.index(Verdict.RAISED)])

        best = max(range(1, len(probes)), key=fit, default=None)
        return probes[best] if best and fit(best)[0] else None

    def _slots(self, scene: Scene, encoded: Encoded, topic: Topic) -> Sequence[Slot]:
        fields = [slot for slot in topic.slots if slot.part is Part.FIELD]
        if len(fields) <= MOST_FIELDS:
            return topic.slots
        keys = self._keys.vectors[[self._keys.rows[slot.keys[0]] for slot in fields]]
        closeness = dict(zip(fields, (keys @ encoded.meanings[0].T).max(axis=1).tolist(), strict=True))
        spoken = {(act.domain, key) for act in scene.context.said for key in act.fields}

        def rank(slot: Slot) -> tuple[bool, float]:
            own = (slot.domain.key, slot.field.key)
            return bool(scene.named[own] or scene.valued[own] or own in spoken), closeness[slot]

        passed_over = set(sorted(fields, key=rank, reverse=True)[MOST_FIELDS:])
        return [slot for slot in topic.slots if slot not in passed_over]
