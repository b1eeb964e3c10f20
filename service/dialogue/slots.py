"""Carries a value between domains. What is a detail in one, such as a date, may be a field in another."""

from collections.abc import Container, Mapping

from msgspec.structs import astuple

from service.dialogue.state import Frame
from service.schema import Between, Constraint, Domain, Field, Role, Value
from service.schema.calendar import DATE_KEY, WEEKDAY_KEY
from service.schema.constraints import exactly, only_value
from service.understanding.commands import Command, Constrain, Give, Shift, Signal

TIMES = (Role.TIME, Role.DEPARTS, Role.ARRIVES)
EITHER_TIME = (Role.DEPARTS, Role.ARRIVES)  # a ride needs only one
ENDS = (Role.ORIGIN, Role.DESTINATION)


def slot(domain: Domain, key: str) -> Field | None:
    return domain.details.get(key) or domain.fields.get(key)


def details_of(domain: Domain, values: Mapping[str, str]) -> dict[str, str]:
    """Those that a user gives. A booking may hold more: a journey's times, or what the operator added."""
    return {key: value for key, value in values.items() if key in domain.details}


def overlaid(domain: Domain, details: Mapping[str, str], newer: Mapping[str, str]) -> dict[str, str]:
    """A new date voids a bare weekday, and a new time to leave or to arrive voids both."""
    times = {field.key for field in domain.details.values() if field.role in EITHER_TIME}
    void = (times if times & newer.keys() else set()) | ({WEEKDAY_KEY} if DATE_KEY in newer else set())
    return {key: value for key, value in details.items() if key in newer or key not in void} | dict(newer)


def counterparts(field: Field, domain: Domain) -> list[Field]:
    """The domain's details and fields that mean what another's does, closest first."""
    slots = (*domain.details.values(), *domain.fields.values())
    if field.role is Role.OTHER:
        return [each for each in slots if each.key == field.key and each.kind is field.kind]
    roles = dict.fromkeys((field.role, *TIMES)) if field.role in TIMES else (field.role,)
    return [each for role in roles for each in slots if each.role is role]


def setting(domain: Domain, field: Field, value: Value) -> Give | Constrain:
    """The command that gives a detail or a field this value."""
    if domain.details.get(field.key) is field:
        return Give(domain.key, field.key, str(value))
    bounds = {Role.DEPARTS: Between(low=value), Role.ARRIVES: Between(high=value)}
    return Constrain(domain.key, field.key, bounds.get(field.role) or exactly(value))


def plain_value(field: Field, constraint: Constraint | None) -> Value | None:
    """The inverse of `setting`: a journey's earliest departure and latest arrival count as plain."""
    match field.role, constraint:
        case (Role.DEPARTS, Between(value, None)) | (Role.ARRIVES, Between(None, value)):
            return value
    return only_value(constraint)


def held(domain: Domain, frame: Frame, field: Field) -> Value | None:
    """What the user has given for a detail or a field."""
    if domain.details.get(field.key) is field:
        return frame.details.get(field.key)
    return plain_value(field, frame.constraints.get(field.key))


def carried(command: Command, source: Domain, target: Domain, likely: Container[str]) -> Command:
    """The same wish in another domain. Where two of its slots would do, it takes a `likely` one."""
    if not isinstance(command, Give | Shift | Constrain):
        return command
    field = slot(source, astuple(command)[1])
    fitting = sorted(counterparts(field, target) if field else (), key=lambda each: each.key not in likely)
    if not field or not fitting:
        return command if isinstance(command, Constrain) else Signal.UNSURE
    if isinstance(command, Shift):
        return Shift(target.key, fitting[0].key, command.amount)
    value = command.value if isinstance(command, Give) else plain_value(field, command.constraint)
    return command if value is None else setting(target, fitting[0], value)
