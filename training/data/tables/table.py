"""One domain's rows, indexed by every slot."""

from collections.abc import Iterator, Mapping, Sequence
from typing import overload

import numpy as np
from numpy.typing import NDArray

from training.data.tables.row import Row

Positions = NDArray[np.intp]
"""Positions of rows in their table, ascending."""

_NOWHERE: Positions = np.empty(0, np.intp)
_UNKNOWN_CODE = 0


class Column:
    """A slot's values as small integers, and for each value the rows that have it."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.values = tuple(sorted(set(cells) - {""}))
        self.code_of = {value: code for code, value in enumerate(self.values, _UNKNOWN_CODE + 1)}
        self.codes = np.array(
            [self.code_of.get(cell, _UNKNOWN_CODE) for cell in cells], np.min_scalar_type(len(self.values))
        )
        self._grouped = np.argsort(self.codes, kind="stable")
        self._ends = np.bincount(self.codes).cumsum()

    def positions(self, value: str) -> Positions:
        code = self.code_of.get(value)
        return _NOWHERE if code is None else self._grouped[self._ends[code - 1] : self._ends[code]]

    def tally(self, positions: Positions) -> tuple[int, bool]:
        """How many known values those rows have, and whether any of the rows has none."""
        if len(positions) == len(self.codes):
            return len(self.values), bool(self._ends[_UNKNOWN_CODE])
        seen = np.zeros(len(self.values) + 1, bool)
        seen[self.codes[positions]] = True
        some_unknown = bool(seen[_UNKNOWN_CODE])
        return int(np.count_nonzero(seen)) - some_unknown, some_unknown


class Table:
    """Rows in the order in which they are offered."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        slots = {slot for row in rows for slot in row.facts}
        self.columns = {slot: Column([row.facts.get(slot, "") for row in rows]) for slot in slots}
        self._everywhere = np.arange(len(rows))

    def find(self, constraints: Mapping[str, str]) -> "Matches":
        return Matches(self, self.positions(constraints))

    def positions(self, constraints: Mapping[str, str]) -> Positions:
        """Starts from the rarest value's rows, so the cost follows that value and not the table."""
        if not constraints:
            return self._everywhere
        if not constraints.keys() <= self.columns.keys():
            return _NOWHERE
        having = {slot: self.columns[slot].positions(value) for slot, value in constraints.items()}
        rarest, *others = sorted(having, key=lambda slot: len(having[slot]))
        positions = having[rarest]
        for slot in others:
            if not len(positions):
                break
            column = self.columns[slot]
            positions = positions[column.codes[positions] == column.code_of[constraints[slot]]]
        return positions


class Matches(Sequence[Row]):
    """The rows that meet a query, best first. A view of their table: no row is copied."""

    def __init__(self, table: Table, positions: Positions = _NOWHERE) -> None:
        self._table = table
        self._positions = positions
        self._tallies: dict[str, tuple[int, bool]] = {}

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        rows = self._table.rows
        if isinstance(index, slice):
            return [rows[position] for position in self._positions[index]]
        return rows[int(self._positions[index])]

    def __iter__(self) -> Iterator[Row]:
        return map(self._table.rows.__getitem__, self._positions)

    def __contains__(self, row: object) -> bool:
        if not isinstance(row, Row) or not len(self):
            return False
        alike = self._table.positions(row.facts)
        nearest = self._positions.take(self._positions.searchsorted(alike), mode="clip")
        return any(self._table.rows[position] == row for position in nearest)

    def distinct(self, slot: str) -> int:
        """How many different values the rows are known to have."""
        return self._tally(slot)[0]

    def shared(self, slot: str) -> str | None:
        """The value that every row is known to have."""
        known_values, some_unknown = self._tally(slot)
        return self[0].facts[slot] if known_values == 1 and not some_unknown else None

    def _tally(self, slot: str) -> tuple[int, bool]:
        if slot not in self._table.columns:
            return 0, True
        if slot not in self._tallies:
            self._tallies[slot] = self._table.columns[slot].tally(self._positions)
        return self._tallies[slot]
