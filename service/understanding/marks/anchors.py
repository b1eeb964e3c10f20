"""Days that take their meaning from a booking, or whose meaning is in doubt."""

from datetime import date, timedelta

from msgspec.structs import replace

from service.schema.calendar import DATE_KEY, WEEKDAYS
from service.understanding.marks.mark import Day
from service.understanding.marks.patterns import Scan

_FURTHEST_UNREAD = timedelta(days=180)  # "1 May", said on the 3rd, is more likely a slip than next year's


def anchored(day: Day, message: Scan) -> Day:
    """With a stay booked from Friday the 14th, "the Saturday" is the 15th, and not the next to come."""
    context, said = message.context, date.fromisoformat(day.date)
    today, words = context.now.date(), [message.key_before(day.start), *message.keys_in(day.start, day.end)]
    booked = [each.details[DATE_KEY] for each in context.bookings if DATE_KEY in each.details]
    weeks = round((date.fromisoformat(booked[-1]) - said).days / 7) if booked else 0
    if day.is_weekday and weeks > 0 and not {"the", "that"}.isdisjoint(words[:2]):
        return replace(day, date=(said + timedelta(weeks=weeks)).isoformat(), is_doubtful=True)
    is_far = said > today + _FURTHEST_UNREAD and str(said.year) not in message.text
    # Said on a Tuesday, "this Tuesday" is today to some, and a week away to others.
    may_be_today = "this" in words[:2] and WEEKDAYS[today.weekday()] in words
    return replace(day, is_doubtful=True) if is_far or may_be_today else day
