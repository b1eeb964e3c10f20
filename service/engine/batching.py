"""A bounded queue that hands out its jobs in batches, one job per lane at a time."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

MAX_BATCH = 32
MAX_ATTEMPTS = 16
# ONNX Runtime releases the GIL, so one batch's graphs can run beside another's Python.
CONCURRENT_BATCHES = 2
MIN_SECOND_BATCH = 8  # fewer jobs lose more by their small batch than they gain by not waiting

_FIRST_BACKOFF_SECONDS = 0.002
_LONGEST_BACKOFF_SECONDS = 0.2

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class QueueFullError(Exception):
    """The job was not accepted."""


class ConflictError(Exception):
    """The job lost a race and changed nothing, so it can be tried again."""


@dataclass(eq=False, slots=True)
class _Entry(Generic[_Job, _Result]):
    lane: Hashable
    job: _Job
    result: asyncio.Future[_Result]
    attempts: int = 0
    is_backing_off: bool = False


class BatchQueue(Generic[_Job, _Result]):
    """No job waits for company: a batch is whatever arrived while the one before it ran.

    If many arrive, their batch starts at once, beside the running one.

    `run` returns a result or an exception for each job. If it raises, its resource is taken to be down, and
    every waiting job fails with it instead of waiting for a timeout of its own.
    """

    def __init__(
        self, run: Callable[[Sequence[_Job]], Awaitable[Sequence[_Result | Exception]]], capacity: int
    ) -> None:
        self._run = run
        self._capacity = capacity
        self._entries: list[_Entry[_Job, _Result]] = []  # oldest first
        self._running: set[_Entry[_Job, _Result]] = set()
        self._workers: list[asyncio.Task[None]] = []

    def __len__(self) -> int:
        return len(self._entries)

    def submit(self, lane: Hashable, job: _Job) -> asyncio.Future[_Result]:
        """Jobs of one lane run in the order of their arrival, and never at the same time."""
        if len(self._entries) >= self._capacity:
            raise QueueFullError
        entry: _Entry[_Job, _Result] = _Entry(lane, job, asyncio.get_running_loop().create_future())
        self._entries.append(entry)
        self._wake()
        return entry.result

    def _wake(self) -> None:
        self._workers = [worker for worker in self._workers if not worker.done()]
        is_crowded = len(self._entries) - len(self._running) >= MIN_SECOND_BATCH
        if len(self._workers) < (CONCURRENT_BATCHES if is_crowded else 1):
            self._workers.append(asyncio.create_task(self._work()))

    async def _work(self) -> None:
        while batch := self._next_batch():
            self._running.update(batch)
            try:
                results = await self._run([entry.job for entry in batch])
            except Exception as error:
                # The other batch may yet succeed, so its jobs must not be told that they failed.
                for entry in (*batch, *(entry for entry in self._entries if entry not in self._running)):
                    _settle(entry.result, error)
            else:
                for entry, result in zip(batch, results, strict=True):
                    entry.attempts += 1
                    if isinstance(result, ConflictError) and entry.attempts < MAX_ATTEMPTS:
                        self._back_off(entry)
                    else:
                        _settle(entry.result, result)
            self._running.difference_update(batch)
            self._entries = [
                entry for entry in self._entries if entry in self._running or not entry.result.done()
            ]
            await asyncio.sleep(0)  # lets answers out and probes in, even if `run` never waited

    def _next_batch(self) -> list[_Entry[_Job, _Result]]:
        oldest: dict[Hashable, _Entry[_Job, _Result]] = {}
        for entry in self._entries:
            oldest.setdefault(entry.lane, entry)
        ready = [
            entry for entry in oldest.values() if not entry.is_backing_off and entry not in self._running
        ]
        return [] if self._running and len(ready) < MIN_SECOND_BATCH else ready[:MAX_BATCH]

    def _back_off(self, entry: _Entry[_Job, _Result]) -> None:
        def resume() -> None:
            entry.is_backing_off = False
            self._wake()

        entry.is_backing_off = True
        longest = min(_FIRST_BACKOFF_SECONDS * 2 ** (entry.attempts - 1), _LONGEST_BACKOFF_SECONDS)
        asyncio.get_running_loop().call_later(random.uniform(0, longest), resume)


def _settle(future: asyncio.Future[_Result], result: _Result | Exception) -> None:
    if future.cancelled():
        return
    if isinstance(result, Exception):
        future.set_exception(result)
    else:
        future.set_result(result)
