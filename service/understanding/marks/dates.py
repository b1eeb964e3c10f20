"""Dates as people give them. One with no year is the next such date, today included."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from service.schema.calendar import WEEKDAYS, next_weekday
from service.understanding.marks.feasts import FEAST, feast
from service.understanding.marks.lengths import LENGTHS, length, soon
from service.understanding.marks.mark import Day, Mark
from service.understanding.marks.patterns import Family, Hit, Hold, Names, impossible
from service.understanding.marks.tokens import MONTHS, figures, ordinals, spelt

_MONTH_FIRST = frozenset(("US", "CA", "PH", "PR"))
_NAMED_DAYS = {"today": 0, "tonight": 0, "this": 0, "tomorrow": 1, "yesterday": -1, "last": -1}
_LAST_YEAR = 2100
_YEARS_AHEAD = 9  # reaches the next 29 February from any day


def _today(hit: Hit) -> date:
    return hit.message.context.now.date()


def _day(hit: Hit, day: date | None, nights: int | None = None) -> Mark:
    if day is None:
        return impossible(hit)
    named = _weekday(hit)
    is_wrong = named is not None and named != day.weekday()
    return Day(*hit.span, day.isoformat(), nights, has_wrong_weekday=is_wrong)


def _weekday(hit: Hit) -> int | None:
    return next((WEEKDAYS.index(key) for key in hit.words() if key in WEEKDAYS), None)


def _month(hit: Hit) -> int | None:
    return next((MONTHS.index(key) + 1 for key in hit.words() if key in MONTHS), None)


def _ahead(keys: Sequence[str]) -> int:
    """By how many weeks, months or years the words move on from this one."""
    return ("next" in keys or "following" in keys) + ("after" in keys) - ("last" in keys or "past" in keys)


def _in_year(hit: Hit, on: Callable[[int], date]) -> date | None:
    """In the year that the words give, or else the next time that it comes."""
    today, keys = _today(hit), hit.words("year")
    if keys:
        year = hit.value("year", today.year + _ahead(keys))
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


def _named_month(hit: Hit) -> Mark:
    return _day(hit, _in_year(hit, lambda year: date(year, _month(hit) or 0, hit.value("day"))))


def _in_figures(hit: Hit) -> Mark | None:
    """In the town's order of day and month, unless only the other makes a date."""
    day, month = hit.value("one"), hit.value("two")
    if hit.words() == ["24", "slash", "7"]:
        return impossible(hit)
    if hit.message.territory in _MONTH_FIRST or hit.words()[0] == "#year":
        day, month = month, day
    if month > 12:
        day, month = month, day
    return _day(hit, _in_year(hit, lambda year: date(year, month, day)))


def _day_alone(hit: Hit) -> Mark:
    day, today = hit.value("day"), _today(hit)
    if "month" not in hit.words():
        return _day(hit, next_of_month(day, today))
    month = today + relativedelta(months=_ahead(hit.words()))
    return _day(hit, next(_possible(lambda number: month.replace(day=number), [day]), None))


def _fitting_day(hit: Hit) -> Mark | None:
    """The 21 of "Monday 21" is a day only if the next 21st is a Monday."""
    day = _day_alone(hit)
    return day if isinstance(day, Day) and not day.has_wrong_weekday else None


def _bare_day(hit: Hit) -> Mark | None:
    return _day_alone(hit) if hit.message.is_date_asked else None


def _of_week(hit: Hit) -> Mark:
    """ "Next Friday" is in next week, which starts on Monday; "this Friday" may be today."""
    today, keys, weekday = _today(hit), hit.words(), _weekday(hit) or 0
    coming = next_weekday(WEEKDAYS[weekday], today)
    if len(keys) == 1:
        return Day(*hit.span, coming.isoformat(), is_weekday=True)
    if _ahead(keys) < 0 and "week" not in keys:
        return _day(hit, today + relativedelta(weeks=-1, weekday=weekday))
    if ahead := _ahead(keys):
        return _day(hit, today + timedelta(weekday - today.weekday() + 7 * ahead))
    if keys[-1] == "week" and "this" not in keys:  # "Friday week"
        return _day(hit, coming + timedelta(7))
    return _day(
        hit, today if weekday == today.weekday() and {"coming", "upcoming"}.isdisjoint(keys) else coming
    )


