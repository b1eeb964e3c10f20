"""Stops as places in a town. A train leaves from "Ely", but a driver must be told "Ely station"."""

import re

from service.database import Town
from service.schema import Kind
from service.understanding.marks.mark import Fit, Mark, Term

_STATION = re.compile(r" (?:train |rail |railway |bus )?station\b", re.IGNORECASE)


def is_home_station(town: Town, text: str, mark: Mark) -> bool:
    return isinstance(mark, Term) and mark.fit is Fit.ALIAS and bool(station_named(town, text, mark))


def station_named(town: Town, text: str, term: Term) -> str | None:
    """As an address, if the words name a timetable's stop and call it a station."""
    if not (text[term.start : term.end].lower().endswith("station") or _STATION.match(text, term.end)):
        return None
    for domain, key, stop, _ in term.meanings:
        field = town.schema[domain].fields.get(key or "")
        if field and field.kind is Kind.PLACE and stop and "station" not in str(stop).lower():
            return f"{field.spellings.get(str(stop), stop)} station"
    return None
