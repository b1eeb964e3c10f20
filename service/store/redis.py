"""The store that replicas share.

`redis_layout.py` names its keys, and the scripts beside it do all that must be atomic.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from importlib.resources import files
from typing import Any, Self, TypeVar, cast
from urllib.parse import urlsplit

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisError, ResponseError

from service.booking.diary import VenueDay
from service.errors import ConciergeError
from service.store import redis_layout as layout
from service.store.codec import (
    Head,
    UnreadableRecordError,
    decode,
    decode_entry,
    encode,
    readable,
    readable_entries,
)
from service.store.probe import TRIAL_RETENTION, ReadinessProbe
from service.store.protocol import (
    FIRST_WAIT_SECONDS,
    LEASE_SECONDS,
    LONGEST_WAIT_SECONDS,
    NOTIFICATION_KEPT_SECONDS,
    WAIT_PER_SECOND_OF_AGE,
    Retention,
    Risk,
    StoreUnavailableError,
)
from service.store.records import (
    Backlog,
    Caller,
    Commit,
    DiaryWrite,
    Entry,
    Exchange,
    Incident,
    Lookup,
    Notification,
    SessionKey,
    Snapshot,
    Transcript,
)
from service.store.redis_risks import read_risks

# The second attempt gets past a dead connection, and learns the fate of a commit whose reply was lost.
_ATTEMPT_SECONDS = (0.65, 0.3)
_CONNECT_SECONDS = 1.0  # apart from those, since TLS, a password and a database each take round trips
_COMMIT_WITHIN_SECONDS = 0.9  # less than both attempts, so that no commit lands after we gave up on it
_REWRITE_SECONDS = {"erasure": 10 * 60, "expiry": 24 * 60 * 60}  # at least, between rewrites for each
_MAX_CONNECTIONS = 16
_SCAN_KEYS = 200  # an upgrade commits as many bookings at once, and a small Redis must do that in one attempt
_LASTING_MILLISECONDS = 2 * 365 * 24 * 60 * 60 * 1000  # of what is to stay, though every key expires

_Result = TypeVar("_Result")


class RedisStore:
    def __init__(self, url: str, retention: Retention) -> None:
        self._redis = Redis.from_pool(_connection_pool(url))
        parts = urlsplit(url)
        self.location = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        # Turns keep connections to themselves, so that they never wait behind reads and probes.
        self._turns = Redis.from_pool(_connection_pool(url))
        self._load_script = self._turns.register_script(_script("load"))
        self._commit_script = self._turns.register_script(_script("incidents", "commit"))
        self._claim_script = self._redis.register_script(_script("claim"))
        self._claim_notifications_script = self._redis.register_script(_script("claim_notifications"))
        self._tally_script = self._redis.register_script(_script("tally"))
        self._index_script = self._redis.register_script(_script("index_format_1"))
        self._add_incident_script = self._redis.register_script(_script("incidents", "add_incident"))
        self._read_incidents_script = self._redis.register_script(_script("read_incidents"))
        self._retention = retention
        self._probe = ReadinessProbe()
        self._is_indexed = False
        self._has_erased = False  # since the log was last rewritten
        self.risks: frozenset[Risk] = frozenset()
        # Redis's clock less our monotonic one. Each commit corrects it, so the hosts' clocks need not agree.
        self._clock_offset = time.time() - time.monotonic()

    @classmethod
    async def open(cls, url: str, retention: Retention) -> Self:
        """A refused password stops the start. An absent Redis does not, as it may be about to come up."""
        store = cls(url, retention)
        try:
            await store.commit([])
        except StoreUnavailableError as error:
            if isinstance(error.__cause__, AuthenticationError):
                await store.close()
                raise ConciergeError(f"{store.location} refused the user name or password.") from None
        return store

    async def assess(self) -> None:
        self.risks = await self._attempt(lambda: read_risks(self._redis))
        if Risk.NO_LOG not in self.risks:
            with suppress(StoreUnavailableError):  # a hosted Redis forbids it, and keeps its own schedule
                await self._rewrite_log()

    async def load(self, lookups: Sequence[Lookup]) -> list[Snapshot | UnreadableRecordError]:
        return await self._load(self._turns, lookups)

    async def commit(self, commits: Sequence[Commit]) -> list[bool]:
        with self._probe.noting_failure():
            return (await self._commit(self._turns, commits, self._retention))[:-1]

    async def transcript(self, session: SessionKey) -> Transcript | None:
        fields: Any = await self._attempt(lambda: self._redis.hgetall(layout.session_key(session)))
        if not fields:
            return None
        head = Head.decode(Lookup(session), fields[b"revision"], fields[b"conversation"])
        exchanges = [value for name, value in fields.items() if name.startswith(b"turn:")]
        return head.transcript(await self._read(session.owner, head.references), exchanges)

    async def exchanges(self, session: SessionKey, turns: range) -> list[Exchange]:
        fields = [f"turn:{turn}" for turn in turns]
        records: Any = await self._attempt(lambda: self._redis.hmget(layout.session_key(session), fields))
        return [decode(data, Exchange) for data in records if data]

    async def booking(self, owner: str, reference: str) -> Entry | None:
        stored = await self._read(owner, [reference])
        return decode_entry(owner, stored[reference]) if stored else None

    async def bookings(self, caller: Caller, after: str, limit: int) -> list[Entry]:
        await self._index_format_1()
        entries: list[Entry] = []
        while len(entries) < limit:
            page = partial(self._redis.zrangebylex, layout.index_key(caller), f"({after}", "+", 0, limit)
            members: Any = await self._attempt(page)
            if not (positions := [member.decode() for member in members]):
                break
            stored = await self._read(caller.owner, [position.split(" ")[-1] for position in positions])
            # The index still holds the old positions of bookings that have moved or expired.
            found = readable_entries((caller.owner, data) for data in stored.values())
            by_position = {entry.position: entry for entry in found if caller.may_see(entry)}
            entries += [by_position[position] for position in positions if position in by_position]
            after = positions[-1]
        return entries[:limit]

    async def owners(self) -> set[str]:
        return {owner async for keys in self._scan("concierge:*") for owner in layout.owners_in(keys)}

    async def linked(self, session: SessionKey) -> list[str]:
        key = layout.links_key(session.owner, session.digest)
        references: Any = await self._attempt(lambda: self._redis.zrange(key, 0, -1))
        return [reference.decode() for reference in references]

    async def diary(self, days: Collection[VenueDay]) -> dict[VenueDay, bytes]:
        async def read() -> list[Any]:
            pipeline = self._turns.pipeline(transaction=False)
            for day in days:
                key = layout.diary_key(day)
                pipeline.hgetall(key) if day.name is None else pipeline.hget(key, day.name)
            return await pipeline.execute()

        found: dict[VenueDay, bytes] = {}
        for day, reply in zip(days, await self._attempt(read, self._turns), strict=True):
            if day.name is None:
                found |= {VenueDay(day.domain, day.date, name.decode()): data for name, data in reply.items()}
            elif reply:
                found[day] = reply
        return found

    async def uncounted(self) -> AsyncIterator[list[Entry]]:
        if await self._attempt(lambda: self._redis.exists(layout.COUNTED_KEY)):
            return
        async for keys in self._scan(f"{layout.BOOKING_PREFIX}*"):
            records: Any = await self._attempt(partial(self._redis.mget, keys)) if keys else ()
            owned = zip(map(layout.owner_of, keys), records, strict=True)
            entries = readable_entries((owner, data) for owner, data in owned if data)
            yield [each if each.kept_from else await self._with_kept_from(each) for each in entries]
        await self._note(layout.COUNTED_KEY)

    async def write(self, *entries: Entry, diary: Sequence[DiaryWrite] = ()) -> bool:
        (is_written,) = await self._commit(self._redis, (), self._retention, entries, diary)
        return is_written

    async def claim(self, limit: int) -> Backlog:
        arguments = [limit, FIRST_WAIT_SECONDS, WAIT_PER_SECOND_OF_AGE, LONGEST_WAIT_SECONDS]
        size, oldest_since, *due = await self._attempt(
            lambda: self._claim_script(layout.OUTBOX_KEYS, arguments)
        )
        entries = readable_entries((layout.owner_of(key), data) for key, data in due)
        return Backlog(entries, size, float(oldest_since) if size else None)

    async def postpone(self, entry: Entry, seconds: float) -> None:
        key, due = layout.booking_key(entry.owner, entry.booking.reference), layout.OUTBOX_KEYS[0]
        until = time.monotonic() + self._clock_offset + seconds
        if (await self._attempt(lambda: self._redis.zscore(due, key)) or until) < until:
            await self._attempt(lambda: self._redis.zadd(due, {key: until}, xx=True))

    async def claim_notifications(self, limit: int) -> tuple[list[Notification], int]:
        claim = partial(self._claim_notifications_script, [layout.NOTIFICATIONS_KEY], [limit, LEASE_SECONDS])
        count, *records = await self._attempt(claim)
        return readable(records, Notification), count

    async def postpone_notification(self, notification: Notification, seconds: float) -> None:
        key, until = layout.notification_key(notification), time.monotonic() + self._clock_offset + seconds
        lifetime = layout.milliseconds(NOTIFICATION_KEPT_SECONDS)
        await self._attempt(lambda: self._redis.set(key, encode(notification), px=lifetime, xx=True))
        await self._attempt(lambda: self._redis.zadd(layout.NOTIFICATIONS_KEY, {key: until}, xx=True))

    async def drop_notification(self, notification: Notification) -> None:
        key = layout.notification_key(notification)
        await self._attempt(lambda: self._redis.unlink(key))
        await self._attempt(lambda: self._redis.zrem(layout.NOTIFICATIONS_KEY, key))

    async def tally(self, name: str, seconds: float) -> int:
        add = partial(self._tally_script, [layout.tally_key(name)], [layout.milliseconds(seconds)])
        return int(await self._attempt(add))

    async def incidents(self, owner: str, limit: int) -> list[Incident]:
        keys, values = [layout.review_key(owner)], (layout.incidents_prefix(owner), limit)
        return readable(await self._attempt(lambda: self._read_incidents_script(keys, values)), Incident)

    async def add_incident(self, session: SessionKey, incident: Incident) -> bool:
        keys, values = layout.incident_arguments(session, incident, self._retention)
        return bool(await self._attempt(lambda: self._add_incident_script(keys, values)))

    async def withdraw_incident(self, session: SessionKey, incident: Incident) -> None:
        await self._attempt(lambda: self._redis.hdel(layout.incidents_key(session), incident.id))

    async def secret(self, proposal: bytes) -> bytes:
        """Read before it is written, since a full Redis refuses `SET` even where it would change nothing."""
        key = layout.SECRET_KEY
        while not (secret := await self._attempt(lambda: self._redis.get(key))):
            await self._attempt(lambda: self._redis.set(key, proposal, px=_LASTING_MILLISECONDS, nx=True))
        await self._attempt(lambda: self._redis.pexpire(key, _LASTING_MILLISECONDS))
        return cast(bytes, secret)

    async def delete(self, *sessions: SessionKey) -> None:
        if keys := [*map(layout.session_key, sessions), *map(layout.incidents_key, sessions)]:
            await self._attempt(lambda: self._redis.unlink(*keys))
        self._has_erased = True

    async def check(self) -> None:
        with self._probe.trial() as trial:
            await self._load(self._redis, [trial.lookup])
            await self._commit(self._redis, [trial], TRIAL_RETENTION)
            await self._attempt(lambda: self._redis.unlink(*layout.turn_keys(trial)))

    async def close(self) -> None:
        await self._turns.aclose()
        await self._redis.aclose()

    async def _read(self, owner: str, references: Sequence[str]) -> dict[str, bytes]:
        keys = [layout.booking_key(owner, reference) for reference in references]
        records: Any = await self._attempt(lambda: self._redis.mget(keys)) if keys else ()
        return {reference: data for reference, data in zip(references, records, strict=True) if data}

    async def _with_kept_from(self, entry: Entry) -> Entry:
        key = layout.booking_key(entry.owner, entry.booking.reference)
        return self._retention.with_kept_from(
            entry, await self._attempt(lambda: self._redis.pttl(key)) / 1000
        )

    async def _load(self, client: Redis, lookups: Sequence[Lookup]) -> list[Snapshot | UnreadableRecordError]:
        keys, values = layout.load_arguments(lookups)
        rows = await self._attempt(lambda: self._load_script(keys, values, client), client)
        return [await self._snapshot(lookup, *row) for lookup, row in zip(lookups, rows, strict=True)]

    async def _snapshot(
        self,
        lookup: Lookup,
        session: list[bytes | None],
        guesses: bytes | None,
        bookings: list[list[bytes]],
        visitors: list[bytes],
    ) -> Snapshot | UnreadableRecordError:
        """The error is returned, so that one session's record cannot fail the rest of a batch."""
        try:
            head = Head.decode(lookup, *session)
            stored = {reference.decode(): data for reference, data in bookings}
            # A session of format 1 does not list its references for the script.
            stored |= await self._read(lookup.session.owner, list(head.copies))
            return head.snapshot(stored, int(guesses or 0), visitors)
        except UnreadableRecordError as error:
            return error

    async def _scan(self, pattern: str) -> AsyncIterator[list[bytes]]:
        cursor = None
        while cursor != 0:
            cursor, keys = await self._attempt(partial(self._redis.scan, cursor or 0, pattern, _SCAN_KEYS))
            yield cast(list[bytes], keys)

    async def _index_format_1(self) -> None:
        """That format had no index. Its bookings are looked for when a list is first wanted."""
        if self._is_indexed:
            return
        if not await self._attempt(lambda: self._redis.exists(layout.INDEXED_KEY)):
            async for keys in self._scan(f"{layout.BOOKING_PREFIX}*"):
                await self._attempt(partial(self._index_script, keys, [layout.INDEX_PREFIX]))
            await self._note(layout.INDEXED_KEY)
        self._is_indexed = True

    async def _rewrite_log(self) -> None:
        """Left alone, a small log is never rewritten, and keeps all that was ever erased or has expired."""
        cause = "erasure" if self._has_erased else "expiry"
        key, seconds = f"{layout.REWRITTEN_PREFIX}{cause}", _REWRITE_SECONDS[cause]
        if await self._attempt(lambda: self._redis.set(key, 1, ex=seconds, nx=True)):
            self._has_erased = False
            await self._attempt(self._redis.bgrewriteaof)

    async def _note(self, key: str) -> None:
        """That some work is done. If Redis is full, the next start does it again."""
        with suppress(StoreUnavailableError):
            await self._attempt(lambda: self._redis.set(key, 1, px=_LASTING_MILLISECONDS))

    async def _commit(
        self,
        client: Redis,
        commits: Sequence[Commit],
        retention: Retention,
        entries: Sequence[Entry] = (),
        diary: Sequence[DiaryWrite] = (),
    ) -> list[bool]:
        """Whether each commit was written, and last whether the rest was."""
        keys, values = layout.commit_arguments(commits, entries, diary, retention)
        deadline = time.monotonic() + _COMMIT_WITHIN_SECONDS

        async def send() -> list[bool]:
            arguments = [layout.milliseconds(deadline + self._clock_offset), *values]
            clock, *written = await self._commit_script(keys, arguments, client)
            self._clock_offset = clock / 1000 - time.monotonic()
            if not written:
                raise TimeoutError
            return [flag == 1 for flag in written]

        return await self._attempt(send, client)

    async def _attempt(
        self, operation: Callable[[], Awaitable[_Result]], client: Redis | None = None
    ) -> _Result:
        """Run an operation that is safe to repeat. The client drops a connection whose read was cut short."""
        pool = (client or self._redis).connection_pool
        for seconds in _ATTEMPT_SECONDS:
            try:
                async with asyncio.timeout(_CONNECT_SECONDS) as connecting:
                    # The operation then gets the same one.
                    await pool.release(await pool.get_connection())  # type: ignore[no-untyped-call]
                async with asyncio.timeout(seconds):
                    return await operation()
            except (RedisError, OSError) as error:
                failure = error
                if connecting.expired():
                    break
        raise StoreUnavailableError(str(failure) or "Redis did not answer in time.") from failure


