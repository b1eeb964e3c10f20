"""A record's bytes: one byte of format version, then MessagePack. Older ones are upgraded as read."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from service.booking.diary import Occupancy
from service.booking.record import Booking
from service.dialogue.state import State
from service.store import format_1
from service.store.records import (
    Entry,
    Exchange,
    Incident,
    Lookup,
    Notification,
    Receipt,
    Snapshot,
    Transcript,
    digest_of,
)

FORMAT_VERSION = 3

_VERSION_BYTE = bytes([FORMAT_VERSION])
_FORMAT_1 = b"\x01"
_Record = TypeVar("_Record")


class UnreadableRecordError(Exception):
    """A stored record is damaged, or of a format that this release does not know."""


def encode(record: State | Exchange | Receipt | Entry | Incident | Occupancy | Notification) -> bytes:
    return _VERSION_BYTE + msgspec.msgpack.encode(
        replace(record, base=b"", notifications=()) if isinstance(record, Entry) else record
    )


def decode(data: bytes, kind: type[_Record]) -> _Record:
    """For the records that are alike in every format, and for those whose format is known."""
    if not _FORMAT_1 <= data[:1] <= bytes([FORMAT_VERSION]):
        raise UnreadableRecordError(
            f"A stored record is not of format {FORMAT_VERSION}; a newer release may have written it."
        )
    try:
        return msgspec.msgpack.decode(memoryview(data)[1:], type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UnreadableRecordError("A stored record is damaged.") from error


def _is_current(data: bytes) -> bool:
    return not data.startswith(_FORMAT_1)


def decode_entry(owner: str, data: bytes) -> Entry:
    if _is_current(data):
        return replace(decode(data, Entry), base=data)
    return Entry(decode(data, format_1.StoredBooking).upgraded(), owner, base=data)


def as_stored(entry: Entry) -> Entry | None:
    """Before whatever has been done to it since it was read."""
    return decode_entry(entry.owner, entry.base) if entry.base else None


def changed_links(entry: Entry) -> tuple[list[str], list[str]]:
    """The digests of the sessions to link it to, and to unlink. A new date renews each link."""
    before, paths = as_stored(entry), set(entry.sessions)
    earlier = set(before.sessions if before else ())
    renewed = paths - earlier if before and before.kept_from == entry.kept_from else paths
    return list(map(digest_of, renewed)), list(map(digest_of, earlier - paths))


def readable_entries(records: Iterable[tuple[str, bytes]]) -> list[Entry]:
    """Of owners and their records. One that is damaged must not hide the others."""
    entries = []
    for owner, data in records:
        with suppress(UnreadableRecordError):
            entries.append(decode_entry(owner, data))
    return entries


def readable(records: Iterable[bytes], kind: type[_Record]) -> list[_Record]:
    found = []
    for data in records:
        with suppress(UnreadableRecordError):
            found.append(decode(data, kind))
    return found


@dataclass(frozen=True, slots=True)
class Head:
    """A session without its bookings, which are read next."""

    lookup: Lookup
    revision: bytes = b""
    state: State = field(default_factory=State)
    receipt: Receipt | None = None
    copies: Mapping[str, Booking] = field(default_factory=dict)  # a session of format 1 held its own

    @classmethod
    def decode(
        cls,
        lookup: Lookup,
        revision: bytes | None = None,
        state: bytes | None = None,
        receipt: bytes | None = None,
    ) -> "Head":
        if revision is None or state is None:
            return cls(lookup)
        answered = decode(receipt, Receipt) if receipt else None
        if _is_current(state):
            return cls(lookup, revision, decode(state, State), answered)
        conversation = decode(state, format_1.Conversation)
        return cls(lookup, revision, conversation.upgraded(), answered, conversation.upgraded_bookings())

    @property
    def references(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.state.references, *self.lookup.quoted)))

    def snapshot(
        self, stored: Mapping[str, bytes], guesses: int = 0, visitors: Iterable[bytes] = ()
    ) -> Snapshot:
        """`stored` holds the record of each of `references` that has one, and `visitors` a visitor's own."""
        caller = self.lookup.session.caller
        own = sorted(
            readable_entries((caller.owner, data) for data in visitors), key=lambda each: each.position
        )
        upcoming = {each.booking.reference: each for each in own if each.is_upcoming and caller.may_see(each)}
        entries = {
            reference: entry
            for reference in self.references
            if (entry := self._entry(reference, stored.get(reference))) and caller.may_see(entry)
        }
        return Snapshot(self.revision, self.state, self.receipt, upcoming | entries, guesses, tuple(upcoming))

    def transcript(self, stored: Mapping[str, bytes], exchanges: list[bytes]) -> Transcript:
        lines = sorted((decode(data, Exchange) for data in exchanges), key=lambda exchange: exchange.turn)
        return Transcript(self.state, lines, list(self.snapshot(stored).entries.values()))

    def _entry(self, reference: str, data: bytes | None) -> Entry | None:
        """A copy knows the row that was booked, and may have outlived the record."""
        owner = self.lookup.session.owner
        if (copy := self.copies.get(reference)) and not (data and _is_current(data)):
            return Entry(copy, owner, base=data or b"")
        entry = decode_entry(owner, data) if data else None
        if entry and copy and not entry.booking.row:
            return replace(entry, booking=replace(entry.booking, row=copy.row))
        return entry
