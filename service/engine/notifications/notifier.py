"""Sends each stored notification until it has gone. No turn waits for this."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from service.booking.record import Request
from service.engine.live import LiveAgent
from service.engine.logs import describe, log
from service.engine.metrics import Metrics
from service.engine.notifications import letters
from service.engine.notifications.channels import SEND_SECONDS, Channels, NotSentError
from service.schema.details import EMAIL
from service.store.protocol import NOTIFICATION_SECONDS, Store, StoreUnavailableError, wait_seconds
from service.store.records import Entry, Handover, Notification, SessionKey, digest_of

MAILS_TO_A_MAILBOX = 5  # in a day, whoever caused them
MAILS_FOR_A_VISITOR = 15  # in a day, wherever they went

_DAY_SECONDS = 24 * 60 * 60
_LOOK_SECONDS = 0.5
_AT_ONCE = 8
_COUNTED = "counted"


class Notifier:
    def __init__(self, channels: Channels, live: LiveAgent, store: Store, metrics: Metrics) -> None:
        self._channels = channels
        self._live = live
        self._store = store
        self._metrics = metrics

    async def keep_sending(self, stopping: asyncio.Event) -> None:
        """It looks once more after it is told to stop, for what the last turns have left."""
        while True:
            is_last_look = stopping.is_set()
            if await self._send_those_due():
                continue
            if is_last_look:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), _LOOK_SECONDS)

    async def _send_those_due(self) -> bool:
        """Whether there were any. Those of one booking or one conversation go in order."""
        try:
            due, waiting = await self._store.claim_notifications(_AT_ONCE)
            self._metrics.unsent_notifications.set(waiting)
            lanes = defaultdict(list)
            for each in sorted(due, key=lambda each: each.since):
                subject = each.about.path if isinstance(each.about, Handover) else each.about.reference
                lanes[each.owner, subject, each.is_mail].append(each)
            await asyncio.gather(*map(self._send_in_order, lanes.values()))
            return bool(due)
        except StoreUnavailableError:
            pass  # which turns and probes report
        except Exception as error:
            log("error", "The notifications could not be read", **describe(error))
        return False

    async def _send_in_order(self, lane: Sequence[Notification]) -> None:
        for notification in lane:
            done, age = set(notification.done), time.time() - notification.since
            is_over = await self._attempt(notification, done)
            if not is_over and age > NOTIFICATION_SECONDS:
                log("error", "A notification has been given up", notification=notification.id)
            if is_over or age > NOTIFICATION_SECONDS:
                await self._store.drop_notification(notification)
            else:
                tried = replace(notification, done=tuple(done))
                await self._store.postpone_notification(tried, wait_seconds(age))

    async def _attempt(self, notification: Notification, done: set[str]) -> bool:
        """Whether it is over. What need not be done again is added to `done`."""
        try:
            await (self._mail if notification.is_mail else self._tell_owner)(notification, done)
        except NotSentError as error:
            outlook = "will not be sent" if error.is_final else "is not yet sent"
            log("warning", f"A notification {outlook}", notification=notification.id, error=str(error))
            return error.is_final
        except StoreUnavailableError:
            return False
        except Exception as error:
            log("error", "A notification is not yet sent", notification=notification.id, **describe(error))
            return False
        return True

    async def _tell_owner(self, notification: Notification, done: set[str]) -> None:
        about, owner = notification.about, notification.owner
        if isinstance(about, Handover):
            turns = range(max(about.turn - letters.QUOTED_TURNS, 1), about.turn + 1)
            letter = letters.of_handover(await self._store.exchanges(SessionKey.at(owner, about.path), turns))
        else:
            letter = letters.to_owner(about, await self._booking(owner, about), self._live.agent.town)
        addresses = [each for each in self._channels.addresses_of(owner) if each.id not in done]
        faults = await asyncio.gather(*(each.send(letter) for each in addresses), return_exceptions=True)
        done.update(each.id for each, fault in zip(addresses, faults, strict=True) if not fault)
        if fault := next(filter(None, faults), None):
            raise fault

    async def _mail(self, notification: Notification, done: set[str]) -> None:
        about, agent = notification.about, self._live.agent
        assert isinstance(about, Request)
        entry = await self._booking(notification.owner, about)
        # Otherwise the booking system has added it, and it may be the venue's own.
        is_asked_for = (
            about.domain in agent.town.schema and EMAIL.key in agent.town.schema[about.domain].details
        )
        recipient = entry.booking.details.get(EMAIL.key) if entry and is_asked_for else None
        if not (self._channels.mail and entry and recipient) or letters.is_outdated(about, entry.booking):
            return
        if _COUNTED not in done:
            await self._count_mail(entry, recipient)
            done.add(_COUNTED)
        is_venue_told = agent.has_operator or agent.audience.includes(entry.owner)
        letter = letters.to_guest(about, entry.booking, agent.town, is_venue_told)
        await self._channels.mail.send(letter, recipient, notification.id)

    async def _count_mail(self, entry: Entry, recipient: str) -> None:
        """Anyone can give a stranger's address. Many providers ignore its dots and what follows a plus."""
        local, _, host = recipient.casefold().rpartition("@")
        limits = {f"visitor {entry.visitor}": MAILS_FOR_A_VISITOR} if entry.visitor else {}
        limits[f"{local.partition('+')[0].replace('.', '')}@{host}"] = MAILS_TO_A_MAILBOX
        for name, limit in limits.items():
            if await self._store.tally(digest_of(name), _DAY_SECONDS) > limit:
                raise NotSentError("its mailbox or its visitor has had too many today", is_final=True)

    async def _booking(self, owner: str, about: Request) -> Entry | None:
        return await self._store.booking(owner, about.reference or "")


@asynccontextmanager
async def notifying(
    channels: Channels, live: LiveAgent, store: Store, metrics: Metrics
) -> AsyncIterator[None]:
    if not channels:
        yield
        return
    stopping = asyncio.Event()
    task = asyncio.create_task(Notifier(channels, live, store, metrics).keep_sending(stopping))
    try:
        yield
    finally:
        stopping.set()
        with suppress(TimeoutError):  # what is left is still stored
            await asyncio.wait_for(task, SEND_SECONDS / 2)
