"""What the usual names of files and columns mean. `usual.toml` lists them."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

import msgspec

from service.schema.config import ColumnKind, Detail, DomainConfig
from service.schema.details import DETAILS, RIDE, ROOMS, STAY
from service.schema.domain import Domain, Shape
from service.schema.field import Field, Kind, Role
from service.schema.nouns import pluralise, singularise

Use = Literal[
    "name",
    "venue",
    "alias",
    "id",
    "latitude",
    "longitude",
    "position",
    "number",
    "street",
    "line",
    "rating",
    "bookable",
]
"""What a column gives to its row, apart from any field that it makes."""

ColumnPart = Literal[
    "opens", "closes", "hours", "days", "first day", "last day", "start time", "billing", "currency"
]
"""What a column may be of something that several make together, if its cells bear that out."""

Standing = Literal["unlisted", "cancelled", "unbookable"]


class UsualColumn(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pattern: str = ""  # matches the words of the column's name, in lower case and with a space between them
    kinds: tuple[ColumnKind, ...] = ()  # the first that fits the cells is taken
    role: Role = Role.OTHER
    use: Use | None = None
    label: str | None = None
    words: tuple[str, ...] = ()
    unit: str | None = None
    yes: tuple[str, ...] = ()  # what else a flag's cell may say for yes
    spellings: dict[str, str] = {}
    need: str = ""  # as in `Field`
    is_brought: bool = False
    is_guarded: bool = False  # the pattern is too wide to vouch for text under it; see public.toml
    is_tag: bool = False  # it means this only on a map
    rank: int = 1_000  # the most telling come first


class _UsualDomain(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    noun: str | None = None
    plural: str | None = None
    words: tuple[str, ...] = ()
    booking: tuple[Detail, ...] = ()
    booked: str = "booking"


class _Label(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    of: Literal["flag", "price", "other"]
    pattern: str
    label: str


class _Standing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    makes: Standing
    heading: str
    cell: str
    noun: str = ".*"


class _Usual(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    journeys: list[UsualColumn]
    columns: list[UsualColumn]
    domains: dict[str, _UsualDomain]
    prices: list[tuple[str, ...]]
    labels: list[_Label]
    daytime: frozenset[str]
    premises: frozenset[str]
    standings: list[_Standing]
    parts: dict[ColumnPart, str]


@cache
def _usual() -> _Usual:
    return msgspec.toml.decode(files(__package__).joinpath("usual.toml").read_bytes(), type=_Usual)


@lru_cache(2**14)
def usual_column(words: str, is_journey: bool = False, is_tag: bool = False) -> UsualColumn:
    """With its label and words filled in from the column's name."""
    usual = _usual()
    for rank, each in enumerate([*(usual.journeys if is_journey else ()), *usual.columns]):
        if (is_tag or not each.is_tag) and (match := re.fullmatch(each.pattern, words)):
            label = each.label and match.expand(each.label)
            unit, others = each.unit and match.expand(each.unit), tuple(map(match.expand, each.words))
            need = match.expand(each.need)
            return msgspec.structs.replace(each, label=label, words=others, unit=unit, need=need, rank=rank)
    return UsualColumn()


def heads_part(words: str, part: ColumnPart) -> bool:
    return re.fullmatch(_usual().parts[part], words) is not None


def standing_of(words: str, noun: str, standing: Standing) -> re.Pattern[str] | None:
    """The cells that give their row this standing, under such a heading."""
    for each in _usual().standings:
        if each.makes == standing and re.fullmatch(each.heading, words) and re.fullmatch(each.noun, noun):
            return re.compile(each.cell)
    return None


def is_premises(noun: str) -> bool:
    return noun.rpartition(" ")[2] in _usual().premises


def usual_label(words: str, kind: Kind, role: Role) -> str:
    """A heading as a noun: "pitch per night", over amounts of money, is "pitch price per night"."""
    is_amount = kind is Kind.NUMBER and role is Role.PRICE
    of = "flag" if kind is Kind.FLAG else "price" if is_amount else "other"
    for each in _usual().labels:
        if each.of == of and (match := re.fullmatch(each.pattern, words)):
            return re.sub(r"{(.+)}", lambda joined: joined[1].replace(" ", "-"), match.expand(each.label))
    return words


def usual_words(key: str) -> tuple[str, ...]:
    """What else people call a domain."""
    return _usual().domains.get(key, _UsualDomain()).words


def is_daytime(domain: Domain) -> bool:
    return domain.booked in _usual().daytime


def price_level(word: str) -> int | None:
    """0 for free, 1 for cheap, 2 for moderate, and 3 or more for expensive."""
    if re.fullmatch(r"([$£€¥₹₩])\1{0,4}", word):
        return len(word)
    return next((level for level, words in enumerate(_usual().prices) if word in words), None)


def price_word(level: int) -> str:
    return _usual().prices[min(level, 3)][0]


def singular(words: str) -> str:
    return singularise(words) if re.search(r"(?<![sui])s$", words) else words


def make_domain(key: str, config: DomainConfig, shape: Shape, fields: list[Field]) -> Domain:
    usual = _usual().domains.get(key, _UsualDomain())
    noun = config.noun or usual.noun or key.replace("_", " ")
    plural = config.plural or (None if config.noun else usual.plural) or pluralise(noun)
    given = {field.role for field in fields} if shape is Shape.VENUES else set()
    if Role.DATE in given and not usual.booking:
        usual = msgspec.structs.replace(usual, booking=("people",), booked="ticket")
    booking = usual.booking if config.booking is None else config.booking
    # An event has its own date and time. A booking that asked for nothing more is for so many people.
    asked = [each for each in booking if DETAILS[each].role not in given & {Role.DATE, Role.TIME}]
    details: dict[str, Field] = {each: DETAILS[each] for each in asked or ["people"] * bool(booking)}
    if STAY.key in details:
        details[ROOMS.key] = ROOMS
    if staff := config.staff:
        details[staff] = Field(staff, Kind.NAME, staff.replace("_", " "), Role.STAFF, is_optional=True)
    if shape is Shape.SERVICE:
        details = {**RIDE, **details}
    words = tuple(dict.fromkeys((*config.words, *usual.words)))
    by_key = {field.key: field for field in fields}
    return Domain(key, noun, plural, shape, words, by_key, details, config.booked or usual.booked)


FLEET_FIELDS = [
    Field("car", Kind.TEXT, "car", Role.VEHICLE, ("car type", "vehicle", "make")),
    Field("phone", Kind.TEXT, "contact number", Role.PHONE, ("phone", "phone number", "number")),
]
