"""Dates and times in the form that constraints and bookings hold them."""

from datetime import date, timedelta

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DATE_KEY = "date"  # in a booking's details, whatever a timetable calls its field
WEEKDAY_KEY = "day"  # stands beside each date that a client sees; a booking of format 1 has it alone
DAY_MINUTES = 24 * 60
NIGHT_ENDS = "05:00"


def weekday(day: str) -> str:
    """Of a date, or of a day in a weekly timetable, which is a weekday already."""
    return day if day in WEEKDAYS else WEEKDAYS[date.fromisoformat(day).weekday()]


def next_weekday(name: str, today: date) -> date:
    """Never today, which people call "today"."""
    return today + timedelta((WEEKDAYS.index(name) - today.weekday() - 1) % 7 + 1)


def days_after(day: str, days: int) -> str:
    """It stops at either end of the calendar."""
    ordinal = date.fromisoformat(day).toordinal() + days
    return date.fromordinal(min(max(ordinal, 1), date.max.toordinal())).isoformat()


def minutes(time: str) -> int:
    """Since midnight. A timetable's day runs on past 24:00. An offset from UTC is passed over."""
    hour, minute = time.split(":")[:2]
    return int(hour) * 60 + int(minute[:2])


def clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
