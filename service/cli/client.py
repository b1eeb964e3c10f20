"""How commands speak the HTTP API, to a server or to the same application in this process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx

from service.errors import ConciergeError
from service.settings import Settings
from service.text import printable

_TIMEOUT_SECONDS = 30


class RefusedError(ConciergeError):
    """The server refused this request, and may take the next."""


@asynccontextmanager
async def local_client(settings: Settings) -> AsyncIterator[httpx.AsyncClient]:
    # Imported here, so that a chat with a server does not wait for the runtime to load.
    from service.api.access import Access
    from service.api.app import open_app
    from service.engine.live import LiveAgent
    from service.store import configured_store

    keyless = Settings.model_construct()  # whatever the environment says: nobody else can call
    async with (
        configured_store(settings) as store,
        open_app(LiveAgent.load(settings), store, Access(keyless), settings, log_requests=False) as app,
        httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client,
    ):
        yield client


def remote_client(url: str, key: str | None) -> httpx.AsyncClient:
    if key and not (key.isascii() and key.isprintable() and " " not in key):
        raise ConciergeError("An API key is printable ASCII, with no spaces.")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    try:
        return httpx.AsyncClient(
            base_url=url if "://" in url else f"http://{url}", headers=headers, timeout=_TIMEOUT_SECONDS
        )
    except httpx.InvalidURL as error:
        raise ConciergeError(f"The server's URL is invalid: {error}") from None


async def call(client: httpx.AsyncClient, method: str, path: str, body: object = None) -> httpx.Response:
    server = client.base_url.copy_with(userinfo=b"", query=None)
    try:
        response = await client.request(method, path, json=body)
    except httpx.HTTPError as error:
        raise ConciergeError(f"Cannot reach {server}: {str(error) or type(error).__name__}") from None
    media_type = response.headers.get("content-type")
    if response.is_success and media_type == "application/json":
        return response
    if media_type != "application/problem+json":
        raise ConciergeError(f"{server} answered {response.status_code}, and not as a Concierge server does.")
    if response.status_code == httpx.codes.UNAUTHORIZED:
        raise ConciergeError("The server needs a valid API key: set CONCIERGE_API_KEY, or pass --key.")
    raise RefusedError(printable(response.json()["detail"]))
