"""Dates and runs of days, as a list of events writes them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from service.database.text import WORDS, fold

Run = tuple[date, date]

CLOCK = re.compile(
    r"(?<![\d.:/])(?:\d\d?(?:[:.][0-5]\d){0,2} ?[ap]\.?m\b\.?|\d\d?:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?)"
    r"|\b(?:noon|midday)\b",
    re.IGNORECASE,
)
# A clock, with what ties it to a date or to another clock, and its zone.
_TIMES = re.compile(
    rf"(?:(?<=\d)t)?(?:(?<= )\d\d?-(?=\d\S* ?[ap]m))?(?:{CLOCK.pattern})(?:z\b|[+-]\d\d:?00\b)?"
    rf"(?: ?(?:[-\u2013\u2014]|to) ?(?:{CLOCK.pattern}))?"
)
_UNTIL = re.compile(r"[-\u2013\u2014]|\b(?:to|until|till|through|thru)\b")
_ONE_DATE = re.compile(r"\w+-\w+-\w+")
_IN_FIGURES = re.compile(r"(?<![\d/.-])(\d\d?)[/.-](\d\d?)\b(?! ?[a-z]{3})")
_LOOK_BACK = timedelta(120)  # A list has a few months that are past in it, and more to come.


class _Parts(NamedTuple):
    day: int
    month: int | None
    year: int | None
    weekday: int | None


@dataclass(frozen=True, slots=True)
class DateReader:
    locale: str
    is_day_first: bool
    saved: date  # when the file was, which settles the year of a date that has none

    def run(self, text: str) -> Run | None:
        """Its first day and its last, which may be the same."""
        text = _without_times(text)
        for until in () if _ONE_DATE.fullmatch(text) else _UNTIL.finditer(text):
            first, last = self._parts(text[: until.start()]), self._parts(text[until.end() :])
            if first and last and (run := self._between(first, last)):
                return run
        day = self._date(parts) if (parts := self._parts(text)) else None
        return (day, day) if day else None

    def lacks_year(self, text: str) -> bool:
        return not re.search(r"\d{4}|\d\D{1,12}\d+\D{1,2}\d\d$|^\d+\W[a-z]+\W\d\d$", _without_times(text))

    def _between(self, first: _Parts, last: _Parts) -> Run | None:
        """Either end may leave out what the other gives: "9-12 March", "30 December to 2 January 2028"."""
        first = first._replace(month=first.month or last.month)
        last = last._replace(month=last.month or first.month)
        turns = (last.month or 0) < (first.month or 0)
        start = self._date(first._replace(year=first.year or (last.year and last.year - turns)))
        end = start and self._date(last._replace(year=last.year or start.year + turns))
        return (start, end) if start and end and start <= end else None

    def _date(self, parts: _Parts) -> date | None:
        earliest, days = self.saved - _LOOK_BACK, []
        for year in [parts.year] if parts.year else range(earliest.year - 1, earliest.year + 3):
            with suppress(ValueError):
                days.append(date(year, parts.month or 0, parts.day))
        if parts.year:
            return days[0] if days else None
        fitting = (each for each in days if each.weekday() == parts.weekday)
        return next(fitting, None) or next((each for each in days if each >= earliest), None)

    def _parts(self, text: str) -> _Parts | None:
        months, weekdays = _names(self.locale)
        words = [word for word in re.findall(r"[^\W\d]+", text) if word not in WORDS["date_filler"]]
        figures = re.findall(r"\d+", re.sub(r"^(20\d\d)(\d\d)(\d\d)$", r"\1 \2 \3", text.strip()))
        named = [months[word] for word in words if word in months][-1:]
        is_all_known = all(word in months or word in weekdays for word in words)
        if not is_all_known or not 0 < len(figures) <= 3 - len(named):
            return None
        years = [int(each) for each in figures if len(each) == 4]
        numbers = [int(each) for each in figures if len(each) != 4]
        if not named and len(numbers) > 1:
            is_month_first = len(figures[0]) == 4 or not self.is_day_first
            named = [numbers.pop(0 if is_month_first else 1)]
        if not numbers or len(years) + len(numbers) > 2 or max(numbers) > 99:
            return None
        year = years[0] if years else 2000 + numbers[1] if len(numbers) > 1 else None
        weekday = next((weekdays[word] for word in words if word not in months), None)
        return _Parts(numbers[0], named[0] if named else None, year, weekday)


def orders_of(texts: Iterable[str]) -> set[bool | None]:
    """Of each date in figures: whether its day must come first, or None if either may."""
    pairs = (pair for text in texts for pair in _IN_FIGURES.findall(_without_times(text)))
    return {None if max(int(a), int(b)) <= 12 else int(a) > 12 for a, b in pairs if int(a) != int(b)}


def puts_day_first(locale: str) -> bool:
    from babel import Locale

    pattern = Locale.parse(f"und_{locale[-2:]}").date_formats["short"].pattern
    return bool(pattern.index("d") < pattern.index("M"))


def _without_times(text: str) -> str:
    return _TIMES.sub(" ", fold(text)).strip(" ,@-")


@cache
def _names(locale: str) -> tuple[dict[str, int], dict[str, int]]:
    """Of months and of weekdays, in the locale's language and in English."""
    from babel import Locale, localedata

    languages = [Locale(each) for each in (locale.partition("_")[0], "en") if localedata.exists(each)]
    months, weekdays = (
        {
            fold(name).rstrip("."): number
            for language in languages
            for context in ("format", "stand-alone")
            for width in ("abbreviated", "wide")
            for number, name in getattr(language, unit)[context][width].items()
        }
        for unit in ("months", "days")
    )
    return months | {"sept": 9}, weekdays | {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
