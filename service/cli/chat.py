"""The terminal chat."""

import asyncio
import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, suppress
from urllib.parse import quote

import httpx

from service.cli.client import RefusedError, call
from service.errors import ConciergeError
from service.text import printable


def chat(
    connection: AbstractAsyncContextManager[httpx.AsyncClient], session: str, model: str | None, as_json: bool
) -> bool:
    """Answer each line of standard input on one line of standard output. Say whether all were answered."""

    async def converse() -> bool:
        # asyncio's own handler would leave Ctrl-C waiting for the user to finish the line.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        all_answered = True
        async with connection as client:
            served = (await call(client, "GET", "models")).json()
            notice = None if as_json else served.get("notice")
            if sys.stdin.isatty():
                caveat = "Its venues are invented." if served["database"]["sample"] else None
                opening = f"Concierge, on the {served['database']['name']} database."
                _note(" ".join(filter(None, (opening, caveat, notice, "Ctrl-D ends the chat."))))
                notice = None
            for text in _messages():
                try:
                    body = {"text": text, "model": model}
                    answer = await call(client, "POST", f"dialog/{quote(session, safe='')}/turn", body)
                    print(answer.text if as_json else printable(answer.json()["text"]), flush=True)
                    if notice and answer.json()["booking"]:  # in a pipe, only once it matters
                        _note(notice)
                        notice = None
                except RefusedError as error:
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


def _note(text: str) -> None:
    print(printable(text), file=sys.stderr)
