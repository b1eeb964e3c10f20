"""What several columns say together: an address, a locality, a position."""

import re
from collections.abc import Mapping, Sequence
from itertools import filterfalse

from service.database import cells
from service.database.fields import Source
from service.database.geography import Position, is_on_earth
from service.database.locales import street_address
from service.database.sheet import Sheet, Texts
from service.database.text import quote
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


def addresses(uses: Uses, locale: str | None) -> Texts:
    numbers, streets = _first(uses, "number"), _first(uses, "street")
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
    found = {index: position for index, text in _first(uses, "position").items() if (position := point(text))}
    if "latitude" in uses and "longitude" in uses:
        latitudes, longitudes = _degrees(sheet, uses["latitude"], 90), _degrees(sheet, uses["longitude"], 180)
        pairs = {index: (latitudes[index], longitudes[index]) for index in latitudes.keys() & longitudes}
        found |= {index: pair for index, pair in pairs.items() if is_on_earth(*pair)}
    return found


def _first(uses: Uses, use: Use) -> Texts:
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
