"""Stricter rules for a request's body than FastAPI's own: bounded, declared as JSON, and valid Unicode."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from service.contract.problems import Problem, ProblemError

MAX_BODY_BYTES = 64 * 1024


class JsonRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_strictly(given: Request) -> Response:
            request = _JsonRequest(given.scope, given.receive)
            try:
                response = await handle(request)
            except RequestValidationError as error:
                raise request.fault or error from None
            response.headers["Cache-Control"] = "no-store"
            return response

        return handle_strictly


class _JsonRequest(Request):
    """FastAPI reads a body before it asks who is calling. A bad one passes for none until then."""

    fault: ProblemError | None = None
    _parsed: object = None

    async def body(self) -> bytes:
        try:
            body = await self._bounded()
            # Any web page can make a browser post a form or plain text to this server, but not JSON.
            if self.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
                raise ProblemError(Problem.UNSUPPORTED_MEDIA_TYPE)
            self._parsed = from_json(body)
            return body
        except ValueError as error:
            self.fault = ProblemError(Problem.MALFORMED_BODY, f"Invalid JSON: {error}")
        except ClientDisconnect:
            self.fault = ProblemError(Problem.MALFORMED_BODY, "The body was cut short.")
        except ProblemError as error:
            self.fault = error
        return b""

    async def json(self) -> object:
        return self._parsed

    async def _bounded(self) -> bytes:
        _check_size(int(self.headers.get("content-length", 0)))
        body = bytearray()
        async for chunk in self.stream():
            body += chunk
            _check_size(len(body))
        return bytes(body)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise ProblemError(Problem.BODY_TOO_LARGE, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
