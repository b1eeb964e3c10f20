"""Each row's limits on bookings, from the numbers and the columns that `town.toml` gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec.structs import replace as with_

from service.database.formats import cells
from service.database.formats.sheet import Sheet
from service.database.text import quote
from service.errors import ConciergeError
from service.schema import Domain, Role, Schema, Shape
from service.schema.availability import MAX_MINUTES, Availability, Limits
from service.schema.config import DomainConfig

_LENGTH = re.compile(
    r"(?:(?P<hours>\d{1,3}(?:[.,]\d\d?)?) ?(?:h|hrs?|hours?|:))? ?"
    r"(?:(?P<minutes>\d{1,5})(?::00| ?m[a-z]*)?)?\.?"
)


def read_limits(kept: Sheet, whole: Sheet, config: DomainConfig) -> Sequence[Limits | None]:
    """For each row that was kept. The whole sheet also has the columns that visitors do not see."""
    if not (given := config.limits):
        return [None] * len(kept.entries)
    settings = {
        name: value for name in Limits.__struct_fields__ if (value := getattr(given, name)) is not None
    }
    columns = {name: whole.column(value) for name, value in settings.items() if isinstance(value, str)}
    usual = Limits(**{name: value for name, value in settings.items() if name not in columns})
    positions = {entry.number: at for at, entry in enumerate(whole.entries)}
    return [with_(usual, **_read(whole, positions[entry.number], columns)) for entry in kept.entries]


def limited(domain: Domain, limits: Sequence[Limits | None], config: DomainConfig) -> Domain:
    if not config.limits:
        return domain
    longest = max(each.minutes for each in limits if each)
    return replace(domain, availability=Availability(config.limits.counts, longest))


def check_limits(schema: Schema, configs: Mapping[str, DomainConfig]) -> None:
    """Raises unless each limit that `town.toml` sets can be kept."""
    for key, config in configs.items():
        if key not in schema or not (limits := config.limits):
            continue
        domain, staff, place = schema[key], schema.get(config.staff or ""), f"town.toml: [domains.{key}]"
        needs = {
            "date": not domain.dates,
            "time": config.staff is not None,
            "people": limits.counts == "people" or limits.largest_party is not None,
            "stay": limits.counts == "rooms",
        }
        if domain.shape is not Shape.VENUES:
            raise ConciergeError(f"{place} journeys and taxis take no `availability` and no `with`")
        if missing := [
            detail for detail, is_needed in needs.items() if is_needed and detail not in domain.details
        ]:
            raise ConciergeError(
                f"{place} its places cannot be counted unless `booking` has {quote(missing[0])}"
            )
        if config.staff and (not staff or staff.shape is not Shape.VENUES or staff.detail_for(Role.STAFF)):
            raise ConciergeError(f"{place} `with` must name another domain, whose rows are the staff")


def _read(sheet: Sheet, position: int, columns: Mapping[str, str]) -> dict[str, int]:
    """An empty cell sets nothing."""
    numbers = {}
    for name, column in columns.items():
        if not cells.is_known(text := cells.as_text(sheet.entries[position].record.get(column)).lower()):
            continue
        is_length = name in ("minutes", "every")
        if (number := _minutes(text, column) if is_length else _count(text)) is None:
            expected = 'a length of up to a week, such as "45" or "1h 30"' if is_length else "a whole number"
            raise sheet.fault(position, column, f"expected {expected}, for `{name}` in town.toml")
        numbers[name] = number
    return numbers


def _count(text: str) -> int | None:
    found = cells.quantity(text)
    return int(found.amount) if found and found.amount >= 0 and found.amount.is_integer() else None


def _minutes(text: str, heading: str) -> int | None:
    is_in_hours = re.search(r"\b(hours?|hrs?)\b", heading.lower().replace("_", " ")) and text[-1].isdecimal()
    if not (match := _LENGTH.fullmatch(f"{text}h" if is_in_hours and not {*"h:"} & {*text} else text)):
        return None
    length = round(float((match["hours"] or "0").replace(",", ".")) * 60) + int(match["minutes"] or 0)
    return length if 0 < length <= MAX_MINUTES else None
