"""One field's values across a table, as arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from service.database.matches import NOWHERE, Positions, Tally
from service.database.row import Cell
from service.database.text import fold
from service.schema import NO, YES, AllOf, Between, Field, Kind, NoneOf, OneOf, Value
from service.schema.constraints import ValueConstraint

Codes = NDArray[np.bool_]
"""For each code, whether it is wanted."""

_UNKNOWN = 0
# Up to this many codes, their rows are gathered. Past it, one pass over the column is quicker.
_FEW_CODES = 8


class FieldIndex:
    """Each different cell has a code, so a constraint is tried once for each and not for each row."""

    def __init__(self, field: Field, length: int, known: Sequence[int], cells: Sequence[Cell]) -> None:
        """`cells` are those of the rows at `known`."""
        self.field = field
        code_of: dict[Cell, int] = {(): _UNKNOWN}
        codes = np.array([code_of.setdefault(cell, len(code_of)) for cell in cells], np.intp)
        self.cells = list(code_of)
        self.has_gaps = len(known) < length
        self._codes = np.zeros(length, np.min_scalar_type(len(code_of)))
        self._codes[np.array(known, np.intp)] = codes
        self._grouped = np.array(known, np.int32)[codes.argsort(kind="stable")]
        self._sizes = np.bincount(codes, minlength=len(code_of))
        self._ends = self._sizes.cumsum()

        self._is_plain = all(len(cell) <= 1 for cell in self.cells)
        self._has_ranges = field.has_ranges and not self._is_plain

    @cached_property
    def _index(self) -> dict[Value, int]:
        """Left until it is needed, which for text is seldom."""
        return {value: at for at, value in enumerate(dict.fromkeys(chain.from_iterable(self.cells)))}

    # A cell may hold several values: here is one pair for each, of its code and its place in `_index`.
    @cached_property
    def _pair_values(self) -> Positions:
        return np.array([self._index[value] for value in chain.from_iterable(self.cells)], np.intp)

    @cached_property
    def _pair_codes(self) -> Positions:
        return np.repeat(np.arange(len(self.cells)), list(map(len, self.cells)))

    @cached_property
    def values(self) -> tuple[Value, ...]:
        """Commonest first."""
        values = list(self._index)
        counts = np.bincount(self._pair_values, self._sizes[self._pair_codes], len(values))
        return tuple(values[index] for index in (-counts).argsort(kind="stable").tolist())

    def meeting(self, constraint: ValueConstraint) -> Codes:
        match constraint:
            case OneOf(values) if self._has_ranges:
                return reduce(np.logical_or, (self._between(value, value) for value in values))
            case OneOf(values):
                return self._holding(self._indices(values))
            case AllOf(values):
                return reduce(np.logical_and, (self._holding(self._indices([value])) for value in values))
            case NoneOf(values) if self.field.kind is Kind.FLAG:
                # "Limited" is neither yes nor no.
                plain = self._holding(self._indices((YES, NO)))
                return plain & ~self._holding(self._indices(values))
            case NoneOf(values):
                wanted = ~self._holding(self._indices(values))
                wanted[_UNKNOWN] = False
                return wanted
            case Between(low, high):
                return self._between(low, high)

    def count(self, wanted: Codes) -> int:
        return int(self._sizes[wanted].sum())

    def positions(self, wanted: Codes) -> Positions:
        codes = np.flatnonzero(wanted)
        if len(codes) > _FEW_CODES or (len(codes) > 1 and self.count(wanted) > len(self._codes) // 8):
            return np.flatnonzero(wanted.take(self._codes))
        groups = [self._grouped[self._ends[code - 1] : self._ends[code]] for code in codes]
        positions = np.concatenate([NOWHERE, *groups])
        return np.sort(positions) if len(groups) > 1 else positions

    def has(self, wanted: Codes, positions: NDArray[np.integer]) -> NDArray[np.bool_]:
        return wanted.take(self._codes.take(positions))

    def by_row(self, keys: NDArray[np.float64], positions: Positions) -> NDArray[np.float64]:
        """`keys` has one for each distinct cell."""
        return keys.take(self._codes.take(positions))

    def cell(self, position: int) -> Cell:
        return self.cells[int(self._codes[position])]

    def tally(self, positions: Positions) -> Tally:
        if len(positions) == len(self._codes):
            distinct = len(self.cells) - 1 if self._is_plain else len(self._index)
            return Tally(distinct, len(self.cells) == 2 and not self.has_gaps)
        seen = np.zeros(len(self.cells), bool)
        seen[self._codes.take(positions).astype(np.intp)] = True
        cells = values = int(np.count_nonzero(seen[1:]))
        if not self._is_plain:
            held = self._pair_values.compress(seen.take(self._pair_codes))
            values = int(np.count_nonzero(np.bincount(held)))
        return Tally(values, cells == 1 and not seen[_UNKNOWN])

    def sort_keys(self, is_descending: bool) -> NDArray[np.float64]:
        """For each row, the best of its values. Those with none go last."""
        keys = np.full(len(self.cells), np.inf)
        levels = -self._levels if is_descending else self._levels
        np.fmin.at(keys, self._pair_codes, levels[self._pair_values])
        return keys.take(self._codes)

    def _between(self, low: Value | None, high: Value | None) -> Codes:
        """A range need only overlap the bounds, so each may be met by another of its ends."""
        above = self._levels >= (-np.inf if low is None else self._level(low))
        below = self._levels <= (np.inf if high is None else self._level(high))
        if self._has_ranges:
            return self._holding(np.flatnonzero(above)) & self._holding(np.flatnonzero(below))
        return self._holding(np.flatnonzero(above & below))

    def _holding(self, indices: Positions) -> Codes:
        wanted = np.zeros(len(self.cells), bool)
        if self._is_plain:
            wanted[indices + 1] = True
        else:
            wanted[self._pair_codes[np.isin(self._pair_values, indices, kind="table")]] = True
        return wanted

    def _indices(self, values: Iterable[Value]) -> Positions:
        """A value is found whatever its case, since a session outlives a change of spelling in the file."""
        indices = []
        for value in values:
            if value in self._index:
                indices.append(self._index[value])
            elif self.field.kind is Kind.NUMBER:
                indices.extend(np.flatnonzero(self._levels == self._level(value)))
            else:
                indices.extend(self._folded.get(fold(str(value)), ()))
        return np.array(indices, np.intp)

    @cached_property
    def _folded(self) -> dict[str, tuple[int, ...]]:
        folded: dict[str, tuple[int, ...]] = defaultdict(tuple)
        for value, index in self._index.items():
            folded[fold(str(value))] += (index,)
        return folded

    @cached_property
    def _levels(self) -> NDArray[np.float64]:
        return np.array([self._level(value) for value in self._index], float)

    def _level(self, value: Value) -> float:
        """A number in the order of the field's values, or NaN, which meets no bound."""
        if self.field.ranks:
            return self.field.ranks.index(value) if value in self.field.ranks else np.nan
        try:
            if isinstance(value, str) and self.field.kind in (Kind.TIME, Kind.DATE):
                return float(value.replace(":", "").replace("-", ""))
            return float(value)
        except ValueError:
            return np.nan
