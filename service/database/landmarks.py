"""Places that are no row, and that a search can be near: the town's station, and the middle of an area."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from service.database.geography import Position
from service.database.row import Row

STATION = "@station"
_AREA = "@area/"


class Landmark(NamedTuple):
    key: str  # as `Near` and `Order` hold a row's
    position: Position


def area_key(area: str) -> str:
    return _AREA + area


def area_of(key: str) -> str | None:
    return key.removeprefix(_AREA) if key.startswith(_AREA) else None


def middle(rows: Sequence[Row]) -> Position | None:
    """The median, so that one misplaced venue does not move it."""
    placed = [row.position for row in rows if row.position]
    return (median(each[0] for each in placed), median(each[1] for each in placed)) if placed else None
