"""The train table, where times are bounds and not values to equal."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from training.data.tables.fields import minutes
from training.data.tables.row import Row
from training.data.tables.table import Matches, Positions, Table

_DAY_MINUTES = 24 * 60


class Timetable(Table):
    """Earliest departure first; latest arrival first for someone who gave only an arrival time."""

    def __init__(self, rows: Sequence[Row]) -> None:
        leaves, arrives = _minutes(rows, "leaveat"), _minutes(rows, "arriveby")
        # 23:59 to 01:27 arrives at 25:27, so that it never counts as early.
        arrives[arrives < leaves] += _DAY_MINUTES

        by_departure = np.lexsort((arrives, leaves))
        super().__init__([rows[position] for position in by_departure])
        self._leaves, self._arrives = leaves[by_departure], arrives[by_departure]

        # A second index in the other order: either time is then a bisection, and no query sorts.
        by_arrival = np.lexsort((-leaves, -arrives))
        self._latest_first = Table([rows[position] for position in by_arrival])
        self._negated_arrives = -arrives[by_arrival]

    def find(self, constraints: Mapping[str, str]) -> Matches:
        route = dict(constraints)
        times = {slot: minutes(route.pop(slot)) for slot in ("leaveat", "arriveby") if slot in route}
        if None in times.values():
            return Matches(self)
        leave, arrive = times.get("leaveat"), times.get("arriveby")

        if leave is None and arrive is not None:
            positions = self._latest_first.positions(route)
            return Matches(self._latest_first, _onwards(positions, self._negated_arrives, -arrive))
        positions = self.positions(route)
        if leave is not None:
            positions = _onwards(positions, self._leaves, leave)
        if arrive is not None:
            positions = positions[self._arrives[positions] <= arrive]
        return Matches(self, positions)


def _minutes(rows: Sequence[Row], slot: str) -> Positions:
    parse = cache(minutes)
    return np.array([parse(row.facts[slot]) for row in rows], np.intp)


def _onwards(positions: Positions, ascending: Positions, least: int) -> Positions:
    """Those of the positions at which `ascending` is `least` or more."""
    return positions[positions.searchsorted(ascending.searchsorted(least)) :]
