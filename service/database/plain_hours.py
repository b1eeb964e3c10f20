"""Opening hours between plain English and OpenStreetMap's notation.

English is read only if every word of it is accounted for. "Except in term time" leaves the hours unknown.
"""

import re
from itertools import groupby

from service.database.text import fold
from service.schema.calendar import DAY_MINUTES, WEEKDAYS, clock

_CODES = tuple(day[:2].title() for day in WEEKDAYS)
_DAY = r"(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?\b\.?"
_TO = r" ?(?:-|\u2013|\u2014|to\b|until\b|till\b|through\b) ?"
_TIME = r"(?:noon|midday|midnight|\d\d?(?:[:.][0-5]\d)?(?: ?[ap]\.?m\b\.?)?)"
_TOKEN = re.compile(
    rf"(?P<days>(?P<first>{_DAY})(?:{_TO}(?P<last>{_DAY}))?|(?P<set>daily|every ?day|weekdays|weekends?))"
    rf"|(?P<times>(?P<opens>{_TIME}){_TO}(?P<closes>{_TIME})|(?P<closed>closed))"
    r"|(?:it|is|opens?|from|on|and|while)\b|[\s,;.:&|]"
)
_SETS = {"weekdays": range(5), "weekend": range(5, 7), "weekends": range(5, 7)}
_ALWAYS = ("always", "always open", "24 hours", "open 24 hours")
_PAST_TWELVE = re.compile(r"\b(?:1[3-9]|2[0-4]):[0-5]\d")
_CLOCK = re.compile(r"(\d+)(?:[:.](\d+))? ?([ap])?")

_NAMES = dict(zip(_CODES, map(str.title, WEEKDAYS), strict=True)) | {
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
    text = fold(english)
    if text in _ALWAYS:
        return "24/7"
    runs = _runs(text)
    if not runs or len(runs) % 2:
        return None
    week: dict[int, list[str]] = {}
    has_24_hours = _PAST_TWELVE.search(text) is not None
    for pair in zip(runs[::2], runs[1::2], strict=True):
        days, times = pair if pair[0][0]["days"] else pair[::-1]
        ranges = [span for token in times if (span := _range(token, has_24_hours))]
        if len(ranges) < len(times) or ("off" in ranges and len(ranges) > 1):
            return None
        for day in {day for token in days for day in _days(token)}:
            if day in week and ranges != ["off"]:  # An exception or an addition? It does not say.
                return None
            week[day] = ranges
    rules = [f"{_CODES[day]} {','.join(week[day])}" for day in sorted(week) if week[day] != ["off"]]
    # A comma adds to the rule before, so that a late night runs on into a day with hours of its own.
    return ", ".join(rules) or None


def day_ranges(text: str) -> str | None:
    """Days alone, in the notation: "Mon-Wed, Sat" is `Mo-We,Sa`."""
    week = to_notation(f"{to_english(text.replace('/', ','))} 9am-5pm") or ""
    if set(re.findall(r"\d\S+\d", week)) != {"09:00-17:00"}:
        return None
    runs = (list(run) for is_open, run in groupby(_CODES, week.__contains__) if is_open)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(run) for run in runs)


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
    if token["set"]:
        return list(_SETS.get(token["set"], range(7)))
    first, last = (_CODES.index(day[:2].title()) for day in (token["first"], token["last"] or token["first"]))
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)]


def _range(token: re.Match[str], has_24_hours: bool) -> str | None:
    if token["closed"]:
        return "off"
    (opens, is_sure_open), (closes, is_sure_close) = _minutes(token["opens"]), _minutes(token["closes"])
    is_24_hour = not re.search("[a-z]", token["opens"] + token["closes"])
    # Beside a day that ends at 17:00, one of "10:00-12:00" ends at noon.
    is_sure_open |= has_24_hours and is_24_hour and ":" in token["closes"] and 6 * 60 <= opens < closes
    # "9 to 5" and "2 to 5 pm" leave the half of the day to the reader. "9:00 to 17:00" does not.
    if not (is_sure_open and is_sure_close) and not (is_24_hour and (is_sure_open or is_sure_close)):
        return None
    if is_24_hour and not is_sure_close and closes <= opens < 13 * 60:
        return None
    if max(opens, closes) > DAY_MINUTES:
        return None
    return f"{clock(opens % DAY_MINUTES)}-{clock(closes or DAY_MINUTES)}"


def _minutes(time: str) -> tuple[int, bool]:
    """Since midnight, and whether it is clear in which half of the day."""
    if not (match := _CLOCK.match(time)):
        return (0 if time == "midnight" else 12 * 60), True
    hour, minute = int(match[1]), int(match[2] or 0)
    if match[3] and hour <= 12:
        return (hour % 12 + 12 * (match[3] == "p")) * 60 + minute, True
    return hour * 60 + minute, hour > 12 or time.startswith("0")
