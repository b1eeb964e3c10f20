"""A column of dates makes a sheet's rows into events."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from service.database.columns import repeats
from service.database.columns.dates import CLOCK, DateReader, orders_of, puts_day_first
from service.database.columns.fields import Heading, Source
from service.database.formats.sheet import Sheet, Texts
from service.database.plain_hours import bare_times
from service.database.text import quote, squash
from service.schema import Role
from service.schema.calendar import DAY_MINUTES, clock
from service.schema.config import FieldConfig
from service.schema.usual import UsualColumn

_OF = r"((event|show|performance|concert|local) )?"
_STARTS = re.compile(
    rf"{_OF}(dates?|day|when|date ?(and )?time|(dt ?)?starts?|begins|from|opens)"
    r"( (at|on|date ?(time)?|time|from|start|local))?"
    r"|(first|opening) (date|day|night)|date of (event|show|performance)"
)
_ENDS = re.compile(
    rf"{_OF}(date )?((dt ?)?ends?|finish(es)?|until|to|closes)( (at|on|date ?(time)?|time|local))?"
    r"|(last|closing) (date|day|night)"
)
_TIME = re.compile(
    rf"{_OF}(times?|starts?( times?| at)?|start(ing)? time|time start|begins|kick ?off|curtain( up)?)"
)
_HOUR = re.compile(r"(\d\d?)(?:[:.]([0-5]\d))?(?::\d\d(?:\.\d+)?)? ?(?:([ap])\.?m\.?)?", re.IGNORECASE)
_SERIAL = re.compile(r"4[5-9]\d{3}(\.\d+)?")  # from 2023 to 2036
_FIRST_SERIAL = datetime(1899, 12, 30)
_NIGHT_ENDS = "06:00"
_MORNING = 9  # An event at "7:30" is in the evening, unless its list keeps to the 24-hour clock.

_DATES = UsualColumn("date", ("date",), Role.DATE, label="date", words=("when", "day", "dates"), rank=0)
_TIMES = UsualColumn(
    "time", ("time",), Role.TIME, label="start time", words=("time", "start", "begin"), rank=0
)


def read_events(
    sheet: Sheet,
    found: dict[str, Source],
    named: Mapping[str, FieldConfig],
    locale: str | None,
    zone: str | None,
) -> list[str]:
    """Puts each row's dates and time in one form, among the columns `found`. Says what it had to guess."""
    kinds = {column: named[squash(column)].kind for column in found if squash(column) in named}
    free = [
        each for each in found.values() if kinds.get(each.column) in (None, "date", "time") and each.texts
    ]
    starts = [each for each in free if kinds.get(each.column) == "date"]
    starts += [each for each in free if _STARTS.fullmatch(each.heading.words)]
    ends = [each for each in free if _ENDS.fullmatch(each.heading.words)]
    orders = orders_of({text for each in (*starts, *ends) for text in each.texts.values()})
    is_settled = len(orders - {None}) == 1
    is_day_first = True in orders if is_settled else not locale or puts_day_first(locale)
    reader = DateReader(locale or "en_GB", is_day_first, date.fromtimestamp(sheet.path.stat().st_mtime))
    if not (start := _dated(starts, reader)):
        return []
    end = _dated(ends, reader)
    texts = {at: _local(text, zone) for at, text in start.texts.items()}
    if end:
        lasts = {at: _local(text, zone) for at, text in end.texts.items() if at in texts}
        texts |= {
            at: f"{texts[at]} to {last}"
            for at, last in lasts.items()
            if not _is_one_night(texts[at], last, reader)
        }
        found[end.column] = repeats.unused(end)
    runs = {text: reader.run(text) or reader.run(text.partition(" to ")[0]) for text in set(texts.values())}
    dates = {at: "/".join(dict.fromkeys(map(str, run))) for at, text in texts.items() if (run := runs[text])}
    found[start.column] = replace(start, heading=Heading("date", None, _DATES), texts=dates)

    timed = (each for each in free if each is not start and _TIME.fullmatch(each.heading.words))
    own = next((each for each in timed if _times(each.texts)), None)
    clocks = {at: match[0] for at, text in texts.items() if (match := _first_clock(text))}
    times = _times(clocks) | _times(own.texts if own else {})
    if set(times.values()) - {"00:00"}:
        column = own.column if own else "start time"
        found[column] = Source(column, column, Heading("time", None, _TIMES), times)

    notes = []
    for at in sorted(texts.keys() - dates.keys())[:1]:
        problem = f"{quote(texts[at])} is no date or run of days, so the event cannot be booked"
        notes.append(f"{sheet.place(at, start.column)}: {problem}")
    if None in orders and not is_settled and not locale:
        notes.append(
            f'{sheet.path}: 01/02 is read as 1 February. For 2 January, add locale = "en_US" to town.toml'
        )
    for at in [at for at in dates if reader.lacks_year(texts[at])][:1]:
        notes.append(
            f"{sheet.place(at, start.column)}: {quote(texts[at])} has no year, and is read as {dates[at]}"
        )
    return notes


def _dated(sources: Iterable[Source], reader: DateReader) -> Source | None:
    """The first in which most cells are dates."""
    for source in sources:
        counts = Counter(source.texts.values())
        if (
            sum(count for text, count in counts.items() if reader.run(_local(text, None))) * 2
            >= counts.total()
        ):
            return source
    return None


def _is_one_night(first: str, last: str, reader: DateReader) -> bool:
    """From 22:00 until 03:00 is no run of two days."""
    run, ends = reader.run(f"{first} to {last}"), _times({0: each[0]} if (each := CLOCK.search(last)) else {})
    return run is not None and (run[1] - run[0]).days == 1 and "00:00" < ends.get(0, "") <= _NIGHT_ENDS


def _local(text: str, zone: str | None) -> str:
    """A ticket shop's export gives its times in UTC, and a spreadsheet may give a count of days."""
    if _SERIAL.fullmatch(text):
        day = _FIRST_SERIAL + timedelta(minutes=round(float(text) * DAY_MINUTES))
        return f"{day:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    with suppress(ValueError, OverflowError):
        if zone and (moment := datetime.fromisoformat(text)).tzinfo:
            return f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}"
    return text


def _first_clock(text: str) -> re.Match[str] | None:
    """With the rest of a span such as "7-9pm", which says whether it starts in the morning."""
    return re.search(rf"(?<= )\d\d?(?:[:.]\d\d)?-\d\S* ?[ap]m|{CLOCK.pattern}", text, re.IGNORECASE)


def _times(texts: Texts) -> dict[int, str]:
    """As HH:MM, for the cells that give one. Of a span, its start."""
    spans = {text: bare_times(text) or text.lower().replace("midday", "noon") for text in set(texts.values())}
    hours = {
        text: _HOUR.fullmatch(span.partition("-")[0].strip().replace("noon", "12pm"))
        for text, span in spans.items()
    }
    has_24_hours = any(each and int(each[1]) > 12 for each in hours.values())

    def read(hour: re.Match[str]) -> str:
        half = (hour[3] or "").lower() or "p" * (
            len(hour[1]) == 1 and int(hour[1]) < _MORNING and not has_24_hours
        )
        return clock(
            (int(hour[1]) % 12 + 12 * (half == "p") if half else int(hour[1])) * 60 + int(hour[2] or 0)
        )

    return {at: read(hour) for at, text in texts.items() if (hour := hours[text]) and int(hour[1]) < 24}
