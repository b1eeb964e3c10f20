"""Reads a message into commands: mark, encode and tag it, then probe and decode each of its requests."""

from collections.abc import Sequence
from dataclasses import replace

from tokenizers import Encoding

from service.database import Town
from service.dialogue.commands import (
    COURTESIES,
    MISSES,
    Alarm,
    Book,
    Command,
    DomainCommand,
    Give,
    Signal,
    Then,
    Unheld,
)
from service.inference.bundle import Bundle
from service.understanding.clauses import Clauses
from service.understanding.context import Context
from service.understanding.decisions import ORDERS, Verdict
from service.understanding.decoding import EMPTY, CommandDecoder
from service.understanding.faq import Faq, answered
from service.understanding.findings import Finding, findings
from service.understanding.likeness import Likeness
from service.understanding.marks import Marker, Reference
from service.understanding.marks.codes import find_codes
from service.understanding.network import Encoded, Keys, TrackerNetwork
from service.understanding.passages import passages
from service.understanding.probes import first_probes, second_probes
from service.understanding.prose import Prose
from service.understanding.slots import DomainSlots, Slot, SlotSort, keys_of, slots_by_domain
from service.understanding.thresholds import Threshold
from service.understanding.utterance import MOST_TOKENS, Utterance

MOST_REQUESTS = 5
MOST_DOMAINS = 3  # that one request is searched for
MOST_FIELDS = 20  # of each; those that the words come closest to
_ANY_REFERENCE = "K7QM2XDA"  # as long as any other, which keeps the offsets
_ORDERS = [order for order, _ in ORDERS.values()]


class Tracker:
    def __init__(self, bundle: Bundle, device: str = "auto") -> None:
        self._network = TrackerNetwork(bundle, device)

    def reader(self, town: Town) -> "Reader":
        return Reader(self._network, town)


