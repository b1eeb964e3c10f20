"""The date that each form means. One with no year is the next such date, today included."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from service.schema.calendar import DATE_KEY, WEEKDAYS, next_weekday
from service.schema.constraints import only_value
from service.understanding.marks.feasts import feast
from service.understanding.marks.lengths import length, soon
from service.understanding.marks.mark import Day, Mark
from service.understanding.marks.patterns import Hit, impossible
from service.understanding.marks.tokens import MONTHS

_MONTH_FIRST = frozenset(("US", "CA", "PH", "PR"))
_NAMED_DAYS = {"today": 0, "tonight": 0, "this": 0, "tomorrow": 1, "yesterday": -1, "last": -1}
_FRIDAY = WEEKDAYS.index("friday")
_BEHIND = frozenset(("last", "past", "previous"))
_MONTHS_AHEAD = (["this", "month"], ["next", "month"])
_LAST_YEAR = 2100
_YEARS_AHEAD = 9  # reaches the next 29 February from any day


def _today(hit: Hit) -> date:
    return hit.message.context.now.date()


def _day(hit: Hit, day: date | None, nights: int | None = None) -> Mark:
    if day is None:
        return impossible(hit)
    named = _weekday(hit)
    is_wrong = named is not None and named != day.weekday()
    # "In half a week" adds hours, which make a datetime of a date.
    return Day(*hit.span, f"{day:%Y-%m-%d}", nights, has_wrong_weekday=is_wrong)


def _weekday(hit: Hit) -> int | None:
    return next((WEEKDAYS.index(key) for key in hit.words() if key in WEEKDAYS), None)


def _month(hit: Hit) -> int | None:
    return next((MONTHS.index(key) + 1 for key in hit.words() if key in MONTHS), None)


def _ahead(keys: Sequence[str]) -> int:
    """By how many weeks, months or years the words move on from this one."""
    return ("next" in keys or "following" in keys) + ("after" in keys) - (not _BEHIND.isdisjoint(keys))


def _in_year(hit: Hit, on: Callable[[int], date]) -> date | None:
    """In the year that the words give, or else the next time that it comes."""
    today, keys = _today(hit), hit.words("year")
    if keys:
        year = hit.tokens("year")[-1].value or today.year + _ahead(keys)
        return next(_possible(on, [year + 2000 if year < 100 else year]), None) if year < _LAST_YEAR else None
    return next(
        (day for day in _possible(on, range(today.year, today.year + _YEARS_AHEAD)) if day >= today), None
    )


def _possible(on: Callable[[int], date], numbers: Iterable[int]) -> Iterator[date]:
    for number in numbers:
        with suppress(ValueError):
            yield on(number)


def next_of_month(day: int, since: date) -> date | None:
    dates = _possible(lambda ahead: (since + relativedelta(months=ahead)).replace(day=day), range(3))
    return next((each for each in dates if each >= since), None)


def named_month(hit: Hit) -> Mark:
    return _day(hit, _in_year(hit, lambda year: date(year, _month(hit) or 0, hit.value("day"))))


def in_figures(hit: Hit) -> Mark | None:
    """In the town's order of day and month, unless only the other makes a date."""
    day, month = hit.value("one"), hit.value("two")
    if hit.words() == ["24", "slash", "7"]:
        return impossible(hit)
    if hit.message.territory in _MONTH_FIRST or hit.words()[0] == "#year":
        day, month = month, day
    if month > 12:
        day, month = month, day
    return _day(hit, _in_year(hit, lambda year: date(year, month, day)))


def compact(hit: Hit) -> Mark | None:
    """ISO 8601's 20270607."""
    year, rest = divmod(hit.value(), 10_000)
    day = next(_possible(lambda year: date(year, *divmod(rest, 100)), [year]), None)
    return _day(hit, day) if day and 2000 <= year < _LAST_YEAR else None


