"""One venue, train, hospital department or police station."""

from collections.abc import Mapping
from typing import Any

import msgspec


class Row(msgspec.Struct, frozen=True, gc=False):
    domain: str
    key: str
    """Unique in the database and the same on every load, so a session can keep it."""
    record: Mapping[str, Any]
    """The file's own keys and values."""
    facts: Mapping[str, str]
    """Slot -> value, in lower case and with times as HH:MM. A value that is not known is absent."""

    def __hash__(self) -> int:
        return hash(self.key)
