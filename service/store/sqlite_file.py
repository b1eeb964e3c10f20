"""A SQLite file that processes on one host share: its locks, transactions and log.

Statements run on the event loop, as they take less time than a hop to a thread. They never block on another
process's lock: the wait for one is an `asyncio.sleep`.
"""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Self, TypeVar

from service.errors import ConciergeError
from service.store import sqlite_format
from service.store.protocol import StoreUnavailableError

_LOCK_WAIT_SECONDS = 0.9
_LOCK_POLL_SECONDS = 0.002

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
                file = cls(on_failure.enter_context(closing(_connect(path))))
                await file.read(lambda: sqlite_format.require_ours(file.db))
                file._lock = on_failure.enter_context(closing(_connect(Path(f"{path.resolve()}-lock"))))
                await file.read(lambda: file._lock.execute("PRAGMA journal_mode = MEMORY").fetchone())
                await file._alone(lambda: sqlite_format.prepare(file.db))
                with suppress(StoreUnavailableError):  # it takes room for a copy; the next start tries again
                    await file._alone(lambda: sqlite_format.make_shrinkable(file.db))
                file.db.execute("PRAGMA temp_store = MEMORY")  # from now on, no text in temporary files
                on_failure.pop_all()
        except (OSError, sqlite3.Error, StoreUnavailableError) as error:
            raise ConciergeError(f"Cannot use {path} as the store: {error}") from None
        return file

    async def read(self, operation: Callable[[], _Result]) -> _Result:
        """Run the operation, again and again while another process is in its way."""
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while True:
            try:
                return operation()
            except (sqlite3.DatabaseError, _LogInUseError) as error:
                code = getattr(error, "sqlite_errorname", "")
                self.is_damaged |= code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
                is_locked = code.startswith("SQLITE_BUSY") or isinstance(error, _LogInUseError)
                if not is_locked or time.monotonic() > deadline:
                    raise StoreUnavailableError(str(error)) from error
            await asyncio.sleep(_LOCK_POLL_SECONDS)

    async def write(self, operation: Callable[[], _Result], *, durable: bool = False) -> _Result:
        """One transaction. It survives a crash of the process and, if `durable`, a power cut."""

        def transaction() -> _Result:
            self.db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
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

    async def rewrite(self) -> float:
        """Returns the seconds for which the file was locked."""

        def vacuum() -> float:
            started = time.monotonic()
            self.db.execute("VACUUM")
            return time.monotonic() - started

        return await self._alone(vacuum)

    async def size(self) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return await self.read(lambda: int(self.db.execute(query).fetchone()[0]))

    def close(self) -> None:
        self.db.close()
        self._lock.close()

    async def _alone(self, operation: Callable[[], _Result]) -> _Result:
        def locked() -> _Result:
            self._lock.execute("BEGIN IMMEDIATE")
            try:
                return operation()
            finally:
                self._lock.rollback()

        return await self.read(locked)


def _connect(path: Path) -> sqlite3.Connection:
    if not path.exists():
        path.touch(mode=0o600)
    return sqlite3.connect(path, timeout=0, isolation_level=None)
