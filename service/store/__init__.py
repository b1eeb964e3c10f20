"""Sessions and bookings at rest."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from service.errors import ConciergeError
from service.settings import Settings
from service.store.protocol import Retention, Store

_SQLITE = "sqlite:///"


def sqlite_path(url: str) -> Path | None:
    name = url.removeprefix(_SQLITE)
    return None if name in (url, "", ":memory:") else Path(name).expanduser().absolute()


async def open_store(url: str, retention: Retention) -> Store:
    # Each backend is imported only when chosen: the Redis client alone takes a tenth of a second.
    if url.startswith(("redis://", "rediss://")):
        from service.store.redis import RedisStore

        return await RedisStore.open(url, retention)
    if file := sqlite_path(url):
        from service.store.sqlite import SqliteStore

        return await SqliteStore.open(file, retention)
    raise ConciergeError("The store must be a URL: redis://HOST, rediss://HOST or sqlite:///FILE.")


@asynccontextmanager
async def configured_store(settings: Settings) -> AsyncIterator[Store]:
    retention = Retention(
        settings.session_ttl_seconds, settings.booking_ttl_seconds, settings.review_ttl_seconds
    )
    store = await open_store(settings.store.get_secret_value(), retention)
    try:
        yield store
    finally:
        await store.close()
