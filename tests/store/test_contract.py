"""What both stores promise."""

import asyncio

import msgspec
import pytest

from service.errors import ConciergeError
from service.store import codec, open_store
from service.store.codec import UnreadableRecordError
from service.store.protocol import Retention
from service.store.records import Lookup, Receipt, SessionKey, Snapshot
from tests.store.commits import AN_HOUR, BOOKING, SESSION, kept, next_commit, said, say

OTHER = SessionKey("acme", "b2")


async def test_what_was_never_written_is_absent(store):
    await store.check()
    await store.delete(SESSION)
    assert await store.load([Lookup(SESSION, "key")]) == [Snapshot()]
    assert await store.transcript(SESSION) is None
    assert await kept(store) is None


async def test_another_connection_reads_every_turn_in_order(store, connect):
    texts = [f"{number} '\"; \x00 \r\n 餃子" for number in range(12)]
    for text in texts:
        await say(store, text)
    transcript = await (await connect()).transcript(SESSION)
    assert [(line.turn, line.user, line.text) for line in transcript.exchanges] == [
        (number, text, f"re: {text}") for number, text in enumerate(texts, start=1)
    ]
    assert transcript.state.turn == 12


async def test_the_loser_of_a_race_writes_nothing_and_the_rest_of_its_batch_is_written(store):
    loser = await next_commit(store, "loser", key="key", bookings=[BOOKING])
    await say(store, "winner")
    assert await store.commit([loser, await next_commit(store, "other", OTHER)]) == [False, True]
    assert (await said(store), await said(store, OTHER)) == (["winner"], ["other"])
    assert (await store.load([Lookup(SESSION, "key")]))[0].receipt is None
    assert await kept(store) is None


async def test_a_repeated_commit_is_written_once_even_after_later_turns(store):
    first = await next_commit(store, "first", bookings=[BOOKING])
    assert await store.commit([first]) == [True]
    await say(store, "second")
    assert await store.commit([first]) == [True]
    assert await said(store) == ["first", "second"]


async def test_two_turns_with_the_same_words_are_not_taken_for_one(store):
    twins = [await next_commit(store, "yes"), await next_commit(store, "yes")]
    assert await store.commit(twins) == [True, False]


async def test_a_session_begun_again_refuses_a_commit_to_its_former_self(store):
    await say(store, "old")
    stale = await next_commit(store, "stale")
    await store.delete(SESSION)
    await say(store, "new")
    assert await store.commit([stale]) == [False]
    assert await said(store) == ["new"]


async def test_a_receipt_is_found_by_its_session_and_key(store):
    await say(store, "first", key="one")
    await say(store, "second")
    snapshots = await store.load(
        [Lookup(SESSION, "one"), Lookup(SESSION, "two"), Lookup(SESSION), Lookup(OTHER, "one")]
    )
    assert [snapshot.receipt for snapshot in snapshots] == [Receipt(b"digest", b"first"), None, None, None]


async def test_owners_do_not_share_sessions_or_bookings(store):
    await say(store, session=SessionKey("acme", "a:1"), bookings=[BOOKING])
    assert await said(store, SessionKey("", "acme:a:1")) is None
    assert await said(store, SessionKey("rival", "a:1")) is None
    assert await kept(store, "rival") is None


async def test_deleting_a_session_leaves_only_its_booking(store):
    await say(store, key="key", bookings=[BOOKING])
    await store.delete(SESSION)
    assert await said(store) is None
    assert await kept(store) == BOOKING
    await say(store, "again")
    assert (await store.load([Lookup(SESSION, "key")]))[0].receipt is None


async def test_a_new_booking_cannot_take_a_reference_that_is_in_use(store):
    cancelled = msgspec.structs.replace(BOOKING, status="cancelled")
    await say(store, bookings=[BOOKING])
    assert await store.commit([await next_commit(store, session=OTHER, bookings=[cancelled])]) == [False]
    assert await kept(store) == BOOKING
    await say(store, bookings=[cancelled])
    assert await kept(store) == cancelled


async def test_one_turn_can_make_two_bookings(store):
    taxi = msgspec.structs.replace(BOOKING, reference="TAXI2345", domain="taxi")
    batch = [await next_commit(store, bookings=[BOOKING, taxi]), await next_commit(store, "other", OTHER)]
    assert await store.commit(batch) == [True, True]
    assert [await kept(store, reference=made.reference) for made in (BOOKING, taxi)] == [BOOKING, taxi]
    assert await said(store, OTHER) == ["other"]


async def test_sessions_and_bookings_expire_each_in_their_own_time(store, connect):
    await say(await connect(Retention(0.02, 3600)), "old", key="key", bookings=[BOOKING])
    await say(await connect(Retention(3600, 0.02)), session=SessionKey("rival", "a1"), bookings=[BOOKING])
    await asyncio.sleep(0.05)
    assert await said(store) is None
    assert await store.load([Lookup(SESSION, "key")]) == [Snapshot()]
    assert await kept(store) == BOOKING
    assert await kept(store, "rival") is None
    await say(store, "new")
    assert await said(store) == ["new"]


async def test_each_turn_restarts_the_idle_time(store, connect):
    await say(store)
    await say(await connect(Retention(0.02, 3600)))
    await asyncio.sleep(0.05)
    assert await said(store) is None


async def test_a_record_of_a_newer_format_fails_only_its_own_session(store, monkeypatch):
    with monkeypatch.context() as newer_release:
        newer_release.setattr(codec, "_VERSION_BYTE", bytes([codec.FORMAT_VERSION + 1]))
        await say(store)
    await say(store, session=OTHER)
    newer, readable = await store.load([Lookup(SESSION), Lookup(OTHER)])
    assert isinstance(newer, UnreadableRecordError)
    assert readable.state.turn == 1
    with pytest.raises(UnreadableRecordError, match="newer release"):
        await store.transcript(SESSION)


@pytest.mark.parametrize(
    "url", ["postgres://user:hunter2@host/db", "hunter2.db", "sqlite:///", "sqlite:///:memory:"]
)
async def test_an_unknown_kind_of_store_is_refused_without_being_quoted(url):
    with pytest.raises(ConciergeError, match="must be a URL") as refusal:
        await open_store(url, AN_HOUR)
    assert "hunter2" not in str(refusal.value)
