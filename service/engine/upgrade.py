"""Enters the bookings of older releases in the diary, and in their visitors' lists."""

import asyncio
import time
from datetime import timedelta

from msgspec.structs import replace

from service.agent.agent import Agent
from service.engine import occupancy
from service.engine.ledger import dated, filed, revise
from service.engine.live import LiveAgent
from service.schema.calendar import DATE_KEY, WEEKDAY_KEY, WEEKDAYS, next_weekday
from service.store.protocol import Store
from service.store.records import Entry


class Upgrade:
    def __init__(self, store: Store, live: LiveAgent) -> None:
        self._store = store
        self._live = live
        self._is_done = False
        self._running = asyncio.Lock()

    async def finish(self) -> None:
        """To be awaited before the diary is trusted, since the store may have been down at the start."""
        async with self._running:
            if not self._is_done:
                async for entries in self._store.uncounted():
                    await self._count(entries, self._live.agent)
                self._is_done = True

    async def _count(self, entries: list[Entry], agent: Agent) -> None:
        yesterday = (agent.now().date() - timedelta(1)).isoformat()
        kept_from = {(each.owner, each.booking.reference): each.kept_from for each in entries}

        def counted(entry: Entry) -> Entry:
            refiled = _refiled(entry, kept_from[entry.owner, entry.booking.reference], agent)
            is_to_come = any(day.date >= yesterday for day, _ in refiled.holds)
            return (
                refiled
                if not entry.holds and (is_to_come or (entry.visitor and entry.is_upcoming))
                else entry
            )

        due = [changed for each in entries if (changed := counted(each)) is not each]
        if due and not await occupancy.write(self._store, *due):
            for each in due:
                await revise(self._store, each.owner, each.booking.reference, counted)


def _refiled(entry: Entry, kept_from: float, agent: Agent) -> Entry:
    """One of format 1 has only a weekday. It keeps that, and holds the first such day after it was stored."""
    booking = entry.booking
    if DATE_KEY in booking.details or (weekday := booking.details.get(WEEKDAY_KEY)) not in WEEKDAYS:
        return filed(entry, booking, agent)
    stored = agent.now() - timedelta(seconds=max(time.time() - kept_from, 0))
    refiled = filed(entry, dated(booking, next_weekday(weekday, stored.date()).isoformat()), agent)
    return replace(refiled, booking=booking, starts="", notifications=())
