"""What goes into a turn, and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from service.booking.diary import Diary
from service.booking.record import Booking, Request
from service.database import Row
from service.dialogue.acts import Act
from service.dialogue.commands import Command
from service.dialogue.policy import Decision
from service.dialogue.state import State
from service.dialogue.update import Update


@dataclass(frozen=True, slots=True)
class Message:
    state: State
    text: str
    model: str
    # By reference, as they now stand: the session's own, and any that the text quotes and the caller may see.
    bookings: Mapping[str, Booking] = field(default_factory=dict)
    may_quote: bool = True  # false once the caller has guessed too many references
    commands: Sequence[Command] | None = None  # in place of the tracker's reading: a widget's "/restart"
    # Whether the session's owner has an address to notify. None where no server takes the turn, as in a test.
    is_owner_notified: bool | None = None
    diary: Diary | None = None  # as in `Situation`
    allowance: int | None = None
    update: Update | None = None  # if it has come this far before, and lacked some of the diary


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    template: str
    source: Literal["model", "fallback"]
    acts: tuple[Act, ...]
    domain: str | None
    matches: int | None
    rows: tuple[Row, ...]  # that it speaks of
    bookings: tuple[Booking, ...]  # whose outcome it tells, which may be of an earlier turn's request
    understood: bool
    ignored: tuple[str, ...]
    pending: Request | None
    suggestions: tuple[str, ...]
    handover: bool

    @property
    def entities(self) -> tuple[Mapping[str, Any], ...]:
        return tuple(dict(row.record) for row in self.rows)


@dataclass(frozen=True, slots=True)
class Outcome:
    reply: Reply
    state: State  # has taken in the message and the reply
    update: Update
    decision: Decision
    stage_seconds: Mapping[str, float]

    @property
    def written(self) -> tuple[Booking, ...]:
        """Made, changed or cancelled, each one revision on. A new one is at 1."""
        return self.decision.written
