"""The only place that knows a domain or a field. All else knows kinds and roles."""

from service.schema.constraints import (
    AllOf,
    Anything,
    Between,
    Constraint,
    NoneOf,
    OneOf,
    OpenAt,
    Order,
    Value,
)
from service.schema.domain import Domain, Schema, Shape
from service.schema.field import NO, YES, Field, Kind, Role

__all__ = [
    "NO",
    "YES",
    "AllOf",
    "Anything",
    "Between",
    "Constraint",
    "Domain",
    "Field",
    "Kind",
    "NoneOf",
    "OneOf",
    "OpenAt",
    "Order",
    "Role",
    "Schema",
    "Shape",
    "Value",
]
