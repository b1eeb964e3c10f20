"""Sessions and bookings at rest."""

from pathlib import Path

from service.errors import ConciergeError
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