class Reader:
    """For one town. It keeps nothing of a message, so threads may share it."""

    def __init__(self, network: TrackerNetwork, town: Town) -> None:
        self._network, self._town = network, town
        self._marker = Marker(town)
        self._domains = slots_by_domain(town)
        keys = [key for each in self._domains.values() for key in keys_of(each)]
        self._keys = Keys(keys, {phrase: network.embed_phrase(phrase) for key in keys for phrase in key})
        self._likeness = Likeness(network, (slot for each in self._domains.values() for slot in each.slots))
        self._faq = Faq(town, network.embed_entry)
        self.prose = Prose(town, network.subject, network.embed_entry)

    def read(self, text: str, context: Context) -> list[Command]:
        """Never empty."""
        encoding = self._tokenized(text)
        if len(encoding) <= MOST_TOKENS:
            return self.prose.fitted(self._read(text, encoding, context), context)
        # With less than the whole in view, nothing is booked at once.
        chosen, alarming, unread = passages(text, encoding, self._network.alarms)
        left = [Unheld(None, unread, is_question=False)] if unread else []
        commands = self.prose.fitted(self._read_passages(chosen, context), context)
        alone = self._read_passages([alarming], context) if alarming else ()
        alarms = [each for each in alone if each in (Signal.EMERGENCY, Alarm()) and each not in commands]
        return [*alarms, *commands, *left, Signal.UNSURE]

    def _tokenized(self, text: str) -> Encoding:
        """Every reference looks the same to the network, so that its random letters sway nothing."""
        for mark in (each for each in find_codes(text) if isinstance(each, Reference)):
            text = text[: mark.start] + _ANY_REFERENCE + text[mark.end :]
        return self._network.tokenizer.encode(text)

    def _read(
        self, text: str, encoding: Encoding, context: Context, most: int = MOST_REQUESTS
    ) -> list[Command]:
        if len(encoding) <= 2:
            return [Signal.UNCLEAR]
        utterance = Utterance(self._town, context, text, encoding, self._marker.mark(text, context))
        encoded = self._network.encode(utterance)
        clauses = Clauses(utterance, encoded.tags[0])
        requests: list[tuple[str, Then, list[Command]]] = []
        domains: Sequence[str] = ()
        for span in clauses.requests(most):
            request = utterance.within(span, domains)
            decoder = CommandDecoder(request, clauses, self.weigh(request, encoded))
            commands = answered(request, decoder.commands(), self._faq, self._network.subject)
            requests.append((request.words(span), Then(decoder.is_alternative), commands))
            domains = decoder.domains
        return _joined(requests)

    def _read_passages(self, chosen: Sequence[str], context: Context) -> list[Command]:
        commands: list[Command] = []
        most = MOST_REQUESTS // len(chosen)
        for passage in chosen:
            own = self._tokenized(passage)
            read = self._read(passage, own, context, most) if len(own) <= MOST_TOKENS else [Signal.UNCLEAR]
            domains = [each.domain for each in read if isinstance(each, DomainCommand)]
            context = replace(context, domain=domains[-1]) if domains else context
            commands += read
        return [each for each in commands if each not in EMPTY] or commands[:1]

    def weigh(self, request: Utterance, encoded: Encoded) -> list[Finding]:
        """All the decisions that the network leans to."""
        network = self._network
        probes = first_probes(request, self._domains)
        found = list(findings(request, probes, network.score(request, encoded, probes, self._keys)))
        possible = sorted((e for e in found if e.chance > Threshold.POSSIBLE), key=lambda each: -each.chance)
        meant = (each.probe.domain for each in possible if each.decision in (Verdict.RAISED, Verdict.EITHER))
        domains = list(dict.fromkeys(meant))[:MOST_DOMAINS]
        slots = {key: self._slots(request, encoded, self._domains[key]) for key in domains if key}
        has_order = any(each.decision in _ORDERS for each in possible)
        probes = second_probes(request, self._domains, slots, has_order=has_order)
        further = findings(request, probes, network.score(request, encoded, probes, self._keys))
        return [*found, *self._likeness.reviewed(request, encoded, probes, further)]

    def _slots(self, request: Utterance, encoded: Encoded, domain: DomainSlots) -> Sequence[Slot]:
        fields = [slot for slot in domain.slots if slot.sort is SlotSort.FIELD]
        if len(fields) <= MOST_FIELDS:
            return domain.slots
        keys = self._keys.vectors[[self._keys.rows[slot.keys[0]] for slot in fields]]
        closeness = dict(zip(fields, (keys @ encoded.meanings[0].T).max(axis=1).tolist(), strict=True))
        spoken = {(act.domain, key) for act in request.context.said for key in act.fields}

        def rank(slot: Slot) -> tuple[bool, float]:
            own = (slot.domain.key, slot.field.key)
            return bool(request.named[own] or request.valued[own] or own in spoken), closeness[slot]

        passed_over = set(sorted(fields, key=rank, reverse=True)[MOST_FIELDS:])
        return [slot for slot in domain.slots if slot not in passed_over]


def _only_adds(order: Sequence[Command], later: Sequence[Command]) -> bool:
    """Whether the later request is the rest of one order: it brings nothing but details that were missing."""
    given = {(each.domain, each.detail) for each in order if isinstance(each, Give)}
    ordered = {each.domain for each in order if isinstance(each, Book)}
    new = [each for each in later if each not in order and each is not Signal.UNSURE]
    return (
        bool(new)
        and not any(isinstance(each, Then) for each in order)
        and all(
            isinstance(e, Give) and e.domain in ordered and (e.domain, e.detail) not in given for e in new
        )
    )


def _joined(requests: Sequence[tuple[str, Then, list[Command]]]) -> list[Command]:
    """Beside one that was read, a request that was not is admitted, and stops a yes from counting."""
    read = [each for each in requests if set(each[2]) - {*COURTESIES, *MISSES, Signal.UNSURE}]
    if not read:
        return list(dict.fromkeys(command for _, _, commands in requests for command in commands))
    joined: list[Command] = []
    rest: list[Command] = []
    for request in requests:
        words, joint, commands = request
        if request in read and _only_adds(joined, commands):
            joined = list(dict.fromkeys([*joined, *commands, Signal.UNSURE]))
        elif request in read:
            joined += [joint, *commands] if joined else commands
        elif any(each in MISSES for each in commands):
            rest += [Unheld(None, words, is_question=False), Signal.UNSURE]
        else:
            rest += [each for each in commands if each is not Signal.REMARK]
    first = next((at for at, each in enumerate(joined) if isinstance(each, Then)), len(joined))
    return [*joined[:first], *rest, *joined[first:]]
