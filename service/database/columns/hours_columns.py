"""Opening hours that are spread over several columns. Each reader also gives the columns that it used."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from service.database.columns.fields import Source
from service.database.formats.sheet import Texts
from service.database.plain_hours import day_ranges, time_range, to_english, to_notation
from service.database.text import words_of

_WORKING_DAYS = 5
_OPENS = re.compile(r"(time )?open(s|ing)?( (at|from|times?|hours?))?|(hours |time )?from|start time")
_CLOSES = re.compile(
    r"(time )?clos(es?|ing)( (at|times?|hours?))?|(open |hours |time )?(to|until|till)|end time"
)
_WHOLE = re.compile(r"((open(ing)?|working|business|hours|hrs|times?) ?)*")
_DAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?|week(?:day|end)s?)\b"
_DAYS_IN_HEADING = re.compile(rf"\b{_DAY}(?:\W+(?:to |and )?{_DAY})*|(?:bank|public) holidays?")
_TIMES = re.compile(r"\d.*(?:-|\u2013| to ).*\d|\d:\d\d|\d ?[ap]m", re.IGNORECASE)
_DAYS = re.compile(r"(open(ing)? |trading )?days?( open| of (the )?week)?|open on")
_CLOCK = re.compile(
    r"\d\d?([:.]\d\d){0,2} ?[ap]\.?m\.?|\d\d?([:.]\d\d){1,2}|noon|midday|midnight", re.IGNORECASE
)
_SUN = ("dawn", "dusk", "sunrise", "sunset")


def weekly_hours(sources: Sequence[Source]) -> tuple[Texts, list[Source]]:
    """From a column for each day or run of days, or from pairs such as `Mon Open` and `Mon Close`.

    An empty column counts too, or its day would seem to be one of closure.
    """
    headed: dict[str, dict[str, Source]] = defaultdict(dict)  # days -> the rest of the heading -> column
    for source in sources:
        heading = source.column.lower().replace("_", " ")
        if (found := _DAYS_IN_HEADING.search(heading)) and (days := _days_of(found[0])):
            headed[days][" ".join(words_of(heading.replace(found[0], " ")))] = source
    week, used = {}, list[Source]()
    for days, own in headed.items():
        opens, closes, whole = (next(filter(part.fullmatch, own), None) for part in (_OPENS, _CLOSES, _WHOLE))
        if opens and closes:
            first, last = own[opens].texts, own[closes].texts
            week[days] = {at: _one_day(first.get(at, ""), last.get(at, "")) for at in {*first, *last}}
            used += [own[opens], own[closes]]
        elif whole is not None:
            week[days] = dict(own[whole].texts)
            used.append(own[whole])
    has_times = any(_TIMES.search(text) for texts in week.values() for text in texts.values())
    covered = re.findall("[A-Z][a-z]", to_notation(f"{', '.join(week)} 9am-5pm") or "")
    return (_week(week), used) if has_times and len(covered) >= _WORKING_DAYS else ({}, [])


def _days_of(words: str) -> str | None:
    """In English. The two days of `mon_fri` are the ends of a run."""
    days = day_ranges(re.sub(r"^(\w+) (\w+)$", r"\1-\2", words))
    return "Public holidays" if "holiday" in words else days and to_english(days)


def _one_day(opens: str, closes: str) -> str:
    return time_range(opens, closes) or _hours(opens, closes)


def _week(days: Mapping[str, Texts]) -> Texts:
    """A blank is not known to mean closed."""
    return {
        index: "; ".join(f"{day} {texts.get(index, 'not known')}" for day, texts in days.items())
        for index in {index for texts in days.values() for index in texts}
    }


def daily_hours(sources: Sequence[Source]) -> tuple[Texts, list[Source]]:
    """From a column of opening times, one of closing times and any of days. Also gives those columns."""

    def find(heading: re.Pattern[str], fits: Callable[[str], object]) -> Source | None:
        named = (each for each in sources if each.texts and heading.fullmatch(each.heading.words))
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
