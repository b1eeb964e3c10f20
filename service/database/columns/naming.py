"""Which column names a sheet's rows."""

import re
from collections.abc import Mapping

from service.database.columns.fields import Heading, read_heading
from service.database.formats import cells
from service.database.formats.sheet import Sheet
from service.errors import ConciergeError
from service.schema import Role
from service.schema.config import DomainConfig
from service.schema.usual import usual_words

_NAME = re.compile(r"(?=.*[^\W\d]{2})[^\s@]+( \S+){0,7}")
_BILLED = ("show", "performance", "artist", "act", "performer", "band", "headliner", "film", "what")
_NEARLY_ALL = 0.8


class NoNamesError(ConciergeError):
    """The file may be no table of venues at all."""


def name_column(
    sheet: Sheet, key: str, config: DomainConfig, noun: str, is_timetable: bool, is_multiwoz: bool
) -> str:
    if config.name:
        return config.name if is_multiwoz and not sheet.alike(config.name) else sheet.column(config.name)
    headings = {column: read_heading(column, noun, is_timetable) for column in sheet.columns}
    usual = sorted(
        (c for c in headings if headings[c].usual.use == "name"), key=lambda c: headings[c].usual.rank
    )
    # Failing those, "Library" or "Branch name" in libraries.csv.
    own = [c for c, each in headings.items() if each.words in (noun, noun.split()[-1], f"name of {noun}")]
    other = [c for c, each in headings.items() if each.words.endswith("name") and not each.usual.pattern]
    called = [c for c, each in headings.items() if each.words in (*config.words, *usual_words(key))]
    unusual = (c for c in (*called, *_leading(headings)) if _holds_names(sheet, c))
    venues = [c for c, each in headings.items() if each.usual.use == "venue"]
    if venues and any(each.words.startswith(("date", "start")) for each in headings.values()):
        own += [c for c, each in headings.items() if each.words in _BILLED]  # An event is not its venue.
    elif venues:
        own = venues
    if found := usual or own or venues or (other if len(other) == 1 else list(unusual)):
        return found[0]
    raise NoNamesError(
        f"{sheet.path}: no column is known to name the rows; it has {sheet.listing}. "
        'Head one "name", or give `name` for its domain in town.toml'
    )


def _leading(headings: Mapping[str, Heading]) -> list[str]:
    """The first column after any ids, if its heading means nothing else and the rows are plainly places."""
    usuals = {column: each.usual for column, each in headings.items() if each.usual.use != "id"}
    is_of_places = any(
        each.role in (Role.ADDRESS, Role.AREA, Role.POSTCODE, Role.PHONE)
        or each.use == "latitude"
        or each.kinds == ("hours",)
        for each in usuals.values()
    )
    return [column for column in list(usuals)[:1] if is_of_places and not usuals[column].pattern]


def _holds_names(sheet: Sheet, column: str) -> bool:
    """Short phrases, nearly all different, that are no codes."""
    texts = {cells.as_text(entry.record.get(column)) for entry in sheet.entries}
    names = [text for text in texts if _NAME.fullmatch(text) and not re.fullmatch(r"\S*\d\S*", text)]
    return len(names) > 1 and len(names) >= _NEARLY_ALL * len(sheet.entries)
