"""The findings' tables. A session's findings share one expiry, so a turn puts it off with a single write."""

import sqlite3
import time
from collections.abc import Sequence

from service.store.codec import encode
from service.store.records import Finding, SessionKey

_SESSION = "owner = ? AND name = ?"


class Findings:
    """Each method is part of its caller's transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def keep(self, session: SessionKey, expires: float, new: Sequence[Finding]) -> int:
        """Keep the session's findings until then, with these added. Returns how many were not there yet."""
        key = (session.owner, session.path)
        query = f"UPDATE reviews SET expires = ? WHERE {_SESSION} AND expires > ?"
        has_some = self._db.execute(query, (expires, *key, time.time())).rowcount
        if not new:
            return 0
        if not has_some:
            self.delete(session)  # they may have expired since the last sweep
            self._db.execute("INSERT INTO reviews VALUES (?, ?, ?)", (*key, expires))
        rows = [(*key, finding.id, finding.time, encode(finding)) for finding in new]
        return self._db.executemany("INSERT OR IGNORE INTO findings VALUES (?, ?, ?, ?, ?)", rows).rowcount

    def withdraw(self, session: SessionKey, finding: Finding) -> None:
        query = f"DELETE FROM findings WHERE {_SESSION} AND id = ?"
        self._db.execute(query, (session.owner, session.path, finding.id))

    def delete(self, *sessions: SessionKey) -> None:
        keys = [(session.owner, session.path) for session in sessions]
        self._db.executemany(f"DELETE FROM reviews WHERE {_SESSION}", keys)

    def latest(self, owner: str, limit: int) -> list[bytes]:
        # CROSS JOIN fixes the order, so that the index is walked and nothing is sorted.
        rows = self._db.execute(
            "SELECT finding FROM findings CROSS JOIN reviews USING (owner, name)"
            " WHERE owner = ? AND expires > ? ORDER BY time DESC LIMIT ?",
            (owner, time.time(), limit),
        )
        return [data for (data,) in rows]
