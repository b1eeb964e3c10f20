"""Public holidays, by the `holidays` package."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from service.database.locales import country_of, country_of_zone
from service.schema.config import TownConfig


@dataclass(frozen=True, slots=True)
class Holidays:
    country: str | None = None
    region: str | None = None

    def has(self, day: date) -> bool | None:
        """None if no region is given, and the country's regions differ on that day."""
        verdicts = {day in each for each in _calendars(self.country, self.region, day.year)}
        return verdicts.pop() if len(verdicts) == 1 else None


NO_HOLIDAYS = Holidays()


def holidays_of(town: TownConfig) -> Holidays:
    country = country_of(town.locale) or (country_of_zone(town.timezone) if town.timezone else None)
    return Holidays(country, town.region)


def regions_of(country: str | None) -> list[str]:
    from holidays import country_holidays

    try:
        return list(country_holidays(country).subdivisions) if country else []
    except NotImplementedError:
        return []


@lru_cache(16)
def _calendars(country: str | None, region: str | None, year: int) -> set[frozenset[date]]:
    from holidays import country_holidays

    regions = [region] if region else regions_of(country)
    try:
        return {frozenset(country_holidays(country or "", each, year)) for each in regions or [""]}
    except NotImplementedError:
        return {frozenset()}
