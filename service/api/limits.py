"""How much a key, a visitor and an address may ask of one replica."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from service.contract.problems import Problem, ProblemError
from service.settings import Settings

MINUTE, HOUR, DAY = 60, 60 * 60, 24 * 60 * 60
MAX_CALLERS = 20_000  # that each limit remembers


class Charge(NamedTuple):
    requests: int = 1
    turns: int = 0


REQUEST = Charge()
TURN = Charge(turns=1)
ERASURE = Charge(requests=10)  # it may rewrite a SQLite file, and turns wait for that


class RateLimit:
    """A token bucket for each caller, which holds a period's worth. The longest silent makes room."""

    def __init__(
        self, size: int, seconds: float, unit: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._size = size
        self._per_second = size / seconds
        self._refusal = f"The limit is {size:,} {unit}."
        self._clock = clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()  # what was left, and when

    def __contains__(self, caller: str) -> bool:
        return caller in self._buckets

    def require(self, caller: str, amount: int = 1) -> None:
        if caller in self._buckets:
            self._buckets.move_to_end(caller)
        if amount and (lack := min(amount, self._size) - self._left(caller)) > 0:
            wait = {"Retry-After": str(math.ceil(lack / self._per_second))}
            raise ProblemError(Problem.RATE_LIMITED, self._refusal, wait)

    def spend(self, caller: str, amount: int = 1) -> None:
        self.require(caller, amount)
        self._buckets[caller] = (max(self._left(caller) - amount, 0), self._clock())
        if len(self._buckets) > MAX_CALLERS:
            self._buckets.popitem(last=False)

    def _left(self, caller: str) -> float:
        now = self._clock()
        left, counted = self._buckets.get(caller, (self._size, now))
        return min(self._size, left + (now - counted) * self._per_second)


class VisitorLimits:
    """Tokens can be saved up, so all the visitors at one address have a limit together as well."""

    def __init__(self, settings: Settings, clock: Callable[[], float] = time.monotonic) -> None:
        requests, turns = settings.visitor_requests_per_minute, settings.visitor_turns_per_day
        crowd, arrivals = settings.visitors_per_address, settings.new_visitors_per_hour
        self._arrivals = RateLimit(arrivals, HOUR, "new visitors an hour from one address", clock)
        self._requests = RateLimit(requests, MINUTE, "requests a minute", clock)
        self._turns = RateLimit(turns, DAY, "messages a day", clock)
        self._all_requests = RateLimit(crowd * requests, MINUTE, "requests a minute from one address", clock)
        self._all_turns = RateLimit(crowd * turns, DAY, "messages a day from one address", clock)

    def knows(self, visitor: str) -> bool:
        return visitor in self._requests

    def arrive(self, address: str) -> None:
        self._arrivals.spend(address)

    def spend(self, visitor: str, address: str, charge: Charge) -> None:
        """A refused request costs nothing, so a visitor at its own limit leaves its neighbours theirs."""
        debits = (
            (self._turns, visitor, charge.turns),
            (self._all_turns, address, charge.turns),
            (self._requests, visitor, charge.requests),
            (self._all_requests, address, charge.requests),
        )
        for limit, caller, amount in debits:
            limit.require(caller, amount)
        for limit, caller, amount in debits:
            limit.spend(caller, amount)
