"""One venue or journey."""

from collections.abc import Mapping
from typing import Any

import msgspec

from service.schema import Field, Value
from service.schema.availability import Limits

Cell = tuple[Value, ...]
"""What a row has in one field."""


class Row(msgspec.Struct, frozen=True, gc=False):
    domain: str
    key: str
    """Unique in the town and the same on every load, so a session can keep it."""
    name: str
    """The value of the domain's name field."""
    record: Mapping[str, Any]
    """The file's own keys and values, less its private columns."""
    facts: Mapping[str, Cell]
    """Field -> its values. A field that is not known is absent."""
    position: tuple[float, float] | None = None
    """Latitude and longitude."""
    is_bookable: bool = True
    """If its domain is."""
    limits: Limits | None = None
    """On its bookings, if its domain has any."""

    def __hash__(self) -> int:
        return hash(self.key)

    def value(self, field: Field | None) -> Value | None:
        """The first of a field's values, if the domain has the field and the row knows it."""
        return self.facts[field.key][0] if field and field.key in self.facts else None
