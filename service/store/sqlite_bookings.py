"""The statements on the table of bookings. The caller holds the transaction."""

import sqlite3
import time
from collections.abc import Iterable

from service.store.codec import changed_links, encode, readable_entries
from service.store.protocol import FIRST_WAIT_SECONDS, Retention, wait_seconds
from service.store.records import Backlog, Caller, Entry, SessionKey
from service.store.sqlite_padding import padded, unpadded

_UPCOMING = "owner = ? AND visitor = ? AND visitor != '' AND upcoming_until > ?"


class BookingTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def read(self, owner: str, references: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT reference, booking FROM bookings WHERE owner = ? AND reference = ? AND expires > ?"
        now = time.time()
        rows = (row for each in references for row in self._db.execute(query, (owner, each, now)))
        return {reference: unpadded(blob) for reference, blob in rows}

    def upcoming(self, visitor: Caller) -> list[bytes]:
        rows = self._db.execute(f"SELECT booking FROM bookings WHERE {_UPCOMING}", (*visitor, time.time()))
        return [unpadded(blob) for (blob,) in rows]

    def linked(self, session: SessionKey) -> list[str]:
        query = "SELECT reference FROM links WHERE owner = ? AND name = ?"
        return [reference for (reference,) in self._db.execute(query, (session.owner, session.digest))]

    def after(
        self, last: tuple[str, str], limit: int, retention: Retention
    ) -> tuple[list[Entry], tuple[str, str] | None]:
        """Of all owners, and then the owner and the reference to go on from."""
        now = time.time()
        rows = self._db.execute(
            "SELECT owner, reference, booking, expires FROM bookings"
            " WHERE (owner, reference) > (?, ?) AND expires > ? ORDER BY owner, reference LIMIT ?",
            (*last, now, limit),
        ).fetchall()
        entries = [
            retention.with_kept_from(entry, expires - now)
            for owner, _, blob, expires in rows
            for entry in _entries([(owner, blob)])
        ]
        return entries, rows[-1][:2] if rows else None

    def page(self, caller: Caller, after: str, limit: int) -> list[Entry]:
        whose = "owner = :owner AND visitor = :visitor" if caller.visitor else "owner = :owner"
        rows = self._db.execute(
            f"SELECT owner, booking FROM bookings WHERE {whose} AND position > :after AND expires > :now"
            " ORDER BY position",
            {**caller._asdict(), "after": after, "now": time.time()},
        )
        entries: list[Entry] = []
        while len(entries) < limit and (records := rows.fetchmany(limit - len(entries))):
            entries += _entries(records)
        rows.close()
        return entries

    def is_unchanged(self, entry: Entry) -> bool:
        reference = entry.booking.reference
        return self.read(entry.owner, [reference]).get(reference, b"") == entry.base

    def write(self, entry: Entry, retention: Retention) -> None:
        now, since = time.time(), entry.unsettled_since
        key, expires = (entry.owner, entry.booking.reference), now + retention.seconds_left(entry)
        due, until = None if since is None else now + FIRST_WAIT_SECONDS, retention.upcoming_until(entry)
        self._db.execute(
            "REPLACE INTO bookings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*key, padded(encode(entry)), expires, entry.visitor, entry.position, since, due, until),
        )
        linked, unlinked = changed_links(entry)
        query = "REPLACE INTO links (owner, reference, name, expires) VALUES (?, ?, ?, ?)"
        self._db.executemany(query, [(*key, name, expires) for name in linked])
        query = "DELETE FROM links WHERE owner = ? AND reference = ? AND name = ?"
        self._db.executemany(query, [(*key, name) for name in unlinked])

    def claim(self, limit: int) -> Backlog:
        now = time.time()
        query = (
            "SELECT rowid, unsettled_since, owner, booking FROM bookings WHERE due <= ? ORDER BY due LIMIT ?"
        )
        due = self._db.execute(query, (now, limit)).fetchall()
        for rowid, since, _, _ in due:
            wait = wait_seconds(now - since)
            self._db.execute("UPDATE bookings SET due = ? WHERE rowid = ?", (now + wait, rowid))
        query = "SELECT count(*), min(unsettled_since) FROM bookings WHERE due IS NOT NULL"
        return Backlog(_entries(row[2:] for row in due), *self._db.execute(query).fetchone())

    def postpone(self, entry: Entry, seconds: float) -> None:
        query = "UPDATE bookings SET due = max(due, ?) WHERE owner = ? AND reference = ? AND due IS NOT NULL"
        self._db.execute(query, (time.time() + seconds, entry.owner, entry.booking.reference))


def _entries(rows: Iterable[tuple[str, bytes]]) -> list[Entry]:
    return readable_entries((owner, unpadded(blob)) for owner, blob in rows)
