"""What the service needs from a store, whichever it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from service.dialogue.booking import Booking
from service.store.records import Commit, Lookup, SessionKey, Snapshot, Transcript, UnreadableRecordError


class StoreUnavailableError(Exception):
    """The store is down, hung or full. Raised within a second, with a message that holds no secret."""


class Risk(Enum):
    """A way in which a store may lose what it has acknowledged, in words for its operator."""

    NO_LOG = "Redis will lose recent turns and bookings if it is killed. Set `appendonly yes`."
    UNSYNCED = (
        "Redis will lose the last turns and bookings in a power cut. "
        "Set `appendfsync always` and `no-appendfsync-on-rewrite no`."
    )
    EVICTION = "Redis will evict sessions and bookings when it is full. Set `maxmemory-policy noeviction`."
    UNKNOWN = (
        "Redis does not show all its settings, so it may lose turns and bookings. "
        "Check for `appendonly yes`, `appendfsync always` and `maxmemory-policy noeviction`."
    )


@dataclass(frozen=True, slots=True)
class Retention:
    session_seconds: float  # from the session's last turn
    booking_seconds: float  # from the booking's last change


class Store(Protocol):
    """`load` and `commit` serve a whole batch of turns in one round trip each."""

    @property
    def location(self) -> str:
        """Where the data is, fit for a log."""

    @property
    def risks(self) -> frozenset[Risk]:
        """As `assess` last found them."""

    async def assess(self) -> None:
        """Read the store's own settings."""

    async def load(self, lookups: Sequence[Lookup]) -> list[Snapshot | UnreadableRecordError]:
        """The latest state of each session, without its transcript."""

    async def commit(self, commits: Sequence[Commit]) -> list[bool]:
        """Write each commit whole or not at all, and say which were written.

        One is refused if its session has changed since its base was loaded, or if it makes a booking under
        a reference that is taken. Repeating a commit that was written changes nothing and reports success.
        """

    async def transcript(self, session: SessionKey) -> Transcript | None: ...

    async def booking(self, owner: str, reference: str) -> Booking | None: ...

    async def delete(self, session: SessionKey) -> None:
        """Erase the session's conversation, transcript and receipts. Its bookings stay.

        Raises if the text cannot leave the disk yet. The call is safe to repeat.
        """

    async def check(self) -> None:
        """Raise unless the store can load and commit a turn now."""

    async def close(self) -> None: ...
