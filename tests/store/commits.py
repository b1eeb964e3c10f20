"""Builds the commit that a turn would."""

import time

from msgspec.structs import replace

from service.booking.record import Booking
from service.store.protocol import Retention
from service.store.records import Commit, Entry, Exchange, Lookup, Receipt, SessionKey

SESSION = SessionKey("acme", "a1")
AN_HOUR = Retention(session_seconds=3600, booking_seconds=3600)
BOOKING = Booking("7KQ2M9XD", "restaurant", "jade lantern", {"people": "2", "time": "18:30"}, revision=1)


def entry_of(booking=BOOKING, owner="acme", **fields) -> Entry:
    return Entry(booking, owner, **{"kept_from": time.time(), **fields})


async def next_commit(
    store, text="hello", session=SESSION, key=None, bookings=(), quoted=(), guesses=0
) -> Commit:
    lookup = Lookup(session, key, tuple(quoted))
    (base,) = await store.load([lookup])
    state = replace(base.state, turn=base.state.turn + 1).with_references(each.reference for each in bookings)
    entries = [
        replace(base.entries[each.reference], booking=each)
        if each.reference in base.entries
        else entry_of(each, session.owner, visitor=session.visitor)
        for each in bookings
    ]
    exchange, receipt = (
        Exchange(state.turn, text, f"re: {text}"),
        Receipt(b"digest", text.encode()) if key else None,
    )
    return Commit(lookup, base.revision, state, exchange, receipt, tuple(entries), guesses)


async def say(store, *arguments, **options) -> None:
    assert await store.commit([await next_commit(store, *arguments, **options)]) == [True]


async def said(store, session=SESSION) -> list[str] | None:
    transcript = await store.transcript(session)
    return transcript and [exchange.user for exchange in transcript.exchanges]


async def kept(store, owner="acme", reference=BOOKING.reference) -> Booking | None:
    entry = await store.booking(owner, reference)
    return entry and entry.booking
