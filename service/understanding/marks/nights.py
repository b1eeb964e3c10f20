"""A night runs on past midnight, so "1am tonight" is tomorrow."""

from collections.abc import Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from service.schema.calendar import NIGHT_ENDS, WEEKDAYS
from service.understanding.marks.mark import Day, Mark, Time
from service.understanding.marks.patterns import Scan

_OF_NIGHT = frozenset(("tonight", "night", "tomorrow", "this", "on", ",", *WEEKDAYS))
_LINKS = frozenset(("at", "after", "past", "around", "about", "by", "until", "on", ","))


def past_midnight(message: Scan, marks: Sequence[Mark]) -> list[Mark]:
    """A night's small hours are on the day after it, unless they have already begun."""
    early = (mark for mark in marks if isinstance(mark, Time) and mark.readings[-1] < NIGHT_ENDS)
    times = [time for time in early if not _may_be_count(message, time)]
    now = message.context.now

    def is_overnight(day: Day, time: Time) -> bool:
        between = message.keys_in(min(day.end, time.end), max(day.start, time.start))
        words = message.keys_in(min(day.start, time.start), max(day.end, time.end))
        has_begun = day.date == now.date().isoformat() and f"{now:%H:%M}" < NIGHT_ENDS
        is_night = "tonight" in words or ("night" in words and "last" not in words)
        return is_night and _LINKS.union(["night"]).issuperset(between) and not (has_begun or day.nights)

    def moved(mark: Mark) -> Mark:
        if isinstance(mark, Day) and any(is_overnight(mark, time) for time in times):
            return replace(mark, date=(date.fromisoformat(mark.date) + timedelta(1)).isoformat())
        days = (each for each in marks if isinstance(each, Day))
        if isinstance(mark, Time) and mark in times and any(is_overnight(day, mark) for day in days):
            return replace(mark, exact="")  # its day has moved, so it no longer runs on past that day's end
        return mark

    return list(map(moved, marks))


def _may_be_count(message: Scan, time: Time) -> bool:
    """As in "a table for two tonight". An hour has a word such as "at" before it, or "am" after."""
    words = (each for each in message.tokens if time.start <= each.start < time.end)
    first, *rest = words
    is_bare = first.value is not None and all(each.key in _OF_NIGHT for each in rest)
    return is_bare and message.key_before(time.start) not in _LINKS - {","}
