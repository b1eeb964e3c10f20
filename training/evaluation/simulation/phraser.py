"""One wish or booking detail in written words."""

import re
from dataclasses import dataclass
from datetime import date
from random import Random

from service.database import Town
from service.schema import (
    NO,
    Anything,
    Between,
    Constraint,
    Domain,
    Field,
    Kind,
    NoneOf,
    OneOf,
    OpenAt,
    Role,
    Value,
)
from training.evaluation.simulation import phrasings
from training.evaluation.simulation.phrasings import Phrasings

_OWN_PHRASINGS = (
    Role.CATEGORY,
    Role.AREA,
    Role.ORIGIN,
    Role.DESTINATION,
    Role.DATE,
    Role.DEPARTS,
    Role.ARRIVES,
)
_COMPASS = re.compile(r"north|south|east|west|centre")


@dataclass(frozen=True, slots=True)
class Phraser:
    town: Town
    phrasings: Phrasings
    rng: Random

    def pick(self, *keys: str, **blanks: object) -> str:
        return self.rng.choice(self.phrasings.options(*keys)).format(**blanks)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def wish(self, domain: Domain, field: Field, wish: Constraint, form: str) -> str | None:
        """`form` is `noun`, `before`, `after`, `opening` or `alone`. None if the wish has no such form."""
        case, values = _case(domain, field, wish)
        keys = [f"wish.{_family(field)}.{case}.{form}"]
        if field.kind is Kind.FLAG and case == "one":
            keys += [f"{self.phrasings.about(field)}.{form}"] * 2
        if isinstance(wish, Anything):
            keys = [f"wish.{_family(field)}.any.{form}", f"wish.any.{form}"][
                : 1 if field.kind is Kind.NAME else 2
            ]
        if not self.phrasings.options(*keys):
            return None
        blanks = dict(zip("ab", (self.value(field, value) for value in values), strict=False))
        if isinstance(wish, OpenAt):
            blanks = {"a": _on(wish.date), "b": wish.time or ""}
        elif field.kind is Kind.NUMBER and values:
            blanks |= phrasings.number_blanks(float(values[0])) | {"m": f"{values[-1]:g}"}
        elif case == "same_as_noun":
            blanks["b"] = next(str(v) for v in self.town.values(domain.key, field.key) if v != domain.noun)
        return self.pick(*keys, label=field.label, noun=domain.noun, **blanks)

    def value(self, field: Field, value: Value) -> str:
        if field.kind is Kind.DATE:
            return _on(str(value))
        if not isinstance(value, str):
            is_sterling = field.unit in ("£{}", "{} pounds")
            return (
                self.pick("amount.sterling", n=f"{value:g}")
                if is_sterling
                else field.unit.format(f"{value:g}")
            )
        text = field.spellings.get(value, value).replace("_", " ")
        if field.kind in (Kind.NAME, Kind.PLACE) and text.islower():
            return " ".join(map(str.capitalize, text.split()))
        return f"the {text}" if field.role is Role.AREA and _COMPASS.fullmatch(text) else text

    def detail(self, field: Field, value: str, form: str) -> str:
        """`form` is `within` a sentence or `alone`."""
        key = f"detail.{field.role}"
        if field.kind is not Kind.NUMBER:
            return self.pick(f"{key}.{form}", a=self.value(field, value))
        number, keys = int(value), [f"{key}.{value}.{form}"]
        keys += [f"{key}.{form}"] if number > 1 else []
        keys += [f"{key}.several.{form}"] if number > 2 else []
        return self.pick(*keys, **phrasings.number_blanks(number))


def _on(text: str) -> str:
    day = date.fromisoformat(text)
    return f"on {day:%A} {day.day} {day:%B}"


def _family(field: Field) -> str:
    if field.role in _OWN_PHRASINGS:
        return field.role
    if field.role is Role.STYLE and field.label == "food":
        return "food"
    if field.role is Role.PRICE and field.kind is not Kind.FLAG:
        return "amount" if field.kind is Kind.NUMBER else "band"
    if field.kind is Kind.CHOICE and field.label == "street":
        return "street"
    return "stars" if field.unit == "{} stars" else field.kind


def _case(domain: Domain, field: Field, wish: Constraint) -> tuple[str, tuple[Value, ...]]:
    match wish:
        case OneOf((value,)):
            if field.role is Role.CATEGORY and value == domain.noun:
                return "same_as_noun", (value,)
            is_free = field.role is Role.PRICE and value in (0, "free")
            return "free" if is_free else "no" if value == NO else "one", (value,)
        case OneOf(values):
            return "either", values
        case NoneOf(values):
            return "not" if len(values) == 1 else "neither", values
        case Between(low, high):
            ends = tuple(end for end in (low, high) if end is not None)
            return "between" if len(ends) == 2 else "most" if low is None else "least", ends
        case OpenAt(_, time):
            return "at" if time else "on", ()
    return "any", ()
