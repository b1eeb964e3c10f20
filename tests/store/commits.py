"""Builds the commit that a turn would."""

from service.dialogue.booking import Booking
from service.dialogue.conversation import Conversation

from service.store.protocol import Retention
from service.store.records import Commit, Exchange, Lookup, Receipt, SessionKey

SESSION = SessionKey("acme", "a1")
AN_HOUR = Retention(session_seconds=3600, booking_seconds=3600)
BOOKING = Booking("7KQ2M9XD", "restaurant", "jade lantern", {"people": "2", "day": "friday", "time": "18:30"})


async def next_commit(store, text="hello", session=SESSION, key=None, bookings=()) -> Commit:
    lookup = Lookup(session, key)
    (base,) = await store.load([lookup])
    turn = base.conversation.turn + 1
    conversation = Conversation(turn=turn, bookings=list(bookings) or base.conversation.bookings)
    receipt = Receipt(b"digest", text.encode()) if key else None
    return Commit(lookup, base, conversation, Exchange(turn, text, f"re: {text}"), receipt)


async def say(store, *arguments, **options) -> None:
    assert await store.commit([await next_commit(store, *arguments, **options)]) == [True]


async def said(store, session=SESSION) -> list[str] | None:
    transcript = await store.transcript(session)
    return transcript and [exchange.user for exchange in transcript.exchanges]
