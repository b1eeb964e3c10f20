"""The incidents' tables. Those of a session share one expiry, so a turn puts it off with a single write."""

import sqlite3
import time
from collections.abc import Sequence

from service.store.codec import encode
from service.store.records import Incident, SessionKey
from service.store.sqlite_padding import padded, unpadded

_SESSION = "owner = ? AND name = ?"


class IncidentTable:
    """Each method is part of its caller's transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def keep(self, session: SessionKey, expires: float, new: Sequence[Incident]) -> int:
        """Keep the session's incidents until then, with these added. Returns how many were not there yet."""
        key = (session.owner, session.digest)
        query = f"UPDATE reviews SET expires = ? WHERE {_SESSION} AND expires > ?"
        has_some = self._db.execute(query, (expires, *key, time.time())).rowcount
        if not new:
            return 0
        if not has_some:
            self.delete(session)  # they may have expired since the last sweep
            self._db.execute("INSERT INTO reviews VALUES (?, ?, ?)", (*key, expires))
        rows = [(*key, incident.id, incident.time, padded(encode(incident))) for incident in new]
        return self._db.executemany("INSERT OR IGNORE INTO incidents VALUES (?, ?, ?, ?, ?)", rows).rowcount

    def withdraw(self, session: SessionKey, incident: Incident) -> None:
        query = f"DELETE FROM incidents WHERE {_SESSION} AND id = ?"
        self._db.execute(query, (session.owner, session.digest, incident.id))

    def delete(self, *sessions: SessionKey) -> None:
        keys = [(session.owner, session.digest) for session in sessions]
        self._db.executemany(f"DELETE FROM reviews WHERE {_SESSION}", keys)

    def latest(self, owner: str, limit: int) -> list[bytes]:
        # CROSS JOIN fixes the order, so that the index is walked and nothing is sorted.
        rows = self._db.execute(
            "SELECT incident FROM incidents CROSS JOIN reviews USING (owner, name)"
            " WHERE owner = ? AND expires > ? ORDER BY time DESC LIMIT ?",
            (owner, time.time(), limit),
        )
        return [unpadded(data) for (data,) in rows]
