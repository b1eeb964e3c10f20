"""What several columns say together: an address, a week's hours, a position."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import filterfalse

from service.database import cells
from service.database.fields import Source, Texts
from service.database.geography import Position, is_on_earth
from service.database.locales import street_address
from service.database.plain_hours import day_ranges, time_range
from service.database.sheet import Sheet
from service.database.text import quote
from service.schema.calendar import WEEKDAYS
from service.schema.usual import Use

Uses = Mapping[Use | None, Sequence[Source]]

_DEGREES = r"-?\d{1,3}\.\d+"
_PAIR = re.compile(rf"[(\[]?(?P<latitude>{_DEGREES}) ?[,; ] ?(?P<longitude>{_DEGREES})[)\]]?")
_POINT = re.compile(rf"(?:POINT ?|c)\((?P<longitude>{_DEGREES}),? (?P<latitude>{_DEGREES})\)", re.IGNORECASE)
_WORKING_DAYS = 5
_OPENS = re.compile(r"(time )?open(s|ing)?( (at|from|times?|hours?))?|(hours |time )?from|start time")
_CLOSES = re.compile(
    r"(time )?clos(es?|ing)( (at|times?|hours?))?|(open |hours |time )?(to|until|till)|end time"
)
_DAYS = re.compile(r"(open(ing)? |trading )?days?( open| of (the )?week)?|open on")
_CLOCK = re.compile(
    r"\d\d?([:.]\d\d){0,2} ?[ap]\.?m\.?|\d\d?([:.]\d\d){1,2}|noon|midday|midnight", re.IGNORECASE
)
_SUN = ("dawn", "dusk", "sunrise", "sunset")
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


def weekly_hours(uses: Uses) -> Texts:
    """From a column for each day. A blank is not known to mean closed, so it leaves the week unsearchable."""
    days = {
        day: source.texts
        for day in WEEKDAYS
        for source in uses.get("weekday", ())
        if day in map(cells.day_of_week, source.heading.words.split())
    }
    has_times = any(re.search(r"\d.+\d", text) for texts in days.values() for text in texts.values())
    if len(days) < _WORKING_DAYS or not has_times:
        return {}
    return {
        index: "; ".join(f"{day.title()} {texts.get(index, 'not known')}" for day, texts in days.items())
        for index in {index for texts in days.values() for index in texts}
    }


def daily_hours(sources: Sequence[Source]) -> tuple[Texts, list[Source]]:
    """From a column of opening times, one of closing times and any of days. Also gives those columns."""

    def find(heading: re.Pattern[str], fits: Callable[[str], object]) -> Source | None:
        named = (each for each in sources if heading.fullmatch(each.heading.words))
        return next(
            (s for s in named if sum(bool(fits(t)) for t in s.texts.values()) >= len(s.texts) / 2), None
        )

    opens, closes = find(_OPENS, _CLOCK.fullmatch), find(_CLOSES, _CLOCK.fullmatch)
    if not opens or not closes:
        return {}, []
    if opens.heading.words == "from" and all(re.fullmatch(r"[\d.]+", text) for text in opens.texts.values()):
        return {}, []  # From 4.50 to 9.30 may be prices.
    parts = [opens, closes, *filter(None, [find(_DAYS, day_ranges)])]
    rows = {index for each in parts for index in each.texts}
    return {index: _hours(*(each.texts.get(index, "") for each in parts)) for index in rows}, parts


@lru_cache(4096)
def _hours(opens: str, closes: str, days: str = "") -> str:
    if times := time_range(opens, closes):
        return f"{day_ranges(days) or days} {times}" if days else times.replace("-", " to ")
    ends = (("from", opens), ("until", closes))
    said = (
        f"{word} {text}" if _CLOCK.fullmatch(text) or text.lower() in _SUN else text for word, text in ends
    )
    return " ".join(dict.fromkeys(filter(None, (days, *said))))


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
