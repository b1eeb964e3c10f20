"""What the tracker is told about a conversation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from service.booking.record import Action, Booking, Request
from service.database.row import Row
from service.dialogue.acts import Act, read_back
from service.schema import Constraint


@dataclass(frozen=True, slots=True)
class Context:
    now: datetime  # the town's local time, with no zone
    domain: str | None = None  # the last that was spoken of
    said: Sequence[Act] = ()  # the last reply
    constraints: Mapping[str, Mapping[str, Constraint]] = field(default_factory=dict)  # by domain and field
    details: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by domain and detail
    focus: Mapping[str, Row] = field(default_factory=dict)  # by domain, least recently discussed first
    listed: Sequence[Row] = ()  # what "the second one" counts through
    offered: Sequence[str] = ()  # the keys of the rows offered in `domain`, oldest first
    filling: str | None = None  # the domain of the booking that is being filled in
    bookings: Sequence[Booking] = ()  # those that stand, oldest first

    @property
    def pending(self) -> tuple[Request, ...]:
        return read_back(self.said)

    @property
    def awaited(self) -> Action | None:
        """What a yes would do."""
        return next((request.action for request in self.pending), None)
