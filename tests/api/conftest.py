from contextlib import AsyncExitStack

import httpx
import pytest

from service.api.access import Access
from service.api.app import create_app
from service.api.server import configured_store
from service.settings import Settings
from tests.api.fakes import EchoAgent


@pytest.fixture
def agent():
    return EchoAgent()


@pytest.fixture
async def connect(agent, tmp_path):
    """`await connect(**settings)` gives a client of a new in-process app. All share one SQLite file."""
    async with AsyncExitStack() as stack:

        async def connect(api_keys="", **options):
            settings = Settings(store=f"sqlite:///{tmp_path}/store.db", **options)
            store = await stack.enter_async_context(configured_store(settings))
            app = create_app(agent, store, Access(api_keys, settings.requests_per_minute), settings)
            client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
            return await stack.enter_async_context(client)

        yield connect


@pytest.fixture
async def client(connect):
    return await connect()


@pytest.fixture(scope="module")
def live(start_shared_server):
    """A client of a real server, with the real agent and default settings."""
    with httpx.Client(base_url=start_shared_server().url, timeout=30) as client:
        yield client
