"""`town.toml`: what an operator may say of a town. Whatever it leaves out is inferred from the files."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, Literal, Self, get_args

import msgspec

from service.schema.availability import MAX_MINUTES, Counted
from service.schema.field import Role

# The last two make no field. An unused column still reaches API clients, and a private one reaches nobody.
ColumnKind = Literal[
    "choice", "flag", "number", "hours", "text", "place", "date", "time", "unused", "private"
]
Detail = Literal["date", "time", "people", "stay", "person", "phone", "email"]
Wanted = str | bool | int | float


class _Config(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    def over(self, base: Self) -> Self:
        """These settings, and the base's where there are none."""
        return msgspec.convert(_overlay(msgspec.to_builtins(base), msgspec.to_builtins(self)), type(self))


class FieldConfig(_Config, frozen=True):
    column: str | None = None
    kind: ColumnKind | None = None
    role: Role | None = None
    label: str | None = None
    words: tuple[str, ...] = ()
    aliases: dict[str, tuple[str, ...]] = {}
    spellings: dict[str, str] = {}
    ranks: tuple[str, ...] = ()
    unit: str | None = None

    def __post_init__(self) -> None:
        if self.unit is not None and not re.fullmatch(r"[^{}]*{}[^{}]*", self.unit):
            raise ValueError('`unit` needs one {} for the number, as in "{} km"')


class AvailabilityConfig(_Config, frozen=True):
    """Each number may instead be a column's name."""

    capacity: Annotated[int, msgspec.Meta(ge=0)] | str | None = None
    counts: Counted = "bookings"
    minutes: Annotated[int, msgspec.Meta(ge=1, le=MAX_MINUTES)] | str | None = None
    every: Annotated[int, msgspec.Meta(ge=5, le=MAX_MINUTES)] | str | None = None
    largest_party: Annotated[int, msgspec.Meta(ge=1)] | str | None = None


class DomainConfig(_Config, frozen=True):
    file: str | None = None
    sheet: str | None = None
    where: dict[str, Wanted | tuple[Wanted, ...]] = {}
    name: str | None = None
    key: str | None = None
    noun: str | None = None
    plural: str | None = None
    words: tuple[str, ...] = ()
    booking: tuple[Detail, ...] | None = None
    booked: str | None = None
    bookable: str | None = None
    order: Literal["rating", "file"] | None = None
    staff: str | None = msgspec.field(default=None, name="with")
    availability: AvailabilityConfig | None = None
    private: tuple[str, ...] = ()
    fields: dict[str, FieldConfig] = {}

    @property
    def limits(self) -> AvailabilityConfig | None:
        """Staff do one thing at a time, so their bookings have a length even if none is given."""
        return self.availability or (AvailabilityConfig() if self.staff else None)

    @property
    def private_columns(self) -> list[str]:
        return [*self.private, *(f.column or key for key, f in self.fields.items() if f.kind == "private")]


class TownConfig(_Config, frozen=True):
    name: str | None = None
    timezone: str | None = None
    locale: str | None = None
    region: str | None = None
    contact: str | None = None
    station: tuple[Annotated[float, msgspec.Meta(ge=-90, le=90)], float] | None = None
    memory_gb: Annotated[float, msgspec.Meta(ge=0.5, le=1024)] = 1
    ignore: tuple[str, ...] = ()
    domains: dict[str, DomainConfig] = {}


def parse_config(text: str) -> TownConfig:
    """Raises a ValueError that names the line or the key at fault."""
    content = tomllib.loads(text)
    # A part is checked before the whole, since msgspec's paths leave out the keys of a mapping.
    for key, domain in _tables(content, "domains").items():
        for name, field in _tables(domain, "fields").items():
            _check(field, FieldConfig, f"[domains.{key}.fields.{name}] ")
        _check(_tables(domain, "availability"), AvailabilityConfig, f"[domains.{key}.availability] ")
        _check(domain, DomainConfig, f"[domains.{key}] ")
    _check(content, TownConfig, "")
    return msgspec.convert(content, TownConfig)


@cache
def multiwoz_config() -> TownConfig:
    return parse_config(files(__package__).joinpath("multiwoz.toml").read_text("utf-8"))


def _overlay(base: Any, top: Any) -> Any:
    if isinstance(base, dict) and isinstance(top, dict):
        return base | {key: _overlay(base.get(key), value) for key, value in top.items()}
    return top


def _tables(parent: object, key: str) -> dict[str, object]:
    tables = parent.get(key) if isinstance(parent, dict) else None
    return tables if isinstance(tables, dict) else {}


def _check(table: object, config: type[_Config], place: str) -> None:
    keys = config.__struct_encode_fields__
    for key in table if isinstance(table, dict) else ():
        if key not in keys:
            raise ValueError(f"{place}`{key}` is not a setting; the settings here are {', '.join(keys)}")
    try:
        msgspec.convert(table, config)
    except msgspec.ValidationError as error:
        choices = {
            "kind": get_args(ColumnKind),
            "booking": get_args(Detail),
            "role": tuple(Role),
            "counts": get_args(Counted),
        }
        hint = "".join(
            f"; choose from {', '.join(each)}" for key, each in choices.items() if f"$.{key}" in str(error)
        )
        raise ValueError(f"{place}{str(error).replace('$.', '')}{hint}") from error
