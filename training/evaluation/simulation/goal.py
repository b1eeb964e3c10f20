"""What a simulated user wants, and whether a row gives it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from service.database import Row, Town
from service.dialogue.commands import Give, Sort, Unheld
from service.schema import Between, Constraint, Domain, Field, Kind, NoneOf, OneOf, OpenAt, Role, Value
from service.schema.calendar import DAY_MINUTES, WEEKDAYS, clock, minutes, weekday


@dataclass(frozen=True, slots=True)
class Task:
    """One domain's part of a goal."""

    domain: Domain
    wishes: Mapping[str, Constraint] = field(default_factory=dict)
    questions: tuple[str, ...] = ()
    details: Mapping[str, str] = field(default_factory=dict)  # none if nothing is to be booked
    first_try: Mapping[str, Constraint] = field(default_factory=dict)  # wishes that no row meets
    ends: Mapping[str, str] = field(default_factory=dict)  # a ride's detail -> the domain whose venue it is
    sort: Sort | None = None
    unheld: tuple[Unheld, ...] = ()
    wants_another: bool = False  # turns down the first offer
    checks: bool = False  # asks to hear the booking again
    change: Give | None = None
    cancels: bool = False


Goal = tuple[Task, ...]


def fits(town: Town, row: Row, wishes: Mapping[str, Constraint]) -> bool:
    """Written apart from the town's own search, so that each checks the other."""
    fields = town.schema[row.domain].fields
    return all(_meets(town, row, fields[key], wish) for key, wish in wishes.items())


def matching(town: Town, domain: Domain, wishes: Mapping[str, Constraint]) -> list[Row]:
    """A timetable's journeys are too many to go through, so the town finds those of the route and day."""
    route = {key: wish for key, wish in wishes.items() if domain.fields[key].kind in (Kind.PLACE, Kind.DATE)}
    others = {key: wish for key, wish in wishes.items() if key not in route}
    departs = domain.field_for(Role.DEPARTS)
    if departs and any(domain.fields[key].kind is Kind.TIME for key in others):
        route[departs.key] = Between("00:00")  # takes in the night before's last journeys
    rows = town.find(domain.key, route) if route else town.rows(domain.key)
    return [row for row in rows if fits(town, row, others)]


def held(town: Town, row: Row, field: Field) -> tuple[Value, ...]:
    """A row's values. An arrival after midnight counts on past 24:00."""
    values = row.facts.get(field.key, ())
    leaves = field.role is Role.ARRIVES and row.value(town.schema[row.domain].field_for(Role.DEPARTS))
    if values and leaves and str(values[0]) < str(leaves):
        return (clock(minutes(str(values[0])) + DAY_MINUTES),)
    return values


def admits(wish: Constraint, value: Value) -> bool:
    match wish:
        case OneOf(values):
            return value in values or (
                value in WEEKDAYS and any(weekday(str(day)) == value for day in values)
            )
        case NoneOf(values):
            return value not in values
        case Between(low, high):
            return sorted(ends := [end for end in (low, value, high) if end is not None]) == ends
    return True


def _meets(town: Town, row: Row, field: Field, wish: Constraint) -> bool:
    if isinstance(wish, OpenAt):
        return bool(town.is_open(row, wish))
    admitted = [admits(wish, value) for value in held(town, row, field)]
    return bool(admitted) and (all if isinstance(wish, NoneOf) else any)(admitted)