def unspaced(hit: Hit) -> Mark | None:
    """In "7-Jun-27" the 27 is a year, which in "7 June 19" it may not be."""
    *_, month, year = hit.tokens()
    return None if " " in hit.message.text[month.end : year.start] else named_month(hit)


def weeks_on(hit: Hit) -> Mark:
    coming = next_weekday(hit.words()[1], _today(hit))
    return _day(hit, coming + timedelta(weeks=hit.value("count") - 1))


def day_alone(hit: Hit) -> Mark:
    day, today = hit.value("day"), _today(hit)
    if hit.words()[-2:] not in _MONTHS_AHEAD and hit.words()[:2] not in _MONTHS_AHEAD:
        days = [each for since in (_discussed(hit), today) if (each := next_of_month(day, since))]
        return _day(
            hit, min(days, key=lambda each: _weekday(hit) not in (None, each.weekday()), default=None)
        )
    month = today + relativedelta(months=_ahead(hit.words()))
    return _day(hit, next(_possible(lambda number: month.replace(day=number), [day]), None))


def _discussed(hit: Hit) -> date:
    """A fortnight before the date under discussion, so that "the 27th" is the nearest one to that."""
    context = hit.message.context
    wanted = map(only_value, context.constraints.get(context.domain or "", {}).values())
    held = (*list(context.details.values())[::-1], *(each.details for each in reversed(context.bookings)))
    for text in (
        context.details.get(context.domain or "", {}).get(DATE_KEY),
        *wanted,
        *(e.get(DATE_KEY) for e in held),
    ):
        with suppress(ValueError):
            return max(_today(hit), datetime.strptime(str(text), "%Y-%m-%d").date() - timedelta(14))
    return _today(hit)


def fitting_day(hit: Hit) -> Mark | None:
    """The 21 of "Monday 21" is a day only if the next 21st is a Monday."""
    return _fitting(day_alone(hit))


def _fitting(day: Mark | None) -> Day | None:
    return day if isinstance(day, Day) and not day.has_wrong_weekday else None


def fitting_figures(hit: Hit) -> Mark | None:
    return _fitting(in_figures(hit))


def bare_day(hit: Hit) -> Mark | None:
    return day_alone(hit) if hit.message.is_date_asked else None


def of_week(hit: Hit) -> Mark:
    """ "Next Friday" is in next week, which starts on Monday; "this Friday" may be today."""
    today, keys, weekday = _today(hit), hit.words(), _weekday(hit) or 0
    coming = next_weekday(WEEKDAYS[weekday], today)
    if len(keys) == 1:
        return Day(*hit.span, coming.isoformat(), is_weekday=True)
    if _ahead(keys) < 0 and "week" not in keys:
        return _day(hit, today + relativedelta(weeks=-1, weekday=weekday))
    if ahead := _ahead(keys):
        return _day(hit, today + timedelta(weekday - today.weekday() + 7 * ahead))
    if keys[-1] in ("week", "fortnight") and "this" not in keys:  # "Friday week"
        return _day(hit, coming + length(hit.tokens()))
    return _day(
        hit, today if weekday == today.weekday() and {"coming", "upcoming"}.isdisjoint(keys) else coming
    )


def nth_of_month(hit: Hit) -> Mark:
    """The first Monday of September, or the last day of the month."""
    return _day(hit, _nth_of_month(hit, _weekday(hit)))


def weekend_of_month(hit: Hit) -> Mark:
    saturday = _nth_of_month(hit, _FRIDAY + 1)
    return Day(*hit.span, saturday.isoformat(), 2, is_weekend=True) if saturday else impossible(hit)


def _nth_of_month(hit: Hit, weekday: int | None) -> date | None:
    nth = hit.value("nth") or int(bool({"start", "beginning"} & {*hit.words()}))

    def within(first: date) -> date:
        if nth:
            return first + relativedelta(weekday=weekday, weeks=nth - 1)
        return first + relativedelta(months=1, days=-1 if weekday is None else -7, weekday=weekday)

    if month := _month(hit):
        return _in_year(hit, lambda year: within(date(year, month, 1)))
    return within(_today(hit) + relativedelta(months=_ahead(hit.words("month")), day=1))


