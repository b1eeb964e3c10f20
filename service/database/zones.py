"""A town's time zone."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from zoneinfo import ZoneInfo

from service.database.domains import ReadDomain
from service.database.locales import is_zone, only_zone
from service.schema.config import TownConfig

_SAMPLED_ROWS = 25


def choose_zone(config: TownConfig, domains: Collection[ReadDomain]) -> tuple[ZoneInfo, str | None]:
    """With what it was taken from, or None if it is only this computer's."""
    for source, names in _evidence(config, domains):
        for name, _ in Counter(filter(None, names)).most_common(1):
            if is_zone(name):
                return ZoneInfo(name), source
    from tzlocal import get_localzone

    return get_localzone(), None


def _evidence(
    config: TownConfig, domains: Collection[ReadDomain]
) -> Iterator[tuple[str, Iterable[str | None]]]:
    yield "town.toml", [config.timezone]
    yield "the timetable", [each.timezone for each in domains]
    rows = [row for each in domains for row in islice(each.index.rows, _SAMPLED_ROWS)]
    cells = (cell for row in rows for column, cell in row.record.items() if column.lower().endswith("zone"))
    yield "a column", [cell for cell in cells if isinstance(cell, str) and "/" in cell]
    if positions := [row.position for row in rows if row.position]:
        from tzfpy import get_tz

        yield "the coordinates", [get_tz(longitude, latitude) for latitude, longitude in positions]
    yield "the locale", [only_zone(config.locale)]
