"""Opening hours between plain English and OpenStreetMap's notation.

English is read only if every word of it is accounted for. "Except in term time" leaves the hours unknown.
"""

import re
from itertools import groupby

from service.database.formats.cells import read_clock
from service.database.text import fold
from service.schema.calendar import DAY_MINUTES, WEEKDAYS, clock

CODES = tuple(day[:2].title() for day in WEEKDAYS)
_HOLIDAYS = len(CODES)  # as an eighth day
DAY = r"(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?\b"
_TO = r" ?(?:-|\u2013|\u2014|to\b|until\b|till\b|through\b) ?"
_TIME = r"(?:noon|midday|midnight|\d\d?(?:[:.][0-5]\d)?(?: ?[ap]\.?m\b\.?)?)"
_TOKEN = re.compile(
    rf"(?P<days>(?P<first>{DAY}\.?)(?:{_TO}(?P<last>{DAY}\.?))?"
    r"|(?P<set>daily|every ?day|(?:7|seven) days(?: a week)?|weekdays?|m-f|weekends?)"
    r"|(?P<holidays>(?:(?:bank|public) )holidays?))"
    rf"|(?P<times>(?P<opens>{_TIME}){_TO}(?P<closes>{_TIME})|(?P<closed>closed)"
    r"|(?P<always>24 ?(?:hours|hrs|h))|(?P<unknown>not known|by appointment(?: only)?))"
    r"|(?:it|is|opens?|from|on|and|while)\b|[\s,;.:&|]"
)
_SETS = dict.fromkeys(("weekday", "m-f"), range(5)) | {"weekend": range(5, 7)}
_ALWAYS = ("always", "always open", "24 hours", "open 24 hours")
_PAST_TWELVE = re.compile(r"\b(?:1[3-9]|2[0-4]):[0-5]\d")
# "9 to 5" is a working day, and shows that a "9 to 1" or a "2 to 4" beside it is by day too.
_WORKING_DAY = re.compile(rf"(?<![\d:.])(?:0?[7-9]|1[01])(?:[:.]\d\d)?{_TO}[4-8](?:[:.]\d\d)?\b(?! ?a\.?m)")
_NO_COLON = re.compile(rf"\b([0-2]\d)([0-5]\d){_TO}([0-2]\d)([0-5]\d)(?: ?hrs)?\b")  # "0900-1700"
_HALF_DAY = DAY_MINUTES // 2
_EARLIEST = 7 * 60
_SHORTEST = 3 * 60

_NAMES = dict(zip(CODES, map(str.title, WEEKDAYS), strict=True)) | {
    "PH": "public holidays",
    "SH": "school holidays",
    "off": "closed",
    "24/7": "24 hours a day, every day",
}
_NAME = re.compile(rf"\b(?:{'|'.join(_NAMES)})\b")
_ONE_DAYS_HOURS = re.compile(r"(?!.*day)(\d|closed|not known)", re.IGNORECASE)
_RANGE = re.compile(r"(?<=\d\d|[A-Z][a-z]|[a-y][bcglnprtvy]) ?- ?(?=\d\d?:|[A-Z])")


def to_english(notation: str) -> str:
    """`Mo-Fr 09:00-17:00; Su off` is "Monday to Friday 09:00 to 17:00; Sunday closed"."""
    if not _NAME.search(notation):
        return notation
    text = re.sub(r"(?<=:\d\d)\+", " onwards", re.sub(r"([,;])(?=\S)", r"\1 ", _RANGE.sub(" to ", notation)))
    return _NAME.sub(lambda name: _NAMES[name[0]], text)


def with_days_joined(english: str) -> str:
    """Days in a row that have the same hours are said once: "Monday to Friday 9am-6pm"."""
    runs: list[tuple[list[str], str]] = []
    for clause in english.split("; "):
        day, _, hours = clause.partition(" ")
        if day.lower() not in WEEKDAYS or not _ONE_DAYS_HOURS.match(hours):
            runs.append(([], clause))
        elif runs and runs[-1][0][-1:] == [_day_before(day)] and _meaning(runs[-1][1]) == _meaning(hours):
            runs[-1][0].append(day)
        else:
            runs.append(([day], hours))
    return "; ".join(
        f"{' and '.join(days) if len(days) < 3 else f'{days[0]} to {days[-1]}'} {hours}" if days else hours
        for days, hours in runs
    )


def _day_before(day: str) -> str:
    return WEEKDAYS[WEEKDAYS.index(day.lower()) - 1].title()


def _meaning(hours: str) -> str:
    return to_notation(f"daily {hours}") or fold(hours)


