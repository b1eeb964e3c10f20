"""What could be a value in a message: the town's own words, dates, times, numbers and codes."""

from service.understanding.marks.halves import choose_period, choose_time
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

__all__ = [
    "KINDS",
    "MAX_MARKS",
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
]
