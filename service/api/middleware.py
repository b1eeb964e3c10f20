"""What surrounds every request: its id, its failure as a problem document, its count and its log line."""

import os
import re
import time

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from service.api.sites import POLLED_ROUTES
from service.contract.problems import Problem, ProblemError
from service.engine.logs import describe, log
from service.engine.metrics import Metrics
from service.store.codec import UnreadableRecordError
from service.store.protocol import StoreUnavailableError

_REQUEST_ID = re.compile(rb"[\w.:-]{1,128}")


class Envelope:
    def __init__(self, app: ASGIApp, metrics: Metrics, log_requests: bool) -> None:
        self._app = app
        self._metrics = metrics
        self._log_requests = log_requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()
        request_id = _request_id(scope)
        status = 0
        cause: dict[str, object] = {}

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            if status:
                raise
            response, cause = self._explain(error)
            await response(scope, receive, send_with_headers)

        # The route's template stands in for the path, which holds a session id or a booking reference.
        route = scope["route"].path if "route" in scope else "other"
        self._metrics.requests(route, status).inc()
        if status >= 500 or (self._log_requests and route not in POLLED_ROUTES):
            log(
                "error" if status >= 500 else "info",
                f"{scope['method']} {route} {status}",
                request_id=request_id.decode(),
                route=route,
                status=status,
                duration_ms=round((time.perf_counter() - started) * 1000, 3),
                **cause,
            )

    def _explain(self, error: Exception) -> tuple[Response, dict[str, object]]:
        """What the client is told, and what the log is."""
        if isinstance(error, ProblemError):
            return error.response, {"error": error.problem.title}
        if isinstance(error, StoreUnavailableError):
            self._metrics.store_errors.inc()
            return Problem.STORE_UNAVAILABLE.response(), {"error": str(error)}
        if isinstance(error, UnreadableRecordError):
            self._metrics.store_errors.inc()
            return Problem.UNREADABLE_RECORD.response(str(error)), {"error": str(error)}
        return Problem.INTERNAL_ERROR.response(), describe(error)


def _request_id(scope: Scope) -> bytes:
    """The caller's own, so that one id can follow a request through a proxy, or else a new one."""
    for name, value in scope["headers"]:
        if name == b"x-request-id" and _REQUEST_ID.fullmatch(value):
            return bytes(value)
    return os.urandom(8).hex().encode()
