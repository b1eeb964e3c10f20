"""What follows from a town's locale."""

import re
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from service.database.text import WORDS


def tidy_locale(name: str) -> str | None:
    """`en-us` is `en_US`. None for what is no language with a country."""
    from babel.core import get_global

    match = re.fullmatch(r"([a-z]{2,3})[-_]([a-z]{2})(?:\..*)?", name.lower())
    is_country = match and match[2].upper() in get_global("territory_currencies")
    return f"{match[1]}_{match[2].upper()}" if match and is_country else None


def country_of(locale: str | None) -> str | None:
    return locale[-2:] if locale else None


def is_zone(name: str) -> bool:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return False
    return True


def country_of_zone(zone: str) -> str | None:
    from babel.core import get_global

    country: str | None = get_global("zone_territories").get(get_global("zone_aliases").get(zone, zone))
    return country


def only_zone(locale: str | None) -> str | None:
    from babel.core import get_global

    zones: list[str] = get_global("territory_zones").get(locale[-2:], []) if locale else []
    return zones[0] if len(zones) == 1 else None


def emergency_number(country: str | None) -> str | None:
    return next((number for number, where in WORDS["emergency"].items() if country in where.split()), None)


def local_currency_unit(locale: str) -> str | None:
    from babel.numbers import get_territory_currencies

    return next(map(unit_of_currency, get_territory_currencies(locale[-2:])), None)


def unit_of_currency(code: str) -> str:
    from babel.numbers import get_currency_symbol

    sign = get_currency_symbol(re.sub(r"\W", "", code), "en")
    return f"{{}} {sign}" if sign.isalpha() else f"{sign}{{}}"


def street_address(number: str, street: str, locale: str | None) -> str:
    is_number_first = locale is None or country_of(locale) in WORDS["number_first"]
    return (f"{number} {street}" if is_number_first else f"{street} {number}").strip()
