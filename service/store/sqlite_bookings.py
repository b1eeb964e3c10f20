"""The statements on the table of bookings. The caller holds the transaction."""

import sqlite3
import time
from collections.abc import Iterable

from service.store.codec import encode, readable_entries
from service.store.protocol import (
    FIRST_WAIT_SECONDS,
    LONGEST_WAIT_SECONDS,
    VISITOR_BOOKINGS,
    WAIT_PER_SECOND_OF_AGE,
    Retention,
)
from service.store.records import Backlog, Caller, Entry


class Bookings:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def read(self, owner: str, references: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT reference, booking FROM bookings WHERE owner = ? AND reference = ? AND expires > ?"
        now = time.time()
        return dict(row for each in references for row in self._db.execute(query, (owner, each, now)))

    def of_visitor(self, caller: Caller) -> list[bytes]:
        rows = self._db.execute(
            "SELECT booking FROM bookings WHERE owner = ? AND visitor = ? AND expires > ?"
            " ORDER BY position DESC LIMIT ?",
            (*caller, time.time(), VISITOR_BOOKINGS),
        )
        return [data for (data,) in rows]

    def page(self, caller: Caller, after: str, limit: int) -> list[Entry]:
        whose = "owner = :owner AND visitor = :visitor" if caller.visitor else "owner = :owner"
        rows = self._db.execute(
            f"SELECT owner, booking FROM bookings WHERE {whose} AND position > :after AND expires > :now"
            " ORDER BY position",
            {**caller._asdict(), "after": after, "now": time.time()},
        )
        entries: list[Entry] = []
        while len(entries) < limit and (records := rows.fetchmany(limit - len(entries))):
            entries += readable_entries(records)
        rows.close()
        return entries

    def is_unchanged(self, entry: Entry) -> bool:
        reference = entry.booking.reference
        return self.read(entry.owner, [reference]).get(reference, b"") == entry.base

    def write(self, entry: Entry, retention: Retention) -> None:
        now, since = time.time(), entry.unsettled_since
        record = (entry.owner, entry.booking.reference, encode(entry), now + retention.seconds_left(entry))
        due = None if since is None else now + FIRST_WAIT_SECONDS
        self._db.execute(
            "REPLACE INTO bookings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*record, entry.visitor, entry.position, since, due),
        )

    def claim(self, limit: int) -> Backlog:
        now = time.time()
        query = (
            "SELECT rowid, unsettled_since, owner, booking FROM bookings WHERE due <= ? ORDER BY due LIMIT ?"
        )
        due = self._db.execute(query, (now, limit)).fetchall()
        for rowid, since, _, _ in due:
            wait = min(
                FIRST_WAIT_SECONDS + WAIT_PER_SECOND_OF_AGE * max(now - since, 0), LONGEST_WAIT_SECONDS
            )
            self._db.execute("UPDATE bookings SET due = ? WHERE rowid = ?", (now + wait, rowid))
        query = "SELECT count(*), min(unsettled_since) FROM bookings WHERE due IS NOT NULL"
        return Backlog(readable_entries(row[2:] for row in due), *self._db.execute(query).fetchone())

    def postpone(self, entry: Entry, seconds: float) -> None:
        query = "UPDATE bookings SET due = max(due, ?) WHERE owner = ? AND reference = ? AND due IS NOT NULL"
        self._db.execute(query, (time.time() + seconds, entry.owner, entry.booking.reference))
