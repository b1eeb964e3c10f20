"""Sends each agreed request to the operator until it is settled.

A booking is stored with its unsettled requests before any call. Only the oldest is ever sent, and the next
only once that one's answer is stored, so a booking's requests arrive in order whichever replicas send them.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from service.booking import lifecycle
from service.booking.answers import Accepted, NoAnswerError, Refused, read_answer
from service.booking.record import Request
from service.booking.webhook import Webhook, webhook_id
from service.contract import views
from service.engine.background import in_background
from service.engine.ledger import accepted, filed, revise
from service.engine.live import LiveAgent
from service.engine.logs import describe, log
from service.engine.metrics import Metrics
from service.settings import Settings
from service.store.protocol import Store, StoreUnavailableError
from service.store.records import Entry

_LOOK_SECONDS = 0.5
_MAX_RETRIES_AT_ONCE = 64  # leaves most of the connections to calls that a user is waiting for


class Outbox:
    def __init__(self, webhook: Webhook, live: LiveAgent, store: Store, metrics: Metrics) -> None:
        self._webhook = webhook
        self._live = live
        self._store = store
        self._metrics = metrics
        self._sending: set[asyncio.Task[Entry]] = set()

    async def send_new(self, entry: Entry) -> Entry:
        """For whoever has just stored a request. One that is behind others waits for its turn."""
        return await self._send(entry) if len(entry.booking.unsettled) == 1 else entry

    async def keep_retrying(self) -> None:
        try:
            while True:
                await self._send_those_due()
                await asyncio.sleep(_LOOK_SECONDS)
        finally:
            for task in self._sending:
                task.cancel()

    async def _send_those_due(self) -> None:
        try:
            backlog = await self._store.claim(max(_MAX_RETRIES_AT_ONCE - len(self._sending), 0))
            self._metrics.show_backlog(backlog)
            for entry in backlog.due:
                self._send_later(entry)
        except StoreUnavailableError:
            pass  # which turns and probes report
        except Exception as error:
            log("error", "The outbox could not be read", **describe(error))

    def _send_later(self, entry: Entry) -> None:
        task = asyncio.create_task(self._send(entry))
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)

    async def _send(self, entry: Entry) -> Entry:
        """Never raises: whatever goes wrong, the request is still stored, and is sent again."""
        request = entry.booking.unsettled[0]
        identifier = webhook_id(entry.owner, request)
        try:
            return await self._settle(entry, request, await self._call(identifier, request))
        except (NoAnswerError, StoreUnavailableError) as error:
            log("warning", "A booking is not yet settled", webhook_id=identifier, error=str(error))
            if isinstance(error, NoAnswerError) and error.retry_after_seconds:
                with suppress(StoreUnavailableError):
                    await self._store.postpone(entry, error.retry_after_seconds)
        except Exception as error:
            log("error", "A booking is not yet settled", webhook_id=identifier, **describe(error))
        return entry

    async def _call(self, identifier: str, request: Request) -> Accepted | Refused:
        agent, started, result = self._live.agent, time.perf_counter(), "failed"
        payload = {"type": f"booking.{request.action}", "data": views.requested(request).model_dump()}
        try:
            status, body = await self._webhook.send(identifier, payload)
            domain = agent.town.schema.get(request.domain)
            answer = read_answer(status, body, request, domain, agent.now().date())
            result = "accepted" if isinstance(answer, Accepted) else "refused"
            return answer
        finally:
            self._metrics.count_call(request.action, result, time.perf_counter() - started)

    async def _settle(self, sent: Entry, request: Request, answer: Accepted | Refused) -> Entry:
        is_ours = False

        def settle(entry: Entry) -> Entry:
            nonlocal is_ours
            # Another replica may have had the same answer first.
            is_ours = any(
                (each.revision, each.nonce) == (request.revision, request.nonce)
                for each in entry.booking.unsettled[:1]
            )
            if not is_ours:
                return entry
            if isinstance(answer, Refused):
                return filed(entry, lifecycle.refuse(entry.booking, answer.alternatives), self._live.agent)
            return accepted(entry, answer.added, self._live.agent)

        entry = await revise(self._store, sent.owner, sent.booking.reference, settle) or sent
        if is_ours and isinstance(answer, Accepted):
            self._metrics.count_booking(request)
        if is_ours and entry.booking.unsettled:
            self._send_later(entry)
        return entry


@asynccontextmanager
async def open_outbox(
    settings: Settings, live: LiveAgent, store: Store, metrics: Metrics
) -> AsyncIterator[Outbox | None]:
    """None if the operator has no booking system."""
    if not (settings.booking_url and settings.booking_secret):
        yield None
        return
    secrets = settings.booking_secret.get_secret_value().split(",")
    webhook = Webhook(settings.booking_url.get_secret_value(), secrets)
    outbox = Outbox(webhook, live, store, metrics)
    try:
        async with in_background(outbox.keep_retrying()):
            yield outbox
    finally:
        await webhook.close()
