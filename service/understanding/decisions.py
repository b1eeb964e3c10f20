"""What the network decides about each thing that it is asked about."""

from collections.abc import Iterable
from enum import StrEnum, auto

from service.dialogue.commands import Browsing, Cancel, Change, Show, Signal


class Verdict(StrEnum):
    # Of the request
    CHANGE = auto()
    CANCEL = auto()
    SHOW = auto()
    ALL = auto()  # of the bookings
    NOTE = auto()
    NO_NOTE = auto()
    TOTAL = auto()
    ALTERNATIVE = auto()  # to the request before
    WISH = auto()  # that no field holds
    QUESTION = auto()  # the same

    # Of a domain
    RAISED = auto()
    EITHER = auto()  # the words fit it and another equally
    SEEK = auto()
    DESCRIBE = auto()
    COMPARE = auto()
    BOOK = auto()
    INSTEAD = auto()
    RETURN = auto()
    AGAIN = auto()
    OTHER = auto()  # of two rows, the one that is not in focus
    FREE_TIMES = auto()
    FIRST_FREE_TIME = auto()
    LAST_FREE_TIME = auto()

    # Of a domain, a mark or some words, if they pick out a booking
    TO_CHANGE = auto()
    TO_CANCEL = auto()
    TO_SHOW = auto()

    # Of a slot
    ASK = auto()
    REFER = auto()
    RETRACT = auto()
    ALL_OF = auto()
    LOWEST = auto()
    LOWER = auto()
    HIGHEST = auto()
    HIGHER = auto()

    # Of a slot, if it is given a value that no mark holds
    ANY = auto()
    WITH = auto()
    WITHOUT = auto()
    WORDS = auto()  # those that the probe points to
    NOT_WORDS = auto()
    FREE = auto()
    NOW = auto()
    ONE = auto()
    TWO = auto()
    ONE_MORE = auto()
    ONE_FEWER = auto()
    WEEK_LATER = auto()
    GUESTS = auto()  # the sum of those that the tokens are tagged as

    # Of a value for a slot
    IS = auto()
    NOT = auto()
    FROM = auto()
    ABOVE = auto()
    UP_TO = auto()
    BELOW = auto()
    PLUS = auto()
    MINUS = auto()
    WHETHER = auto()  # it is asked about, and not wished for
    AM = auto()  # of a time that does not say
    PM = auto()

    # Of a row
    PICKED = auto()
    COMPARED = auto()

    # Of another domain, for a slot that refers to it
    SOURCE = auto()


Decision = Signal | Browsing | Verdict
DECISIONS: tuple[Decision, ...] = (*Signal, *Browsing, *Verdict)

ORDERS: dict[type[Change | Cancel | Show], tuple[Verdict, Verdict]] = {
    Change: (Verdict.CHANGE, Verdict.TO_CHANGE),
    Cancel: (Verdict.CANCEL, Verdict.TO_CANCEL),
    Show: (Verdict.SHOW, Verdict.TO_SHOW),
}
PICKS_BOOKING = (Verdict.TO_CHANGE, Verdict.TO_CANCEL, Verdict.TO_SHOW)
SORTS = (Verdict.LOWEST, Verdict.LOWER, Verdict.HIGHEST, Verdict.HIGHER)
VACANCIES = (Verdict.FREE_TIMES, Verdict.FIRST_FREE_TIME, Verdict.LAST_FREE_TIME)
UNHELD = (Verdict.WISH, Verdict.QUESTION)
AM_PM = (Verdict.AM, Verdict.PM)
BOUNDS = (Verdict.FROM, Verdict.ABOVE, Verdict.UP_TO, Verdict.BELOW)
UNMARKED = (
    *(Verdict.ANY, Verdict.WITH, Verdict.WITHOUT, Verdict.WORDS, Verdict.NOT_WORDS, Verdict.FREE),
    *(Verdict.NOW, Verdict.ONE, Verdict.TWO, Verdict.ONE_MORE, Verdict.ONE_FEWER),
    *(Verdict.WEEK_LATER, Verdict.GUESTS),
)
USES = (Verdict.IS, Verdict.NOT, *BOUNDS, Verdict.PLUS, Verdict.MINUS)

_EXCLUSIVE: tuple[tuple[Decision, ...], ...] = (
    tuple(Browsing),
    (Verdict.RAISED, Verdict.EITHER),
    PICKS_BOOKING,
    SORTS,
    VACANCIES,
    AM_PM,
    UNMARKED,
    (*USES, Verdict.PICKED, Verdict.COMPARED),
)
GROUPS = (*_EXCLUSIVE, *((each,) for each in DECISIONS if not any(each in group for group in _EXCLUSIVE)))
"""A probe takes one decision of each group, or none."""

AKIN: tuple[tuple[Decision, ...], ...] = (
    tuple(Browsing),
    VACANCIES,
    (Verdict.LOWEST, Verdict.LOWER),
    (Verdict.HIGHEST, Verdict.HIGHER),
    (Verdict.FROM, Verdict.ABOVE),
    (Verdict.UP_TO, Verdict.BELOW),
)
"""Doubt between these is not doubt that one of them is meant."""

_BITS = {decision: 1 << index for index, decision in enumerate(DECISIONS)}


def bit(decision: Decision) -> int:
    return _BITS[decision]


def bits(decisions: Iterable[Decision]) -> int:
    """A set of decisions, as the network takes it."""
    return sum(_BITS[decision] for decision in set(decisions))
