"""All the tables of one town."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from training.data.ontology import BOOKING_SLOTS, DOMAINS, DONTCARE
from training.data.tables.fields import normalise
from training.data.tables.fleet import Fleet
from training.data.tables.row import Row
from training.data.tables.table import Matches, Table
from training.data.tables.timetable import Timetable

# A conversation repeats its query turn after turn, and the unconstrained ones are everyone's.
_CACHED_QUERIES = 256

_NO_TABLE = Table([])


class Database:
    """Read-only once built, so threads may share it."""

    def __init__(
        self, name: str, rows: Mapping[str, Sequence[Row]], fleet: Fleet | None, *, is_sample: bool = False
    ) -> None:
        self.name = name
        self.is_sample = is_sample
        self.fleet = fleet
        self._tables = {domain: _index(domain, table) for domain, table in rows.items() if table}
        self.domains = tuple(d for d in DOMAINS if d in self._tables or (d == "taxi" and fleet))
        self._rows = {row.key: row for table in rows.values() for row in table}
        self._cached_find = lru_cache(_CACHED_QUERIES)(self._find)

    def row(self, key: str) -> Row | None:
        return self._rows.get(key)

    def values(self, domain: str, slot: str) -> tuple[str, ...]:
        """Every known value of the slot, sorted."""
        column = self._tables.get(domain, _NO_TABLE).columns.get(slot)
        return column.values if column else ()

    def find(self, domain: str, constraints: Mapping[str, str]) -> Matches:
        """The rows known to meet every constraint. `dontcare` and booking details constrain nothing."""
        details = BOOKING_SLOTS.get(domain, ())
        query = frozenset(
            item for item in constraints.items() if item[1] != DONTCARE and item[0] not in details
        )
        return self._cached_find(domain, query)

    def _find(self, domain: str, query: frozenset[tuple[str, str]]) -> Matches:
        return self._tables.get(domain, _NO_TABLE).find({slot: normalise(value) for slot, value in query})


def _index(domain: str, rows: Sequence[Row]) -> Table:
    if domain == "train":
        return Timetable(rows)
    if domain == "hotel":
        # "A hotel" may mean any lodging or that very type, and a real hotel suits both.
        return Table(sorted(rows, key=lambda row: row.facts.get("type") != "hotel"))
    return Table(rows)
