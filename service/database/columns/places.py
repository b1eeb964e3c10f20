"""Where a row is: its address, its locality and its position."""

import re
from itertools import filterfalse

from service.database.columns.column import Columns, headed
from service.database.formats import cells
from service.database.formats.sheet import Sheet, Texts
from service.database.geography import Position, is_on_earth
from service.database.locales import street_address
from service.database.text import any_of, quote
from service.schema import Role
from service.schema.usual import Use

_DEGREES = r"-?\d{1,3}\.\d+"
_PAIR = re.compile(rf"[(\[]?(?P<latitude>{_DEGREES}) ?[,; ] ?(?P<longitude>{_DEGREES})[)\]]?")
_POINT = re.compile(rf"(?i)(?:POINT ?|c)\((?P<longitude>{_DEGREES}),? (?P<latitude>{_DEGREES})\)")
_NUMBER = re.compile(r"(?i)[-+]?\d+([.,]\d+)?(e[-+]?\d+)?")
_STREET = re.compile(rf"(?i)(\d+\w? )?{any_of('street_starts')} .*|.+\b{any_of('street_ends')}\.?")
_NO_LOCALITY = re.compile(rf"(?i).*\d.*|.{{,2}}|the .*|.*\b{any_of('building_ends')}")
_POSTCODE = re.compile(r"^\d{4,5} | (?:[A-Z]{1,2}\d\w? ?\d[A-Z]{2}|(?:[A-Z]{2} )?\d{4,5})$")


def merge_address(columns: Columns, locale: str | None) -> None:
    """From a number and a street, or from numbered lines. With no area, the town in each address serves."""
    numbers, streets = columns.texts_for("number"), columns.texts_for("street")
    addresses = {at: street_address(numbers.get(at, ""), street, locale) for at, street in streets.items()}
    lines = [each.texts for each in columns.used_for("line")]
    for at in {at for texts in lines for at in texts}:
        addresses[at] = ", ".join(texts[at] for texts in lines if at in texts)
    columns.fill("address", addresses)
    has_areas = any(len(each.counts) > 1 and not each.is_merged for each in columns.with_role(Role.AREA))
    for address in () if has_areas or "locality" in columns else columns.with_role(Role.ADDRESS)[:1]:
        columns["locality"] = headed("locality")
        columns["locality"].texts = _localities(address.texts)


def read_positions(sheet: Sheet, columns: Columns) -> dict[int, Position]:
    found = {at: entry.position for at, entry in enumerate(sheet.entries) if entry.position}
    for column in reversed(columns.used_for("position")):
        points = {at: point for at, text in column.texts.items() if (point := _point(text))}
        found, column.is_merged = found | points, bool(points)
    if columns.used_for("latitude") and columns.used_for("longitude"):
        latitudes = _degrees(sheet, columns, "latitude", 90)
        longitudes = _degrees(sheet, columns, "longitude", 180)
        pairs = ((at, (latitudes[at], longitudes[at])) for at in latitudes.keys() & longitudes)
        found |= {at: pair for at, pair in pairs if is_on_earth(*pair)}
    return found


def _localities(addresses: Texts) -> Texts:
    """The "Fenton" of "5 Mill Lane, Fenton", if most addresses have such a part and they differ in it."""
    found = {}
    for at, address in addresses.items():
        parts = cells.parts(address, ",")
        street = max((place for place, part in enumerate(parts) if _STREET.fullmatch(part)), default=0)
        after = (_POSTCODE.sub("", part) for part in parts[street + 1 :])
        if locality := next(filterfalse(_NO_LOCALITY.fullmatch, after), None):
            found[at] = locality
    return found if len(found) > 0.8 * len(addresses) and 1 < len(set(found.values())) < len(found) else {}


def _point(text: str) -> Position | None:
    match = _PAIR.fullmatch(text) or _POINT.fullmatch(text)
    position = match and (float(match["latitude"]), float(match["longitude"]))
    return position if position and is_on_earth(*position) else None


def _degrees(sheet: Sheet, columns: Columns, use: Use, limit: int) -> dict[int, float]:
    column = max(columns.used_for(use), key=lambda each: len(each.words) > 1)
    degrees = {}
    for at, text in column.texts.items():
        if _NUMBER.fullmatch(text) and abs(number := float(text.replace(",", "."))) <= limit:
            degrees[at] = number
        elif len(column.words) == 1:  # `x` and `y` may as well be metres on a national grid.
            return {}
        else:
            problem = f"expected degrees from -{limit} to {limit}, found {quote(text)}"
            raise sheet.fault(at, column.heading, problem)
    return degrees