def _nth_of_month(hit: Hit) -> Mark:
    """The first Monday of September, or the last day of the month."""
    weekday, nth = _weekday(hit), hit.value("nth")

    def within(first: date) -> date:
        if nth:
            return first + relativedelta(weekday=weekday, weeks=nth - 1)
        return first + relativedelta(months=1, days=-1 if weekday is None else -7, weekday=weekday)

    if month := _month(hit):
        return _day(hit, _in_year(hit, lambda year: within(date(year, month, 1))))
    return _day(hit, within(_today(hit) + relativedelta(months=_ahead(hit.words("month")), day=1)))


def _named_day(hit: Hit) -> Mark:
    keys = hit.words()
    days = next(_NAMED_DAYS[key] for key in keys if key in _NAMED_DAYS)
    return _day(hit, _today(hit) + timedelta(days + ("after" in keys) - ("before" in keys)))


def _weekend(hit: Hit) -> Mark:
    """From Saturday, or from today if that is Sunday, to Monday."""
    today = _today(hit)
    saturday = today + timedelta(5 - today.weekday() + 7 * _ahead(hit.words()))
    start = saturday if "last" in hit.words() else max(saturday, today)
    return _day(hit, start, 2 - (start - saturday).days)


def _feast(hit: Hit) -> Mark:
    day = _in_year(hit, lambda year: feast(hit.key("feast"), year, hit.message.territory))
    return _day(hit, day)


def _from_today(hit: Hit) -> Mark:
    """With a weekday, that day of the week so reached: "Monday in two weeks"."""
    offset = length(hit.tokens("length"))
    day, weekday = _today(hit) + (-offset if "ago" in hit.words() else offset), _weekday(hit)
    if weekday is not None and "day" not in hit.words():
        day += timedelta(weekday - day.weekday())
    return _day(hit, day)


def _later(hit: Hit) -> Mark | None:
    """With no date in the conversation to move, "two days later" counts from today."""
    context = hit.message.context
    return None if context.details or context.constraints or context.bookings else _from_today(hit)


def _within_month(hit: Hit) -> Mark | None:
    """From the 3rd to the 5th of May."""
    first, nights = _named_month(hit), hit.value("last") - hit.value("day")
    return (
        _day(hit, date.fromisoformat(first.date), nights) if isinstance(first, Day) and nights > 0 else None
    )


