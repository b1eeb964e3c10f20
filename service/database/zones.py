"""A town's time zone."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from zoneinfo import ZoneInfo

from service.database.domains import ReadDomain
from service.database.locales import country_of, is_zone
from service.schema.config import TownConfig

_SAMPLED_ROWS = 25


def choose_zone(config: TownConfig, domains: Iterable[ReadDomain]) -> tuple[ZoneInfo, str | None]:
    """With what it was taken from, or None if it is only this computer's."""
    if config.timezone:
        return ZoneInfo(config.timezone), "town.toml"
    for name, source in _evidence(list(domains), config.locale):
        return ZoneInfo(name), source
    from tzlocal import get_localzone

    return get_localzone(), None


def _evidence(domains: list[ReadDomain], locale: str | None) -> Iterator[tuple[str, str]]:
    yield from ((each.timezone, "the timetable") for each in domains if each.timezone)
    rows = [row for each in domains for row in islice(each.index.rows, _SAMPLED_ROWS)]
    cells = (cell for row in rows for column, cell in row.record.items() if column.lower().endswith("zone"))
    for zone in _commonest(cell for cell in cells if isinstance(cell, str) and "/" in cell):
        yield zone, "a column"
    if positions := [row.position for row in rows if row.position]:
        from tzfpy import get_tz

        for zone in _commonest(get_tz(longitude, latitude) or "" for latitude, longitude in positions):
            yield zone, "the coordinates"
    if country := country_of(locale):
        from babel.core import get_global

        if len(zones := get_global("territory_zones").get(country, ())) == 1:
            yield zones[0], "the locale"


def _commonest(names: Iterable[str]) -> list[str]:
    return [name for name, _ in Counter(names).most_common(1) if is_zone(name)]
