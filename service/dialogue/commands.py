"""The things that a message can do. It becomes a list of these, in the order in which it says them."""

from enum import StrEnum, auto
from typing import Literal

import msgspec

from service.database.faq import FaqEntry
from service.schema import Constraint


class _Command(msgspec.Struct, frozen=True, tag=True): ...


class Signal(StrEnum):
    """A command that needs nothing more said."""

    YES = auto()
    NO = auto()
    DECLINE = auto()  # wants no booking, or not yet; or wants one left as it is: "don't cancel it"
    NEVER_MIND = auto()
    START_OVER = auto()
    REPEAT = auto()

    GREET = auto()
    THANK = auto()
    BYE = auto()  # also "that's all I need"
    REMARK = auto()  # understood, and asks nothing: "my friend arrives on Saturday"
    HELP = auto()  # "what can you do?", "are you a robot?"
    PERSON = auto()
    EMERGENCY = auto()

    OFF_TOPIC = auto()  # a request that no domain of this town serves
    FOREIGN = auto()  # not in English
    UNCLEAR = auto()  # nothing could be made of it
    UNSURE = auto()  # beside other commands: a close decision, or a value left unread. Nothing books at once


COURTESIES = (Signal.GREET, Signal.THANK, Signal.BYE, Signal.REMARK)  # they ask for nothing
MISSES = (Signal.UNCLEAR, Signal.OFF_TOPIC, Signal.FOREIGN)  # the agent can do nothing with them
WITHDRAWALS = (Signal.DECLINE, Signal.NEVER_MIND)  # they call off what was under way
REFUSALS = (Signal.NO, *WITHDRAWALS)
ASIDES = (Signal.UNSURE, Signal.GREET, Signal.THANK)  # they leave the request beside them as it is


class Alarm(_Command, frozen=True):
    """Possibly an emergency. The reply points to the emergency services, and goes on with the message."""


# Beside any of these, a yes or an order is no consent.
DOUBTS = (
    *(*REFUSALS, Signal.START_OVER, Signal.UNSURE, Signal.UNCLEAR, Signal.FOREIGN),
    *(Signal.REPEAT, Signal.PERSON, Signal.EMERGENCY, Alarm),
)


# Searching


class Seek(_Command, frozen=True):
    """Raises a domain: "I need somewhere to stay". Any other command with a domain raises it too."""

    domain: str


class Constrain(_Command, frozen=True):
    """Naming a venue constrains the name. A journey "at" or "after" a time has that as its low bound."""

    domain: str
    field: str
    constraint: Constraint


class Either(_Command, frozen=True):
    """A row may meet any one of these. `update` makes it of searches that `Then` parts as alternatives."""

    domain: str
    searches: tuple[dict[str, Constraint], ...]


class Refer(_Command, frozen=True):
    """Takes a field or detail from what is settled already: "the same day", "a taxi from the hotel"."""

    domain: str
    key: str  # a detail's if the domain has one such, and otherwise a field's
    source: str | None = None  # the domain, if the message names it
    is_end: bool = False  # a stay's last day, and not its first


class Sort(_Command, frozen=True):
    """The cheapest, the first train, the one open latest; or, if relative, a cheaper or a later one."""

    domain: str
    field: str
    is_descending: bool  # wants the highest, or a higher one
    is_relative: bool = False
    than: str | None = None  # the row to go beyond, if the message names one


class Near(_Command, frozen=True):
    """Near a row that the message names, or the one in focus in `source`, or else the last spoken of."""

    domain: str
    row: str | None = None
    source: str | None = None
    is_question: bool = False  # asks how far the domain's row in focus is from it


class Browsing(StrEnum):
    RECOMMEND = auto()  # leaves the choice to the agent
    LIST = auto()
    COUNT = auto()
    MORE = auto()  # another one, or some more


class Browse(_Command, frozen=True):
    domain: str
    how: Browsing


class Pick(_Command, frozen=True):
    """One of the rows that were listed, by its number, position or time."""

    domain: str
    row: str


class Compare(_Command, frozen=True):
    """With no rows, those listed. An `Ask` beside it says on what, and a `Sort` asks which is the most."""

    domain: str
    rows: tuple[str, ...] = ()


