"""The statements on the table of the diary. The caller holds the transaction."""

import sqlite3
import time
from collections.abc import Iterable

from service.booking.diary import VenueDay
from service.store.protocol import Retention
from service.store.records import DiaryWrite

_DAY = "domain = ? AND date = ?"


class DiaryTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def read(self, days: Iterable[VenueDay]) -> dict[VenueDay, bytes]:
        found: dict[VenueDay, bytes] = {}
        for day in days:
            condition, values = (_DAY, day[:2]) if day.name is None else (f"{_DAY} AND venue = ?", day)
            rows = self._db.execute(f"SELECT venue, occupancy FROM diary WHERE {condition}", values)
            found |= {VenueDay(day.domain, day.date, name): record for name, record in rows}
        return found

    def is_unchanged(self, write: DiaryWrite) -> bool:
        return self.read([write.day]).get(write.day, b"") == write.base

    def write(self, write: DiaryWrite, retention: Retention) -> None:
        if write.record == write.base:
            return
        if not write.record:
            self._db.execute(f"DELETE FROM diary WHERE {_DAY} AND venue = ?", write.day)
            return
        self._db.execute(
            "INSERT INTO diary VALUES (?, ?, ?, ?, ?) ON CONFLICT (domain, date, venue)"
            " DO UPDATE SET expires = max(expires, excluded.expires), occupancy = excluded.occupancy",
            (*write.day, time.time() + retention.diary_seconds(write), write.record),
        )
