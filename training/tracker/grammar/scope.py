"""What a phrasing may draw on, and what it leaves behind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple, TypeVar

from service.booking.record import Booking
from service.database import Town
from service.dialogue.commands import Command
from service.schema import Domain, Field, Value
from service.understanding.context import Context
from training.tracker.grammar.entries import DomainEntry, FieldEntry
from training.tracker.grammar.towns import Setting

T = TypeVar("T")

_VAGUE_UNITS = ("booking", "slot", "session", "visit", "place")


class UnfitError(Exception):
    """This phrasing cannot be said of this town, or at this point. Another is tried."""


def required(value: T | None) -> T:
    if not value:
        raise UnfitError
    return value


class Scope(NamedTuple):
    rng: Random
    setting: Setting
    context: Context
    domain: Domain
    entry: DomainEntry  # the domain's, unless the subject is one that the town lacks
    topic: FieldEntry | None = None
    field: Field | None = None  # that holds the topic, if one does
    booking: Booking | None = None

    @property
    def town(self) -> Town:
        return self.setting.town

    @property
    def has_telling_unit(self) -> bool:
        """Whether what one books, such as "a table", tells this domain from the town's others."""
        units = [each.booked for each in self.setting.domains.values()]
        return units.count(self.entry.booked) == 1 and self.entry.booked not in _VAGUE_UNITS

    @property
    def stand_ins(self) -> tuple[str, ...]:
        wanted = self.entry.stand_ins.split()
        return tuple(key for key, each in self.setting.domains.items() if each.id in wanted)

    def one_of(self, options: Sequence[T]) -> T:
        return self.rng.choice(required(options))

    def within(self, domain: str) -> "Scope":
        return Scope(
            self.rng, self.setting, self.context, self.town.schema[domain], self.setting.domains[domain]
        )


class Words(NamedTuple):
    """What a slot says for a value. A value of None is the words themselves, as they come to be typed."""

    text: str
    part: str
    value: Value | None
    before: str = ""  # a preposition, which is no part of the span


Slots = dict[str, Callable[[Scope], str | Words]]


class Mention(NamedTuple):
    part: str
    value: Value | None
    fence: str  # a private character that stands on both sides of its words until the text is final
    is_loose: bool = False  # a paraphrase, which may be mistyped


class Meant(NamedTuple):
    command: Command
    mentions: Sequence[Mention] = ()


@dataclass(slots=True)
class Derivation:
    text: str = ""
    mentions: list[Mention] = field(default_factory=list)  # that no rule has yet given a meaning
    meant: list[Meant] = field(default_factory=list)
