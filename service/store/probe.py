"""The readiness probe's trial turn, which takes the path of a real one and is then removed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from secrets import token_hex

from service.booking.record import Booking
from service.dialogue.state import State
from service.store.protocol import Retention, StoreUnavailableError
from service.store.records import Commit, Entry, Exchange, Lookup, Receipt, SessionKey

TRIAL_RETENTION = Retention(session_seconds=1, booking_seconds=1)  # in case the removal fails

TRIAL_OWNER = ":probe"  # no real owner holds a colon
_TURN_BYTES = 8 * 1024
_BATCH_BYTES = 32 * _TURN_BYTES


class ReadinessProbe:
    """A nearly full store refuses a batch and still takes a turn, so after a failure the trial is larger."""

    def __init__(self) -> None:
        self._size = _TURN_BYTES

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except StoreUnavailableError:
            self._size = _BATCH_BYTES
            raise

    @contextmanager
    def trial(self) -> Iterator[Commit]:
        name, size = token_hex(8), self._size
        with self.noting_failure():
            yield Commit(
                Lookup(SessionKey(TRIAL_OWNER, name), idempotency_key=name, quoted=(name,)),
                b"",
                State(turn=1),
                Exchange(turn=1, user="", text=""),
                Receipt(request_digest=b"", response=bytes(size)),
                (Entry(Booking(name, domain="", name="", details={}), TRIAL_OWNER, kept_from=time.time()),),
            )
        if size == _BATCH_BYTES:
            self._size = _TURN_BYTES