def _script(*names: str) -> str:
    return "".join(files(__package__).joinpath(f"{name}.lua").read_text(encoding="utf-8") for name in names)


def _connection_pool(url: str) -> BlockingConnectionPool:
    # The parser's own messages can quote part of a password, so none is passed on.
    malformed = ConciergeError(
        "The store's URL is malformed. Its form is redis[s]://[USER:PASSWORD@]HOST[:PORT][/DB], "
        "with any / ? # or @ in the password percent-encoded."
    )
    try:
        parts = urlsplit(url)
        database = parts.path.strip("/")
        if "@" in parts.query + parts.fragment or not (database == "" or database.isdecimal()):
            raise malformed
        # `_attempt` alone sets time limits and retries.
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=_MAX_CONNECTIONS,
            timeout=None,
            socket_timeout=None,
            retry=Retry(NoBackoff(), retries=0),
            # This closes a connection that was refused anything. A former primary answers READONLY for as
            # long as the socket lasts, and only a new one follows the address to its successor.
            retry_on_error=[ResponseError],
            protocol=2,
            driver_info=None,  # which would cost a round trip
        )
        pool.connection_class(**pool.connection_kwargs)  # opens nothing, but rejects unknown options
    except (ValueError, TypeError, RedisError):
        raise malformed from None
    return pool
