"""A kind of thing that a town has: restaurants, trains, bicycles for hire."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto

from service.schema.availability import Availability
from service.schema.field import Field, Kind, Role

_ONE_EACH = ("bike", "bicycle", "scooter", "kayak", "paddleboard")


class Shape(StrEnum):
    VENUES = auto()  # rows with names
    TIMETABLE = auto()  # journeys, with fields for origin, destination, date, departure and arrival
    SERVICE = auto()  # no rows, and only a booking: a taxi


@dataclass(frozen=True, slots=True, eq=False)
class Domain:
    key: str
    noun: str
    plural: str
    shape: Shape = Shape.VENUES
    words: tuple[str, ...] = ()  # what else people call it
    # Of its rows, most telling first. A private column is no field. A service's fields are what it assigns to
    # a booking, such as the car.
    fields: Mapping[str, Field] = field(default_factory=dict)
    # What a booking asks for, in order; none if it cannot be booked. Of a time to depart and a time to
    # arrive, one will do. These keys are apart from the fields': a row and a guest may both have a `phone`.
    details: Mapping[str, Field] = field(default_factory=dict)
    booked: str = "booking"  # what one books: "table", "room", "appointment"
    availability: Availability | None = None  # with none, nothing is ever full

    @property
    def own_booked(self) -> tuple[str, ...]:
        """What one books, if that tells anything of the domain: "the table" is a restaurant's."""
        return () if self.booked in ("booking", self.noun) or not self.details else (self.booked,)

    @property
    def name(self) -> Field | None:
        return next((each for each in self.fields.values() if each.kind is Kind.NAME), None)

    @property
    def hours(self) -> Field | None:
        return next((each for each in self.fields.values() if each.kind is Kind.HOURS), None)

    @property
    def dates(self) -> Field | None:
        """Of rows that are events. Each has one date, or the first and the last of a run."""
        return self.field_for(Role.DATE) if self.shape is Shape.VENUES else None

    @property
    def is_one_each(self) -> bool:
        """Whether a party of three books three."""
        return self.booked in _ONE_EACH and self.detail_for(Role.PARTY) is not None

    @property
    def timing(self) -> list[str]:
        """The keys of the fields without which a journey or an event is never offered."""
        if self.shape is Shape.TIMETABLE:
            return self.keys(Role.TIME, Role.DEPARTS, Role.ARRIVES, Role.CAVEAT)
        return self.keys(Role.DATE) + self.keys(Role.TIME) if self.dates else []

    @property
    def required(self) -> list[str]:
        """The keys of the details that a booking asks for."""
        return [each.key for each in self.details.values() if not each.is_optional]

    def keys(self, *roles: Role) -> list[str]:
        """Of the fields that have any of these roles."""
        return [each.key for each in self.fields.values() if each.role in roles]

    def field_for(self, role: Role) -> Field | None:
        return next((each for each in self.fields.values() if each.role is role), None)

    def detail_for(self, role: Role) -> Field | None:
        return next((each for each in self.details.values() if each.role is role), None)


Schema = Mapping[str, Domain]
