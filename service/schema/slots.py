"""A slot is a detail or a field. A date, say, is a detail in one domain and a field in another."""

from collections.abc import Mapping

from service.schema.calendar import DATE_KEY, WEEKDAY_KEY
from service.schema.constraints import Between, Constraint, OpenAt, Value, only_value
from service.schema.details import NOTE
from service.schema.domain import Domain
from service.schema.field import Field, Role

TIMES = (Role.TIME, Role.DEPARTS, Role.ARRIVES)
EITHER_TIME = (Role.DEPARTS, Role.ARRIVES)  # a ride needs only one
ENDS = (Role.ORIGIN, Role.DESTINATION)


def slot(domain: Domain, key: str) -> Field | None:
    return domain.details.get(key) or domain.fields.get(key)


def details_of(domain: Domain, values: Mapping[str, str]) -> dict[str, str]:
    """Those that a user gives. A booking may hold more: a journey's times, or what the operator added."""
    return {key: value for key, value in values.items() if key in domain.details or key == NOTE.key}


def overlaid(domain: Domain, details: Mapping[str, str], newer: Mapping[str, str]) -> dict[str, str]:
    """A new date voids a bare weekday, and a new time to leave or to arrive voids both."""
    times = {field.key for field in domain.details.values() if field.role in EITHER_TIME}
    void = (times if times & newer.keys() else set()) | ({WEEKDAY_KEY} if DATE_KEY in newer else set())
    return {key: value for key, value in details.items() if key in newer or key not in void} | dict(newer)


def visit(domain: Domain, details: Mapping[str, str]) -> OpenAt | None:
    """When a venue must be open, if a booking is to have these details. A stay has no such moment."""
    day, time = details.get(DATE_KEY), domain.detail_for(Role.TIME)
    if not day or domain.detail_for(Role.NIGHTS):
        return None
    return OpenAt(day, details.get(time.key) if time else None)


def counterparts(field: Field, domain: Domain) -> list[Field]:
    """The domain's details and fields that mean what another's does, closest first."""
    slots = (*domain.details.values(), *domain.fields.values())
    if field.role is Role.OTHER:
        return [each for each in slots if each.key == field.key and each.kind is field.kind]
    roles = dict.fromkeys((field.role, *TIMES)) if field.role in TIMES else (field.role,)
    return [each for role in roles for each in slots if each.role is role]


def plain_value(field: Field, constraint: Constraint | None) -> Value | None:
    """A journey's earliest departure and latest arrival count as plain."""
    match field.role, constraint:
        case (Role.DEPARTS, Between(value, None)) | (Role.ARRIVES, Between(None, value)):
            return value
    return only_value(constraint)
