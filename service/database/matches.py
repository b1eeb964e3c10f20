"""The rows that meet a query."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, overload

import numpy as np
from numpy.typing import NDArray

from service.database.row import Row

Positions = NDArray[np.intp]

NOWHERE: Positions = np.empty(0, np.intp)

# Few conversations read further down a list than this, so only these are sorted at first.
_FIRST_FEW = 16


class Tally(NamedTuple):
    distinct: int
    is_shared: bool


class Positioned(Protocol):
    """Rows that are known by position."""

    def at(self, position: int) -> Row: ...
    def position(self, row: Row) -> int | None: ...
    def tally(self, field: str, positions: Positions) -> Tally: ...


class Matches(Sequence[Row]):
    """Best first. A view of its source: no row is touched until it is read."""

    def __init__(self, source: Positioned, positions: Positions, keys: NDArray[Any] | None = None) -> None:
        """`positions` ascend. `keys` has one for each, and the least comes first."""
        self._source = source
        self._positions = positions
        self._keys = keys
        self._sorted = positions if keys is None else NOWHERE
        self._tallies: dict[str, Tally] = {}

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return [self._at(each) for each in range(len(self))[index]]
        return self._at(range(len(self))[index])

    def __iter__(self) -> Iterator[Row]:
        return map(self._at, range(len(self)))

    def __contains__(self, row: object) -> bool:
        position = self._source.position(row) if isinstance(row, Row) and len(self) else None
        if position is None:
            return False
        return bool(self._positions.take(self._positions.searchsorted(position), mode="clip") == position)

    def among(self, others: Iterable["Matches"]) -> "Matches":
        """Those that are in any of the others, which are of the same table."""
        theirs = np.concatenate([NOWHERE, *(each._positions for each in others)])
        return self._only(np.isin(self._positions, theirs))

    def without(self, rows: Iterable[Row]) -> "Matches":
        unwanted = [at for row in rows if (at := self._source.position(row)) is not None]
        return self._only(~np.isin(self._positions, unwanted))

    def _only(self, kept: NDArray[np.bool_]) -> "Matches":
        return Matches(self._source, self._positions[kept], None if self._keys is None else self._keys[kept])

    def preferring(self, rows: Sequence[Row]) -> "Matches":
        """The same rows, with these first and in this order."""
        keys = np.zeros(len(self)) if self._keys is None else self._keys.astype(np.float64)
        places = self._positions.searchsorted([self._source.position(row) or 0 for row in rows])
        keys[places] = keys.min(initial=0) - len(rows) + np.arange(len(rows))
        return Matches(self._source, self._positions, keys)

    def in_order(self, rows: Sequence[Row]) -> list[Row]:
        """Some of these rows, as they come here."""
        places = self._positions.searchsorted([self._source.position(row) or 0 for row in rows])
        return [rows[each] for each in (places if self._keys is None else self._keys[places]).argsort()]

    def distinct(self, field: str) -> int:
        """How many different values the rows are known to have."""
        return self._tally(field).distinct

    def shared(self, field: str) -> bool:
        """Whether there are rows, and all are known to have the same values."""
        return self._tally(field).is_shared

    def _tally(self, field: str) -> Tally:
        if field not in self._tallies:
            self._tallies[field] = self._source.tally(field, self._positions) if self else Tally(0, False)
        return self._tallies[field]

    def _at(self, index: int) -> Row:
        ordered = self._sorted
        if index >= len(ordered) and self._keys is not None:
            count = _FIRST_FEW if index < _FIRST_FEW else len(self)
            ordered = self._sorted = self._positions[_least(self._keys, count)]
        return self._source.at(int(ordered[index]))


def _least(keys: NDArray[Any], count: int) -> Positions:
    """Where the `count` least keys are, with any that tie with them, in order."""
    if count >= len(keys):
        return keys.argsort(kind="stable")
    # A sample's bound lets few keys through, and costs far less than to partition them all.
    sample = keys[:: max(1, len(keys) // (64 * count))]
    chosen = np.flatnonzero(keys <= np.partition(sample, count)[count])
    return chosen[keys[chosen].argsort(kind="stable")]
