"""What an annotated span can mean. Restaurants-8k and Snips mark the words and give no values.

This shares no code with the service, whose reading it is used to judge. Each function returns the readings
that a person could intend, the likeliest first, and none if it cannot tell.
"""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

from dateutil import parser
from dateutil.relativedelta import relativedelta

from service.schema.calendar import WEEKDAYS
from training.data.spelling import NUMBER_WORDS

_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fourty": 40, "fifty": 50}
_SPELT = re.compile(rf"\b(?:({'|'.join(_TENS)})[ -]?)?({'|'.join(NUMBER_WORDS)})\b|\b({'|'.join(_TENS)})\b")
_DAYS_AHEAD = {"day after tomorrow": 2, "tomorrow": 1, "yesterday": -1} | dict.fromkeys(
    ("today", "tonight", "this evening", "this afternoon", "this morning"), 0
)
_DELAY = re.compile(r"(?:in )?(\d+|a) (day|week|month)s?(?:'? time| from (?:now|today))?")
_SOON = re.compile(r"in (\d+|an|half an|a couple of) (hour|minute)s?")
_WEEKDAY = re.compile(rf"(?:(this coming|this|next|coming) )?({'|'.join(WEEKDAYS)})(?: night| evening)?")
_CLOCK = re.compile(r"(\d\d?)(?:[:. ]?(\d\d))?(?: ?o'? ?clock)?")
_FRACTION = re.compile(r"(?:a )?(half|quarter|\d+)(?: minutes)? (past|after|to|before) (\d\d?)")
_HALF_OF_DAY = re.compile(r" ?(?:([ap])\.? ?m\b\.?|(?:in the|at|this) (morning|afternoon|evening|night))")
_ONE_PERSON = re.compile(
    r"i|me|myself|(?:my|our|their|the|a|1|his|her) (?:\w+ )?(?:wife|husband|partner|\w*friend"
    r"|\w*mother|\w*father|mum|mom|dad|son"
    r"|daughter|\w*sister|\w*brother|boss|colleague|cousin|aunt|uncle|niece|nephew|child|roommate"
    r"|guest|baby|spouse)"
)
_COUNTED = re.compile(
    r"(?:(?:a )?(?:party|group|table) (?:of|for) |the |all |my |our |a )?(\d+)"
    r"(?: (?:of (?:us|my \w+)|(?!couples?|famil|pairs?|more|extra)[a-z]+))?"
)


def _in_digits(words: str) -> str:
    def number(found: re.Match[str]) -> str:
        return str(_TENS.get(found[1] or found[3], 0) + int(NUMBER_WORDS.get(found[2], 0)))

    return _SPELT.sub(number, words.lower().replace("\u2019", "'")).strip(" .,?!")


def dates(words: str, today: date) -> list[str]:
    text = " ".join(re.sub(r"\b(?:on|the|about|more|this year)\b", "", _in_digits(words)).split())
    found: list[date] = []
    if text in _DAYS_AHEAD:
        found = [today + timedelta(_DAYS_AHEAD[text])]
    elif _SOON.fullmatch(text):
        found = [today]
    elif delay := _DELAY.fullmatch(text):
        count = 1 if delay[1] == "a" else int(delay[1])
        found = [
            today + relativedelta(months=count)
            if delay[2] == "month"
            else today + timedelta(count * (7 if delay[2] == "week" else 1))
        ]
    elif day := _WEEKDAY.fullmatch(text):
        soonest = today + timedelta((WEEKDAYS.index(day[2]) - today.weekday() - 1) % 7 + 1)
        found = [
            soonest,
            *{"next": [soonest + timedelta(7)], "this": [today][: day[2] == WEEKDAYS[today.weekday()]]}.get(
                day[1], []
            ),
        ]
    elif re.search(r"\d", text):
        with suppress(ValueError, OverflowError):
            found = [_calendar_date(text, today)]
    return [each.isoformat() for each in found]


def _calendar_date(text: str, today: date) -> date:
    """Day first where that is possible. With no year or month, the next such day."""
    is_day_first = not re.match(r"\d{4}", text)
    for months in (0, 1, 12):
        start = parser.parse((today + relativedelta(months=months)).isoformat())
        found = parser.parse(text, default=start, dayfirst=is_day_first).date()
        if found >= today:
            break
    return found


def times(words: str, now: datetime, following: str = "") -> list[str]:
    """`following` is the text after the span, which often leaves out its "pm"."""
    text = _in_digits(words).removeprefix("at ").removesuffix("ish")
    if soon := _SOON.fullmatch(text):
        count = {"an": 1, "half an": 0.5, "a couple of": 2}.get(soon[1]) or int(soon[1])
        return [f"{now + timedelta(minutes=count * (60 if soon[2] == 'hour' else 1)):%H:%M}"]
    if text in ("noon", "midday", "12 noon", "midnight"):
        return ["00:00" if text == "midnight" else "12:00"]
    half = _HALF_OF_DAY.search(text) or _HALF_OF_DAY.match(following.lower())
    text = _HALF_OF_DAY.sub("", text)
    if fraction := _FRACTION.fullmatch(text):
        offset = {"half": 30, "quarter": 15}.get(fraction[1]) or int(fraction[1])
        hour, minute = int(fraction[3]), -offset if fraction[2] in ("to", "before") else offset
    elif clock := _CLOCK.fullmatch(text):
        hour, minute = int(clock[1]), int(clock[2] or 0)
    else:
        return []
    if hour > 23 or minute > 59:
        return []
    if half and hour <= 12:
        hours = [hour % 12 + (0 if (half[1] or half[2]) in ("a", "morning") else 12)]
    else:
        hours = (
            [hour]
            if hour >= 12 or hour == 0
            else [hour + 12, hour][:: 1 if hour < 10 and text[0] != "0" else -1]
        )
    return ["{:02}:{:02}".format(*divmod((each * 60 + minute) % 1440, 60)) for each in hours]


def parties(words: str, *, has_names: bool = False) -> list[str]:
    """With `has_names`, any other part of a list that does not start with "my" is one person's name."""
    text = re.sub(r"^(?:just|only|for|with) ", "", _in_digits(words).replace("a dozen", "12"))
    if text in ("solo", "alone", "by myself", "on my own"):
        return ["1"]
    total = 0
    for part in re.split(r",? (?:and|&|plus) |, ", text):
        if part in ("a couple", "1 couple"):
            total += 2
        elif couples := re.fullmatch(r"(\d+) couples", part):
            total += 2 * int(couples[1])
        elif part == "my parents":
            total += 2
        elif counted := _COUNTED.fullmatch(part):
            total += int(counted[1])
        elif _ONE_PERSON.fullmatch(part) or (has_names and not re.match(r"(?:my|a|the|our|some) ", part)):
            total += 1
        else:
            return []
    return [str(total)]
