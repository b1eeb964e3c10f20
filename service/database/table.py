"""One domain's rows, indexed by every field."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from service.database.field_index import Codes, FieldIndex
from service.database.geography import Position, unit_vectors
from service.database.holidays import NO_HOLIDAYS, Holidays
from service.database.hours import Openings, is_understood
from service.database.landmarks import Landmark
from service.database.matches import NOWHERE, Matches, Positions, Tally
from service.database.row import Cell, Row
from service.schema import Domain, Kind, OneOf, OpenAt, Order, Value
from service.schema.constraints import ValueConstraint

Query = Mapping[str, ValueConstraint | OpenAt]

_CACHED_DATES = 32
# Nearness is the cosine of the angle between two places, negated: from -1 to 1.
_UNPLACED, _ITSELF = 2.0, 3.0


class Index(ABC):
    """What a town asks of one domain."""

    domain: Domain

    @property
    @abstractmethod
    def rows(self) -> Sequence[Row]: ...

    @abstractmethod
    def row(self, key: str) -> Row | None: ...

    @abstractmethod
    def values(self, field: str) -> Sequence[Value]: ...

    @abstractmethod
    def has_gaps(self, field: str) -> bool: ...

    @abstractmethod
    def find(self, query: Query, order: Order | None, near: Row | Landmark | None) -> Matches: ...

    def prepare(self) -> None:  # noqa: B027
        """Does at the start what would otherwise hold up a turn."""

    def covers(self, date: str) -> bool:
        return True


class Table(Index):
    """Rows in the order in which they are offered. Indices wait until they are needed, or for `prepare`."""

    def __init__(self, domain: Domain, rows: Sequence[Row], holidays: Holidays = NO_HOLIDAYS) -> None:
        self.domain = domain
        self._rows = rows
        self._holidays = holidays
        self._positions = {row.key: position for position, row in enumerate(rows)}
        self._everywhere = np.arange(len(rows))
        self._rankings: dict[tuple[str, bool], Positions] = {}
        self._openings = lru_cache(_CACHED_DATES)(self._read_openings)

    @property
    def rows(self) -> Sequence[Row]:
        return self._rows

    @cached_property
    def columns(self) -> Mapping[str, FieldIndex]:
        known: dict[str, tuple[list[int], list[Cell]]] = {key: ([], []) for key in self.domain.fields}
        for position, row in enumerate(self._rows):
            for key, cell in self._cells(row).items():
                if cell and key in known:
                    positions, cells = known[key]
                    positions.append(position)
                    cells.append(cell)
        return {
            key: FieldIndex(field, len(self._rows), *known[key]) for key, field in self.domain.fields.items()
        }

    def prepare(self) -> None:
        for key, column in self.columns.items():
            if column.field.is_searchable:
                self.has_gaps(key)
                column.meeting(OneOf(("",)))
            if column.field.is_ordered:
                self._ranking(key, False)
                self._ranking(key, True)
        self._remoteness("", (0, 0), NOWHERE)

    def row(self, key: str) -> Row | None:
        return self._rows[self._positions[key]] if key in self._positions else None

    def at(self, position: int) -> Row:
        return self._rows[position]

    def position(self, row: Row) -> int | None:
        return self._positions.get(row.key)

    def values(self, field: str) -> Sequence[Value]:
        return self.columns[field].values if field in self.columns else ()

    def has_gaps(self, field: str) -> bool:
        return field not in self.columns or self.columns[field].has_gaps or field in self._unreadable

    def tally(self, field: str, positions: Positions) -> Tally:
        return self.columns[field].tally(positions) if field in self.columns else Tally(0, False)

    def find(self, query: Query, order: Order | None, near: Row | Landmark | None) -> Matches:
        positions = self._meeting(query)
        if order and order.field and order.date and order.field in self.columns:
            keys = self._openings(order.field, order.date).sort_keys(order.is_descending)
            return Matches(self, positions, self.columns[order.field].by_row(keys, positions))
        if order and order.field and order.field in self.columns:
            return Matches(self, positions, self._ranking(order.field, order.is_descending).take(positions))
        if near and near.position:
            return Matches(self, positions, self._remoteness(near.key, near.position, positions))
        return Matches(self, positions)

    def _cells(self, row: Row) -> Mapping[str, Cell]:
        return row.facts

    def _meeting(self, query: Query) -> Positions:
        """Starts from the rarest value's rows, so the cost follows that value and not the table."""
        if not query:
            return self._everywhere
        if not query.keys() <= self.columns.keys():
            return NOWHERE
        tests = [(self.columns[field], self._wanted(field, each)) for field, each in query.items()]
        (rarest, wanted), *others = sorted(tests, key=lambda test: test[0].count(test[1]))
        positions = rarest.positions(wanted)
        for column, wanted in others:
            positions = positions.compress(column.has(wanted, positions))
        return positions

    def _wanted(self, field: str, constraint: ValueConstraint | OpenAt) -> Codes:
        if isinstance(constraint, OpenAt):
            return self._openings(field, constraint.date).open_at(constraint.time, constraint.until)
        return self.columns[field].meeting(constraint)

    def _read_openings(self, field: str, date: str) -> Openings:
        texts = [str(cell[0]) if cell else "" for cell in self.columns[field].cells]
        return Openings(texts, date, self._holidays)

    @cached_property
    def _unreadable(self) -> set[str]:
        """The fields of opening hours in which some row's can be stated but not searched."""
        hours = [key for key, field in self.domain.fields.items() if field.kind is Kind.HOURS]
        return {key for key in hours if not all(is_understood(str(text)) for text in self.values(key))}

    def _ranking(self, field: str, is_descending: bool) -> Positions:
        """Each row's place when all are sorted."""
        if (field, is_descending) not in self._rankings:
            ranking = np.empty_like(self._everywhere)
            ranking[self._sorted(field, is_descending)] = self._everywhere
            self._rankings[field, is_descending] = ranking
        return self._rankings[field, is_descending]

    def _sorted(self, field: str, is_descending: bool) -> Positions:
        return self.columns[field].sort_keys(is_descending).argsort(kind="stable")

    @cached_property
    def _vectors(self) -> NDArray[np.float64]:
        """(rows, 4): a unit vector and then 0, or for a row with no position, zeros and then 1."""
        vectors = unit_vectors([row.position or (np.nan, np.nan) for row in self._rows])
        return np.asfortranarray(np.column_stack([np.nan_to_num(vectors), np.isnan(vectors[:, 0])]))

    def _remoteness(self, key: str, position: Position, positions: Positions) -> NDArray[np.float64]:
        """Nobody who asks what is near a venue means the venue itself, so it goes last."""
        weights = np.append(-unit_vectors([position]), _UNPLACED)
        is_few = len(positions) < len(self._rows) // 16
        keys: NDArray[np.float64] = (self._vectors[positions] if is_few else self._vectors) @ weights
        if len(keys) > len(positions):
            keys = keys.take(positions)
        if key in self._positions:
            keys[positions == self._positions[key]] = _ITSELF
        return keys