def edge_of_year(hit: Hit) -> Mark:
    year = _today(hit).year + ("next" in hit.words())
    return _day(hit, date(year, 1, 1) if hit.value() else date(year, 12, 31))


def working_days(hit: Hit) -> Mark:
    """Monday to Friday, holidays included."""
    day = _today(hit)
    for _ in range(hit.value(default=1)):
        day += timedelta(1 if day.weekday() < _FRIDAY else 7 - day.weekday())
    return _day(hit, day)


def one_on(hit: Hit) -> Mark | None:
    """In a conversation, "the same time next week" may count from a booking."""
    if "same" in hit.words() and hit.message.has_history:
        return None
    return _day(hit, _today(hit) + length(hit.tokens()[-1:]))


def named_day(hit: Hit) -> Mark:
    keys = hit.words()
    days = next(_NAMED_DAYS[key] for key in keys if key in _NAMED_DAYS)
    return _day(hit, _today(hit) + timedelta(days + ("after" in keys) - ("before" in keys)))


def after_tomorrow(hit: Hit) -> Mark:
    return _day(hit, _today(hit) + timedelta(8 if "week" in hit.words() else 2))


def weekend(hit: Hit) -> Mark:
    """From Saturday, or from today if that is Sunday, to Monday."""
    today = _today(hit)
    saturday = today + timedelta(5 - today.weekday() + 7 * _ahead(hit.words()))
    start = saturday if "last" in hit.words() else max(saturday, today)
    return Day(*hit.span, start.isoformat(), 2 - (start - saturday).days, is_weekend=True)


def whole_month(hit: Hit) -> Mark:
    """From its first day, or from today, to its last."""
    today, last_day = _today(hit), relativedelta(day=31)
    if month := _month(hit):
        last = _in_year(hit, lambda year: date(year, month, 1) + last_day)
    else:
        last = today + relativedelta(months=_ahead(hit.words())) + last_day
    return _days_left(hit, last.replace(day=1), last) if last else impossible(hit)


def whole_week(hit: Hit) -> Mark:
    """From Monday, or from today, to Sunday."""
    monday = _today(hit) + timedelta(7 * _ahead(hit.words()) - _today(hit).weekday())
    return _days_left(hit, monday, monday + timedelta(6))


def _days_left(hit: Hit, first: date, last: date) -> Mark:
    start = _today(hit) if first <= _today(hit) <= last else first
    return _day(hit, start, (last - start).days or None)


def on_feast(hit: Hit) -> Mark:
    day = _in_year(hit, lambda year: feast(hit.key("feast"), year, hit.message.territory))
    return _day(hit, day)


def from_today(hit: Hit) -> Mark:
    """With a weekday, that day of the week so reached: "Monday in two weeks"."""
    offset = length(hit.tokens("length"))
    day, weekday = _today(hit) + (-offset if "ago" in hit.words() else offset), _weekday(hit)
    if weekday is not None and "day" not in hit.words():
        day += timedelta(weekday - day.weekday())
    return _day(hit, day)


def later(hit: Hit) -> Mark | None:
    """With no date in the conversation to move, "two days later" counts from today."""
    return None if hit.message.has_history else from_today(hit)


def shortly(hit: Hit) -> Mark | None:
    return None if hit.message.has_history else of_moment(hit)


def within_month(hit: Hit) -> Mark | None:
    """From the 3rd to the 5th of May."""
    first, nights = named_month(hit), hit.value("last") - hit.value("day")
    return (
        _day(hit, date.fromisoformat(first.date), nights) if isinstance(first, Day) and nights > 0 else None
    )


def of_moment(hit: Hit) -> Mark:
    return _day(hit, soon(hit).date())


def this_day(hit: Hit) -> Mark:
    return _day(hit, _today(hit))
