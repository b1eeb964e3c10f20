"""Opening hours that are spread over several columns. Each reader also gives the columns that it used."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from service.database import cells
from service.database.fields import Source, Texts
from service.database.plain_hours import day_ranges, time_range
from service.schema.calendar import WEEKDAYS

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


def weekly_hours(sources: Sequence[Source]) -> tuple[Texts, list[Source]]:
    """From a column for each day."""
    days = {day: source.texts for day in WEEKDAYS for source in _of_day(day, sources).values()}
    has_times = any(re.search(r"\d.+\d", text) for texts in days.values() for text in texts.values())
    return (_week(days), list(sources)) if has_times and len(days) >= _WORKING_DAYS else ({}, [])


def paired_hours(sources: Sequence[Source]) -> tuple[Texts, list[Source]]:
    """From two columns for each day, such as `Mon Open` and `Mon Close`."""
    days, used = {}, list[Source]()
    for day in WEEKDAYS:
        own = _of_day(day, sources)
        opens, closes = (next(filter(end.fullmatch, own), None) for end in (_OPENS, _CLOSES))
        if opens and closes:
            first, last = own[opens].texts, own[closes].texts
            days[day] = {at: _one_day(first.get(at, ""), last.get(at, "")) for at in first | last}
            used += [own[opens], own[closes]]
    has_times = any(_CLOCK.fullmatch(text) for source in used for text in source.texts.values())
    return (_week(days), used) if has_times and len(days) >= _WORKING_DAYS else ({}, [])


def _of_day(day: str, sources: Sequence[Source]) -> dict[str, Source]:
    """The columns that name the day, by the rest of their heading."""
    return {
        " ".join(other for other in source.heading.words.split() if other != word): source
        for source in sources
        for word in source.heading.words.split()
        if cells.day_of_week(word) == day
    }


def _one_day(opens: str, closes: str) -> str:
    return time_range(opens, closes) or _hours(opens, closes)


def _week(days: Mapping[str, Texts]) -> Texts:
    """A blank is not known to mean closed, so it leaves the week unsearchable."""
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
