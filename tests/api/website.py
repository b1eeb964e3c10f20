"""A public server on a real socket, with the scripted agent, and its visitors."""

from contextlib import AsyncExitStack, asynccontextmanager

import httpx
import uvicorn

from service.api.access import Access
from service.api.app import open_app
from service.engine.live import LiveAgent
from service.settings import Settings
from service.store import configured_store
from tests.api.calls import bearer

KEYS = {"api_keys": "acme:secret,rival:theirs", "site_keys": "acme:public,rival:poster"}
OWNER, SITE, RIVAL = bearer("secret"), bearer("public"), bearer("theirs")
SENDER = "0b7c1f0e-52a4-4f4c-9d5e-3c1d8a6b7e90"


@asynccontextmanager
async def serving(agent, **options):
    settings = Settings(**KEYS | options)
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(configured_store(settings))
        app = await stack.enter_async_context(open_app(LiveAgent(agent), store, Access(settings), settings))
        config = uvicorn.Config(app, port=0, lifespan="off", ws="none", log_config=None, proxy_headers=False)
        config.load()
        server = uvicorn.Server(config)
        server.lifespan = config.lifespan_class(config)
        await server.startup()
        stack.push_async_callback(server.shutdown)
        port = server.servers[0].sockets[0].getsockname()[1]
        # Plain HTTP needs no certificates, which take a while to load.
        yield await stack.enter_async_context(
            httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", verify=False, timeout=30)
        )


async def new_visitor(client, headers=SITE):
    """The headers of its requests."""
    response = await client.post("/visitors", headers=headers)
    assert response.status_code == 200, response.text
    return headers | bearer(response.json()["token"])


def through_rasa(client, text, sender=SENDER, key="public", headers=None):
    message = {"sender": sender, "message": text}
    return client.post("/webhooks/rest/webhook", params={"token": key}, json=message, headers=headers)


def rate(client, turn, helpful=False, session="a1", headers=OWNER):
    return client.post(
        f"/dialog/{session}/feedback", json={"turn": turn, "helpful": helpful}, headers=headers
    )
