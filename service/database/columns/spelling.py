"""How replies write the values of a file that has no capitals, or that has a map's tags for words."""

import re

from service.database.formats.cells import without_markup
from service.database.plain_hours import to_english, with_days_joined
from service.database.text import WORDS, any_of
from service.schema import Kind, Role
from service.schema.calendar import WEEKDAYS

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_INITIALS = re.compile(r"(?!mrs$)[^\Waeiouy\d]{3,}|adc")
_NATIONALITY = re.compile(rf"\b(?!{any_of('no_nationality')})\w{{2,}}(?:an|ese|sh|ch|ai|ek|iss|ani|ali)\b")
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(WEEKDAYS)})")
_DAYS_AFTER_TIME = re.compile(rf"(?<=:\d\d) from (?={_WEEKDAY.pattern})", re.IGNORECASE)
_CAPITALS = re.compile(r"[A-Z\d]{2,5}s?")


def as_headed(label: str, column: str) -> str:
    """A label with its heading's acronyms and hyphens, and with capitals for days."""
    own: dict[str, str] = {word.lower(): word for word in _WORD.findall(column) if _CAPITALS.fullmatch(word)}

    def capitalise(match: re.Match[str]) -> str:
        word = match[0]
        if word in own and not column.isupper():
            return own[word]
        if word in WORDS["acronyms"]:
            return word.upper()
        return word.title() if word.removesuffix("s") in WEEKDAYS else word

    for compound in re.findall(r"[^\W_]+(?:-[^\W_]+)+", column.lower()):
        label = label.replace(compound.replace("-", " "), compound)
    return _WORD.sub(capitalise, label)


def spell(value: str, kind: Kind, role: Role, has_capitals: bool) -> str:
    """`has_capitals` is of the whole column: among names that have them, one that has none is meant so."""
    if kind is Kind.HOURS:
        hours = _DAYS_AFTER_TIME.sub(", ", with_days_joined(to_english(value)))
        return _WEEKDAY.sub(lambda day: day[0].title(), hours)
    if kind in (Kind.CHOICE, Kind.FLAG):
        words = value.replace("_", " ")
        is_food = role is Role.STYLE and value.islower()
        return _NATIONALITY.sub(lambda word: word[0].capitalize(), words) if is_food else words
    if role in (Role.PHONE, Role.EMAIL) and ";" in value:
        return " or ".join(part.strip() for part in value.split(";"))
    if has_capitals:
        return without_markup(value) if kind is Kind.NAME else value
    if role is Role.POSTCODE or (kind is Kind.NAME and re.fullmatch(r"[a-z]{1,3}\d+", value)):
        return value.upper()
    return _title(value) if kind in (Kind.NAME, Kind.PLACE) or role is Role.ADDRESS else value


def _title(text: str) -> str:
    def capitalise(match: re.Match[str]) -> str:
        word = match[0]
        if _INITIALS.fullmatch(word) and word.isascii():
            return word.upper()
        return word if match.start() and word in WORDS["minor"] else word[0].upper() + word[1:]

    return _WORD.sub(capitalise, text)
