"""The things that a reply can do, and the plan that says which of them it owes."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto

import msgspec

from service.booking.record import Request, Status
from service.dialogue.costs import Cost
from service.schema import Constraint, Order


class Move(StrEnum):
    """Each comment names the parts of `Act` that the move uses, besides its domain."""

    GREET = auto()
    WELCOME = auto()  # "you're welcome"
    FAREWELL = auto()
    ACKNOWLEDGE = auto()  # "all right"
    STARTED_OVER = auto()
    SCOPE = auto()  # what the agent can help with: the town's domains
    NOT_UNDERSTOOD = auto()
    OFF_TOPIC = auto()  # "I can't help with that"
    ENGLISH_ONLY = auto()
    EMERGENCY = auto()
    HANDOVER = auto()  # texts: the town's contact, or none if it has none
    PASSED_ON = auto()  # the conversation has gone to the owner. texts: where the user can be reached
    CANNOT_CHECK = auto()  # texts: wishes, in the user's words. gaps: other rows than these fit them
    CANNOT_ANSWER = auto()  # texts: questions, in the user's words
    QUOTE = auto()  # texts: the operator's answer, word for word
    HINT = auto()  # fields or details: what kind of answer they take. texts: some of the field's values

    COUNT = auto()  # count, wanted, gaps
    OFFER = (
        auto()
    )  # rows: one that is new to the user. fields, extras, order; gaps if some do not say, count if tied
    LIST = auto()  # rows: a few, in order. fields: of each; extras, of some. order. count: those left out
    INFORM = auto()  # rows: one that the user knows of. fields, extras. With none: "I have found X"
    SHARED = auto()  # fields, in which all the matches are as rows[0] is; the row itself is not named
    UNKNOWN = auto()  # rows: one. fields: those that it does not say. With none: where it is
    OPEN = auto()  # rows: one, which is open at the one `OpenAt` in wanted. fields: its hours, to be stated
    CLOSED = auto()  # the same, for one that is closed
    DISTANCE = auto()  # rows: two, both with a position; or one, and an order that is near a landmark
    BEST = auto()  # rows: of those just compared, the first in the order, with any that tie with it
    FITS = auto()  # rows: one. texts: its own words, which are about what the user wished or asked
    TOTAL = auto()  # costs: each with its working, and then their sum. count: the party that shares it
    NO_TOTAL = auto()  # request: a booking that has no price to go by. With none: nothing has one
    NO_BASIS = auto()  # the price does not say what it is for; with fields, whether each person pays it
    NO_MATCH = auto()  # wanted, gaps. For a timetable: no direct journey
    NO_MORE = auto()  # no other row matches; with an order, none that goes further in it
    BEYOND_TIMETABLE = auto()  # texts: the date
    GONE = auto()  # the row that was in focus is no longer listed

    READ_BACK = auto()  # request: all of it, as not yet done. costs: its own, if known. count: those ahead
    DONE = auto()  # request: all of it, with its reference, as made, changed or cancelled
    REQUESTED = auto()  # request: all of it, with its reference, as sent and not yet confirmed
    REFUSED = auto()  # request: the operator would not do it. A refused change leaves the booking as it was
    STATUS = auto()  # request: the booking as it is now, with its reference. status
    ALREADY_BOOKED = auto()  # request: the booking, with its reference
    REPLACING = auto()  # request: a booking that stands, which the agent can cancel once the new one is made
    QUEUED = auto()  # request: as much as is known of one that the agent will come to. count: those ahead
    CLASH = auto()  # request: a booking that stands, at the time of one that is read back
    NOTED = auto()  # texts: a note, which is kept for a booking that has yet to be read back
    LONG_NOTE = auto()  # words were left out of a note, which would have been too long
    DROPPED = auto()  # "I have not gone ahead with that": the booking, change or cancellation is not made
    NO_BOOKING = auto()  # there is none; with texts, none that fits those: a name, a reference or a noun
    MORE_BOOKINGS = auto()  # count: that stand, besides those just stated
    TOO_MANY_GUESSES = auto()  # no more references will be looked up for now
    NOT_BOOKABLE = auto()
    PAST = auto()  # texts: the date, then the time if the date is today
    NO_SUCH_TIME = auto()  # texts: the date and the time, which the clocks skip
    WRONG_WEEKDAY = auto()  # texts: the date, whose true weekday is to be said
    OUT_OF_RANGE = auto()  # details: one. A number is from 1 to its limit; any other kind is just not valid
    SAME_PLACE = auto()  # a journey would end where it starts

    # In these, each of the alternatives says when: a date, and such other details as bear on room.
    FREE_TIMES = auto()  # rows: one. alternatives: on one day. texts: what `Vacancies` wants, if no time
    NO_ROOM = auto()  # rows: one, or none for all the matches. alternatives: one. texts: why. count
    LEFT_OUT = auto()  # alternatives: one, for which the search leaves out the venues with no room
    BOOKING_LIMIT = auto()  # the visitor holds as many bookings as one may

    ASK_NEED = auto()  # "how can I help?"
    ASK_MORE = auto()  # "anything else?"
    ASK_CONTACT = auto()  # where a person can reach the user
    ASK_FIELD = auto()  # fields: all are asked for. If there are none, one or two of the extras
    ASK_RELAX = auto()  # fields: constraints to do without or to change
    ASK_PICK = auto()  # "which one?"
    ASK_SUITS = auto()  # "would that suit you?"
    ASK_MEANT = auto()  # texts: the readings. fields: the one that they are values of; none for domains
    ASK_BOOK = auto()  # "shall I book it?"
    ASK_DETAIL = auto()  # details: all are asked for. rows or request: what it is about, if it must say
    ASK_CONSENT = auto()  # "shall I go ahead?", after the read-backs
    ASK_WHICH = auto()  # which of the bookings just stated to act on. texts: the `Action`
    ASK_CHANGE = auto()  # what to change about it
    ASK_ALTERNATIVE = auto()  # alternatives: would one of them do. With texts, the one just named

    @property
    def is_question(self) -> bool:
        return self.startswith("ask_")


class Act(msgspec.Struct, frozen=True, omit_defaults=True):
    move: Move
    domain: str | None = None
    rows: tuple[str, ...] = ()  # keys
    fields: tuple[str, ...] = ()  # that it must speak of. In an act that was made: all that it spoke of
    extras: tuple[str, ...] = ()  # fields that it may speak of too. The row knows each that can be stated
    details: tuple[str, ...] = ()
    wanted: dict[str, Constraint] = {}  # the search, all of which is said. It holds no `Anything`
    either: tuple[dict[str, Constraint], ...] = ()  # alternatives, beside `wanted`
    gaps: bool = False  # some rows do not say, so these are only those "listed as" wanted
    count: int | None = None
    order: Order | None = None  # to be said: "the cheapest", "the nearest to X"
    request: Request | None = None
    status: Status | None = None
    costs: tuple[Cost, ...] = ()
    is_untold: bool = False  # the booking is only a record, and the venue has not heard of it
    alternatives: tuple[dict[str, str], ...] = ()
    texts: tuple[str, ...] = ()  # said as they are; a date is said in full
    is_aside: bool = False  # of a request that a later one has followed, so that its rows take no focus

    def is_like(self, other: "Act") -> bool:
        """Whether two questions ask for the same, more or less."""
        mine, others = ({*act.fields, *act.extras, *act.details} for act in (self, other))
        is_same_move = (self.move, self.domain) == (other.move, other.domain)
        return is_same_move and (mine == others or not mine.isdisjoint(others))


def read_back(acts: Iterable[Act]) -> tuple[Request, ...]:
    return tuple(act.request for act in acts if act.move is Move.READ_BACK and act.request)


Ending = tuple[Act, ...]


@dataclass(frozen=True, slots=True)
class Plan:
    """One part of a reply: all that is owed, in order, and then one of the endings.

    A model chooses the ending and the extras. The fixed rule takes the first ending and no extras, or the
    first extra where a question needs one. No move comes twice on the way through, and a question comes last.
    """

    owed: tuple[Act, ...] = ()
    endings: tuple[Ending, ...] = ((),)
    matches: int | None = None  # how many rows meet the search, if the part is about one

    @classmethod
    def telling(cls, *owed: Act) -> "Plan":
        """Only tells. If it comes last, the model may go on to ask whether there is anything else."""
        return cls(owed, ((Act(Move.ASK_MORE),), ()))

    @classmethod
    def asking(cls, *acts: Act) -> "Plan":
        """The last of the acts is the question."""
        return cls(acts[:-1], (acts[-1:],))

    @property
    def domain(self) -> str | None:
        acts = (*self.owed, *(act for ending in self.endings for act in ending))
        return next((act.domain for act in acts if act.domain), None)
