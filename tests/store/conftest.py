from contextlib import AsyncExitStack

import pytest

from service.store import open_store
from tests.store.commits import AN_HOUR


@pytest.fixture(params=["sqlite", "redis"])
async def connect(request, tmp_path):
    is_redis = request.param == "redis"
    url = (
        request.getfixturevalue("redis_server").url
        if is_redis
        else f"sqlite:///{tmp_path}/new folder/store.db"
    )
    async with AsyncExitStack() as stores:

        async def connect(retention=AN_HOUR):
            store = await open_store(url, retention)
            stores.push_async_callback(store.close)
            return store

        yield connect


@pytest.fixture
async def store(connect):
    return await connect()
