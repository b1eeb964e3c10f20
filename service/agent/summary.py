"""The state as clients see it."""

import re
from collections.abc import Mapping
from typing import Any

from service.dialogue.state import Frame, State
from service.schema import (
    AllOf,
    Anything,
    Between,
    Constraint,
    Domain,
    NoneOf,
    OneOf,
    OpenAt,
    Role,
    Schema,
    Value,
)
from service.schema.calendar import DATE_KEY, WEEKDAY_KEY, WEEKDAYS, weekday
from service.schema.constraints import only_value
from service.schema.slots import plain_value

DONTCARE = "dontcare"

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def plain_state(state: State, schema: Schema) -> dict[str, dict[str, str]]:
    """Domain, key, value: each constraint that is one plain value, and the details for a booking."""
    slots = {key: _plain(frame, schema.get(key)) for key, frame in state.frames.items()}
    return {domain: values for domain, values in slots.items() if values}


def listed_constraints(state: State, schema: Schema) -> dict[str, list[dict[str, Any]]]:
    listed = {
        domain: _entries(frame.constraints, schema[domain])
        + ([{"either": [_entries(each, schema[domain]) for each in frame.either]}] if frame.either else [])
        for domain, frame in state.frames.items()
        if domain in schema
    }
    return {domain: constraints for domain, constraints in listed.items() if constraints}


def with_weekday(details: Mapping[str, str]) -> dict[str, str]:
    """A date has its weekday beside it. A session of format 1 has the weekday alone until its next turn."""
    day = details.get(DATE_KEY)
    others = {key: value for key, value in details.items() if key != DATE_KEY}
    if day is None or day == DONTCARE:
        return dict(details)
    return others | {WEEKDAY_KEY: weekday(day)} | ({} if day in WEEKDAYS else {DATE_KEY: day})


def _plain(frame: Frame, domain: Domain | None) -> dict[str, str]:
    """What the user asked for is still shown once the town has lost its domain."""
    values = {}
    for key, constraint in frame.constraints.items():
        field = domain.fields.get(key) if domain else None
        if domain and not field:
            continue
        if isinstance(constraint, Anything):
            values[key] = DONTCARE
        elif (value := plain_value(field, constraint) if field else only_value(constraint)) is not None:
            is_date = field.role is Role.DATE if field else _DATE.fullmatch(str(value))
            values[DATE_KEY if is_date else key] = str(_whole(value))
    return with_weekday(values | frame.details)


def _entries(constraints: Mapping[str, Constraint], domain: Domain) -> list[dict[str, Any]]:
    bounded = ((key, _bounds(each)) for key, each in constraints.items() if key in domain.fields)
    return [{"field": key} | bounds for key, bounds in bounded if bounds]


def _bounds(constraint: Constraint) -> dict[str, Any]:
    match constraint:
        case OneOf(values):
            return {"one_of": [_whole(value) for value in values]}
        case AllOf(values):
            return {"all_of": [_whole(value) for value in values]}
        case NoneOf(values):
            return {"none_of": [_whole(value) for value in values]}
        case Between(low, high):
            return {end: _whole(value) for end, value in (("min", low), ("max", high)) if value is not None}
        case OpenAt(day, time):
            return {"one_of": [f"{day}T{time}" if time else day]}
        case Anything():
            return {}


def _whole(value: Value) -> Value:
    return int(value) if isinstance(value, float) and value.is_integer() else value
