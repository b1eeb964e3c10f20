from contextlib import AsyncExitStack
from dataclasses import replace

import httpx
import pytest

from service.api.access import Access
from service.api.app import open_app
from service.engine.live import LiveAgent
from service.settings import Settings
from service.store import configured_store
from tests.api.booking_system import ScriptedSystem
from tests.api.calls import A_MONDAY
from tests.api.fakes import EchoAgent
from tests.api.website import serving
from tests.receivers import Mailbox, Receiver
from training.evaluation.consent import taken_as_given


@pytest.fixture
def agent():
    return EchoAgent.of(consent=taken_as_given)


@pytest.fixture
def store_url(tmp_path):
    return f"sqlite:///{tmp_path}/store.db"


@pytest.fixture(params=["sqlite", "redis"])
def either_store_url(request, tmp_path):
    """A module that is to run on both stores makes this its `store_url`."""
    is_redis = request.param == "redis"
    return request.getfixturevalue("redis_server").url if is_redis else f"sqlite:///{tmp_path}/store.db"


@pytest.fixture
async def connect(agent, store_url):
    """`await connect(**settings)` gives a client of a new in-process app. All share one store."""
    async with AsyncExitStack() as stack:

        async def connect(api_keys="", live=None, **options):
            settings = Settings(store=store_url, api_keys=api_keys, **options)
            store = await stack.enter_async_context(configured_store(settings))
            live = live or LiveAgent(replace(agent, has_operator=True) if settings.booking_url else agent)
            app = await stack.enter_async_context(open_app(live, store, Access(settings), settings))
            client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")
            return await stack.enter_async_context(client)

        yield connect


@pytest.fixture
async def publish(agent, store_url):
    """`await publish(**settings)` gives a client of a new server with site keys. All share one store."""
    async with AsyncExitStack() as stack:
        yield lambda **options: stack.enter_async_context(serving(agent, **{"store": store_url} | options))


@pytest.fixture
async def client(connect):
    return await connect()


@pytest.fixture(scope="module")
def live(start_shared_server):
    """A client of a real server, with the real agent and a fixed clock."""
    with httpx.Client(base_url=start_shared_server(env=A_MONDAY).url, timeout=30) as client:
        yield client


@pytest.fixture
def receiver():
    with Receiver().serving() as receiver:
        yield receiver


@pytest.fixture
def mailbox():
    with Mailbox().serving() as mailbox:
        yield mailbox


@pytest.fixture
async def system():
    """An operator's booking system. `connect(**system.settings)` gives an app that calls it."""
    async with ScriptedSystem().serving() as system:
        yield system
