"""From the fields of a record, as people write them, to the facts that are matched and stated."""

import json
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from training.data.ontology import ATTRIBUTES, DAYS, SEARCH_SLOTS

# What a row cannot do without, named as MultiWOZ names it. Together these also identify the row.
REQUIRED_FIELDS: Mapping[str, tuple[str, ...]] = {
    "restaurant": ("name",),
    "hotel": ("name",),
    "attraction": ("name",),
    "train": ("trainID", "day", "departure", "destination", "leaveAt", "arriveBy"),
    "hospital": ("department",),
    "police": ("name",),
}

_SLOTS = {domain: {*SEARCH_SLOTS[domain], *ATTRIBUTES[domain]} - {"reference"} for domain in REQUIRED_FIELDS}
_UNKNOWN = ("", "?")
_TIME = re.compile(r"([01]?[0-9]|2[0-4]):([0-5][0-9])")
_STARS = re.compile(r"([0-5])(?:\.0)?")
_QUOTED_CHARACTERS = 40


class FieldError(ValueError):
    """A field that cannot be used. The reader adds the file and the row."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"field {quote(field)}: {problem}")


def quote(value: object) -> str:
    """A value as JSON, on one line and short enough for an error message."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"


@lru_cache(maxsize=256)
def slot_of(field: str) -> str:
    """`leaveAt`, `LEAVEAT` and `leave_at` all name the slot `leaveat`."""
    name = re.sub(r"[\s_-]", "", field.lower())
    return "fee" if name == "entrancefee" else name


def normalise(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'").split())


def minutes(time: str) -> int | None:
    """Minutes since midnight, or None for what is not a time. Timetables run on to 24:59."""
    match = _TIME.fullmatch(time)
    return int(match[1]) * 60 + int(match[2]) if match else None


def read_facts(domain: str, record: Mapping[str, Any]) -> dict[str, str]:
    """The known values of the domain's slots. Other fields are no concern of the agent's."""
    slots = _SLOTS[domain]
    facts: dict[str, str] = {}
    for field, value in record.items():
        slot = slot_of(field)
        if slot not in slots or value is None:
            continue
        # Stars aside, a bare number has lost its unit, or the zero that began a phone number.
        if not isinstance(value, str) and not (slot == "stars" and type(value) in (int, float)):
            raise _unexpected(field, value)
        fact = _read_fact(field, value)
        if fact and facts.setdefault(slot, fact) != fact:
            raise FieldError(field, f"given twice, as {quote(facts[slot])} and as {quote(value)}")
    for field in REQUIRED_FIELDS[domain]:
        if slot_of(field) not in facts:
            raise FieldError(field, "a value is required")
    return facts


def _time(text: str) -> str | None:
    return text.zfill(5) if _TIME.fullmatch(text) else None


def _stars(text: str) -> str | None:
    return text[0] if _STARS.fullmatch(text) else None


def _one_of(*choices: str) -> Callable[[str], str | None]:
    return lambda text: text if text in choices else None


_FORMATS: Mapping[str, tuple[Callable[[str], str | None], str]] = {
    **dict.fromkeys(("leaveat", "arriveby"), (_time, 'a 24-hour time such as "17:05"')),
    **dict.fromkeys(("parking", "internet"), (_one_of("yes", "no"), '"yes" or "no"')),
    "stars": (_stars, "a whole number from 0 to 5"),
    "day": (_one_of(*DAYS), 'a day such as "monday"'),
}


# A timetable repeats a few hundred values, so the cache saves most of the work and most of the strings.
@lru_cache(maxsize=4096)
def _read_fact(field: str, value: str | float) -> str | None:
    text, slot = normalise(str(value)), slot_of(field)
    if text in _UNKNOWN:
        return None
    if slot not in _FORMATS:
        return text
    parse, _ = _FORMATS[slot]
    if (fact := parse(text)) is None:
        raise _unexpected(field, value)
    return fact


def _unexpected(field: str, value: object) -> FieldError:
    _, expected = _FORMATS.get(slot_of(field), (None, "text in double quotes"))
    return FieldError(field, f"expected {expected}, found {quote(value)}")
