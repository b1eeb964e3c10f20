"""Dates and times in words that can mean only the one value."""

from datetime import date, timedelta
from random import Random

from service.schema.calendar import minutes

NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen"),
)
_MINUTES = {10: "ten", 15: "fifteen", 20: "twenty", 30: "thirty", 40: "forty", 45: "forty five", 50: "fifty"}


def number(rng: Random, value: float) -> str:
    is_spelt = value == int(value) and value < len(NUMBERS) and rng.random() < 0.3
    return NUMBERS[int(value)] if is_spelt else f"{value:g}"


def random_date(rng: Random, today: date) -> date:
    """Mostly within the week."""
    soonest, latest = rng.choice(((0, 0), (1, 1), (1, 6), (2, 6), (2, 6), (7, 25), (7, 150)))
    return today + timedelta(rng.randint(soonest, latest))


def random_time(rng: Random, hours: tuple[int, int]) -> str:
    return f"{rng.randint(*hours):02}:{rng.choice((0, 0, 0, 0, 0, 30, 30, 30, 15, 45, 20, 10, 50)):02}"


def ordinal(day: int) -> str:
    return f"{day}{'th' if 10 < day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"


def say_date(rng: Random, day: date, today: date, locale: str) -> tuple[str, str]:
    """The words, and the preposition that they would take."""
    ahead = (day - today).days
    nth, month = ordinal(day.day), f"{day:%B}"
    if rng.random() < 0.85:
        if ahead in (0, 1):
            return ("today" if ahead == 0 else rng.choice(["tomorrow"] * 12 + ["tmrw", "tomorow"])), ""
        if ahead == 2 and rng.random() < 0.2:
            return "the day after tomorrow", ""
        if 1 < ahead < 7:
            if day.weekday() > today.weekday() and rng.random() < 0.15:
                return f"this {day:%A}", ""
            if day.weekday() < today.weekday() and rng.random() < 0.15:
                return f"next {day:%A}", ""
            return f"{day:%A}" if rng.random() < 0.93 else f"{day:%a}", "on "
    forms = [
        f"{day.day} {month}",
        f"{nth} {month}",
        f"the {nth} of {month}",
        f"{month} {day.day}",
        f"{month} {nth}",
        f"{day:%b} {day.day}",
        f"{day.day} {day:%b}",
        f"{day:%A} {day.day} {month}",
        f"{day:%A}, {month} {nth}",
        f"{day:%A} the {nth} of {month}",
        rng.choice((f"{day.day} {month} {day.year}", day.isoformat())),
        f"{day.month}/{day.day}" if locale == "en_US" else f"{day:%d/%m}",
    ]
    if 0 < ahead < 27:
        forms += [f"the {nth}"] * 4 + [f"{day:%A} the {nth}"]
    return rng.choice(forms), "on "


def say_time(rng: Random, time: str, may_be_bare: bool) -> str:
    """A bare time leaves out which half of the day it is in."""
    hour, minute = divmod(minutes(time), 60)
    dial = hour % 12 or 12
    half = rng.choice(
        ("am", "am", " am", " a.m.", "AM") if hour < 12 else ("pm", "pm", " pm", " p.m.", " PM")
    )
    part = "in the morning" if hour < 12 else "in the afternoon" if hour < 17 else "in the evening"
    if may_be_bare and rng.random() < 0.4:
        return say_bare_time(rng, time)
    if minute:
        figures = f"{dial}:{minute:02}"
        forms = [figures + half] * 4 + [f"{dial}.{minute:02}{half}", f"{figures} {part}"]
        forms += [
            rng.choice(
                (
                    f"{dial} {minute:02}{half}",
                    f"{dial}{minute:02}{half}",
                    f"{say_bare_time(rng, time)} {part}",
                )
            )
        ]
    else:
        forms = [f"{dial}{half}"] * 5 + [f"{dial}:00{half}", f"{NUMBERS[dial]} {half.strip()}"]
        forms += ["noon", "midday"] * 2 if hour == 12 else [f"{say_bare_time(rng, time)} {part}"]
    return rng.choice(forms + [time] * (4 if hour > 11 or hour < 10 else 2 * may_be_bare))


def say_bare_time(rng: Random, time: str) -> str:
    hour, minute = divmod(minutes(time), 60)
    dial = hour % 12 or 12
    said = number(rng, dial)
    if not minute:
        return rng.choice((said, said, said, said, f"{said} o'clock"))
    spoken = {
        15: [f"quarter past {said}"],
        30: [f"half past {said}", f"half {said}"],
        45: [f"quarter to {dial % 12 + 1}"],
    }
    forms = [f"{dial}:{minute:02}"] * 3 + [f"{dial}.{minute:02}", *spoken.get(minute, ())]
    return rng.choice(forms + ([f"{NUMBERS[dial]} {_MINUTES[minute]}"] if minute in _MINUTES else []))
