"""Takes deleted text off the disk.

`secure_delete` overwrites a row where it lies. Copies remain in the log until a checkpoint, and in the unused
part of pages that the row was moved out of until the file is rewritten.
"""

import asyncio
import time

from service.store.sqlite_file import SqliteFile

_MAX_REWRITE_BYTES = 8 * 2**20  # turns wait for a rewrite, and its time grows with the file
_REST_PER_REWRITE = 4  # in lengths of the rewrite, so that a run of deletions leaves most time to turns


class Eraser:
    def __init__(self, file: SqliteFile) -> None:
        self._file = file
        self._has_remains = True  # the last run may have ended between a deletion and its rewrite
        self._rested_at = 0.0
        self._rewriting = asyncio.Lock()

    def note_deletion(self) -> None:
        self._has_remains = True

    async def erase(self) -> None:
        """Raise unless all that was deleted has gone. Callers who wait together share one rewrite."""
        await self._file.checkpoint()  # first, or behind a reader each rewrite would add a copy to the log
        async with self._rewriting:
            if self._has_remains and await self._file.size() <= _MAX_REWRITE_BYTES:
                await self._rewrite()
        await self._file.checkpoint()

    async def _rewrite(self) -> None:
        await asyncio.sleep(max(0, self._rested_at - time.monotonic()))
        seconds = await self._file.rewrite()
        self._has_remains = False
        self._rested_at = time.monotonic() + _REST_PER_REWRITE * seconds
