"""Which column names a sheet's rows."""

import re
from collections.abc import Sequence

from service.database.columns.column import Column
from service.database.formats import cells
from service.database.formats.sheet import Sheet
from service.errors import ConciergeError
from service.schema import Role
from service.schema.usual import heads_part

_NAME = re.compile(r"(?!\S*\d\S*$)(?=.*[^\W\d]{2})[^\s@]+( \S+){0,7}")  # a short phrase that is no code
_WHEREABOUTS = (Role.ADDRESS, Role.AREA, Role.POSTCODE, Role.PHONE)
_NEARLY_ALL = 0.8


class NoNamesError(ConciergeError):
    """The file may be no table of venues at all."""


def name_heading(sheet: Sheet, columns: Sequence[Column], noun: str, words: Sequence[str]) -> str:
    """`words` are what else people call the domain."""
    usual = sorted((each for each in columns if each.usual.use == "name"), key=lambda each: each.usual.rank)
    # Failing those, "Library" or "Branch name" in libraries.csv.
    own = [each for each in columns if each.words in (noun, noun.split()[-1], f"name of {noun}")]
    named = [each for each in columns if each.words.endswith("name")]
    other = [each for each in named if not each.usual.pattern] or [e for e in named if e.usual.is_guarded]
    venues = [each for each in columns if each.usual.use == "venue"]
    if venues and any(each.words.startswith(("date", "start")) for each in columns):
        own += [each for each in columns if heads_part(each.words, "billing")]  # An event is not its venue.
    elif venues:
        own = venues
    likely = (*(each for each in columns if each.words in words), *_leading(columns))
    unusual = (each for each in likely if _holds_names(sheet, each.heading))
    if found := usual or own or venues or (other if len(other) == 1 else list(unusual)):
        return found[0].heading
    raise NoNamesError(
        f"{sheet.path}: no column is known to name the rows; it has {sheet.listing}. "
        'Head one "name", or give `name` for its domain in town.toml'
    )


def _leading(columns: Sequence[Column]) -> list[Column]:
    """The first column after any ids, if its heading means nothing else and the rows are plainly places."""
    usuals = [each.usual for each in columns]
    is_of_places = any(u.role in _WHEREABOUTS or u.use == "latitude" or u.kinds == ("hours",) for u in usuals)
    first = [each for each in columns if not each.is_unused][:1]
    return [each for each in first if is_of_places and not each.usual.pattern]


def _holds_names(sheet: Sheet, heading: str) -> bool:
    texts = {cells.as_text(entry.record.get(heading)) for entry in sheet.entries}
    return sum(bool(_NAME.fullmatch(text)) for text in texts) >= max(2, _NEARLY_ALL * len(sheet.entries))
