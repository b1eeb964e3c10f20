"""The entries of `catalogue/`: the domains and fields that a random town may have."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from service.schema import YES, Kind, Role, Shape
from training.tracker.grammar.notation import Split, held_out

_FOLDER = Path(__file__).parent / "catalogue"
_DEV_WEIGHT = 8


class FieldEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    kind: Kind
    keys: str  # as operators' columns have it, parted by |
    tags: str = ""  # of the domains that may have it
    role: Role = Role.OTHER
    family: str = ""  # shared by entries that answer the same wishes
    values: str = ""  # parted by |, each with its aliases after a /
    is_ranked: bool = False
    unit: str = "{}"
    wanted: str = YES  # the value of a flag that its phrasings wish for
    # Phrasings, each named for where it stands in a sentence.
    names: str = ""  # what is the ...
    adj: str = ""  # a ... hotel
    at: str = ""  # a hotel ...
    has: str = ""  # a hotel with ...
    does: str = ""  # does it ...
    can: str = ""  # can I ...
    wish: str = ""
    ask: str = ""
    amount: str = "{n}"
    least: str = ""
    most: str = ""
    less: str = ""
    more: str = ""

    @property
    def topics(self) -> set[str]:
        return {self.id, *self.family.split()}

    @property
    def aliases(self) -> dict[str, tuple[str, ...]]:
        return _aliases(self.values)


class DomainEntry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    keys: str
    tags: str
    nouns: str
    shape: Shape = Shape.VENUES
    family: str = ""  # shared by entries that might serve the same request
    stand_ins: str = ""  # that serve its requests in a town that lacks it
    fields: str = ""  # that it nearly always has
    details: str = "date time person"
    booked: str = "booking"
    hours: tuple[int, int] = (8, 18)  # within which "at 7" can mean only one time
    signs: str = ""  # words that end its venues' names
    rows: str = ""  # their names, if they are no venues
    weight: int = 1  # with none, only written lines call for it
    to: str = ""  # where can I ...
    wish: str = ""

    @property
    def topics(self) -> set[str]:
        return {self.id, *self.family.split()}


class Catalogue(NamedTuple):
    """Each entry comes as many times as its weight."""

    domains: tuple[DomainEntry, ...]
    fields: dict[str, FieldEntry]
    suited: dict[str, tuple[FieldEntry, ...]]  # by the domain's id
    words: dict[str, list[str]]  # to invent names from
    entries: dict[str, DomainEntry]  # by id, with those of no weight


@cache
def load_catalogue(split: Split) -> Catalogue:
    domains = [
        msgspec.convert({"id": name} | table, DomainEntry) for name, table in _read("domains.toml").items()
    ]
    fields = {
        name: msgspec.convert({"id": name, "kind": file.stem.partition("_")[0]} | table, FieldEntry)
        for file in sorted((_FOLDER / "fields").glob("*.toml"))
        for name, table in _read(file).items()
    }
    kept = {name for domain in domains for name in domain.fields.split()}
    kept |= {domain.id for domain in domains if domain.weight != 1}
    kept |= {
        field.id for field in fields.values() if field.role is not Role.OTHER or field.kind is Kind.HOURS
    }
    held = held_out(fields.keys() - kept) | held_out({domain.id for domain in domains} - kept)

    def weight(name: str) -> int:
        return {"train": 0, "dev": _DEV_WEIGHT, "all": 1}[split] if name in held else 1

    suited = {
        domain.id: tuple(
            field
            for field in fields.values()
            if set(field.tags.split()) & {domain.id, domain.shape, *domain.tags.split()}
            for _ in range(weight(field.id))
        )
        for domain in domains
    }
    words = {
        name: text.replace("\n", "|").strip("|").split("|")
        for name, text in _read("names.toml")["words"].items()
    }
    drawn = tuple(domain for domain in domains for _ in range(weight(domain.id) * domain.weight))
    return Catalogue(drawn, fields, suited, words, {domain.id: domain for domain in domains})


def _read(file: str | Path) -> dict[str, dict[str, str]]:
    return tomllib.loads((_FOLDER / file).read_text("utf-8"))


@cache
def _aliases(values: str) -> dict[str, tuple[str, ...]]:
    return {value: tuple(others) for value, *others in (each.split("/") for each in values.split("|"))}
