"""The default store: one file, which processes on one host can share."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from service.dialogue.booking import Booking
from service.dialogue.conversation import Conversation
from service.store.probe import TRIAL_RETENTION, Probe
from service.store.protocol import Retention, Risk, StoreUnavailableError
from service.store.records import (
    Commit,
    Exchange,
    Lookup,
    SessionKey,
    Snapshot,
    Transcript,
    UnreadableRecordError,
    decode,
    decode_snapshot,
    encode,
)
from service.store.sqlite_eraser import Eraser
from service.store.sqlite_file import SqliteFile

_SWEEP_INTERVAL_SECONDS = 60.0
_SWEEP_RETRY_SECONDS = 1.0
_SWEEP_ROWS = 100  # per table and transaction, so that turns get in between

_LIVE_SESSION = "owner = ? AND name = ? AND expires > ?"


class SqliteStore:
    risks: frozenset[Risk] = frozenset()

    def __init__(self, file: SqliteFile, location: str, retention: Retention) -> None:
        self._file = file
        self._db = file.db
        self.location = location
        self._retention = retention
        self._probe = Probe()
        self._eraser = Eraser(file)
        self._sweep_is_due = asyncio.Event()
        self._sweeper = asyncio.create_task(self._sweep_for_ever())

    @classmethod
    async def open(cls, path: Path, retention: Retention) -> Self:
        return cls(await SqliteFile.open(path), f"sqlite:///{path}", retention)

    async def assess(self) -> None:
        """The file's settings are our own."""

    async def load(self, lookups: Sequence[Lookup]) -> list[Snapshot | UnreadableRecordError]:
        return await self._file.read(lambda: [self._load(lookup) for lookup in lookups])

    async def commit(self, commits: Sequence[Commit]) -> list[bool]:
        with self._probe.noting_failure():
            return await self._file.write(
                lambda: [self._commit(commit, self._retention) for commit in commits],
                durable=any(commit.bookings for commit in commits),
            )

    async def transcript(self, session: SessionKey) -> Transcript | None:
        def read() -> Transcript | None:
            with self._db:
                self._db.execute("BEGIN")
                query = f"SELECT id, conversation FROM sessions WHERE {_LIVE_SESSION}"
                if not (row := self._db.execute(query, (*session, time.time())).fetchone()):
                    return None
                turns = self._db.execute(
                    "SELECT exchange FROM turns WHERE session = ? ORDER BY turn", row[:1]
                )
                return Transcript(decode(row[1], Conversation), [decode(data, Exchange) for (data,) in turns])

        return await self._file.read(read)

    async def booking(self, owner: str, reference: str) -> Booking | None:
        data = await self._file.read(lambda: self._booking(owner, reference))
        return decode(data, Booking) if data else None

    async def delete(self, session: SessionKey) -> None:
        await self._file.write(lambda: self._delete(session))
        self._eraser.note_deletion()
        try:
            await self._eraser.erase()
        except StoreUnavailableError:
            self._sweep_is_due.set()  # so that the text goes even if the caller never comes back
            raise

    async def check(self) -> None:
        if self._file.is_damaged:
            raise StoreUnavailableError("the file is damaged; restore it, and start again")

        def remove(session: SessionKey) -> None:
            self._delete(session)
            self._db.execute("DELETE FROM bookings WHERE owner = ?", (session.owner,))

        with self._probe.trial() as trial:
            await self.load([trial.lookup])
            await self._file.write(lambda: self._commit(trial, TRIAL_RETENTION))
            await self._file.write(lambda: remove(trial.lookup.session))

    async def close(self) -> None:
        self._sweeper.cancel()
        self._file.close()

    def _load(self, lookup: Lookup) -> Snapshot | UnreadableRecordError:
        row = self._db.execute(
            "SELECT revision, conversation,"
            " (SELECT receipt FROM turns WHERE session = id AND idempotency_key = ?)"
            f" FROM sessions WHERE {_LIVE_SESSION}",
            (lookup.idempotency_key, *lookup.session, time.time()),
        ).fetchone()
        return decode_snapshot(*row) if row else Snapshot()

    def _commit(self, commit: Commit, retention: Retention) -> bool:
        session, idempotency_key = commit.lookup
        turn, exchange, bookings = commit.exchange.turn, encode(commit.exchange), commit.bookings
        now = time.time()

        query = f"SELECT id, revision FROM sessions WHERE {_LIVE_SESSION}"
        session_id, revision = self._db.execute(query, (*session, now)).fetchone() or (None, b"")
        if revision != commit.base.revision:
            query = "SELECT 1 FROM turns WHERE session = ? AND turn = ? AND exchange = ?"
            return self._db.execute(query, (session_id, turn, exchange)).fetchone() is not None
        if any(is_new and self._booking(session.owner, booking.reference) for booking, is_new in bookings):
            return False

        head = (commit.exchange.revision, encode(commit.conversation), now + retention.session_seconds)
        if session_id is None:
            self._delete(session)  # it may have expired since the last sweep
            query = "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?)"
            session_id = self._db.execute(query, (*session, *head)).lastrowid
        else:
            query = "UPDATE sessions SET revision = ?, conversation = ?, expires = ? WHERE id = ?"
            self._db.execute(query, (*head, session_id))
        self._db.execute(
            "INSERT INTO turns VALUES (?, ?, ?, ?, ?)",
            (session_id, turn, exchange, idempotency_key, encode(commit.receipt) if commit.receipt else None),
        )
        for booking, _ in bookings:
            self._db.execute(
                "REPLACE INTO bookings VALUES (?, ?, ?, ?)",
                (session.owner, booking.reference, encode(booking), now + retention.booking_seconds),
            )
        return True

    def _booking(self, owner: str, reference: str) -> bytes | None:
        query = "SELECT booking FROM bookings WHERE owner = ? AND reference = ? AND expires > ?"
        row = self._db.execute(query, (owner, reference, time.time())).fetchone()
        return row[0] if row else None

    def _delete(self, session: SessionKey) -> None:
        self._db.execute("DELETE FROM sessions WHERE owner = ? AND name = ?", session)

    def _delete_some_expired(self) -> int:
        return sum(
            self._db.execute(
                f"DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table} WHERE expires <= ? LIMIT ?)",
                (time.time(), _SWEEP_ROWS),
            ).rowcount
            for table in ("sessions", "bookings")
        )

    async def _sweep_for_ever(self) -> None:
        while True:
            self._sweep_is_due.clear()
            try:
                while await self._file.write(self._delete_some_expired):
                    self._eraser.note_deletion()
                    await asyncio.sleep(0)
                await self._eraser.erase()
            except StoreUnavailableError:  # reads ignore expired rows meanwhile
                await asyncio.sleep(_SWEEP_RETRY_SECONDS)
                continue
            with suppress(TimeoutError):
                await asyncio.wait_for(self._sweep_is_due.wait(), _SWEEP_INTERVAL_SECONDS)
