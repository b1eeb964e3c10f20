"""Holds each sentence of a reply against the database and the bookings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from service.dialogue.booking import Booking

from service.text import tokenize
from training.data.delexicalise import Mention
from training.data.lexicon import letters
from training.data.ontology import BOOKING_SLOTS, SEARCH_SLOTS, State
from training.data.tables import Database, Row
from training.evaluation.simulation import cues
from training.evaluation.simulation.cues import AMENITIES, words
from training.evaluation.simulation.hearing import Kind, Sentence

IDENTIFIERS = ("name", "trainid", "department")

_SEVERAL = words(r"several|(?<!how )many|multiple|a few|a lot|plenty")
_HEDGE = words(r"match\w*|meet\w*|fit\w*|criteria|requirements|request|like that|such|that (?:time|day)")
_BOUND = re.compile(r"(?:after|by|before) \[(?:leaveat|arriveby)\]")
_LABELLED = re.compile(
    r"\b(reference|phone|postcode|address)(?: number)?(?: (?:for|of) (?:the )?\[name\])? (?:is :|is|:) "
    r"\[(\w+)\]"
)
_FAULT_KINDS = {"count": "count", **dict.fromkeys(AMENITIES, "amenity")}


@dataclass(frozen=True, slots=True)
class Fault:
    kind: str  # value, count, no match, amenity, offer, ignorance or booking
    detail: str


@dataclass(frozen=True, slots=True)
class _Truth:
    """How things stand in one sentence's domain."""

    slots: Mapping[str, str]
    matches: Sequence[Row]
    bookings: Sequence[Booking]  # oldest first


