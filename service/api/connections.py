"""Bounds on what a client can hold: connections, time, and the bytes of a request's head.

uvicorn has none of these. Its `limit_concurrency` refuses the newcomer, which may be a probe, and keeps the
silent connections that filled the server.
"""

import asyncio
import sys
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from uvicorn._types import ASGI3Application
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol, RequestResponseCycle

from service.contract.problems import Problem

MAX_HEAD_BYTES = 32 * 1024
MAX_HEADERS = 100
MAX_PIPELINED_REQUESTS = 32

_RESERVED_FILES = 128  # for the store, the log, and connections that are closing


def affordable_connections(wanted: int) -> int:
    """Raise the process's limit of open files as far as is needed and allowed, and say how many fit."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = wanted + _RESERVED_FILES
    if hard != resource.RLIM_INFINITY:
        files = min(files, hard)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return max(files - _RESERVED_FILES, 1)


@dataclass(frozen=True, slots=True)
class ConnectionLimits:
    """Shared by a server's connections."""

    max_connections: int
    request_seconds: float
    # The connections that wait on their clients, longest first, each with the timer that will end it.
    waiting: dict["Connection", asyncio.TimerHandle] = field(default_factory=dict)


class _Phase(Enum):
    RECEIVING = auto()  # a request is awaited, or has come in part
    WORKING = auto()  # a whole request awaits its answer
    RESTING = auto()  # the client has an answer to read, or has read them all


class Connection(HttpToolsProtocol):
    """Whenever the next move is the client's, the connection has a deadline and can be dropped for room."""

    def __init__(self, limits: ConnectionLimits, **options: Any) -> None:
        super().__init__(**options)
        self._limits = limits
        self._requests = self._answers = 0  # whole ones
        self._is_mid_request = False
        self._head_bytes = 0  # all of the request that is not body, so trailers and chunk sizes too
        self._progress: tuple[_Phase, int] | None = None
        self._running: RequestResponseCycle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._set_deadline()
        if len(self.connections) > self._limits.max_connections:
            next(iter(self._limits.waiting))._drop()

    def connection_lost(self, exc: Exception | None) -> None:
        self._clear_deadline()
        # Of pipelined requests uvicorn tells only the last, so the running one would go on writing.
        if self._running and not self._running.response_complete:
            self._running.disconnected = True
        super().connection_lost(exc)

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: ASGI3Application) -> None:
        self._running = cycle
        super()._start_asgi_task(cycle, app)

    def data_received(self, data: bytes) -> None:
        # The parser keeps a header to itself until it is whole, so it is fed no more than the limit leaves.
        while data and not self.transport.is_closing():
            room = MAX_HEAD_BYTES - self._head_bytes
            piece, data = data[:room], data[room:]
            self._head_bytes += len(piece)
            super().data_received(piece)
            if self._head_bytes >= MAX_HEAD_BYTES:
                self._refuse(Problem.HEAD_TOO_LARGE)
            elif len(self.pipeline) > MAX_PIPELINED_REQUESTS:
                self._drop()
        self._set_deadline()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._is_mid_request = True

    def on_header(self, name: bytes, value: bytes) -> None:
        if len(self.headers) == MAX_HEADERS:
            self._refuse(Problem.HEAD_TOO_LARGE)
            raise OverflowError  # the only way to stop the parser
        super().on_header(name, value)

    def on_body(self, body: bytes) -> None:
        self._head_bytes = max(self._head_bytes - len(body), 0)
        super().on_body(body)

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._is_mid_request = False
        self._head_bytes = 0
        self._requests += 1

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._answers += 1
        self._set_deadline()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._set_deadline()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._set_deadline()

    def send_400_response(self, msg: str) -> None:
        if not self.transport.is_closing():
            super().send_400_response(msg)

    @property
    def _phase(self) -> _Phase:
        if self.flow.write_paused or self.transport.is_closing():
            return _Phase.RESTING
        if self._requests > self._answers:
            return _Phase.WORKING
        return _Phase.RECEIVING if self._is_mid_request or not self._requests else _Phase.RESTING

    def _set_deadline(self) -> None:
        """Only a new phase or a whole request moves it, so a trickle of bytes gains no time."""
        phase = self._phase
        if self._progress == (phase, self._requests) or self not in self.connections:
            return
        self._progress = phase, self._requests
        self._clear_deadline()
        if phase is not _Phase.WORKING:
            seconds = self._limits.request_seconds if phase is _Phase.RECEIVING else self.timeout_keep_alive
            self._limits.waiting[self] = self.loop.call_later(seconds, self._time_out)

    def _clear_deadline(self) -> None:
        if timer := self._limits.waiting.pop(self, None):
            timer.cancel()

    def _time_out(self) -> None:
        if self._phase is _Phase.RECEIVING and self._is_mid_request:
            self._refuse(Problem.REQUEST_TIMEOUT)
        else:
            self._drop()

    def _refuse(self, problem: Problem) -> None:
        """Say why, unless the client would take that for the answer to another request, and close."""
        if self._requests == self._answers and not self.transport.is_closing():
            response = problem.response(headers={"Connection": "close"})
            headers = (*self.server_state.default_headers, *response.raw_headers)
            lines = (b"%s: %s\r\n" % header for header in headers)
            self.transport.write(b"".join((STATUS_LINE[problem.status], *lines, b"\r\n", response.body)))
        self.transport.close()
        self._set_deadline()

    def _drop(self) -> None:
        self._clear_deadline()
        self.connections.discard(self)
        self.transport.abort()  # closing would wait for the client to read
