"""Dates that are built from others: "a week on Friday", "from Friday to Sunday"."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise, zip_longest

from service.schema.calendar import WEEKDAYS, next_weekday
from service.understanding.marks.anchors import anchored
from service.understanding.marks.date_forms import DAYS, MONTH_SPANS, WEEK_SPANS
from service.understanding.marks.dates import next_of_month
from service.understanding.marks.lengths import LENGTHS, length
from service.understanding.marks.mark import Day
from service.understanding.marks.patterns import Hit, Scan, compile_pattern
from service.understanding.marks.tokens import MONTHS

_OFFSET = compile_pattern(
    "LONG ([from after before] | (?<=[week fortnight]) (on | (?=[today tomorrow])))", LENGTHS
)
_UNTIL = re.compile(
    r"(night |morning |evening |afternoon )?(, )?"
    r"(-|to|until|(?P<and>and)|(and )?(check(ing)? out|checkout|leav(e|ing)|depart(ing)?)( on)?|)"
)


def find_days(message: Scan) -> list[Day]:
    offsets = [Hit(message, match) for match in _OFFSET.finditer(message.symbols)]
    days = [day for day in DAYS.find(message) if isinstance(day, Day)]
    if offsets:
        days = _moved(days, offsets, message)
    days = [anchored(day, days, message) for day in _counted_from(days, message)]
    if any(day.is_weekday for day in days):  # "this weekend, Friday to Sunday"
        days = [day for day in days if "weekend" not in message.keys_in(day.start, day.end)]
    spans = filter(None, (_span(first, last, message) for first, last in pairwise(days)))
    ends = (end for day in days if day.nights for end in _ends(day, message))
    return [*days, *spans, *ends, *_whole_spans(days, message)]


def _whole_spans(days: Sequence[Day], message: Scan) -> Iterator[Day]:
    """Where nothing is listed by date, "next week" only moves a booking."""
    for span in (*MONTH_SPANS.find(message), *(WEEK_SPANS.find(message) if message.has_events else ())):
        if isinstance(span, Day) and not any(span.start < day.end and day.start < span.end for day in days):
            yield span


def _ends(span: Day, message: Scan) -> Iterator[Day]:
    """Of "the 3rd to the 5th of May", which may as well move a booking from the one to the other."""
    tokens = message.tokens[message.index(span.start) : message.index(span.end)]
    numbers = (token for token in tokens if token.value)
    for token, days in zip(numbers, (0, span.nights or 0), strict=False):
        yield Day(token.start, token.end, (date.fromisoformat(span.date) + timedelta(days)).isoformat())


def _counted_from(days: Sequence[Day], message: Scan) -> Iterator[Day]:
    """ "The Friday before Christmas" is one date."""
    is_taken = False
    for day, anchor in zip_longest(days, days[1:]):
        link = message.keys_in(day.end, anchor.start) if anchor else []
        if is_taken:
            is_taken = False
        elif day.is_weekday and link in (["before"], ["after"]) and message.key_before(day.start) == "the":
            weekday, is_taken = message.keys_in(day.start, day.end)[0], True
            since = date.fromisoformat(anchor.date) - timedelta(8 if link == ["before"] else 0)
            yield Day(day.start, anchor.end, next_weekday(weekday, since).isoformat())
        else:
            yield day


def _moved(days: Sequence[Day], offsets: Sequence[Hit], message: Scan) -> list[Day]:
    before = {
        token.start: hit for hit in offsets for token in message.tokens[hit.match.end() : hit.match.end() + 1]
    }
    return [
        each for day in days for each in (_move(day, before[day.start]) if day.start in before else (day,))
    ]


def _move(day: Day, hit: Hit) -> Iterator[Day]:
    offset = length(hit.tokens())
    moved = date.fromisoformat(day.date) + (-offset if "before" in hit.words() else offset)
    yield Day(hit.span[0], day.end, f"{moved:%Y-%m-%d}", has_wrong_weekday=day.has_wrong_weekday)
    if hit.message.key_before(hit.span[0]) == "for" and {"after", "before"}.isdisjoint(hit.words()):
        yield day  # "for three days from Friday" may be a stay
    else:
        hit.message.claim(*hit.match.span())


def _span(first: Day, last: Day, message: Scan) -> Day | None:
    """An end that names only a weekday, or a day of the month, is the first such after the start."""
    link = _UNTIL.fullmatch(" ".join(message.keys_in(first.end, last.start)))
    if (
        not link
        or first.nights
        or last.nights
        or not (link[0] or message.text[first.end : last.start] == "-")
    ):
        return None
    start, end = date.fromisoformat(first.date), date.fromisoformat(last.date)
    keys = message.keys_in(last.start, last.end)
    if last.is_weekday:
        end = next_weekday(keys[0], start)
    elif end <= start and keys[-1][-3:-2].isdecimal() and not any(key in MONTHS for key in keys):
        end = next_of_month(end.day, start) or end
    nights = (end - start).days
    if link["and"] and message.key_before(first.start) != "between":
        nights = 2 if nights == 1 else 0  # "Friday and Saturday night"
    is_wrong = first.has_wrong_weekday or any(
        key in WEEKDAYS and key != WEEKDAYS[end.weekday()] for key in keys
    )
    return Day(first.start, last.end, first.date, nights, has_wrong_weekday=is_wrong) if nights > 0 else None
