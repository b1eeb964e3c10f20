"""Warns in the log when the store's own settings let it lose data."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from service.engine.background import in_background
from service.engine.logs import log
from service.store.protocol import Store, StoreUnavailableError

_INTERVAL_SECONDS = 30.0


@asynccontextmanager
async def watching_risks(store: Store) -> AsyncIterator[None]:
    """Looks now and then again, since Redis may start late, be reconfigured or fail over."""

    async def look() -> None:
        known = store.risks
        with suppress(StoreUnavailableError):
            await store.assess()
        for risk in store.risks - known:
            log("warning", risk.value, risk=risk.name.lower())

    async def keep_looking() -> None:
        while True:
            await asyncio.sleep(_INTERVAL_SECONDS)
            await look()

    await look()
    async with in_background(keep_looking()):
        yield
