"""An operator's system on a loopback port, which checks each signature and answers as a test tells it to."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress

from standardwebhooks import Webhook

from tests.processes import BOOKING_SECRET


class ScriptedSystem:
    def __init__(self):
        self.status, self.body, self.headers = 200, b"", ""
        self.calls = []  # each one's id and event
        self.may_answer = asyncio.Event()
        self.may_answer.set()

    def answers(self, status, body=b"", headers=""):
        self.status, self.headers = status, headers
        self.body = body if isinstance(body, bytes) else json.dumps(body).encode()

    @property
    def types(self):
        """Of the calls, less repeats."""
        return [event["type"] for event in dict(self.calls).values()]

    async def has_had(self, count):
        async with asyncio.timeout(20):
            while len(self.calls) < count:
                await asyncio.sleep(0.005)

    @asynccontextmanager
    async def serving(self):
        async with await asyncio.start_server(self._receive, "127.0.0.1", 0) as server:
            self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/hook"
            self.settings = {"booking_url": self.url, "booking_secret": BOOKING_SECRET}
            try:
                yield self
            finally:
                self.may_answer.set()

    async def _receive(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            _, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = dict(line.split(": ", 1) for line in lines)
            event = Webhook(BOOKING_SECRET).verify(
                await reader.readexactly(int(headers["Content-Length"])), headers
            )
            self.calls.append((headers["webhook-id"], event))
            await self.may_answer.wait()
            head = f"HTTP/1.1 {self.status} X\r\nConnection: close\r\nContent-Length: {len(self.body)}\r\n"
            writer.write(f"{head}{self.headers}\r\n".encode() + self.body)
            await writer.drain()
        writer.close()
