"""One thing that can be known of a row, or asked for in a booking."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto

YES, NO = "yes", "no"


class Kind(StrEnum):
    """What a field's values are."""

    NAME = auto()  # tells a row from the others
    CHOICE = auto()  # a row may have several
    FLAG = auto()  # `YES` or `NO`. Any other value, such as "limited", is stated as it is and meets neither
    NUMBER = auto()
    HOURS = auto()
    TEXT = auto()  # stated, and never searched
    PLACE = auto()  # a station, or where a taxi starts or ends
    DATE = auto()
    TIME = auto()


class Role(StrEnum):
    """What a field means, where that changes how it is understood, used or said."""

    OTHER = auto()
    CATEGORY = auto()  # its values are nouns for the row: "a guesthouse", "a museum"
    STYLE = auto()  # its values go before the noun: "an Italian restaurant"
    AREA = auto()  # "in the north"
    PRICE = auto()  # an amount, or ranked choices such as "cheap"
    RATING = auto()  # more is better
    ADDRESS = auto()
    POSTCODE = auto()
    PHONE = auto()
    EMAIL = auto()
    WEBSITE = auto()

    ORIGIN = auto()
    DESTINATION = auto()
    DEPARTS = auto()
    ARRIVES = auto()
    DURATION = auto()
    VEHICLE = auto()
    CAVEAT = auto()  # what a journey has that is told with its times: "estimated times"

    DATE = auto()
    TIME = auto()
    PARTY = auto()
    NIGHTS = auto()
    PERSON = auto()  # whose name a booking is in
    ROOMS = auto()
    NOTE = auto()  # what the guest wants the venue to know
    STAFF = auto()  # a detail whose key is a domain's, and whose value names one of its rows
    DESCRIPTION = auto()  # prose, which is searched by meaning


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    key: str
    kind: Kind
    label: str  # a noun phrase for replies: "price range", "outdoor seating"
    role: Role = Role.OTHER
    words: tuple[str, ...] = ()  # what else people call it
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # value -> what else people call it
    spellings: Mapping[str, str] = field(default_factory=dict)  # value -> how replies write it, if otherwise
    ranks: tuple[str, ...] = ()  # the values of a choice that has an order, lowest first
    unit: str = "{}"  # around a number: "£{}", "{} minutes", "{} stars"
    limit: int | None = None  # the most that a booking may ask for
    is_optional: bool = False  # a booking does not ask for it
    need: str = ""  # the note for a venue that was chosen for this flag: "bringing a dog"
    is_brought: bool = False  # a driver must know of that too

    @property
    def is_searchable(self) -> bool:
        return self.kind is not Kind.TEXT

    @property
    def has_ranges(self) -> bool:
        """Whether a row's two values are the ends of a range, such as a run of days."""
        return self.kind in (Kind.NUMBER, Kind.DATE)

    @property
    def is_ordered(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.TIME) or bool(self.ranks)
