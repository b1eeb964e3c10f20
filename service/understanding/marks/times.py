"""Times of day. Where the words leave the half of the day open, a mark keeps both readings."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from msgspec.structs import replace

from service.booking.clock import written
from service.schema.calendar import DAY_MINUTES, clock, minutes
from service.understanding.marks.lengths import LENGTHS, length, soon
from service.understanding.marks.mark import Mark, Period, Time
from service.understanding.marks.patterns import Family, Grip, Hit, Names, Scan, impossible
from service.understanding.marks.tokens import figures, spelt

_NOON = DAY_MINUTES // 2
_PARTS = {
    "morning": ("05:00", "12:00"),
    "afternoon": ("12:00", "18:00"),
    "evening": ("17:00", "23:59"),
    "tonight": ("17:00", "23:59"),
    "night": ("18:00", "23:59"),
    "breakfast": ("06:00", "11:00"),
    "brunch": ("09:00", "14:00"),
    "lunch": ("11:00", "15:00"),
    "lunchtime": ("11:00", "15:00"),
    "dinner": ("17:00", "23:00"),
    "dinnertime": ("17:00", "23:00"),
    "supper": ("17:00", "23:00"),
    "teatime": ("16:00", "19:00"),
}
_SMALL_HOURS = 4 * 60  # "1 at night" and "12 tonight" are after midnight
_FRACTIONS = {"quarter": 15, "half": 30}


def find_times(message: Scan) -> list[Mark]:
    parts = _PERIODS.find(message)
    times = [time for time in _TIMES.find(message) if isinstance(time, Time)]
    ranges = []
    for index, (low, high) in enumerate(pairwise(tuple(times))):
        link = " ".join(message.keys_in(low.end, high.start)) or message.text[low.end : high.start]
        is_between = link == "and" and message.key_before(low.start) == "between"
        if is_between or link in ("to", "until", "-", "dash", "or"):
            low, high = times[index : index + 2] = _share_half(times[index], high)
            if link != "or":
                ranges.append(Period(low.start, high.end, low, high))
    return [*times, *parts, *ranges]


def _share_half(low: Time, high: Time) -> tuple[Time, Time]:
    """In "7 to 9pm" the 7 is in the evening, and in "11am to 2" the 2 is in the afternoon."""
    if len(high.readings) == 1 and low.readings[-1] < high.readings[0]:
        return Time(low.start, low.end, low.readings[-1:], low.is_figures), high
    later = [reading for reading in high.readings if reading > low.readings[0]]
    if len(low.readings) == 1 and later and minutes(later[0]) - minutes(low.readings[0]) < _NOON * 3 // 4:
        return low, Time(high.start, high.end, (later[0],), high.is_figures)
    return low, high


def _readings(hit: Hit, hour: int, minute: int, is_padded: bool) -> Sequence[int]:
    """In minutes since midnight."""
    half, time = hit.words("half") or hit.words("part") or hit.words("first"), hour % 12 * 60 + minute
    if hit.key("hour") in ("noon", "mid day"):
        return [_NOON + minute]
    if hour > 12 or hour == 0:
        return [hour * 60 + minute]
    if not half:
        return [hour * 60 + minute] if is_padded else [time, time + _NOON]
    if half[-1] in ("night", "tonight") and time < _SMALL_HOURS:
        return [time]
    return [time if {"am", "a", "morning", "midnight"}.intersection(half) else time + _NOON]


def _time(hit: Hit, readings: Iterable[int], is_figures: bool = False) -> Time:
    return Time(*hit.span, tuple(sorted(clock(each % DAY_MINUTES) for each in readings)), is_figures)


def _clock(hit: Hit) -> Mark:
    """An hour, with any minutes after it and any offset before it."""
    hour, minute, written = hit.value("hour"), hit.value("minute"), hit.tokens("hour")[0]
    if written.key in ("#3", "#4", "#year", "=many"):
        hour, minute = divmod(hour, 100)
    if hour > 24 or minute > 59:
        return impossible(hit)
    offset = hit.words("offset")
    if "hour" in offset:
        moved = length(hit.tokens("offset"))
        shift = int(moved.hours * 60 + moved.minutes)
    else:
        shift = hit.value("offset") or sum(_FRACTIONS.get(key, 0) for key in offset)
    is_before = hit.key("side") in ("to", "until", "before", "of")
    is_padded = written.text.startswith("0") or written.key in ("#4", "=many")
    readings = _readings(hit, hour, minute, is_padded)
    if is_before and hour == 12 and {"am", "morning"} & {*hit.words()}:  # "ten to twelve in the morning"
        readings = [_NOON + minute]
    is_figures = not offset and "colon" in hit.words()
    time = _time(hit, (each + (-shift if is_before else shift) for each in readings), is_figures)
    is_of_midnight = hour == 24 or "midnight" in hit.words() or hit.key("hour") == "mid night"
    is_past_the_day = is_of_midnight and time.readings[-1] < "01:00"
    return replace(time, exact=clock(DAY_MINUTES + minutes(time.readings[0]))) if is_past_the_day else time


def _from_now(hit: Hit) -> Mark:
    moment = soon(hit)
    time, exact = _time(hit, [moment.hour * 60 + moment.minute]), written(moment, hit.message.zone)
    return time if exact in time.readings else replace(time, exact=exact)


def _part(hit: Hit) -> Mark:
    keys = hit.words()
    low, high = next(_PARTS[key] for key in keys if key in _PARTS)
    middle = clock((minutes(low) + minutes(high) + 1) // 120 * 60)
    low, high = (low, middle) if "early" in keys else (middle, high) if "late" in keys else (low, high)
    return Period(*hit.span, Time(*hit.span, (low,)), Time(*hit.span, (high,)), is_named=True)


_NAMES: Names = {
    **LENGTHS,
    "HOUR": figures(0, 24) | spelt(1, 24),
    "LONE_HOUR": (figures(1, 24) | spelt(2, 24)),
    "LATE_HOUR": figures(13, 24),
    "TWO_FIGURES": {f"{n:02}" for n in range(100)},
    "MINUTE": {f"{n:02}" for n in range(60)} | spelt(10, 59),
    "SURE_MINUTE": {f"{n:02}" for n in (*range(10), *range(13, 60))} | spelt(13, 59),
    "LATE_MINUTE": figures(13, 59) | spelt(13, 59),
    "DIGIT": spelt(1, 9),
    "ROUND": {key for n in (5, 10, 20, 25) for key in (str(n), f"={n}")},
    "FEW": figures(1, 59) | spelt(1, 59),
    "NAMED": "noon | midnight | mid [night day]",
    "PART": "[morning afternoon evening night tonight eve]",
    # "Friday evening at 7", but not "good evening at" or "one night at"
    "LEAD": '(?<![good a]) (?<!COUNT) (first: PART) ","? [at around about by]{0,2}',
    "FIRST": "LEAD? (?<![colon dot slash])",
    "HALF": "(half: MERIDIEM | [noon midnight] | a m | p m | p | a (?=STOP))",
    "DAYTIME": '(part: ","? (in the? [early late]? | WHEN | on? WEEKDAY)? PART | in the MERIDIEM)',
    "WHEN": "[this at tomorrow yesterday last early late]",
    "TAIL": "oclock? (o UNKNOWN? clock)? ish? HALF? ish? DAYTIME?",
    "ALONE": "(?!COUNTED | hour | of us | [colon dot slash])",
    "DIAL": "(hour: HOUR | NAMED) ([colon dot] (minute: MINUTE))? ALONE TAIL",
    "MARKED": "(?=MERIDIEM | [a p] m | p | oclock | o UNKNOWN? clock)",
}
_TIMES = Family(
    _NAMES,
    (
        Grip.ALL,
        "FIRST (offset: a? quarter | half | FEW minute) (side: [past after to until before]) DIAL",
        _clock,
    ),
    (Grip.ALL, "FIRST (offset: SHORT) (side: [past after before]) DIAL", _clock),
    (Grip.ALL, "FIRST (offset: FEW) (side: past) DIAL", _clock),
    (Grip.ALL, "FIRST (offset: half) DIAL", _clock),
    (Grip.ALL, "FIRST (offset: a? quarter) (side: of) DIAL", _clock),
    (Grip.ALL, 'FIRST (offset: "=25") (side: to) DIAL', _clock),
    (Grip.SPAN, '([oh o "=0"] | (?<=at) | (?=. hour)) (hour: "=many") (hour | ALONE)', _clock),
    (Grip.ALL, 'FIRST (hour: HOUR) [dash ","] (minute: SURE_MINUTE) (?=MERIDIEM) TAIL', _clock),
    (Grip.NONE, "FIRST (?<!for) (offset: LATE_MINUTE) (side: after) DIAL", _clock),
    (Grip.ALL, "FIRST (?<=[at by about around]) (offset: ROUND) (side: [to after]) DIAL", _clock),
    (Grip.NONE, "FIRST (?<!from) (offset: ROUND) (side: [to after]) DIAL", _clock),
    (
        Grip.ALL,
        'FIRST (hour: FIGURES) [colon ":" h] (minute: TWO_FIGURES) (colon MINUTE)? [hour h]? TAIL',
        _clock,
    ),
    (Grip.ALL, "FIRST (hour: HOUR) dot? (minute: SURE_MINUTE) MARKED TAIL", _clock),
    (Grip.ALL, "FIRST (hour: HOUR) dot (minute: MINUTE) MARKED TAIL", _clock),
    (Grip.ALL, 'FIRST (hour: HOUR | ["#3" "#4" "#year"]) MARKED TAIL', _clock),
    (Grip.ALL, "FIRST (hour: HOUR) [oh o] (minute: DIGIT) TAIL", _clock),
    (Grip.ALL, 'FIRST ["12" "=12"]? (hour: NAMED) DAYTIME?', _clock),
    (Grip.SPAN, "FIRST (hour: HOUR) dot (minute: MINUTE) (?!COUNTED | dot) TAIL", _clock),
    (Grip.ALL, "FIRST (?<!for) (hour: HOUR) (minute: SURE_MINUTE) ALONE TAIL", _clock),
    (Grip.SPAN, "FIRST (hour: HOUR) (minute: SURE_MINUTE) ALONE TAIL", _clock),
    (Grip.NONE, "FIRST (hour: HOUR) (minute: MINUTE) ALONE TAIL", _clock),
    (Grip.ALL, "SOON | NOW", _from_now),
    (Grip.NONE, "SHORT later", lambda hit: None if hit.message.has_history else _from_now(hit)),
    (Grip.SPAN, '(?<![in within]) (hour: LATE_HOUR | ["#4" "#year"]) [hour h]', _clock),
    (Grip.SPAN, "end of [the this]? (day | [today tomorrow] | WEEKDAY) | eod", lambda hit: _time(hit, [-1])),
    (Grip.SPAN, "FIRST (?<=[earlier later sooner] than) (hour: LONE_HOUR) ALONE TAIL", _clock),
    (
        Grip.SPAN,
        'FIRST (?<![under over than]) (hour: LONE_HOUR | ["#3" "#4" "#year"]) ALONE (?!ish COUNTED) TAIL',
        _clock,
    ),
    (
        Grip.SPAN,
        "FIRST ((?<=[at by around about after before until from to and between]) | ^ | (?=. in the))"
        '(hour: "=1") (?=STOP | [in on for to and or until today tomorrow this then sharp] | WEEKDAY) TAIL',
        _clock,
    ),
)
_PERIODS = Family(
    {"PART": set(_PARTS) - {"night"}},
    (
        Grip.SPAN,
        "(?<!good) [early late mid]? (in the)? PART time? | (late? at | late) night"
        "| (?<=[tomorrow the this] | WEEKDAY) night",
        _part,
    ),
)
