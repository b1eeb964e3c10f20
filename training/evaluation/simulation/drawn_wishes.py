"""Wishes that some row of a table meets, of every kind that the simulated user has."""

from datetime import date, timedelta
from random import Random

from service.database import Row, Town
from service.schema import YES, Between, Constraint, Domain, Field, Kind, NoneOf, OneOf, OpenAt, Role, Value
from service.schema.calendar import clock
from service.schema.constraints import exactly
from training.evaluation.simulation.goal import matching

MAX_DAYS_AHEAD = 21

_ROUTES_TRIED = 200
_COMMON_VALUES = 8  # people rule out what they have heard of


def some_day(today: date, rng: Random) -> str:
    return str(today + timedelta(rng.randint(1, rng.choice((2, 6, MAX_DAYS_AHEAD)))))


def some_name(town: Town, domain: Domain, rng: Random) -> Row:
    """A row that has no namesake in the town, if there is one."""
    names = [
        row.name.casefold() for key in town.schema if town.schema[key].name for row in _venues(town, key)
    ]
    rows = rng.sample(list(town.rows(domain.key)), min(len(town.rows(domain.key)), _COMMON_VALUES))
    return min(rows, key=lambda row: names.count(row.name.casefold()))


def venue_wishes(town: Town, domain: Domain, today: date | None, rng: Random) -> dict[str, Constraint]:
    """With `today`, a wish may be for when the venue is open."""
    row = rng.choice(town.rows(domain.key))
    for _ in range(_COMMON_VALUES):
        drawn = {
            field.key: wish
            for field in domain.fields.values()
            if field.key in row.facts and (wish := _wish(town, row, field, today, rng))
        }
        if drawn and domain.name and rng.random() > 0.15:
            keys = rng.sample(list(drawn), min(len(drawn), rng.randint(1, 3)))
            roles = {
                domain.fields[key].role if domain.fields[key].role is Role.PRICE else key: key for key in keys
            }
            return {key: drawn[key] for key in roles.values()}
        if drawn:
            break
        row = rng.choice(town.rows(domain.key))
    assert domain.name
    return {domain.name.key: exactly(some_name(town, domain, rng).name)}


def journey_wishes(town: Town, domain: Domain, today: date, rng: Random) -> dict[str, Constraint]:
    keys = {field.role: field.key for field in domain.fields.values()}
    origins, destinations = (town.values(domain.key, keys[end]) for end in (Role.ORIGIN, Role.DESTINATION))
    for _ in range(_ROUTES_TRIED):
        route: dict[str, Constraint] = {
            keys[Role.ORIGIN]: exactly(rng.choice(origins)),
            keys[Role.DESTINATION]: exactly(rng.choice(destinations)),
            keys[Role.DATE]: exactly(some_day(today, rng)),
        }
        role = rng.choice((Role.DEPARTS, Role.DEPARTS, Role.ARRIVES))
        at = rng.randrange(8 * 60, 20 * 60, rng.choice((60, 30, 15)))
        bounds = [Between(clock(at)), Between(clock(at), clock(at + 120))]
        wishes = route | {
            keys[role]: rng.choice(bounds) if role is Role.DEPARTS else Between(None, clock(at))
        }
        if matching(town, domain, wishes):
            return wishes
    raise LookupError(f"found no {domain.noun} in the {MAX_DAYS_AHEAD} days from {today}")


def unmet(town: Town, domain: Domain, wishes: dict[str, Constraint], rng: Random) -> dict[str, Constraint]:
    """The same wishes with one choice altered so that no row meets them, or none if that does not work."""
    for key, wish in wishes.items():
        if domain.fields[key].kind is Kind.CHOICE and isinstance(wish, OneOf):
            altered = wishes | {key: exactly(rng.choice(_sayable(town, domain, domain.fields[key])))}
            if not matching(town, domain, altered):
                return altered
    return {}


def _venues(town: Town, key: str) -> list[Row]:
    return [] if town.schema[key].field_for(Role.ORIGIN) else list(town.rows(key))


def _sayable(town: Town, domain: Domain, field: Field) -> list[Value]:
    """Not "hotel" as a type of hotel, which nobody could tell from the domain."""
    return [value for value in town.values(domain.key, field.key) if value != domain.noun]


def _wish(town: Town, row: Row, field: Field, today: date | None, rng: Random) -> Constraint | None:
    own, values = row.facts[field.key], _sayable(town, town.schema[row.domain], field)
    if field.kind is Kind.FLAG:
        return exactly(YES) if own == (YES,) else None
    if field.kind is Kind.HOURS and today and rng.random() < 0.4:
        when = OpenAt(str(today + timedelta(rng.randint(1, 6))), rng.choice((None, "15:00")))
        return when if town.is_open(row, when) else None
    if field.kind is Kind.NUMBER and len(values) > 1:
        return _amounts(field, float(own[0]), sorted(map(float, values)), rng)
    if field.kind is not Kind.CHOICE or len(values) < 2 or not (wanted := [v for v in own if v in values]):
        return None
    others = [value for value in values if value not in own][:_COMMON_VALUES]
    wishes: list[Constraint] = [exactly(rng.choice(wanted))] * 4
    if others:
        wishes += [
            NoneOf((rng.choice(others),)),
            OneOf(tuple(rng.sample([wanted[0], rng.choice(others)], 2))),
        ] * 2
    if len(others) > 2:
        wishes.append(NoneOf(tuple(rng.sample(others, 2))))
    return rng.choice(wishes)


def _amounts(field: Field, own: float, values: list[float], rng: Random) -> Constraint | None:
    if field.role is not Role.PRICE:
        lower = [value for value in values[1:] if value <= own and value.is_integer()]
        higher = [value for value in values if value > own and value.is_integer()]
        wishes: list[Constraint] = [Between(rng.choice(lower))] * 2 if lower else []
        wishes += [Between(lower[-1], higher[0])] if lower and higher else []
        return rng.choice([*wishes, exactly(own)])
    if own == 0:
        return exactly(own)
    # A bound that no row has, so that "under" and "up to" come to the same.
    step = 10 if own > 40 else 1
    marks = [float(mark) for mark in range(step, int(own) * 2 + 3 * step, step) if mark not in values]
    lows, highs = [mark for mark in marks if mark < own][-3:], [mark for mark in marks if mark > own][:3]
    low = rng.choice(lows) if lows and rng.random() < 0.3 else None
    return Between(low, rng.choice(highs)) if highs else None
