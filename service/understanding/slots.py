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
_COUNTS = (Role.PARTY, Role.NIGHTS, Role.ROOMS)
_SHARED_ROLES = (Role.AREA, Role.PRICE, Role.STYLE, Role.DATE, Role.DEPARTS, Role.ARRIVES)


class SlotSort(StrEnum):
    FIELD = auto()
    DETAIL = auto()
    NEAR = auto()  # the row that a search is to be close to


@dataclass(frozen=True, slots=True, eq=False)
class Slot:
    domain: Domain
    field: Field
    sort: SlotSort
    keys: tuple[Key, Key, Key]  # its own words, its values, and its domain's words
    options: tuple[tuple[str, Key], ...]
    extent: tuple[float, float]  # of a number's likely values
    flags: int
    decisions: int  # that can be taken of it


@dataclass(frozen=True, slots=True)
class DomainSlots:
    """A domain, as the network is told of it."""

    domain: Domain
    keys: tuple[Key, Key, Key]  # its words, the values that tell most of it, and its fields' labels
    slots: tuple[Slot, ...]


def slots_by_domain(town: Town) -> dict[str, DomainSlots]:
    return {key: _domain_slots(town, domain) for key, domain in town.schema.items()}


def keys_of(domain: DomainSlots) -> Iterator[Key]:
    yield from domain.keys
    for slot in domain.slots:
        yield from slot.keys
        yield from (key for _, key in slot.options)


def _domain_slots(town: Town, domain: Domain) -> DomainSlots:
    own = _key(domain.noun, *domain.own_booked, *domain.words)
    sorts = [(SlotSort.FIELD, each) for each in domain.fields.values()]
    sorts += [(SlotSort.DETAIL, each) for each in domain.details.values()]
    if domain.shape is Shape.VENUES:
        sorts.append((SlotSort.NEAR, _NEARBY))
    slots = tuple(
        _slot(town, domain, own, sort, field) for sort, field in sorts if field.role is not Role.NOTE
    )
    telling = next((slot.keys[1] for slot in slots if slot.field.role in (Role.CATEGORY, Role.STYLE)), ())
    labels = _key(*(each.label for each in domain.fields.values() if each.kind is not Kind.NAME))
    return DomainSlots(domain, (own, telling, labels), slots)


def _slot(town: Town, domain: Domain, domain_key: Key, sort: SlotSort, field: Field) -> Slot:
    values: list[str] = []
    if sort is SlotSort.FIELD and field.kind is Kind.CHOICE:
        values = list(field.ranks or map(str, town.values(domain.key, field.key)[: MOST_OPTIONS + 1]))
    spelt = [field.spellings.get(value, value) for value in values]
    options = [
        (value, _key(name, *field.aliases.get(value, ()))) for value, name in zip(values, spelt, strict=True)
    ]
    role = field.role if field.role in ROLES else Role.OTHER
    return Slot(
        domain,
        field,
        sort,
        (_key(field.label, *field.words), _key(*spelt), domain_key),
        tuple(options) if len(options) <= MOST_OPTIONS else (),
        _extent(town, domain, sort, field),
        PROBE(f"part:{sort}", f"kind:{field.kind}", f"role:{role}", ranked=field.ranks),
        bits(_decisions(domain, sort, field)),
    )


def _extent(town: Town, domain: Domain, sort: SlotSort, field: Field) -> tuple[float, float]:
    if sort is not SlotSort.FIELD or field.kind is not Kind.NUMBER:
        return 1, field.limit or 0
    numbers = [value for value in town.values(domain.key, field.key) if not isinstance(value, str)]
    return min(numbers, default=0), max(numbers, default=0)


def _decisions(domain: Domain, sort: SlotSort, field: Field) -> Iterator[Verdict]:
    if sort is SlotSort.NEAR:
        yield from (Verdict.ASK, Verdict.REFER)
        return
    if sort is SlotSort.FIELD:
        yield Verdict.ASK
        if not field.is_searchable or domain.shape is Shape.SERVICE:
            return
        yield Verdict.ANY
        if field.is_ordered or field.kind in (Kind.HOURS, Kind.DATE):
            yield from SORTS
        yield from {
            Kind.FLAG: (Verdict.WITH, Verdict.WITHOUT),
            Kind.CHOICE: (Verdict.NOT_WORDS, Verdict.WHETHER, Verdict.ALL_OF),
            Kind.NUMBER: (Verdict.FREE,),
            Kind.HOURS: (Verdict.NOW, Verdict.WHETHER),
        }.get(field.kind, ())
    if field.kind is not Kind.FLAG:
        yield Verdict.WORDS
    if field.kind in (Kind.DATE, Kind.TIME):
        yield Verdict.NOW
    if field.role in _COUNTS:
        yield from (Verdict.ONE, Verdict.TWO, Verdict.ONE_MORE, Verdict.ONE_FEWER)
    if field.role is Role.PARTY:
        yield Verdict.GUESTS
    if field.kind is Kind.DATE:
        yield from (Verdict.ONE_MORE, Verdict.ONE_FEWER, Verdict.WEEK_LATER, Verdict.HIGHEST)
    if sort is SlotSort.DETAIL or field.kind in (Kind.DATE, Kind.TIME, Kind.PLACE):
        yield from (Verdict.RETRACT, Verdict.ANY)
    if sort is SlotSort.DETAIL or field.role in _SHARED_ROLES or field.kind is Kind.PLACE:
        yield Verdict.REFER


def _key(*phrases: str) -> Key:
    return tuple(dict.fromkeys(phrase.lower().replace("_", " ") for phrase in phrases))[:KEY_PHRASES]
