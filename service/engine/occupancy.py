"""Keeps the diary in step with the bookings: every write of a booking passes through here.

A write reads the days that it bears on, checks that the booking fits, and stores the days with the booking
only if they are still as they were read. If they are not, only this is done again, and not the turn.
"""

import asyncio
import random
from collections import ChainMap
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from service.booking.diary import Diary, Occupancy, VenueDay
from service.booking.places import Obstacle, Places, venue_of
from service.booking.record import Booking
from service.contract.problems import Problem, ProblemError
from service.database import Row, Town
from service.engine.batching import MAX_ATTEMPTS
from service.store.codec import as_stored, decode, encode
from service.store.protocol import Store
from service.store.records import Commit, DiaryWrite, Entry

_BACKOFF_SECONDS = 0.004

_Writes = tuple[DiaryWrite, ...]


async def read_diary(store: Store, days: Collection[VenueDay], known: Diary) -> Diary:
    stored = {day: decode(record, Occupancy) for day, record in (await store.diary(days)).items()}
    return Diary({**known.stored, **stored}, frozenset((*(known.read or ()), *days)))


async def commit(store: Store, commits: Sequence[Commit], town: Town) -> list[bool]:
    """As the store's own, and one that would overbook is refused too."""
    written = [False] * len(commits)
    refused: dict[int, _Writes | None] = dict.fromkeys(range(len(commits)))
    for attempt in range(MAX_ATTEMPTS):
        prepared = await _prepare(store, [commits[at].entries for at in refused], town)
        # If its days are as they were, it was refused for its session or its bookings.
        due = {
            at: writes
            for (at, before), writes in zip(refused.items(), prepared, strict=True)
            if not isinstance(writes, Obstacle) and writes != before
        }
        if not due:
            break
        results = await store.commit([replace(commits[at], diary=writes) for at, writes in due.items()])
        for at, is_written in zip(due, results, strict=True):
            written[at] = is_written
        if not (refused := {at: writes for at, writes in due.items() if writes and not written[at]}):
            break
        await _back_off(attempt)
    return written


async def write(store: Store, *entries: Entry, town: Town | None = None) -> bool:
    """As the store's own. With a town, the bookings must fit its venues."""
    before = None
    for attempt in range(MAX_ATTEMPTS):
        (writes,) = await _prepare(store, [entries], town)
        if isinstance(writes, Obstacle):
            raise ProblemError(Problem.NO_PLACE, writes.value)
        if writes == before:
            break
        if await store.write(*entries, diary=writes):
            return True
        before = writes
        await _back_off(attempt)
    return False


async def revise_days(
    store: Store, days: Collection[VenueDay], change: Callable[[Occupancy], Occupancy], kept_from: float
) -> None:
    for attempt in range(MAX_ATTEMPTS):
        records = await store.diary(days)
        changed = {
            day: change(decode(records[day], Occupancy) if day in records else Occupancy()) for day in days
        }
        writes = [DiaryWrite(day, records.get(day, b""), _record(changed[day]), kept_from) for day in days]
        if await store.write(diary=writes):
            return
        await _back_off(attempt)
    raise ProblemError(Problem.BOOKING_BUSY)


@dataclass(frozen=True, slots=True)
class _Change:
    """A booking whose holds differ from those that are stored."""

    entry: Entry
    before: Entry | None
    town: Town | None

    @property
    def steps(self) -> Diary:
        return Diary().moved(self.before.holds if self.before else (), self.entry.holds)

    @property
    def days(self) -> list[VenueDay]:
        row, details = self._row, self.entry.booking.latest.details
        checked = self._places(Diary()).days_to_read(row, details) if row else []
        return [*checked, *(day for day, _, _ in self.steps.changes)]

    def obstacle(self, diary: Diary) -> Obstacle | None:
        row = self._row
        return self._places(diary).obstacle(row, self.entry.booking.latest.details) if row else None

    @property
    def _row(self) -> Row | None:
        booking = self.entry.booking
        return venue_of(self.town, booking.latest) if self.town and booking.stands else None

    def _places(self, diary: Diary) -> Places:
        assert self.town is not None
        changing: Booking | None = self.before.booking if self.before else None
        return Places(self.town, self.town.schema[self.entry.booking.domain], diary, changing)


async def _prepare(
    store: Store, groups: Sequence[Sequence[Entry]], town: Town | None
) -> list[_Writes | Obstacle]:
    """Each group is written whole, over the days as the groups before it leave them."""
    changes = [
        [change for each in group if (change := _Change(each, as_stored(each), town)).steps.changes]
        for group in groups
    ]
    days = [dict.fromkeys(day for change in group for day in change.days) for group in changes]
    if not any(days):
        return [()] * len(groups)
    records = await store.diary({day for each in days for day in each})
    stored = {day: decode(record, Occupancy) for day, record in records.items()}
    prepared: list[_Writes | Obstacle] = []
    for group, its_days in zip(changes, days, strict=True):
        altered: dict[VenueDay, Occupancy] = {}
        if obstacle := _apply(group, Diary(ChainMap(altered, stored)), altered):
            prepared.append(obstacle)
            continue
        kept_from = max((change.entry.kept_from for change in group), default=0.0)
        bases = {day: records.get(day, b"") for day in its_days if day.name is not None}
        stored |= altered
        records |= {day: _record(occupancy) for day, occupancy in altered.items()}
        prepared.append(
            tuple(DiaryWrite(day, base, records.get(day, b""), kept_from) for day, base in bases.items())
        )
    return prepared


def _apply(changes: Sequence[_Change], diary: Diary, altered: dict[VenueDay, Occupancy]) -> Obstacle | None:
    """The diary shows what is put into `altered`."""
    for change in changes:
        if obstacle := change.obstacle(diary):
            return obstacle
        for day, hold, sign in change.steps.changes:
            altered[day] = diary.on(day).plus(hold, sign)
    return None


def _record(occupancy: Occupancy) -> bytes:
    return encode(occupancy) if occupancy.holds or occupancy.closures else b""


async def _back_off(attempt: int) -> None:
    await asyncio.sleep(random.uniform(0, _BACKOFF_SECONDS * attempt))