_NAMES: Names = {
    **LENGTHS,
    "FEAST": FEAST,
    "MONTH": set(MONTHS),
    "NTH": ordinals(1, 31) | ordinals(1, 31, "="),
    "NTH_IN_FIGURES": ordinals(1, 31),
    "NTH_IN_WORDS": ordinals(1, 31, "="),
    "PLAIN": figures(1, 31) | spelt(1, 31),
    "LATE": figures(13, 31),
    "FIGURE": figures(1, 31),
    "SHORT_YEAR": {f"{year:02}" for year in range(100)},
    # Not the tail of "12:30", and not the head of "7 pm" or "4 people".
    "APART": "(?<![colon dot slash])",
    "ALONE": "(?!COUNTED | MERIDIEM | [colon dot slash oclock ish] | of us)",
    "DAY": '(day: NTH | PLAIN (ALONE | (?=[dot slash] "#year")))',
    "YEAR": '((BY | ",")? [of in]? (year: "#year" ALONE | "=many" ALONE | [this next last] year))?',
    "NAMED": '(WEEKDAY ","? [on the]{0,2} | the)?',
    "AFTERWARDS": '(","? on? WEEKDAY (?!","? the? (NTH | MONTH)) | "(" WEEKDAY ")")?',
    "BY": '[slash dot dash "-" "/"]',
    "ALIKE": '(?=slash . slash | dot . dot | dash . dash | "/" . "/")',  # "6.30-10" is two times
    "THIS": "[this next last past following coming upcoming]",
    "PART": "[morning afternoon evening lunchtime]",
}
DAYS = Family(
    _NAMES,
    (Hold.ALL, 'NAMED (year: "#year") BY (one: FIGURE) BY (two: FIGURE)', _in_figures),
    (
        Hold.ALL,
        'NAMED APART (one: FIGURE) ALIKE BY (two: FIGURE) BY (year: "#year" | SHORT_YEAR) (?![colon dot])',
        _in_figures,
    ),
    (Hold.ALL, "NAMED APART (one: FIGURE) slash (two: FIGURE) (?!COUNTED | hour) YEAR", _in_figures),
    (Hold.NONE, "(?<=on) (one: FIGURE) [dot dash] (two: FIGURE) ALONE", _in_figures),
    (
        Hold.ALL,
        "NAMED APART (day: NTH | PLAIN) (BY | to | until) the? (last: NTH | PLAIN) of? MONTH YEAR",
        _within_month,
    ),
    (
        Hold.ALL,
        "MONTH DAY (BY | to | until) the? (last: NTH | PLAIN ALONE (?!of? MONTH)) YEAR",
        _within_month,
    ),
    (Hold.ALL, 'NAMED APART (day: NTH) (day? of | ",")? MONTH YEAR AFTERWARDS', _named_month),
    (
        Hold.ALL,
        "NAMED APART (day: PLAIN) of? (?!may [i we be have not]) MONTH (?!the? NTH) YEAR AFTERWARDS",
        _named_month,
    ),
    (Hold.ALL, 'NAMED (?<!NTH) MONTH (","? the? (?=NTH) | the)? DAY YEAR AFTERWARDS', _named_month),
    (Hold.ALL, '(year: "#year") MONTH DAY', _named_month),
    (Hold.ALL, '(year: "#year") BY (day: FIGURE) MONTH', _named_month),
    (Hold.ALL, '(day: FIGURE) BY (year: "#year") MONTH', _named_month),
    (Hold.ALL, 'MONTH (year: "#year") BY (day: FIGURE)', _named_month),
    (
        Hold.ALL,
        "the? (nth: NTH | last) (WEEKDAY | day) [of in] (month: MONTH | [the this next] month) YEAR",
        _nth_of_month,
    ),
    (Hold.ALL, "NAMED (day: NTH) of? [this next the] month", _day_alone),
    (Hold.ALL, 'WEEKDAY ","? (the | (?=NTH_IN_FIGURES)) DAY', _day_alone),
    (Hold.SPAN, 'the? (day: NTH_IN_FIGURES) (?!["=1" option choice floor])', _day_alone),
    (
        Hold.SPAN,
        "the (day: NTH_IN_WORDS) (?=STOP | [at for to until and or around in instead from])",
        _day_alone,
    ),
    (Hold.NONE, "WEEKDAY (day: LATE) ALONE", _fitting_day),
    (Hold.NONE, "((?<=on) the | the (?=FIGURE STOP)) (day: FIGURE) ALONE", _day_alone),
    (Hold.NONE, "APART (day: PLAIN) ALONE", _bare_day),
    (Hold.SPAN, "(feast: FEAST) day? YEAR", _feast),
    (
        Hold.ALL,
        '(WEEKDAY ","?)? [in within] ROUGHLY (length: LONG) time? (from [now today])? (on WEEKDAY)?',
        _from_today,
    ),
    (Hold.ALL, '(WEEKDAY ","?)? (length: LONG) (from now | ago | time)', _from_today),
    (Hold.SPAN, "(this? THIS (week on?)?)? WEEKDAY (after next | of? [this next] week | week)?", _of_week),
    (
        Hold.SPAN,
        "((?<!COUNT) the? day [after before])? [today tonight tomorrow yesterday] | this PART | last night",
        _named_day,
    ),
    (Hold.SPAN, "(length: LONG) later", _later),
    (Hold.SPAN, "(the | this? THIS)? weekend (after next)?", _weekend),
    (Hold.SPAN, "SOON | NOW", lambda hit: _day(hit, soon(hit).date())),
    (Hold.SPAN, "end of the? day | eod", lambda hit: _day(hit, _today(hit))),
)
