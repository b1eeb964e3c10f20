"""The default store: one file, which processes on one host can share."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

from service.booking.diary import VenueDay
from service.store.codec import Head, UnreadableRecordError, decode, decode_entry, encode, readable
from service.store.probe import TRIAL_OWNER, TRIAL_RETENTION, ReadinessProbe
from service.store.protocol import GUESS_WINDOW_SECONDS, Retention, Risk, StoreUnavailableError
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
from service.store.sqlite_bookings import BookingTable
from service.store.sqlite_diary import DiaryTable
from service.store.sqlite_file import SqliteFile
from service.store.sqlite_incidents import IncidentTable
from service.store.sqlite_notifications import NotificationTable
from service.store.sqlite_padding import padded, unpadded

_SWEEP_INTERVAL_SECONDS = 60.0
_SWEEP_RETRY_SECONDS = 1.0
_SWEEP_ROWS = 100  # per table and transaction, so that turns get in between
_UNCOUNTED_ROWS = 500

_LIVE_SESSION = "owner = ? AND name = ? AND expires > ?"


class SqliteStore:
    risks: frozenset[Risk] = frozenset()

    def __init__(self, file: SqliteFile, location: str, retention: Retention) -> None:
        self._file = file
        self._db = file.db
        self._bookings = BookingTable(file.db)
        self._days = DiaryTable(file.db)
        self._incidents = IncidentTable(file.db)
        self._notifications = NotificationTable(file.db)
        self.location = location
        self._retention = retention
        self._probe = ReadinessProbe()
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
            )

    async def transcript(self, session: SessionKey) -> Transcript | None:
        def read() -> Transcript | None:
            with self._db:
                self._db.execute("BEGIN")
                query = f"SELECT id, revision, conversation FROM sessions WHERE {_LIVE_SESSION}"
                if not (row := self._db.execute(query, _live(session)).fetchone()):
                    return None
                head = Head.decode(Lookup(session), row[1], unpadded(row[2]))
                turns = self._db.execute("SELECT exchange FROM turns WHERE session = ?", row[:1]).fetchall()
                stored = self._bookings.read(session.owner, head.references)
                return head.transcript(stored, [unpadded(exchange) for (exchange,) in turns])

        return await self._file.read(read)

    async def exchanges(self, session: SessionKey, turns: range) -> list[Exchange]:
        return await self._file.read(lambda: self._exchanges(session, turns))

    async def booking(self, owner: str, reference: str) -> Entry | None:
        stored = await self._file.read(lambda: self._bookings.read(owner, [reference]))
        return decode_entry(owner, stored[reference]) if stored else None

    async def bookings(self, caller: Caller, after: str, limit: int) -> list[Entry]:
        return await self._file.read(lambda: self._bookings.page(caller, after, limit))

    async def owners(self) -> set[str]:
        tables = ("sessions", "bookings", "reviews")
        query = " UNION ".join(f"SELECT owner FROM {table} WHERE expires > :now" for table in tables)
        rows = await self._file.read(lambda: self._db.execute(query, {"now": time.time()}).fetchall())
        return {owner for (owner,) in rows} - {TRIAL_OWNER}

    async def linked(self, session: SessionKey) -> list[str]:
        return await self._file.read(lambda: self._bookings.linked(session))

    async def diary(self, days: Collection[VenueDay]) -> dict[VenueDay, bytes]:
        return await self._file.read(lambda: self._days.read(days))

    async def uncounted(self) -> AsyncIterator[list[Entry]]:
        if not await self._file.read(lambda: self._db.execute("SELECT * FROM uncounted").fetchall()):
            return
        last: tuple[str, str] | None = ("", "")
        while last:
            entries, last = await self._file.read(
                partial(self._bookings.after, last, _UNCOUNTED_ROWS, self._retention)
            )
            yield entries
        await self._file.write(lambda: self._db.execute("DELETE FROM uncounted"))

    async def write(self, *entries: Entry, diary: Sequence[DiaryWrite] = ()) -> bool:
        return await self._file.write(lambda: self._write(entries, diary, self._retention))

    async def claim(self, limit: int) -> Backlog:
        return await self._file.write(lambda: self._bookings.claim(limit))

    async def postpone(self, entry: Entry, seconds: float) -> None:
        await self._file.write(lambda: self._bookings.postpone(entry, seconds))

    async def claim_notifications(self, limit: int) -> tuple[list[Notification], int]:
        return await self._file.write(lambda: self._notifications.claim(limit))

    async def postpone_notification(self, notification: Notification, seconds: float) -> None:
        await self._file.write(lambda: self._notifications.postpone(notification, seconds))

    async def drop_notification(self, notification: Notification) -> None:
        await self._file.write(lambda: self._notifications.drop(notification))

    async def tally(self, name: str, seconds: float) -> int:
        return await self._file.write(lambda: self._notifications.tally(name, seconds))

    async def incidents(self, owner: str, limit: int) -> list[Incident]:
        return readable(await self._file.read(lambda: self._incidents.latest(owner, limit)), Incident)

    async def add_incident(self, session: SessionKey, incident: Incident) -> bool:
        def add() -> bool:
            query = f"SELECT expires FROM sessions WHERE {_LIVE_SESSION}"
            row, turn = self._db.execute(query, _live(session)).fetchone(), incident.exchange.turn
            stored = self._exchanges(session, range(turn, turn + 1))
            if [exchange.revision for exchange in stored] != [incident.exchange.revision]:
                return False
            expires = row[0] + self._retention.incident_seconds - self._retention.session_seconds
            return expires > time.time() and self._incidents.keep(session, expires, [incident]) > 0

        return await self._file.write(add)

    async def withdraw_incident(self, session: SessionKey, incident: Incident) -> None:
        await self._file.write(lambda: self._incidents.withdraw(session, incident))

    async def secret(self, proposal: bytes) -> bytes:
        def settle() -> bytes:
            self._db.execute("INSERT OR IGNORE INTO secret VALUES (1, ?)", (proposal,))
            return bytes(self._db.execute("SELECT secret FROM secret").fetchone()[0])

        return await self._file.write(settle)

    async def delete(self, *sessions: SessionKey) -> None:
        def delete() -> None:
            self._delete(*sessions)
            self._incidents.delete(*sessions)

        await self._file.write(delete)
        try:
            await self._file.checkpoint()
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
        """The error is returned, so that one session's record cannot fail the rest of a batch."""
        session = lookup.session
        row = self._db.execute(
            "SELECT revision, conversation,"
            " (SELECT receipt FROM turns WHERE session = id AND idempotency_key = ?)"
            f" FROM sessions WHERE {_LIVE_SESSION}",
            (lookup.idempotency_key, *_live(session)),
        ).fetchone()
        try:
            head = Head.decode(lookup, row[0], unpadded(row[1]), row[2]) if row else Head(lookup)
            guesses = self._guesses(session.caller)[0] if lookup.quoted else 0
            visitors = self._bookings.upcoming(session.caller) if session.visitor else []
            return head.snapshot(self._bookings.read(session.owner, head.references), guesses, visitors)
        except UnreadableRecordError as error:
            return error

    def _commit(self, commit: Commit, retention: Retention) -> bool:
        session, turn, key = commit.lookup.session, commit.exchange.turn, commit.lookup.idempotency_key
        receipt = encode(commit.receipt) if commit.receipt else None
        exchange = padded(encode(commit.exchange), len(key or "") + len(receipt or b""))

        query = f"SELECT id, revision FROM sessions WHERE {_LIVE_SESSION}"
        session_id, revision = self._db.execute(query, _live(session)).fetchone() or (None, b"")
        if revision != commit.base:
            query = "SELECT 1 FROM turns WHERE session = ? AND turn = ? AND exchange = ?"
            return self._db.execute(query, (session_id, turn, exchange)).fetchone() is not None
        most = commit.max_upcoming
        if most is not None and len(self._bookings.upcoming(session.caller)) > most:
            return False
        if not self._write(commit.entries, commit.diary, retention):
            return False

        now = time.time()
        head = (commit.exchange.revision, padded(encode(commit.state)), now + retention.session_seconds)
        if session_id is None:
            self._delete(session)  # it may have expired since the last sweep
            query = "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?)"
            session_id = self._db.execute(query, (session.owner, session.digest, *head)).lastrowid
        else:
            query = "UPDATE sessions SET revision = ?, conversation = ?, expires = ? WHERE id = ?"
            self._db.execute(query, (*head, session_id))
        self._db.execute(
            "REPLACE INTO turns VALUES (?, ?, ?, ?, ?)", (session_id, turn, exchange, key, receipt)
        )
        self._incidents.keep(session, now + retention.incident_seconds, commit.incidents)
        if commit.notifications:
            self._notifications.add(commit.notifications)
        if commit.guesses:
            count, expires = self._guesses(session.caller)
            query = "REPLACE INTO guesses VALUES (?, ?, ?, ?)"
            self._db.execute(query, (*session.caller, count + commit.guesses, expires))
        return True

    def _write(self, entries: Sequence[Entry], diary: Sequence[DiaryWrite], retention: Retention) -> bool:
        if not (all(map(self._bookings.is_unchanged, entries)) and all(map(self._days.is_unchanged, diary))):
            return False
        for entry in entries:
            self._bookings.write(entry, retention)
            self._notifications.add(entry.notifications)
        for write in diary:
            self._days.write(write, retention)
        return True

    def _exchanges(self, session: SessionKey, turns: range) -> list[Exchange]:
        rows = self._db.execute(
            f"SELECT exchange FROM sessions JOIN turns ON session = id WHERE {_LIVE_SESSION}"
            " AND turn >= ? AND turn < ? ORDER BY turn",
            (*_live(session), turns.start, turns.stop),
        )
        return [decode(unpadded(data), Exchange) for (data,) in rows.fetchall()]

    def _guesses(self, caller: Caller) -> tuple[int, float]:
        """How many there are, and when they are forgotten."""
        query = "SELECT count, expires FROM guesses WHERE owner = ? AND visitor = ? AND expires > ?"
        now = time.time()
        return self._db.execute(query, (*caller, now)).fetchone() or (0, now + GUESS_WINDOW_SECONDS)

    def _delete(self, *sessions: SessionKey) -> None:
        query = "DELETE FROM sessions WHERE owner = ? AND name = ?"
        self._db.executemany(query, [(session.owner, session.digest) for session in sessions])

    def _delete_some_expired(self) -> int:
        return sum(
            self._db.execute(
                f"DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table} WHERE expires <= ? LIMIT ?)",
                (time.time(), _SWEEP_ROWS),
            ).rowcount
            for table in (
                "sessions",
                "bookings",
                "links",
                "diary",
                "guesses",
                "reviews",
                "notifications",
                "tallies",
            )
        )

    async def _sweep_for_ever(self) -> None:
        while True:
            self._sweep_is_due.clear()
            try:
                while await self._file.write(self._delete_some_expired):
                    await asyncio.sleep(0)
                await self._file.checkpoint()
            except StoreUnavailableError:  # reads ignore expired rows meanwhile
                await asyncio.sleep(_SWEEP_RETRY_SECONDS)
                continue
            with suppress(TimeoutError):
                await asyncio.wait_for(self._sweep_is_due.wait(), _SWEEP_INTERVAL_SECONDS)


def _live(session: SessionKey) -> tuple[str, str, float]:
    """The values of `_LIVE_SESSION`."""
    return session.owner, session.digest, time.time()