class Ask(_Command, frozen=True):
    """About the row in focus. With no field: "tell me about it". `whether` is for "is it open at nine?"."""

    domain: str
    field: str | None = None
    whether: Constraint | None = None


class ProseMatch(msgspec.Struct, frozen=True):
    row: str
    words: str  # of its description or its FAQ


class Unheld(_Command, frozen=True):
    """A wish or a question that no field holds."""

    domain: str | None
    words: str  # the user's own
    is_question: bool
    answers: tuple[FaqEntry, ...] = ()  # that fit, best first: the town's, and the named or focused rows'
    fits: tuple[ProseMatch, ...] = ()  # rows whose prose is about the same, best first


class Ambiguous(_Command, frozen=True):
    """Words that could be any of these values of a field; with no field, about any of these domains."""

    domain: str | None
    field: str | None
    options: tuple[str, ...]


# Booking


class Give(_Command, frozen=True):
    """A booking's detail, as text: "2", "19:30", "2027-05-09". It may be impossible, such as "0" people."""

    domain: str
    detail: str
    value: str


class Shift(_Command, frozen=True):
    """Moves a detail by so many people, nights, days or minutes: "one more person", "an hour earlier"."""

    domain: str
    key: str  # a detail's, or a journey's date or time
    amount: int


class WrongWeekday(_Command, frozen=True):
    """In place of a date that the message gives with a weekday on which it does not fall."""

    domain: str
    date: str


class Book(_Command, frozen=True):
    """Orders a new booking in so many words. A yes to "shall I book it?" is only a yes."""

    domain: str
    is_instead: bool = False  # of one that stands. It may come with a new search: "a Thai place instead"
    is_return: bool = False  # the last journey, the other way
    is_again: bool = False  # as the last booking of its kind, but for what the message gives or shifts


class Retract(_Command, frozen=True):
    """A detail is wrong, and its new value is not given: "wrong day", "can I change the time?"."""

    domain: str
    key: str  # as in `Refer`


class Note(_Command, frozen=True):
    """What the user wants the venue to know. With no words, the note is to be removed."""

    words: str  # the user's own
    domain: str | None = None  # `update` works it out


class Vacancies(_Command, frozen=True):
    """Asks which times are free. A `Give` beside it says on what day, for how many, or around what time."""

    domain: str
    wants: Literal["any", "earliest", "latest"] = "any"


class Total(_Command, frozen=True):
    """Asks what it all comes to, in one domain or over the trip. A `Give` beside it is only supposed."""

    domain: str | None = None
    minutes: int | None = None  # for a price by the hour or by the day: "how much for three hours?"


class Then(_Command, frozen=True):
    """Parts one request of a message from the next. The commands on each side are complete in themselves."""

    is_alternative: bool = False  # either search will do: "cheap Italian or expensive Chinese"


class Which(msgspec.Struct, frozen=True, omit_defaults=True):
    """The words that pick out a booking. With none of them set, they were "it" or "my booking"."""

    domain: str | None = None  # only if the message says the kind: "the table", "my train"
    name: str | None = None
    date: str | None = None
    time: str | None = None
    reference: str | None = None
    position: int | None = None  # from 0, in the order made or listed; -1 is the last
    is_all: bool = False  # "both", "everything"

    @property
    def is_vague(self) -> bool:
        """Whether they say the kind at most."""
        return self == Which(self.domain)


class Change(_Command, frozen=True):
    """Orders a change. The new details follow as `Give`, `Shift` or `Constrain`, in the likeliest domain."""

    which: Which = Which()


class Cancel(_Command, frozen=True):
    which: Which = Which()


class Show(_Command, frozen=True):
    """Asks about bookings: which there are, whether one stands, or its reference or details."""

    which: Which = Which()


DomainCommand = (
    Seek
    | Constrain
    | Either
    | Refer
    | Sort
    | Near
    | Browse
    | Pick
    | Compare
    | Ask
    | Give
    | Shift
    | WrongWeekday
    | Book
    | Retract
    | Vacancies
)
Command = Signal | DomainCommand | Unheld | Ambiguous | Change | Cancel | Show | Note | Total | Then | Alarm
