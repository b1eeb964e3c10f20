"""Days that take their meaning from a booking, or whose meaning is in doubt."""

from collections.abc import Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from service.schema.calendar import DATE_KEY, WEEKDAYS
from service.schema.details import STAY
from service.understanding.marks.mark import Day
from service.understanding.marks.patterns import Scan

_DEFINITE = ("the", "that")
_FURTHEST_UNREAD = timedelta(days=180)  # "1 May", said on the 3rd, is more likely a slip than next year's


def anchored(day: Day, others: Sequence[Day], message: Scan) -> Day:
    """With a stay from Friday the 14th, "Saturday" is the 15th, and not the next to come."""
    context, said = message.context, date.fromisoformat(day.date)
    today, words = context.now.date(), [message.key_before(day.start), *message.keys_in(day.start, day.end)]
    if (
        day.is_weekday
        and (meant := _of_outing(said, others, message, is_definite=words[0] in _DEFINITE)) > said
    ):
        return replace(day, date=meant.isoformat(), is_doubtful=True)
    is_far = said > today + _FURTHEST_UNREAD and str(said.year) not in message.text
    # Said on a Tuesday, "this Tuesday" is today to some, and a week away to others.
    may_be_today = "this" in words[:2] and WEEKDAYS[today.weekday()] in words
    return replace(day, is_doubtful=True) if is_far or may_be_today else day


def _of_outing(coming: date, others: Sequence[Day], message: Scan, *, is_definite: bool) -> date:
    """That weekday within a stay. "The Saturday" is also the one nearest to any other booking."""
    context = message.context
    held = [*context.details.values(), *(each.details for each in context.bookings)]
    held += (each.details for each in context.pending)
    dated = [(each[DATE_KEY], each.get(STAY.key, "")) for each in held if DATE_KEY in each]
    dated += ((each.date, str(each.nights)) for each in others if each.nights and not each.is_weekend)
    spans = [(date.fromisoformat(first), int(nights) if nights.isdecimal() else 0) for first, nights in dated]
    for first, nights in reversed(spans):
        if nights and (offset := (coming - first).days % 7) <= nights:
            return first + timedelta(offset)
    return (
        coming + timedelta(weeks=round((spans[-1][0] - coming).days / 7)) if spans and is_definite else coming
    )
