"""What the service needs from a store, whichever it is."""

import time
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from msgspec.structs import replace

from service.booking.diary import VenueDay
from service.schema.availability import MAX_MINUTES
from service.store.codec import UnreadableRecordError
from service.store.records import (
    Backlog,
    Caller,
    Commit,
    DiaryWrite,
    Entry,
    Exchange,
    Incident,
    Lookup,
    Notification,
    SessionKey,
    Snapshot,
    Transcript,
)

GUESS_WINDOW_SECONDS = 15 * 60  # from a caller's first wrong guess, after which all are forgotten
MAX_INCIDENTS = 5000  # of an owner's latest, that a review counts

# An unsettled booking is sent again after the first wait plus a share of its age, so the waits grow.
FIRST_WAIT_SECONDS = 4.0  # longer than a call, so that it also keeps other replicas off one in flight
WAIT_PER_SECOND_OF_AGE = 0.25
LONGEST_WAIT_SECONDS = 300.0

LEASE_SECONDS = 30.0  # for which a notification is left to the replica that claimed it
NOTIFICATION_SECONDS = 7 * 24 * 60 * 60  # after which a failure is its last
NOTIFICATION_KEPT_SECONDS = 4 * NOTIFICATION_SECONDS  # if no server is running to send it

_UNSETTLED_SECONDS = 365 * 24 * 60 * 60


def wait_seconds(age: float) -> float:
    return min(FIRST_WAIT_SECONDS + WAIT_PER_SECOND_OF_AGE * max(age, 0), LONGEST_WAIT_SECONDS)


class StoreUnavailableError(Exception):
    """The store is down, hung or full. Raised within two seconds, with a message that holds no secret."""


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
    booking_seconds: float  # from the booking's `kept_from`
    review_seconds: float | None = None  # from their session's last turn, if incidents are not to end with it

    @property
    def incident_seconds(self) -> float:
        return self.review_seconds or self.session_seconds

    def seconds_left(self, entry: Entry) -> float:
        """However short the retention, a booking is not dropped while the operator has yet to answer."""
        left = entry.kept_from + self.booking_seconds - time.time()
        return max(left, _UNSETTLED_SECONDS if entry.booking.unsettled else 0.001)

    def with_kept_from(self, entry: Entry, seconds_left: float) -> Entry:
        """The reverse of `seconds_left`, for a booking of format 1."""
        age = max(self.booking_seconds - seconds_left, 0)
        return entry if entry.kept_from else replace(entry, kept_from=time.time() - age)

    def upcoming_until(self, entry: Entry) -> float:
        """Since the epoch. One with no date is upcoming for as long as it is kept."""
        if not entry.booking.stands:
            return 0.0
        return entry.kept_from if entry.starts else time.time() + self.seconds_left(entry)

    def diary_seconds(self, write: DiaryWrite) -> float:
        """A day outlasts its bookings, which may run on into the next."""
        return max(write.kept_from - time.time(), 0) + self.booking_seconds + MAX_MINUTES * 60


class Store(Protocol):
    """`load` and `commit` serve a whole batch of turns in one round trip each."""

    @property
    def location(self) -> str:
        """Where the data is, fit for a log."""

    @property
    def risks(self) -> frozenset[Risk]:
        """As `assess` last found them."""

    async def assess(self) -> None:
        """Read the store's own settings, and see to its upkeep."""

    async def load(self, lookups: Sequence[Lookup]) -> list[Snapshot | UnreadableRecordError]:
        """Each session's latest state and its bookings as they now stand, without its transcript.

        A visitor is one person, so all its upcoming bookings come too. An owner's callers are many.
        """

    async def commit(self, commits: Sequence[Commit]) -> list[bool]:
        """Write each commit whole or not at all, and say which were written.

        One is refused if its session has changed since its base was loaded, or if any of its bookings
        or days of the diary has. Repeating a commit that was written changes nothing and reports success.
        """

    async def transcript(self, session: SessionKey) -> Transcript | None: ...

    async def exchanges(self, session: SessionKey, turns: range) -> list[Exchange]:
        """Those of the turns that the session has, in order."""

    async def booking(self, owner: str, reference: str) -> Entry | None: ...

    async def bookings(self, caller: Caller, after: str, limit: int) -> list[Entry]:
        """The next that the caller may see after a position, in order. Fewer than `limit` are the last."""

    async def owners(self) -> set[str]:
        """Those with a session, a booking or an incident. It reads through the whole store."""

    async def linked(self, session: SessionKey) -> list[str]:
        """The references of the bookings that name the session, which may have ended."""

    async def diary(self, days: Collection[VenueDay]) -> dict[VenueDay, bytes]:
        """The records of those that have one, whoever owns their bookings."""

    def uncounted(self) -> AsyncIterator[list[Entry]]:
        """All bookings, as older releases kept no diary. There are none once a caller has had the last.

        Each has its `kept_from`, which for one of format 1 is told by its expiry.
        """

    async def write(self, *entries: Entry, diary: Sequence[DiaryWrite] = ()) -> bool:
        """Write bookings and days outside a turn: all or, if any has changed since it was read, none."""

    async def claim(self, limit: int) -> Backlog:
        """Take unsettled bookings that are due to be sent. Nobody gets them again before their next wait."""

    async def postpone(self, entry: Entry, seconds: float) -> None:
        """If the booking is in the outbox, nobody gets it for at least so long."""

    async def claim_notifications(self, limit: int) -> tuple[list[Notification], int]:
        """Take some that are due, which no other caller gets for `LEASE_SECONDS`. Counts all that wait."""

    async def postpone_notification(self, notification: Notification, seconds: float) -> None:
        """Keep it as it now is, unless it has been dropped."""

    async def drop_notification(self, notification: Notification) -> None: ...

    async def tally(self, name: str, seconds: float) -> int:
        """Add one to a count that all replicas share, and return it. It lasts for so long from its first."""

    async def incidents(self, owner: str, limit: int) -> list[Incident]:
        """Newest first, the visitors' included."""

    async def add_incident(self, session: SessionKey, incident: Incident) -> bool:
        """To a stored turn. False if the turn has it already, or has gone."""

    async def withdraw_incident(self, session: SessionKey, incident: Incident) -> None: ...

    async def secret(self, proposal: bytes) -> bytes:
        """The one that all replicas share. If there is none yet, it is the proposal."""

    async def delete(self, *sessions: SessionKey) -> None:
        """Erase the sessions' states, transcripts, receipts and incidents, and whatever `write` has replaced.

        Raises if the text cannot leave the disk yet. The call is safe to repeat.
        """

    async def check(self) -> None:
        """Raise unless the store can load and commit a turn now."""

    async def close(self) -> None: ...
