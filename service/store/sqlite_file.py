"""A SQLite file that processes on one host share: its locks, transactions and log.

Statements run on the event loop, as they take less time than a hop to a thread. They never block on another
process's lock: the wait for one is an `asyncio.sleep`.
"""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self, TypeVar

from service.errors import ConciergeError
from service.store import sqlite_format
from service.store.protocol import StoreUnavailableError

_LOCK_WAIT_SECONDS = 0.9
_LOCK_POLL_SECONDS = 0.002
_UPGRADE_WAIT_SECONDS = 600  # at the start, for another process that is upgrading the file

_Result = TypeVar("_Result")


class _LogInUseError(Exception):
    """A checkpoint reports in its result what other statements raise as SQLITE_BUSY."""


class SqliteFile:
    # Before 3.51.3, SQLite can lose a commit that meets another process's checkpoint, and its own write lock
    # does not keep the two apart. Both therefore take the lock of this second, empty database.
    _lock: sqlite3.Connection

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.is_damaged = False  # lasts, since the next statement may miss the damaged page

    @classmethod
    async def open(cls, path: Path) -> Self:
        try:
            with ExitStack() as on_failure:
                path.parent.mkdir(parents=True, exist_ok=True)
                # On a connection that is closed again, or it would be in the way of another's upgrade.
                await _when_unlocked(lambda: _require_ours(path), _UPGRADE_WAIT_SECONDS)
                file = cls(on_failure.enter_context(closing(_connect(path))))
                file._lock = on_failure.enter_context(closing(_connect(Path(f"{path.resolve()}-lock"))))
                await _when_unlocked(file._take_lock_first, _UPGRADE_WAIT_SECONDS)
                await file.read(lambda: sqlite_format.prepare(file.db))
                file._lock.rollback()
                file.db.execute("PRAGMA temp_store = MEMORY")  # from now on, no text in temporary files
                on_failure.pop_all()
        except (OSError, sqlite3.Error, StoreUnavailableError) as error:
            advice = ". Stop every other program that has it open" if "locked" in str(error) else ""
            raise ConciergeError(f"Cannot use {path} as the store: {error}{advice}") from None
        return file

    async def read(self, operation: Callable[[], _Result]) -> _Result:
        """Run the operation, again and again while another process is in its way."""
        try:
            return await _when_unlocked(operation, _LOCK_WAIT_SECONDS)
        except StoreUnavailableError as error:
            self.is_damaged |= _code(error.__cause__).startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
            raise

    async def write(self, operation: Callable[[], _Result]) -> _Result:
        """One transaction. It is on disk before it returns, and so survives a power cut."""

        def transaction() -> _Result:
            self.db.execute("PRAGMA synchronous = FULL")
            with self.db:
                self.db.execute("BEGIN IMMEDIATE")
                return operation()

        return await self._alone(transaction)

    async def checkpoint(self) -> None:
        """Empty the log into the file, which cannot be done while a reader may still need the old pages."""

        def truncate() -> None:
            is_busy, _, _ = self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if is_busy:
                raise _LogInUseError("deleted text stays on disk until another process ends its read")

        await self._alone(truncate)

    def close(self) -> None:
        self.db.close()
        self._lock.close()

    def _take_lock_first(self) -> None:
        self._lock.execute("PRAGMA journal_mode = MEMORY").fetchone()
        self._lock.execute("BEGIN IMMEDIATE")

    async def _alone(self, operation: Callable[[], _Result]) -> _Result:
        def locked() -> _Result:
            self._lock.execute("BEGIN IMMEDIATE")
            try:
                return operation()
            finally:
                self._lock.rollback()

        return await self.read(locked)


async def _when_unlocked(operation: Callable[[], _Result], seconds: float) -> _Result:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return operation()
        except (sqlite3.DatabaseError, _LogInUseError) as error:
            is_locked = _code(error).startswith("SQLITE_BUSY") or isinstance(error, _LogInUseError)
            if not is_locked or time.monotonic() > deadline:
                raise StoreUnavailableError(str(error)) from error
        await asyncio.sleep(_LOCK_POLL_SECONDS)


def _code(error: BaseException | None) -> str:
    return getattr(error, "sqlite_errorname", "")


def _require_ours(path: Path) -> None:
    with closing(_connect(path)) as db:
        sqlite_format.require_ours(db)


def _connect(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.touch(mode=0o600)
    return sqlite3.connect(path, timeout=0, isolation_level=None)
