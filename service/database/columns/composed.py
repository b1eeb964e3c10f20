"""What several columns say together: an address, a locality, a position, hours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

from service.database.columns import hours_columns, prices
from service.database.columns.fields import Source, read_heading
from service.database.columns.repeats import unused
from service.database.formats import cells
from service.database.formats.sheet import Sheet, Texts
from service.database.geography import Position, is_on_earth
from service.database.locales import street_address
from service.database.text import quote
from service.schema import Role
from service.schema.usual import Use

Uses = Mapping[Use | None, Sequence[Source]]

_DEGREES = r"-?\d{1,3}\.\d+"
_PAIR = re.compile(rf"[(\[]?(?P<latitude>{_DEGREES}) ?[,; ] ?(?P<longitude>{_DEGREES})[)\]]?")
_POINT = re.compile(rf"(?:POINT ?|c)\((?P<longitude>{_DEGREES}),? (?P<latitude>{_DEGREES})\)", re.IGNORECASE)
_STREET = re.compile(
    r"(\d+\w? )?(via|viale|piazza|rue|calle) .*"
    r"|.+\b(road|rd|street|st|avenue|ave|lane|way|drive|square|place|close|crescent|terrace|boulevard|blvd)\.?",
    re.IGNORECASE,
)
_NO_LOCALITY = re.compile(r".*\d.*|.{,2}|the .*|.*\b(house|floor|hall|building|precinct)", re.IGNORECASE)
_POSTCODE = re.compile(r"^\d{4,5} | (?:[A-Z]{1,2}\d\w? ?\d[A-Z]{2}|(?:[A-Z]{2} )?\d{4,5})$")


def compose(found: dict[str, Source], uses: Uses, locale: str | None) -> None:
    """Fills a column's gaps from others that say the same, or makes the column if there is none."""

    def fill(column: str, texts: Texts, parts: Sequence[Source] = ()) -> None:
        found.update((each.column, unused(each)) for each in parts)
        heading = read_heading(column)
        same = (each for each in found.values() if each.heading.usual.rank == heading.usual.rank)
        source = next(
            (each for each in same if each.config.kind != "unused"), Source(column, column, heading, {})
        )
        if texts:
            found[source.column] = replace(source, texts={**texts, **source.texts})

    def with_role(role: Role) -> list[Source]:
        return [each for each in found.values() if each.heading.usual.role is role]

    prices.join_ranges(found)
    prices.add_currencies(found)
    fill("address", _addresses(uses, locale))
    fill("hours", *hours_columns.weekly_hours(list(found.values())))
    fill(
        "hours",
        *hours_columns.daily_hours([each for each in with_role(Role.OTHER) if each.config.kind != "unused"]),
    )
    found |= {
        each.column: unused(each) for each in uses.get("position", ()) if any(map(point, each.texts.values()))
    }
    has_areas = any(len(set(each.texts.values())) > 1 for each in with_role(Role.AREA))
    for source in () if has_areas or "locality" in found else with_role(Role.ADDRESS)[:1]:
        if texts := localities(source.texts):
            found["locality"] = Source("locality", "locality", read_heading("locality"), texts)


def _addresses(uses: Uses, locale: str | None) -> Texts:
    numbers, streets = first(uses, "number"), first(uses, "street")
    found = {
        index: street_address(numbers.get(index, ""), street, locale) for index, street in streets.items()
    }
    lines = [source.texts for source in uses.get("line", ())]
    for index in {index for texts in lines for index in texts}:
        found[index] = ", ".join(texts[index] for texts in lines if index in texts)
    return found


def localities(addresses: Texts) -> Texts:
    """The "Fenton" of "5 Mill Lane, Fenton", if most addresses have such a part and they differ in it."""
    found = {}
    for index, address in addresses.items():
        parts = cells.parts(address, ",")
        street = max((at for at, part in enumerate(parts) if _STREET.fullmatch(part)), default=0)
        after = (_POSTCODE.sub("", part) for part in parts[street + 1 :])
        if locality := next(filterfalse(_NO_LOCALITY.fullmatch, after), None):
            found[index] = locality
    return found if len(found) > 0.8 * len(addresses) and 1 < len(set(found.values())) < len(found) else {}


def point(text: str) -> Position | None:
    match = _PAIR.fullmatch(text) or _POINT.fullmatch(text)
    position = match and (float(match["latitude"]), float(match["longitude"]))
    return position if position and is_on_earth(*position) else None


def positions(sheet: Sheet, uses: Uses) -> dict[int, Position]:
    found = {index: position for index, text in first(uses, "position").items() if (position := point(text))}
    if "latitude" in uses and "longitude" in uses:
        latitudes, longitudes = _degrees(sheet, uses["latitude"], 90), _degrees(sheet, uses["longitude"], 180)
        pairs = {index: (latitudes[index], longitudes[index]) for index in latitudes.keys() & longitudes}
        found |= {index: pair for index, pair in pairs.items() if is_on_earth(*pair)}
    return found


def first(uses: Uses, use: Use) -> Texts:
    return uses[use][0].texts if use in uses else {}


def _degrees(sheet: Sheet, sources: Sequence[Source], limit: int) -> dict[int, float]:
    source = max(sources, key=lambda each: len(each.heading.words) > 1)
    degrees = {}
    for index, text in source.texts.items():
        if (
            re.fullmatch(r"[-+]?\d+([.,]\d+)?(e[-+]?\d+)?", text, re.IGNORECASE)
            and abs(number := float(text.replace(",", "."))) <= limit
        ):
            degrees[index] = number
        elif len(source.heading.words) == 1:  # `x` and `y` may as well be metres on a national grid.
            return {}
        else:
            raise sheet.fault(
                index, source.column, f"expected degrees from -{limit} to {limit}, found {quote(text)}"
            )
    return degrees
