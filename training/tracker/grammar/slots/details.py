"""Slots for dates, times and the other details of a booking."""

from datetime import date, timedelta
from functools import partial

from service.schema import Role, Shape
from service.schema.calendar import clock, minutes
from training.tracker.grammar import dates, names
from training.tracker.grammar.scope import Scope, Slots, Words, required


def date_words(scope: Scope, day: date, part: str = "date") -> Words:
    text, before = dates.say_date(scope.rng, day, scope.context.now.date(), scope.town.locale)
    return Words(text, part, day.isoformat(), before)


def _on_date(scope: Scope) -> Words:
    today = scope.context.now.date()
    if scope.rng.random() < 0.04:
        days = scope.rng.randint(2, 14)
        return Words(f"in {dates.number(scope.rng, days)} days", "date", str(today + timedelta(days)))
    return date_words(scope, dates.random_date(scope.rng, today))


def _date(scope: Scope) -> Words:
    return date_words(scope, dates.random_date(scope.rng, scope.context.now.date()))._replace(before="")


def some_weekday(scope: Scope) -> Words:
    day = scope.context.now.date() + timedelta(scope.rng.randint(1, 6))
    return Words(f"{day:%A}", "date", day.isoformat())


def _wrong_weekday(scope: Scope) -> Words:
    day = scope.context.now.date() + timedelta(scope.rng.randint(3, 90))
    other = day + timedelta(scope.rng.randint(1, 6))
    form = scope.one_of((f"{day.day} {day:%B}", f"{day:%B} {dates.ordinal(day.day)}"))
    return Words(f"{other:%A} {form}", "date", day.isoformat())


def _stay(scope: Scope) -> str:
    today, nights = scope.context.now.date(), scope.rng.randint(1, 5)
    first = today + timedelta(scope.one_of((1, 2, 3, 4, 5, 6, scope.rng.randint(7, 90))))
    last = first + timedelta(nights)
    forms = [
        (f"{first.day} {first:%B}", f"{last.day} {last:%B}"),
        (f"{first:%B} {first.day}", f"{last:%B} {last.day}"),
    ]
    if (first - today).days < 7:
        forms = [(f"{first:%A}", f"{last:%A}")]
    start, end = scope.one_of(forms)
    return f"`date={first} {start}` (to|to|until|till|through) `nights={nights} {end}`"


def some_time(scope: Scope) -> Words:
    time = dates.random_time(scope.rng, scope.entry.hours)
    hour = minutes(time) // 60
    is_plain = not scope.entry.hours[0] <= (hour + 12) % 24 <= scope.entry.hours[1]
    # A timetable's "5:15" is in the morning, and a venue's "at 9" turns on its hours.
    may_be_bare = is_plain and (10 <= hour <= 21 if scope.domain.shape is Shape.VENUES else 8 <= hour <= 12)
    return Words(dates.say_time(scope.rng, time, may_be_bare), "time", time)


def _clock_time(scope: Scope) -> Words:
    """One that could not be a number of people."""
    time = dates.random_time(scope.rng, (12, max(12, scope.entry.hours[1])))
    return Words(dates.say_time(scope.rng, time, may_be_bare=False), "time", time)


def _bare_time(hours: tuple[int, int], scope: Scope) -> Words:
    time = dates.random_time(scope.rng, hours)
    return Words(dates.say_bare_time(scope.rng, time), "time", time)


def _period(scope: Scope) -> str:
    low = scope.one_of((7, 8, 9, 9, 10, 13, 14, 15, 16, 17, 18, 19))
    high = low + scope.rng.randint(1, 2)
    half = "am" if high < 12 else "pm"
    ends = [
        (f"{low:02}:00", f"{high:02}:00"),
        (f"{low % 12}{'am' if low < 12 else 'pm'}", f"{high % 12 or 12}{half}"),
    ]
    ends += [(str(low), str(high))] if low < 12 else [(str(low % 12), f"{high % 12}{half}")]
    start, end = scope.one_of(ends)
    return f"between `low={low:02}:00 {start}` and `high={high:02}:00 {end}`"


def _soon(scope: Scope) -> Words:
    text, wait = scope.one_of(
        (
            ("an hour", 60),
            ("half an hour", 30),
            ("two hours", 120),
            ("20 minutes", 20),
            ("15 mins", 15),
            ("3 hours", 180),
        )
    )
    return Words(f"in {text}", "time", clock(minutes(f"{scope.context.now:%H:%M}") + wait))


def _count(part: str, counts: tuple[int, ...], scope: Scope) -> Words:
    count = scope.one_of(counts)
    return Words(dates.number(scope.rng, count), part, str(count))


def _invented(kind: str, scope: Scope) -> Words:
    text = names.invented(scope.rng, scope.setting.catalogue, kind)
    return Words(text.lower() if kind == "email" else text, kind, None)


def _details(is_all: bool, scope: Scope) -> str:
    """Each in its own rule, with the party, date and time in any order."""
    roles = [
        each.role for each in required(scope.domain.details).values() if is_all or scope.rng.random() < 0.5
    ]
    early = [each for each in required(roles) if each not in (Role.PERSON, Role.PHONE, Role.EMAIL)]
    rules = scope.rng.sample(early, len(early)) + [each for each in roles if each not in early]
    return scope.one_of((" ", " ", " ", ", ")).join(f"<give_{each}>" for each in rules)


def _answers(is_all: bool, scope: Scope) -> str:
    question, domain = scope.context.said[-1], scope.domain
    asked = [domain.details[key].role for key in question.details] + [
        domain.fields[key].role for key in question.fields
    ]
    if len(asked) == 1:
        return f"<answer_{asked[0]}>"
    chosen = scope.rng.sample(asked, len(asked) if is_all else 1)
    return scope.one_of((" ", ", ", ", ", " and ")).join(f"<tell_{each}>" for each in chosen)


SLOTS: Slots = {
    "date": _date,
    "on_date": _on_date,
    "weekday": some_weekday,
    "wrong_weekday": _wrong_weekday,
    "stay": _stay,
    "time": some_time,
    "clock_time": _clock_time,
    "evening": partial(_bare_time, (18, 21)),
    "afternoon": partial(_bare_time, (13, 16)),
    "morning": partial(_bare_time, (8, 11)),
    "period": _period,
    "soon": _soon,
    "party": partial(_count, "party", (2, 2, 2, 2, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 11, 12, 15, 25)),
    "nights": partial(_count, "nights", (2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 10, 14)),
    "few": partial(_count, "few", (2, 2, 3, 4)),
    **{kind: partial(_invented, kind) for kind in ("person", "phone", "email")},
    "all_details": partial(_details, True),
    "some_details": partial(_details, False),
    "all_answers": partial(_answers, True),
    "one_answer": partial(_answers, False),
}