def to_notation(english: str) -> str | None:
    text = _NO_COLON.sub(r"\1:\2-\3:\4", fold(english))
    if text in _ALWAYS:
        return "24/7"
    runs = _runs(text)
    if not runs or len(runs) % 2:
        return None
    week: dict[int, list[str]] = {}
    for pair in zip(runs[::2], runs[1::2], strict=True):
        days, times = pair if pair[0][0]["days"] else pair[::-1]
        ranges = [span for token in times if (span := _range(token, text))]
        if len(ranges) < len(times) or (len(ranges) > 1 and {"off", "unknown"} & {*ranges}):
            return None
        for day in {day for token in days for day in _days(token)}:
            if day in week and ranges != ["off"]:  # An exception or an addition? It does not say.
                return None
            week[day] = ranges
    on_holidays = f"; PH {','.join(week.pop(_HOLIDAYS))}" if _HOLIDAYS in week else ""
    rules = [f"{CODES[day]} {','.join(week[day])}" for day in sorted(week) if week[day] != ["off"]]
    # A comma adds to the rule before, so that a late night runs on into a day with hours of its own.
    return ", ".join(rules) + on_holidays if rules else None


def day_ranges(text: str) -> str | None:
    """Days alone, in the notation: "Mon-Wed, Sat" is `Mo-We,Sa`."""
    week = to_notation(f"{to_english(text.replace('/', ','))} 9am-5pm") or ""
    if set(re.findall(r"\d\S+\d|PH", week)) != {"09:00-17:00"}:
        return None
    runs = (list(run) for is_open, run in groupby(CODES, week.__contains__) if is_open)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(run) for run in runs)


def bare_times(text: str) -> str | None:
    """Times with no days, in the notation: "9am to 5pm" is `09:00-17:00`."""
    if re.fullmatch(r"\d\d:\d\d to \d\d:\d\d", text):
        return text.replace(" to ", "-")
    monday = re.fullmatch(r"Mo ([\d:,-]+)", to_notation(f"Monday {text}") or "")
    return monday[1] if monday and fold(text) not in _ALWAYS else None


def time_range(opens: str, closes: str) -> str | None:
    """As in "07:00-22:00", if the two leave no doubt."""
    times = re.sub(r"(:\d\d):00", r"\1", f"{opens}-{closes}")
    if notation := to_notation(f"Monday {times}"):
        return notation.removeprefix("Mo ")
    is_morning = re.fullmatch(r"\d\d:\d\d-\d\d:\d\d", times) and times[:5] < times[6:] < "13"
    return times if is_morning else None


def _runs(text: str) -> list[list[re.Match[str]]] | None:
    """Days and times by turns. None if any word is neither."""
    runs: list[list[re.Match[str]]] = []
    position = 0
    while position < len(text):
        if not (token := _TOKEN.match(text, position)):
            return None
        position = token.end()
        if not token.lastgroup:
            continue
        # "Closed" opens a clause of its own if times came first: "9 to 5 daily and closed on Monday".
        if runs and runs[-1][-1].lastgroup == token.lastgroup and not token["closed"]:
            runs[-1].append(token)
        else:
            runs.append([token])
    kinds = [run[0].lastgroup for run in runs]
    return None if any(a == b for a, b in zip(kinds[::2], kinds[1::2], strict=False)) else runs


def _days(token: re.Match[str]) -> list[int]:
    if token["holidays"]:
        return [_HOLIDAYS]
    if token["set"]:
        return list(_SETS.get(token["set"].removesuffix("s"), range(7)))
    first, last = (CODES.index(day[:2].title()) for day in (token["first"], token["last"] or token["first"]))
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)]


def _range(token: re.Match[str], text: str) -> str | None:
    if not token["opens"]:
        return "off" if token["closed"] else "00:00-24:00" if token["always"] else "unknown"
    if (ends := _ends(token["opens"], token["closes"], text)) is None or max(ends) > DAY_MINUTES:
        return None
    return f"{clock(ends[0] % DAY_MINUTES)}-{clock(ends[1] or DAY_MINUTES)}"


def _ends(first: str, last: str, text: str) -> tuple[int, int] | None:
    """None where the whole `text` leaves the half of the day in doubt, as "7 to 11" does."""
    if not (start := read_clock(first)) or not (end := read_clock(last)):
        return None
    (opens, is_sure_open), (closes, is_sure_close) = start, end
    is_24_hour = not re.search("[a-z]", first + last)
    # Beside a day that ends at 17:00, one of "10:00-12:00" ends at noon.
    is_by_day = is_24_hour and ":" in last and 6 * 60 <= opens < closes
    is_sure_open |= is_by_day and bool(_PAST_TWELVE.search(text))
    if is_sure_close and (is_sure_open or is_24_hour):
        return opens, closes
    if is_sure_open and is_24_hour and not closes <= opens < 13 * 60:
        return opens, closes
    length = (closes - opens - 1) % _HALF_DAY + 1  # the shorter of the two that it may be
    if is_sure_close:  # "2 to 5 pm"
        return (closes - length) % DAY_MINUTES, closes
    if not is_sure_open and not _WORKING_DAY.search(text):
        return None
    if is_sure_open and length < _SHORTEST:  # "7am to 9"
        return None
    opens += _HALF_DAY * (not is_sure_open and opens < _EARLIEST)
    return opens, (opens + length) % DAY_MINUTES