class FactChecker:
    """Follows one dialogue, because "it" in a reply is whatever an earlier one named."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._subjects: dict[str, list[Row]] = {}  # per domain, the rows that "it" may be
        self._state: State = {}
        self._bookings: Sequence[Booking] = ()

    def check(self, sentences: Sequence[Sentence], state: State, bookings: Sequence[Booking]) -> list[Fault]:
        """`state` holds the constraints that counts, offers and "no match" are taken to be about."""
        for domain, rows in self._subjects.items():
            if (search := _search(state, domain)) != _search(self._state, domain):
                # A venue that still fits stays the subject. With trains, another may now fit better.
                matches = self._database.find(domain, search)
                rows[:] = [row for row in rows if domain != "train" and row in matches]
        news = [booking for booking in bookings if booking not in self._bookings]
        self._state, self._bookings = state, bookings

        faults: list[Fault] = []
        for sentence in sentences:
            domain = sentence.domain
            truth = _Truth(
                state.get(domain, {}),
                self._database.find(domain, _search(state, domain)),
                [booking for booking in bookings if booking.domain == domain],
            )
            faults += _wording_faults(sentence, truth.matches)
            if sentence.reports_booking and not _has_booking(sentence, truth.bookings, news):
                faults.append(Fault("booking", f"no such {domain} booking"))
            elif sentence.kind is Kind.NO_MATCH:
                faults += self._denial_faults(sentence, truth)
            else:
                faults += self._name_faults(sentence, truth)
                faults += self._value_faults(sentence, truth)
        if news and not any(sentence.kind in (Kind.BOOKED, Kind.CANCELLED) for sentence in sentences):
            faults.append(Fault("booking", f"a {news[0].domain} booking was made and not announced"))
        return faults

    def _denial_faults(self, sentence: Sentence, truth: _Truth) -> Iterator[Fault]:
        """With no "that match" or the like, "no cheap hotels" must hold of all the cheap hotels."""
        denied = {slot: value for slot, value in truth.slots.items() if _refers_to(slot, sentence)}
        denied |= {claim.slot: claim.value for claim in sentence.claims}
        is_sweeping = sentence.claims and not _HEDGE.search(sentence.text)
        if rows := truth.matches or (is_sweeping and self._database.find(sentence.domain, denied)):
            yield Fault("no match", f"{len(rows)} rows match")

    def _name_faults(self, sentence: Sentence, truth: _Truth) -> Iterator[Fault]:
        booked = (truth.bookings[-1].name or "").lower() if truth.bookings else None
        named: list[Row] = []
        for claim in _names(sentence):
            rows = self._database.find(sentence.domain, {claim.slot: claim.value})
            fitting = [row for row in rows if row in truth.matches]
            named += fitting or rows
            if claim.value == booked or sentence.kind is Kind.NOT_BOOKED:
                continue
            if sentence.reports_booking:
                yield Fault("booking", f"{claim.value} is not what was booked")
            elif not fitting:
                yield Fault("offer", f"{claim.value} does not meet the constraints")
        if named:
            self._subjects[sentence.domain] = named

    def _value_faults(self, sentence: Sentence, truth: _Truth) -> Iterator[Fault]:
        domain = sentence.domain
        for claim in sentence.claims:
            if claim not in _names(sentence) and not self._holds(claim, sentence, truth):
                yield Fault(
                    _FAULT_KINDS.get(claim.slot, "value"), f"{domain} {claim.slot} is not {claim.value}"
                )
        rows = self._subjects.get(domain) or truth.matches
        for slot in sorted(sentence.unknown):
            if rows and all(slot in row.facts for row in rows):
                yield Fault("ignorance", f"the {domain} {slot} is in the database")

    def _count_described(self, sentence: Sentence, truth: _Truth) -> int:
        """With no "that match" or the like, "33 restaurants in the centre" must count all that are there."""
        search = {slot: value for slot, value in truth.slots.items() if slot in SEARCH_SLOTS[sentence.domain]}
        stated = {claim.slot for claim in sentence.claims} & search.keys()
        if not stated or _HEDGE.search(sentence.text):
            return len(truth.matches)
        described = {
            slot: value for slot, value in search.items() if slot in stated or _refers_to(slot, sentence)
        }
        return len(self._database.find(sentence.domain, described))

    def _holds(self, claim: Mention, sentence: Sentence, truth: _Truth) -> bool:
        domain, slot = sentence.domain, claim.slot
        if slot == "count":
            return claim.value == str(len(truth.matches)) == str(self._count_described(sentence, truth))
        if slot == "reference":
            bookings = truth.bookings[-1:] if sentence.reports_booking else self._bookings
            return any(states(claim, booking.reference) for booking in bookings)
        if domain == "taxi" or slot in BOOKING_SLOTS.get(domain, ()):
            booked = any(states(claim, booking.details.get(slot)) for booking in truth.bookings[-1:])
            return booked or (not sentence.reports_booking and states(claim, truth.slots.get(slot)))

        is_constraint = states(claim, truth.slots.get(slot))
        if is_constraint and _repeats_wish(claim, sentence):
            return True
        if sentence.is_plural and not _names(sentence):
            return bool(truth.matches) and all(states(claim, row.facts.get(slot)) for row in truth.matches)
        subjects = self._subjects.get(domain)
        rows = [row for row in subjects or truth.matches if states(claim, row.facts.get(slot))]
        if rows and (subjects or not is_constraint):
            self._subjects[domain] = rows  # so that the next claim must hold of the same row
        return bool(rows)


def states(claim: Mention, fact: str | None) -> bool:
    """Whether the claim gives this value, apart from case and punctuation."""
    if fact is None:
        return False
    if claim.slot in ("leaveat", "arriveby", "time"):
        return re.sub("^24", "00", claim.value) == re.sub("^24", "00", fact)
    if claim.slot in ("price", "fee"):  # where the punctuation matters
        return claim.value == fact or list(claim.surface) == tokenize(fact)
    return letters(fact) in (letters(claim.value), letters(" ".join(claim.surface)))


def _search(state: State, domain: str) -> dict[str, str]:
    return {slot: value for slot, value in state.get(domain, {}).items() if slot in SEARCH_SLOTS[domain]}


def _names(sentence: Sentence) -> list[Mention]:
    return [claim for claim in sentence.claims if claim.slot in IDENTIFIERS]


def _refers_to(slot: str, sentence: Sentence) -> bool:
    """Without giving its value, as in "in that area" or "with parking"."""
    if slot == "type" and "hotel" in sentence.text:
        return True
    return slot in cues.SLOTS and bool(cues.SLOTS[slot].search(sentence.text))


def _repeats_wish(claim: Mention, sentence: Sentence) -> bool:
    """As in "trains after 10:00" or "what food would you like in the north?"."""
    if claim.slot in ("leaveat", "arriveby"):
        return bool(_BOUND.search(sentence.text))
    return sentence.kind is Kind.QUESTION and not _names(sentence)


def _has_booking(sentence: Sentence, bookings: Sequence[Booking], news: Sequence[Booking]) -> bool:
    if not bookings or (sentence.kind is not Kind.ALREADY_BOOKED and bookings[-1] not in news):
        return False
    return bookings[-1].status == ("cancelled" if sentence.kind is Kind.CANCELLED else "confirmed")


def _wording_faults(sentence: Sentence, matches: Sequence[Row]) -> Iterator[Fault]:
    if sentence.strays and sentence.kind is not Kind.NO_MATCH:
        yield Fault("value", f"nothing supports {', '.join(sentence.strays)}")
    for label, slot in _LABELLED.findall(sentence.text):
        if label != slot:
            yield Fault("value", f"a {slot} is given as the {label}")
    if sentence.kind is Kind.NO_OTHER and len(matches) > 1:
        yield Fault("no match", f"no other, but {len(matches)} rows match")
    if sentence.kind is Kind.STATEMENT and "the only" in sentence.text and len(matches) != 1:
        yield Fault("count", f"the only one, but {len(matches)} rows match")
    if sentence.kind is Kind.STATEMENT and _SEVERAL.search(sentence.text) and len(matches) < 2:
        yield Fault("count", f"several, but {len(matches)} rows match")
