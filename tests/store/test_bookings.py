"""What both stores promise of bookings, which sessions share."""

import asyncio
import time

from msgspec.structs import replace

from service.booking import lifecycle
from service.booking.record import Action
from service.store import protocol, redis, redis_layout, sqlite, sqlite_bookings
from service.store.protocol import Retention
from service.store.records import Caller, Lookup, SessionKey
from tests.store.commits import BOOKING, SESSION, entry_of, kept, next_commit, said, say

OTHER = SessionKey("acme", "b2")
QUOTED = (BOOKING.reference,)
UNSETTLED = lifecycle.submit(BOOKING.request(Action.CANCEL), BOOKING)


async def visible(store, session, quoted=()):
    (snapshot,) = await store.load([Lookup(session, quoted=quoted)])
    return [entry.booking for entry in snapshot.entries.values()]


async def listed(store, caller, after="", limit=50):
    return [entry.booking.reference for entry in await store.bookings(caller, after, limit)]


async def test_of_two_sessions_that_change_one_booking_the_second_writes_nothing(store):
    await say(store, bookings=[BOOKING])
    for_three, for_four = (replace(BOOKING, details={"people": people}) for people in "34")
    first = await next_commit(store, "three", bookings=[for_three])
    second = await next_commit(store, "four", OTHER, bookings=[for_four], quoted=QUOTED)
    assert await store.commit([first, second]) == [True, False]
    assert await said(store, OTHER) is None

    await say(store, "four", OTHER, bookings=[for_four], quoted=QUOTED)
    assert await visible(store, SESSION) == await visible(store, OTHER) == [for_four]
    assert [entry.booking for entry in (await store.transcript(SESSION)).entries] == [for_four]


async def test_a_write_outside_a_turn_is_checked_too(store):
    await say(store, bookings=[BOOKING])
    entry, stale = (
        await store.booking("acme", BOOKING.reference),
        await next_commit(store, bookings=[BOOKING]),
    )
    cancelled = replace(BOOKING, status="cancelled")
    assert await store.write(replace(entry, booking=cancelled))
    assert not await store.write(replace(entry, booking=UNSETTLED))
    assert await store.commit([stale]) == [False]
    assert await kept(store) == cancelled


async def test_a_visitor_sees_only_their_own_and_the_owner_sees_all(store):
    ann, bob = Caller("acme", "ann"), Caller("acme", "bob")
    await say(store, "ann's", ann.session("a1"), bookings=[BOOKING])
    assert await said(store, bob.session("a1")) is await said(store, SESSION) is None
    for caller, expected in ((ann, 1), (Caller("acme"), 1), (bob, 0), (Caller("rival", "ann"), 0)):
        assert await visible(store, caller.session("new"), QUOTED) == [BOOKING] * expected
        assert await listed(store, caller) == [BOOKING.reference] * expected


async def test_guesses_add_up_across_a_caller_s_sessions_and_are_then_forgotten(store, monkeypatch):
    async def guesses(session):
        return (await store.load([Lookup(session, quoted=QUOTED)]))[0].guesses

    ann = Caller("acme", "ann")
    await say(store, session=ann.session("a1"), guesses=1)
    await say(store, session=ann.session("b2"), guesses=2)
    assert await guesses(ann.session("c3")) == 3
    assert await guesses(SESSION) == await guesses(SessionKey("acme", "a1", "bob")) == 0

    for module in (sqlite, redis_layout):
        monkeypatch.setattr(module, "GUESS_WINDOW_SECONDS", 0.02)
    await say(store, guesses=1)
    await asyncio.sleep(0.05)
    assert await guesses(SESSION) == 0


async def test_a_list_is_in_order_of_date_and_follows_a_booking_that_moves_or_expires(store):
    days = {"AAAA2222": "2027-05-09", "BBBB2222": "", "CCCC2222": "2027-05-07", "DDDD2222": "2027-05-08"}
    for reference, day in days.items():
        assert await store.write(entry_of(replace(BOOKING, reference=reference), starts=day))
    assert await listed(store, Caller("acme")) == ["BBBB2222", "CCCC2222", "DDDD2222", "AAAA2222"]

    await store.write(replace(await store.booking("acme", "CCCC2222"), starts="2027-06-01"))
    await store.write(replace(await store.booking("acme", "DDDD2222"), kept_from=1.0))
    await asyncio.sleep(0.01)
    assert await listed(store, Caller("acme"), after="2027", limit=1) == ["AAAA2222"]
    assert await listed(store, Caller("acme")) == ["BBBB2222", "AAAA2222", "CCCC2222"]


async def test_retention_runs_from_a_booking_s_date_and_spares_an_unsettled_one(connect):
    store = await connect(Retention(3600, 0.02))
    await store.write(entry_of(owner="past"))
    await store.write(entry_of(owner="ahead", kept_from=time.time() + 60))
    await store.write(entry_of(UNSETTLED, owner="waiting", unsettled_since=time.time()))
    await asyncio.sleep(0.05)
    assert [await kept(store, owner) for owner in ("past", "ahead", "waiting")] == [None, BOOKING, UNSETTLED]


async def test_an_unsettled_booking_goes_to_one_claimant_and_waits_longer_as_it_ages(
    store, connect, monkeypatch
):
    async def due():
        backlogs = await asyncio.gather(store.claim(10), other.claim(10))
        return sorted(entry.owner for backlog in backlogs for entry in backlog.due)

    for module in (protocol, sqlite_bookings, redis, redis_layout):
        monkeypatch.setattr(module, "FIRST_WAIT_SECONDS", 0.25)
    other, an_hour_ago = await connect(), time.time() - 3600
    await store.write(entry_of(UNSETTLED, "new", unsettled_since=time.time()))
    await store.write(entry_of(UNSETTLED, "old", unsettled_since=an_hour_ago))
    assert await due() == []
    await asyncio.sleep(0.3)
    assert await due() == ["new", "old"]
    await asyncio.sleep(0.6)
    assert await due() == ["new"]

    await store.write(replace(await store.booking("new", BOOKING.reference), unsettled_since=None))
    backlog = await store.claim(10)
    assert (backlog.size, round(backlog.oldest_since)) == (1, round(an_hour_ago))
