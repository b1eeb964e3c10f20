"""The terminal chat. It speaks the HTTP API, to a server or to the same application in this process."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from urllib.parse import quote

import httpx

from service.errors import ConciergeError
from service.settings import Settings

_TIMEOUT_SECONDS = 30


class _RefusedError(ConciergeError):
    """The server refused this message, and may take the next."""


@asynccontextmanager
async def local_client(settings: Settings) -> AsyncIterator[httpx.AsyncClient]:
    # Imported here, so that a chat with a server does not wait for the runtime to load.
    from service.api.access import Access
    from service.api.app import create_app
    from service.api.server import configured_store, load_agent

    async with configured_store(settings) as store:
        app = create_app(load_agent(settings), store, Access(""), settings, log_requests=False)
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://localhost"
        ) as client:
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


def chat(
    connection: AbstractAsyncContextManager[httpx.AsyncClient], session: str, model: str | None, as_json: bool
) -> bool:
    """Answer each line of standard input on one line of standard output. Say whether all were answered."""

    async def converse() -> bool:
        # asyncio's own handler would leave Ctrl-C waiting for the user to finish the line.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        all_answered = True
        async with connection as client:
            served = (await _call(client, "GET", "models")).json()
            if sys.stdin.isatty():
                caveat = " Its venues are invented." if served["database"]["sample"] else ""
                _note(
                    f"Concierge, on the {served['database']['name']} database.{caveat} Ctrl-D ends the chat."
                )
            for text in _messages():
                try:
                    body = {"text": text, "model": model}
                    answer = await _call(client, "POST", f"dialog/{quote(session, safe='')}/turn", body)
                    print(answer.text if as_json else _printable(answer.json()["text"]), flush=True)
                except _RefusedError as error:
                    _note(f"error: {error}")
                    all_answered = False
        return all_answered

    return asyncio.run(converse())


def _messages() -> Iterator[str]:
    is_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    if is_terminal:
        with suppress(ImportError):
            import readline  # noqa: F401  (importing it gives `input` editing and history)
    while True:
        try:
            line = input("> " if is_terminal else "")
            line.encode()
        except (EOFError, KeyboardInterrupt):
            if is_terminal:
                print()
            return
        except UnicodeError:
            raise ConciergeError(f"The input is not valid {sys.stdin.encoding}.") from None
        if line.strip():
            yield line.strip()


async def _call(client: httpx.AsyncClient, method: str, path: str, body: object = None) -> httpx.Response:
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
    raise _RefusedError(_printable(response.json()["detail"]))


def _printable(text: str) -> str:
    """One line, with no control character to steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _note(text: str) -> None:
    print(text, file=sys.stderr)
