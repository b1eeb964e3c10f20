"""Enters the bookings of older releases in the diary, and in their visitors' lists."""

import asyncio
from datetime import timedelta

from service.agent.agent import Agent
from service.engine import occupancy
from service.engine.ledger import filed, revise
from service.engine.live import LiveAgent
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

        def counted(entry: Entry) -> Entry:
            refiled = filed(entry, entry.booking, agent)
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
