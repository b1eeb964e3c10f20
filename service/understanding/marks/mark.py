"""A stretch of a message that could be a value, and the value that it would be."""

from enum import StrEnum, auto
from typing import NamedTuple

import msgspec

from service.schema import Value


class Mark(msgspec.Struct, frozen=True):
    """Characters from the first to one past the last. Marks may overlap: "7" is a number and a time."""

    start: int
    end: int


# The town's own words


class Fit(StrEnum):
    """How words stand for what they could mean, surest first."""

    EXACT = auto()  # but for case, accents, plurals, spacing and articles
    ALIAS = auto()
    MISSPELT = auto()
    PARTIAL = auto()


class Meaning(NamedTuple):
    domain: str
    field: str | None = None  # None if the words name the domain
    value: Value | None = None  # None if they name the field
    row: str | None = None  # if the value is a name. A booked venue that the town has lost has none


class Term(Mark, frozen=True):
    """Words for a value, a name, a field or a domain: all that they could mean with this fit."""

    meanings: tuple[Meaning, ...]
    fit: Fit = Fit.EXACT


# Quantities


class Number(Mark, frozen=True):
    value: float


class Money(Mark, frozen=True):
    amount: float
    currency: str  # ISO 4217. "$" is the town's own dollar, if it has one


class Party(Mark, frozen=True):
    """People, counted in words: "my wife and I", "two adults and a child", "4 people"."""

    size: int


class Position(Mark, frozen=True):
    """Places in a list, from 0, where -1 is the last. There are none for "both" and "all of them"."""

    indexes: tuple[int, ...]


class Unit(StrEnum):
    MINUTES = auto()
    DAYS = auto()  # or nights
    PEOPLE = auto()
    ANY = auto()  # "two fewer"


class Duration(Mark, frozen=True):
    amount: int
    unit: Unit


class Step(Mark, frozen=True):
    """A move up or down: "an hour later", "one more person", "the day before"."""

    amount: int
    unit: Unit


# Dates and times


class Day(Mark, frozen=True):
    date: str  # ISO
    nights: int | None = None  # if it is a span: "from Friday to Sunday", "the weekend"
    is_weekend: bool = False  # its last night ends on Monday, which is no day of it
    is_weekday: bool = False  # only a weekday was given, so it also fits a booking in a later week
    has_wrong_weekday: bool = False
    is_doubtful: bool = False  # another day may well be meant


class Time(Mark, frozen=True):
    """Use `choose_time` to settle it."""

    readings: tuple[str, ...]  # HH:MM; the morning's and then the afternoon's, if the words leave that open
    is_figures: bool = False  # written as a timetable has it: "5:15", but not "5" or "five fifteen"
    # If the reading loses something: "24:00" ends its day, and "01:30+00:00" is in an hour that comes twice.
    exact: str = ""


class Period(Mark, frozen=True):
    """A part of the day, or "between 7 and 9pm", whose ends are also marked as times."""

    low: Time
    high: Time
    is_named: bool = False  # "evening", "lunchtime"


# Codes


class Phone(Mark, frozen=True):
    text: str


class Email(Mark, frozen=True):
    text: str


class Reference(Mark, frozen=True):
    text: str


KINDS = (Term, Number, Money, Party, Position, Duration, Step, Day, Time, Period, Phone, Email, Reference)
