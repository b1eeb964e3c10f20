"""A booking is a record of its own: no search or remark can alter it, and it outlives its session."""

from enum import StrEnum, auto
from typing import Literal

import msgspec

Status = Literal["confirmed", "cancelled", "requested", "refused"]


class Action(StrEnum):
    MAKE = auto()
    CHANGE = auto()
    CANCEL = auto()


class Request(msgspec.Struct, frozen=True, omit_defaults=True):
    """An action on a booking, with all that the booking is to hold after it. A read-back says just this."""

    action: Action
    domain: str
    name: str | None  # the venue's or the journey's; a taxi has none
    details: dict[str, str]
    row: str | None = None
    reference: str | None = None  # None until there is a booking
    revision: int = 0  # of the booking that the user was told of
    replaces: str | None = None  # the booking that the user will be asked about cancelling, once this is made
    nonce: str = ""  # drawn when it is submitted, since a store that is restored gives out revisions again


class Refusal(msgspec.Struct, frozen=True, omit_defaults=True):
    request: Request
    alternatives: tuple[dict[str, str], ...] = ()  # each holds the details that would differ


class Booking(msgspec.Struct, frozen=True, omit_defaults=True):
    reference: str
    domain: str
    name: str | None
    details: dict[str, str]  # as last accepted, or as first asked for
    status: Status = "confirmed"  # `requested` while anything is unsettled
    row: str | None = None
    revision: int = 0  # every write adds one, and succeeds only on top of the one before
    unsettled: tuple[Request, ...] = ()  # agreed by the user and not yet by the operator, oldest first
    refusal: Refusal | None = None  # if the last request to be settled was refused
    invented: tuple[str, ...] = ()  # the keys of details that were made up for want of an operator: a car

    @property
    def stands(self) -> bool:
        """Whether the user can count on it, or will if the operator accepts what is unsettled."""
        if self.unsettled:
            return self.unsettled[-1].action is not Action.CANCEL
        return self.status == "confirmed"

    @property
    def latest(self) -> "Booking | Request":
        """Its name, row and details as the user last asked for them."""
        return self.unsettled[-1] if self.unsettled else self

    def request(self, action: Action) -> Request:
        latest = self.latest
        return Request(
            action, self.domain, latest.name, latest.details, latest.row, self.reference, self.revision
        )
