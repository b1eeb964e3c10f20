"""Who is calling, and whether they may."""

import hashlib
import math
import re
import time
from collections.abc import Callable

from starlette.requests import Request

from service.api.problems import Problem, ProblemError
from service.errors import ConciergeError
from service.store.records import Caller

_ANONYMOUS = ""
_ENTRY = re.compile(r"(?:(?P<owner>[^:]*[^:\s])\s*:\s*|(?!.*:))(?P<key>[!-~]+)")


class RateLimit:
    """A token bucket for each caller, which holds a minute's worth of requests."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._clock = clock
        self._buckets: dict[str, tuple[float, float]] = {}  # caller -> tokens, and when they were counted

    def spend(self, caller: str) -> None:
        now, per_second = self._clock(), self._per_minute / 60
        tokens, counted = self._buckets.get(caller, (self._per_minute, now))
        tokens = min(self._per_minute, tokens + (now - counted) * per_second)
        if tokens < 1:
            raise ProblemError(
                Problem.RATE_LIMITED,
                f"The limit is {self._per_minute:,} requests a minute.",
                {"Retry-After": str(math.ceil((1 - tokens) / per_second))},
            )
        self._buckets[caller] = (tokens - 1, now)


class Access:
    def __init__(self, api_keys: str, requests_per_minute: int | None = None) -> None:
        self._owners = _owners_by_digest(api_keys)
        self._rate_limit = RateLimit(requests_per_minute) if requests_per_minute else None

    @property
    def needs_key(self) -> bool:
        return bool(self._owners)

    @property
    def owners(self) -> list[str]:
        return sorted(set(self._owners.values())) or [_ANONYMOUS]

    def admit(self, request: Request, token: str | None = None) -> Caller:
        """The owner of the request's key, or else of `token`. Without keys, all are one nameless owner."""
        caller = owner = _ANONYMOUS
        if self._owners:
            scheme, _, key = request.headers.get("authorization", "").partition(" ")
            # Digests are compared, so the time that this takes says nothing about a key.
            caller = _digest(key.strip() if scheme.lower() == "bearer" else token or "")
            if caller not in self._owners:
                raise ProblemError(Problem.UNAUTHORIZED)
            owner = self._owners[caller]
        if self._rate_limit:
            self._rate_limit.spend(caller)
        return Caller(owner)

    def admit_owner(self, request: Request) -> str:
        """For what a visitor may not do."""
        caller = self.admit(request)
        if caller.visitor:
            raise ProblemError(Problem.FORBIDDEN)
        return caller.owner


def _owners_by_digest(api_keys: str) -> dict[str, str]:
    owners: dict[str, str] = {}
    for position, entry in enumerate(api_keys.split(",") if api_keys else (), start=1):
        if not (match := _ENTRY.fullmatch(entry.strip())):
            raise ConciergeError(
                f"CONCIERGE_API_KEYS: entry {position} is not OWNER:KEY or KEY. "
                "A key is printable ASCII, with no spaces or commas."
            )
        digest = _digest(match["key"])
        owner = match["owner"] or f"key-{digest[:32]}"  # a bare key must not reach the store
        if owners.setdefault(digest, owner) != owner:
            raise ConciergeError(f"CONCIERGE_API_KEYS: entry {position} gives an earlier key a second owner.")
    return owners


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
