"""What could be a value in a message: the town's own words, dates, times, numbers and codes."""

from service.schema.calendar import NIGHT_ENDS
from service.understanding.marks.mark import (
    KINDS,
    Day,
    Duration,
    Email,
    Fit,
    Mark,
    Meaning,
    Money,
    Number,
    Party,
    Period,
    Phone,
    Position,
    Reference,
    Step,
    Term,
    Time,
    Unit,
)
from service.understanding.marks.marker import MAX_MARKS, Marker
from service.understanding.marks.meridiem import choose_period, choose_time, typical_time

__all__ = [
    "KINDS",
    "MAX_MARKS",
    "NIGHT_ENDS",
    "Day",
    "Duration",
    "Email",
    "Fit",
    "Mark",
    "Marker",
    "Meaning",
    "Money",
    "Number",
    "Party",
    "Period",
    "Phone",
    "Position",
    "Reference",
    "Step",
    "Term",
    "Time",
    "Unit",
    "choose_period",
    "choose_time",
    "typical_time",
]
