"""What a store holds, what a turn reads of it, and what a turn writes."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from secrets import token_bytes, token_hex
from typing import NamedTuple

import msgspec

from service.booking.diary import Holds, VenueDay
from service.booking.record import Booking, Request
from service.dialogue.state import State
from service.reasons import Reason


class Caller(NamedTuple):
    """An owner, who sees all that is its own and its visitors', or one of those visitors."""

    owner: str  # never holds a colon
    visitor: str = ""  # never holds a slash

    def session(self, name: str) -> "SessionKey":
        return SessionKey(self.owner, name, self.visitor)

    def may_see(self, entry: "Entry") -> bool:
        return self.owner == entry.owner and self.visitor in ("", entry.visitor)


class SessionKey(NamedTuple):
    owner: str
    name: str  # never holds a slash
    visitor: str = ""

    @classmethod
    def at(cls, owner: str, path: str) -> "SessionKey":
        visitor, _, name = path.rpartition("/")
        return cls(owner, name, visitor)

    @property
    def path(self) -> str:
        """Unique among the owner's sessions, whatever names its visitors choose."""
        return f"{self.visitor}/{self.name}" if self.visitor else self.name

    @property
    def digest(self) -> str:
        """Stands for the path where that must not lie, since a client may name a session after its user."""
        return digest_of(self.path)

    @property
    def caller(self) -> Caller:
        return Caller(self.owner, self.visitor)


def digest_of(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:32]


class Exchange(msgspec.Struct, frozen=True):
    """One line of a session's transcript."""

    turn: int
    user: str
    text: str
    # Random, so that a session that was deleted and begun again never passes for its former self.
    revision: bytes = msgspec.field(default_factory=lambda: token_bytes(12))


class Receipt(msgspec.Struct, frozen=True, omit_defaults=True):
    """The answer to a request that bore an idempotency key."""

    request_digest: bytes
    response: bytes
    open_until: float = 0.0  # up to this time, the operator's answer may yet replace the response


class Handover(NamedTuple):
    """The turn in which a visitor asked for a person, or left a way to be reached."""

    path: str  # of its session
    turn: int


class Notification(msgspec.Struct, frozen=True, omit_defaults=True):
    """A message that is yet to be sent. It holds no personal detail: those are read when it is sent."""

    owner: str
    about: Request | Handover  # the former has taken effect
    since: float
    is_mail: bool = False  # to the guest, and otherwise to the owner
    done: tuple[str, ...] = ()  # what earlier attempts have achieved, such as the addresses that took it
    id: str = msgspec.field(default_factory=lambda: token_hex(16))


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    """A booking as it is kept. Times are in seconds since the epoch."""

    booking: Booking
    owner: str
    visitor: str = ""  # who made it
    starts: str = ""  # its ISO date and its time, as far as it has them
    kept_from: float = 0.0  # when its retention starts to run; not known of one of format 1
    unsettled_since: float | None = None  # for as long as this is set, it is in the outbox
    personal: tuple[str, ...] = ()  # the keys of the details that may tell who it is for
    is_erased: bool = False  # those were erased, so the operator may add no more
    sessions: tuple[str, ...] = ()  # the paths of those that may hold its details
    holds: Holds = ()  # as the diary counts them
    # Not stored: the bytes that it was read from. It is written only over those, or with none, only if new.
    base: bytes = b""
    notifications: tuple[Notification, ...] = ()  # not part of it either, but written with it

    @property
    def position(self) -> str:
        """Its place in a list. Those with no date come first."""
        return f"{self.starts} {self.booking.reference}"

    @property
    def is_upcoming(self) -> bool:
        """It stands, and its last day has not ended."""
        return self.booking.stands and (not self.starts or self.kept_from > time.time())


class DiaryWrite(NamedTuple):
    """One venue's day, which is written only over the bytes that were read. With the same, it only checks."""

    day: VenueDay
    base: bytes  # empty if there was none
    record: bytes  # empty to remove it
    kept_from: float


class Incident(msgspec.Struct, frozen=True):
    """One reason for the owner to review a turn."""

    reason: Reason
    subject: str  # what it is grouped by
    domain: str | None
    path: str  # of its session
    exchange: Exchange  # cut short
    number: int  # among its turn's
    time: float

    @property
    def id(self) -> str:
        return f"{self.exchange.revision.hex()}:{self.number}"


class Lookup(NamedTuple):
    session: SessionKey
    idempotency_key: str | None = None
    quoted: tuple[str, ...] = ()  # references to read besides the session's own


@dataclass(frozen=True, slots=True)
class Snapshot:
    """All that a turn reads. The defaults describe a session that does not exist."""

    revision: bytes = b""  # of the last exchange
    state: State = field(default_factory=State)
    receipt: Receipt | None = None
    entries: Mapping[str, Entry] = field(default_factory=dict)  # those that the caller may see, by reference
    guesses: int = 0  # the caller's recent wrong ones; read only if a reference is quoted
    upcoming: tuple[str, ...] = ()  # the references of a visitor's, from any of its sessions, by date


@dataclass(frozen=True, slots=True)
class Commit:
    """All that a turn writes. One that repeats the number of the last turn replaces it."""

    lookup: Lookup
    base: bytes  # the session's revision, as it was read
    state: State
    exchange: Exchange
    receipt: Receipt | None = None  # kept under the lookup's idempotency key
    entries: tuple[Entry, ...] = ()
    guesses: int = 0  # references that it looked for in vain
    incidents: tuple[Incident, ...] = ()
    diary: tuple[DiaryWrite, ...] = ()
    max_upcoming: int | None = None  # it is refused if its visitor already has more upcoming bookings
    notifications: tuple[Notification, ...] = ()  # besides those of its entries


@dataclass(frozen=True, slots=True)
class Transcript:
    state: State
    exchanges: list[Exchange]
    entries: list[Entry]  # of the session's bookings, oldest first


@dataclass(frozen=True, slots=True)
class Backlog:
    """The outbox: the bookings of all owners that await the operator's answer."""

    due: list[Entry]  # now the caller's to send
    size: int
    oldest_since: float | None
