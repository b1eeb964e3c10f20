"""Reads a message into commands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec.structs import replace as amend
from tokenizers import Encoding

from service.database import Town
from service.inference.bundle import Bundle
from service.understanding.commands import Command, DomainCommand, Signal, Unheld
from service.understanding.context import Context
from service.understanding.decisions import ORDERS, Verdict
from service.understanding.decoding import THRESHOLDS, decode
from service.understanding.faq import FITS, FITS_WELL, Faq
from service.understanding.findings import Finding, findings
from service.understanding.marks import Marker, Term
from service.understanding.network import Encoded, Keys, Network
from service.understanding.passages import passages
from service.understanding.probes import first_probes, second_probes
from service.understanding.scene import MOST_TOKENS, Scene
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
        self._faq = Faq(town.faq, network.embed_phrase)

    def read(self, text: str, context: Context) -> list[Command]:
        """Never empty."""
        encoding = self._network.tokenizer.encode(text)
        if len(encoding) <= MOST_TOKENS:
            return self._read(text, encoding, context)
        return self._read_long(text, encoding, context)

    def _read(self, text: str, encoding: Encoding, context: Context) -> list[Command]:
        if not any(map(str.isalnum, text)) or len(encoding) <= 2:
            return [Signal.UNCLEAR]
        scene = Scene(self._town, context, text, encoding, self._marker.mark(text, context))
        return list(self._answered(scene, decode(scene, self.weigh(scene))))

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
        found = list(findings(scene, probes, network.score(encoded, probes, self._keys)))
        possible = sorted(
            (each for each in found if each.chance > THRESHOLDS.possible), key=lambda f: -f.chance
        )
        domains = [each.probe.domain for each in possible if each.decision is Verdict.RAISED][:MOST_DOMAINS]
        slots = {key: self._slots(scene, encoded, topics[key]) for key in domains if key}
        probes = second_probes(scene, topics, slots, has_order=any(f.decision in _ORDERS for f in possible))
        return [*found, *findings(scene, probes, network.score(encoded, probes, self._keys))]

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

    def _answered(self, scene: Scene, commands: Sequence[Command]) -> Iterator[Command]:
        """Gives each question that no field holds the operator's answers to it."""
        named = [mark for mark in scene.marks if isinstance(mark, Term) and any(m.row for m in mark.meanings)]
        names = [str(each.value) for mark in named for each in mark.meanings if each.row]
        names = [*names, *(row.name for row in reversed(list(scene.context.focus.values())))][:4]
        for command in commands:
            if not self._faq.has(names):
                yield command
            elif isinstance(command, Unheld):
                words = command.words
                for mark in named:
                    words = words.replace(scene.text[mark.start : mark.end], "it")
                least = FITS if command.is_question else FITS_WELL
                yield amend(command, answers=self._faq.answers(self._network.embed(words), names, least))
            elif command in (Signal.OFF_TOPIC, Signal.UNCLEAR):
                answers = self._faq.answers(self._network.embed(scene.text), names, FITS_WELL)
                yield Unheld(None, scene.words((0, len(scene.text))), True, answers) if answers else command
            else:
                yield command
