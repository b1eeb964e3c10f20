"""Opening hours that are spread over several columns, or over a row for each day."""

import re
from collections import defaultdict
from functools import lru_cache

from service.database.columns.column import Column, Columns, holding
from service.database.formats.cells import time_of_day
from service.database.formats.sheet import Texts
from service.database.plain_hours import DAY, day_ranges, time_range, to_english, to_notation
from service.database.text import words_of
from service.schema.usual import ColumnPart, heads_part

_WORKING_DAYS = 5
_DAYS = rf"(?:{DAY}|week(?:day|end)s?\b)"
_DAYS_IN_HEADING = re.compile(rf"\b{_DAYS}(?:\W+(?:to |and )?{_DAYS})*|(?:bank|public) holidays?")
_TIMES = re.compile(r"\d.*(?:-|\u2013| to ).*\d|\d:\d\d|\d ?[ap]m", re.IGNORECASE)
_SUN = ("dawn", "dusk", "sunrise", "sunset")
_PARTS: tuple[ColumnPart, ...] = ("opens", "closes", "hours")


def merge_week(columns: Columns) -> None:
    """From a column for each day or run of days, or from pairs such as `Mon Open` and `Mon Close`.

    An empty cell or column is not known to mean closed.
    """
    headed: dict[str, dict[ColumnPart, Column]] = defaultdict(dict)  # by the days
    for column in columns.values():
        heading = column.heading.lower().replace("_", " ")
        if (found := _DAYS_IN_HEADING.search(heading)) and (days := _days_of(found[0])):
            rest = " ".join(words_of(heading.replace(found[0], " ")))
            headed[days] = {part: column for part in _PARTS if heads_part(rest, part)} | headed[days]
    week: dict[str, Texts] = {}
    used = []
    for days, own in headed.items():
        if "opens" in own and "closes" in own:
            opens, closes = own["opens"].texts, own["closes"].texts
            pairs = ((at, (opens.get(at, ""), closes.get(at, ""))) for at in {*opens, *closes})
            week[days] = {at: time_range(*pair) or _hours(*pair) for at, pair in pairs}
            used += [own["opens"], own["closes"]]
        elif "hours" in own:
            week[days] = own["hours"].texts
            used.append(own["hours"])
    has_times = any(_TIMES.search(text) for texts in week.values() for text in texts.values())
    covered = re.findall("[A-Z][a-z]", to_notation(f"{', '.join(week)} 9am-5pm") or "")
    if has_times and len(covered) >= _WORKING_DAYS:
        rows = {at for texts in week.values() for at in texts}
        hours = {at: "; ".join(f"{day} {week[day].get(at, 'not known')}" for day in week) for at in rows}
        columns.fill("hours", hours, *used)


def merge_day(columns: Columns) -> set[int]:
    """From a column of opening times, one of closing times and any of days.

    Rows that differ only in these are one venue. The first takes all the hours, and the rest are returned.
    """
    opens = holding(columns.parts("opens"), time_of_day)
    closes = holding(columns.parts("closes"), time_of_day)
    if not opens or not closes:
        return set()
    if opens.words == "from" and all(re.fullmatch(r"[\d.]+", text) for text in opens.counts):
        return set()  # From 4.50 to 9.30 may be prices.
    days = holding(columns.parts("days"), day_ranges)
    parts = [opens, closes, *filter(None, [days])]
    rows = sorted({at for each in parts for at in each.texts})
    hours = {at: _hours(*(each.texts.get(at, "") for each in parts)) for at in rows}
    others = [each.texts for each in columns.values() if each not in parts and each.usual.use != "id"]
    firsts: dict[tuple[str | None, ...], int] = {}
    repeats, names = set(), columns.name.counts
    for at in (at for at in rows if days and names[columns.name.texts[at]] > 1):
        if (first := firsts.setdefault(tuple(each.get(at) for each in others), at)) != at:
            hours[first] = f"{to_english(hours[first])}; {to_english(hours[at])}"
            repeats.add(at)
    columns.fill("hours", hours, *parts)
    return repeats


def _days_of(words: str) -> str | None:
    """In English. The two days of `mon_fri` are the ends of a run."""
    days = day_ranges(re.sub(r"^(\w+) (\w+)$", r"\1-\2", words))
    return "Public holidays" if "holiday" in words else days and to_english(days)


@lru_cache(4096)
def _hours(opens: str, closes: str, days: str = "") -> str:
    if times := time_range(opens, closes):
        return f"{day_ranges(days) or days} {times}" if days else times.replace("-", " to ")
    ends = (("from", opens), ("until", closes))
    said = (f"{word} {text}" if time_of_day(text) or text.lower() in _SUN else text for word, text in ends)
    return " ".join(dict.fromkeys(filter(None, (days, *said))))
