"""The statements on the notifications that are yet to be sent. The caller holds the transaction."""

import sqlite3
import time
from collections.abc import Iterable

from service.store.codec import encode, readable
from service.store.protocol import LEASE_SECONDS, NOTIFICATION_KEPT_SECONDS
from service.store.records import Notification
from service.store.sqlite_padding import padded, unpadded


class NotificationTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, notifications: Iterable[Notification]) -> None:
        now = time.time()
        rows = [
            (each.id, now, now + NOTIFICATION_KEPT_SECONDS, padded(encode(each))) for each in notifications
        ]
        self._db.executemany("REPLACE INTO notifications VALUES (?, ?, ?, ?)", rows)

    def claim(self, limit: int) -> tuple[list[Notification], int]:
        now = time.time()
        query = "SELECT id, notification FROM notifications WHERE due <= ? ORDER BY due LIMIT ?"
        due = self._db.execute(query, (now, limit)).fetchall()
        query = "UPDATE notifications SET due = ? WHERE id = ?"
        self._db.executemany(query, [(now + LEASE_SECONDS, identifier) for identifier, _ in due])
        (count,) = self._db.execute("SELECT count(*) FROM notifications").fetchone()
        return readable((unpadded(blob) for _, blob in due), Notification), count

    def postpone(self, notification: Notification, seconds: float) -> None:
        query = "UPDATE notifications SET due = ?, notification = ? WHERE id = ?"
        self._db.execute(query, (time.time() + seconds, padded(encode(notification)), notification.id))

    def drop(self, notification: Notification) -> None:
        self._db.execute("DELETE FROM notifications WHERE id = ?", (notification.id,))

    def tally(self, name: str, seconds: float) -> int:
        now = time.time()
        self._db.execute("DELETE FROM tallies WHERE name = ? AND expires <= ?", (name, now))
        query = "INSERT INTO tallies VALUES (?, 1, ?) ON CONFLICT (name) DO UPDATE SET count = count + 1"
        self._db.execute(query, (name, now + seconds))
        return int(self._db.execute("SELECT count FROM tallies WHERE name = ?", (name,)).fetchone()[0])
