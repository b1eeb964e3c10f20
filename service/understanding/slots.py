"""The places in a town's schema where a value can go, each known by its kind, its words and its values."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

from service.database import Town
from service.schema import Domain, Field, Kind, Role, Shape
from service.understanding.decisions import SORTS, Verdict, bits
from service.understanding.features import PROBE, ROLES

Key = tuple[str, ...]
"""Phrases whose mean embedding stands for a domain, a field or some values."""

KEY_PHRASES = 6
MOST_OPTIONS = 6  # each value of so small a choice is considered, whether or not the message has its word

_NEARBY = Field("", Kind.PLACE, "near", words=("close to", "how far"))
_SHARED_ROLES = frozenset(
    {Role.AREA, Role.PRICE, Role.DATE, Role.TIME, Role.DEPARTS, Role.ARRIVES, Role.PARTY, Role.NIGHTS}
)


class Part(StrEnum):
    FIELD = auto()
    DETAIL = auto()
    NEAR = auto()  # the row that a search is to be close to


@dataclass(frozen=True, slots=True, eq=False)
class Slot:
    domain: Domain
    field: Field
    part: Part
    keys: tuple[Key, Key, Key]  # its own words, its values, and its domain's words
    options: tuple[tuple[str, Key], ...]
    extent: tuple[float, float]  # of a number's likely values
    flags: int
    decisions: int  # that can be taken of it


@dataclass(frozen=True, slots=True)
class Topic:
    """A domain, as the network is told of it."""

    domain: Domain
    keys: tuple[Key, Key, Key]  # its words, the values that tell most of it, and its fields' labels
    slots: tuple[Slot, ...]


def topics_of(town: Town) -> dict[str, Topic]:
    return {key: _topic(town, domain) for key, domain in town.schema.items()}


def keys_of(topic: Topic) -> Iterator[Key]:
    yield from topic.keys
    for slot in topic.slots:
        yield from slot.keys
        yield from (key for _, key in slot.options)


def _topic(town: Town, domain: Domain) -> Topic:
    own = _key(domain.noun, *domain.words)
    parts = [(Part.FIELD, each) for each in domain.fields.values()]
    parts += [(Part.DETAIL, each) for each in domain.details.values()]
    if domain.shape is Shape.VENUES:
        parts.append((Part.NEAR, _NEARBY))
    slots = tuple(_slot(town, domain, own, part, field) for part, field in parts if field.role in ROLES)
    telling = next((slot.keys[1] for slot in slots if slot.field.role in (Role.CATEGORY, Role.STYLE)), ())
    labels = _key(*(each.label for each in domain.fields.values() if each.kind is not Kind.NAME))
    return Topic(domain, (own, telling, labels), slots)


def _slot(town: Town, domain: Domain, domain_key: Key, part: Part, field: Field) -> Slot:
    values: list[str] = []
    if part is Part.FIELD and field.kind is Kind.CHOICE:
        values = list(field.ranks or map(str, town.values(domain.key, field.key)[: MOST_OPTIONS + 1]))
    spelt = [field.spellings.get(value, value) for value in values]
    options = [
        (value, _key(name, *field.aliases.get(value, ()))) for value, name in zip(values, spelt, strict=True)
    ]
    return Slot(
        domain,
        field,
        part,
        (_key(field.label, *field.words), _key(*spelt), domain_key),
        tuple(options) if len(options) <= MOST_OPTIONS else (),
        _extent(town, domain, part, field),
        PROBE(f"part:{part}", f"kind:{field.kind}", f"role:{field.role}", ranked=field.ranks),
        bits(_decisions(domain, part, field)),
    )


def _extent(town: Town, domain: Domain, part: Part, field: Field) -> tuple[float, float]:
    if part is not Part.FIELD or field.kind is not Kind.NUMBER:
        return 1, field.limit or 0
    numbers = [value for value in town.values(domain.key, field.key) if not isinstance(value, str)]
    return min(numbers, default=0), max(numbers, default=0)


def _decisions(domain: Domain, part: Part, field: Field) -> Iterator[Verdict]:
    if part is Part.NEAR:
        yield from (Verdict.ASK, Verdict.REFER)
        return
    if part is Part.FIELD:
        yield Verdict.ASK
        if not field.is_searchable or domain.shape is Shape.SERVICE:
            return
        yield Verdict.ANY
        if field.is_ordered:
            yield from SORTS
        yield from {
            Kind.FLAG: (Verdict.WITH, Verdict.WITHOUT),
            Kind.CHOICE: (Verdict.NOT_WORDS, Verdict.WHETHER),
            Kind.NUMBER: (Verdict.FREE,),
            Kind.HOURS: (Verdict.NOW, Verdict.WHETHER),
        }.get(field.kind, ())
    if field.kind is not Kind.FLAG:
        yield Verdict.WORDS
    if field.kind in (Kind.DATE, Kind.TIME):
        yield Verdict.NOW
    if field.role in (Role.PARTY, Role.NIGHTS):
        yield from (Verdict.ONE, Verdict.TWO, Verdict.ONE_MORE, Verdict.ONE_FEWER)
    if field.role in _SHARED_ROLES or field.kind is Kind.PLACE:
        yield Verdict.REFER


def _key(*phrases: str) -> Key:
    return tuple(dict.fromkeys(phrase.lower().replace("_", " ") for phrase in phrases))[:KEY_PHRASES]
