"""A column of dates makes a sheet's rows into events."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from service.database.columns.column import Column, Columns, holding
from service.database.columns.dates import CLOCK, DateReader, orders_of, puts_day_first
from service.database.formats.cells import read_clock
from service.database.formats.sheet import Sheet, Texts
from service.database.locales import only_zone
from service.database.plain_hours import bare_times
from service.database.text import quote
from service.schema import Role
from service.schema.calendar import DAY_MINUTES, clock
from service.schema.config import TownConfig
from service.schema.usual import ColumnPart, UsualColumn, is_premises

_SERIAL = re.compile(r"4[5-9]\d{3}(\.\d+)?")  # from 2023 to 2036
_FIRST_SERIAL = datetime(1899, 12, 30)
# With the rest of a span such as "7-9pm", which says whether it starts in the morning.
_START = re.compile(rf"(?<= )\d\d?(?:[:.]\d\d)?-\d\S* ?[ap]m|{CLOCK.pattern}", re.IGNORECASE)
_NIGHT_ENDS = 6 * 60
_MORNING = 9 * 60  # An event at "7:30" is in the evening, unless its list keeps to the 24-hour clock.

_DATES = UsualColumn("date", ("date",), Role.DATE, label="date", words=("when", "day", "dates"), rank=0)
_TIMES = UsualColumn(
    "time", ("time",), Role.TIME, label="start time", words=("time", "start", "begin"), rank=0
)


def merge_events(
    sheet: Sheet, columns: Columns, noun: str, cancelled: set[int], town: TownConfig
) -> Iterator[str]:
    """Puts each row's dates and time in one form. Says what it could not read, or had to guess."""

    def parts(part: ColumnPart) -> list[Column]:
        return [each for each in columns.parts(part) if each.config.kind in (None, "date", "time")]

    starts = [each for each in columns.values() if each.config.kind == "date"]
    starts += [] if is_premises(noun) else parts("first day")  # A campsite's dates are its season.
    orders = orders_of({text for each in (*starts, *parts("last day")) for text in each.counts})
    is_settled = len(orders - {None}) == 1
    is_day_first = True in orders if is_settled else not town.locale or puts_day_first(town.locale)
    reader = DateReader(town.locale or "en_GB", is_day_first, date.fromtimestamp(sheet.path.stat().st_mtime))
    if not (start := holding(starts, lambda text: reader.run(_local(text, None)))):
        return
    zone = town.timezone or only_zone(town.locale)
    texts = {at: _local(text, zone) for at, text in start.texts.items() if at not in cancelled}
    if not zone and any(re.search(r"\d(Z|\+00:?00)$", text) for text in texts.values()):
        yield f"{sheet.path}: its times are in UTC, and are told so until town.toml has a `timezone`"
    if end := holding(parts("last day"), lambda text: reader.run(_local(text, None))):
        end.is_merged = True
        for at in texts.keys() & end.texts:
            if not _is_one_night(texts[at], last := _local(end.texts[at], zone), reader):
                texts[at] += f" to {last}"
    runs = {text: reader.run(text) or reader.run(text.partition(" to ")[0]) for text in set(texts.values())}
    dates = {at: "/".join(dict.fromkeys(map(str, run))) for at, text in texts.items() if (run := runs[text])}

    for at in sorted(texts.keys() - dates.keys())[:1]:
        problem = f"{quote(texts[at])} is no date or run of days, so the event cannot be booked"
        yield f"{sheet.place(at, start.heading)}: {problem}"
    if None in orders and not is_settled and not town.locale:
        yield f'{sheet.path}: 01/02 is read as 1 February. For 2 January, add locale = "en_US" to town.toml'
    for at in [at for at in dates if reader.lacks_year(texts[at])][:1]:
        yield f"{sheet.place(at, start.heading)}: {quote(texts[at])} has no year, and is read as {dates[at]}"

    clocks = {at: found[0] for at, text in texts.items() if (found := _START.search(text))}
    times, heading = _times(clocks), "start time"
    if own := next((each for each in parts("start time") if each is not start and _times(each.texts)), None):
        times, heading = times | _times(own.texts), own.heading
        for at in sorted(own.texts.keys() - times.keys())[:1]:
            yield f"{sheet.place(at, heading)}: {quote(own.texts[at])} is no time, so the event is given none"
    start.words, start.unit, start.usual, start.texts = "date", None, _DATES, dates
    if set(times.values()) - {"00:00"}:
        columns[heading] = Column(heading, "time", None, _TIMES, times, heading)


def _is_one_night(first: str, last: str, reader: DateReader) -> bool:
    """From 22:00 until 03:00 is no run of two days, though from one midnight to the next may be."""
    run = reader.run(f"{first} to {last}")
    starts, ends = (read_clock(found[0]) if (found := CLOCK.search(each)) else None for each in (first, last))
    if not run or not ends or (run[1] - run[0]).days != 1:
        return False
    return ends.minutes <= _NIGHT_ENDS and bool(ends.minutes or (starts and starts.minutes))


def _local(text: str, zone: str | None) -> str:
    """A ticket shop's export gives its times in UTC, and a spreadsheet may give a count of days."""
    if _SERIAL.fullmatch(text):
        day = _FIRST_SERIAL + timedelta(minutes=round(float(text) * DAY_MINUTES))
        return f"{day:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    with suppress(ValueError, OverflowError):
        if zone and (moment := datetime.fromisoformat(text)).tzinfo:
            return f"{moment.astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M}"
    return text


def _times(texts: Texts) -> dict[int, str]:
    """As HH:MM, for the cells that give one. Of a span, its start. "Midnight" may be of either day."""
    starts = {text: (bare_times(text) or text).partition("-")[0].strip() for text in set(texts.values())}
    has_24_hours = any(re.match(r"1[3-9]|2\d", start) for start in starts.values())
    read = {}
    for text, start in starts.items():
        if (time := read_clock(start)) and time.minutes < DAY_MINUTES and start.lower() != "midnight":
            is_evening = not time.is_sure and time.minutes < _MORNING and not has_24_hours
            read[text] = clock(time.minutes + DAY_MINUTES // 2 * is_evening)
    return {at: read[text] for at, text in texts.items() if text in read}
