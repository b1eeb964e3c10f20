"""The store that replicas share.

A session is one hash, so that it expires or is deleted as a whole: `revision`, `conversation`, a `turn:N` for
each exchange and a `receipt:KEY` for each idempotency key. A booking is one string.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from importlib.resources import files
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisError, ResponseError

from service.dialogue.booking import Booking
from service.dialogue.conversation import Conversation
from service.errors import ConciergeError
from service.store.probe import TRIAL_RETENTION, Probe
from service.store.protocol import Retention, Risk, StoreUnavailableError
from service.store.records import (
    Commit,
    Exchange,
    Lookup,
    SessionKey,
    Snapshot,
    Transcript,
    UnreadableRecordError,
    decode,
    decode_snapshot,
    encode,
)
from service.store.redis_risks import read_risks

# The second attempt gets past a dead connection, and learns the fate of a commit whose reply was lost.
_ATTEMPT_SECONDS = (0.65, 0.3)
_COMMIT_WITHIN_SECONDS = 0.9  # less than both attempts, so that no commit lands after we gave up on it
_MAX_CONNECTIONS = 16

_COMMIT = files(__package__).joinpath("commit.lua").read_text(encoding="utf-8")
_LOAD = """
local snapshots = {}
for i, key in ipairs(KEYS) do snapshots[i] = redis.call('HMGET', key, 'revision', 'conversation', ARGV[i]) end
return snapshots
"""

_Result = TypeVar("_Result")


class RedisStore:
    def __init__(self, url: str, retention: Retention) -> None:
        pool = _connection_pool(url)
        parts = urlsplit(url)
        self.location = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self._redis = Redis.from_pool(pool)
        # Turns keep a connection to themselves, so that they never wait behind reads and probes.
        self._turns = Redis(connection_pool=pool, single_connection_client=True)
        self._load_script = self._turns.register_script(_LOAD)
        self._commit_script = self._turns.register_script(_COMMIT)
        self._retention = retention
        self._probe = Probe()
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
        self.risks = await _attempt(lambda: read_risks(self._redis))

    async def load(self, lookups: Sequence[Lookup]) -> list[Snapshot | UnreadableRecordError]:
        return await self._load(self._turns, lookups)

    async def commit(self, commits: Sequence[Commit]) -> list[bool]:
        with self._probe.noting_failure():
            return await self._commit(self._turns, commits, self._retention)

    async def transcript(self, session: SessionKey) -> Transcript | None:
        fields: Any = await _attempt(lambda: self._redis.hgetall(_session_key(session)))
        if not fields:
            return None
        exchanges = [decode(value, Exchange) for name, value in fields.items() if name.startswith(b"turn:")]
        exchanges.sort(key=lambda exchange: exchange.turn)
        return Transcript(decode(fields[b"conversation"], Conversation), exchanges)

    async def booking(self, owner: str, reference: str) -> Booking | None:
        data: Any = await _attempt(lambda: self._redis.get(_booking_key(owner, reference)))
        return decode(data, Booking) if data else None

    async def delete(self, session: SessionKey) -> None:
        await _attempt(lambda: self._redis.unlink(_session_key(session)))

    async def check(self) -> None:
        with self._probe.trial() as trial:
            await self._load(self._redis, [trial.lookup])
            await self._commit(self._redis, [trial], TRIAL_RETENTION)
            keys, _ = _script_arguments([trial])
            await _attempt(lambda: self._redis.unlink(*keys))

    async def close(self) -> None:
        await self._turns.aclose()
        await self._redis.aclose()

    async def _load(self, client: Redis, lookups: Sequence[Lookup]) -> list[Snapshot | UnreadableRecordError]:
        keys = [_session_key(lookup.session) for lookup in lookups]
        receipt_fields = [_receipt_field(lookup) for lookup in lookups]
        rows = await _attempt(lambda: self._load_script(keys, receipt_fields, client))
        return [decode_snapshot(*row) for row in rows]

    async def _commit(self, client: Redis, commits: Sequence[Commit], retention: Retention) -> list[bool]:
        keys, values = _script_arguments(commits)
        lifetimes = _milliseconds(retention.session_seconds), _milliseconds(retention.booking_seconds)
        deadline = time.monotonic() + _COMMIT_WITHIN_SECONDS

        async def send() -> list[bool]:
            arguments = [_milliseconds(deadline + self._clock_offset), *lifetimes, *values]
            clock, *written = await self._commit_script(keys, arguments, client)
            self._clock_offset = clock / 1000 - time.monotonic()
            if len(written) < len(commits):
                raise TimeoutError
            return [flag == 1 for flag in written]

        return await _attempt(send)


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
        )
        pool.connection_class(**pool.connection_kwargs)  # opens nothing, but rejects unknown options
    except (ValueError, TypeError, RedisError):
        raise malformed from None
    return pool


async def _attempt(operation: Callable[[], Awaitable[_Result]]) -> _Result:
    """Run an operation that is safe to repeat. The client drops a connection whose read was cut short."""
    for seconds in _ATTEMPT_SECONDS:
        try:
            async with asyncio.timeout(seconds):
                return await operation()
        except (RedisError, OSError) as error:
            failure = error
    raise StoreUnavailableError(str(failure) or "Redis did not answer in time.") from failure


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)


def _session_key(session: SessionKey) -> str:
    return f"concierge:session:{session.owner}:{session.name}"


def _booking_key(owner: str, reference: str) -> str:
    return f"concierge:booking:{owner}:{reference}"


def _receipt_field(lookup: Lookup) -> str:
    return f"receipt:{lookup.idempotency_key or ''}"


def _script_arguments(commits: Sequence[Commit]) -> tuple[list[str], list[bytes | str | int]]:
    """The keys and values of each turn, in the order that `commit.lua` takes them."""
    keys: list[str] = []
    values: list[bytes | str | int] = []
    for commit in commits:
        session, bookings = commit.lookup.session, commit.bookings
        keys.append(_session_key(session))
        values += (commit.base.revision, commit.exchange.revision, encode(commit.conversation))
        values += (f"turn:{commit.exchange.turn}", encode(commit.exchange))
        values += (_receipt_field(commit.lookup), encode(commit.receipt) if commit.receipt else b"")
        values.append(len(bookings))
        for booking, is_new in bookings:
            keys.append(_booking_key(session.owner, booking.reference))
            values += (encode(booking), int(is_new))
    return keys, values
